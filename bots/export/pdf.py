"""A PDF, typeset by Typst. The text reaches it as JSON data, so none of it can run as code."""

import json
import unicodedata
from collections import Counter
from collections.abc import Mapping
from importlib.resources import files
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import regex
import typst
from markdown_it.tree import SyntaxTreeNode
from PIL import Image

from bots.export.errors import NoFont
from bots.export.parsing import parse, primary_language, printable

_TEMPLATE = files(__package__).joinpath("article.typ").read_bytes()
_GRAPHEME = regex.compile(r"\X")
_MISSING = regex.compile(r'the text `"(.+?)"` could not be displayed')
# Preferred, because the languages draw some characters differently. Typst falls back to any font.
_CJK_FONTS = {
    "zh": ["Noto Serif CJK SC", "Noto Sans CJK SC", "Songti SC", "Microsoft YaHei"],
    "ja": ["Noto Serif CJK JP", "Noto Sans CJK JP", "Hiragino Mincho ProN", "Yu Mincho"],
    "ko": ["Noto Serif CJK KR", "Noto Sans CJK KR", "Apple SD Gothic Neo", "Malgun Gothic"],
}
_SMALL_CJK_FONT = "WenQuanYi Micro Hei"


def write(markdown: str, title: str, language: str, images: Mapping[str, bytes]) -> bytes:
    fonts = typst.Fonts()
    body, notes = parse(markdown)
    trees = [SyntaxTreeNode(tokens) for tokens in (body, *notes)]
    leaves = [node for tree in trees for node in tree.walk(include_self=False) if not node.children]
    stand_ins = _stand_ins("\n".join(node.content for node in leaves if node.token), fonts)
    language = primary_language(language)
    wanted = [*_CJK_FONTS[language], _SMALL_CJK_FONT] if language in _CJK_FONTS else []
    cjk_font = next((family for family in wanted if family in fonts.families()), None)
    article = {
        "title": printable(title),
        "language": language,
        "cjk_font": cjk_font,
        "lacks_bold": not any(f.family == cjk_font and f.weight >= 600 for f in fonts.fonts()),
        "images": {name: Image.open(BytesIO(data)).size for name, data in images.items()},
        "body": _data(trees[0], stand_ins),
        "notes": [_data(tree, stand_ins) for tree in trees[1:]],
    }
    with TemporaryDirectory() as folder:  # which is all that Typst can read
        for name, data in {**images, "article.typ": _TEMPLATE}.items():
            Path(folder, name).write_bytes(data)
        inputs = {"article": json.dumps(article)}
        return typst.compile(Path(folder, "article.typ"), font_paths=fonts, sys_inputs=inputs)


def _data(node: SyntaxTreeNode, stand_ins: dict[str, str]) -> dict[str, Any]:
    children = [_data(child, stand_ins) for child in node.children]
    if node.is_root:
        return {"type": "root", "children": children}
    graphemes = [] if children else _GRAPHEME.findall(node.content)
    return {
        "type": node.type,
        "tag": node.tag,
        "attrs": node.attrs,
        "meta": node.meta,
        "tight": node.hidden,
        "text": "".join(stand_ins.get(grapheme, grapheme) for grapheme in graphemes),
        "children": children,
    }


def _stand_ins(text: str, fonts: typst.Fonts) -> dict[str, str]:
    """Names to print for the symbols that no font has. A letter cannot be done without."""
    counts = Counter(grapheme for grapheme in _GRAPHEME.findall(text) if not grapheme.isascii())
    missing = _missing_characters(" ".join(counts), fonts)
    lost = {grapheme: count for grapheme, count in counts.items() if missing & set(grapheme)}
    scripts = Counter[str]()
    for grapheme, count in lost.items():
        if grapheme[0].isalpha() and not regex.match(r"\p{Script=Common}", grapheme):
            scripts[_name(grapheme).split()[0]] += count
    if scripts:
        script = scripts.most_common(1)[0][0]
        raise NoFont(script if script == "CJK" else script.title())
    return {grapheme: f"[{_name(grapheme).lower()}]" for grapheme in lost}


def _missing_characters(text: str, fonts: typst.Fonts) -> set[str]:
    """Ask Typst, which must refuse to make an archival PDF of what it would draw as boxes."""
    try:
        typst.compile(
            b"#sys.inputs.text", font_paths=fonts, sys_inputs={"text": text}, pdf_standards="a-2b"
        )
    except typst.TypstError as error:
        quoted = "".join(_MISSING.findall(error.diagnostic))
        return set(regex.sub(r"\\u\{(\w+)\}", lambda code: chr(int(code[1], 16)), quoted))
    return set()


def _name(grapheme: str) -> str:
    return unicodedata.name(grapheme[0], f"U+{ord(grapheme[0]):04X}")
