"""One web page that loads nothing else."""

from html import escape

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
"""


def write(markdown: str, title: str, language: str) -> bytes:
    return f"""<!doctype html>
<html lang="{escape(language)}" dir="{"rtl" if is_right_to_left(language) else "ltr"}">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(printable(title))}</title>
<style>{_STYLE}</style>
</head>
<body>
{PARSER.renderer.render(parse(markdown), PARSER.options, {})}</body>
</html>
""".encode()
