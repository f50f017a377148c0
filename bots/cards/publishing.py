"""What is said about publishing: the questions, the outcomes and the failures."""

from datetime import datetime
from typing import cast
from urllib.parse import quote

from agent import clock
from agent.state import title
from bots.cards.dates import moment_text
from bots.delivery.card import NOTHING, Card
from bots.messages import Markdown, Words, joined, lines, paragraphs, quoted
from bots.publishing.destination import Destination, Record, SiteError, Uncertain
from bots.threads.thread import Thread
from memory.publications import BY_HAND, Confirmation, publications


def question_card(question: Confirmation, name: str, thread: Thread) -> Card:
    words, destination = thread.words, thread.services.destinations[question["destination"]]
    kind, remote = _kind(destination), cast(Record, question["remote"])
    values = {
        "name": name,
        "title": title(thread.state),
        "number": thread.state["version"],
        "site": destination.label,
    }
    if question["action"] == "go_live":
        when = _when(question["at"], question["time_zone"], words)
        asked = words("publish.ask_schedule" if when else "publish.ask_live", when=when, **values)
    elif obstacles := question["obstacles"]:
        last = "gone" if "gone" in obstacles else "edited" if "edited" in obstacles else "update"
        asked = words(f"{kind}.ask_{last}", **values)
    else:
        asked = words(f"{kind}.ask_send", **values)
    when = _when(remote.get("goes_live_at", ""), question["time_zone"], words)
    facts = [words(f"{kind}.is_{one}", when=when, **values) for one in question["obstacles"]]
    text = lines(
        joined(" ", facts),
        asked,
        _review_link(remote, destination, words) if remote else "",
    )
    return Card(paragraphs(text, words("publish.how_to_confirm")), buttons_for=question["gate"])


def outcome_card(
    record: Record, destination: Destination, thread: Thread, *, zone: str, is_new: bool
) -> Card:
    words, kind, status = thread.words, _kind(destination), record["status"]
    standing = _standing(record, destination, thread.state["version"], zone, words)
    return Card(
        lines(
            joined(" ", ["" if is_new else words("publish.nothing_new"), standing]),
            words("publish.with_edits") if record["is_edited"] else "",
            _link(record, destination, words),
            words(f"{kind}.after_{status}") if status in ("draft", "scheduled") else "",
        )
    )


async def standing_text(thread: Thread, zone: str) -> Markdown:
    """Where the article has gone, as far as is known without asking the sites."""
    words, found = thread.words, []
    for name, one in (await publications(thread.records, thread.state["article"]).all()).items():
        if name == BY_HAND:
            found.append(words("publish.address_is", address=shown_address(one["address"])))
        elif destination := thread.services.destinations.get(name):
            record = cast(Record, one["remote"])
            standing = _standing(record, destination, one["version"], zone, words)
            link = _link(record, destination, words)
            found.append(words("publish.last_seen", standing=standing, link=link))
    return lines(*found)


def failure_card(error: SiteError, destination: Destination, words: Words) -> Card:
    cause = words(f"site_failure.{error.cause}", site=destination.label)
    key = "publish.uncertain" if isinstance(error, Uncertain) else "publish.refused"
    text = words(key, cause=cause, site=destination.label)
    return Card(paragraphs(text, quoted(error.detail) if error.detail else ""))


def shown_address(address: str) -> Markdown:
    target = _target(address)
    return Markdown(target and f"<{target}>")


def _standing(
    record: Record, destination: Destination, number: int, zone: str, words: Words
) -> Markdown:
    key = f"{_kind(destination)}.{record['status']}"
    when = _when(record.get("goes_live_at", ""), zone, words)
    return words(key, number=number, site=destination.label, when=when)


def _link(record: Record, destination: Destination, words: Words) -> Markdown:
    """To where readers find it or, until they do, to where the team does."""
    address = shown_address(record["address"]) if record["status"] == "live" else NOTHING
    return address or _review_link(record, destination, words)


def _review_link(record: Record, destination: Destination, words: Words) -> Markdown:
    label, target = words(f"{_kind(destination)}.open"), _target(record["link"])
    return Markdown(f"[{label}]({target})") if target and record["status"] != "gone" else NOTHING


def _target(address: str) -> str:
    """A site's address is its own word, so nothing in it may end the link."""
    is_web = address.casefold().startswith(("http://", "https://"))
    return quote(address, safe="%/:?#@!$&=+,;") if is_web else ""


def _when(moment: str, zone: str, words: Words) -> Markdown:
    if not moment:
        return NOTHING
    return moment_text(datetime.fromisoformat(moment).astimezone(clock.zone(zone)), words)


def _kind(destination: Destination) -> str:
    """The table of messages that speaks of it."""
    return "site_post" if destination.can_go_live else "pull_request"
