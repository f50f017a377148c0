import pytest

from bots.turns import maintenance
from tests.agent.sources.test_images import BLUE, picture
from tests.e2e.test_images import embedded_in, exported, illustrated, stored_images, the_post
from tests.postgres.test_commands import copydesk, team  # noqa: F401


@pytest.mark.slow
@pytest.mark.on("slack")
async def test_images_move_to_postgres_and_are_erased_there(team, url):  # noqa: F811
    await team.start()
    thread, _ = await illustrated(team)
    await team.reply(thread, "Ann", "set slug: our-own")
    before = embedded_in(await exported(team, thread, "md"))
    await team.stop()
    assert (await copydesk("copy-to-postgres", COPYDESK_DATABASE_URL=url)).exit_code == 0

    await team.start(COPYDESK_DATABASE_URL=url)
    await team.reply(thread, "Ann", "", files={"private.png": picture(BLUE)})
    await team.reply(thread, "Ann", "approve")
    post = await the_post(team)
    assert (post.slug, [image.data for image in post.images]) == ("our-own", before)
    assert await stored_images(team) == ["chart-1", "private"]
    await team.ask("Ann", "forget me")
    assert await stored_images(team) == ["chart-1"]
    await maintenance.delete_expired(team.dispatcher.services.storage, retention_days=1e-9)
    assert await stored_images(team) == []
