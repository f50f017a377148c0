"""The embedded model's process: `python -m agent.llm.engine MODEL`.

It reads a Request from each line of stdin, and writes JSON lines to stdout: a Piece, an error, or
`{}` when it is ready for the next request. It ends with its input, so it never outlives the bot.
"""

import json
import os
import sys
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agent.llm.types import FINISHES, ModelError, Piece, Request, Usage

if TYPE_CHECKING:
    from mistralrs import Runner

_FILES = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "model*.safetensors",
    "model.safetensors.index.json",
]
# Unquantised weights read prompts four times as fast, but take far more memory.
_QUANTISE_ABOVE_BYTES = 2**30
# Left free to choose its own spacing, a small model can fill a whole reply with it.
_FIXED_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


def serve(model: str) -> Iterator[dict[str, Any]]:
    try:
        runner = _load(model)
        yield {}
        for line in sys.stdin:
            yield from map(asdict, _generate(runner, Request(**json.loads(line))))
            yield {}
    except ModelError as error:
        yield {"cause": error.cause, "detail": error.detail, "said": error.said}


def _load(model: str) -> "Runner":
    try:
        from mistralrs import Runner, Which

        folder = _folder(model)
    except ImportError:
        detail = "the embedded model needs Copydesk's `local` extra: install it, or set a model key"
        raise ModelError("no_such_model", detail) from None
    size = sum(weights.stat().st_size for weights in folder.glob("*.safetensors"))
    if not size:
        raise ModelError("no_such_model", f"{model} holds no safetensors weights")
    try:
        return Runner(
            Which.Plain(model_id=str(folder)),  # type: ignore[arg-type]  # its stubs are off
            in_situ_quant="Q8_0" if size > _QUANTISE_ABOVE_BYTES else None,
            token_source="none",
        )
    except ValueError as error:
        raise ModelError("no_such_model", f"{model} did not load: {_gist(error)}") from None


def _folder(model: str) -> Path:
    from huggingface_hub import errors, snapshot_download

    if (folder := Path(model).expanduser()).is_dir():
        return folder
    try:
        with suppress(errors.LocalEntryNotFoundError):
            return Path(snapshot_download(model, allow_patterns=_FILES, local_files_only=True))
        return Path(snapshot_download(model, allow_patterns=_FILES))
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        detail = f"{model} is neither a folder nor an open model on the Hugging Face hub"
        raise ModelError("no_such_model", detail) from None
    except Exception as error:  # of the network, the hub or the disk
        detail = f"{model} could not be downloaded: {_gist(error)}"
        raise ModelError("no_such_model", detail) from None


def _generate(runner: "Runner", request: Request) -> Iterator[Piece]:
    from mistralrs import ChatCompletionRequest

    grammar = request.schema and json.dumps(request.schema | {"x-guidance": _FIXED_SPACING})
    try:
        chunks: Any = runner.send_chat_completion_request(
            ChatCompletionRequest(
                model="default",
                messages=request.messages,
                max_tokens=request.max_tokens,
                temperature=request.temperature,
                # Not DRY or repetition_penalty: they count the prompt too, and so spoil quotes.
                frequency_penalty=request.frequency_penalty,
                grammar=grammar or None,
                grammar_type="json_schema" if grammar else None,
                enable_thinking=False,
                stream=True,
            )
        )
        for chunk in chunks:
            [choice], counts = chunk.choices, chunk.usage
            yield Piece(
                choice.delta.content or "",
                FINISHES.get(choice.finish_reason),
                counts and Usage(request.model, counts.prompt_tokens, counts.completion_tokens),
            )
    except ValueError as error:
        if "sequence length is greater" in str(error):
            raise ModelError("too_long", "the model's context is too small") from None
        raise ModelError("bad_request", "the embedded model failed", said=str(error)) from None


def _gist(error: Exception) -> str:
    return textwrap.shorten(str(error).strip().partition("\n")[0], 120, placeholder=" …")


if __name__ == "__main__":
    # mistralrs logs to stdout, so the replies get that pipe to themselves.
    with suppress(BrokenPipeError), os.fdopen(os.dup(1), "w") as replies:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        for message in serve(sys.argv[1]):
            print(json.dumps(message), file=replies, flush=True)
