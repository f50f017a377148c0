import re
from base64 import b64decode
from io import BytesIO
from zipfile import ZipFile

import docx
import pytest
from PIL import Image
from pypdf import PdfReader

from agent.document.images import NAME
from bots import attached_images
from bots.events import Place
from bots.publishing.posts import post_of
from bots.threads.thread import Thread
from bots.turns import maintenance
from tests.agent.sources.test_images import BLUE, phone_photo, picture
from tests.e2e.editing import CHINESE, ENGLISH, brought
from tests.e2e.team import REQUEST
from tests.servers.replies.editing import edit, scope
from tests.servers.replies.text import tagged

ALT = "Deploys per day"
CHART = {"Chart (1).PNG": picture()}


def placing(*targets, alt=ALT):
    """The editor puts the newest images that it is shown after these targets."""

    def reply(call):
        names = NAME.findall(tagged(call, "images"))[-len(targets) :]
        pairs = zip(targets, names, strict=True)
        return scope(*(edit("image", target, old=name, new=alt) for target, name in pairs))

    return reply


async def illustrated(team, files=CHART, text=ENGLISH):
    """A thread whose v2 has an image after section 1's first paragraph, and the answer with v2."""
    thread = await brought(team, text)
    team.writer.on("scope", placing("1.1"))
    return thread, await team.reply(thread, "Ann", f"put this in section 1: {ALT}", files=files)


async def exported(team, thread, kind):
    [data] = (await team.reply(thread, "Ann", f"export {kind}")).files.values()
    return data


def embedded_in(data):
    return [b64decode(one) for one in re.findall(rb"data:image/\w+;base64,([\w+/=]+)", data)]


async def the_post(team):
    services = team.dispatcher.services
    [row] = await services.storage.inbox.threads()
    thread = Thread(services, Place.model_validate_json(row.place), team.dispatcher.receive, "")
    await thread.load()
    return await post_of(thread.state, thread.records, thread.channel)


@pytest.mark.on("slack", "discord")
async def test_a_photo_is_placed_by_replying_and_lasts_until_the_post(team):
    thread, placed = await illustrated(team, {"IMG_0042.JPG": phone_photo()})
    [name] = NAME.findall(placed.article)
    line = f"![{ALT}]({name})\n\n"
    assert placed.article == ENGLISH.replace("We *still*", f"{line}We *still*")
    assert f"Alt text: “{ALT}”" in placed.text
    assert f"🖼 {ALT}" in placed.text
    assert name not in placed.text

    assert line in (await team.reply(thread, "Bob", "shorten section 1")).article
    assert name not in (await team.reply(thread, "Bob", "cut section 1")).article
    await team.start()
    assert line in (await team.reply(thread, "Bob", "undo")).article

    final = await team.click(thread, "Ann", "Approve")
    assert line in final.article
    shown = final.files[name]
    assert Image.open(BytesIO(shown)).size == (40, 60)
    assert b"Secret" not in shown
    post = await the_post(team)
    assert line in post.markdown
    assert [(one.name, one.data, one.alt) for one in post.images] == [(name, shown, ALT)]


@pytest.mark.slow
async def test_every_export_holds_the_image_and_comes_back_as_no_edit(team):
    thread, placed = await illustrated(team)
    [name] = NAME.findall(placed.article)
    files = {kind: await exported(team, thread, kind) for kind in ("md", "html", "docx", "pdf")}
    folder = ZipFile(BytesIO(await exported(team, thread, "zip")))
    assert folder.read("index.md").decode() == placed.article
    assert embedded_in(files["md"]) == embedded_in(files["html"]) == [folder.read(name)]
    assert f'alt="{ALT}"' in files["html"].decode()
    [shape] = docx.Document(BytesIO(files["docx"])).inline_shapes
    assert shape._inline.docPr.get("descr") == ALT
    assert [one.image.size for one in PdfReader(BytesIO(files["pdf"])).pages[0].images] == [
        (60, 40)
    ]
    [tracked] = (await team.reply(thread, "Ann", "diff docx")).files.values()
    assert docx.Document(BytesIO(tracked)).element.xpath("//w:ins//w:drawing")
    plain = await team.reply(thread, "Ann", "export txt")
    assert plain.files[name] == folder.read(name)

    for kind in ("md", "html", "docx"):
        answer = await team.reply(thread, "Ann", "", files={f"copy.{kind}": files[kind]})
        assert not answer.files, kind
    document = docx.Document(BytesIO(files["docx"]))
    document.paragraphs[-1].text = "Pick two teams."
    document.save(edited := BytesIO())
    answer = await team.reply(thread, "Ann", "", files={"copy.docx": edited.getvalue()})
    assert answer.article == placed.article.replace("one team. Give it a month", "two teams")
    [figure] = document.element.xpath("//w:p[.//w:drawing]")
    figure.getparent().remove(figure)
    document.save(edited := BytesIO())
    answer = await team.reply(thread, "Ann", "", files={"copy.docx": edited.getvalue()})
    assert answer.article == ENGLISH.replace("one team. Give it a month", "two teams")


@pytest.mark.slow
async def test_images_with_one_name_wait_for_a_place_and_can_be_moved_and_described(team):
    thread = await brought(team)
    kept = await team.reply(thread, "Ann", "", files={"image.png": picture()})
    assert kept.text.startswith("I've kept image.png. I can't see pictures")
    kept = await team.reply(thread, "Bob", "fyi", files={"image.png": picture(BLUE)})
    assert kept.text.startswith("I've kept image.png.")
    assert tagged(team.calls("understand")[-1], "images").count("with this message") == 1

    team.writer.on("scope", placing("title", "4", alt="A guess"))
    placed = await team.reply(thread, "Ann", "mine first, Bob's last")
    first, last = NAME.findall(placed.article)
    assert first != last
    assert "Alt text: “A guess” (I can't see the picture" in placed.text

    moves = edit("image", "3.heading", old=first), edit("image", "4.2", old=last, new="A team")
    team.writer.on("scope", scope(*moves))
    moved = await team.reply(thread, "Ann", "move mine to section 3, and Bob's shows a team")
    expected = ENGLISH.replace("* We merge", f"![A guess]({first})\n\n* We merge")
    assert moved.article == f"{expected}\n![A team]({last})\n"

    team.writer.on("scope", scope(edit("image", "1", old="made-up.png", new=ALT)))
    assert "I don't have that image" in (await team.reply(thread, "Ann", "add the map")).text


@pytest.mark.slow
@pytest.mark.on("slack", "discord")
async def test_an_image_can_come_with_the_request_or_after_the_final(team):
    thread = await team.drafted("Ann", REQUEST, files=CHART)
    assert "Chart (1).PNG, to place once there is a draft" in team.said(thread).text
    team.writer.on("scope", placing("1"), placing("2"))
    assert len(NAME.findall((await team.reply(thread, "Ann", "add my chart")).article)) == 1
    await team.reply(thread, "Ann", "approve")
    await team.reply(thread, "Bob", "this goes in too", files={"b.webp": picture(BLUE)})
    assert len(NAME.findall((await team.click(thread, "Bob", "Reopen and change")).article)) == 2


@pytest.mark.slow
async def test_a_refused_image_is_named_and_changes_nothing(team, monkeypatch):
    monkeypatch.setattr(attached_images, "MAX_IMAGES", 1)
    thread, _ = await illustrated(team)
    bad = {
        "IMG_1.HEIC": (b"\0\0\0\x18ftypheic", "I take images as PNG, JPEG, GIF or WebP only"),
        "logo.svg": (b"<svg/>", "I take images as PNG"),
        "cut.png": (picture()[:-40], "the file is damaged"),
        "huge.jpg": (bytes(20 * 2**20 + 1), "it is larger than 20 MB"),
        "more.png": (picture(BLUE), "this article has 20 images already"),
    }
    for name, (data, cause) in bad.items():
        answer = await team.reply(thread, "Ann", "put this at the end", files={name: data})
        assert f"I couldn't read {name}: {cause}" in answer.text
        assert "The draft is untouched" in answer.text
    assert len(team.calls("scope")) == 1


@pytest.mark.slow
async def test_an_image_whose_file_is_elsewhere_is_named_at_sign_off(team):
    thread, _ = await illustrated(team)
    other = await brought(team, (await exported(team, thread, "md")).decode())
    assert "base64" not in "".join(call.user for call in team.calls())
    assert "I don't have the file" in (await team.reply(other, "Ann", "approve")).text


async def test_forget_me_erases_unused_images_and_retention_the_rest(team):
    thread, _ = await illustrated(team, text=CHINESE)
    await team.reply(thread, "Ann", "", files={"private.png": picture(BLUE)})
    await team.reply(thread, "Bob", "", files={"bobs.gif": picture(kind="GIF")})
    await team.ask("Ann", "forget me")
    assert await stored_images(team) == ["bobs", "chart-1"]
    await team.reply(thread, "Bob", "shorten section 2")
    assert "private" not in tagged(team.calls("scope")[-1], "images")
    assert len(embedded_in(await exported(team, thread, "md"))) == 1

    await maintenance.delete_expired(team.dispatcher.services.storage, retention_days=1e-9)
    assert await stored_images(team) == []


async def stored_images(team):
    found = await team.dispatcher.services.storage.store.asearch(("thread",), limit=10_000)
    return sorted(one.key.partition("-img")[0] for one in found if "base64" in one.value)
