"""A stretch of a run, and the model's part in it."""

import time
from dataclasses import dataclass

from benchmarks.workload import FIRST_TOKEN_SECONDS, TOKENS_A_SECOND


@dataclass(frozen=True)
class Span:
    seconds: float
    calls: list

    @classmethod
    def since(cls, started, model):
        calls = [call for call in model.calls if call.started >= started]
        return cls(time.monotonic() - started, calls)

    @property
    def input_tokens(self):
        return sum(call.input_tokens for call in self.calls)

    @property
    def output_tokens(self):
        return sum(call.output_tokens for call in self.calls)

    @property
    def critical_path(self):
        """The longest chain of calls, one after another, at the model's stated pace."""
        chains = []
        for call in filter(lambda call: call.ended, self.calls):
            before = max((took for ended, took in chains if ended <= call.started), default=0)
            own = FIRST_TOKEN_SECONDS + call.output_tokens / TOKENS_A_SECOND
            chains.append((call.ended, before + own))
        return max(took for _, took in chains)
