"""Replies about people's changes."""

import re

from tests.servers.replies.text import prose, tagged


def edit(action, *targets, request=1, **details):
    """One entry of a `scope` reply."""
    return {"request": request, "action": action, "targets": list(targets), **details}


def doubt(kind, *requests, question=""):
    """Each request is a number, or a (number, words) for a part of it."""
    parts = [one if isinstance(one, tuple) else (one, "") for one in requests]
    about = [{"request": number, "words": words} for number, words in parts]
    return {"kind": kind, "about": about, "question": question}


def scope(*edits, **rest):
    return {"edits": list(edits), **rest}


def marks(*suggestions):
    """A `proofread` reply, from (block, old, new)."""
    keys = ("block", "old", "new", "reason")
    return {"suggestions": [dict(zip(keys, (*one, "A slip."), strict=True)) for one in suggestions]}


def _last_but_one(call):
    numbers = re.findall(r"^\[(\d+)\.", tagged(call, "draft"), re.MULTILINE)
    return str(max(int(numbers[-1]) - 1, 1))


# The requests that many tests make in passing.
USUAL = {
    r"(?:shorten|expand) section (\d+)": lambda _, number: edit("rewrite", number),
    r"cut section (\d+)": lambda _, number: edit("remove", number),
    r"punchier title": lambda _: edit("revise", "title", new="Stop Hoarding Branches"),
    r"replace (\w+) with (\w+)": lambda _, old, new: edit("replace", "all", old=old, new=new),
    r"add a section on (\w+(?: flags)?)(?: after (\d+))?": lambda call, topic, after: edit(
        "add_section", after or _last_but_one(call), new=topic.capitalize()
    ),
    r"tighten this": lambda _: edit("rewrite", "all"),
    r"translate it to (\w+)": lambda _, language: edit("rewrite", "all", language=language),
}


class Editing:
    def scope(self, call):
        edits, rules = [], []
        lines = re.findall(
            r"^(\d+)\. .+?: (.*)(\n +\(Waits)?", tagged(call, "requests"), re.MULTILINE
        )
        for number, text, waits in lines:
            rules += [int(number)] if "never" in text else []
            for pattern, build in {} if waits else USUAL.items():
                if found := re.search(pattern, text, re.IGNORECASE):
                    edits.append(build(call, *found.groups()) | {"request": int(number)})
        return scope(*edits, rules=rules)

    def proofread(self, call):
        return marks()

    def edit(self, call):
        """Shortens a passage to its first sentence, unless a length is asked for."""
        if wanted := re.search(r"is to have \D*(\d+)", call.user):
            return prose(int(wanted[1]), call.user, chinese="in Chinese" in call.user)
        return f"Shorter now. {re.split(r'(?<=[.。])', tagged(call, 'text'))[0]}"
