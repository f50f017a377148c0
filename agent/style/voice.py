"""A description of how somebody writes, from samples. Its lines are rules like any other."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from agent.document.text import is_unspaced, length, sentences, shingles
from agent.llm.client import Models
from agent.prompts import prompt
from agent.style.guides import window_size
from agent.style.rulebook import Lesson, drop, fits, recall, save
from memory.preferences import Origin, Preferences

MAX_SAMPLES = 10
_FEWEST_SENTENCES = 4  # to take an average of
_COPIED_RUN = 5  # words in a row; twice as many characters of Chinese


class Voice(BaseModel):
    traits: list[str] = Field(max_length=6)


async def learn_voice(
    models: Models, preferences: Preferences, samples: Sequence[str], origin: Origin
) -> Lesson:
    """Describe the samples' style, in place of the last description. Raises `ModelError`."""
    samples = [sample.strip() for sample in samples if sample.strip()][:MAX_SAMPLES]
    if not samples or await preferences.has_learned(origin["event"], "voice"):
        return await recall(preferences, origin, "voice")
    openings = [sample[: window_size(models) // len(samples)] for sample in samples]
    asking = prompt("voice", temperature=0.2, max_tokens=600, fast=True, samples=openings)
    text = "\n".join(samples)
    proposed = (await models.fill(asking, Voice)).traits
    if not (traits := [trait for trait in proposed if _describes(trait, text)] or _measured(text)):
        return Lesson()
    earlier = [rule for rule in await preferences.rules() if rule["source"] == "voice"]
    return await drop(preferences, earlier) + await save(preferences, traits, origin, "voice")


def _describes(trait: str, samples: str) -> bool:
    """Whether a line says something, and is not copied out of the samples."""
    run = min(_COPIED_RUN * (2 if is_unspaced(trait) else 1), length(trait))
    return run > 2 and fits(trait) and not shingles(trait, run) & shingles(samples, run)


def _measured(samples: str) -> list[str]:
    """What code can say of a voice, where the model has said nothing of use."""
    count = len(sentences(samples))
    if count < _FEWEST_SENTENCES:
        return []
    mean = round(length(samples) / count)
    return [
        f"句子平均约{mean}字。"
        if is_unspaced(samples)
        else f"Sentences average about {mean} words."
    ]
