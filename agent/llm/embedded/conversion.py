"""Turning SmolLM2's safetensors into the quantised GGUF file that llama.cpp reads."""

import json
import sys
from hashlib import sha256
from pathlib import Path
from typing import Any

import gguf
from filelock import FileLock
from gguf import GGMLQuantizationType as Kind
from gguf.utility import LocalTensor, SafetensorsLocal
from huggingface_hub import cached_assets_path
from numpy.typing import NDArray

# The smaller models are fast enough at 8 bits, and have no quality to spare.
FOUR_BITS_ABOVE_BYTES = 2**31
_STORED_AS = {"F32": Kind.F32, "F16": Kind.F16, "BF16": Kind.BF16}
_PRE_TOKENIZERS = ["Digits", "ByteLevel"]


def is_smollm2(folder: Path) -> bool:
    """Whether it is laid out as SmolLM2 is, as that model's fine-tunes are too."""
    try:
        config, tokenizer = _json(folder / "config.json"), _json(folder / "tokenizer.json")
        steps = [step["type"] for step in tokenizer["pre_tokenizer"]["pretokenizers"]]
    except (OSError, ValueError, KeyError, TypeError):
        return False
    extras = ("rope_scaling", "attention_bias", "mlp_bias", "quantization_config")
    return (
        config.get("model_type") == "llama"
        and "rope_theta" in config
        and not any(map(config.get, extras))
        and steps == _PRE_TOKENIZERS
    )


def converted(folder: Path) -> Path:
    """The GGUF file for a folder. It is made once, and kept beside the hub's cache."""
    files = sorted(path for path in folder.resolve().iterdir() if path.is_file())
    stamps = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    name = sha256(repr(stamps).encode()).hexdigest()[:16]
    target = cached_assets_path("copydesk", "models", "gguf") / f"{name}.gguf"
    if not target.exists():
        with FileLock(target.with_suffix(".lock")):
            if not target.exists():  # unless another process has made it meanwhile
                print("Preparing the model. This happens once.", file=sys.stderr)
                size = sum(path.stat().st_size for path in folder.glob("*.safetensors"))
                part = target.with_suffix(".part")
                convert(folder, part, Kind.Q4_0 if size > FOUR_BITS_ABOVE_BYTES else Kind.Q8_0)
                part.replace(target)
    return target


def convert(folder: Path, target: Path, kind: Kind) -> None:
    config = _json(folder / "config.json")
    writer = gguf.GGUFWriter(target, "llama")
    _add_shape(writer, config)
    _add_tokenizer(writer, folder, config["vocab_size"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    rotated = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    for path in sorted(folder.glob("*.safetensors")):
        for key, tensor in SafetensorsLocal(path).tensors.items():
            name = names.get_name(key.removesuffix(".weight")) or key
            weights = _floats(tensor)
            if heads := rotated.get(name.rpartition(".")[2]):
                weights = _paired(weights, heads)
            # Norms stay exact, and the embeddings, which also choose the next token, nearly so.
            own = Kind.F32 if weights.ndim == 1 else kind if name.startswith("blk.") else Kind.Q8_0
            writer.add_tensor(f"{name}.weight", gguf.quantize(weights, own), raw_dtype=own)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, size: int) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    tokens = [(f"[PAD{number}]", gguf.TokenType.UNUSED) for number in range(size)]
    for text, number in tokenizer["model"]["vocab"].items():
        tokens[number] = text, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        role = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]] = added["content"], role
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([text for text, _ in tokens])
    writer.add_token_types([role for _, role in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _floats(tensor: LocalTensor) -> NDArray[Any]:
    return gguf.dequantize(tensor.mmap_bytes(), _STORED_AS[tensor.dtype]).reshape(tensor.shape)


def _paired(weights: NDArray[Any], heads: int) -> NDArray[Any]:
    """Transformers rotates row i of a head with row i + half; llama.cpp, with the next row."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, -1, columns).swapaxes(1, 2).reshape(rows, columns)


def _json(path: Path) -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads(path.read_bytes())
    return loaded
