"""Templates: shared ones here, the rest with their stage. Outside text goes through `data`."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from agent import clock
from agent.llm.types import Prompt


def data(text: object, tag: str) -> str:
    """Wrap text in a tag that nothing inside it can close."""
    inside = re.sub(rf"<(?=\s*/\s*{tag}\b)", r"<\\", str(text), flags=re.IGNORECASE)
    return f"<{tag}>\n{inside.strip()}\n</{tag}>"


_templates = Environment(
    loader=FileSystemLoader(sorted(Path(__file__).parents[1].glob("**/prompts"))),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["data"] = data
_templates.filters["moment"] = clock.for_model


def prompt(
    step: str, /, *, temperature: float, max_tokens: int, fast: bool = False, **values: object
) -> Prompt:
    """Fill in the template `STEP.md`. All steps share one system message, for providers' caches."""
    user = _templates.get_template(f"{step}.md").render(values)
    return Prompt(
        step=step,
        system=_templates.get_template("system.md").render(),
        user=user.strip(),
        temperature=temperature,
        max_tokens=max_tokens,
        fast=fast,
        values=values,
    )
