"""A routine, as its owner confirms it and as a list shows it."""

from collections.abc import Sequence
from datetime import datetime

from agent import clock
from agent.routines.schedule import next_run
from bots.cards.dates import day_text, moment_text, weekday_name
from bots.delivery.card import Card
from bots.messages import Markdown, Words, joined, lines, paragraphs, quoted
from memory.routines import Proposal, Routine, Schedule, Source

WORKING_DAYS = [0, 1, 2, 3, 4]
LAST_DAY = 31


def proposal_card(proposal: Proposal, *, lead: str = "") -> Card:
    routine = proposal["routine"]
    assert routine
    words, sources = Words(routine["language"]), routine["sources"]
    request, title = routine["request"], routine["title"]
    reads = words("routine.reads", sources=source_names(sources, words)) if sources else ""
    if private := [one for one in sources if one["exposures"]]:  # even its name is kept back
        title, reads = "", words("routine.private")
        for source in private:
            request = request.replace(source["label"], words("routine.private_source"))
    for source in sources:  # Slack gives a private channel's mention as its id
        if source["label"].startswith("#"):
            request = request.replace(source["label"], source["name"])
    head = words(
        "routine.amend" if routine["number"] else "routine.propose", number=routine["number"]
    )
    text = paragraphs(
        lead,
        lines(
            joined(" · ", [head, title]),
            words("routine.when", schedule=schedule_text(routine["schedule"], words)),
            next_text(routine, words) if not routine["active_from"] else "",
        ),
        quoted(request),
        joined(" ", [reads, words("routine.promise")]),
        Markdown(proposal["remark"]),
    )
    return Card(text, buttons_for=proposal["gate"])


def next_text(routine: Routine, words: Words, key: str = "routine.next") -> Markdown:
    due = next_run(routine["schedule"], clock.now().timestamp())
    return words(key, when=moment_text(due, words))


def routine_line(routine: Routine, link: Markdown, words: Words) -> Markdown:
    if routine["paused_at"]:
        standing = words("routine.listed_paused")
    else:
        standing = next_text(routine, words, "routine.listed_next")
    about = [
        words("routine.name", number=routine["number"], title=routine["title"]),
        schedule_text(routine["schedule"], words),
        standing,
        routine["owner"]["name"],
        link,
    ]
    return joined(" · ", about)


def source_names(sources: Sequence[Source], words: Words) -> Markdown:
    return words.listed(
        words("routine.thread_in", name=one["name"]) if one["message"] else one["name"]
        for one in sources
    )


def run_title(routine: Routine, moment: float) -> str:
    """Plain text, for the name of a thread."""
    day = day_text(local_time(moment, routine), Words(routine["language"]))
    return f"{routine['title']} · {day}"


def local_time(moment: float, routine: Routine) -> datetime:
    return datetime.fromtimestamp(moment, clock.zone(routine["schedule"]["zone"]))


def schedule_text(schedule: Schedule, words: Words) -> Markdown:
    """Worded by code, so that what is confirmed is what will happen."""
    if schedule["weekdays"] == WORKING_DAYS:
        on = words("schedule.working_day")
    else:
        on = words.listed(weekday_name(day, words) for day in schedule["weekdays"])
    if schedule["days"]:
        on = words.listed(
            words("schedule.last_day" if day == LAST_DAY else "schedule.day", day=day)
            for day in schedule["days"]
        )
    elif schedule["frequency"] == "monthly":
        position = schedule["position"]
        nth = words("schedule.positions").split()[position - 1 if position > 0 else -1]
        on = words("schedule.nth", nth=nth, weekdays=on)
    key = f"schedule.{schedule['frequency']}"
    return words(key, count=schedule["interval"], on=on, time=schedule["time"])
