"""Replies about people's rules and voices."""

import re

from tests.servers.replies.text import tagged


def statements(*found, guide_in_message=False, guide_in_files=()):
    """A reply to `learn`. Each one is a person's words, or a dict of what differs from "add"."""
    found = [{"quote": one} if isinstance(one, str) else one for one in found]
    return {
        "guide_in_message": guide_in_message,
        "guide_in_files": list(guide_in_files),
        "statements": [{"action": "add", "rule": one["quote"], "number": 0} | one for one in found],
    }


def reading(number, *banned, **fields):
    """One entry of a reply to `read_rules`. A banned word comes with its forms: "go goes went"."""
    return {
        "number": number,
        "about": "text",
        "banned": [{"word": one.split()[0], "forms": one.split()[1:]} for one in banned],
        "allowed": [],
        "emoji": "unmentioned",
        "em_dashes": "unmentioned",
        "replaces": [],
    } | fields


def guide_rules(*rules):
    return {"rules": [{"quote": rule, "rule": rule} for rule in rules]}


def _read(number, rule):
    rule = rule.casefold()
    stance = "banned" if re.search(r"\b(no|never)\b", rule) else "allowed"
    return reading(
        int(number),
        *re.findall(r'(?:never say|instead of|, not|不要用) ?["“]([^"”]+)', rule),
        about="process" if re.search("the plan|length", rule) else "text",
        emoji=stance if "emoji" in rule else "unmentioned",
        em_dashes=stance if "em dash" in rule else "unmentioned",
    )


class Style:
    def learn(self, call):
        message = tagged(call, "message")
        return statements(*re.findall(r"(?i)(?:\bI )?\b(?:never|always) [^,.\n]+", message))

    def read_rules(self, call):
        rules = re.findall(r"^(\d+)\. (.+)", tagged(call, "rules"), re.MULTILINE)
        return {"rules": [_read(*rule) for rule in rules]}

    def voice(self, call):
        return {"traits": ["Writes short, plain sentences.", "Uses the first person plural."]}

    def guide(self, call):
        return guide_rules(*re.findall(r"^- (.+)", tagged(call, "guide"), re.MULTILINE))
