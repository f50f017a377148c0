"""Seeing what the product asks a model, and what it is told before code has checked it."""

from typing import Self

from pydantic import BaseModel

from agent.llm.client import Models
from agent.llm.forms import Form
from agent.llm.types import Meter, Prompt


class RecordingModels(Models):
    """Passes every call on, and notes each form that is filled in."""

    def __init__(self, models: Models, forms: list[tuple[Prompt, BaseModel]]) -> None:
        vars(self).update(vars(models))
        self.forms = forms
        self._models = models

    def metered(self, meter: Meter) -> Self:
        return type(self)(self._models.metered(meter), self.forms)

    async def write(self, prompt: Prompt) -> str:
        return await self._models.write(prompt)

    async def fill(self, prompt: Prompt, schema: type[Form]) -> Form:
        form = await self._models.fill(prompt, schema)
        self.forms.append((prompt, form))
        return form
