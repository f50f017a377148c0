from io import BytesIO
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from pypdf import PdfWriter

from agent.sources.documents import (
    MAX_BYTES,
    MAX_PAGES,
    MAX_UNPACKED_BYTES,
    Document,
    Unreadable,
)
from agent.sources.reading import read_file
from tests.agent.sources.files import SCAN, pdf_of, saved, text_of

SIGN_IN = b"""<!DOCTYPE html><html><head><title>Workspace</title></head>
<body><form>Your password <input type="password"></form></body></html>"""


def cause_of(name, data):
    with pytest.raises(Unreadable) as caught:
        text_of(name, data)
    return caught.value.cause


def written(writer):
    file = BytesIO()
    writer.write(file)
    return file.getvalue()


def zip_of(content, method=ZIP_DEFLATED):
    file = BytesIO()
    with ZipFile(file, "w", method, compresslevel=1) as archive:
        archive.writestr("word/document.xml", content)
    return file.getvalue()


@pytest.mark.parametrize("name", ["draft.md", "DRAFT.MD", "a.markdown", "message.txt", "README"])
def test_a_draft_comes_back_as_written(name):
    draft = "\n#  Title  \n\n* a_b [1] <b>&amp;</b>\n\n\n\tcode \\* [TK: x] 🎉\u2028\n"
    assert read_file(name, draft.encode()) == Document(name, draft)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "legacy"),
    [
        *[(text, "cp1252") for text in ["Café", "don’t", "Die Größe überrascht.", "€40 — ok"]],
        *[(text, "gbk") for text in ["是", "你好", "部署失败率下降了40%。"]],
        *[(text, "big5") for text in ["你好", "部署失敗率下降了40%。"]],
        ("Выручка выросла на 12% за третий квартал.", "cp1251"),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy.", "cp1250"),
        *[(text, "shift_jis") for text in ["こんにちは", "デプロイの失敗率は40%下がりました。"]],
    ],
)
def test_short_files_read_the_same_however_they_were_saved(text, legacy, newline):
    for encoding in ["utf-8", "utf-8-sig", "utf-16", legacy]:
        assert text_of("a.txt", (text + newline).encode(encoding)) == text + "\n"


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.html"])
@pytest.mark.parametrize("text", ["Café costs £5.", "Größe: 5 µg", "El año pasado vendimos más."])
def test_a_doubtful_encoding_is_named(name, text):
    [gap] = read_file(name, text.encode("cp1252")).gaps
    assert gap.cause == "unsure_encoding"
    assert not read_file(name, text.encode()).gaps


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.csv", 'team,note\nWeb,"fast, mostly"\nApp,it\'s slow\n'),
        ("A.CSV", "\ufeffteam;note\r\nWeb;fast, mostly\r\nApp;it's slow\r\n"),
        ("a.csv", "sep=;\nteam;note\nWeb;fast, mostly\nApp;it's slow"),
        ("a.tsv", "team\tnote\nWeb\tfast, mostly\nApp\tit's slow\n"),
        ("a.csv", '\nteam, note,\n,,\nWeb, "fast,\nmostly",\n\nApp, it\'s slow,\n'),
    ],
)
def test_each_row_keeps_its_column_names(name, table):
    assert text_of(name, table) == "team: Web; note: fast, mostly\n\nteam: App; note: it's slow"


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("Q3 report,,\n\nteam,days,rate\nWeb,3,\n", "Q3 report\n\nteam: Web; days: 3"),
        ("Q3, final\nteam;days;rate\nWeb;3;1,5\n", "Q3, final\n\nteam: Web; days: 3; rate: 1.5"),
        ("team,days\nWeb,3,late\nApp\n", "team: Web; days: 3; late\n\nteam: App"),
        (
            "team,days\nWeb,3,late,very\nApp,4\n",
            "team: Web; days: 3; late; very\n\nteam: App; days: 4",
        ),
        ("team\nWeb shop\n", "team: Web shop"),
        ("team,days\n", "team days"),
    ],
)
def test_an_untidy_table_loses_nothing(table, text):
    assert text_of("a.csv", table) == text


def test_a_quote_left_open_is_named_instead_of_swallowing_rows():
    assert cause_of("a.csv", 'team,note\nWeb,"fast\nApp,slow\n') == "corrupt"


def test_html_keeps_its_structure_but_not_its_menus():
    page = """<html><head><title>T</title><style>p {}</style></head><body><nav>Home</nav>
    <h1>Flags</h1><p>Use <em>short</em> <a href="https://a.example/">branches</a> &amp; flags.</p>
    <script>track()</script><ul><li>one</li></ul><img src="data:image/png;base64,AA"></body>"""
    assert text_of("a.html", page) == (
        "# Flags\n\nUse *short* [branches](https://a.example/) & flags.\n\n- one"
    )


def test_a_numbered_list_keeps_its_numbers():
    page = "<ol start=9><li>nine</li><li>ten<ol><li>inner</li></ol></li></ol>"
    assert text_of("a.html", page) == "9. nine\n10. ten\n    1. inner"


def test_docx_becomes_the_markdown_one_would_type():
    document = docx.Document()
    document.styles.add_style("Code", WD_STYLE_TYPE.PARAGRAPH)
    document.styles.add_style("Code Char", WD_STYLE_TYPE.CHARACTER)
    document.add_heading("Merge Daily", 0)
    document.add_heading("1. 为什么", 1)
    paragraph = document.add_paragraph("R&D: 2 * 3 < max_wait [1] [TK: x] C:\\tmp, ")
    paragraph.add_run("bold").bold = True
    paragraph.add_run(" and ")
    paragraph.add_run("soft").italic = True
    paragraph.add_run(" ")
    paragraph.add_run("a*b*", "Code Char")
    paragraph.add_run(" ")
    target = document.part.relate_to("https://a.example/", RELATIONSHIP_TYPE.HYPERLINK, True)
    link = OxmlElement("w:hyperlink", {qn("r:id"): target})
    link.append(paragraph.add_run("link")._r)
    paragraph._p.append(link)
    document.add_paragraph("one", "List Bullet")
    document.add_paragraph("inner", "List Bullet 2")
    document.add_heading("Steps", 2)
    document.add_paragraph("first", "List Number")
    document.add_paragraph("Said so.", "Quote")
    document.add_paragraph("if a_b:", "Code")
    document.add_paragraph("    go(*x*)", "Code")
    table = document.add_table(2, 2)
    for at, text in enumerate(["Team", "Days", "a|b", "3"]):
        table.cell(*divmod(at, 2)).text = text
    assert text_of("a.docx", saved(document)).split("\n\n") == [
        "# Merge Daily",
        "## 1. 为什么",
        "R&D: 2 * 3 < max_wait [1] [TK: x] C:\\tmp, **bold** and *soft* `a*b*` "
        "[link](https://a.example/)",
        "- one\n  - inner",
        "### Steps",
        "1. first",
        "> Said so.",
        "```\nif a_b:\n    go(*x*)\n```",
        "| Team | Days |\n| --- | --- |\n| a\\|b | 3 |",
    ]


@pytest.mark.parametrize(
    ("typed", "markdown"),
    [
        ("*stars* [1]", r"\*stars\* [1]"),
        ("<script>x", r"\<script>x"),
        ("[a](b)", r"[a]\(b)"),
        ("# of users", r"\# of users"),
        ("#hashtag", "#hashtag"),
    ],
)
def test_markup_typed_in_word_stays_text(typed, markdown):
    document = docx.Document()
    document.add_paragraph(typed)
    assert text_of("a.docx", saved(document)) == markdown


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128"])
def test_a_pdf_is_refused_only_if_opening_it_takes_a_password(algorithm):
    def locked(password):
        writer = PdfWriter(BytesIO(pdf_of("Secret")))
        writer.encrypt(password, "owner", algorithm=algorithm)
        return written(writer)

    assert cause_of("a.pdf", locked("open sesame")) == "encrypted"
    assert text_of("a.pdf", locked("")) == "Secret"


def test_a_scan_is_named():
    assert cause_of("a.pdf", pdf_of(SCAN)) == "scanned"


def test_scanned_pages_among_typed_ones_are_named_and_blank_ones_are_not():
    document = read_file("a.pdf", pdf_of("One", SCAN, "", "Four", SCAN))
    assert (document.text, document.gaps) == ("One\n\nFour", (("partly_scanned", "p. 2, 5"),))


def test_the_page_limit():
    assert text_of("a.pdf", pdf_of("First", *[""] * (MAX_PAGES - 1))) == "First"
    assert cause_of("a.pdf", pdf_of(*[""] * (MAX_PAGES + 1))) == "too_many_pages"


def test_files_that_unpack_past_the_limit():
    padding = b" " * (MAX_UNPACKED_BYTES + 1)
    assert cause_of("a.docx", zip_of(padding)) == "unpacks_too_big"
    assert cause_of("a.csv", "name " * 1000 + ",b\n" + "1,2\n" * 11_000) == "unpacks_too_big"


def test_the_size_limit():
    assert cause_of("a.txt", b"a" * (MAX_BYTES + 1)) == "too_big"


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.csv", "a.md", "message.txt", "a.html"])
def test_a_sign_in_page_served_as_a_file(name):
    assert cause_of(name, SIGN_IN) == "sign_in_page"


def test_html_pasted_as_text_and_articles_about_signing_in_are_kept():
    pasted = "<html><body><p>Hello</p></body></html>"
    assert text_of("message.txt", pasted) == pasted
    article = "<html><h1>Sign in with passkeys</h1>" + "<p>They cannot be phished.</p>" * 50
    assert text_of("a.html", article).startswith("# Sign in with passkeys")


BAD_FILES = [
    ("a.xls", b"PK", "unsupported"),
    *[(f"cut.{kind}", b"PK", "corrupt") for kind in ("xlsx", "pptx", "odt", "json", "srt")],
    ("old.docx", b"\xd0\xcf\x11\xe0", "unsupported"),
    ("locked.docx", b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "encrypted"),
    ("nothing.pdf", b"", "empty"),
    ("blank.md", b"\xef\xbb\xbf \r\n", "empty"),
    ("blank.csv", b",,\n,,\n", "empty"),
    ("blank.docx", saved(docx.Document()), "empty"),
    ("picture.txt", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "corrupt"),
    ("cut.pdf", pdf_of("Text")[:300], "corrupt"),
    ("text.docx", b"plain text", "corrupt"),
    ("broken.docx", zip_of("<w:document"), "corrupt"),
    ("bzip.docx", zip_of("", ZIP_BZIP2), "corrupt"),
    ("deep.html", b"<b>x" * 2000, "corrupt"),
]


@pytest.mark.parametrize(("name", "data", "cause"), BAD_FILES, ids=[bad[0] for bad in BAD_FILES])
def test_a_bad_file_is_refused_with_its_cause(name, data, cause):
    assert cause_of(name, data) == cause


@pytest.mark.parametrize(
    ("name", "saved_text", "text"),
    [
        (
            "a.md",
            "We met in Zu\u0308rich last spring.\0 " * 3,
            "We met in Zürich last spring. " * 3,
        ),
        ("a.csv", "team,city\n" + "Web,Paris\n" * 9 + "App,Rome\0\n", "team: App; city: Rome"),
    ],
)
def test_a_stray_nul_and_loose_accents_read_as_clean_text(name, saved_text, text):
    assert read_file(name, saved_text.encode()).text.endswith(text)
