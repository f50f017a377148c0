import pytest

from agent.sources.formats.file import File
from agent.sources.reading import read_as
from tests.agent.sources.files import text_of

PROSE = "<p>This paragraph is long enough for the page around it to count as an article.</p>"
FRACTION = "<mfrac><mn>3</mn><mn>8</mn></mfrac>"
PAGES = {
    "scripts": ("<p>It is 10<sup>−<i>6</i></sup> of H<sub>2</sub>O</p>", "10⁻⁶ of H₂O"),
    "note mark": ('<p>It rose in 2023<sup><a href="#n">4</a></sup></p>', "2023⁴"),
    "raised by class": (
        "<style>.c1{vertical-align:super}</style><p>It is 10<span class=c1>6</span></p>",
        "10⁶",
    ),
    "struck out": (
        '<p>It is <span style="text-decoration:line-through">30</span> 49</p>',
        "~~30~~ 49",
    ),
    "MathML": (f"<p>It is <math>{FRACTION}</math> of all</p>", r"It is $\frac{3}{8}$ of all"),
    "KaTeX": (
        '<p>It is <span class="katex"><math><semantics><annotation encoding="application/x-tex">'
        "a_1 * b_2</annotation></semantics></math><span>Secret</span></span></p>",
        "$a_1 * b_2$",
    ),
    "hidden": (
        "<style>.a, #b p {display:none} p.c {display:block}"
        "@media print {.d {display:none}}</style>"
        '<p class=a>Secret</p><div id=b><p>Secret</p></div><p class="a c d">Shown'
        '<b style="font-size:0px">Secret</b><b style="OPACITY: 0">Secret</b>'
        '<b style="position:absolute;left:-9999px">Secret</b><!-- Secret -->'
        '<b style="color:#fff;background:#fff">Secret</b> to'
        '<span style="visibility:hidden">Secret'
        '<span style="visibility:visible"> all</span></span></p>',
        "Shown to all",
    ),
    "summary": ("<details><summary>Was 14</summary>30 days</details>", "Was 14 30 days"),
    "merged": (
        "<table><tr><th rowspan=2>Region<th colspan=2>2025<tr><th>Q1<th>Q2"
        "<tr><td rowspan=2>North<td>1<td>2<tr><td>3<td>4<tr hidden><td>Secret</table>",
        "| North | 3 | 4 |",
    ),
    "form": (
        "<p>Plan: <select><option>Secret<option selected>Premium</select><input value=12>"
        "<input type=hidden value=Secret><input type=checkbox checked>quoted</p>",
        "Plan: Premium 12 ☒ quoted",
    ),
}


@pytest.mark.parametrize("url", ["", "http://127.0.0.1/page"], ids=["saved", "fetched"])
@pytest.mark.parametrize("name", PAGES)
def test_what_a_browser_shows_is_what_is_read(name, url):
    markup, meaning = PAGES[name]
    page = f"<html><body><article>{PROSE}{markup}{PROSE}</article></body></html>"
    text = read_as(".html", File(page.encode()), "page", url).text
    assert meaning in " ".join(text.split())
    assert "Secret" not in text


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("iso-8859-1", "cp1252", "don’t €4"),  # as browsers read that label
        ("iso-8859-2", "iso-8859-2", "ś"),
        ("gb2312", "gbk", "镕"),
        ("koi8-r", "koi8-r", "Да"),
        ("windows-1251", "utf-8-sig", "Да"),  # a byte-order mark outranks it
        ("utf-16", "utf-8", "Да"),
    ],
)
def test_a_declared_encoding_is_honoured(label, codec, text):
    assert text_of("a.html", f'<meta charset="{label}"><p>{text}'.encode(codec)) == text


def test_a_table_loses_neither_its_caption_nor_a_table_inside_it():
    inner = "<table><tr><td>x<td>y</table>"
    text = text_of("a.html", f"<table><caption>Cap</caption><tr><th>a|b<td>{inner}</table>")
    assert text == "Cap\n\n| a\\|b | x, y |\n| --- | --- |"
    layout = f"<table><tr><td><h1>News</h1><td>{inner}</table>"
    assert text_of("a.html", layout) == "# News\n\n| x | y |\n| --- | --- |"


def test_rst_keeps_what_only_sphinx_knows_and_reads_no_other_file(tmp_path):
    (secret := tmp_path / "secret.txt").write_text("Secret")
    source = f"""\
It is 10\\ :sup:`6` or :math:`a_1 < b`, see :ref:`setup` [#]_.

.. Secret remark

.. versionadded:: 4.2

   Exports are faster.

.. include:: {secret}

+-------+---+
| North | 1 |
|       +---+
|       | 2 |
+-------+---+

.. [#] Audited.
"""
    text = text_of("a.rst", source)
    for meaning in (
        "10⁶ or $a_1 < b$",
        "setup",
        "Exports are faster.",
        "| North | 2 |",
        "Audited.",
    ):
        assert meaning in text
    assert "Secret" not in text


def test_a_footnote_in_rst_does_not_look_like_a_citation():
    assert text_of("a.rst", "It rose [#]_.\n\n.. [#] In May.") == "It rose [^1].\n\n[^1]: In May."
