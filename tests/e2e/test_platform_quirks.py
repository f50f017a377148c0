"""What real workspaces do: forwards, deletions, and refusals of a message's form."""

import asyncio

import pytest

from tests.e2e.team import REQUEST
from tests.servers.chat import until
from tests.servers.model import Status


@pytest.mark.on("slack")
async def test_a_forwarded_message_reaches_the_writer(team):
    thread = await team.ask("Ann")
    forward = {"is_share": True, "author_name": "Bob", "text": "The slow release took 19 days."}
    await team.reply(thread, "Ann", "", attachments=[forward])
    await team.reply(thread, "Ann", "approve")
    assert any("took 19 days" in call.user for call in team.calls() if "draft" in call.step)


@pytest.mark.on("slack", "discord")
async def test_a_message_deleted_before_its_turn_is_not_acted_on(team):
    planned, writer = asyncio.Event(), team.model.script

    async def slowly(call):
        await planned.wait()
        return await writer(call)

    team.model.script = slowly
    thread = await team.ask("Ann", wait=False)
    await until(lambda: team.calls())
    await team.chat.delete(thread, await team.chat.reply(thread, "Bob", "add zebras"))
    last = await team.chat.reply(thread, "Bob", "// never mind")
    inbox = team.dispatcher.services.storage.inbox
    [row] = await inbox.threads()
    while not any(str(last) in entry.key for entry in await inbox.unhandled(row.id)):  # noqa: ASYNC110
        await asyncio.sleep(0.01)
    planned.set()
    await team.rest()
    assert "Plan v1" in team.said(thread).text
    assert not any("zebras" in call.user for call in team.calls())


@pytest.mark.on("slack", "discord")
async def test_nor_is_one_that_is_deleted_while_a_failure_keeps_it_waiting(team):
    step = "scope" if "Slack" in type(team.chat).__name__ else "understand"
    thread, writer = await team.drafted(), team.model.script
    team.model.script = lambda call: Status(402) if call.step == step else writer(call)
    message = await team.send(thread, "Bob", "add zebras")
    await team.rest()
    assert "credit" in team.said(thread).posts[-1].text
    team.model.script = writer
    team.model.calls.clear()
    await team.answer_to(thread, team.chat.delete(thread, message))
    assert "v2" in (await team.reply(thread, "Ann", "shorten section 2")).text
    assert not any("zebras" in call.user for call in team.calls())


@pytest.mark.on("slack")
@pytest.mark.parametrize("error", ["invalid_blocks", "msg_blocks_too_long"])
async def test_refused_blocks_go_as_plain_text_with_the_buttons_and_the_file(team, error):
    if error == "invalid_blocks":
        team.chat.api.refused_blocks = {"markdown"}
    else:
        team.chat.api.most_in_blocks = 100  # so that the card with the buttons is refused too
    said = team.said(await team.ask("Ann", f"{REQUEST} <!channel>, skip the plan"))
    assert ("chat.postMessage", error) in team.chat.api.rejections
    assert said.article.strip().splitlines()[-1] in said.text
    assert "Approve" in said.buttons
    assert {name for post in said.posts for name in post.pings} <= {"Ann"}


@pytest.mark.on("discord")
@pytest.mark.parametrize("refusals", [1, 2])
async def test_a_refused_form_goes_plainer_with_its_buttons(team, refusals):
    team.chat.fail("bad_form", times=refusals, on="send")
    said = team.said(await team.ask("Ann"))
    assert "Plan v1" in said.text + said.files.get("message.md", b"").decode()
    assert "Approve" in "".join(said.buttons)
