"""The typed commands that the dispatcher answers without the graph."""

from collections.abc import Awaitable, Callable

from bots.commands import article, channel, library, memory
from bots.commands.parsing import Command
from bots.events import Event
from bots.threads.thread import Thread

HANDLERS: dict[str, Callable[[Command, Event, Thread], Awaitable[None]]] = {
    "help": article.help_text,
    "status": article.status,
    "show": article.show,
    "versions": article.versions,
    "diff": article.diff,
    "export": article.export,
    "sources": article.sources,
    "articles": channel.articles,
    "approvers": channel.approvers,
    "reminders": channel.reminders,
    "library": library.library,
    "library_add": library.library,
    "library_remove": library.remove,
    "style": memory.style,
    "remember": memory.remember,
    "house": memory.house,
    "forget": memory.forget,
    "house_forget": memory.forget,
    "forget_me": memory.forget_me,
    "learn_voice": memory.learn_voice,
}
