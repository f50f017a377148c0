"""Make the edits. Whatever none of them points at stays byte for byte."""

from collections.abc import Sequence
from dataclasses import replace

from agent.briefing import briefed
from agent.context import Context, side_by_side
from agent.document import cleaning
from agent.document.citations import cited
from agent.document.edits import (
    EVERYTHING,
    Edit,
    rearranged,
    section_number,
    supplied_texts,
)
from agent.document.structure import (
    blocks,
    body_of,
    heading_of,
    text_of,
    title_of,
    unused_id,
    with_title,
)
from agent.document.text import find_quote, length, shortened
from agent.drafting.writer import Writer
from agent.editing import agreements
from agent.editing.rewriter import Run, rewrite, runs
from agent.sources.material import fitting, look_up
from agent.state import Notice, Part, State, Update, notice
from agent.style.active import Style
from agent.versions import proof
from memory.articles import Article, Section

SHORTEST_SECTION = 60  # words
LONGEST_HEADING = 60  # characters, for one that is made from an instruction

Relevant = Sequence[list[str]]  # for each edit, the ids of the passages that bear on it


async def edit(state: State, context: Context) -> Update:
    edits, before = state["edits"], state["draft"]["sections"]
    passages, relevant = await look_up([one["instruction"] for one in edits], state, context)
    state = state | {"passages": passages, "draft": agreements.agreed(state["draft"], edits)}
    writer = Writer(await briefed(state, context))
    sections, rewrites, notices = await _edited(before, edits, relevant, writer)

    update = {"edits": [], "changes": [], "passages": passages, "removed": writer.removed}
    notices += _absent(edits, before)
    is_emptied = not length(body_of(sections))
    if is_emptied or text_of(sections) == text_of(before):
        await context.thread.unpublished.clear()  # so that asking again gets a fresh try
        is_obeyed = edits and all(one["action"] == "enforce" for one in edits)
        why = "emptied" if is_emptied else "obeyed" if is_obeyed else "same"
        notices = notices or [notice("unchanged", why=why, words="")]
        return update | {"next": "listen", "notices": notices}
    changes = state["changes"]
    draft = agreements.recorded(state["draft"] | {"sections": sections}, changes, edits, rewrites)
    version = proof(state, draft, "change", changes)
    return update | {"next": "publish", "proof": version, "notices": notices}


async def _edited(
    article: Article, edits: Sequence[Edit], relevant: Relevant, writer: Writer
) -> tuple[Article, dict[Run, str], list[Notice]]:
    """The new article, each rewrite in it, and a notice if one had to be given up."""
    if not heading_of(article[0]) and any(_gives_title(one) for one in edits):
        article = with_title(article, title_of(article))
    texts = supplied_texts(article, edits)
    remaining = [replace(b, text=texts[b.label]) for b in blocks(article) if texts[b.label]]
    todo = runs(remaining, [one for one in edits if one["action"] == "rewrite"])
    results = await side_by_side(_rewritten(run, article, edits, relevant, writer) for run in todo)
    rewrites = {run: text for run, text in zip(todo, results, strict=True) if text is not None}
    for run, text in rewrites.items():
        # The run's last block has the white space that followed the run.
        texts |= {block.label: "" for block in run.blocks} | {run.blocks[-1].label: text}
    texts = await _enforced(texts, edits, writer)
    sections = rearranged(article, texts, edits, await _added(article, edits, relevant, writer))
    return sections, rewrites, [notice("verbatim_kept")] if None in results else []


def _gives_title(edit: Edit) -> bool:
    return "title" in edit["targets"] and edit["action"] != "remove" and not edit["old"]


async def _rewritten(
    run: Run, article: Article, edits: Sequence[Edit], relevant: Relevant, writer: Writer
) -> str | None:
    state, first = writer.briefing.state, run.blocks[0]
    found = (name for one in run.edits for name in relevant[edits.index(one)])
    ids = [*cited(run.text, state["passages"]), *found]
    around = [one for one in article if first.label == "title" or one["id"] == first.section]
    passages = fitting(ids, state["passages"], writer.briefing.context)
    return await rewrite(run, writer, around=text_of(around), passages=passages)


async def _enforced(texts: dict[str, str], edits: Sequence[Edit], writer: Writer) -> dict[str, str]:
    """Apply the rules stated in this turn, and only those, to the whole article."""
    rules = [one["instruction"] for one in edits if one["action"] == "enforce"]
    if not rules:
        return texts
    style = Style().plus(rules)
    enforcer = Writer(replace(writer.briefing, style=style))
    supplied = [one["new"] for one in edits if one["new"]]
    broken = {label: text for label, text in texts.items() if style.breaches(text)}
    mended = await side_by_side(enforcer.obey(text, keep=supplied) for text in broken.values())
    return texts | dict(zip(broken, mended, strict=True))


async def _added(
    article: Article, edits: Sequence[Edit], relevant: Relevant, writer: Writer
) -> dict[int, Article]:
    """The new sections, by the number of the section that each is to follow."""
    added: dict[int, Article] = {}
    typical = max(length(body_of(article)) // max(len(article) - 1, 3), SHORTEST_SECTION)
    for one, passages in zip(edits, relevant, strict=True):
        if one["action"] != "add_section":
            continue
        target = one["targets"][0]
        after = len(article) - 1 if target == EVERYTHING else section_number(target)
        heading = cleaning.one_line(one["new"] or shortened(one["instruction"], LONGEST_HEADING))
        part = Part(
            id=await _fresh_id(added, writer),
            heading=await writer.finish(heading),
            points=[one["instruction"]],
            material="",
            passages=passages,
            budget=one["length"] or typical,
        )
        added.setdefault(after, []).append(await _section(part, after, article, writer))
    return added


async def _fresh_id(added: dict[int, Article], writer: Writer) -> str:
    """Not that of a dropped section either, which a late reply or an old copy may still mean."""
    briefing = writer.briefing
    versions = await briefing.context.thread.versions(briefing.state["article"]).all()
    articles = [*(version["draft"]["sections"] for version in versions.values()), *added.values()]
    return unused_id(section["id"] for article in articles for section in article)


async def _section(part: Part, after: int, article: Article, writer: Writer) -> Section:
    # The approved outline no longer describes the article; its headings do.
    outline = [
        part | {"id": one["id"], "heading": heading_of(one), "points": []} for one in article[1:]
    ]
    outline.insert(after, part)
    briefing = replace(writer.briefing, state=writer.briefing.state | {"outline": outline})
    level = next((b.level for b in blocks(article) if b.label.endswith(".heading")), 0)
    return await Writer(briefing, writer.removed).section(part, article[: after + 1], level=level)


def _absent(edits: Sequence[Edit], article: Article) -> list[Notice]:
    quotes = dict.fromkeys(one["old"] for one in edits if one["action"] in ("replace", "remove"))
    text = text_of(article)
    missing = [quote for quote in quotes if quote not in text and not find_quote(quote, text)]
    return [notice("unchanged", why="absent", words=quote) for quote in missing]
