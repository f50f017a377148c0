from io import BytesIO
from random import Random

import pytest
from PIL import ExifTags, Image

from agent.document.images import NAME, as_markdown, embedded, name_for, placed_in, without_bytes
from agent.sources.documents import Unreadable
from agent.sources.images import prepared

RED, BLUE = (255, 0, 0), (0, 0, 255)


def saved(image, kind, **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()


def picture(colour=RED, kind="PNG", size=(60, 40)):
    return saved(Image.new("RGB", size, colour), kind)


def phone_photo(kind="JPEG"):
    """Stored on its side. Upright, it is 40 by 60 pixels, with red above blue."""
    image, exif = Image.new("RGB", (60, 40), BLUE), Image.Exif()
    image.paste(RED, (0, 0, 30, 40))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "SecretPhone"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (51.0, 30.0, 0.0)}
    return saved(image, kind, exif=exif, xmp=b"SecretPlace", comment=b"SecretNote")


def opened(data):
    return Image.open(BytesIO(prepared(data)[0]))


@pytest.mark.parametrize("kind", ["JPEG", "WEBP", "PNG"])
def test_a_photo_is_upright_and_tells_nothing_of_where_it_was_taken(kind):
    assert b"SecretPhone" in phone_photo(kind)
    image = opened(phone_photo(kind))
    assert image.size == (40, 60)
    assert image.getpixel((20, 5)) == pytest.approx(RED, abs=10)
    assert not image.getexif()
    assert b"Secret" not in prepared(phone_photo(kind))[0]


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "expected"),
    [
        ("RGBA", (9, 8, 7, 0), "PNG", (9, 8, 7, 0)),
        ("LA", (9, 100), "PNG", (9, 9, 9, 100)),
        ("I;16", 0x8000, "PNG", (128, 128, 128)),
        ("CMYK", (0, 255, 255, 0), "JPEG", RED),
    ],
)
def test_colours_and_transparency_are_kept(mode, colour, kind, expected):
    image = opened(saved(Image.new(mode, (8, 8), colour), kind))
    assert image.getpixel((1, 1)) == pytest.approx(expected, abs=2)


def test_a_gif_still_moves():
    first, second = (Image.new("RGB", (8, 8), colour) for colour in (RED, BLUE))
    assert opened(saved(first, "GIF", save_all=True, append_images=[second])).n_frames == 2


def test_a_large_image_is_made_fit_for_a_page():
    assert opened(saved(Image.new("L", (8160, 6144)), "JPEG")).size == (2000, 1506)
    noise = Image.frombytes("RGB", (900, 900), Random(1).randbytes(900 * 900 * 3))
    assert prepared(saved(noise, "PNG", compress_level=0))[1] == "jpg"


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (bytes, "corrupt"),
        (lambda: picture()[:-40], "corrupt"),
        (lambda: phone_photo()[:-20], "corrupt"),
        (lambda: b"<!doctype html><html><input type=password>", "sign_in_page"),
        (lambda: picture(kind="BMP"), "image_type"),
        (lambda: b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "image_type"),
        (lambda: saved(Image.new("1", (8000, 7000)), "PNG"), "too_many_pixels"),
    ],
)
def test_what_cannot_be_shown_is_refused_with_its_cause(make, cause):
    with pytest.raises(Unreadable) as refusal:
        prepared(make())
    assert refusal.value.cause == cause


@pytest.mark.parametrize(
    "sent", ["../../a b.PNG", "截图.png", ".png", "a](b) <c>.png", "é" * 300 + ".png", "Ωß-ø.png"]
)
def test_any_file_name_gives_a_safe_one_that_its_bytes_decide(sent):
    assert NAME.fullmatch(name_for(sent, b"1", "png"))
    assert name_for(sent, b"1", "png") == name_for(sent, b"1", "png") != name_for(sent, b"2", "png")


@pytest.mark.parametrize(
    "alt", ["A chart", "a](b) [c] <i> *d* `e` $5 & $6 \\ {{< f >}}", "部署次数"]
)
def test_alt_text_stays_text_and_the_bytes_come_out_as_they_went_in(alt):
    name = name_for("a.png", b"1", "png")
    text = f"One.\n\n{as_markdown(name, alt)}\n\n```\n![code]({name})\n```\n"
    assert [(one.name, one.alt) for one in placed_in(text)] == [(name, alt)]
    assert embedded(text, {name: b"1"}).endswith(f"[{name}]: data:image/png;base64,MQ==\n")
    assert without_bytes(embedded(text, {name: b"1"})) == text
