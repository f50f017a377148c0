"""The main job on the embedded model, which is real, small and unreliable."""

import pytest

from agent.document.text import length, words
from agent.llm.embedded.machine import SMALLER_MODEL
from bots.app import open_dispatcher
from bots.settings import Settings
from tests.e2e.team import Answer
from tests.servers.chat import until
from tests.servers.terminal import TerminalChat

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(2400)]

REQUEST = "Write 120 words on why a morning walk is good for office workers"
MOST_REPLIES = 12


def next_reply(last_card):
    """What a patient person would type."""
    if "Retry" in last_card.buttons:
        return "retry"
    return "approve" if last_card.buttons else REQUEST


async def test_a_short_article_reaches_its_final_without_a_banned_word():
    settings = Settings(copydesk_model=SMALLER_MODEL, copydesk_max_revisions=1)
    async with TerminalChat() as chat, open_dispatcher(settings, [chat.platform]) as dispatcher:

        async def answered(action):
            result = await action
            await until(lambda: dispatcher.is_idle, seconds=1200)
            return result

        # A word that any text on this subject wants to use.
        await answered(chat.ask("Ann", 'remember never say "health"'))
        thread = await answered(chat.ask("Ann", REQUEST))
        for _ in range(MOST_REPLIES):
            if "**Final**" in Answer(chat.posts(thread)).text:
                break
            await answered(chat.reply(thread, "Ann", next_reply(chat.posts(thread)[-1])))

        said = Answer(chat.posts(thread))
        print(said.text)
        assert "**Plan v1**" in said.text
        assert "**Draft v1**" in said.text
        assert "v1 approved by Ann" in said.text
        assert said.article.startswith("# ")
        assert length(said.article) >= 25
        assert "health" not in words(said.article.casefold())
