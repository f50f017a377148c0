"""Replies about a channel's earlier pieces."""

import re

from tests.servers.replies.text import tagged


def offered(call):
    """The numbers of the pieces that a `recall` may choose from, by their titles."""
    found = re.findall(
        r"^(\d+)\. (.*?) \(\d{4}-\d\d-\d\d\):", tagged(call, "earlier"), re.MULTILINE
    )
    return {title: int(number) for number, title in found}


def choosing(**titles):
    """A `recall` reply, with a title for each key."""

    def reply(call):
        numbers = {key: offered(call)[title] for key, title in titles.items()}
        return {key: n if key == "format_of" else [n] for key, n in numbers.items()}

    return reply


class Past:
    def recall(self, call):
        return {}
