"""What the servers do wrong, as the dice decide."""

import asyncio
import re
from collections import Counter

from tests.servers.model import Dropped, Garbage, Hang, Status
from tests.servers.writer import Writer

TAG = re.compile(r"case-\d+")  # in each request, so that no two articles share a prompt
PLATFORM_FAULTS = ("429", "500", "garbage", "drop_after_store", "drop_after_store", "hang")
PLATFORM_CALLS = ("send", "send", "upload", "edit", "history")
SECONDS_BETWEEN_PLATFORM_FAULTS = 1.0  # on average, for each platform
EVENT_FAULTS = {"duplicate": 15, "delay": 15, "drop": 15, None: 55}
MODEL_FAULT_RATE = 0.15
MODEL_FAULTS = {
    "429": Status(429, "Slow down.", {"Retry-After": "0"}),
    "500": Status(500),
    "garbage": Garbage(),
    "dropped": Dropped("Half a"),
    "hang": Hang(),
}
SITE_FAULTS = {"lost answer": 20, "late": 20, "hang": 5, None: 55}
LATE_SECONDS = 0.5
TRIES = 3  # the bot's, after which it asks for a Retry


class Injector:
    def __init__(self, dice):
        self.dice = dice
        self.is_on = False
        self.counts = Counter()
        self.finished = []  # (call, prompt) for each model call that got a proper reply
        self._writer = Writer()
        self._failures = Counter()  # by prompt
        self._outages = {}  # by prompt: whether every try fails

    async def model(self, call):
        """A script for the model server. All articles get the same prose."""
        prompt = call.user
        if fault := self._model_fault(call.step, prompt):
            self.counts[f"model {fault}"] += 1
            self._failures[prompt] += 1
            return MODEL_FAULTS[fault]
        self.finished.append((call, prompt))
        for message in call.messages:
            message["content"] = TAG.sub("case", message["content"])
        return await self._writer(call)

    def _model_fault(self, step, prompt):
        if not self.is_on:
            return None
        # Only drafting is brought to a halt: no other reply is waiting then, so the conversation
        # goes the same way once somebody has asked for a retry.
        is_out = self._outages.setdefault(
            prompt, step == "draft_section" and self.dice.random() < 0.05
        )
        if is_out and self._failures[prompt] < 2 * TRIES:
            return "500"
        if self._failures[prompt] < TRIES - 1 and self.dice.random() < MODEL_FAULT_RATE:
            return self.dice.choice(list(MODEL_FAULTS))
        return None

    def event(self):
        """An `event_fault` for a chat."""
        if not self.is_on:
            return None
        [fault] = self.dice.choices(list(EVENT_FAULTS), list(EVENT_FAULTS.values()))
        if fault:
            self.counts[f"event {fault}"] += 1
        return fault

    async def spoil_calls(self, chat):
        while True:
            await asyncio.sleep(self.dice.expovariate(1 / SECONDS_BETWEEN_PLATFORM_FAULTS))
            if not self.is_on:
                return
            if self.dice.random() < 0.05:
                self.counts["socket closed"] += 1
                await chat.disconnect()
            elif len(chat.pending_faults) < 3:
                fault = self.dice.choice(PLATFORM_FAULTS)
                self.counts[f"platform {fault}"] += 1
                chat.fail(fault, on=self.dice.choice(PLATFORM_CALLS))

    def spoil_writes(self, site):
        """Each write works, but perhaps after its sender has died, or without an answer."""
        write = site.write

        async def spoilt(name, *arguments):
            [fault] = self.dice.choices(list(SITE_FAULTS), list(SITE_FAULTS.values()))
            if fault and self.is_on:
                self.counts[f"site {fault}"] += 1
                if fault == "late":
                    await asyncio.sleep(LATE_SECONDS)
                else:
                    (site.hang_after if fault == "hang" else site.fail_after)(name)
            return await write(name, *arguments)

        site.write = lambda *arguments: asyncio.shield(spoilt(*arguments))

    def spare(self, chat):
        """Take back the faults that no call has met yet."""
        self.counts.subtract(f"platform {fault}" for fault, _ in chat.pending_faults)
        chat.pending_faults.clear()
