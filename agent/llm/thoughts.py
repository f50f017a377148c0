"""Thoughts that a server leaves in a reply's text, in the markup of the model's chat template.

They always come first. Anywhere else, the same tags are words of the article.
"""

import re

from agent.document.markdown import unclosed_fence

_BLOCKS = {
    **{f"<{tag}>": f"</{tag}>" for tag in ("think", "thinking", "thought", "reasoning")},
    **{f"<{maker}:think>": f"</{maker}:think>" for maker in ("seed", "mm")},
    "<|START_THINKING|>": "<|END_THINKING|>",  # Command
    "<|begin_of_thought|>": "<|end_of_thought|>",  # OpenThinker
    "[THINK]": "[/THINK]",  # Magistral
    "◁think▷": "◁/think▷",  # Kimi
    "<|channel>thought": "<channel|>",  # Gemma
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",  # gpt-oss
}
# Some templates then wrap the reply itself.
_WRAPPED = re.compile(
    r"\s*(?:<answer>|<\|START_RESPONSE\|>|<\|begin_of_solution\|>)(.*?)"
    r"(?:(?:</answer>|<\|END_RESPONSE\|>|<\|end_of_solution\|>)\s*)?",
    re.DOTALL,
)
_OPENING = re.compile(rf"[\s\ufeff]*({'|'.join(map(re.escape, _BLOCKS))})")
_END = r"(?:</(?:\w+:)?think>|\[/THINK\])"
# Some chat templates open the block themselves, so that the reply holds only its end.
_LONE_END = re.compile(rf"^{_END}|(?<=[.!?。！？])(?:{_END}(?=\S)| ?{_END}(?=\n))", re.MULTILINE)


def without_thoughts(text: str, *, cut_off: bool = False) -> str:
    whole, text = text, text[lone_end(text) :]
    while opening := _OPENING.match(text):
        rest = text[opening.end() :]
        end = re.search(rf"(?<!`){re.escape(_BLOCKS[opening[1]])}", rest)
        after = rest[end.end() :] if end else ""
        # With a space after each, the tags are words: "<think> and </think> mark thoughts."
        is_sentence = end and rest[: end.start()].rstrip(" ").endswith(tuple(".!?。！？\n"))
        is_spaced = rest.startswith(" ") and (after.startswith(" ") if end else not cut_off)
        if is_spaced and not is_sentence:
            break
        text = after
    wrapped = text != whole and _WRAPPED.fullmatch(text)
    return wrapped[1] if wrapped else text


def lone_end(text: str) -> int:
    """Where thoughts end that had no opening tag, or 0."""
    end = _LONE_END.search(text)
    if end is None:
        return 0
    before = text[: end.start()]
    is_opened = any(opening in before for opening in _BLOCKS if "think" in opening.lower())
    is_quoted = is_opened or unclosed_fence(before) is not None or before.startswith(("{", "#"))
    return 0 if is_quoted else end.end()
