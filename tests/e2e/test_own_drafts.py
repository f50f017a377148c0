"""Text that people bring, and copies that they take away and send back."""

from io import BytesIO
from pathlib import Path

import docx
import pytest

from agent.document.structure import heading_of, parse
from agent.sources.documents import MAX_BYTES
from bots.export.formats import tracked_changes
from tests.e2e.editing import CHINESE, ENGLISH, brought, differing
from tests.servers.replies.text import prose

PLAIN = f"{prose(60, 'plain')}\n"
SAMPLES = Path(__file__).parents[1] / "agent"
POST = (SAMPLES / "document/own-post.md").read_text()


def word_file(*paragraphs):
    document, file = docx.Document(), BytesIO()
    for text, style in paragraphs:
        document.add_paragraph(text, style)
    document.save(file)
    return file.getvalue()


def edited_in_word(data, old, new):
    document, file = docx.Document(BytesIO(data)), BytesIO()
    for run in (run for paragraph in document.paragraphs for run in paragraph.runs):
        run.text = run.text.replace(old, new)
    document.save(file)
    return file.getvalue()


@pytest.mark.on
async def test_a_draft_becomes_v1_unchanged_however_it_arrives(team):
    word = word_file(("Merge Daily", "Title"), ("Why", "Heading 1"), ("It works.", None))
    for text, files, v1 in [
        (f"review this:\n\n{ENGLISH}", {}, ENGLISH.strip()),
        ("review this", {"draft.md": ENGLISH.encode()}, ENGLISH),
        ("请审阅这篇文章", {"草稿.txt": CHINESE.encode("gbk")}, CHINESE),
        ("review this", {"draft.docx": word}, "# Merge Daily\n\n## Why\n\nIt works."),
    ]:
        said = team.said(await team.ask("Ann", text, files=files))
        assert said.article.removesuffix("" if files else "\n") == v1
        assert len(said.buttons) == 3
    assert {call.step for call in team.calls()} == {"intake", "review"}


@pytest.mark.on("discord")
async def test_a_long_paste_that_discord_made_a_file_is_tightened_after_v1(team):
    paste = f"tighten this:\n\n{ENGLISH}"
    files = team.said(await team.ask("Ann", "", files={"message.txt": paste.encode()})).files
    assert files["merge-daily-v1.md"].decode() == ENGLISH
    assert differing(ENGLISH, files["merge-daily-v2.md"].decode()) == [1, 2, 3, 4]


async def test_a_draft_with_no_title_or_headings(team):
    thread = await brought(team, PLAIN)
    assert "no section 2" in (await team.reply(thread, "Bob", "shorten section 2")).text
    assert "leave the article empty" in (await team.reply(thread, "Bob", "drop section 1")).text
    titled = await team.reply(thread, "Bob", "punchier title")
    assert titled.article == f"# Stop Hoarding Branches\n\n{PLAIN}"
    longer = await team.reply(thread, "Bob", "add a section on costs")
    assert longer.article.startswith(f"{titled.article}\n")
    assert longer.article.count("#") == 1

    thread = await brought(team, f"Why we merge\n\n{PLAIN}")
    retitled = await team.reply(thread, "Bob", 'change the title to "Merge Daily"')
    assert retitled.article == f"Merge Daily\n\n{PLAIN}"


@pytest.mark.on("discord")
async def test_an_edited_export_becomes_the_next_version(team):
    thread = await brought(team)
    exported = (await team.reply(thread, "Bob", "export docx")).files
    assert "same text" in (await team.reply(thread, "Bob", "", files=exported)).text

    await team.reply(thread, "Cy", "replace lunch with noon")
    copy = edited_in_word(exported["merge-daily-v1.docx"], "a month", "six weeks")
    v3 = await team.reply(thread, "Bob", "here are my edits", files={"mine.docx": copy})
    assert v3.article == ENGLISH.replace("lunch", "noon").replace("a month", "six weeks")
    assert "only section 4 changed" in v3.text
    assert "Bob sent an edited copy · here are my edits" in v3.text

    copy = v3.article.replace("nine", "ten")
    note = "I fixed the figure. Now shorten section 2"
    both = await team.reply(thread, "Cy", note, files={"v3.md": copy.encode()})
    assert both.files["merge-daily-v4.md"].decode() == copy
    assert differing(copy, both.files["merge-daily-v5.md"].decode()) == [2]


async def test_a_post_goes_through_every_export_and_through_tracked_changes(team):
    thread = await brought(team, POST)
    for kind in ("docx", "html", "pdf"):
        files = (await team.reply(thread, "Bob", f"export {kind}")).files
        assert list(files) == [f"sizing-a-cache-v1.{kind}"]
        assert "same text" in (await team.reply(thread, "Bob", "", files=files)).text

    await team.reply(thread, "Bob", 'replace "pays off" with "earns its keep"')
    redline = (await team.reply(thread, "Bob", "diff docx")).files
    assert list(redline) == ["sizing-a-cache-v1-to-v2.docx"]
    await team.reply(thread, "Bob", "undo")
    data = tracked_changes(POST, POST.replace("Warm it", "Fill it"), title="T", language="en")
    v4 = await team.reply(thread, "Bob", "", files={"tracked.docx": data})
    assert v4.article == POST.replace("Warm it", "Fill it")


async def test_replace_changes_the_title_and_the_prose_of_a_post_and_nothing_else(team):
    thread = await brought(team, POST)
    v2 = await team.reply(thread, "Bob", 'replace "cache" with "buffer"')
    assert v2.article == POST.replace("a cache", "a buffer").replace("A cache", "A buffer")
    assert list(v2.files) == ["sizing-a-buffer-v2.md"]


async def test_a_word_file_from_the_first_release_brings_only_its_edits(team):
    thread = await brought(team, POST)
    old = (SAMPLES / "document/own-post-first-release.docx").read_bytes()
    assert "same text" in (await team.reply(thread, "Bob", "", files={"old.docx": old})).text
    copy = edited_in_word(old, "pays off", "helps")
    v2 = await team.reply(thread, "Bob", "", files={"old.docx": copy})
    assert v2.article == POST.replace("pays off", "helps")


async def test_a_comment_on_part_of_a_sentence_is_a_request_about_that_part(team):
    thread = await brought(team, "Our backups never fail, and restoring takes minutes.\n")
    copy = (SAMPLES / "sources/cases/comment.docx").read_bytes()
    await team.reply(thread, "Bob", "", files={"comment.docx": copy})
    asked = team.calls("scope")[-1].user
    assert "We cannot promise this. Say that they are tested weekly. (“never fail”)" in asked
    assert "Legal" in asked


async def test_a_comment_in_word_is_a_change_request_from_its_author(team):
    thread = await brought(team)
    [exported] = (await team.reply(thread, "Bob", "export docx")).files.values()
    document, file = docx.Document(BytesIO(exported)), BytesIO()
    [runs] = [one.runs for one in document.paragraphs if one.text == heading_of(parse(ENGLISH)[2])]
    document.add_comment(runs, "shorten section 2", author="Legal")
    document.save(file)
    files = {"reviewed.docx": file.getvalue()}

    v2 = await team.reply(thread, "Bob", "", files=files)
    assert differing(ENGLISH, v2.article) == [2]
    assert "Legal" in v2.text
    assert f"shorten section 2 (“{runs[0].text}”)" in team.calls("scope")[-1].user
    assert "same text" in (await team.reply(thread, "Bob", "", files=files)).text


async def test_a_copy_keeps_its_citations_and_may_be_pasted(team):
    team.writer.on("draft", f"The release took nine days [S1-1].\n\n{prose(190, 'cited')}")
    notes = {"notes.md": b"Why we moved to trunk-based development: the release took nine days."}
    thread = await team.drafted(files=notes)
    v1 = team.said(thread).article
    assert "nine days [1]." in v1
    [exported] = (await team.reply(thread, "Bob", "export docx")).files.values()
    copy = edited_in_word(exported, "nine days", "nine long days")
    v2 = await team.reply(thread, "Bob", "", files={"copy.docx": copy})
    assert v2.article == v1.replace("nine days", "nine long days")
    assert "✓ The release took nine long days" in (await team.reply(thread, "Bob", "sources")).text

    pasted = v2.article.replace("nine long", "nine slow")
    assert (await team.reply(thread, "Cy", f"My version:\n\n{pasted}")).article == pasted


@pytest.mark.on
async def test_a_corrupt_or_oversized_upload_is_named_and_leaves_the_draft_untouched(team):
    thread = await brought(team)
    for name, data, cause in [
        ("copy.docx", word_file(("Text", None))[:900], "damaged"),
        ("copy.md", b"a" * (MAX_BYTES + 1), "larger than 20 MB"),
    ]:
        answer = await team.reply(thread, "Bob", "shorten section 2", files={name: data})
        assert f"I couldn't read {name}" in answer.text
        assert cause in answer.text
        assert "The draft is untouched" in answer.text
    assert list((await team.reply(thread, "Bob", "show")).files) == ["merge-daily-v1.md"]


@pytest.mark.on
async def test_each_export_arrives_as_a_file(team):
    thread = await brought(team)
    starts = {"md": b"# Merge Daily", "html": b"<!doctype html>", "docx": b"PK", "pdf": b"%PDF"}
    for kind, start in starts.items():
        files = (await team.reply(thread, "Bob", f"export {kind}")).files
        assert files[f"merge-daily-v1.{kind}"].startswith(start)
    assert "docx" in (await team.reply(thread, "Bob", "export rtf")).text


async def test_files_beside_a_draft_become_its_sources(team):
    files = {"post.md": b"# Walks\n\nWe walk daily.\n", "notes.txt": b"The walk is 2 km."}
    thread = await team.ask("Ann", "review this", files=files)

    assert team.said(thread).article == "# Walks\n\nWe walk daily.\n"
    assert "notes.txt" in (await team.reply(thread, "Ann", "sources")).text


async def test_a_link_given_as_wording_is_not_fetched(team):
    thread = await team.ask("Ann", "review this", files={"post.md": b"# Walks\n\nSee the map.\n"})
    changed = await team.reply(thread, "Ann", 'replace "the map" with "http://127.0.0.1:9/map"')

    assert changed.article == "# Walks\n\nSee http://127.0.0.1:9/map.\n"
    assert "couldn't read" not in changed.text
