"""How much people may use, and what it costs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    """0 lifts a limit on tokens or on running articles."""

    request_characters: int = 30_000
    running_articles: int = 3
    article_tokens: int = 2_000_000
    daily_tokens: int = 5_000_000
    turn_seconds: float = 3600


@dataclass(frozen=True)
class Price:
    """For a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / 1_000_000


@dataclass(frozen=True)
class Prices:
    writer: Price
    fast: Price
