"""A comment in a file. It imports nothing of the Store, so that a reader starts quickly."""

from typing import TypedDict


class Comment(TypedDict):
    author: str
    text: str
    anchor: str  # the text that it is attached to, without markup; empty if there is none
