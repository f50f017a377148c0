"""What every prompt about an article starts from."""

from dataclasses import dataclass

from agent.context import Context
from agent.document.languages import unit_of
from agent.document.lengths import describe
from agent.llm.tokens import estimate_tokens
from agent.llm.types import Prompt
from agent.prompts import prompt
from agent.state import Exchange, State
from agent.style.active import Style, load_style

SMALLEST_CAP = 600  # tokens
USABLE_CONTEXT = 0.88  # tokens are only estimated, and a server may count more
EXCHANGES_SHOWN = 10  # at most; beyond that, all but the last five are summarised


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
            "limits": self._limits(language),
            "plan": state["plan"],
            "outline": state["outline"],
            "talk": self._recent_talk(),
            "summary": state["summary"],
            "style": self.style.guide(),
            "language": language,
            "unit": unit_of(language),
        }
        return prompt(
            step, temperature=temperature, max_tokens=max_tokens, fast=fast, **shared | values
        )

    def _recent_talk(self) -> list[Exchange]:
        """Long messages in a row must not crowd out all that comes after them."""
        talk = self.state["talk"][-EXCHANGES_SHOWN:]
        sizes = [estimate_tokens(one["said"] + one["answer"]) for one in talk]
        while len(talk) > 1 and sum(sizes[-len(talk) :]) > self.context.models.context_tokens // 3:
            talk = talk[1:]
        return talk

    def _limits(self, language: str) -> dict[str, str]:
        """The lengths in force, in words, by the id of their section."""
        limits = self.state["draft" if self.state["version"] else "brief"]["limits"]
        return {
            name: "; ".join(describe(one, language) for one in limits if one["section"] == name)
            for name in dict.fromkeys(limit["section"] for limit in limits)
        }

    def reply_cap(self, tokens: int) -> int:
        """A cap for a reply that leaves most of a small context to the prompt."""
        return min(tokens, max(self.context.models.context_tokens // 3, SMALLEST_CAP))

    def room_after(self, prompt: Prompt) -> int:
        """The tokens of the context that a prompt and its reply leave free."""
        overhead = 400  # for a schema's description, or a complaint about a first try
        used = estimate_tokens(prompt.system + prompt.user) + prompt.max_tokens + overhead
        return round(USABLE_CONTEXT * self.context.models.context_tokens) - used

    def said_by_people(self) -> str:
        state, brief = self.state, self.state["brief"]
        changes = [reply["text"] for reply in state["changes"]]
        requests, verbatim = state["draft"]["requests"], state["draft"]["verbatim"]
        return "\n".join(
            [brief["request"], brief["original"], *brief["notes"], *changes, *requests, *verbatim]
        )

    def evidence(self) -> str:
        """All that people, their rules and sources supplied. Anything else, a model made up."""
        passages = (
            f"{p['title']}\n{p['url']}\n{p['text']}" for p in self.state["passages"].values()
        )
        published = (one["address"] for one in self.state["brief"]["earlier"])
        return "\n".join([self.said_by_people(), self.style.guide(), *passages, *published])

    def gives_away(self, text: str, *, beyond: str = "") -> bool:
        """Whether the model's words would show the thread a rule that was given in private."""
        return self.style.is_given_away_by(text, self.context.channel.channel, beyond=beyond)


async def briefed(state: State, context: Context) -> Briefing:
    """The style is read afresh for every step, so that `remember` and `forget` act at once."""
    style = await load_style(context, person=state["brief"]["by"]["key"])
    return Briefing(state, context, style)


def token_cap(words: int) -> int:
    """A word is about 1.4 tokens and a Chinese character up to 2; the rest is slack."""
    return 3 * words + 300


def clipped(text: str, tokens: int) -> str:
    """The start of a text, within a number of tokens."""
    size = estimate_tokens(text)
    return text if size <= tokens else text[: len(text) * max(tokens, 0) // size] + " …"
