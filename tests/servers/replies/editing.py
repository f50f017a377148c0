"""Replies about people's changes."""

import re

from tests.servers.replies.text import tagged


def edit(action, *targets, request=1, instruction="", old="", new="", length=0):
    """One entry of a `scope` reply."""
    return {
        "request": request,
        "action": action,
        "targets": list(targets),
        "instruction": instruction,
        "old": old,
        "new": new,
        "length": length,
    }


def scope(*edits, doubt="none", question=""):
    return {"edits": list(edits), "doubt": doubt, "question": question}


class Editing:
    def scope(self, call):
        return scope(doubt="unclear", question="Which part do you mean?")

    def edit(self, call):
        """Shortens a passage to its first sentence, unless a length is asked for."""
        if "Reply with the new passage" not in call.user:
            return "Stop Hoarding Branches"
        if "is to have about" in call.user:
            return self._prose(call)
        return f"Shorter now. {re.split(r'(?<=[.。])', tagged(call, 'text'))[0]}"
