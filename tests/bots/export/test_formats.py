import subprocess
import sys
from functools import partial
from io import BytesIO

import docx
import mammoth
import pytest
import typst
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pypdf import PdfReader

from bots.export.formats import NoFont, export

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
MARKUP = (
    '<script>a()</script> #read("x") $x$ @ref [a](javascript:b) ![c](file:///d.png) ![e](f.png)'
)
PIECES = [
    *"\n\n *_`#>|-[]\\\0\x0c\ufffe\ue000\u200d🚀é",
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
    page = mammoth.convert_to_html(BytesIO(make(ARTICLE, "docx"))).value
    for part in [
        "<h1>Merge Daily</h1>",
        "<strong>hide</strong> <em>risk</em> [1], for [TK: how long].",
        '<a href="https://example.com/b">the book</a>',
        "<h2>Steps</h2><ol><li>First<ul><li>inner</li></ul></li><li>Second</li></ol>",
        "<thead><tr><th><p>Way</p></th>",
        "git merge<br />  --ff",
    ]:
        assert part in page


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


def test_an_image_becomes_a_link():
    page = make("![chart](https://example.com/c.png)", "html").decode()
    assert '<p><a href="https://example.com/c.png">chart</a></p>' in page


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


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join),
    st.sampled_from(["en", "zh-Hant", "ar", "", "English"]),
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
