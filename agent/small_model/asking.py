"""Asking in a few short turns, for a reply that cannot run on."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any

from agent.llm.client import Models
from agent.llm.forms import Form
from agent.llm.replies import Reply, whole_sentences
from agent.llm.tasks import Filling, Task
from agent.llm.types import Prompt

SYSTEM = "You are a skilled writer."
BOUNDS = {"array": ("maxItems", 5), "string": ("maxLength", 300)}


class Asker(Models):
    """Turns alternate, from the user's to the user's. `prompt` gives only the step and settings."""

    async def text(
        self,
        prompt: Prompt,
        turns: Sequence[str],
        *,
        tokens: int,
        tidy: Callable[[str], str],
        optional: bool,
    ) -> str:
        """If `tidy` leaves nothing, it is asked for again, unless it is optional."""
        short = replace(prompt, system=SYSTEM, max_tokens=tokens)
        return await self._complete(_ShortText(short, turns, tidy, optional))

    async def form(
        self, prompt: Prompt, turns: Sequence[str], schema: type[Form], *, system: str = SYSTEM
    ) -> Form:
        return await self._complete(_ShortForm(replace(prompt, system=system), turns, schema))

    async def fill_within_bounds(self, prompt: Prompt, schema: type[Form]) -> Form:
        task = Filling(prompt, schema)
        task.schema = _bounded(task.schema)
        return await self._complete(task)


class _ShortText(Task[str]):
    """The cap sets the length, so a reply that reaches it ends at its last whole sentence."""

    def __init__(
        self, prompt: Prompt, turns: Sequence[str], tidy: Callable[[str], str], optional: bool
    ) -> None:
        super().__init__(prompt)
        self._said, self._tidy, self._optional = turns, tidy, optional

    def take(self, reply: Reply) -> str:
        text = (whole_sentences(reply.text) if reply.cut_off else "") or reply.text
        if not (text := self._tidy(text)) and not self._optional:
            raise self._reject("said nothing new", "Write the text itself.")
        return text

    def _turns(self) -> list[tuple[str, str]]:
        return _with_roles(self._said)


class _ShortForm(Filling[Form]):
    """Without the list of fields, which the grammar makes needless."""

    def __init__(self, prompt: Prompt, turns: Sequence[str], schema: type[Form]) -> None:
        super().__init__(prompt, schema)
        self._said = turns

    def _turns(self) -> list[tuple[str, str]]:
        return _with_roles(self._said)


def _with_roles(turns: Sequence[str]) -> list[tuple[str, str]]:
    return list(zip(cycle(["user", "assistant"]), turns))


def _bounded(node: Any) -> Any:
    if isinstance(node, list):
        return list(map(_bounded, node))
    if not isinstance(node, dict):
        return node
    bounded = {key: _bounded(value) for key, value in node.items()}
    keyword, most = BOUNDS.get(str(node.get("type")), ("", 0))
    return {keyword: most} | bounded if keyword and "enum" not in node else bounded
