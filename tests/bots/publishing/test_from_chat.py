"""From a request in the chat to a page on a real site."""

import lxml.html
import pytest

from memory.publications import publications
from tests.bots.publishing.sites import EDIT, words
from tests.e2e.conftest import chat, model, pytest_generate_tests, team  # noqa: F401
from tests.e2e.publishing import address, records_of, sign_off_another, signed_off
from tests.e2e.test_images import ALT, illustrated

# ruff: noqa: F811

pytestmark = pytest.mark.slow


async def sent_to(name, team):
    """The site's record of the only thread's post."""
    return (await publications(await records_of(team), 1).get(name))["remote"]


@pytest.mark.on("slack")
async def test_an_article_goes_live_on_wordpress(team, wordpress):
    await team.start(**wordpress.env)
    thread = await signed_off(team)
    answer = await team.click(thread, "Ann", "Publish")
    post = await sent_to("wordpress", team)
    assert post["link"] in answer.text
    assert (await wordpress.ask("GET", post["address"])).status_code == 404

    await wordpress.edit(post)
    await sign_off_another(team, thread)
    assert "overwrite" in (await team.click(thread, "Ann", "Publish")).text
    assert EDIT in await wordpress.text(post)
    await team.click(thread, "Ann", "Confirm")

    await team.reply(thread, "Ann", "schedule 2099-07-03 09:00 Berlin")
    await team.click(thread, "Ann", "Confirm")
    held = await wordpress.api("GET", f"posts/{post['id']}")
    assert (held["status"], held["date_gmt"]) == ("future", "2099-07-03T07:00:00")

    await team.reply(thread, "Ann", "go live")
    await team.click(thread, "Ann", "Confirm")
    page = words(await wordpress.page({"address": await address(team)}))
    assert "Merge Daily, Sleep Nightly" in page
    assert "Life on main" in page
    assert EDIT not in page


@pytest.mark.on("discord")
async def test_an_article_is_merged_on_gitea_and_corrected(team, gitea):
    await team.start(**gitea.env)
    thread = await signed_off(team)
    answer = await team.click(thread, "Ann", "Publish")
    first = await sent_to("github", team)
    assert first["link"] in answer.text
    await gitea.make_live(first)
    assert "Life on the trunk" in await gitea.text(first)

    await sign_off_another(team, thread)
    assert "has been merged" in (await team.reply(thread, "Ann", "publish github")).text
    assert await sent_to("github", team) == first | {"status": "live"}
    await team.click(thread, "Ann", "Confirm")
    assert "Life on main" in await gitea.text(await sent_to("github", team))
    assert "Life on main" not in await gitea.text(first)


async def test_an_attached_image_goes_up_with_its_post(team, wordpress):
    await team.start(**wordpress.env)
    thread, _ = await illustrated(team)
    await team.reply(thread, "Ann", "approve")
    await team.reply(thread, "Ann", "publish")
    content = await wordpress.text(await sent_to("wordpress", team))
    [image] = lxml.html.fromstring(content).iter("img")
    assert image.get("alt") == ALT
    assert (await wordpress.ask("GET", image.get("src"))).headers["Content-Type"] == "image/png"
