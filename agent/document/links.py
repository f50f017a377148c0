"""Links in a model's text. One whose address nobody supplied keeps only its words."""

import regex

_LINK = regex.compile(
    r"!?\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)\]"
    r"\(\s*+<?(?P<to>(?:[a-z]+:|//|www\.)(?:[^()<>\s]|\([^()\s]*+\))++)>?"
    r"""(?: +(?:"[^"\n]*"|'[^'\n]*'))?\s*\)""",
    regex.IGNORECASE,
)
_PREFIX = regex.compile(r"\A(?:[a-z]+:)?(?://)?(?:www\.)?", regex.IGNORECASE)


def without_invented_links(prose: str, supplied: str) -> tuple[str, list[str]]:
    """The prose, and the addresses that were taken out.

    An address that is written out stays: only a reader can tell one to type from a made-up source.
    """
    removed: list[str] = []

    def link(found: regex.Match[str]) -> str:
        if is_supplied(found["to"], supplied):
            return found[0]
        removed.append(found["to"])
        if found["label"].isdecimal():  # bare, a citation's number would join the word before
            return f"[{found['label']}]"
        return _LINK.sub(link, found["label"])  # an image may be a link's label

    return _LINK.sub(link, prose), list(dict.fromkeys(removed))


def is_supplied(address: str, supplied: str) -> bool:
    """Whether the whole address is there, give or take its scheme, "www." and a last slash."""
    core = regex.escape(_PREFIX.sub("", address).rstrip("/"))
    whole = rf"(?<![\w.@-])(?:www\.)?{core}/?(?![\w/%-]|\.\w)"
    return regex.search(whole, supplied, regex.ASCII | regex.IGNORECASE) is not None
