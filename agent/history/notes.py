"""More messages than a prompt has room for. A model reads them all, and takes notes."""

from collections.abc import Iterator, Sequence
from hashlib import sha256

from pydantic import BaseModel, Field

from agent.briefing import clipped
from agent.context import Context, side_by_side
from agent.llm.tokens import estimate_tokens
from agent.prompts import prompt
from memory.articles import Passage
from memory.excerpts import Notes, notes

SHARE_OF_CONTEXT = 0.3  # that one call's messages take up
MOST_AT_ONCE = 12_000  # tokens; in a longer list a model overlooks more
NOTE_WORDS, NOTE_TOKENS = 20, 60  # the tokens with its author and date
ROUNDS = 3


class Note(BaseModel):
    message: int = Field(description="its number")
    text: str


class Taken(BaseModel):
    notes: list[Note] = []


def size_of(passages: Sequence[Passage]) -> int:
    return sum(estimate_tokens(f"[S100-1] ({one['title']}) {one['text']}") for one in passages)


async def condensed(
    messages: list[Passage], tokens: int, purpose: str, context: Context
) -> list[Passage]:
    """The messages if they fit, or else those that matter, or else a note from each of those.

    The first round is generous, since the news may all be in one batch. Later ones share the room.
    """
    at_once = min(round(SHARE_OF_CONTEXT * context.models.context_tokens), MOST_AT_ONCE)
    passages = messages
    for attempt in range(ROUNDS):
        if (size := size_of(passages)) <= tokens:
            return passages
        batches = list(_batches(passages, at_once))
        shares = (tokens * size_of(one) // size if attempt else at_once // 2 for one in batches)
        taken = await side_by_side(
            _take(batch, max(share // NOTE_TOKENS // max(attempt, 1), 1), purpose, context)
            for batch, share in zip(batches, shares, strict=True)
        )
        passages = [note for some in taken for note in some]
        noted = {note["url"] for note in passages}
        # People's own words are the better evidence: a claim is checked against these.
        if size_of(chosen := [one for one in messages if one["url"] in noted]) <= tokens:
            return chosen
    # A model that will not be brief has each note shortened alike, so that none is lost.
    spare = tokens - size_of([one | {"text": " …"} for one in passages])
    if size_of(passages) <= tokens:
        return passages
    return [one | {"text": clipped(one["text"], spare // len(passages))} for one in passages]


def _batches(passages: Sequence[Passage], tokens: int) -> Iterator[list[Passage]]:
    batch, room = list[Passage](), tokens
    for passage in passages:
        size = size_of([passage])
        if batch and size > room:
            yield batch
            batch, room = [], tokens
        batch.append(passage)
        room -= size
    yield batch


async def _take(batch: list[Passage], most: int, purpose: str, context: Context) -> list[Passage]:
    asking = prompt(
        "take_notes",
        temperature=0.2,
        max_tokens=most * NOTE_TOKENS + 300,
        passages=batch,
        purpose=clipped(purpose, context.models.context_tokens // 20),
        most=most,
        words=NOTE_WORDS,
    )
    key, records = sha256(asking.user.encode()).hexdigest(), notes(context.thread)
    if (kept := await records.get(key)) is None:
        urls, kept = dict(enumerate((one["url"] for one in batch), 1)), Notes(texts={})
        for note in (await context.models.fill(asking, Taken)).notes:
            if (url := urls.get(note.message)) and note.text.strip():
                kept["texts"][url] = f"{kept['texts'].get(url, '')} {note.text}".strip()
        await records.put(key, kept)
    texts = kept["texts"]
    by_url = {one["url"]: one | {"text": texts[one["url"]]} for one in batch if one["url"] in texts}
    return list(by_url.values())
