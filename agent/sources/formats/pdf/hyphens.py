"""Words that the end of a line broke in two."""

import re
from functools import cache

from spellchecker import SpellChecker

BREAK = "\ufffe"  # stands for a hyphen at the end of a line
BROKEN_WORD = re.compile(rf"(?<!\w)(\w*){BREAK}\s*(\w*)")
WORD = re.compile(r"\w+(?:-\w+)*")


def mend_hyphens(text: str) -> str:
    """Join reim-bursement, but not part-time: as the document has it, or else as English does."""
    if BREAK not in text:
        return text
    known = set(WORD.findall(BROKEN_WORD.sub(" ", text).lower()))

    def mend(word: re.Match[str]) -> str:
        head, tail = word.groups()
        whole, compound = head + tail, f"{head}-{tail}"
        if whole.lower() in known or compound.lower() in known:
            return compound if compound.lower() in known else whole
        if not whole.isalpha() or (tail[:1].isupper() != head[-1:].isupper()):
            return compound
        english = _english()
        return compound if whole not in english and head in english and tail in english else whole

    return BROKEN_WORD.sub(mend, text).replace(BREAK, "-")


@cache
def _english() -> SpellChecker:
    return SpellChecker()
