"""Noticing that a reply brings back the article, attached or pasted, with edits or comments."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import NamedTuple, get_args

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from agent.context import Context
from agent.document.citations import render
from agent.document.returned import Returned, is_copy_of, likeness, take_back
from agent.document.structure import blocks, text_of
from agent.document.text import length, shortened
from agent.editing.typed import is_typed_edit
from agent.final.details import details_of, finished
from agent.state import Notice, Reply, State, notice
from memory.articles import Article, Draft, Version
from memory.finals import Citations
from memory.threads import Upload

SHORTEST_PASTE = 100  # words; less may be a quotation from a short piece
MAX_COMMENTS = 50  # taken from one file
LONGEST_ANCHOR = 300  # characters
MAX_CANDIDATES = 3  # versions, each of which is exported to be compared with a copy
BASIC_DOCX = "basic.docx"  # from the first release, with front matter, notes and maths as typed
# The export that a file of each kind began as. Any other is taken for the Markdown.
_EXPORTS = {".docx": "docx", ".odt": "docx", ".html": "html", ".htm": "html", ".pdf": "pdf"}


class Copies(NamedTuple):
    draft: Draft  # with their edits
    senders: list[Reply]  # those whose copy changed it, each with its note or the file's name
    comments: list[Reply]  # change requests, which need no routing
    rest: list[Reply]  # every reply, without its copies
    notices: list[Notice]


async def take_copies(replies: Sequence[Reply], state: State, context: Context) -> Copies:
    taken = Copies(state["draft"], [], [], [], [])
    for reply in replies:
        copies, rest = await _copies_in(reply, state, context)
        taken.rest.append(rest)
        for copy in copies:
            taken = await _take(copy, rest, taken, state, context)
    if any(reply.get("has_copy") for reply in taken.rest) and not (taken.senders or taken.comments):
        taken.notices.append(notice("unchanged", why="identical", words=""))
    return taken


async def _copies_in(reply: Reply, state: State, context: Context) -> tuple[list[Upload], Reply]:
    if not state["version"]:
        return [], reply
    article, copies, others = state["draft"]["sections"], [], []
    for key in reply["uploads"]:
        upload = await context.thread.uploads.get(key)
        is_copy = await asyncio.to_thread(is_copy_of, upload["text"] if upload else "", article)
        if upload and is_copy:
            copies.append(upload)
        else:
            others.append(key)
    if copies:
        return copies, reply | {"uploads": others, "has_copy": True}
    text = reply["text"]
    if (
        length(text) < SHORTEST_PASTE
        or not is_copy_of(text, article)
        or is_typed_edit(text, article)
    ):
        return [], reply
    note, text = _split_off_note(text, article)
    return [Upload(name="", text=text)], reply | {"text": note, "has_copy": True}


def _split_off_note(paste: str, article: Article) -> tuple[str, str]:
    """A first line is not part of the copy if it ends in a colon, or stands above the title."""
    first, _, rest = paste.partition("\n")
    opening, rest = blocks(article)[0], rest.lstrip("\n")
    is_above = opening.kind != "prose" and fuzz.ratio(opening.text, rest[: len(opening.text)]) > 70
    is_note = is_above or first.rstrip().endswith((":", "："))
    if is_note and not first.startswith("#") and first not in text_of(article):
        return first.strip(), rest
    return "", paste


async def _take(
    copy: Upload, reply: Reply, taken: Copies, state: State, context: Context
) -> Copies:
    versions = list((await context.thread.versions(state["article"]).all()).values())
    base, returned = await _origin(copy, versions, state, context)
    draft = await asyncio.to_thread(take_back, returned, base, taken.draft, state["passages"])
    if text_of(draft["sections"]) != text_of(taken.draft["sections"]):
        taken.senders.append(reply | {"text": reply["text"] or copy["name"]})
        taken = taken._replace(draft=draft)
    done = {(asked["name"], asked["text"]) for version in versions for asked in version["asked"]}
    requests = [r for r in _requests(copy, reply) if (r["by"]["name"], r["text"]) not in done]
    taken.comments.extend(requests[:MAX_COMMENTS])
    if len(requests) > MAX_COMMENTS:
        taken.notices.append(notice("too_many_comments", limit=MAX_COMMENTS))
    return taken


async def _origin(
    copy: Upload, versions: Sequence[Version], state: State, context: Context
) -> tuple[Article, Returned]:
    """The version that a copy was made from: the one that it is most like, or else the newest."""
    kind = _EXPORTS.get(PurePath(copy["name"]).suffix.lower().partition(" ")[0])  # or ".docx (2)"
    candidates = []
    for version in await asyncio.to_thread(_most_alike, copy["text"], versions):
        candidates.append((version, await _compared(copy, version, kind, context)))
        if not _distance(candidates[-1][1]):
            break
    version, returned = min(candidates, key=lambda one: _distance(one[1]))
    for final, form in await _finals(version, kind, state, context):
        if _distance(returned):
            returned = min(returned, await _compared(copy, final, form, context), key=_distance)
    if kind == "docx" and _distance(returned):
        read = await context.read_back(version, BASIC_DOCX)
        basic = Returned(copy["text"], read, is_markdown=True)  # since it shows all of the source
        returned = min(returned, basic, key=_distance)
    return version["draft"]["sections"], returned


async def _compared(copy: Upload, version: Version, kind: str | None, context: Context) -> Returned:
    read = await context.read_back(version, kind) if kind else ""
    untouched = read or render(version["draft"], version["passages"])
    return Returned(copy["text"], untouched, is_markdown=not read)


async def _finals(
    version: Version, kind: str | None, state: State, context: Context
) -> list[tuple[Version, str | None]]:
    """The other forms in which a version is handed out, each with its format. None is an edit."""
    details = await details_of(state, context.thread, context.channel)
    styles = get_args(Citations) if version["passages"] else [details.citations]
    finals = [finished(version, replace(details, citations=style)) for style in styles]
    shown = render(version["draft"], version["passages"])
    forms = [(one, kind) for one in finals if text_of(one["draft"]["sections"]) != shown]
    return forms if kind else [*forms, *((one, "txt") for one in finals)]


def _most_alike(text: str, versions: Sequence[Version]) -> list[Version]:
    """Judged by their words alone, which leaves out marks, maths and code."""
    scores = {one["number"]: likeness(text, one["draft"]["sections"]) for one in versions}
    ranked = sorted(versions, key=lambda one: (scores[one["number"]], one["number"]), reverse=True)
    return ranked[:MAX_CANDIDATES]


def _distance(copy: Returned) -> int:
    return Levenshtein.distance(copy.edited.split(), copy.untouched.split(), score_hint=50)


def _requests(copy: Upload, reply: Reply) -> list[Reply]:
    """Each comment under its author's name. Whoever sent the file answers for it in the chat."""
    requests = []
    for number, comment in enumerate(copy.get("comments", [])):
        anchor = shortened(comment["anchor"], LONGEST_ANCHOR)
        request: Reply = reply | {
            "key": f"{reply['key']}:{copy['name']}:{number}",
            "by": reply["by"] | {"name": comment["author"] or reply["by"]["name"]},
            "text": f"{comment['text']} (“{anchor}”)" if anchor else comment["text"],
            "uploads": [],
            "is_comment": True,
        }
        requests.append(request)
    return requests
