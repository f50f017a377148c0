"""Commands about the thread's article: its versions, its files and its sources."""

import asyncio
from typing import cast, get_args

from agent.document.citations import numbering, render, source_of, with_numbers
from agent.document.lengths import size_of
from agent.document.structure import text_of
from agent.final.details import finished
from agent.review.scores import overall
from agent.state import Reply
from bots.cards import changes
from bots.cards.common import file_name, markdown_file, markdown_of
from bots.cards.finals import details_in
from bots.cards.lengths import amount
from bots.cards.notices import quoted_passage
from bots.cards.versions import credit
from bots.commands.declaration import VERSION, ButtonSpec, Command, Declaration, Group
from bots.commands.work import as_order
from bots.delivery.card import Card
from bots.events import Event
from bots.export import formats
from bots.export.errors import NoFont
from bots.export.versions import beside, compared, exported
from bots.messages import Markdown, Words, bullets, joined, paragraphs, titled
from bots.platform import File
from bots.threads.thread import Thread
from memory.articles import Version

FORMAT_NAMES = {"": "md", "markdown": "md", "word": "docx", "text": "txt"}
FORMAT = r"(?: (?:it )?(?:as|to)|为|成)? ?\.?(?P<text>[a-z]*)(?: ?文[档件])?"
LONGEST_LISTING = 10_000  # characters, beyond which ten messages may not hold it

commands = Group("article")


async def _find(number: int, event: Event, thread: Thread) -> Version | None:
    """A version of the article. If there is none, the sender is told."""
    if not thread.state["version"]:
        await thread.answer(event, thread.words("notice.no_draft"))
    elif not 0 < number <= thread.state["version"]:
        await thread.answer(event, thread.words("notice.no_such_version", number=number))
    else:
        return await thread.version(number)
    return None


@commands.add(
    Declaration(
        "show", rf"(?:show(?: me)?|显示|查看)(?: ?{VERSION}| (?:the )?draft)?", inferable=True
    )
)
async def show(command: Command, event: Event, thread: Thread) -> None:
    state, words = thread.state, thread.words
    if not state["version"] and len(state["draft"]["sections"]) > 1:
        so_far = Markdown(render(state["draft"], state["passages"]))
        await thread.answer(event, paragraphs(words("version.unfinished"), so_far))
        return
    if version := await _find(next(iter(command.numbers), state["version"]), event, thread):
        head = words("version.showing", number=version["number"], length=_length(version, words))
        card = Card(
            paragraphs(head, Markdown(markdown_of(version))),
            files=(markdown_file(version),),
            overflow=words("version.rest_in_file"),
        )
        await thread.post(f"{event.key}:answer", card)


@commands.add(Declaration("versions", "versions|history|版本|历史", inferable=True))
async def versions(command: Command, event: Event, thread: Thread) -> None:
    if not await _find(thread.state["version"], event, thread):
        return
    words, entries = thread.words, []
    for number in range(1, thread.state["version"] + 1):
        version, review = await thread.version(number), await thread.review(number)
        score = (
            words("scores.score", score=overall(review)) if review else words("version.unscored")
        )
        why, length = _why(version, thread), _length(version, words)
        entries.append(words("version.line", number=number, why=why, length=length, score=score))
    await thread.answer(event, bullets(entries))


def _length(version: Version, words: Words) -> Markdown:
    return amount(size_of(version["draft"]), version["draft"]["language"], words)


def _why(version: Version, thread: Thread) -> Markdown:
    words, made_by = thread.words, version["made_by"]
    if made_by in ("change", "upload"):
        return joined("; ", (credit(asked, words, made_by) for asked in version["asked"]))
    name = version["asked"][0]["name"] if version["asked"] else thread.state["brief"]["by"]["name"]
    return words(f"made_by.{made_by}", name=name, number=version["restored"])


@commands.add(
    Declaration(
        "diff",
        rf"(?:diff|对比)(?: ?{VERSION}(?:(?:[ ,.]+| (?:and|to) | ?[和与] ?){VERSION})?)?"
        r"(?:(?: as| in)? ?(?P<text>docx|word))?",
        inferable=True,
    )
)
async def diff(command: Command, event: Event, thread: Thread) -> None:
    """With no numbers, the last change. With one, that version against the current."""
    current, words = thread.state["version"], thread.words
    match command.numbers:
        case (first, second):
            pass
        case (first,) if first != current:
            second = current
        case _:
            first, second = max(current - 1, 1), current
    old = await _find(first, event, thread)
    new = old and await _find(second, event, thread)
    if not old or not new:
        return
    if markdown_of(old) == markdown_of(new):
        key = "version.only" if current == 1 else "version.same"
        await thread.answer(event, words(key, old=first, new=second))
        return
    files: tuple[File, ...]
    if command.text:
        name = file_name(new, f"-v{first}-to-v{second}.docx")
        text, files = Markdown(""), (File(name, await compared(thread.records, old, new)),)
    else:
        text, files = await asyncio.to_thread(changes.details, old, new, words)
    head = words("version.comparing", old=first, new=second, what=changes.summary(old, new, words))
    await thread.post(f"{event.key}:answer", Card(paragraphs(head, text), files=files))


commands.add(
    Declaration(
        "undo",
        "undo|undo that|revert|撤销",
        not_as_question=True,
        inferable=True,
        to_graph=as_order,
    )
)
commands.add(
    Declaration(
        "restore",
        rf"(?:restore|revert to|go back to|恢复到?) ?{VERSION}",
        not_as_question=True,
        inferable=True,
        to_graph=as_order,
    )
)


@commands.add(
    Declaration("export_final", rf"(?:export (?:the )?final\b|导出定稿){FORMAT}", inferable=True)
)
@commands.add(Declaration("export", rf"(?:export\b|导出){FORMAT}", inferable=True))
async def export(command: Command, event: Event, thread: Thread) -> None:
    """Citations are numbered, unless it is the final that is asked for."""
    name = FORMAT_NAMES.get(command.text.casefold(), command.text.casefold())
    if name not in get_args(formats.Format):
        await thread.answer(event, thread.words("general.formats"))
        return
    if not (version := await _find(thread.state["version"], event, thread)):
        return
    if command.name == "export_final":
        version = finished(version, await details_in(thread))
    kind = cast(formats.Format, name)
    try:
        data = await exported(thread.records, version, kind)
    except NoFont as missing:
        await thread.answer(event, thread.words("general.no_font", script=missing.script))
        return
    edition = "" if thread.state["stage"] == "final" else f"-v{version['number']}"
    file = File(file_name(version, f"{edition}.{name}"), data)
    files = (file, *await beside(thread.records, version, kind))
    await thread.post(f"{event.key}:answer", Card(files=files))


@commands.add(Declaration("sources", "sources|来源|资料来源", inferable=True))
async def sources(command: Command, event: Event, thread: Thread) -> None:
    """The sources, then each cited claim with its passage."""
    state, words = thread.state, thread.words
    passages = state["passages"]
    numbers = numbering(text_of(state["draft"]["sections"]) if state["version"] else "", passages)
    if not (listed := await _listed_sources(numbers, thread)):
        await thread.answer(event, words("sources.none"))
        return
    parts = [titled(words("sources.head"), listed)]
    review = await thread.review(state["version"])
    for claim in review["claims"] if review else []:
        verdict = "sources.supported" if claim["supported"] else "sources.unsupported"
        parts.append(words(verdict, claim=with_numbers(claim["text"], numbers)))
        parts += [quoted_passage(passages[name], words) for name in claim["passages"]]
    text = paragraphs(*parts)
    files = (File("sources.md", text.encode()),) if len(text) > LONGEST_LISTING else ()
    card = Card(text, files=files, overflow=words("version.rest_in_file"))
    await thread.post(f"{event.key}:answer", card)


async def _listed_sources(numbers: dict[str, int], thread: Thread) -> list[str]:
    """The cited ones by number, then the others. Two pages may share a title."""
    passages = thread.state["passages"].items()
    used = {source_of(name): (passage["title"], passage["url"]) for name, passage in passages}
    given = (await thread.records.sources(thread.state["article"]).all()).values()
    listed = {used[source]: f"[{n}] {used[source][0]}" for source, n in numbers.items()}
    others = (used[source_of(name)] for name, one in passages if one["provenance"] != "message")
    for title, url in (*((one["title"], one["url"]) for one in given), *others):
        listed.setdefault((title, url), thread.words("sources.uncited", title=title))
    return list(listed.values())


async def as_typed(command: Command, reply: Reply, thread: Thread) -> Reply:
    """For `to_graph`: a click says what its label says, which is a typed edit."""
    return reply | {"text": str(thread.words(f"button.{command.name}"))}


# They are named as they are typed, for a terminal, which shows a button by its name.
commands.add(
    Declaration("accept all", button=ButtonSpec(("suggestions",), "primary"), to_graph=as_typed)
)
commands.add(Declaration("reject all", button=ButtonSpec(("suggestions",)), to_graph=as_typed))
