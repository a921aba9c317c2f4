"""Sends out a reply's words and audio, and knows which of them a listener has heard."""

import asyncio
import re

import numpy as np
import soxr

from earmark.models.audio import Audio
from earmark.models.chat import Speech
from earmark.models.voice import Voice
from earmark.pipeline import events
from earmark.pipeline.formats import AudioFormat
from earmark.pipeline.options import ReplyOptions
from earmark.pipeline.reply.clauses import CHARACTERS_PER_S, Clauses, Phrase, speakable

_CHUNKS_PER_S = 5


class ReplyOutput:
    def __init__(
        self, options: ReplyOptions, language: str, voice: Voice | None, emit: events.Emit
    ) -> None:
        self.awaits_speech = False
        """Hold words back, to be spoken at the end if the writer's own audio never comes."""
        self._options = options
        self._language = language
        self._voice = voice if options.spoken else None
        self._emit = emit
        self._clauses = Clauses()
        self._said: list[tuple[str, float]] = []
        self._held = ""
        self._resampler: soxr.ResampleStream | None = None
        self._finished = False

    @property
    def text(self) -> str:
        return "".join(words for words, _ in self._said)

    async def say(self, text: str) -> None:
        if not text:
            return
        if self._resampler or not self._voice:
            await self._send(text, b"")
        elif self.awaits_speech:
            self._held += text
        else:
            clauses = self._clauses.push(text)
            for clause in clauses + (self._clauses.flush() if isinstance(text, Phrase) else []):
                await self._speak(clause, self._voice)

    async def play(self, speech: Speech) -> None:
        if not self._options.spoken:
            return
        if self._resampler is None:
            self._resampler = soxr.ResampleStream(speech.rate, self._options.format.rate, 1)
        audio = self._resampler.resample_chunk(AudioFormat("pcm", speech.rate).decode(speech.pcm))
        held, self._held = self._held, ""
        await self._send(held, self._encode(audio))

    async def finish(self) -> None:
        if self._resampler:
            rest = self._resampler.resample_chunk(np.zeros(0, np.float32), last=True)
            await self._send("", self._encode(rest))
        elif self._voice:
            for clause in [*self._clauses.push(self._held), *self._clauses.flush()]:
                await self._speak(clause, self._voice)
        self._finished = True

    def heard(self, played_ms: int) -> str:
        """The words whose audio had mostly been played by then."""
        left, words = played_ms / 1000, ""
        for clause, duration in self._timed():
            if left < duration:
                reached = len(clause) * left / duration
                ends = (
                    m.end() for m in re.finditer(r"\S+", clause) if sum(m.span()) / 2 <= reached
                )
                return (words + clause[: max(ends, default=0)]).strip()
            left, words = left - duration, words + clause
        return words.strip()

    def _timed(self) -> list[tuple[str, float]]:
        if self._resampler is None:
            return self._said
        seconds = sum(duration for _, duration in self._said)
        # A model's words run ahead of its audio, and nothing says by how much.
        expected = 0 if self._finished else len(self.text) / CHARACTERS_PER_S
        return [(self.text, max(seconds, expected))]

    async def _speak(self, clause: str, voice: Voice) -> None:
        await self._send(clause, await asyncio.to_thread(self._synthesise, clause, voice))

    async def _send(self, text: str, audio: bytes) -> None:
        audio_format = self._options.format
        self._said.append((text, len(audio) / (audio_format.rate * audio_format.width)))
        if text:
            await self._emit(events.ReplyText(text))
        step = audio_format.rate // _CHUNKS_PER_S * audio_format.width
        for offset in range(0, len(audio), step):
            await self._emit(events.ReplyAudio(audio[offset : offset + step]))

    def _encode(self, audio: Audio) -> bytes:
        return self._options.format.encode(audio, self._options.format.rate)

    def _synthesise(self, clause: str, voice: Voice) -> bytes:
        options, words = self._options, speakable(clause, self._language)
        # A comma keeps the voice from falling, as it would at the end of a sentence.
        words += "," * (clause[-1].isspace() and words[-1:].isalnum() and "\n" not in clause)
        return (
            options.format.encode(voice.speak(words, options.speed), voice.rate) if words else b""
        )
