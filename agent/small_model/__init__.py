"""A tiny model's short way through the same graph. Nothing outside this package is made for one.

Such a model reads a prompt slowly, copies what it is shown, cannot count, and cannot tell one kind
of message from another. So each step that matters gets a few plain lines in place of its prompt,
and code reads what the model cannot. Any other step keeps its prompt, with a bounded reply.
"""

from collections.abc import Awaitable, Callable
from typing import Any

from agent.llm.forms import Form
from agent.llm.types import Prompt
from agent.small_model import planning, replies, writing
from agent.small_model.asking import Asker

REVISIONS = 0  # each would cost as much as the draft
WORDS_PER_CALL = planning.WORDS_PER_CALL

# By step. Each works from the values of the step's own prompt.
_TEXTS: dict[str, Callable[[Prompt, Asker], Awaitable[str]]] = {
    "draft": writing.draft,
    "draft_section": writing.section,
    "edit": writing.edit,
}
_ASKED_FORMS: dict[str, Callable[[Prompt, Asker], Awaitable[dict[str, Any]]]] = {
    "intake": planning.intake,
    "plan": planning.plan,
    "review": writing.review,
    "answer": writing.answer,
}
_FORMS_BY_CODE: dict[str, Callable[[Prompt], dict[str, Any]]] = {
    "research": planning.research,
    "find": planning.find,
    "understand": replies.understand,
    "scope": replies.scope,
    "learn": replies.learn,
    "read_rules": replies.read_rules,
    "choose_chat": lambda prompt: {"sources": [{"where": one} for one in prompt.values["named"]]},
    "recall": lambda _: {},  # it would choose earlier pieces at random
    "present": lambda _: {},  # the final stays as the draft was, and people set the rest
}


class SmallModels(Asker):
    async def write(self, prompt: Prompt) -> str:
        if short_way := _TEXTS.get(prompt.step):
            return await short_way(prompt, self)
        return await super().write(prompt)

    async def fill(self, prompt: Prompt, schema: type[Form]) -> Form:
        if ask := _ASKED_FORMS.get(prompt.step):
            return schema.model_validate(await ask(prompt, self))
        if read := _FORMS_BY_CODE.get(prompt.step):
            return schema.model_validate(read(prompt))
        return await self.fill_within_bounds(prompt, schema)
