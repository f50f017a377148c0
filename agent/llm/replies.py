"""Reading what a model wrote: whether it is whole, and where a continuation joins it."""

import re
from dataclasses import dataclass

from agent.document.markdown import block_tokens, unclosed_fence
from agent.document.text import sentence_ends
from agent.llm.caps import Caps
from agent.llm.thoughts import lone_end, without_thoughts
from agent.llm.tokens import estimate_tokens
from agent.llm.types import ModelError, Piece, Request, Setback

_SPACE = re.compile(r"\s*")
_LEAST_THOUGHT_TOKENS = 12  # with thinking switched off, some models still write the empty tags


@dataclass(frozen=True)
class Reply:
    text: str  # without thoughts
    cut_off: bool
    is_unconfirmed: bool = False  # the server did not say why it ended

    @property
    def spent_on_thought(self) -> bool:
        return self.cut_off and not self.text.strip()

    @property
    def loops(self) -> bool:
        """Whether it ran into the cap by saying the same thing over and over."""
        return self.cut_off and len(self.text) > 60 and self.text.count(self.text[-60:]) >= 3


def read_reply(request: Request, pieces: list[Piece], caps: Caps) -> Reply:
    """The reply that the pieces make. What they show of the model's reasoning goes into `caps`."""
    finishes = {piece.finish for piece in pieces if piece.finish}
    if "refused" in finishes:
        raise ModelError("refusal", "the model or its content filter declined")
    if not finishes or "failed" in finishes:
        raise Setback("server_down", "the reply broke off before its end")
    # Half of a surrogate pair may come in one piece, and half in the next.
    raw = "".join(piece.text for piece in pieces)
    raw = raw.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    usage = next((piece.usage for piece in reversed(pieces) if piece.usage), None)
    is_unconfirmed = finishes == {"unstated"}
    hit_cap = usage is not None and usage.output_tokens >= request.max_tokens
    cut_off = "cut_off" in finishes or (hit_cap and (is_unconfirmed or not raw.strip()))

    text = without_thoughts(raw, cut_off=cut_off)
    caps.opens_in_thought |= lone_end(raw) > 0
    is_no_json = request.schema is not None and "{" not in text[:200]
    if cut_off and text == raw and (caps.opens_in_thought or is_no_json):
        text = ""
    thoughts = "".join(piece.thoughts for piece in pieces) + raw.removesuffix(text)
    thought_tokens = (usage and usage.reasoning_tokens) or estimate_tokens(thoughts)
    # Reasoning may be hidden altogether. Then a reply is cut off with little to show.
    if cut_off and estimate_tokens(text) < request.max_tokens / 3:
        thought_tokens = max(thought_tokens, request.max_tokens)
    if thought_tokens > _LEAST_THOUGHT_TOKENS:
        caps.saw_thinking(thought_tokens)
    return Reply(text, cut_off, is_unconfirmed)


def looks_whole(text: str) -> bool:
    """Whether prose ends as a sentence, a list, a tag, a link or a short signature."""
    *earlier, last = text.strip().splitlines()
    if unclosed_fence(text) is not None or last[-1] in ",;:，；：、":
        return False
    if last.split()[-1].startswith(("#", "@", "https://", "http://")):
        return last[-1] != "#"
    return not last[-1].isalnum() or bool(earlier and (len(last) < 30 or _opens_block(last)))


def whole_sentences(text: str) -> str:
    """Cut-off text up to its last break. Models resume well there, and badly in mid-word."""
    fence = unclosed_fence(text)
    return text[: _starts(text)[-1] if fence is None else fence]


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
    if written and "\n" not in written[len(written.rstrip()) :] and _opens_block(more):
        return f"{written.rstrip()}\n\n{more}"
    return written + more


def _starts(text: str) -> list[int]:
    """Where each sentence begins. A full stop at the very end may be that of "3.5"."""
    ends = (end for end in sentence_ends(text) if text[end - 1 :] != ".")
    spaces = (_SPACE.match(text, end) for end in ends)
    return list(dict.fromkeys([0, *(space.end() for space in spaces if space)]))


def _opens_block(text: str) -> bool:
    """Whether it begins as a heading, a list, a quotation or code does."""
    first = block_tokens(text.partition("\n")[0])[:1]
    return any(token.type != "paragraph_open" for token in first)
