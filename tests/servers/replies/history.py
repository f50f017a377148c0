"""Replies about channels and threads as sources."""

import re

from tests.servers.replies.text import tagged


class History:
    def choose_chat(self, call):
        """All that it names is a source, but for a channel after "for", and a routine's."""
        message = tagged(call, "message")
        named = [one for one in tagged(call, "named").split() if f"for {one}" not in message]
        named += ["here"] * ("this channel" in message)
        is_routine = re.match("every|每", message, re.IGNORECASE)
        return {"sources": [{"where": one} for one in named if not is_routine]}

    def take_notes(self, call):
        """Keeps the messages that have a figure in them."""
        listed = re.findall(r"^(\d+)\. \(.*?\) (.*)", tagged(call, "messages"), re.MULTILINE)
        kept = [(number, text) for number, text in listed if "%" in text]
        return {"notes": [{"message": n, "text": f"Noted: {text[:20]}"} for n, text in kept]}
