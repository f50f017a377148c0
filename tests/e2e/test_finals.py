import pytest

from tests.e2e.editing import CHINESE, ENGLISH, brought
from tests.e2e.test_images import the_post
from tests.servers.replies.conversation import command, routed
from tests.servers.replies.text import prose
from tests.servers.web import WebServer

PAGE = f"<title>State of DevOps</title><article><p>Small batches win. {prose(80, 3)}</p></article>"
NOTES = {"q1_v3 (2).md": b"# First quarter\n\nFailures fell in March."}


@pytest.fixture
async def url(team):
    async with WebServer() as server:
        await team.start(COPYDESK_FETCH_ALLOWED_HOSTS="127.0.0.1")
        yield server.serve("/report", PAGE)


async def cited(team, url):
    """A thread whose draft cites a file and a page."""
    team.writer.on("draft", f"Failures fell [S2-1]. Small batches win [S1-1]. {prose(190, 1)}")
    return await team.drafted("Ann", f"200 words on trunk releases, from {url}", files=NOTES)


@pytest.mark.slow
@pytest.mark.on("slack", "discord")
async def test_the_final_cites_as_proposed_or_chosen_and_export_stays_numbered(team, url):
    thread = await cited(team, url)
    numbered, link = team.said(thread).article, f"[State of DevOps]({url})"
    assert numbered.endswith(f"## References\n\n1. First quarter\n2. {link}\n")

    final = await team.click(thread, "Ann", "Approve")
    assert "Failures fell.[^1] Small batches win.[^2] " in final.article
    assert final.article.endswith(f"[^1]: First quarter\n\n[^2]: {link}\n")
    assert "Description (23/160): Why we merge every day." in final.text

    links = await team.reply(thread, "Bob", "citations links")
    assert f"Failures fell. Small batches win ({link}). " in links.article
    assert "“First quarter” has no public address" in links.text
    assert (await team.reply(thread, "Bob", "export md")).article == numbered
    assert (await team.reply(thread, "Bob", "export final md")).article == links.article
    assert f"({link})" in (await the_post(team)).markdown
    assert "[" not in (await team.reply(thread, "Bob", "citations none")).article

    back = await team.reply(thread, "Ann", "", files={"a.md": final.article.encode()}, mention=True)
    assert not back.files


@pytest.mark.slow
async def test_a_channels_default_yields_to_the_request_and_to_a_choice(team, url):
    await team.ask("Root", "channel citations none")
    assert "[" not in (await team.reply(await cited(team, url), "Ann", "approve")).article

    team.writer.on("present", {"citations": "footnotes", "are_citations_asked_for": True})
    assert "[^1]" in (await team.reply(await cited(team, url), "Ann", "approve")).article

    thread = await cited(team, url)
    assert "will come with numbered" in (await team.reply(thread, "Ann", "citations numbers")).text
    assert "## References" in (await team.reply(thread, "Ann", "approve")).article


@pytest.mark.on("slack", "discord")
async def test_an_email_comes_as_plain_text(team):
    thread = await brought(team, "Dear all,\n\nWe **moved** to `main`:\n\n- one\n- two\n\nAnn\n")
    team.writer.on("present", {"format": "text", "citations": "none"})
    final = await team.click(thread, "Ann", "Approve")
    plain = "Dear all,\n\nWe moved to main:\n\n• one\n• two\n\nAnn\n"
    assert [(name[-4:], data.decode()) for name, data in final.files.items()] == [(".txt", plain)]
    assert plain in final.text
    assert "Slug" not in final.text
    assert "**moved**" in (await team.reply(thread, "Ann", "final as markdown")).article


async def test_replies_change_the_details_and_the_sign_off_stands(team):
    thread = await brought(team)
    await team.reply(thread, "Ann", "approve")
    await team.reply(thread, "Bob", "Set slug: `Café Ünd Trunk!`")
    team.writer.on("understand", routed(command("set tags: git, #CI, Git")))
    assert "Tags: git, CI" in (await team.reply(thread, "Bob", "swap releases for CI")).text
    assert "tags: git, releases" in team.calls("understand")[-1].user
    too_long = await team.reply(thread, "Bob", f"set description: {'a' * 161}")
    assert "161 characters, and the limit is 160" in too_long.text
    assert "already" in (await team.reply(thread, "Bob", "approve")).text

    await team.start()
    await team.reply(thread, "Ann", "shorten section 2", mention=True)
    await team.reply(thread, "Ann", "approve")
    post = await the_post(team)
    assert (post.slug, post.tags) == ("cafe-und-trunk", ("git", "CI"))
    assert post.description == "Why we merge every day."


@pytest.mark.slow
async def test_front_matter_outranks_the_model_and_follows_a_choice(team):
    matter = "---\nslug: own\ntags: [a, b]\ndraft: true\n---\n"
    thread = await brought(team, matter + ENGLISH)
    assert "Slug: own" in (await team.reply(thread, "Ann", "approve")).text
    changed = (await team.reply(thread, "Ann", "set slug: other")).article
    assert changed.replace('"', "") == matter.replace("own", "other") + ENGLISH


async def test_a_description_is_kept_within_its_limit_and_a_failure_loses_no_final(team):
    team.writer.on(
        "present",
        {"is_for_site": True, "description": "长" * 161, "shorter_description": "为什么每天合并。"},
    )
    final = await team.reply(await brought(team, CHINESE), "Ann", "通过")
    assert "8/160" in final.text
    assert "每天合并" in final.text

    team.writer.always("present", "Sorry.")
    final = await team.reply(await brought(team), "Ann", "approve")
    assert final.article == ENGLISH
    assert "set your own" in final.text
