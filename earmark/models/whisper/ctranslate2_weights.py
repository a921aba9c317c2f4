"""Writes a Transformers checkpoint of Whisper in CTranslate2's format, with no torch."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

_TIMESTAMP_STEP_S = 0.02


def write_model(source: Path, into: Path) -> None:
    config = json.loads((source / "config.json").read_text())
    generation = json.loads((source / "generation_config.json").read_text())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _Weights(source / "model.safetensors").fill(spec)

    ids = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)
    # Older tokenizers leave the timestamp tokens out.
    steps = range(config["vocab_size"] - len(tokens))
    spec.register_vocabulary(tokens + [f"<|{step * _TIMESTAMP_STEP_S:.2f}|>" for step in steps])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.alignment_heads = generation.get("alignment_heads", [])
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(into))


class _Weights:
    """Copies a Transformers checkpoint into a CTranslate2 specification."""

    def __init__(self, path: Path) -> None:
        self._arrays = load_file(path)

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        for side in ("encoder", "decoder"):
            stack = getattr(spec, side)
            stack.position_encodings.encodings = self._get(f"{side}.embed_positions.weight")
            self._norm(stack.layer_norm, f"{side}.layer_norm")
            for index, layer in enumerate(stack.layer):
                self._layer(layer, f"{side}.layers.{index}")
                if side == "decoder":
                    name = f"decoder.layers.{index}.encoder_attn"
                    self._attention(layer.attention, name, ["q", "kv"])
        spec.decoder.embeddings.weight = self._get("decoder.embed_tokens.weight")
        spec.decoder.projection.weight = spec.decoder.embeddings.weight

    def _layer(self, layer: Any, name: str) -> None:
        self._attention(layer.self_attention, f"{name}.self_attn", ["qkv"])
        self._linear(layer.ffn.linear_0, f"{name}.fc1")
        self._linear(layer.ffn.linear_1, f"{name}.fc2")
        self._norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")

    def _attention(self, attention: Any, name: str, fused: list[str]) -> None:
        for linear, parts in zip(attention.linear, [*fused, ["out"]], strict=True):
            self._linear(linear, *(f"{name}.{part}_proj" for part in parts))
        self._norm(attention.layer_norm, f"{name}_layer_norm")

    def _linear(self, linear: Any, *names: str) -> None:
        weights = [self._get(f"{name}.weight") for name in names]
        biases = [
            # Whisper's key projections have no bias.
            np.zeros(len(weight), np.float32) if "k_proj" in name else self._get(f"{name}.bias")
            for name, weight in zip(names, weights, strict=True)
        ]
        linear.weight, linear.bias = np.concatenate(weights), np.concatenate(biases)

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _get(self, name: str) -> NDArray[np.float32]:
        return self._arrays[f"model.{name}"].astype(np.float32)
