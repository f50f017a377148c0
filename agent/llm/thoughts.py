"""Thoughts that a server leaves in a reply's text, in the markup of the model's chat template.

They always come first. Anywhere else, the same tags are words of the article.
"""

import re

from agent.document.markdown import unclosed_fence

_BLOCKS = {
    **{f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "thought", "reasoning")},
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",  # Magistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
}
_OPENING = re.compile(rf"\s*({'|'.join(map(re.escape, _BLOCKS))})")
# Some chat templates open the block themselves, so that the reply holds only its end.
_LONE_END = re.compile(r"^</think>|(?<=[.!?。！？])</think>(?=\S|\n)", re.MULTILINE)


def without_thoughts(text: str, *, cut_off: bool = False) -> str:
    text = text[lone_end(text) :]
    while opening := _OPENING.match(text):
        rest = text[opening.end() :]
        end = re.search(rf"(?<!`){re.escape(_BLOCKS[opening[1]])}", rest)
        after = rest[end.end() :] if end else ""
        # With a space after each, the tags are words: "<think> and </think> mark thoughts."
        if rest.startswith(" ") and (after.startswith(" ") if end else not cut_off):
            break
        text = after
    return text


def lone_end(text: str) -> int:
    """Where thoughts end that had no opening tag, or 0."""
    end = _LONE_END.search(text)
    if end is None:
        return 0
    before = text[: end.start()]
    is_quoted = (
        "<think>" in before or unclosed_fence(before) is not None or before.startswith(("{", "#"))
    )
    return 0 if is_quoted else end.end()
