"""Runs the embedded chat model, one reply at a time, with the start of each prompt cached."""

import asyncio
import logging
import os
from collections.abc import AsyncGenerator, Callable
from pathlib import Path
from threading import Event

import ctranslate2
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from earmark.errors import Unavailable, cause_of
from earmark.models.chat import ChatRequest, CutShort, Speech, ToolCall
from earmark.models.local_chat.weights import CLOSES, OPENS
from earmark.runtime import BackgroundThread

log = logging.getLogger(__name__)

_MAX_TOKENS = 96
_TEMPERATURE, _TOP_K = 0.6, 20
# CTranslate2 drops cached prompts only with the model. At 0.4 MB a token, this is 500 MB.
_CACHED_TOKENS = 1200
# Below listening and speaking, and above the background steps.
_NICENESS = 5


class LocalChat:
    """A ChatModel that calls no functions."""

    def __init__(self, name: str, folder: Path, device: str) -> None:
        self.name = name
        self.caches = True
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        # Users' words must not become the template's marks.
        self._tokenizer.encode_special_tokens = True
        # It would imitate the prompt's elements, and seconds would go on words that are dropped.
        self._unspoken = [self._encode(mark) for mark in ("<", " <", "</")]
        self._cached: set[tuple[str, ...]] = set()
        # The generator's threads take the priority of the thread that makes it.
        self._thread = BackgroundThread("chat", _NICENESS)
        self._generator = self._thread.call(_load, folder, device)

    async def stream(self, request: ChatRequest) -> AsyncGenerator[str | Speech | ToolCall]:
        loop, stop = asyncio.get_running_loop(), Event()
        pieces: asyncio.Queue[str | None] = asyncio.Queue()

        def say(piece: str) -> None:
            loop.call_soon_threadsafe(pieces.put_nowait, piece)

        running = asyncio.ensure_future(self._thread.run(self._generate, request, say, stop))
        running.add_done_callback(lambda _: pieces.put_nowait(None))
        try:
            while (piece := await pieces.get()) is not None:
                yield piece
            ended = running.result()
        except (RuntimeError, ValueError) as error:
            raise Unavailable(f"The chat model {self.name} failed: {cause_of(error)}") from error
        finally:
            stop.set()
            running.cancel()
        if not ended:
            raise CutShort(self.name, "max_output_tokens")

    async def read_ahead(self, request: ChatRequest) -> None:
        """Cache all that the next prompt will share with this one, whose last message may grow."""
        tokens, stable = self._tokens(request)
        await self._thread.run(self._cache, tuple(tokens[: stable[-1]]))

    def close(self) -> None:
        self._thread.close()

    def _tokens(self, request: ChatRequest) -> tuple[list[str], list[int]]:
        """With the lengths that are worth caching: what rarely changes, and all but the turn."""
        tokens: list[str] = []
        stable = opened = 0
        for message in request.messages:
            tokens += [OPENS, *self._encode(f"{message['role']}\n")]
            opened, mark = len(tokens), request.stable_through
            text = str(message["content"])
            before, found, after = text.partition(mark) if mark else ("", "", text)
            if found:
                tokens += self._encode(before + found)
                stable = len(tokens)
            tokens += [*self._encode(after if found else text), CLOSES, *self._encode("\n")]
            stable = len(tokens) if message["role"] == "system" else stable
        tokens += [OPENS, *self._encode("assistant\n")]
        return tokens, [stable, max(stable, opened)] if self.caches else [0]

    def _encode(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).tokens)

    def _cache(self, prefix: tuple[str, ...]) -> None:
        if not prefix or prefix in self._cached:
            return
        if self._cached and len(prefix) + sum(map(len, self._cached)) > _CACHED_TOKENS:
            self._generator.unload_model()
            self._generator.load_model()
            self._cached.clear()
        self._generator.generate_batch([[OPENS]], max_length=1, static_prompt=list(prefix))
        self._cached.add(prefix)

    def _generate(self, request: ChatRequest, say: Callable[[str], None], stop: Event) -> bool:
        """Whether the model came to its own end."""
        tokens, stable = self._tokens(request)
        read = max((n for n in stable if tuple(tokens[:n]) in self._cached), default=stable[0])
        prefix, rest = tokens[:read], tokens[read:]
        self._cache(tuple(prefix))
        if stop.is_set():
            return True
        decoder, last = DecodeStream(skip_special_tokens=True), [""]

        def step(result: ctranslate2.GenerationStepResult) -> bool:
            last[0] = result.token
            if not stop.is_set() and (text := decoder.step(self._tokenizer, result.token_id)):
                say(text)
            return stop.is_set()

        warmth = _TEMPERATURE if request.temperature is None else request.temperature
        self._generator.generate_batch(
            [rest],
            static_prompt=prefix or None,
            include_prompt_in_result=False,
            max_length=min(request.max_tokens or _MAX_TOKENS, _MAX_TOKENS),
            sampling_topk=_TOP_K if warmth else 1,
            sampling_temperature=warmth or 1,
            repetition_penalty=1.1,
            suppress_sequences=self._unspoken,
            callback=step,
        )
        return last[0] == CLOSES


def _load(folder: Path, device: str) -> ctranslate2.Generator:
    def on(where: str) -> ctranslate2.Generator:
        threads = min(os.cpu_count() or 1, 8)
        generator = ctranslate2.Generator(str(folder), where, intra_threads=threads)
        # A GPU's missing libraries, too, show only at the first run.
        generator.generate_batch([[OPENS]], max_length=1)
        return generator

    if device == "cuda" or (device == "auto" and ctranslate2.get_cuda_device_count()):
        try:
            return on("cuda")
        except RuntimeError as error:
            if device == "cuda":
                raise Unavailable(f"The chat model cannot run on the GPU: {error}") from error
            log.warning("The chat model runs on the CPU, since the GPU failed: %s", error)
    return on("cpu")
