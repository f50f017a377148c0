"""A scripted writer: the replies of a model that does as it is told."""

import inspect
import re
from itertools import zip_longest

from tests.servers.replies.conversation import Conversation
from tests.servers.replies.editing import Editing
from tests.servers.replies.finals import Finals
from tests.servers.replies.history import History
from tests.servers.replies.past import Past
from tests.servers.replies.routines import Routines
from tests.servers.replies.style import Style
from tests.servers.replies.text import prose, tagged

TITLE = "Merge Daily, Sleep Nightly"
HEADINGS = ["Our slowest release", "What branches hide", "Life on the trunk", "Start on Monday"]


def verdict(score, *issues, **fields):
    """A review. Each issue is a quote, or a (quote, severity)."""
    pairs = [(issue, "medium") if isinstance(issue, str) else issue for issue in issues]
    criticisms = [
        {"quote": quote, "problem": "Vague.", "fix": "Be specific.", "severity": severity}
        for quote, severity in pairs
    ]
    return {"issues": criticisms, "logic": score, "facts": score, "style": score} | fields


def blocks_in(call):
    """The draft's blocks, by the labels that a reviser is shown."""
    _, *parts = re.split(r"^\[(\S+)\] \(\d+\)\n", tagged(call, "article"), flags=re.MULTILINE)
    return dict(zip(parts[::2], map(str.strip, parts[1::2]), strict=True))


class Writer(Conversation, Editing, Finals, Routines, History, Past, Style):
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
        request = tagged(call, "request")
        message, reading = request.casefold(), {"job": "write", "brief": self.brief(call)}
        is_rule = message.startswith(("i never", "follow this from now on"))
        if is_rule or re.fullmatch(r"(hi|hello|thanks)\W*", message):
            return {"job": "chat", "states_rule": is_rule, "reply": "Hello! Tell me what to write."}
        if message.startswith(("every ", "每")):
            return {"job": "routine"}
        if message == "write something":
            return {"job": "vague", "reply": "What should it be about?"}
        if order := re.match(
            r"请?(review|审阅|tighten|proofread|translate) ?(this|it|这)[^:\n]*:?", message
        ):
            pasted = request[order.end() :].strip("`\n ")
            ends = {"text_starts": pasted[:40], "text_ends": pasted[-40:]}
            return reading | ends | {"job": "review" if order[1] in "review 审阅" else "edit"}
        return reading if "null for the plan" in call.user else reading | self.plan(call)

    def brief(self, call):
        request = f"{tagged(call, 'request')}\n{tagged(call, 'notes')}"
        lengths = re.findall(r"(\d[\d,]*)[ -]?(?:word|字)", request.replace("八百", "800"))
        return {
            "language": "Chinese" if re.search("写|请|Chinese", request) else "English",
            "form": "文章" if "写" in request else "article",
            "readers": "engineering managers",
            "limits": [{"target": int(length.replace(",", ""))} for length in lengths[-1:]],
            "checklist": ["Says why"],
            "skip_plan": "skip the plan" in call.user.partition("The brief.")[0],
            "parallel": ", fast" in request,
        }

    def research(self, call):
        return {
            "questions": [{"question": "What happened?", "search": tagged(call, "request")[:80]}]
        }

    def find(self, call):
        return {"passages": [1], "answer": "The first passage says."}

    def plan(self, call):
        brief = self.brief(call)
        length = next((limit["target"] for limit in brief["limits"]), 800)
        added = re.findall(r"add a section on (.+)", tagged(call, "notes"))
        headings = [*HEADINGS, *(topic.capitalize() for topic in added)]
        headings += [
            f"Lesson {n}" for n in range(1, min(length, 20_000) // 900 - len(headings) + 1)
        ]
        plan = {
            "approach": "A story, the argument, a case, a close.",
            "title": "每天合并" if brief["language"] == "Chinese" else TITLE,
            "claim": "Long-lived branches hide risk; they don't reduce it.",
            "has_headings": length >= 300,
            "sections": [
                {"heading": name, "points": [f"The point of {name}"], "words": 200}
                for name in headings
            ],
            "needs": ["What happened in that release?"],
        }
        return {"brief": brief, "plan": plan}

    def draft(self, call, *texts):
        """The whole piece. Any `texts` are its first sections."""
        title = re.search(r"Title: (.*)", tagged(call, "plan"))[1]
        parts = re.findall(r"^(.+?) \(about (\d+)", tagged(call, "outline"), re.MULTILINE)
        blocks, chinese = [f"# {title}"], "in Chinese" in call.user
        for (heading, size), text in zip_longest(parts, texts):
            blocks += [] if "this form has none" in call.user else [f"## {heading}"]
            blocks.append(text or prose(int(size), heading + call.user, chinese=chinese))
        return "\n\n".join(blocks)

    def drafts(self, *texts):
        """Have the next whole piece begin with these sections."""
        self.on("draft", lambda call: self.draft(call, *texts))

    def draft_section(self, call):
        return self._prose(call)

    def review(self, call):
        return verdict(9, checklist=[{"item": 1, "met": True}])

    def verify(self, call):
        return dict.fromkeys(re.findall(r"^claim_\d+", tagged(call, "claims"), re.MULTILINE), True)

    def revise(self, call):
        """Rewrites each block that an issue quotes, at the same length."""
        quotes = re.findall(r"\) “(.+?)”: ", tagged(call, "issues"))
        patches = [
            {"action": "replace", "at": label, "new": prose(len(text.split()), label + call.user)}
            for label, text in blocks_in(call).items()
            if any(quote in text for quote in quotes)
        ]
        return {"patches": patches}
