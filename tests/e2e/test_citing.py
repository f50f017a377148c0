import re
from io import BytesIO

import docx
from pypdf import PdfReader

from tests.e2e.team import REQUEST
from tests.servers.replies.text import prose, tagged
from tests.servers.writer import verdict

SHORT = "200 words on trunk releases"
FACT = "On the trunk, failed releases fell by 40% in March."
REPORT = {"report.md": FACT.encode()}


async def test_a_draft_that_cites_none_of_its_sources_says_so(team):
    draft = team.said(await team.drafted("Ann", SHORT, files=REPORT))
    assert "References" not in draft.article
    assert "cites none of its sources" in draft.text


async def test_an_invented_id_link_and_figure_are_all_caught(team):
    await team.start(COPYDESK_MAX_REVISIONS="0")
    team.writer.on(
        "draft",
        "Failures fell 40% [S1-1]. Costs fell 75% [S1-1]. Morale soared [S1-1]. All agree [S7-1]. "
        f"See [the study](http://127.0.0.1:9/x). We saved time. {prose(180, 1)}",
    )
    team.writer.on("verify", {"claim_1": True, "claim_2": False, "claim_3": False})
    thread = await team.ask("Ann", SHORT, files=REPORT)
    draft = await team.reply(thread, "Ann", "approve")
    assert "Morale soared [1]. All agree. See the study. We saved" in draft.article
    assert "1 of 3 cited claims supported" in draft.text
    checks = draft.text.partition("Check before publishing")[2]
    for doubt in ("Costs fell 75%", "Morale soared", "I removed"):
        assert doubt in checks

    listed = (await team.reply(thread, "Bob", "sources")).text
    assert f"✓ Failures fell 40% [1].\n\n> report.md: {FACT}" in listed
    assert "✗ Not supported: Costs fell 75% [1]." in listed
    answer = await team.reply(thread, "Bob", "Where does the 40% come from?")
    assert f"> report.md: {FACT}" in answer.text


async def test_short_sources_are_read_whole_and_a_rounded_figure_is_no_fault(team):
    team.writer.on("draft", f"About 40% work remotely [S1-1]. Half is 20% [S1-1]. {prose(190, 1)}")
    team.writer.on("review", verdict(9, excused=[1]))
    files = {"survey.md": b"39.7% of staff work remotely."}
    draft = team.said(await team.drafted("Ann", SHORT, files=files))

    assert [call.step for call in team.calls()] == ["intake", "plan", "draft", "verify", "review"]
    [finding] = tagged(team.calls("review")[0], "findings").splitlines()
    assert "does not have 20%" in finding
    assert "2 of 2 cited claims supported" in draft.text
    assert "Still open" not in draft.text


async def test_the_reference_list_is_right_through_edits_undo_and_exports(team):
    team.writer.drafts(f"Beta [S2-1]. {prose(199, 1)}", f"Alpha [S1-1]. {prose(199, 2)}")
    thread = await team.drafted("Ann", REQUEST, files={"a.md": b"Alpha.", "b.md": b"Beta."})
    first = team.said(thread).article
    assert "Alpha [2]." in first
    assert first.endswith("## References\n\n1. b.md\n2. a.md\n")
    cut = (await team.reply(thread, "Ann", "cut section 1")).article
    assert "Alpha [1]." in cut
    assert cut.endswith("## References\n\n1. a.md\n")
    assert (await team.reply(thread, "Ann", "undo")).article == first

    readers = {
        "html": bytes.decode,
        "docx": lambda data: " ".join(p.text for p in docx.Document(BytesIO(data)).paragraphs),
        "pdf": lambda data: " ".join(p.extract_text() for p in PdfReader(BytesIO(data)).pages),
    }
    for name, read in readers.items():
        [data] = (await team.reply(thread, "Ann", f"export {name}")).files.values()
        assert re.search(r"(?s)Beta \[1\].*Alpha \[2\].*References.*b\.md.*a\.md", read(data)), name
