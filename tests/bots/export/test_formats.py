import subprocess
import sys
import unicodedata
from functools import partial
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import docx
import pytest
import typst
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from agent.sources.reading import read_file
from bots.export.errors import NoFont
from bots.export.formats import export

ARTICLE = """# Merge Daily

Branches **hide** *risk* [1], for [TK: how long]. See [the book](https://example.com/b) on `git`.

## Steps

1. First
   - inner
2. Second

> Quoted.

| Way | Days |
|---|--:|
| Trunk | 1 |

```sh
git merge
  --ff
```

## References

1. A source
"""
MARKUP = '<script>a()</script> #read("x") @ref [a](javascript:b) ![c](file:///d.png) [e](//f/g)'
POST = (Path(__file__).parents[2] / "agent/document/own-post.md").read_text()
FORMULAS = [
    r"\sum_{i=1}^n \hat{x}_i \left(\frac{a}{b}\right) \sqrt[3]{x} \sqrt{y} \binom{n}{k} x^*",
    r"\begin{pmatrix}a&b\\c\end{pmatrix} \begin{cases}1&x<0\\2&y\end{cases} \left. f' \right|",
    r"\begin{aligned}a&=b\\c&=d\end{aligned} \underbrace{a}_b {}^{} \text{} \vec{} ❤️",
    r'\text{<script>#read("x")} \href{javascript:a}{b} \style{color:red}{c}',
]
PIECES = [
    *"\n\n *_`#>|-[]\\\0\x0c\ufffe\ue000\u200d🚀é",
    *["$", "$$", "[^a]", "\n[^a]: ", "{{< a >}}", "<b>", "[$a$](b)", "[![a](b)](c)"],
    *["1. ", "- ", "a", "&#12;", "```", "\n|a|b|\n|-|-|\n", "[](http://a.b)", "![](http://a.b)"],
]


def make(markdown, kind, language="en", title="A <title>"):
    return export(markdown, kind, title=title, language=language)


def pdf_text(data):
    return "".join("".join(page.extract_text().split()) for page in PdfReader(BytesIO(data)).pages)


@pytest.fixture
def no_system_fonts(monkeypatch):
    monkeypatch.setattr(typst, "Fonts", partial(typst.Fonts, include_system_fonts=False))


def test_markdown_is_unchanged():
    assert make(ARTICLE + MARKUP, "md").decode() == ARTICLE + MARKUP


def test_html_has_real_structure():
    page = make(ARTICLE, "html").decode().replace("\n", "")
    for part in [
        "<title>A &lt;title&gt;</title>",
        "<h2>Steps</h2><ol><li>First<ul><li>inner</li>",
        '<a href="https://example.com/b">the book</a>',
        "<mark>[TK: how long]</mark>",
        "<th>Way</th>",
    ]:
        assert part in page


def test_docx_reads_back_with_its_structure():
    text = read_file("a.docx", make(ARTICLE, "docx")).text
    for part in [
        "# Merge Daily\n",
        "**hide** *risk* [1], for [TK: how long]. See [the book](https://example.com/b)",
        "## Steps\n\n1. First\n   - inner\n2. Second",
        "| Way | Days |\n| --- | --- |",
        "git merge\n  --ff",
    ]:
        assert part in text


def test_each_docx_list_counts_on_its_own():
    paragraphs = docx.Document(BytesIO(make(ARTICLE, "docx"))).paragraphs
    lists = {p.text: p._p.pPr.numPr.numId.val for p in paragraphs if p.style.name == "List Number"}
    assert lists["First"] == lists["Second"] != lists["A source"]


def test_pdf_has_an_outline_links_and_all_the_text(no_system_fonts):
    data = make(ARTICLE, "pdf")
    reader = PdfReader(BytesIO(data))
    assert reader.metadata.title == "A <title>"
    assert [heading.title for heading in reader.outline[1]] == ["Steps", "References"]
    assert reader.pages[0].annotations[0].get_object()["/A"]["/URI"] == "https://example.com/b"
    assert "1.First•inner2.SecondQuoted.WayDaysTrunk1gitmerge--ff" in pdf_text(data)


def test_markup_and_unsafe_links_stay_text():
    page = make(MARKUP, "html").decode()
    assert not any(tag in page for tag in ("<script", "<a ", "<img"))
    assert docx.Document(BytesIO(make(MARKUP, "docx"))).paragraphs[0].text == MARKUP
    assert pdf_text(make(MARKUP, "pdf")).startswith("".join(MARKUP.split()))


def test_a_post_renders_in_html():
    page = make(POST, "html").decode()
    for part in [
        "<body>\n<h1>Sizing a cache</h1>",
        "<mfrac><msubsup><mi>c</mi><mtext>1</mtext>",
        '<sup><a href="#note-1" id="mark-1">1</a></sup>',
        '<li id="note-1"><p>Measured over one week.',
        '<a href="../cache/setup.md">our setup</a>',
        '<img src="images/cache.png" alt="Hit rate by size">',
    ]:
        assert part in page
    assert "slug" not in page


def test_a_post_renders_in_word():
    data = make(POST, "docx")
    title, first, image, *_ = docx.Document(BytesIO(data)).paragraphs
    assert (title.text, title.style.name) == ("Sizing a cache", "Heading 1")
    assert first._p.xpath("m:oMath/m:f//m:t/text()") == ["c", "1", "c", "2"]
    assert first._p.xpath("w:r/w:footnoteReference/@w:id") == ["1"]
    assert b"Measured over one week." in ZipFile(BytesIO(data)).read("word/footnotes.xml")
    links = [(link.text, link.address) for link in (*first.hyperlinks, *image.hyperlinks)]
    assert links == [("our setup", "../cache/setup.md"), ("Hit rate by size", "images/cache.png")]


def test_a_post_renders_in_pdf(no_system_fonts):
    text = unicodedata.normalize("NFKC", pdf_text(make(POST, "pdf")))
    assert text.startswith(
        "SizingacacheAcachepaysoffoncethehitratehpassesc1c2.1Seeoursetup.Hitrate"
    )
    assert "1Measuredoveroneweek." in text


@pytest.mark.parametrize("latex", FORMULAS)
def test_maths_is_drawn_and_brings_no_markup(latex):
    markdown = f"$${latex}$$"
    page = make(markdown, "html").decode()
    assert '<math display="block">' in page
    assert not any(part in page for part in ("<script", "href", "color:red"))
    assert docx.Document(BytesIO(make(markdown, "docx"))).element.xpath("//m:oMathPara")
    assert "\\" not in pdf_text(make(markdown, "pdf"))


@pytest.mark.parametrize("text", [r"$\nosuch x$", "$a^$", "$5 and $10", "No note[^a]"])
def test_what_cannot_be_drawn_is_printed_as_typed(text):
    assert docx.Document(BytesIO(make(text, "docx"))).paragraphs[0].text == text


def test_bold_works_next_to_chinese_punctuation():
    page = make("好。**注意：**内容**“引”**文`**中**`", "html", "zh").decode()
    assert "好。<strong>注意：</strong>内容<strong>“引”</strong>文<code>**中**</code>" in page


@pytest.mark.skipif(
    not any("CJK" in name or "WenQuanYi" in name for name in typst.Fonts().families()),
    reason="needs a CJK font, such as Debian's fonts-wqy-microhei",
)
def test_chinese_pdf():
    assert pdf_text(make("# 每天合并\n\n分支*隐藏*风险。", "pdf", "zh")).startswith(
        "每天合并分支隐藏风险。"
    )


@pytest.mark.parametrize(("text", "script"), [("Hi `中文`", "CJK"), ("# ที่นี่ 🚀", "Thai")])
def test_a_script_without_a_font_is_named(no_system_fonts, text, script):
    with pytest.raises(NoFont) as refusal:
        make(text, "pdf")
    assert refusal.value.script == script


def test_an_emoji_without_a_font_is_printed_by_name(no_system_fonts):
    assert pdf_text(make("Grüße 🚀 👍🏽", "pdf")).startswith("Grüße[rocket][thumbsupsign]")


@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from(["en", "zh-Hant", "ar", "", "English"]),
)
@example("a[^a][^b][^a][^c]\n\n[^a]:\n[^b]: - x[^a]\n[^c]: |a|\n    |-|\n    |[b](c)|", "en")
@example(
    "$" + "\\sqrt{" * 9 + "a" + "}" * 9 + "$ $" + "\\sqrt{" * 400 + "a" + "}" * 400 + "$", "en"
)
@example("*" * 300 + "a" + "*" * 300, "en")
@example("> " * 15 + "***~~[a](http://a.b)~~***", "en")
@example("".join(f"{'  ' * depth}- a\n" for depth in range(9)), "en")
@example(f"[a](http://a.b/{'c' * 9000})", "en")
def test_odd_text_is_still_exported(text, language):
    files = {kind: make(f"kept\n\n{text}", kind, language, text) for kind in ("docx", "pdf")}
    assert docx.Document(BytesIO(files["docx"])).paragraphs[0].text == "kept"
    assert "kept" in pdf_text(files["pdf"])


def test_the_large_libraries_load_only_when_needed():
    code = "import sys, bots.export.formats; print({'docx', 'typst'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
