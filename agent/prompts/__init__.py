"""One template for each step. What people and sources wrote goes in through `data`."""

import re

from jinja2 import Environment, PackageLoader, StrictUndefined

from agent.models.types import Prompt


def data(text: object, tag: str) -> str:
    """Wrap text in a tag that nothing inside it can close."""
    inside = re.sub(rf"<(?=\s*/\s*{tag}\b)", r"<\\", str(text), flags=re.IGNORECASE)
    return f"<{tag}>\n{inside.strip()}\n</{tag}>"


def tagged(text: str, tag: str) -> str:
    """What `data` last wrapped in this tag, or ""."""
    found = re.findall(rf"^<{tag}>\n(.*?)\n</{tag}>$", text, re.DOTALL | re.MULTILINE)
    return found[-1] if found else ""


_templates = Environment(
    loader=PackageLoader(__name__, "."),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["data"] = data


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
    )
