"""Cards about approvals and the sign-off."""

from typing import Any

from agent.gates import Gate
from agent.state import title
from bots.cards import finals, status
from bots.cards.common import gate_name
from bots.delivery.card import Card
from bots.messages import Markdown, bullets, joined, lines, paragraphs
from bots.threads.thread import Thread
from memory.articles import Author

MOST_GAPS = 20


async def approval_card(kind: str, values: dict[str, Any], thread: Thread) -> Card | None:
    """None for a notice that is about something else."""
    words, gate, name = thread.words, thread.state["gate"], values.get("name", "")
    what = gate_name(gate, words)
    match kind:
        case "confirm" if Gate.parse(gate).stage in ("plan", "draft"):
            return Card(await _confirm(name, values.get("by"), thread), buttons_for=gate)
        case "confirm" | "waiting":
            return Card(await status.status_text(thread), buttons_for=gate)
        case "confirm_gaps":
            gaps = values["gaps"]
            warning = words("approval.confirm_gaps", name=name, what=what, count=len(gaps))
            return Card(
                paragraphs(warning, bullets(gaps[:MOST_GAPS])), buttons_for=gate, shows=gate
            )
        case "nothing_to_approve":
            return Card(words("approval.nothing"))
        case "already_final" | "confirm_gaps_above":
            return Card(words(f"approval.{kind}", name=name, what=what))
        case "not_an_approver":
            names = words.listed(values["names"])
            return Card(words("approval.not_an_approver", name=name, names=names))
        case "stale_approval":
            return _stale(name, values["seen"], thread)
        case "approved_in_part":
            return _in_part(values["needed"], values["others"], thread)
        case "final":
            return await _final(thread, lacks_proposal=values.get("lacks_proposal", False))
    return None


async def _confirm(name: str, by: Author | None, thread: Thread) -> Markdown:
    """Somebody who may not sign off is told who may, and is not asked for a click."""
    words, named = thread.words, (await thread.channel.approvers())["people"]
    if by and named and by["id"] not in named and thread.state["stage"] == "draft":
        return words("approval.not_an_approver", name=name, names=words.listed(named.values()))
    return words("approval.confirm", name=name, what=gate_name(thread.state["gate"], words))


def _stale(name: str, seen: str, thread: Thread) -> Card:
    state, words, article = thread.state, thread.words, Gate.parse(seen).article
    old = gate_name(seen, words) if article == state["article"] else words("approval.earlier")
    key = "approval.stale" if article else "approval.early"
    return Card(words(key, name=name, seen=old, what=gate_name(state["gate"], words)))


def _in_part(needed: int, others: list[str], thread: Thread) -> Card:
    state, words = thread.state, thread.words
    so_far = words(
        "approval.in_part",
        names=words.listed(approval["name"] for approval in state["approvals"]),
        what=gate_name(state["gate"], words),
        count=len(state["approvals"]),
        needed=needed,
    )
    waiting = words("approval.waiting_for", names=words.listed(others)) if others else ""
    return Card(joined(" ", [so_far, waiting]))


async def _final(thread: Thread, *, lacks_proposal: bool) -> Card:
    state, words = thread.state, thread.words
    version, details = await thread.version(state["version"]), await finals.details_in(thread)
    site = finals.site_text(details, words)
    text = paragraphs(
        lines(words("approval.final", title=title(state)), status.signed(state, words)),
        finals.text_to_copy(version, details, thread),
        lines(site, words("final.reply_to_change")) if site else "",
        lines(
            words("final.not_proposed") if lacks_proposal and not site else "",
            await finals.form_text(version, details, thread),
            words("approval.afterwards"),
        ),
    )
    files = await finals.final_files(thread, details, with_images=True)
    return Card(text, buttons_for=state["gate"], files=files, shows=state["gate"])
