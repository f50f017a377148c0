"""Links in a model's text, in any form that a reader could follow. Only supplied ones stay."""

import regex

from agent.document.text import UNSPACED

_CHARACTER = rf"[[\w!#-'+-/:;=?@^~]--[{UNSPACED}]]"
# Chinese belongs to an address only where a name starts: "…/wiki/主干", but not "…/report写得好".
_REST = rf"(?:{_CHARACTER}|\({_CHARACTER}*+\)|(?<=[/=])[{UNSPACED}]++)*(?<=[\w/=)])"
# Any two letters can end a domain, but "Node.js/Deno" and "ASP.NET/C#" are no addresses.
_DOMAIN = r"(?:[A-Za-z\d-]++\.){1,8}(?:com|org|net|edu|gov|info|io|dev|app|ai|co|ly|me|uk|de|cn|jp)"
_ADDRESS = (
    rf"(?<![A-Za-z\d.@/-])(?:(?i:(?:https?|ftp)://|www\.)(?=\w){_REST}|{_DOMAIN}(?=/\w){_REST}"
    r"|(?:mailto:)?[A-Za-z\d][A-Za-z\d._+-]{0,63}+@(?:[A-Za-z\d-]++\.)+[A-Za-z]{2,})"
)
_LABEL = r"\[(?P<label>(?:[^\[\]\n]|\[[^\[\]\n]*+\])*+)\]"
_TITLE = r"""(?:[ ]+(?:"[^"\n]*"|'[^'\n]*'|\([^()\n]*\)))?"""
_FORMS = (
    rf"!?{_LABEL}\(\s*+(?:<(?P<to>[^<>\n]++)>|(?P<to>(?:[^()\s]|\([^()\s]*+\))++)){_TITLE}\s*\)",
    r"""(?i:<a\s[^<>]*?href=["']?(?P<to>[^"'\s<>]*+)[^<>]*+>(?:(?P<label>.{0,500}?)</a>)?)""",
    r"""(?i:<img\s[^<>]*?src=["']?(?P<to>[^"'\s<>]*+)[^<>]*+>)""",
    rf"[ ]?(?:<(?P<to>{_ADDRESS})>|\((?P<to>{_ADDRESS})\)|(?P<to>{_ADDRESS}))",
)
_LINK = regex.compile("|".join(_FORMS), regex.VERSION1)
# "[Host]: Welcome." is a line of a script, so a definition has to look like an address.
_DEFINITION = regex.compile(
    rf"^[ ]{{0,3}}{_LABEL}:\s*+<?(?P<to>{_ADDRESS}|[./#]++[^\s>]++)>?{_TITLE}[ ]*$\n?",
    regex.VERSION1 | regex.MULTILINE,
)
_REFERENCE = regex.compile(rf"!?{_LABEL}\[(?P<name>[^\[\]\n]*+)\]")
_WHOLE_ADDRESS = regex.compile(_ADDRESS, regex.VERSION1)
_PREFIX = regex.compile(r"\A(?:[a-z]+://|mailto:)?(?:www\.)?", regex.IGNORECASE)


def without_invented_links(prose: str, supplied: str) -> tuple[str, list[str]]:
    """The prose with only the words of links that nobody supplied, and those links' addresses."""
    removed: list[str] = []
    undefined: set[str] = set()

    def definition(found: regex.Match[str]) -> str:
        if _is_supplied(found["to"], supplied):
            return found[0]
        removed.append(found["to"])
        undefined.add(found["label"].casefold())
        return ""

    def reference(found: regex.Match[str]) -> str:
        name = found["name"] or found["label"]
        return found["label"] if name.casefold() in undefined else found[0]

    def link(found: regex.Match[str]) -> str:
        if _is_supplied(found["to"], supplied):
            return found[0]
        removed.append(found["to"])
        return _LINK.sub(link, found["label"] or "")  # a label may be an address too

    prose = _REFERENCE.sub(reference, _DEFINITION.sub(definition, prose))
    return _LINK.sub(link, prose), list(dict.fromkeys(removed))


def _is_supplied(address: str, supplied: str) -> bool:
    """Whether the whole address is there, give or take its scheme, "www." and a last slash."""
    if not _WHOLE_ADDRESS.match(address):  # a relative one, such as "setup" or "#usage"
        return any(f"{opening}{address}" in supplied for opening in ("](", "](<", "]: ", '="'))
    core = regex.escape(_PREFIX.sub("", address).rstrip("/"))
    whole = rf"(?<![\w.@-])(?:www\.)?{core}/?(?![\w/%-]|\.\w)"
    return regex.search(whole, supplied, regex.ASCII | regex.IGNORECASE) is not None
