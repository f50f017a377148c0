"""Commands that show and change what the bot remembers about style."""

from collections.abc import Awaitable, Sequence

from agent.context import Halted
from agent.document.text import length
from agent.llm.types import ModelError
from agent.state import Halt, Reply
from agent.style import learning
from agent.style.active import Style
from agent.style.forgetting import note_teachings
from agent.style.rulebook import Lesson
from bots.cards.notices import halt_text
from bots.commands.declaration import NUMBER, Command, Declaration, Group
from bots.commands.privately import answer_privately
from bots.commands.prose import RULE_WORDS, is_prose
from bots.events import Event
from bots.learning import contradicted, lesson_text, models_for, origin_of
from bots.messages import Markdown, Words, lines, paragraphs, titled
from bots.threads.thread import Thread
from bots.uploads import read_attachments
from memory.preferences import MAX_RULES, Preferences, Rule

SHORTEST_SAMPLE = 25  # words
LONGEST_SAMPLE = 8000  # characters; no prompt holds more, and a whole book would stall the loop

commands = Group("style")


def is_for_the_writer(rule: str) -> bool:
    """Whether a rule is about text. A habit, such as skipping the plan, changes no article."""
    return 0 < len(rule) <= learning.MAX_RULE_CHARS and bool(Style().plus([rule]).guide())


def _as_change(command: Command, reply: Reply, thread: Thread) -> Reply | None:
    """A rule that is stated in an article's thread is also a change to that article."""
    state = thread.state
    if not is_for_the_writer(command.text):
        return None
    if state["stage"] in ("idle", "asking"):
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
    words, name = thread.words, event.sender.name
    try:
        lesson = await learning.remember(
            thread.records.store, owner, rule, origin_of(event.key, name, thread)
        )
    except learning.RuleTooLong:
        await thread.answer(event, words("memory.too_long", limit=learning.MAX_RULE_CHARS))
        return
    await note_teachings(thread.records, owner, rule, event.key)
    is_house = owner == thread.place.channel_key
    await thread.answer(event, lesson_text(lesson, event.key, words, name=name, is_house=is_house))
    later = await contradicted(lesson, owner, models_for(_person(event), thread), thread)
    await thread.answer(event, lesson_text(later, event.key, words, name=name), part="contradicted")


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


@commands.add(Declaration("forget_me", "forget me|忘记我", not_as_question=True))
async def forget_me(command: Command, event: Event, thread: Thread) -> None:
    await Preferences(thread.records.store, _person(event)).erase()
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
    study = learning.learn_voice(thread.records.store, models, owner, samples, origin)
    if lesson := await _studied(study, event, thread):
        await thread.answer(event, words("memory.voice", count=len(lesson.added), name=name))
        await style(command, event, thread)


async def _learn_guide(event: Event, thread: Thread) -> None:
    words, documents = thread.words, (await read_attachments(event, thread)).documents
    if not documents:
        return
    guide = "\n\n".join(document.text for document in documents)
    if len(guide) > learning.MAX_GUIDE_CHARS:
        await thread.answer(event, words("memory.guide_too_long", limit=learning.MAX_GUIDE_CHARS))
        return
    models, owner = models_for(_person(event), thread), thread.place.channel_key
    origin = origin_of(event.key, event.sender.name, thread)
    study = learning.learn_guide(thread.records.store, models, owner, guide, origin)
    if await _studied(study, event, thread):
        await thread.answer(event, await _house_listing(thread))


async def _studied(study: Awaitable[Lesson], event: Event, thread: Thread) -> Lesson | None:
    """The lesson, if it added rules. Of anything else, the sender is told."""
    words = thread.words
    try:
        lesson = await study
    except (ModelError, Halted) as error:
        cause = halt_text(Halt(cause=error.cause, detail=error.detail), words)
        await thread.answer(event, lines(cause, words("memory.try_again")))
        return None
    if lesson.full:
        await thread.answer(event, words("memory.full", limit=MAX_RULES), part="full")
    elif not lesson.added:
        await thread.answer(event, words("memory.learned_nothing"))
    return lesson if lesson.added else None
