import asyncio
import re
import time
from io import BytesIO

import docx
import pytest
from pypdf import PdfWriter

from agent.llm.tokens import estimate_tokens
from agent.sources import isolation
from agent.sources.documents import MAX_BYTES
from tests.agent.sources.files import CASES, SCAN, pdf_of, saved
from tests.servers.chat import until
from tests.servers.model import Status
from tests.servers.replies.editing import edit, scope
from tests.servers.replies.text import prose, tagged
from tests.servers.web import HOST, TAVILY_KEY, WebServer

SHORT = "200 words on trunk releases"
FACT = "On the trunk, failed releases fell by 40% in March."
REPORT = {"report.md": FACT.encode()}


@pytest.fixture
async def site(team):
    async with WebServer() as server:
        await team.start(COPYDESK_FETCH_ALLOWED_HOSTS=HOST)
        yield server


def last(team, step):
    return team.calls(step)[-1].user


def questions(*searches):
    return {"questions": [{"question": f"{one}?", "search": one} for one in searches]}


@pytest.mark.on("slack")
async def test_files_of_every_format_reach_the_writer(team):
    word = docx.Document()
    word.add_paragraph("Word fact")
    files = {
        "a.MD": "Markdown fact\r\n".encode("utf-16"),
        "b.txt": "部署失败率下降了".encode("gbk"),
        "c.pdf": pdf_of("Printed fact"),
        "d.docx": saved(word),
        "e.html": b"<nav>Menu</nav><p>Page fact</p>",
        "f.csv": "team;city\r\nWeb;Zürich\r\n".encode("cp1252"),
        "message.txt": b"Pasted fact",
    }
    thread = await team.ask("Ann", SHORT, files=files)
    [listed] = re.findall(r"Sources: (.+)", team.said(thread).text)
    assert sorted(listed.strip().split(", ")) == list(files)
    assert "I had to guess a file's text encoding (f.csv, Windows-125" in team.said(thread).text
    for fact in ("Markdown", "部署失败率", "Printed", "Word", "Page", "city: Zürich", "Pasted"):
        assert fact in tagged(team.calls("plan")[-1], "passages")

    pasted = await team.ask("Ann", "", files={"message.txt": SHORT.encode()})
    assert "200 words" in team.said(pasted).text
    assert "Printed fact" not in last(team, "intake")


async def test_later_links_and_files_join_the_sources_whatever_their_names(team, site):
    first, second = (site.page(f"/{n}", f"Page {n}", f"{FACT} {prose(60, n)}") for n in "ab")
    thread = await team.ask("Ann", f"{SHORT}, from {first}", files=REPORT)
    await team.reply(thread, "Bob", second)
    await team.reply(thread, "Bob", "", files=REPORT)
    await team.reply(thread, "Bob", "", files={"report.md": b"Another quarter."})
    assert "All rights reserved" not in last(team, "plan")
    listed = (await team.reply(thread, "Ann", "sources")).text
    names = re.findall(r"^- (.+) \(not cited\)", listed, re.MULTILINE)
    assert sorted(names) == ["Page a", "Page b", "report.md", "report.md (2)"]

    await team.reply(thread, "Ann", "approve")
    team.writer.on("scope", scope(edit("rewrite", "1.1", instruction="Work it in.")))
    await team.reply(thread, "Bob", "work it in", files={"late.txt": b"Zebras graze."})
    assert "Zebras graze." in last(team, "edit")


@pytest.mark.on("slack", "discord")
async def test_a_discussion_is_read_to_its_last_page(team):
    await team.stop()
    thread = await team.chat.ask("Bob", "Opening remark", mention=False)
    for number in range(105):
        await team.chat.reply(thread, "Cy", f"Remark {number}.")
    await team.start()
    plan = await team.reply(thread, "Ann", "turn this into a blog post", mention=True)
    assert "Sources: Discussion in this thread" in plan.text
    said = ["Bob: Opening remark", *(f"Cy: Remark {number}." for number in range(105))]
    assert [one for one in said if one not in last(team, "plan")] == []


async def test_the_library_serves_its_own_channel(team):
    desk = await team.ask("Ann", "library add", files={"report.md": b"Old edition."})
    renewed = await team.reply(desk, "Ann", "library add", files=REPORT, mention=True)
    assert renewed.text == "Replaced with this edition: report.md."
    assert "- report.md" in (await team.reply(desk, "Bob", "library", mention=True)).text
    await team.ask("Bob", SHORT)
    assert FACT in last(team, "plan")

    assert "is empty" in team.said(await team.ask("Ann", "library", channel="other")).text
    await team.ask("Ann", SHORT, channel="other")
    assert FACT not in last(team, "intake")
    await team.reply(desk, "Ann", "library remove REPORT.md", mention=True)
    await team.ask("Ann", SHORT)
    assert FACT not in last(team, "intake")


async def test_an_ambiguous_name_removes_nothing_from_the_library(team, site):
    first, second = (site.page(f"/{n}", "Handbook", f"{FACT} {prose(60, n)}") for n in "ab")
    desk = await team.ask("Ann", f"library add {first} {second}")
    asked = (await team.reply(desk, "Ann", "library remove handbook", mention=True)).text
    assert "I removed none" in asked
    assert sorted(re.findall(r"http\S+", asked)) == [first, second]
    await team.reply(desk, "Ann", f"library remove {first}", mention=True)
    left = (await team.reply(desk, "Ann", "library", mention=True)).text
    assert re.findall(r"\((http\S+)\)", left) == [second]


@pytest.mark.parametrize("service", ["tavily", "searxng"])
async def test_the_web_comes_after_the_teams_own_and_may_fail(team, site, service):
    tavily = {"TAVILY_API_KEY": TAVILY_KEY, "TAVILY_URL": site.tavily_url}
    await team.start(**(tavily if service == "tavily" else site.env))
    site.results = [{"url": "https://a.example/", "title": "Survey", "content": "Trunk releases."}]
    team.writer.on("find", {"passages": [2, 1], "answer": "They fell by 99%."})
    thread = await team.ask("Ann", SHORT, files=REPORT)
    assert "Sources: report.md, Survey" in team.said(thread).text
    assert last(team, "find").index(FACT) < last(team, "find").index("Survey")

    site.search_status = 500
    said = team.said(await team.ask("Ann", SHORT, files=REPORT)).text
    assert "Web search failed (HTTP 500), so I went on without it." in said
    assert "Plan v1" in said


async def test_research_runs_side_by_side_widens_once_and_says_what_is_missing(team):
    both = asyncio.Barrier(2)

    async def nothing(call):
        await both.wait()
        return {"passages": [], "answer": ""}

    def only_trunk(call):
        return {"passages": [1] if tagged(call, "question") == "trunk?" else [], "answer": ""}

    team.writer.on("research", questions("trunk", "March"), questions("releases", "zebras"))
    team.writer.on("find", nothing, nothing, only_trunk, only_trunk)
    await team.ask("Root", "library add", files=REPORT)
    plan = team.said(await team.ask("Ann", SHORT)).text
    steps = [call.step for call in team.calls("research", "find")]
    assert steps == ["research", "find", "find"] * 2
    assert "**The sources don't say**\n- March?" in plan


async def test_a_failure_in_research_can_be_retried_after_a_restart(team):
    team.writer.on("find", Status(400))
    await team.ask("Root", "library add", files=REPORT)
    thread = await team.ask("Ann", SHORT)
    assert team.said(thread).buttons == ["Retry"]
    await team.start()
    assert "Sources: report.md" in (await team.reply(thread, "Ann", "retry")).text


async def test_no_prompt_gets_more_passages_than_its_share(team):
    await team.start(COPYDESK_CONTEXT_TOKENS="4096")
    team.writer.on("research", questions("branch", "merge", "review", "release", "trunk"))
    team.writer.always("find", {"passages": [1, 2, 3, 4], "answer": ""})
    marks = [f"[S1-{number}]" for number in range(1, 9)]
    singly = " ".join(f"Point {mark}." for mark in marks)
    team.writer.on("draft", f"All agree {''.join(marks)}. {singly} {prose(190, 1)}")
    thread = await team.drafted("Ann", SHORT, files={"book.md": prose(20_000, 1).encode()})
    assert "9 of 9 cited claims supported" in team.said(thread).text
    for step, share in {"plan": 4, "draft": 4, "verify": 4, "find": 2}.items():
        sizes = [estimate_tokens(tagged(call, "passages")) for call in team.calls(step)]
        assert 0 < max(sizes) <= 4096 / share, step


async def test_a_worker_reads_only_what_a_small_context_holds(team):
    await team.start(COPYDESK_CONTEXT_TOKENS="4096")
    team.writer.on("research", questions("分支"))
    await team.ask("Ann", SHORT, files={"book.md": prose(3000, 1, chinese=True).encode()})
    assert 0 < estimate_tokens(tagged(team.calls("find")[0], "passages")) <= 4096 / 2


async def test_each_bad_input_is_named_and_the_rest_goes_on(team, site):
    locked, writer = BytesIO(), PdfWriter(BytesIO(pdf_of("Secret")))
    writer.encrypt("password")
    writer.write(locked)
    bad = {
        "scan.pdf": (pdf_of(SCAN), "it is a scan"),
        "locked.pdf": (locked.getvalue(), "it is protected by a password"),
        "long.pdf": (pdf_of(*[""] * 501), "it has more than 500 pages"),
        "big.txt": (b"a" * (MAX_BYTES + 1), "it is larger than 20 MB"),
        "login.docx": (b"<html><input type=password></html>", "I got a sign-in page"),
        "cut.docx": (b"PK", "the file is damaged"),
        "call.mp3": (b"ID3", "I read Markdown, text, PDF"),
    }
    files = {name: data for name, (data, _) in bad.items()} | {"part.pdf": pdf_of(FACT, SCAN)}
    said = team.said(await team.ask("Ann", f"{SHORT} {site.url('/gone')}", files=files)).text
    for name, (_, cause) in bad.items():
        assert f"I couldn't read {name}: {cause}" in said
    assert "/gone: the link is dead (HTTP 404)" in said
    assert "is a scan with no text in it (part.pdf, p. 2)" in said
    assert "Sources: part.pdf" in said

    await team.start(COPYDESK_FETCH_ALLOWED_HOSTS="")
    refused = team.said(await team.ask("Ann", f"{SHORT} {site.url('/inside')}")).text
    assert "it is at a private address" in refused
    assert [request.path for request in site.requests] == ["/gone"]


async def test_the_text_of_a_file_is_never_a_command(team):
    thread = await team.ask("Ann", SHORT)
    for text in ("approve", "house no emoji", "approvers 2"):
        for name in ("notes.md", "message.txt"):
            await team.reply(thread, "Bob", "", files={name: text.encode()})
    assert not team.calls("draft", "draft")
    assert "no house style" in (await team.reply(thread, "Ann", "house")).text
    assert "Draft v1" in (await team.reply(thread, "Ann", "approve")).text


async def test_comments_reach_the_writer_and_doubts_reach_the_thread(team):
    files = {name: (CASES / name).read_bytes() for name in ("comment.docx", "call.vtt")}
    said = team.said(await team.ask("Ann", SHORT, files=files | {"kg.csv": b"a;kg\nb;1,250"})).text
    assert "decimals or thousands (kg.csv, 1,250), so I kept both readings" in said
    prompts = "".join(call.user for call in team.calls())
    assert "Comment in the margin by Legal on “never fail”: We cannot promise this." in prompts
    assert "Guest: About nineteen days" in prompts


def never_read(monkeypatch):
    """Every file keeps its worker busy. The event is set when one begins."""
    began = asyncio.Event()

    async def endless(name, data):
        began.set()
        await isolation.isolated(time.sleep, 600)

    monkeypatch.setattr(isolation, "read", endless)
    return began


async def test_a_shutdown_does_not_wait_for_a_file_and_loses_nothing(team, monkeypatch):
    with monkeypatch.context() as patch:
        began = never_read(patch)
        thread = await team.ask("Ann", SHORT, files=REPORT, wait=False)
        await began.wait()
        await team.stop()
    await team.start()
    await team.rest()
    assert "Sources: report.md" in team.said(thread).text


async def test_stop_ends_the_reading_of_a_file_while_other_threads_go_on(team, monkeypatch):
    began = never_read(monkeypatch)
    thread = await team.ask("Ann", SHORT, files={"heavy.docx": b"PK"}, wait=False)
    await began.wait()
    other = await team.ask("Bob", SHORT, wait=False)
    await until(lambda: "Plan v1" in team.said(other).text)
    said = (await team.reply(thread, "Ann", "stop", mention=True)).text
    assert said.startswith("I stopped reading")
    assert "retry" not in said
    assert "Plan v1" in (await team.reply(thread, "Ann", SHORT, mention=True)).text
