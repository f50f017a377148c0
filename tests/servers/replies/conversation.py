"""Replies about what people say in a thread."""

import re

from tests.servers.replies.text import tagged


def routed(*parts, **rest):
    """An `understand` reply. Each part is a kind, or a dict."""
    return {"parts": [{"kind": one} if isinstance(one, str) else one for one in parts], **rest}


def command(typed):
    return {"kind": "command", "command": typed}


def texts(*wordings, **rest):
    """An `answer` to a small job. Each wording is a text, or a (text, fallback)."""
    pairs = [(one, "") if isinstance(one, str) else one for one in wordings]
    return {"texts": [{"text": text, "fallback": spare} for text, spare in pairs], **rest}


class Conversation:
    def understand(self, call):
        message = tagged(call, "message").casefold()
        kinds = {
            "new_piece": "linkedin post" + "|^translate" * ("is signed off" in call.user),
            "approval": "^(looks good|perfect|yes)(?!.*(but|except))",
            "question": r"\?$|^give me",
            "side_talk": "lunch(?! with)|^fyi|^thanks|^here are my edits$|^my version:$",
        }
        matching = (name for name, pattern in kinds.items() if re.search(pattern, message))
        is_lasting = bool(re.search(r"\b(never|always|from now on)\b", message))
        return routed(next(matching, "change"), states_rule=is_lasting)

    def summarize(self, call):
        return "The team discussed the draft."

    def answer(self, call):
        return {"message": "Because the second section asserts more than it shows."}
