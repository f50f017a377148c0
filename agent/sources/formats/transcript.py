"""A WebVTT or SubRip transcript as one paragraph a turn, without its timings."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from agent.sources.documents import Contents, Unreadable
from agent.sources.formats.file import File

TIME = r"(?:\d+:)?\d+:\d+(?:[.,]\d+)?"
TIMING = re.compile(rf"^[^\S\n]*({TIME})\s*-->\s*({TIME}).*$", re.MULTILINE)
# What may stand between a cue's text and the next timing: comments, and that cue's name.
BETWEEN = re.compile(r"\n\s*\n(?:NOTE\b.*|[^\n]*\n?)\Z|\n\d+[ \t]*\n\Z", re.DOTALL)
VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
TAG = re.compile(r"</?(?:[cibuv]|lang|ruby|font)\b[^>]*>|<rt>.*?</rt>|<[\d:.]+>|\{\\[^}]*\}")
# Outside a voice tag, programs write "Ann: ", "[Ann]: " or "[Ann] ", and ">>" or "-" for a change.
NAMED = re.compile(r"(?:\[([^\]]{1,40})\]:? +|((?:[^\s:：,.!?]+[.,]? ?){1,5})(?:: +|：))(?=\S)")
CHANGE = re.compile(r"(?:>>|[-–] )\s*")
LONG_PAUSE_SECONDS = 5
LONG_TURN_CHARACTERS = 600  # a passage holds about 900, and each has to name its speaker


@dataclass
class _Turn:
    speaker: str
    lines: list[str] = field(default_factory=list)
    size: int = 0


def read_transcript(file: File) -> Contents:
    head, *cues = TIMING.split(file.text())
    if not cues and head.strip() and not head.lstrip().startswith("WEBVTT"):
        raise Unreadable("corrupt", "no timings")
    turns, ended, shown = [_Turn("")], 0.0, ""
    for at in range(0, len(cues), 3):
        start, end, text = cues[at : at + 3]
        is_last = at + 3 == len(cues)
        text = re.sub(r"(?s)\n\s*\nNOTE\b.*", "", text) if is_last else BETWEEN.sub("", text)
        pause, ended = _seconds(start) - ended, _seconds(end)
        for position, (speaker, line) in enumerate(_lines(text)):
            # Live captions roll: each cue begins with the line that ended the one before.
            if not position and speaker is None and line == shown and pause < 0.05:
                continue
            turn, shown = turns[-1], line
            is_full = turn.size > LONG_TURN_CHARACTERS * (1 if _has_ended(turn) else 1.3)
            if speaker is not None and (speaker != turn.speaker or not speaker):
                turns.append(_Turn(speaker))
            elif is_full or (not position and pause > LONG_PAUSE_SECONDS and _has_ended(turn)):
                turns.append(_Turn(turn.speaker))
            turns[-1].lines.append(line)
            turns[-1].size += len(line.encode())
    said = ((turn.speaker, " ".join(turn.lines)) for turn in turns if turn.lines)
    return Contents("\n\n".join(f"{name}: {text}" if name else text for name, text in said))


def _lines(cue: str) -> Iterator[tuple[str | None, str]]:
    """Each line with its speaker: None for the same as before, and "" for an unnamed other."""
    pieces = VOICE.split(cue)
    for voice, text in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        lines = (" ".join(html.unescape(TAG.sub("", one)).split()) for one in text.splitlines())
        for position, line in enumerate(filter(None, lines)):
            speaker = voice and html.unescape(voice).strip()
            if not voice and (change := CHANGE.match(line)):
                speaker, line = "", line[change.end() :]
            name = None if voice else NAMED.match(line)
            if name and _is_name(label := name[1] or name[2], is_first=not position):
                speaker, line = label.strip(), line[name.end() :]
            yield speaker, line


def _is_name(label: str, *, is_first: bool) -> bool:
    """Whether words before a colon are capitalised as a name is, unlike "The point is: "."""
    first, *_, last = label.split() * 2
    is_handle = is_first and " " not in label.strip() and not label.isalpha()
    return is_handle or not (first[0].islower() or last[0].islower())


def _has_ended(turn: _Turn) -> bool:
    return bool(turn.lines) and turn.lines[-1].endswith(tuple(".!?。！？"))


def _seconds(time: str) -> float:
    parts = reversed(time.replace(",", ".").split(":"))
    return sum(float(part) * 60.0**place for place, part in enumerate(parts))
