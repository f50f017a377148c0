"""A scripted writer: the replies of a model that does as it is told."""

import inspect
import re

from tests.servers.replies.conversation import Conversation
from tests.servers.replies.editing import Editing
from tests.servers.replies.style import Style
from tests.servers.replies.text import prose, tagged

TITLE = "Merge Daily, Sleep Nightly"
HEADINGS = ["Our slowest release", "What branches hide", "Life on the trunk", "Start on Monday"]


def verdict(score, *issues):
    """A review. Each issue is a quote, or a (quote, severity)."""
    pairs = [(issue, "medium") if isinstance(issue, str) else issue for issue in issues]
    return {
        "issues": [
            {"quote": quote, "problem": "Vague.", "fix": "Be specific.", "severity": severity}
            for quote, severity in pairs
        ],
        "logic": score,
        "facts": score,
        "style": score,
    }


class Writer(Conversation, Editing, Style):
    """A script for `ModelServer`, with a method for each step.

    `on(step, *replies)` overrides a step: the replies are given in turn, and then the method's
    again. `always(step, reply)` overrides it for good. A reply may be a function of the call.
    """

    def __init__(self):
        self._queued = {}
        self._fixed = {}

    def on(self, step, *replies):
        self._queued.setdefault(step, []).extend(replies)

    def always(self, step, reply):
        self._fixed[step] = reply

    async def __call__(self, call):
        queue = self._queued.get(call.step)
        reply = queue.pop(0) if queue else self._fixed.get(call.step, getattr(self, call.step))
        reply = reply(call) if callable(reply) else reply
        return await reply if inspect.isawaitable(reply) else reply

    def _prose(self, call, length=None):
        budgets = re.findall(r"about (\d+)", call.user)
        return prose(length or int(budgets[-1]), call.user, chinese="in Chinese" in call.user)

    def intake(self, call):
        message = tagged(call, "message").casefold()
        reading = {"job": "write", "language": "English", "length": 0, "reply": ""}
        if re.fullmatch(r"(hi|hello|thanks)\W*", message) or message.startswith("i never"):
            return reading | {"job": "chat", "reply": "Hello! Tell me what to write."}
        if message == "write something":
            return reading | {"job": "vague", "reply": "What should it be about?"}
        return reading

    def research(self, call):
        return {
            "questions": [{"question": "What happened?", "search": tagged(call, "request")[:80]}]
        }

    def find(self, call):
        return {"passages": [1], "answer": "The first passage says."}

    def plan(self, call):
        return {
            "kind": "article",
            "audience": "engineering managers",
            "claim": "Long-lived branches hide risk; they don't reduce it.",
            "title": "每天合并" if "in Chinese" in call.user else TITLE,
            "structure": "A story, the argument, a case, a close.",
            "needs": ["What happened in that release?"],
        }

    def outline(self, call):
        schema = call.body["response_format"]["json_schema"]["schema"]["properties"]["sections"]
        added = re.findall(r"add a section on (.+)", tagged(call, "notes"))
        headings = [*HEADINGS, *(topic.capitalize() for topic in added)]
        headings += [f"Lesson {'I' * n}" for n in range(1, schema["minItems"] - len(headings) + 1)]
        return {
            "sections": [
                {"heading": name, "points": [f"The point of {name}"], "material": "", "length": 100}
                for name in headings[: schema["maxItems"]]
            ]
        }

    def draft(self, call):
        return self._prose(call)

    def draft_short(self, call):
        headings = re.findall(r"^## .+", call.user.rpartition("Use exactly")[2], re.MULTILINE)
        if not headings:
            return self._prose(call)
        each = int(re.findall(r"about (\d+)", call.user)[-1]) // len(headings)
        chinese = "in Chinese" in call.user
        return "\n\n".join(
            f"{h}\n\n{prose(each, h + call.user, chinese=chinese)}" for h in headings
        )

    def refit(self, call):
        return self._prose(call)

    def realign(self, call):
        return {"points": []}

    def seam(self, call):
        return f"And so: {tagged(call, 'text')}"

    def reword(self, call):
        return self._prose(call, len(tagged(call, "text").split()))

    def review(self, call):
        return verdict(9)

    def verify(self, call):
        return dict.fromkeys(re.findall(r"^claim_\d+", tagged(call, "claims"), re.MULTILINE), True)

    def revise(self, call):
        """Keeps a paragraph's length, unless another is asked for."""
        length = None if "Bring it to" in call.user else len(tagged(call, "text").split())
        return {"declined": [], "text": self._prose(call, length)}
