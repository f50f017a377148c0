"""Token counts without a tokenizer, which would differ from model to model anyway."""

import math
import re

MESSAGE_TOKENS = 8  # what a chat template puts around a message
# Short words are one token; digits, punctuation and indents are at most one each.
_ASCII_TOKEN = re.compile(r"[A-Za-z]{1,7}|[!-~\n\t]| {2,8}")


def estimate_tokens(text: str) -> int:
    """A count that errs a little high."""
    # Tokenizers work on bytes: about 1.5 tokens for a Chinese character, 1 for an accented letter.
    other_bytes = len(text.encode(errors="replace")) - len(text.encode("ascii", "ignore"))
    return len(_ASCII_TOKEN.findall(text)) + math.ceil(other_bytes / 2)


def size_of(messages: list[dict[str, str]]) -> int:
    return sum(estimate_tokens(message["content"]) + MESSAGE_TOKENS for message in messages)
