"""Images that people attach. The text refers to one by its name, which its bytes decide."""

from typing import TypedDict


class AttachedImage(TypedDict):
    file_name: str  # as it was sent
    event: str  # the key of the message that it came with
    by: str
    owner: str  # that person's key, for `forget me`
    said: str  # in that message
    at: float
    position: int  # among that message's images


class ImageFile(TypedDict):
    base64: str
