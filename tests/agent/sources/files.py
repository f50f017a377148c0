"""Small files, made on the spot."""

from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from fpdf import FPDF
from PIL import Image

from agent.sources.reading import read_file

CASES = Path(__file__).with_name("cases")
SCAN = Image.new("L", (8, 8))  # a page that is a picture


def pdf_of(*pages):
    pdf = FPDF()
    pdf.set_font("Helvetica", size=10)
    for page in pages:
        pdf.add_page()
        if page is SCAN:
            pdf.image(page)
        else:
            pdf.multi_cell(0, 5, page)
    return bytes(pdf.output())


def saved(document):
    """The bytes of a document, a deck or a workbook."""
    file = BytesIO()
    document.save(file)
    return file.getvalue()


def zipped(parts):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return file.getvalue()


def docx_of(body, *, styles="", **parts):
    """A Word file from its XML. Each keyword is a related part, such as `footnotes`."""
    office = "http://schemas.openxmlformats.org"
    spaces = (
        f'xmlns:w="{office}/wordprocessingml/2006/main" xmlns:w14="urn:w14" '
        f'xmlns:m="{office}/officeDocument/2006/math"'
    )

    def links(targets):
        each = (
            f'<Relationship Id="{kind}" Target="{target}" '
            f'Type="{office}/officeDocument/2006/relationships/{kind}"/>'
            for kind, target in targets.items()
        )
        space = f"{office}/package/2006/relationships"
        return f'<Relationships xmlns="{space}">{"".join(each)}</Relationships>'

    parts["styles"] = styles
    return zipped(
        {f"word/{kind}.xml": f"<w:{kind} {spaces}>{xml}</w:{kind}>" for kind, xml in parts.items()}
        | {
            "_rels/.rels": links({"officeDocument": "word/document.xml"}),
            "word/_rels/document.xml.rels": links({kind: f"{kind}.xml" for kind in parts}),
            "word/document.xml": f"<w:document {spaces}><w:body>{body}</w:body></w:document>",
        }
    )


def docx_of_short_lines(count):
    return docx_of("<w:p><w:r><w:t>A short line.</w:t></w:r></w:p>" * count)


def opendocument_of(kind, body, styles=""):
    """`kind` is text, presentation or spreadsheet."""
    root = "urn:oasis:names:tc:opendocument:xmlns"
    names = ["office", "text", "table", "style", "presentation", "form", "drawing"]
    spaces = " ".join(
        f'xmlns:{name.replace("drawing", "draw")}="{root}:{name}:1.0"' for name in names
    )
    content = (
        f'<office:document-content {spaces} xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    return zipped(
        {"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content}
    )


def document_of(name, data):
    return read_file(name, data.encode() if isinstance(data, str) else data)


def text_of(name, data):
    return document_of(name, data).text
