"""The main job on the embedded model, which is real, small and unreliable."""

import pytest

from agent.document.text import length, words
from agent.llm.embedded.machine import SMALLER_MODEL
from bots.app import open_dispatcher
from bots.settings import Settings
from tests.e2e.team import Answer
from tests.servers.chat import until
from tests.servers.terminal import TerminalChat

pytestmark = [pytest.mark.real_model, pytest.mark.timeout(1200)]

REQUEST = "Write 120 words on why a morning walk is good for office workers"


async def test_a_short_article_is_changed_and_signed_off_without_a_banned_word():
    settings = Settings(copydesk_model=SMALLER_MODEL)
    async with TerminalChat() as chat, open_dispatcher(settings, [chat.platform]) as dispatcher:

        async def answered(action):
            result = await action
            await until(lambda: dispatcher.is_idle, seconds=600)
            return result

        # A word that any text on this subject wants to use.
        await answered(chat.ask("Ann", 'remember never say "health"'))
        thread = await answered(chat.ask("Ann", REQUEST))
        for reply in ("approve", "make it shorter", 'change the title to "Walk"', "approve"):
            await answered(chat.reply(thread, "Ann", reply))
            if "Retry" in chat.posts(thread)[-1].buttons:
                await answered(chat.reply(thread, "Ann", "retry"))

        said = Answer(chat.posts(thread))
        print(said.text)
        assert "**Plan v1**" in said.text
        assert "**Draft v1**" in said.text
        assert "approved by Ann" in said.text
        assert said.article.startswith("# Walk\n")
        assert 10 <= length(said.article) <= 135
        assert "health" not in words(said.article.casefold())
