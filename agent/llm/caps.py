"""A request's token cap: enough for a model's reasoning, and within what its server allows.

Caps start at the size of the reply and grow only on evidence, because some providers count the
cap, used or not, against a rate limit or the balance.
"""

from dataclasses import dataclass

from agent.llm.types import TooLarge

FIRST_THINKING_TOKENS = 16_384
MOST_THINKING_TOKENS = 65_536
SHORTEST_REPLY_TOKENS = 128


@dataclass
class Caps:
    """What has been learnt of one model, until the next restart."""

    thinking: int = 0  # added to each cap
    opens_in_thought: bool = False  # its replies start inside a block of thoughts
    on_reply: TooLarge | None = None  # the refusals that gave the server's limits away
    on_total: TooLarge | None = None
    total: int = 0  # prompt and cap together, by our count

    def within_limits(self, cap: int, prompt_tokens: int) -> tuple[int, TooLarge | None]:
        """The cap to send and, if that is lower, the reason."""
        bounds: list[tuple[int, TooLarge | None]] = [(cap, None)]
        if self.on_reply:
            bounds.append((self.on_reply.cap, self.on_reply))
        # With no room at all, the server is asked again: the limit may have been raised.
        if self.total - prompt_tokens >= SHORTEST_REPLY_TOKENS:
            bounds.append((self.total - prompt_tokens, self.on_total))
        return min(bounds, key=lambda bound: bound[0])

    def learn_limit(self, refusal: TooLarge, prompt_tokens: int) -> None:
        if refusal.limits == "reply":
            self.on_reply = refusal
        elif refusal.limits == "total":
            self.on_total, self.total = refusal, prompt_tokens + refusal.cap

    def saw_thinking(self, tokens: int) -> None:
        """A harder prompt takes more thought, so a model that reasons at all gets ample room."""
        self.thinking = min(
            max(self.thinking, FIRST_THINKING_TOKENS, 2 * tokens), MOST_THINKING_TOKENS
        )

    def in_words(self) -> list[str]:
        reasons = [f"reasons first, so its caps grow by {self.thinking:,}"] if self.thinking else []
        return reasons + [limit.summary for limit in (self.on_reply, self.on_total) if limit]
