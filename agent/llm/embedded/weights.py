"""From the name of a model to its weights on this disk."""

import textwrap
from collections.abc import Iterable
from contextlib import suppress
from glob import escape
from pathlib import Path

from huggingface_hub import errors, list_repo_files, snapshot_download

from agent.llm.types import ModelError

_SAFETENSORS = [
    "config.json",
    "generation_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "chat_template.jinja",
    "model*.safetensors",
    "model.safetensors.index.json",
]
_QUANTISATIONS = ["q4_k_m", "q4_0", "q8_0", ""]  # in order of preference


def locate(model: str) -> Path:
    """A GGUF file, or a folder of safetensors. `owner/name:Q8_0` picks a repository's file."""
    path = Path(model).expanduser()
    if path.is_file():
        return path
    name, _, quantisation = model.partition(":")
    found = _weights_in(path) if path.is_dir() else _from_hub(name, quantisation)
    if not found:
        raise ModelError("no_such_model", f"{model} holds no safetensors or GGUF weights")
    return found


def gist(error: Exception) -> str:
    return textwrap.shorten(str(error).strip().partition("\n")[0], 120, placeholder=" …")


def _from_hub(name: str, quantisation: str) -> Path | None:
    try:
        with suppress(errors.LocalEntryNotFoundError):
            kept = snapshot_download(name, allow_patterns=_SAFETENSORS, local_files_only=True)
            if found := _weights_in(Path(kept), quantisation):
                return found
        if not quantisation:
            folder = Path(snapshot_download(name, allow_patterns=_SAFETENSORS))
            if any(folder.glob("*.safetensors")):
                return folder
        if not (first := _best_gguf(list_repo_files(name), quantisation)):
            return None
        parts = escape(first).replace("-00001-of-", "-*-of-")
        return Path(snapshot_download(name, allow_patterns=parts)) / first
    except (errors.HFValidationError, errors.RepositoryNotFoundError):
        detail = f"{name} is neither a file, a folder nor an open model on the Hugging Face hub"
        raise ModelError("no_such_model", detail) from None
    except Exception as error:  # of the network, the hub or the disk
        detail = f"{name} could not be downloaded: {gist(error)}"
        raise ModelError("no_such_model", detail) from None


def _weights_in(folder: Path, quantisation: str = "") -> Path | None:
    if not quantisation and any(folder.glob("*.safetensors")):
        return folder
    names = (str(path.relative_to(folder)) for path in folder.rglob("*.gguf"))
    best = _best_gguf(names, quantisation)
    return folder / best if best else None


def _best_gguf(names: Iterable[str], quantisation: str) -> str | None:
    """Of a file in several parts, the first. An `mmproj` file is for images."""
    files = sorted(name for name in names if name.endswith(".gguf") and "mmproj" not in name)
    wanted = [quantisation.lower()] if quantisation else _QUANTISATIONS
    return next((name for kind in wanted for name in files if kind in name.lower()), None)
