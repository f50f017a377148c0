"""What every prompt about an article starts from."""

from dataclasses import dataclass

import regex

from agent.context import Context
from agent.document.evidence import figures_missing
from agent.document.languages import unit_of
from agent.document.links import without_invented_links
from agent.document.text import whole_words
from agent.llm.tokens import estimate_tokens
from agent.llm.types import Prompt
from agent.prompts import prompt
from agent.state import State
from agent.style import rules_in
from agent.style.active import Style, load_style

EXCHANGES_KEPT = 5


@dataclass(frozen=True)
class Briefing:
    state: State
    context: Context
    style: Style

    def prompt(
        self,
        step: str,
        /,
        *,
        temperature: float,
        max_tokens: int,
        fast: bool = False,
        language: str = "",
        **values: object,
    ) -> Prompt:
        state = self.state
        language = language or state["draft" if state["version"] else "brief"]["language"]
        shared = {
            "brief": state["brief"],
            "plan": state["plan"],
            "outline": state["outline"],
            "talk": state["talk"][-EXCHANGES_KEPT:],
            "summary": state["summary"],
            "style": self.style.guide(),
            "language": language,
            "unit": unit_of(language),
        }
        return prompt(
            step, temperature=temperature, max_tokens=max_tokens, fast=fast, **shared | values
        )

    def room_after(self, prompt: Prompt) -> int:
        """The tokens of the context that a prompt and its reply leave free."""
        overhead = 400  # for a schema's description, or a complaint about a first try
        used = estimate_tokens(prompt.system + prompt.user) + prompt.max_tokens + overhead
        return self.context.models.context_tokens - used

    def said_by_people(self) -> str:
        state, brief = self.state, self.state["brief"]
        changes = [reply["text"] for reply in state["changes"]]
        requests, verbatim = state["draft"]["requests"], state["draft"]["verbatim"]
        return "\n".join(
            [brief["request"], brief["original"], *brief["notes"], *changes, *requests, *verbatim]
        )

    def evidence(self) -> str:
        """All that people and sources supplied. What is not in here, a model made up."""
        passages = (
            f"{p['title']}\n{p['url']}\n{p['text']}" for p in self.state["passages"].values()
        )
        return "\n".join([self.said_by_people(), *passages])

    def unlinked(self, text: str) -> str:
        """A model's remark, without the links that nobody supplied."""
        return without_invented_links(text, self.evidence())[0].strip()

    def grounded(self, text: str) -> str:
        """A model's plan for the text, in which a figure that no source has becomes a gap."""
        text = self.unlinked(text)
        for figure in figures_missing(text, self.evidence()) if self.state["passages"] else []:
            text = regex.sub(whole_words(regex.escape(figure)), "[TK: figure]", text)
        return text


async def briefed(state: State, context: Context) -> Briefing:
    """The style is read afresh for every step, so that `remember` and `forget` act at once."""
    brief = state["brief"]
    style = await load_style(
        context.store,
        person=brief["by"]["key"],
        channel=context.channel.channel,
        request=brief["request"],
    )
    said = [*brief["notes"], *state["draft"]["requests"], *(r["text"] for r in state["changes"])]
    return Briefing(state, context, style.plus(rule for text in said for rule in rules_in(text)))


def clipped(text: str, tokens: int) -> str:
    """The start of a text, within a number of tokens."""
    size = estimate_tokens(text)
    return text if size <= tokens else text[: len(text) * max(tokens, 0) // size] + " …"
