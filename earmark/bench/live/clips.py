"""Recordings to stream, and how far a transcript is from the truth."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.errors import InvalidInput
from earmark.models.audio import RATE, Audio
from earmark.pipeline.decoding import decode

_SUFFIXES = {".flac", ".wav", ".mp3", ".ogg", ".m4a", ".webm"}
_SPELLED_OUT = {"mr": "mister", "mrs": "missus", "dr": "doctor", "st": "saint"}


@dataclass(frozen=True)
class Recording:
    audio: Audio
    transcript: str | None
    name: str = ""

    @property
    def seconds(self) -> float:
        return len(self.audio) / RATE


def load(folder: Path, most: int | None = None) -> list[Recording]:
    """With `most`, that many, spread evenly over the folder."""
    paths = sorted(path for path in folder.rglob("*") if path.suffix.lower() in _SUFFIXES)
    if not paths:
        raise InvalidInput(f"{folder} holds no recordings ({', '.join(sorted(_SUFFIXES))})")
    if most and most < len(paths):
        paths = [paths[index * len(paths) // most] for index in range(most)]
    listings = [*folder.rglob("transcripts.tsv"), *folder.rglob("*.trans.txt")]
    lines = (line.split(maxsplit=1) for path in listings for line in path.read_text().splitlines())
    transcripts = {line[0]: line[1] for line in lines if len(line) == 2}
    beside = (path.with_suffix(".txt") for path in paths)
    transcripts |= {text.stem: text.read_text("utf-8") for text in beside if text.is_file()}
    return [Recording(_read(path), transcripts.get(path.stem), path.stem) for path in paths]


def _read(path: Path) -> Audio:
    with path.open("rb") as file:
        return np.concatenate(list(decode(file)))


def silence(seconds: float) -> Audio:
    return np.zeros(round(seconds * RATE), np.float32)


def word_error_rate(pairs: Iterable[tuple[str, str]]) -> float:
    """In percent, over (truth, transcript) pairs, ignoring letter case and punctuation."""
    split = [(_words(truth), _words(heard)) for truth, heard in pairs]
    return 100 * sum(_edits(*pair) for pair in split) / sum(len(truth) for truth, _ in split)


def _words(text: str) -> list[str]:
    words = re.findall(r"\w+(?:'\w+)?", text.lower().replace("’", "'"))
    return [_SPELLED_OUT.get(word, word) for word in words]


def _edits(truth: list[str], heard: list[str]) -> int:
    row = list(range(len(heard) + 1))
    for count, word in enumerate(truth, 1):
        above, row = row, [count]
        for index, other in enumerate(heard):
            row.append(min(above[index] + (word != other), above[index + 1] + 1, row[-1] + 1))
    return row[-1]
