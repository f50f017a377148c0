"""What a page's own styles hide, raise or strike out. Linked style sheets are not fetched."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import cssselect2
import tinycss2
from lxml.html import HtmlElement

Style = dict[str, str]

PROPERTIES = frozenset(
    """display visibility opacity font-size vertical-align text-decoration text-decoration-line
    color background-color background transform transition animation left text-indent
    height max-height overflow mso-hide""".split()  # noqa: SIM905
)
ZERO = re.compile(r"0*\.?0+[a-z%]*")
FAR_AWAY = re.compile(r"-\d{4,}[a-z]+")
# The page is read as on a wide screen.
OTHER_MEDIA = re.compile(r"print|speech|max-width|width\s*<|prefers-|\bnot\b")


def styles_of(page: HtmlElement) -> dict[HtmlElement, Style]:
    """The declarations that win for each element that has any, in the order of the page."""
    matcher, has_rules = cssselect2.Matcher(), False
    for sheet in page.iter("style"):
        if not OTHER_MEDIA.search(sheet.get("media", "")):
            for rule in _rules(sheet.text or ""):
                if declarations := _declarations(rule.content):
                    with suppress(cssselect2.SelectorError):
                        for selector in cssselect2.compile_selector_list(rule.prelude):
                            matcher.add_selector(selector, declarations)
                            has_rules = True
    found: dict[HtmlElement, list[tuple[bool, str, str]]] = {}
    for wrapper in (
        cssselect2.ElementWrapper.from_html_root(page).iter_subtree() if has_rules else ()
    ):
        matches = (one for *_, pseudo, some in matcher.match(wrapper) if not pseudo for one in some)
        found[wrapper.etree_element] = list(matches)
    styles = {}
    for element in page.iter():
        inline = element.get("style")
        if declarations := found.get(element, []) + (_declarations(inline) if inline else []):
            ranked = sorted(declarations, key=lambda declaration: declaration[0])
            styles[element] = {name: value for _, name, value in ranked}
    return styles


def _rules(css: Any) -> Iterator[Any]:
    for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.lower_at_keyword in ("media", "layer", "supports"):
            applies = not OTHER_MEDIA.search(tinycss2.serialize(rule.prelude))
            yield from _rules(rule.content) if applies and rule.content else ()


def _declarations(css: Any) -> list[tuple[bool, str, str]]:
    return [
        (one.important, one.lower_name, tinycss2.serialize(one.value).strip().lower())
        for one in tinycss2.parse_blocks_contents(css)
        if one.type == "declaration" and one.lower_name in PROPERTIES
    ]


def is_zero(style: Style, name: str) -> bool:
    return ZERO.fullmatch(style.get(name, "")) is not None


def is_hidden(style: Style) -> bool:
    """Whether an element is out of sight, and all that it holds."""
    fades_in = bool(style.keys() & {"transform", "transition", "animation"})
    is_flat = is_zero(style, "height") or is_zero(style, "max-height")
    return (
        style.get("display") == "none"
        or style.get("mso-hide") == "all"
        or (is_zero(style, "opacity") and not fades_in)
        or (is_flat and style.get("overflow") == "hidden" and not fades_in)
        or any(FAR_AWAY.fullmatch(style.get(name, "")) for name in ("left", "text-indent"))
    )


def has_unseen_text(style: Style) -> bool:
    """Whether an element's text is out of sight, given what it inherits. A child's may not be."""
    colour, behind = style.get("color"), style.get("background-color", style.get("background"))
    return (
        style.get("visibility") in ("hidden", "collapse")
        or is_zero(style, "font-size")
        or (colour is not None and colour == behind and colour not in ("inherit", "transparent"))
    )
