"""The text layer of a PDF, with its filled-in fields and its comments."""

import ctypes
import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as api

from agent.sources.documents import MAX_PAGES, Contents, Gap, Unreadable, first_few
from agent.sources.formats import notation
from agent.sources.formats.file import File
from agent.sources.formats.pdf.hyphens import mend_hyphens
from agent.sources.formats.pdf.text import text_of
from memory.comments import Comment

# Fonts map some glyphs to look-alikes that no search would match: ligatures, Kangxi radicals,
# and the joined forms of Hebrew and Arabic letters.
LOOK_ALIKES = re.compile("[\ufb00-\ufdcf\ufe70-\ufefc\u2f00-\u2fd5]")
# What a font gives that does not say which characters its glyphs are.
UNMAPPED = re.compile("[\0-\x08\x0e-\x1f\ue000-\uf8ff]")
LOST_LETTER = re.compile(rf"(?<=\w){UNMAPPED.pattern}|{UNMAPPED.pattern}(?=\w)")  # not a bullet
LARGE_PICTURE = 0.05  # of the page; a smaller one is a logo
OPENING = 500  # characters, within which a title stands
BOXES = (api.FPDF_FORMFIELD_CHECKBOX, api.FPDF_FORMFIELD_RADIOBUTTON)
_ONE_AT_A_TIME = threading.Lock()  # PDFium is not safe in threads


def read_pdf(file: File) -> Contents:
    with _ONE_AT_A_TIME, _open(file.data) as document:
        if len(document) > MAX_PAGES:
            raise Unreadable("too_many_pages", str(len(document)))
        document.init_forms()
        title = " ".join(document.get_metadata_value("Title").split())
        texts, comments = [], list[Comment]()
        pages: dict[Any, list[str]] = {"partly_scanned": [], "garbled": [], "pictures": []}
        has_drawings = False
        for number, page in enumerate(document, 1):
            objects = list(page.get_objects())
            letters = page.get_textpage()
            text = text_of(page, letters, objects)
            has_drawings |= bool(objects)
            if len(UNMAPPED.findall(text)) > len("".join(text.split())) / 3:
                text = ""
                pages["garbled"].append(str(number))
            elif LOST_LETTER.search(text):
                text = LOST_LETTER.sub("\N{REPLACEMENT CHARACTER}", text)
                pages["garbled"].append(str(number))
            elif _has_picture(page, objects, LARGE_PICTURE if text else 0):
                pages["pictures" if text else "partly_scanned"].append(str(number))
            texts += [UNMAPPED.sub("", text), *_annotations(document, page, letters, comments)]
            page.close()
    if not any(texts):
        raise Unreadable("scanned" if has_drawings else "empty")
    text = "\n\n".join(filter(None, texts))
    text = LOOK_ALIKES.sub(lambda glyph: unicodedata.normalize("NFKC", glyph[0]), text)
    gaps = tuple(Gap(cause, f"p. {first_few(some)}") for cause, some in pages.items() if some)
    # Many a PDF's properties hold "Microsoft Word - draft3", or the title of its template.
    is_shown = "".join(title.casefold().split()) in "".join(text[:OPENING].casefold().split())
    return Contents(mend_hyphens(text), gaps, tuple(comments), title if is_shown else "")


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        is_locked = error.err_code in (api.FPDF_ERR_PASSWORD, api.FPDF_ERR_SECURITY)
        raise Unreadable("encrypted" if is_locked else "corrupt") from error


def _has_picture(page: pdfium.PdfPage, objects: list[pdfium.PdfObject], share: float) -> bool:
    least = share * page.get_width() * page.get_height()
    boxes = (one.get_bounds() for one in objects if one.type == api.FPDF_PAGEOBJ_IMAGE)
    return any((right - left) * (top - bottom) > least for left, bottom, right, top in boxes)


def _annotations(
    document: pdfium.PdfDocument,
    page: pdfium.PdfPage,
    letters: pdfium.PdfTextPage,
    comments: list[Comment],
) -> Iterator[str]:
    """Yield what is typed on the page or into its fields. Add remarks to `comments`."""
    for position in range(api.FPDFPage_GetAnnotCount(page)):
        note = api.FPDFPage_GetAnnot(page, position)
        kind = api.FPDFAnnot_GetSubtype(note)
        text = _string(api.FPDFAnnot_GetStringValue, note, b"Contents")
        if api.FPDFAnnot_GetFlags(note) & api.FPDF_ANNOT_FLAG_HIDDEN:
            pass
        elif kind == api.FPDF_ANNOT_WIDGET and document.formenv:
            yield _field(document.formenv, note)
        elif kind == api.FPDF_ANNOT_FREETEXT:
            yield text
        elif text and kind not in (api.FPDF_ANNOT_LINK, api.FPDF_ANNOT_POPUP):
            box = api.FS_RECTF()
            api.FPDFAnnot_GetRect(note, box)
            anchor = letters.get_text_bounded(box.left, box.bottom, box.right, box.top)
            author = _string(api.FPDFAnnot_GetStringValue, note, b"T")
            comments.append(Comment(author=author, text=text, anchor=" ".join(anchor.split())))
        api.FPDFPage_CloseAnnot(note)


def _field(form: object, widget: object) -> str:
    kind = api.FPDFAnnot_GetFormFieldType(form, widget)
    name = _string(api.FPDFAnnot_GetFormFieldAlternateName, form, widget)
    name = name or _string(api.FPDFAnnot_GetFormFieldName, form, widget)
    value = _string(api.FPDFAnnot_GetFormFieldValue, form, widget)
    if kind in BOXES:
        is_checked = bool(api.FPDFAnnot_IsChecked(form, widget))
        if kind == api.FPDF_FORMFIELD_CHECKBOX:
            return f"{notation.checkbox(is_checked)} {name}"
        value *= is_checked
    chosen = [  # a menu's value may be a code for what it shows
        _string(api.FPDFAnnot_GetOptionLabel, form, widget, option)
        for option in range(api.FPDFAnnot_GetOptionCount(form, widget))
        if api.FPDFAnnot_IsOptionSelected(form, widget, option)
    ]
    value = ", ".join(chosen) or value
    return f"{name}: {value}" if value else ""


def _string(getter: Callable[..., int], *arguments: object) -> str:
    size = getter(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "ignore").replace("\0", "").split())
