"""Whisper on onnxruntime, for a CPU.

It keeps its weights packed between tokens, which CTranslate2 does only on Intel's processors, and
it lets several transcripts be weighed against one encoding of the audio.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from faster_whisper import decode_audio
from faster_whisper.feature_extractor import FeatureExtractor
from tokenizers import Tokenizer

from earmark.models.arrays import Floats
from earmark.models.audio import Audio
from earmark.models.runtime import open_session
from earmark.models.whisper import model
from earmark.models.whisper.model import Hypothesis

Tokens = tuple[int, ...]

_TAIL = "tail.npz"
_TAIL_AT = np.linspace(model.TAIL_STARTS, 1499, 128).astype(int)
# Each sampled state of the tail is attended to as if it were this many (`earmark bench spoken`).
_TAIL_WEIGHT = 5
_NEVER = -1e4
# A hypothesis this much less likely than the best is dropped, so clear speech costs one beam.
_BEAM_WIDTH = 3.0
_MOST_PROMPT_TOKENS = 200


class _Encoder:
    def __init__(self, folder: Path) -> None:
        bands = json.loads((folder / "config.json").read_text())["num_mel_bins"]
        self._features = FeatureExtractor(feature_size=bands)
        self._session = open_session(folder / "encoder.onnx", varying_sizes=True)
        self.outputs = [output.name for output in self._session.get_outputs()]

    def __call__(self, audio: Audio, window: int) -> dict[str, Floats]:
        padded = np.pad(audio[:window], (0, max(window - len(audio), 0)))
        results = self._session.run(None, {"mel": self._features(padded, padding=0)[None]})
        return dict(zip(self.outputs, results, strict=True))


def write_tail(folder: Path) -> None:
    """Encodes the full window once, so that loading the model need not."""
    encoded = _Encoder(folder)(decode_audio(str(model.TAIL_SPEECH)), model.FULL_WINDOW)
    del encoded["states"]
    np.savez(folder / _TAIL, allow_pickle=False, **{n: v[:, _TAIL_AT] for n, v in encoded.items()})


class OnnxWhisper:
    def __init__(self, folder: Path) -> None:
        self._encoder = _Encoder(folder)
        self.decoder = open_session(folder / "decoder.onnx", varying_sizes=True)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        with np.load(folder / _TAIL) as tail:
            self._tail = dict(tail)
        generation = json.loads((folder / "generation_config.json").read_text())
        known = generation.get("lang_to_id") or {}
        self.language_tokens = {token[2:-2]: id for token, id in known.items()}
        self.languages = list(self.language_tokens) or ["en"]
        self.end = self.token("endoftext")
        self.never_first = generation["begin_suppress_tokens"]
        size = json.loads((folder / "config.json").read_text())["vocab_size"]
        self.text_only = np.where(np.arange(size) > self.end, _NEVER, 0).astype(np.float32)
        self.text_only[generation["suppress_tokens"]] = _NEVER

    def token(self, name: str) -> int:
        return self.tokenizer.encode(f"<|{name}|>", add_special_tokens=False).ids[0]

    def tokens(self, text: str) -> Tokens:
        # A user's words must not be read as one of the model's own commands.
        plain = " " + text.replace("<|", " ")
        return tuple(self.tokenizer.encode(plain, add_special_tokens=False).ids) if text else ()

    def states(self, audio: Audio) -> Floats:
        return self._encoder(audio, len(audio))["states"]

    def encode(self, audio: Audio) -> "_EncodedAudio":
        encoded = self._encoder(audio, model.window_for(audio))
        length = encoded["states"].shape[1]
        first = int(np.searchsorted(_TAIL_AT, length))
        feed = {
            name: np.concatenate([encoded[name], tail[:, first:]], axis=1)
            for name, tail in self._tail.items()
        }
        bias = np.repeat([0, np.log(_TAIL_WEIGHT)], [length, len(_TAIL_AT) - first])
        return _EncodedAudio(self, feed, bias.astype(np.float32), len(audio))


class _EncodedAudio:
    def __init__(
        self, whisper: OnnxWhisper, audio: dict[str, Floats], bias: Floats, samples: int
    ) -> None:
        self._whisper = whisper
        self._audio = audio
        self._bias = bias
        self._samples = samples
        self._tree = _TokenTree(whisper, audio, bias, whisper.text_only)

    def languages(self) -> Mapping[str, float]:
        whisper = self._whisper
        allowed = np.full_like(whisper.text_only, _NEVER)
        allowed[list(whisper.language_tokens.values())] = 0
        tree = _TokenTree(whisper, self._audio, self._bias, allowed)
        (after,) = tree.next([(whisper.token("startoftranscript"),)])
        return {code: float(np.exp(after[id])) for code, id in whisper.language_tokens.items()}

    def decode(self, language: str, prompt: str) -> list[Hypothesis]:
        """A beam search."""
        whisper, start = self._whisper, self._start(language, prompt)
        growing: list[tuple[float, Tokens]] = [(0.0, start)]
        ended: list[tuple[float, Tokens]] = []
        for step in range(model.most_tokens(self._samples, language)):
            longer = []
            for (so_far, tokens), after in zip(
                growing, self._tree.next([tokens for _, tokens in growing]), strict=True
            ):
                if step == 0:
                    after = after.copy()
                    after[whisper.never_first] = _NEVER
                likely = np.flatnonzero(after >= after.max() - _BEAM_WIDTH)
                likely = likely[np.argsort(after[likely])[-model.BEAM_SIZE :]]
                longer += [(so_far + float(after[id]), (*tokens, int(id))) for id in likely]
            least = max(longer + ended)[0] - _BEAM_WIDTH
            kept = [each for each in sorted(longer)[-model.BEAM_SIZE :] if each[0] >= least]
            ended += [each for each in kept if each[1][-1] == whisper.end]
            if not (growing := [each for each in kept if each[1][-1] != whisper.end]):
                break
        return [
            model.hypothesis(whisper.tokenizer.decode(said), likelihood, len(said))
            for likelihood, tokens in sorted(ended or growing, reverse=True)
            if (said := tokens[len(start) :])
        ]

    def likelihoods(
        self, texts: Sequence[str], language: str, prompt: str, *, ended: bool = True
    ) -> list[float]:
        whisper, start = self._whisper, self._start(language, prompt)
        wholes = [(*start, *whisper.tokens(text), *[whisper.end] * ended) for text in texts]
        steps = [[(each[:at], each[at]) for at in range(len(start), len(each))] for each in wholes]
        before = [tokens for text in steps for tokens, _ in text]
        after = dict(zip(before, self._tree.next(before), strict=True))
        return [sum(float(after[tokens][id]) for tokens, id in text) for text in steps]

    def token_count(self, word: str) -> int:
        return len(self._whisper.tokens(word))

    def _start(self, language: str, prompt: str) -> Tokens:
        whisper = self._whisper
        task = [language, "transcribe"] if whisper.language_tokens else []
        start = tuple(map(whisper.token, ["startoftranscript", *task, "notimestamps"]))
        if not prompt:
            return start
        earlier = whisper.tokens(prompt)[-_MOST_PROMPT_TOKENS:]
        return (whisper.token("startofprev"), *earlier, *start)


class _TokenTree:
    """Runs the decoder over token sequences, and over each beginning that they share only once."""

    def __init__(
        self, whisper: OnnxWhisper, audio: dict[str, Floats], audio_bias: Floats, token_bias: Floats
    ) -> None:
        self._decoder = whisper.decoder
        self._feed = {**audio, "audio_bias": audio_bias, "token_bias": token_bias}
        self._cache = {name.replace("audio", "text"): value[:, :0] for name, value in audio.items()}
        self._rows: dict[Tokens, list[int]] = {(): []}
        """Where in the cache each token of a sequence is."""
        self._size = 0
        self._next: dict[Tokens, Floats] = {}

    def next(self, sequences: Sequence[Tokens]) -> list[Floats]:
        """For each sequence, the log probability of every token that might follow it."""
        if wanted := [each for each in dict.fromkeys(sequences) if each not in self._next]:
            new: list[Tokens] = []
            for tokens in wanted:
                known = len(tokens) - 1
                while tokens[:known] not in self._rows:
                    known -= 1
                for length in range(known + 1, len(tokens) + 1):
                    row = self._size + len(new)
                    self._rows[tokens[:length]] = [*self._rows[tokens[: length - 1]], row]
                    new.append(tokens[:length])
            self._next.update(zip(wanted, self._run(new, wanted), strict=True))
        return [self._next[each] for each in sequences]

    def _run(self, new: list[Tokens], wanted: list[Tokens]) -> Floats:
        mask = np.full((len(new), self._size + len(new)), _NEVER, np.float32)
        for row, tokens in zip(mask, new, strict=True):
            row[self._rows[tokens]] = 0
        numbers = {
            "tokens": [tokens[-1] for tokens in new],
            "positions": [len(tokens) - 1 for tokens in new],
            "wanted": [self._rows[tokens][-1] - self._size for tokens in wanted],
        }
        feed = {name: np.array(values, np.int64) for name, values in numbers.items()}
        after, *grown = self._decoder.run(None, {**self._feed, **self._cache, **feed, "mask": mask})
        self._cache = dict(zip(self._cache, grown, strict=True))
        self._size += len(new)
        return np.asarray(after)
