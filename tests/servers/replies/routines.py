"""Replies about routines."""

import json
import re

from tests.servers.replies.text import tagged

FRIDAYS = {"frequency": "weekly", "weekdays": ["fri"], "time": "15:00"}


class Routines:
    def routine(self, call):
        """It reads "every Friday at 3, REQUEST", and a later "Mondays"."""
        message = tagged(call, "message")
        if "Mondays" in message:
            current = json.loads(tagged(call, "routine"))
            return current | {"when": current["when"] | {"weekdays": ["mon"]}}
        request = re.split(", |，", message, maxsplit=1)[-1]
        sources = re.findall(r"#[\w-]+|\bhere\b", request)
        return {"title": "Weekly update", "request": request, "sources": sources, "when": FRIDAYS}
