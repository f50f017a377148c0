"""The two libraries that run a model: llama.cpp for GGUF files, and mistral.rs for safetensors."""

import json
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from agent.llm.embedded.machine import cores
from agent.llm.types import FINISHES, JsonSchema, ModelError, Piece, Request, Usage

# Passes a piece on, and says whether the rest of the reply is still wanted.
Send = Callable[[Piece], bool]

BATCH_TOKENS = 64  # llama.cpp reads this much of a prompt before it can be stopped
MOST_THREADS = 8  # with more, writing only waits for memory
# In mistral.rs, unquantised weights read prompts four times as fast, but take far more memory.
QUANTISE_ABOVE_BYTES = 2**30
# Left free to choose its own spacing, a small model can fill a whole reply with it.
_FIXED_SPACING = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class LlamaCpp:
    def __init__(self, file: Path, context_tokens: int) -> None:
        from xllamacpp import CommonParams, Server

        params = CommonParams()
        params.model.path = str(file.absolute())
        params.n_ctx = context_tokens
        params.n_batch = params.n_ubatch = BATCH_TOKENS
        params.cpuparams.n_threads = params.cpuparams_batch.n_threads = min(cores(), MOST_THREADS)
        params.cache_ram_mib = 0  # or up to 8 GB of earlier prompts are kept
        params.verbosity = 0
        # The library insists on listening. It gets a socket in a private folder, which then goes.
        params.hostnames = ["unused.sock"]
        with TemporaryDirectory() as folder, chdir(folder):
            self._server = Server(params)

    def generate(self, request: Request, send: Send) -> None:
        faults = []

        def stops(chunk: dict[str, Any]) -> bool:
            if "choices" not in chunk:
                faults.append(chunk.get("error", chunk))
                return True
            [choice], counts = chunk["choices"] or [{"delta": {}}], chunk.get("usage")
            usage = counts and Usage(
                request.model, counts["prompt_tokens"], counts["completion_tokens"]
            )
            text, reason = choice["delta"].get("content") or "", choice.get("finish_reason")
            return not send(Piece(text, FINISHES.get(reason), usage))

        self._server.handle_chat_completions(_body(request), stops)
        for fault in faults:
            raise _failure(str(fault), too_long="exceed_context_size" in str(fault))


class MistralRs:
    def __init__(self, folder: Path) -> None:
        from mistralrs import Runner, Which

        size = sum(weights.stat().st_size for weights in folder.glob("*.safetensors"))
        self._runner = Runner(
            Which.Plain(model_id=str(folder)),  # type: ignore[arg-type]  # its stubs are off
            in_situ_quant="Q8_0" if size > QUANTISE_ABOVE_BYTES else None,
            token_source="none",
        )

    def generate(self, request: Request, send: Send) -> None:
        from mistralrs import ChatCompletionRequest

        try:
            chunks: Any = self._runner.send_chat_completion_request(
                ChatCompletionRequest(
                    model="default",
                    messages=request.messages,
                    max_tokens=request.max_tokens,
                    temperature=request.temperature,
                    # Not DRY or repetition_penalty: they count the prompt too, and so spoil quotes.
                    frequency_penalty=request.frequency_penalty,
                    grammar=_guidance(request.schema) if request.schema else None,
                    grammar_type="json_schema" if request.schema else None,
                    enable_thinking=False,
                    stream=True,
                )
            )
            for chunk in chunks:
                [choice], counts = chunk.choices, chunk.usage
                usage = counts and Usage(
                    request.model, counts.prompt_tokens, counts.completion_tokens
                )
                if not send(
                    Piece(choice.delta.content or "", FINISHES.get(choice.finish_reason), usage)
                ):
                    return
        except ValueError as error:
            too_long = "sequence length is greater" in str(error)
            raise _failure(str(error), too_long=too_long) from None


def _body(request: Request) -> dict[str, Any]:
    body = {
        "messages": request.messages,
        "max_tokens": request.max_tokens,
        "temperature": request.temperature,
        "frequency_penalty": request.frequency_penalty or 0,
        "chat_template_kwargs": {"enable_thinking": False},
        "stream": True,
        "stream_options": {"include_usage": True},
        "return_progress": True,  # a chunk for each batch of the prompt, and so a chance to stop
    }
    if request.schema:
        body["grammar"] = f"%llguidance {{}}\nstart: %json {_guidance(request.schema)}"
    return body


def _guidance(schema: JsonSchema) -> str:
    return json.dumps(schema | {"x-guidance": _FIXED_SPACING})


def _failure(said: str, *, too_long: bool) -> ModelError:
    if too_long:
        return ModelError("too_long", "the model's context is too small")
    return ModelError("bad_request", "the embedded model failed", said=said)
