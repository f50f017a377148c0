"""Make the edits, and say which of them came to nothing."""

from collections.abc import Sequence
from typing import Literal

from langgraph.types import Command

from agent.briefing import Briefing, briefed
from agent.context import Context, side_by_side
from agent.document.citations import cited, without_inventions
from agent.document.structure import body_of, text_of
from agent.document.text import find_quote, length
from agent.editing import agreements
from agent.editing.agreements import Rewrite
from agent.editing.decision import not_done
from agent.editing.kinds import KINDS, in_order
from agent.editing.proofreader import proofread
from agent.editing.rewriter import Run, rewrite, runs
from agent.editing.suggestions import latest_gate
from agent.editing.working_copy import WorkingCopy
from agent.research.material import fitting, look_up
from agent.state import Edit, Notice, State, Update, notice
from agent.versions import after_no_change, next_version

_DONE: Update = {"edits": [], "changes": []}


async def edit(state: State, context: Context) -> Command[Literal["publish", "score", "listen"]]:
    """Make them, and touch nothing else."""
    edits, changes, before = in_order(state["edits"]), state["changes"], state["draft"]["sections"]
    passages, found = await look_up([one["instruction"] for one in edits], state, context)
    state = state | {"passages": passages, "draft": agreements.agreed(state, edits)}
    editor = _Editor(await briefed(state, context), await _working_copy(state, context))
    for one in edits:
        editor.apply(one)
    await editor.write({one["instruction"]: ids for one, ids in zip(edits, found, strict=True)})
    sections = editor.copy.article()

    if not length(body_of(sections)):
        emptied = notice("unchanged", why="emptied", words="")
        return Command(
            goto=await after_no_change(state, context), update=_DONE | {"notices": [emptied]}
        )
    update, remarks = await _suggested(editor.copy, editor.briefing)
    update |= _DONE | {"passages": passages, "removed": editor.removed}
    notices = [notice("verbatim_kept")] if editor.blocked else []
    notices += _explained(editor.idle(edits), edits, editor.copy, state) + remarks
    if text_of(sections) == text_of(before):
        await context.thread.unpublished.clear()  # so that asking again gets a fresh try
        notices = notices or [notice("unchanged", why="same", words="")]
        step = await after_no_change(state | {"suggestions": update["suggestions"]}, context)
        return Command(goto=step, update=update | {"notices": notices})
    draft = agreements.recorded(
        state["draft"] | {"sections": sections}, changes, editor.made, editor.rewrites
    )
    version = next_version(state, draft, "change", changes)
    return Command(goto="publish", update=update | {"proof": version, "notices": notices})


async def _suggested(copy: WorkingCopy, briefing: Briefing) -> tuple[Update, list[Notice]]:
    """The suggestions that are open after these edits, and what is to be said about them."""
    state = briefing.state
    notices = copy.suggestions.report()
    if not state["suggestions"] and any(KINDS[e["action"]].on_suggestions for e in state["edits"]):
        notices = [notice("no_suggestions")]
    if not copy.to_proofread:
        return {"suggestions": copy.suggestions.open}, notices
    blocks = copy.prose([t for one in copy.to_proofread for t in one["targets"]], headings=True)
    found = await proofread(blocks, [one["instruction"] for one in copy.to_proofread], briefing)
    count = state["proofreadings"] + 1
    gate = str(latest_gate(state | {"proofreadings": count}))
    card = notice("suggestions", suggestions=found, gate=gate)
    return {"suggestions": found, "proofreadings": count}, [*notices, card]


async def _working_copy(state: State, context: Context) -> WorkingCopy:
    article = state["draft"]["sections"]
    # A new section may not take a dropped one's id, which a late reply or an old copy may mean.
    versions = (await context.thread.versions(state["article"]).all()).values()
    return WorkingCopy(
        article,
        used_ids=(section["id"] for one in versions for section in one["draft"]["sections"]),
        suggestions=state["suggestions"],
        images=await context.thread.images(state["article"]).all(),
    )


class _Editor:
    """Works on the copy, and keeps account of what came of each edit."""

    def __init__(self, briefing: Briefing, copy: WorkingCopy) -> None:
        self.briefing, self.copy = briefing, copy
        self.made: list[Edit] = []
        self.blocked: list[Edit] = []  # by a person's wording
        self.rewrites: list[Rewrite] = []
        self.removed: list[str] = []  # invented citations and links
        self._supplied = f"{briefing.evidence()}\n{text_of(copy.article())}"

    def apply(self, edit: Edit) -> None:
        state, before = self.briefing.state, self.copy.article()
        was = edit["old"] or "\n\n".join(block.text for block in self.copy.prose(edit["targets"]))
        new = edit["new"] if agreements.is_supplied(edit, state) else self._checked(edit["new"])
        KINDS[edit["action"]].apply(edit | {"new": new}, self.copy)
        if text_of(self.copy.article()) != text_of(before):
            self.made.append(edit)
            if edit["action"] == "revise":
                self.rewrites.append(Rewrite(edit, was, new))

    async def write(self, found: dict[str, list[str]]) -> None:
        """Have the writer write what the edits left to it. `found` has each one's passages."""
        state, context = self.briefing.state, self.briefing.context

        async def written(run: Run) -> str | None:
            ids = [name for one in run.edits for name in found[one["instruction"]]]
            handed = (name for one in run.edits for name in one.get("passages", []))
            ids = [*cited(run.text, state["passages"]), *handed, *ids]
            return await rewrite(run, self.briefing, fitting(ids, state["passages"], context))

        todo = runs(self.copy, state["draft"]["limits"])
        for run, reply in zip(todo, await side_by_side(map(written, todo)), strict=True):
            if reply is None:
                self.blocked += run.edits
            elif (text := self._checked(reply)) and text != run.text:
                self.copy.overwrite(run.blocks, text)
                self.made += run.edits
                self.rewrites += [Rewrite(one, run.text, text) for one in run.edits]

    def idle(self, edits: Sequence[Edit]) -> list[Edit]:
        """Those that were to change the text, and found nothing to change."""
        explained = [*self.made, *self.blocked, *self.copy.to_proofread]
        return [e for e in edits if e not in explained and not KINDS[e["action"]].on_suggestions]

    def _checked(self, text: str) -> str:
        """The model's words exactly, but for any citation or link that nobody supplied."""
        cleaned, removed = without_inventions(text, self.briefing.state["passages"], self._supplied)
        self.removed += removed
        return cleaned if removed else text


def _explained(
    idle: Sequence[Edit], edits: Sequence[Edit], copy: WorkingCopy, state: State
) -> list[Notice]:
    """Why these edits changed nothing."""
    text, notices, others = text_of(state["draft"]["sections"]), [], []
    is_all = idle == edits
    for one in idle:
        reply, old = state["changes"][one["change"]], one["old"]
        if old and one["action"] in ("replace", "insert", "remove"):
            is_there = old in text or find_quote(old, text)
            notices.append(
                notice("unchanged", why="not_prose" if is_there else "absent", words=old)
            )
        elif one["action"] == "image" and old not in text:
            cause = "no_alt" if old in copy.images else "no_such_image"
            others.append(not_done(reply, "", cause=cause))
        elif one["action"] == "enforce" or reply["is_rule"]:
            notices += [notice("unchanged", why="obeyed", words="")] if is_all else []
        elif not is_all:
            others.append(not_done(reply, one["instruction"], cause="same"))
    distinct = [one for position, one in enumerate(notices) if one not in notices[:position]]
    return [*distinct, *([notice("not_done", asked=others)] if others else [])]
