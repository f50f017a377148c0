"""Small PDF and Word files, made on the spot."""

from io import BytesIO

from fpdf import FPDF


def pdf_of(*pages):
    pdf = FPDF()
    pdf.set_font("Helvetica", size=10)
    for text in pages:
        pdf.add_page()
        pdf.multi_cell(0, 5, text)
    return bytes(pdf.output())


def saved(document):
    """The bytes of a python-docx document."""
    file = BytesIO()
    document.save(file)
    return file.getvalue()
