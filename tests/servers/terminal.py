"""The terminal as a `Chat`, in this process: give the bot `TerminalChat.platform`."""

import io
from collections import defaultdict
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from rich.console import Console

from bots.terminal.adapter import Terminal
from bots.terminal.events import terminal_event, terminal_place
from tests.servers.chat import Chat, Post, until


class RecordingTerminal(Terminal):
    """A real terminal that also keeps what it was asked to show."""

    def __init__(self, folder):
        super().__init__(Console(file=io.StringIO(), width=100), folder)
        self.listener = None
        self.unheard = []
        self.places = {}
        self.posts = defaultdict(list)
        self.actions = defaultdict(dict)  # by post, of every button that it ever had
        self.whispers = defaultdict(list)
        self.reactions = defaultdict(list)

    async def listen(self, listener):
        while self.unheard:
            await listener.receive(self.unheard.pop(0))
        self.listener = listener
        await super().listen(listener)

    async def close(self):
        self.listener = None
        await super().close()

    async def send(self, place, key, message):
        receipt = await super().send(place, key, message)
        if message.only_for:
            self.whispers[message.only_for].append(message.text)
            return receipt
        post = Post(receipt.message_id, pings=[message.ping] if message.ping else [])
        if message.file:
            post.files = {message.file.name: message.file.data}
        self._fill(post, message)
        self.places.setdefault(place.thread, place)
        self.posts[place.thread].append(post)
        return receipt

    async def edit(self, place, message_id, message):
        await super().edit(place, message_id, message)
        for post in self._matching(place, message_id):
            post.earlier_texts.append(post.text)
            self._fill(post, message)

    async def delete(self, place, message_id):
        await super().delete(place, message_id)
        for post in self._matching(place, message_id):
            post.deleted = True

    async def react(self, event):
        await super().react(event)
        self.reactions[event.message_id].append("seen")

    def _matching(self, place, message_id):
        return [post for post in self.posts.get(place.thread, []) if post.id == message_id]

    def _fill(self, post, message):
        post.text = message.text
        post.buttons = [button.label for button in message.buttons]
        self.actions[post.id] |= {button.label: button.action for button in message.buttons}


class TerminalChat(Chat):
    """Threads go by name.

    A real terminal has one channel, where everyone is an admin and every line is for the bot.
    Here those three follow `Chat`, so that one test can run on every platform.
    """

    def __init__(self):
        self._folder = TemporaryDirectory()
        self._numbers = count(1)
        self._sent = {}
        self.platform = RecordingTerminal(Path(self._folder.name, "saved"))

    async def __aenter__(self):
        return self

    async def __aexit__(self, *error):
        self._folder.cleanup()

    @property
    def env(self):
        return {}

    @property
    def screen(self):
        """All that has been printed."""
        return self.platform.console.file.getvalue()

    async def connected(self):
        await until(lambda: self.platform.listener)

    async def ask(self, person, text, *, channel="content", files=None, mention=True):
        thread = self._new_thread(channel, "private" if channel.startswith("private") else "public")
        await self.reply(thread, person, text, files=files, mention=mention)
        return thread

    async def dm(self, person, text, *, files=None):
        thread = self._new_thread(f"dm-{person}", "direct")
        await self.reply(thread, person, text, files=files)
        return thread

    async def reply(self, thread, person, text, *, files=None, mention=False):
        place = self.platform.places[thread]
        paths = [self._write(name, data) for name, data in (files or {}).items()]
        event = terminal_event(place, person, text, paths)
        sender = event.sender.model_copy(update={"is_admin": person == "Root"})
        to_bot = mention or place.audience == "direct"
        await self._deliver(event.model_copy(update={"sender": sender, "to_bot": to_bot}))
        return event.message_id

    async def edit(self, thread, message_id, text):
        original = self._sent[message_id]
        typed = terminal_event(original.place, original.sender.id, text)
        changes = {"kind": "edit", "text": typed.text, "sent_at": typed.sent_at}
        await self._deliver(original.model_copy(update=changes))

    async def click(self, thread, person, label, *, post=None, typing=None):
        post = post or [each for each in self.posts(thread) if label in each.buttons][-1]
        action = self.platform.actions[post.id][label]
        if text := typing if action == "changes" else action:
            await self.reply(thread, person, text, mention=True)

    def posts(self, thread, *, deleted=False):
        return [post for post in self.platform.posts.get(thread, []) if deleted or not post.deleted]

    def whispers(self, person):
        return self.platform.whispers[person]

    def reactions(self, thread, message_id):
        return self.platform.reactions[message_id]

    def threads(self):
        return list(self.platform.posts)

    def person_id(self, person):
        return person

    def _new_thread(self, channel, audience):
        name = f"thread-{next(self._numbers)}"
        update = {"channel": channel, "audience": audience}
        self.platform.places[name] = terminal_place(name).model_copy(update=update)
        return name

    def _write(self, name, data):
        path = Path(self._folder.name, f"upload-{next(self._numbers)}", name)
        path.parent.mkdir()
        path.write_bytes(data)
        return path

    async def _deliver(self, event):
        self._sent[event.message_id] = event
        if self.platform.listener:
            await self.platform.listener.receive(event)
        else:
            self.platform.unheard.append(event)
