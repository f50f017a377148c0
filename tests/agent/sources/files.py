"""Small PDF and Word files, made on the spot."""

from io import BytesIO

from fpdf import FPDF
from PIL import Image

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
    """The bytes of a python-docx document."""
    file = BytesIO()
    document.save(file)
    return file.getvalue()
