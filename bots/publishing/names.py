"""Names made from an article, safe in a path, a branch, an address or a search."""

import hashlib
import json
import unicodedata
from dataclasses import asdict
from pathlib import PurePosixPath

import regex

from bots.publishing.destination import Image, Post

SLUG_BYTES = 150  # Ghost takes 191 characters, and a file system 255 bytes


def digest(*values: object) -> str:
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def marker(key: str) -> str:
    """By this a post is known to be ours. It is public, so it hides the key's channel."""
    return f"copydesk-{digest(key)}"


def revision(post: Post) -> str:
    images = [(image_name(image), image.name, image.alt) for image in post.images]
    return digest(asdict(post) | {"images": images, "front_matter": repr(post.front_matter)})


def slug_of(post: Post) -> str:
    return _slug(post.slug) or _slug(post.title) or marker(post.key)


def image_name(image: Image) -> str:
    """The same bytes get the same name, by which an earlier upload is found."""
    path = PurePosixPath(image.name.lower())
    stem = "-".join(regex.findall(r"[a-z0-9]+", path.stem))[:40].strip("-") or "image"
    suffix = path.suffix if regex.fullmatch(r"\.[a-z]{3,4}", path.suffix) else ""
    return f"{stem}-{hashlib.sha256(image.data).hexdigest()[:16]}{suffix}"


def _slug(text: str) -> str:
    words = regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*", unicodedata.normalize("NFKC", text))
    return "-".join(words).lower().encode()[:SLUG_BYTES].decode(errors="ignore").strip("-")
