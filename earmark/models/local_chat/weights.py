"""Fetches a Llama-shaped chat model, and converts it to 8 bits one layer at a time."""

import json
import logging
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  Teaches NumPy the checkpoint's bfloat16.
import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderModelSpec
from safetensors import safe_open
from tokenizers import Tokenizer

from earmark.errors import Unavailable
from earmark.models.arrays import Floats
from earmark.models.encoder import fingerprint
from earmark.models.hub import ModelCache, download, file_sizes
from earmark.models.local_chat.smoothing import SAMPLE, Block, Smoother

log = logging.getLogger(__name__)

OPENS, CLOSES = "<|im_start|>", "<|im_end|>"
# Seven bits. Eight overflow on processors without VNNI.
_LARGEST = 63
_FORM = "smooth-int8"
_SMALL_FILES = ["config.json", "tokenizer.json"]


def fetch_chat_model(name: str, cache: ModelCache) -> Path:
    """The folder of the converted model. `name` is on the hub, or a folder."""
    local = Path(name).expanduser()
    if local.is_dir():
        weights = sorted(local.glob("*.safetensors"))
        if not weights or not all((local / file).is_file() for file in _SMALL_FILES):
            raise Unavailable(f"{local} needs safetensors weights, {' and '.join(_SMALL_FILES)}.")
        key = f"chat-{fingerprint(weights[0])}-{_FORM}"
        return cache.ensure(key, lambda into: _convert(local, into))

    def build(into: Path) -> None:
        source = into / "source"
        download(name, _SMALL_FILES, source)
        _config(source, name)
        sizes = file_sizes(name)
        if not sizes:
            raise Unavailable(f"{name} has no safetensors weights.")
        total = sum(sizes.values()) / 1e9
        log.info("%s is %.1f GB to fetch, and takes half of that once converted", name, total)
        download(name, list(sizes), source)
        log.info("Converting %s", name)
        _convert(source, into)
        shutil.rmtree(source)

    return cache.ensure(f"{name}-{_FORM}", build)


def _config(folder: Path, name: str) -> dict[str, Any]:
    config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
    plain = not (config.get("rope_scaling") or config.get("attention_bias"))
    chat_ml = CLOSES.encode() in (folder / "tokenizer.json").read_bytes()
    if config.get("model_type") != "llama" or not (plain and chat_ml):
        raise Unavailable(
            f"EARMARK_CHAT_MODEL is {name}. It must have SmolLM2's shape: a Llama with no rope "
            "scaling, that chats in ChatML. Serve any other model behind EARMARK_LLM_BASE_URL."
        )
    return config


class _Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.files: dict[str, Path] = {}
        for file in folder.glob("*.safetensors"):
            with safe_open(file, "numpy") as weights:
                self.files |= dict.fromkeys(weights.keys(), file)

    def __call__(self, *names: str) -> Floats:
        """Stacked. The file is opened for each, since an open one counts as memory."""
        parts = []
        for name in (f"{name}.weight" for name in names):
            with safe_open(self.files[name], "numpy") as weights:
                parts.append(weights.get_tensor(name))
        return np.concatenate(parts).astype(np.float32)


def _convert(source: Path, into: Path) -> None:
    config, read = _config(source, str(source)), _Checkpoint(source)
    heads, shared_heads = config["num_attention_heads"], config["num_key_value_heads"]
    spec = TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        heads,
        num_heads_kv=shared_heads if shared_heads != heads else None,
        activation=Activation.SWISH,
        ffn_glu=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=config["rope_theta"],
    )
    decoder = spec.decoder
    decoder.scale_embeddings = False
    sample = "".join(f"{OPENS}{message}{CLOSES}\n" for message in SAMPLE)
    embeddings = read("model.embed_tokens")
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json"))
    smoother = Smoother(embeddings[tokenizer.encode(sample).ids], config)
    _set(decoder.embeddings, embeddings)
    del embeddings
    for number, layer in enumerate(decoder.layer):
        block = _block(read, f"model.layers.{number}")
        smoother.smooth(block)
        layer.self_attention.layer_norm.gamma = block.attention_norm
        layer.ffn.layer_norm.gamma = block.feed_norm
        _set(layer.self_attention.linear[0], block.query_key_value)
        _set(layer.self_attention.linear[1], block.mix)
        _set(layer.ffn.linear_0, block.gate)
        _set(layer.ffn.linear_0_noact, block.up)
        _set(layer.ffn.linear_1, block.down)
    decoder.layer_norm.gamma = read("model.norm")
    projection = read("lm_head" if "lm_head.weight" in read.files else "model.embed_tokens")
    smoother.before(decoder.layer_norm.gamma, projection)
    _set(decoder.projection, projection)
    ids = tokenizer.get_vocab()
    spec.register_vocabulary(sorted(ids, key=ids.__getitem__))
    spec.config.bos_token, spec.config.eos_token, spec.config.unk_token = OPENS, CLOSES, CLOSES
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.validate()
    spec.optimize()
    spec.save(str(into))
    shutil.copy(source / "tokenizer.json", into)


def _block(read: _Checkpoint, at: str) -> Block:
    return Block(
        read(f"{at}.input_layernorm"),
        read(*(f"{at}.self_attn.{part}_proj" for part in "qkv")),
        read(f"{at}.self_attn.o_proj"),
        read(f"{at}.post_attention_layernorm"),
        *(read(f"{at}.mlp.{part}_proj") for part in ("gate", "up", "down")),
    )


def _set(layer: Any, matrix: Floats) -> None:
    """In CTranslate2's int8: each row has its own scale. `matrix` is overwritten."""
    scale = _LARGEST / np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)), 1e-12)
    matrix *= scale[:, None]
    layer.weight = np.rint(matrix, out=matrix).astype(np.int8)
    layer.weight_scale = scale.astype(np.float32)
