"""The calls under way, for showing a reply as it comes."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agent.llm.thoughts import without_thoughts
from agent.llm.types import Meter, Piece, Request

_OPENING, _CLOSING = "<think>", "</think>"


@dataclass(frozen=True, eq=False)
class _Call:
    request: Request
    meter: Meter
    pieces: list[Piece]

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)


class Calls:
    def __init__(self) -> None:
        self._under_way: list[_Call] = []
        self._start_in_thought: set[str] = set()  # models whose chat template opens the block

    @asynccontextmanager
    async def following(
        self, request: Request, meter: Meter, pieces: list[Piece]
    ) -> AsyncIterator[None]:
        """Follow a call while its pieces are added to the list."""
        call = _Call(request, meter, pieces)
        self._under_way.append(call)
        try:
            yield
        finally:
            self._under_way.remove(call)
            if _OPENING not in (text := call.text) and without_thoughts(text) != text:
                self._start_in_thought.add(request.model)

    def draft_so_far(self) -> str:
        """The words of the oldest draft that somebody is waiting for. Any thread may ask."""
        for call in self._under_way.copy():
            request = call.request
            if request.step.startswith("draft") and not (request.schema or call.meter.background):
                text = call.text.lstrip()
                is_thinking = request.model in self._start_in_thought and _CLOSING not in text
                if not (is_thinking or _OPENING.startswith(text)):
                    return without_thoughts(text, cut_off=True).strip()
        return ""
