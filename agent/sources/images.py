"""An attached image, made fit to publish. Decoding blocks: the bot calls it through `isolation`."""

import re
from io import BytesIO

from PIL import Image, ImageOps, UnidentifiedImageError

from agent.sources.documents import MAX_PIXELS, MEGABYTE, Unreadable
from agent.sources.formats.file import WEB_PAGE

WIDEST, TALLEST = 2000, 10_000  # pixels; a screenshot of a whole page is tall
LARGEST_PNG = 2 * MEGABYTE  # beyond which it is a photograph, and PHP's usual limit for an upload
JPEG_QUALITY = 88
OTHER_TYPE = re.compile(rb"(?s)....ftyp|BM|II\*\0|MM\0\*")  # HEIC or AVIF, BMP, TIFF: often renamed


def prepared(data: bytes) -> tuple[bytes, str]:
    """Its bytes and extension: upright, no larger than a page needs, and in a type that Word shows.

    It is saved anew, so that a photograph does not tell readers where and with what it was taken.
    """
    try:
        with Image.open(BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            image.draft(None, (WIDEST, WIDEST))  # a camera's JPEG is decoded at a fraction
            if image.width * image.height > MAX_PIXELS:
                raise Unreadable("too_many_pixels")
            image.load()
            return (data, "gif") if image.format == "GIF" else _saved(image)
    except Image.DecompressionBombError:
        raise Unreadable("too_many_pixels") from None
    except UnidentifiedImageError:
        if WEB_PAGE.match(data):
            raise Unreadable("sign_in_page") from None
        raise Unreadable("image_type" if OTHER_TYPE.match(data) else "corrupt") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise Unreadable("corrupt") from error


def _saved(original: Image.Image) -> tuple[bytes, str]:
    image = ImageOps.exif_transpose(original)
    if image.mode.startswith("I"):  # 16 bits of grey, which would be clipped to white
        image = image.point(lambda value: value / 256)
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    image.thumbnail((WIDEST, TALLEST), Image.Resampling.LANCZOS)
    image.info.clear()
    is_opaque = image.mode == "RGB" or image.getchannel("A").getextrema()[0] == 255
    if original.format not in ("JPEG", "MPO"):
        image.save(png := BytesIO(), "PNG", icc_profile=profile)
        if not is_opaque or png.tell() <= LARGEST_PNG:
            return png.getvalue(), "png"
    image.convert("RGB").save(jpeg := BytesIO(), "JPEG", quality=JPEG_QUALITY, icc_profile=profile)
    return jpeg.getvalue(), "jpg"
