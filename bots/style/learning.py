"""Learning from a turn, once its answer is delivered. A failure here costs only the lesson."""

from collections.abc import Sequence

from agent.document.citations import without_marks
from agent.document.structure import text_of
from agent.state import Reply
from agent.style.feedback import Statement, learn_statements, read_feedback
from bots.delivery.card import Card
from bots.messages import Markdown
from bots.style.lessons import harmless, lesson_text, models_for, origin_of, replaced_by
from bots.style.proposals import propose
from bots.threads.thread import Thread
from bots.uploads import paste_key
from memory.preferences import Example, Preferences


async def learn(thread: Thread) -> None:
    notices = thread.state["notices"]
    stated = (one["values"]["reply"] for one in notices if one["kind"] == "states_rule")
    for reply in {reply["key"]: reply for reply in stated}.values():
        # A command has saved its own rule, and a derived piece was asked for in another thread.
        if not reply["is_rule"] and not reply["original"]:
            await _learn_from(reply, thread)
    if any(notice["kind"] == "final" for notice in notices):
        async with harmless("Accepted corrections were not kept"):
            await _keep_examples(thread)


async def _learn_from(reply: Reply, thread: Thread) -> None:
    key, text, records = reply["key"], reply["text"], thread.records
    owner, name = reply["by"]["key"], reply["by"]["name"]
    models, feedback = models_for(owner, thread), None
    files = {one: file for one in reply["uploads"] if (file := await records.uploads.get(one))}
    async with harmless("Nothing was learned from a reply"):
        names = [file["name"] for file in files.values()]
        feedback = await read_feedback(models, records, owner, key, text, names)
    if feedback is None:
        await thread.post(f"{key}:learned", Card(thread.words("memory.not_learned", name=name)))
        return

    # What came in a file, or as a guide, becomes a rule only once somebody confirms it.
    is_theirs = not feedback.guide_in_message and not await records.uploads.get(paste_key(key))
    # A file that the turn took for a guide is no source, so it must not be dropped here too.
    guides = [
        file["text"]
        for number, (upload, file) in enumerate(files.items(), 1)
        if number in feedback.guide_in_files or upload in reply.get("guides", [])
    ]
    guide = "\n\n".join([text, *guides] if feedback.guide_in_message else guides)
    said = await _saved(feedback.statements if is_theirs else [], reply, thread)
    if not said and not guide and _is_unanswered(thread):
        said = thread.words("memory.learned_nothing")
    await thread.post(f"{key}:learned", Card(said))
    if guide:
        await propose(guide, key, models, thread)


async def _saved(statements: Sequence[Statement], reply: Reply, thread: Thread) -> Markdown:
    """Carry out the statements, and word what that changed."""
    owner, name, records = reply["by"]["key"], reply["by"]["name"], thread.records
    origin = origin_of(reply["key"], name, thread)
    lesson = await learn_statements(records, owner, statements, reply["text"], origin)
    if not _is_unanswered(thread):
        lesson = lesson.new_in(origin)
    lesson += await replaced_by(
        lesson, Preferences(records.store, owner), models_for(owner, thread)
    )
    return lesson_text(lesson, reply["key"], thread.words, name=name)


def _is_unanswered(thread: Thread) -> bool:
    """A preference that comes outside any article gets no other answer than this one."""
    kinds = {notice["kind"] for notice in thread.state["notices"]}
    return kinds == {"states_rule"} and thread.state["stage"] in ("idle", "asking")


async def _keep_examples(thread: Thread) -> None:
    """A correction that made it into the final was accepted. It goes to whoever asked for it."""
    draft = thread.state["draft"]
    final = text_of(draft["sections"])
    for correction in draft["corrections"]:
        if correction["after"] not in final:
            continue
        origin = origin_of(correction["event"], correction["by"]["name"], thread)
        # In another article, these citations would point at other passages.
        example = Example(
            request=correction["request"],
            before=without_marks(correction["before"]),
            after=without_marks(correction["after"]),
            origin=origin | {"at": correction["at"]},
        )
        await Preferences(thread.records.store, correction["by"]["key"]).add_example(example)
