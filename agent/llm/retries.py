"""When to try a failed request again, and when to give up."""

import random
from dataclasses import dataclass

from agent.llm.types import Setback

TRIES = 3
RATE_LIMIT_WAITS = 7  # doubling from the first, they outlast a per-minute limit twice
MOST_SECONDS_WAITED = 300


@dataclass
class Retries:
    """One call's patience. Being told to wait is no failure, so it is counted apart."""

    first_seconds: float
    failures: int = 0
    waits: int = 0
    seconds_waited: float = 0

    def pause_after(self, setback: Setback) -> float | None:
        """The seconds until the next try, or None if there is to be none."""
        if setback.cause == "rate_limit":
            self.waits = count = self.waits + 1
        else:
            self.failures = count = self.failures + 1
        if self.failures == TRIES or self.waits > RATE_LIMIT_WAITS:
            return None
        if setback.cause == "bad_reply":
            return 0
        back_off = self.first_seconds * 2.0 ** (count - 1) * random.uniform(0.75, 1.25)
        pause = max(setback.wait, back_off)
        self.seconds_waited += pause
        return pause if self.seconds_waited <= MOST_SECONDS_WAITED else None
