"""One web page that loads nothing but images that the text names by their address."""

from collections.abc import Mapping, Sequence
from html import escape

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token

from agent.document.images import data_address
from bots.export.maths import Formula
from bots.export.parsing import PARSER, is_right_to_left, parse, printable

_STYLE = """
body { max-width: 42rem; margin: 3rem auto; padding: 0 1rem; color: #1f2328;
       font: 17px/1.65 system-ui, sans-serif; overflow-wrap: break-word }
h1, h2, h3, h4, h5, h6 { line-height: 1.25; margin: 1.6em 0 .5em }
a { color: #0b57d0 }
mark { background: #fff3a3 }
code { font-size: .88em; background: #f3f4f6; padding: .1em .25em }
pre { background: #f3f4f6; padding: .8em 1em; white-space: pre-wrap }
pre code { padding: 0 }
blockquote { margin-inline: 0; padding-inline-start: 1em; color: #555;
             border-inline-start: 3px solid #ccc }
table { display: block; overflow-x: auto; border-collapse: collapse }
th, td { border: 1px solid #ccc; padding: .35em .7em; text-align: start }
th { background: #f3f4f6 }
hr { border: 0; border-top: 1px solid #ccc }
img { max-width: 100% }
sup { line-height: 0 }
sup a, .back { text-decoration: none }
footer { font-size: .88em; border-top: 1px solid #ccc; margin-top: 2em }
footer p { margin: .3em 0 }
"""
_MATHML = {
    "variable": "mi",
    "operator": "mo",
    "text": "mtext",
    "fraction": "mfrac",
    "root": "mroot",
    "scripts": "msubsup",
    "limits": "munderover",
}


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: object, env: object) -> str:
        source, label = escape(str(tokens[idx].attrs["src"])), escape(tokens[idx].content)
        return f'<img src="{source}" alt="{label}">'

    def maths(self, tokens: Sequence[Token], idx: int, options: object, env: object) -> str:
        display = "block" if tokens[idx].meta["is_block"] else "inline"
        return f'<math display="{display}">{_mathml(tokens[idx].meta["formula"])}</math>'

    def footnote_ref(self, tokens: Sequence[Token], idx: int, options: object, env: object) -> str:
        number = tokens[idx].meta["number"]
        name = f' id="mark-{number}"' if tokens[idx].meta["is_first"] else ""
        return f'<sup><a href="#note-{number}"{name}>{number}</a></sup>'


def _mathml(formula: Formula) -> str:
    match formula.kind, formula.parts:
        case "table", rows:
            cells = ("".join(f"<mtd>{_mathml(cell)}</mtd>" for cell in row.parts) for row in rows)
            return f"<mtable>{''.join(f'<mtr>{row}</mtr>' for row in cells)}</mtable>"
        case "accent", [base]:
            return f'<mover accent="true">{_mathml(base)}<mo>{formula.text}</mo></mover>'
        case "brackets", [opening, body, closing]:
            left, right = (f"<mo>{escape(one.text)}</mo>" for one in (opening, closing))
            return f"<mrow>{left}{_mathml(body)}{right}</mrow>"
        case "operator", _:
            return f'<mo stretchy="false">{escape(formula.text)}</mo>'
    tag = _MATHML.get(formula.kind, "mrow")
    return f"<{tag}>{escape(formula.text)}{''.join(map(_mathml, formula.parts))}</{tag}>"


def _body(markdown: str, images: Mapping[str, bytes]) -> str:
    body, notes = parse(markdown)
    for span in (one for tokens in (body, *notes) for t in tokens for one in t.children or ()):
        if (name := str(span.attrs.get("src"))) in images:
            span.attrs["src"] = data_address(name, images[name])
    text, *items = (_Renderer().render(tokens, PARSER.options, {}) for tokens in (body, *notes))
    listed = ""
    for number, item in enumerate(items, 1):
        words, end = (item[:-5], item[-5:]) if item.endswith("</p>\n") else (item, "")
        back = f'<a class="back" href="#mark-{number}">↑</a>'
        listed += f'<li id="note-{number}">{words} {back}{end}</li>\n'
    return f"{text}<footer><ol>\n{listed}</ol></footer>\n" if notes else text


def write(markdown: str, title: str, language: str, images: Mapping[str, bytes]) -> bytes:
    return f"""<!doctype html>
<html lang="{escape(language)}" dir="{"rtl" if is_right_to_left(language) else "ltr"}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>{escape(printable(title))}</title>
<style>{_STYLE}</style>
</head>
<body>
{_body(markdown, images)}</body>
</html>
""".encode()
