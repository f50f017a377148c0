"""Replies about what people say in a thread."""

import re

from tests.servers.replies.text import tagged


class Conversation:
    def understand(self, call):
        message = tagged(call, "message").casefold()
        intents = {
            "new_piece": "linkedin post" + "|^translate" * ("your final" in call.user),
            "approval": "^(looks good|perfect)",
            "question": r"\?$|^give me",
            "side_talk": "lunch(?! with)|^fyi|^here are my edits$|^my version:$",
        }
        matching = (name for name, pattern in intents.items() if re.search(pattern, message))
        is_lasting = bool(re.search(r"\b(never|always|from now on)\b", message))
        return {"intent": next(matching, "change"), "states_rule": is_lasting}

    def summarize(self, call):
        return "The team discussed the draft."

    def answer(self, call):
        return "Because the second section asserts more than it shows."
