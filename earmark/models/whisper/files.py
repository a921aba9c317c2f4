"""Fetches a Whisper model, and converts it for the engine that suits this machine."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import ctranslate2

from earmark import heap
from earmark.errors import Unavailable
from earmark.models.hub import ModelCache, download, list_files
from earmark.models.whisper.ctranslate2_engine import CTranslate2Whisper
from earmark.models.whisper.ctranslate2_weights import write_model
from earmark.models.whisper.model import Whisper
from earmark.models.whisper.onnx_engine import OnnxWhisper, write_tail

Convert = Callable[[Path, Path], None]

_READY = "model.bin"
_WEIGHTS = "model.safetensors"
_CARRIED = ("tokenizer.json", "preprocessor_config.json")
_CONFIGS = ("config.json", "generation_config.json")
_SOURCE = (_WEIGHTS, *_CONFIGS, *_CARRIED)


@dataclass(frozen=True)
class WhisperFiles:
    """A model that is on disk, and that any process can load."""

    folder: Path
    device: str

    def load(self, lanes: int = 1) -> Whisper:
        if (self.folder / _READY).is_file():
            return CTranslate2Whisper(self.folder, self.device, lanes)
        whisper = OnnxWhisper(self.folder)
        heap.trim()
        return whisper


def fetch_whisper(name: str, cache: ModelCache, device: str) -> WhisperFiles:
    """`name` is a hub name or a folder, of a Transformers or a CTranslate2 model."""
    if device == "cuda" or (device == "auto" and ctranslate2.get_cuda_device_count()):
        return WhisperFiles(ctranslate2_folder(name, cache), device)
    return WhisperFiles(_folder(name, cache, "-onnx", _to_onnx), "cpu")


def ctranslate2_folder(name: str, cache: ModelCache) -> Path:
    return _folder(name, cache, "", _to_ctranslate2)


def _folder(name: str, cache: ModelCache, suffix: str, convert: Convert) -> Path:
    local = Path(name).expanduser()
    if (local / _READY).is_file():
        _require(local, ["tokenizer.json"])
        return local
    if local.is_dir():
        _require(local, _SOURCE)
        version = f"{local.resolve().name}-{(local / _WEIGHTS).stat().st_mtime_ns}"
        return cache.ensure(version + suffix, lambda into: convert(local, into))
    return cache.ensure(name + suffix, lambda into: _fetch(name, into, convert))


def _require(folder: Path, files: Sequence[str]) -> None:
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise Unavailable(f"{folder} is not a whole Whisper model: it lacks {', '.join(missing)}")


def _fetch(repo: str, into: Path, convert: Convert) -> None:
    files = list_files(repo)
    if _READY in files:
        download(repo, [file for file in files if file.endswith((".bin", ".json", ".txt"))], into)
    elif set(_SOURCE) <= set(files):
        download(repo, _SOURCE, into / "source")
        convert(into / "source", into)
        shutil.rmtree(into / "source")
    else:
        raise Unavailable(f"{repo} is not a Whisper model in CTranslate2 or safetensors form")


def _to_onnx(source: Path, into: Path) -> None:
    from earmark.models.whisper.onnx_graphs import write_graphs

    write_graphs(source, into)
    for file in (*_CONFIGS, *_CARRIED):
        shutil.copyfile(source / file, into / file)
    write_tail(into)
    heap.trim()


def _to_ctranslate2(source: Path, into: Path) -> None:
    write_model(source, into)
    for file in _CARRIED:
        shutil.copyfile(source / file, into / file)
