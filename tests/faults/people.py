"""The conversation that each article goes through. The people in it never repeat a message."""

import asyncio
from dataclasses import dataclass, field

from tests.servers.chat import until
from tests.servers.slack import SlackChat

PATIENCE_SECONDS = 120  # for any one answer; after that the thread counts as stuck
DELAYED_CLICK_SECONDS = 0.5
# Forgetting a rule that does not exist changes nothing, and gets an answer with its number.
MARKER, PROBE = 771, 772


@dataclass
class Article:
    chat: object
    tag: str
    is_for_site: bool = False
    thread: object = None
    waits_for: str = ""
    retried: set = field(default_factory=set)  # ids of the cards that asked for it
    approved_twice: bool = False  # after a click that got no acknowledgement
    lost_click: bool = False  # after one that did

    @property
    def posts(self):
        return self.chat.posts(self.thread)

    async def write(self):
        request = f"800 words on why we moved to trunk-based development ({self.tag})"
        self.thread = await self.chat.ask("Ann", request)
        await self._see_card("Plan v1")
        await self._say(("Bob", "add a section on feature flags"))
        await self._see_card("Plan v2")
        await self._say(("Ann", "approve"))
        await self._see_card("Draft v1")
        # None of these can be repeated or reordered unnoticed. Eve has seen v1 alone.
        await self._say(
            ("Bob", "shorten section 2"),
            ("Bob", f"forget {MARKER}"),
            ("Eve", "approve"),
            ("Ann", "restore v1"),
        )
        await self._see_card("Draft v3")
        await self._approve_by_click()
        await self._see("the final", self._is_final)
        if self.is_for_site:
            await self._publish()
        self.waits_for = ""

    async def _publish(self):
        """One post is made, sent again for nothing, updated, and made live."""
        typed = ("publish", "publish", "set tags: trunk", "publish", "go live")
        await self._say(*(("Ann", text) for text in typed))
        await self._see("the question", lambda: any("Confirm" in p.buttons for p in self.posts))
        await self._say(("Ann", "confirm"))
        await self._see("the live post", lambda: any("**live**" in p.text for p in self.posts))

    async def _approve_by_click(self):
        """A click is in no history, so it alone can be lost. Its sender sees when that is so."""
        is_acknowledged = await self._click("Ann", "Approve")
        await asyncio.sleep(DELAYED_CLICK_SECONDS)
        await self._say(("Ann", f"forget {PROBE}"))
        await self._see("the probe", lambda: any(is_probe(post) for post in self.posts))
        if not self._is_final():
            self.lost_click, self.approved_twice = is_acknowledged, True
            await self._say(("Ann", "approve"))

    async def _click(self, person, label):
        try:
            await self.chat.click(self.thread, person, label)
        except TimeoutError:
            return False
        if not isinstance(self.chat, SlackChat):
            return True
        clicks = (each.get("message", {}) for each in self.chat.sockets.acknowledged)
        return any(click.get("thread_ts") == self.thread.ts for click in clicks)

    async def _say(self, *replies):
        """In order, and so close together that the bot cannot post between them."""
        await asyncio.gather(*(self.chat.reply(self.thread, *reply) for reply in replies))

    async def _see_card(self, name):
        def is_shown():
            return any(name in post.text and "Approve" in post.buttons for post in self.posts)

        await self._see(name, is_shown)

    async def _see(self, what, is_shown):
        self.waits_for = what
        while True:
            await until(lambda: is_shown() or self._new_halt(), PATIENCE_SECONDS)
            if is_shown():
                return
            self.retried.add(self._new_halt())
            await self._say(("Ann", "retry"))

    def _new_halt(self):
        halts = (post.id for post in self.posts if "Retry" in post.buttons)
        return next((halt for halt in halts if halt not in self.retried), None)

    def _is_final(self):
        return any(name.endswith("nightly.md") for post in self.posts for name in post.files)


def is_probe(post):
    return "rule" in post.text and str(PROBE) in post.text
