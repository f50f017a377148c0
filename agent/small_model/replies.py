"""What people's replies and rules mean. A tiny model sorts them all alike, so code does it."""

from collections.abc import Mapping
from typing import Any

import regex

from agent.document.text import find_quote, length, quotations
from agent.llm.types import Prompt
from agent.small_model import phrases

SHORTER = 0.7
_THANKS = r"^(?:\W|thanks|thank you|谢谢)+$"
_YES = r"^(?:[^\w?？]|yes|ok(?:ay)?|go ahead|(?:looks|sounds) (?:good|great)|thanks|好的?|可以)+$"
_QUESTION = r"^(?!(?:can|could|would) you\b).*[?？]\s*$"


def understand(prompt: Prompt) -> dict[str, Any]:
    reply = prompt.values["reply"]
    if prompt.values["stage"] == "final" and not reply["to_bot"]:
        return {"parts": [{"kind": "side_talk"}]}
    kinds = {"side_talk": _THANKS, "approval": _YES, "question": _QUESTION}
    kind = next((name for name in kinds if phrases.has(reply["text"], kinds[name])), "change")
    return {"parts": [{"kind": kind}], "states_rule": bool(phrases.rules_in(reply["text"]))}


def scope(prompt: Prompt) -> dict[str, Any]:
    """Each new request is a rewrite of the part that it names, or else of the whole."""
    blocks, edits, rules = prompt.values["blocks"], [], []
    for number, (request, _) in enumerate(prompt.values["requests"], 1):
        text = request.reply["text"]
        if request.typed or request.is_held:
            continue
        rules += [number] * bool(phrases.rules_in(text))
        if targets := _targets(text, blocks):
            edits.append(
                {
                    "request": number,
                    "instruction": text,
                    "targets": targets,
                    "length": _length(text, targets, blocks),
                    "language": phrases.language_in(text) * phrases.has(text, "translat"),
                }
            )
    return {"edits": edits, "rules": rules}


def _targets(text: str, blocks: Mapping[str, str]) -> list[str]:
    paragraphs = [label for label in blocks if label[-1].isdigit()]
    if numbers := regex.findall(r"(?i)(?:section|第) ?(\d+)", text):
        return numbers
    if found := regex.search(r"(?i)paragraph (\d{1,4})", text):
        return paragraphs[int(found[1]) - 1 :][:1]
    for pattern, labels in (
        (r"\b(?:title|headline)\b|标题", ["title"]),
        (r"\b(?:intro\w*|opening|first paragraph)\b|开头", paragraphs[:1]),
        (r"\b(?:conclusion|ending|last paragraph)\b|结尾", paragraphs[-1:]),
    ):
        if phrases.has(text, pattern):
            return labels
    banned = phrases.banned_in(text)
    quotes = banned or quotations(text)
    holders = [label for label in blocks if any(find_quote(one, blocks[label]) for one in quotes)]
    return holders if holders or banned else ["all"]


def _length(text: str, targets: list[str], blocks: Mapping[str, str]) -> int:
    if (limit := phrases.length_in(text)).get("unit") == "words":
        return int(limit.get("target") or limit.get("most") or limit["least"])
    if "title" in targets or not phrases.has(text, r"short(?:er|en)|too long|短|太长"):
        return 0
    named = (label for label in blocks if {"all", label, label.partition(".")[0]} & set(targets))
    return round(SHORTER * sum(length(blocks[label]) for label in named))


def learn(prompt: Prompt) -> dict[str, Any]:
    rules = phrases.rules_in(prompt.values["message"])
    statements = [{"quote": rule, "action": "add", "rule": rule, "number": 0} for rule in rules]
    return {"guide_in_message": False, "guide_in_files": [], "statements": statements}


def read_rules(prompt: Prompt) -> dict[str, Any]:
    numbered = regex.findall(r"(?m)^(\d+)\. (.*)", prompt.values["rules"])
    return {"rules": [_reading(int(number), rule) for number, rule in numbered]}


def _reading(number: int, rule: str) -> dict[str, Any]:
    return {
        "number": number,
        "about": "text",
        "banned": [{"word": word, "forms": []} for word in phrases.banned_in(rule)],
        "allowed": [],
        "emoji": "unmentioned",
        "em_dashes": "unmentioned",
        "replaces": [],
    }
