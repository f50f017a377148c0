"""Commands that show and change what the bot remembers about style."""

from collections.abc import Sequence

from agent.context import Halted
from agent.document.text import length
from agent.llm.types import ModelError
from agent.state import Reply
from agent.style import voice
from agent.style.forgetting import note_teaching
from agent.style.rulebook import MAX_RULE_CHARS, Lesson, fits, recall, save
from agent.style.words import one_line
from bots.attached_images import forget_images
from bots.commands.declaration import NUMBER, ButtonSpec, Command, Declaration, Group
from bots.commands.privately import answer_privately
from bots.commands.prose import RULE_WORDS, is_prose
from bots.events import Event
from bots.history.forgetting import forget_messages
from bots.messages import Markdown, Words, paragraphs, titled
from bots.style.lessons import failure_text, lesson_text, models_for, origin_of, replaced_by
from bots.style.proposals import read_guide
from bots.threads.thread import Thread
from bots.uploads import read_attachments
from memory.preferences import MAX_RULES, Preferences, Rule
from memory.routines import Routines
from memory.time_zones import time_zones

SHORTEST_SAMPLE = 25  # words
LONGEST_SAMPLE = 8000  # characters; no prompt holds more, and a whole book would stall the loop

commands = Group("style")


async def _as_change(command: Command, reply: Reply, thread: Thread) -> Reply | None:
    """A rule for text that is stated in an article's thread is also a change to that article."""
    state = thread.state
    if not fits(command.text) or state["stage"] in ("idle", "asking"):
        return None
    owner = thread.place.channel_key if command.name == "house" else reply["by"]["key"]
    reading = await Preferences(thread.records.store, owner).reading_of(one_line(command.text))
    if reading and reading["is_habit"]:
        return None
    applies = command.name == "house" or reply["by"] == state["brief"]["by"]
    return reply | {"text": command.text, "is_rule": True, "is_in_style": applies}


def _person(event: Event) -> str:
    return event.place.person_key(event.sender.id)


def _listing(head: Markdown, rules: Sequence[Rule], words: Words) -> Markdown:
    return titled(head, [words("memory.rule", number=r["number"], text=r["text"]) for r in rules])


async def _house_listing(thread: Thread) -> Markdown:
    rules = await Preferences(thread.records.store, thread.place.channel_key).rules()
    return _listing(thread.words("memory.house_head"), rules, thread.words)


@commands.add(Declaration("style", "style|my style|风格|我的风格", inferable=True))
async def style(command: Command, event: Event, thread: Thread) -> None:
    words, rules = thread.words, await Preferences(thread.records.store, _person(event)).rules()
    text = paragraphs(
        _listing(words("memory.own_head"), rules, words),
        words("memory.own_footer" if rules else "memory.own_empty"),
        await _house_listing(thread),
    )
    await answer_privately(event, thread, text)


@commands.add(
    Declaration(
        "remember",
        "remember|记住",
        opening=r"(?:remember(?! (?:when|how|that time|to (?!always|never))\b)"
        r"(?:[:：]\s*|\s+)(?:that )?|记住[:：，\s]*)",
        opening_unless=is_prose,
        inferable=True,
        to_graph=_as_change,
    )
)
async def remember(command: Command, event: Event, thread: Thread) -> None:
    if command.text:
        await _save(command.text, _person(event), event, thread)
    else:
        await thread.answer(event, thread.words("memory.usage"))


@commands.add(
    Declaration(
        "house",
        "house(?: style)?|频道风格",
        opening=r"house(?: style| rule)?[:：]\s*|house rule\s+|频道风格[:：\s]+"
        rf"|house(?: style)?\s+(?!(?:of|is|style is)\b)(?=.*\b(?:{RULE_WORDS})\b)",
        opening_unless=is_prose,
        inferable=True,
        to_graph=_as_change,
    )
)
async def house(command: Command, event: Event, thread: Thread) -> None:
    if event.attachments:
        await _learn_guide(event, thread)
    elif command.text:
        await _save(command.text, thread.place.channel_key, event, thread)
    else:
        await thread.answer(
            event, await _house_listing(thread) or thread.words("memory.house_empty")
        )


async def _save(rule: str, owner: str, event: Event, thread: Thread) -> None:
    """The rule is saved and confirmed before any model is asked."""
    words, name = thread.words, event.sender.name
    preferences = Preferences(thread.records.store, owner)
    if not fits(rule):
        await thread.answer(event, words("memory.too_long", limit=MAX_RULE_CHARS))
        return
    lesson = await save(preferences, [rule], origin_of(event.key, name, thread), "stated")
    for saved in lesson.added:
        await note_teaching(thread.records, one_line(rule), owner, saved)
    is_house = owner == thread.place.channel_key
    await thread.answer(event, lesson_text(lesson, event.key, words, name=name, is_house=is_house))
    await read_saved(lesson, preferences, event, thread)


async def read_saved(
    lesson: Lesson, preferences: Preferences, event: Event, thread: Thread
) -> None:
    replaced = await replaced_by(lesson, preferences, models_for(_person(event), thread))
    text = lesson_text(replaced, event.key, thread.words, name=event.sender.name)
    await thread.answer(event, text, part="contradicted")


@commands.add(
    Declaration(
        "house_forget",
        rf"(?:house forget|forget house)(?: rule)? ?#?{NUMBER}",
        not_as_question=True,
    )
)
@commands.add(
    Declaration("forget", rf"(?:forget|忘记)(?: rule)? ?#?{NUMBER}", not_as_question=True)
)
async def forget(command: Command, event: Event, thread: Thread) -> None:
    is_house = command.name == "house_forget"
    owner = thread.place.channel_key if is_house else _person(event)
    preferences = Preferences(thread.records.store, owner)
    exists = any(rule["number"] == command.number for rule in await preferences.rules())
    answer = thread.words(
        "memory.forgotten" if exists else "memory.no_such_rule",
        number=command.number,
        command="house" if is_house else "style",
    )
    await thread.promise(event, answer)  # a replay would no longer find the rule
    await preferences.forget(command.number)
    await thread.answer(event, answer)


@commands.add(
    Declaration(
        "forget_me", "forget me|忘记我", not_as_question=True, button=ButtonSpec((), "danger")
    )
)
async def forget_me(command: Command, event: Event, thread: Thread) -> None:
    await Preferences(thread.records.store, _person(event)).erase()
    await forget_images(_person(event), thread)
    await forget_messages(event, thread)
    await Routines(thread.records.store).erase(_person(event))
    await time_zones(thread.records.store).delete(_person(event))
    await thread.answer(event, thread.words("memory.erased"))


@commands.add(
    Declaration(
        "learn_voice",
        opening=r"(?:please )?learn my (?:writing )?(?:style|voice)"
        r"(?: from [\w ]{1,30}?(?=[:.\n]|$))?[:.\s]*|请?学习我的(?:写作)?风格[:：。\s]*",
        inferable=True,
    )
)
async def learn_voice(command: Command, event: Event, thread: Thread) -> None:
    words, owner, name = thread.words, _person(event), event.sender.name
    files = await read_attachments(event, thread)
    texts = [command.text, *(document.text for document in files.documents)]
    openings = (text.strip()[:LONGEST_SAMPLE] for text in texts)
    if not (samples := [text for text in openings if length(text) >= SHORTEST_SAMPLE]):
        await thread.answer(event, words("memory.need_samples"))
        return
    models, origin = models_for(owner, thread), origin_of(event.key, name, thread)
    try:
        lesson = await voice.learn_voice(
            models, Preferences(thread.records.store, owner), samples, origin
        )
    except (ModelError, Halted) as error:
        await thread.answer(event, failure_text(error, words))
        return
    if await _has_added(lesson, event, thread):
        await thread.answer(event, words("memory.voice", count=len(lesson.added), name=name))
        await style(command, event, thread)


async def _learn_guide(event: Event, thread: Thread) -> None:
    if not (documents := (await read_attachments(event, thread)).documents):
        return
    preferences = Preferences(thread.records.store, thread.place.channel_key)
    origin = origin_of(event.key, event.sender.name, thread)
    if await preferences.has_learned(event.key, "guide"):
        lesson = await recall(preferences, origin, "guide")
    else:
        guide = "\n\n".join(document.text for document in documents)
        found = await read_guide(guide, models_for(_person(event), thread), thread)
        if isinstance(found, Markdown):
            await thread.answer(event, found)
            return
        lesson = await save(preferences, found, origin, "guide")
    if await _has_added(lesson, event, thread):
        await thread.answer(event, await _house_listing(thread))
        await read_saved(lesson, preferences, event, thread)


async def _has_added(lesson: Lesson, event: Event, thread: Thread) -> bool:
    """Of a full list, or of nothing found, the sender is told."""
    if lesson.full:
        await thread.answer(event, thread.words("memory.full", limit=MAX_RULES), part="full")
    elif not lesson.added:
        await thread.answer(event, thread.words("memory.learned_nothing"))
    return bool(lesson.added)
