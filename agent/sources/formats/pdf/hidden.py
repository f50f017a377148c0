"""Text that is in a PDF, but that nobody who opens it can see."""

import ctypes
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as api

LIGHT, CONTRAST = 240, 16  # of 255


def unseen_text(page: pdfium.PdfPage, objects: list[Any]) -> set[int]:
    """The addresses of text that is off the page, white on white, or invisible over no scan."""
    left, bottom, right, top = page.get_bbox()
    unseen, doubtful = set(), []
    for text in (one for one in objects if one.type == api.FPDF_PAGEOBJ_TEXT):
        box = to_page(text).on_rect(*text.get_bounds())
        is_outside = box[2] < left or box[0] > right or box[3] < bottom or box[1] > top
        if is_outside:
            unseen.add(ctypes.addressof(text.raw.contents))
        elif _may_be_unseen(text):
            doubtful.append((text, box))
    if doubtful:
        picture = page.render(min(2, 2000 / max(page.get_size())), grayscale=True)
        pixels, place = bytes(picture.buffer), picture.get_posconv(page).to_bitmap
        for text, box in doubtful:
            (x0, x1), (y0, y1) = map(sorted, zip(place(*box[:2]), place(*box[2:]), strict=True))
            x0, x1 = max(x0 + 1, 0), min(max(x1 - 1, x0 + 3), picture.width)  # clear of neighbours
            starts = (y * picture.stride for y in range(max(y0, 0), min(y1 + 1, picture.height)))
            shades = set(b"".join(pixels[start + x0 : start + x1] for start in starts))
            if not shades or max(shades) - min(shades) < CONTRAST:
                unseen.add(ctypes.addressof(text.raw.contents))
    return unseen


def to_page(drawn: Any) -> pdfium.PdfMatrix:
    """From the coordinates of whatever holds an object to those of the page."""
    matrix = pdfium.PdfMatrix()
    while drawn := drawn.container:
        matrix = matrix.multiply(drawn.get_matrix())
    return matrix


def _may_be_unseen(text: Any) -> bool:
    *colour, alpha = channels = [ctypes.c_uint() for _ in range(4)]
    has_colour = api.FPDFPageObj_GetFillColor(text, *channels)
    is_faint = has_colour and (min(one.value for one in colour) > LIGHT or not alpha.value)
    is_invisible = api.FPDFTextObj_GetTextRenderMode(text) == api.FPDF_TEXTRENDERMODE_INVISIBLE
    return bool(is_faint or is_invisible or _is_in_layer(text))


def _is_in_layer(text: Any) -> bool:
    name, size = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
    for position in range(api.FPDFPageObj_CountMarks(text)):
        api.FPDFPageObjMark_GetName(api.FPDFPageObj_GetMark(text, position), name, 6, size)
        if size.value == 6 and bytes(name).decode("utf-16-le") == "OC\0":
            return True
    return False
