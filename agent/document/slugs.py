"""The last part of a post's address."""

import unicodedata

import regex


def slug_of(text: str, longest: int | None = None) -> str:
    """Letters and digits in lower case, with hyphens between words. Latin loses its accents."""
    apart = unicodedata.normalize("NFKD", text).casefold()
    bare = unicodedata.normalize("NFC", regex.sub(r"['’]|(?<=\p{Latin})\p{M}+", "", apart))
    slug = "-".join(regex.findall(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*", bare))
    if longest is None or len(slug) <= longest:
        return slug
    return slug[: longest + 1].rpartition("-")[0] or slug[:longest]  # whole words, if any fit
