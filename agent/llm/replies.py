"""Reading what a model wrote: thoughts, fences, loops and seams."""

import re
from dataclasses import dataclass

# Some chat templates open the block themselves, so that the reply holds only its end.
_THOUGHTS = re.compile(
    r"\s*<think>.*?(?:</think>|\Z)|(?:(?!<think>).)*?^</think>", re.DOTALL | re.MULTILINE
)
_BREAK = re.compile(r"""\s*\n\s*|(?<=[^\d\s])[.!?]["”’)*_]*\s+|[。！？][”」』）*_]*\s*""")
_TAGGED = re.compile(r"^<(\w+)>\n.*?\n</\1>$", re.DOTALL | re.MULTILINE)
_PROMPT_OPENING = re.compile(r"\s*<(?:request|notes|plan|outline|context|passages)>")
_FENCE = re.compile(r"^ *(?:```|~~~)", re.MULTILINE)
_BLOCK_START = re.compile(r"#{1,6} |[-*>] |\d+\. |```|~~~")


@dataclass(frozen=True)
class Reply:
    text: str  # without thoughts
    cut_off: bool

    @property
    def loops(self) -> bool:
        """Whether it ran into the cap by saying the same thing over and over."""
        return self.cut_off and len(self.text) > 60 and self.text.count(self.text[-60:]) >= 3


def without_thoughts(text: str) -> str:
    thoughts = _THOUGHTS.match(text)
    return text[thoughts.end() :] if thoughts else text


def echoes(prompt: str, reply: str) -> bool:
    """Whether a reply gives back the prompt's own instructions, or several of its tagged parts."""
    lines = {line.strip() for line in reply.splitlines()}
    tags = {f"<{part[1]}>" for part in _TAGGED.finditer(prompt)}
    instructions = {line for line in _TAGGED.sub("", prompt).splitlines() if len(line) > 50}
    return len(tags & lines) > 1 or any(not line.startswith("#") for line in instructions & lines)


def opens_like_a_prompt(opening: str) -> bool:
    """Whether a reply has begun with the prompt's own markup. The rest is then no better."""
    return bool(_PROMPT_OPENING.match(opening))


def json_in(text: str) -> str:
    """The object in a reply, without a fence or remarks around it."""
    fenced = re.search(r"^```\w*\s*(\{.*?\})\s*^```", text, re.DOTALL | re.MULTILINE)
    return fenced[1] if fenced else text[text.find("{") : text.rfind("}") + 1]


def whole_sentences(text: str) -> str:
    """Cut-off text up to its last break. Models resume well there, and badly in mid-word."""
    fences = list(_FENCE.finditer(text))
    if len(fences) % 2:
        return text[: fences[-1].start()]
    return text[: _starts(text)[-1]]


def join(written: str, more: str) -> str:
    """Add a continuation, which may first repeat the last sentences or start all over."""
    more = more.lstrip()
    starts = _starts(written)[:-1]
    for start in starts:
        ending = written[start:].rstrip()
        # A long ending is no coincidence, even after a remark such as "Here is the rest:".
        at = more.find(ending, 0, len(ending) + (100 if len(ending) > 40 else 0))
        if at >= 0:
            return written[:start] + more[at:]
    if len(starts) > 2 and more.startswith(written[: starts[2]]):
        return more
    if written and "\n" not in written[len(written.rstrip()) :] and _BLOCK_START.match(more):
        return f"{written.rstrip()}\n\n{more}"
    return written + more


def _starts(text: str) -> list[int]:
    return [0, *(found.end() for found in _BREAK.finditer(text))]
