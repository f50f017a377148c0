"""Make the edits. Whatever none of them points at stays byte for byte."""

from collections.abc import Sequence
from dataclasses import replace

from copydesk.agent.article import cleaning
from copydesk.agent.article.citations import cited
from copydesk.agent.article.edits import (
    EVERYTHING,
    Edit,
    rearranged,
    section_number,
    supplied_texts,
)
from copydesk.agent.article.structure import (
    FRONT,
    blocks,
    body_of,
    heading_of,
    new_section,
    text_of,
    unused_id,
)
from copydesk.agent.article.text import find_quote, length, shortened
from copydesk.agent.briefing import Briefing, briefed
from copydesk.agent.context import Context, side_by_side
from copydesk.agent.material import fitting, look_up
from copydesk.agent.rewriter import Run, rewrite, runs
from copydesk.agent.state import Part, State, Update, notice
from copydesk.agent.steps.publish import proof
from copydesk.agent.style import states_rule
from copydesk.agent.style.active import Style
from copydesk.agent.writer import Writer
from copydesk.memory.shapes import Article, Correction, Draft

REQUESTS_KEPT, CORRECTIONS_KEPT = 15, 8
SHORTEST_VERBATIM = 3  # words; a single term is guarded as a replacement


async def edit(state: State, context: Context) -> Update:
    edits, before = state["edits"], state["draft"]
    passages, relevant = await look_up([one["instruction"] for one in edits], state, context)
    agreed = _with_agreements(before, edits)
    state = state | {"passages": passages, "draft": agreed}
    writer = Writer(await briefed(state, context))
    article = _with_title_slot(before["sections"], edits)

    texts = supplied_texts(article, edits)
    remaining = [replace(b, text=texts[b.label]) for b in blocks(article) if texts[b.label]]
    todo = runs(remaining, [one for one in edits if one["action"] == "rewrite"])

    async def rewritten(run: Run) -> str | None:
        ids = [
            *cited(run.text, passages),
            *(n for one in run.edits for n in relevant[edits.index(one)]),
        ]
        section = next(s for s in article if s["id"] == run.blocks[0].section)
        around = text_of(article) if run.blocks[0].label == "title" else section["text"]
        shown = fitting(ids, passages, context)
        return await rewrite(
            run, writer, around=around, verbatim=agreed["verbatim"], passages=shown
        )

    results = await side_by_side(map(rewritten, todo))
    done = [(run, text) for run, text in zip(todo, results, strict=True) if text is not None]
    for run, text in done:
        # The run's last block has the white space that followed the run.
        texts |= {block.label: "" for block in run.blocks} | {run.blocks[-1].label: text}
    texts = await _enforced(texts, edits, writer)
    sections = rearranged(article, texts, edits, await _added(article, edits, relevant, writer))

    notices = [notice("verbatim_kept")] if len(done) < len(todo) else []
    update = {"edits": [], "changes": [], "passages": passages, "removed": writer.removed}
    if text_of(sections) in (text_of(before["sections"]), text_of(article)) or not length(
        body_of(sections)
    ):
        await context.thread.unpublished.clear()  # so that asking again gets a fresh try
        why = _why_unchanged(edits, article, emptied=not length(body_of(sections)))
        return update | {"next": "listen", "notices": notices or [notice("unchanged", **why)]}
    draft = _recorded(agreed | {"sections": sections}, done, state)
    version = proof(state, draft, "change", state["changes"])
    return update | {"next": "publish", "proof": version, "notices": notices}


def _with_agreements(draft: Draft, edits: Sequence[Edit]) -> Draft:
    """Note what later revisions must respect: people's wording, the language and the length."""
    verbatim, replacements = list(draft["verbatim"]), dict(draft["replacements"])
    for one in edits:
        if one["action"] not in ("replace", "insert"):
            continue
        if length(one["new"]) >= SHORTEST_VERBATIM:
            verbatim.append(one["new"])
        replacements.pop(one["new"], None)
        if one["action"] == "replace" and one["old"] and one["targets"] == [EVERYTHING]:
            replacements[one["old"]] = one["new"]
    whole = [one for one in edits if one["targets"] == [EVERYTHING]]
    language = next((one["language"] for one in whole if one["language"]), draft["language"])
    return draft | {
        "verbatim": verbatim,
        "replacements": replacements if language == draft["language"] else {},
        "language": language,
        # Any other change to the length is deliberate, and no fault for the review to find.
        "length": next((one["length"] for one in whole if one["length"]), 0),
    }


def _with_title_slot(article: Article, edits: Sequence[Edit]) -> Article:
    """A draft that came without a title gets one to work on, if a title is asked for."""
    if heading_of(article[0]) or not any("title" in one["targets"] for one in edits):
        return article
    return [new_section(FRONT, "…", article[0]["text"], level=1), *article[1:]]


async def _enforced(texts: dict[str, str], edits: Sequence[Edit], writer: Writer) -> dict[str, str]:
    """Apply the rules stated in this turn, and only those, to the whole article."""
    rules = [one["instruction"] for one in edits if one["action"] == "enforce"]
    if not rules:
        return texts
    enforcer = Writer(replace(writer.briefing, style=Style().plus(rules)))
    supplied = [one["new"] for one in edits if one["new"]]
    broken = {
        label: text for label, text in texts.items() if enforcer.briefing.style.breaches(text)
    }
    mended = await side_by_side(enforcer.obey(text, keep=supplied) for text in broken.values())
    return texts | dict(zip(broken, mended, strict=True))


async def _added(
    article: Article, edits: Sequence[Edit], relevant: Sequence[list[str]], writer: Writer
) -> dict[int, Article]:
    """The new sections, by the number of the section that each is to follow."""
    added: dict[int, Article] = {}
    level = next((b.level for b in blocks(article) if b.label.endswith(".heading")), 0)
    typical = length(body_of(article)) // max(len(article) - 1, 3)
    taken = [section["id"] for section in article]
    for one, passages in zip(edits, relevant, strict=True):
        if one["action"] != "add_section":
            continue
        target = one["targets"][0]
        after = len(article) - 1 if target == EVERYTHING else section_number(target)
        heading = await writer.finish(
            cleaning.one_line(one["new"] or shortened(one["instruction"], 60))
        )
        taken.append(unused_id(taken))
        part = Part(
            id=taken[-1],
            heading=heading,
            points=[one["instruction"]],
            material="",
            passages=passages,
            budget=one["length"] or max(typical, 60),
        )
        # The approved outline no longer describes the article; its headings do.
        outline = [part | {"heading": heading_of(s), "points": []} for s in article[1:]]
        outline.insert(after, part)
        state = writer.briefing.state | {"outline": outline}
        author = Writer(
            Briefing(state, writer.briefing.context, writer.briefing.style), writer.removed
        )
        section = await author.section(part, article[: after + 1], level=level)
        added.setdefault(after, []).append(section)
    return added


def _recorded(draft: Draft, rewrites: Sequence[tuple[Run, str]], state: State) -> Draft:
    """Add this turn's requests and corrections to what the draft carries."""
    changes, text = state["changes"], text_of(draft["sections"])
    corrections = {
        reply["key"]: Correction(
            event=reply["key"],
            by=reply["by"],
            request=shortened(reply["text"], 300),
            before=run.text[:800],
            after=new[:800],
        )
        for run, new in reversed(rewrites)
        for reply in (changes[one["change"]] for one in run.edits if not one["language"])
        # A rule is remembered as a rule, where `forget` can find it.
        if new != run.text and not reply["is_rule"] and not states_rule(reply["text"])
    }
    made = {one["change"] for one in state["edits"]}
    requests = [
        shortened(r["text"], 300)
        for n, r in enumerate(changes)
        if n in made and not r["is_in_style"]
    ]
    return draft | {
        "requests": [*draft["requests"], *requests][-REQUESTS_KEPT:],
        "verbatim": [wording for wording in dict.fromkeys(draft["verbatim"]) if wording in text],
        "corrections": [*draft["corrections"], *corrections.values()][-CORRECTIONS_KEPT:],
    }


def _why_unchanged(edits: Sequence[Edit], article: Article, *, emptied: bool) -> dict[str, str]:
    if emptied:
        return {"why": "emptied", "words": ""}
    absent = [
        one["old"] for one in edits if one["old"] and not find_quote(one["old"], text_of(article))
    ]
    if absent:
        return {"why": "absent", "words": absent[0]}
    is_obeyed = edits and all(one["action"] == "enforce" for one in edits)
    return {"why": "obeyed" if is_obeyed else "same", "words": ""}
