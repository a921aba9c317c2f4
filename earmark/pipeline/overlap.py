"""Speech over a reply: an interruption, or a backchannel, a cough or the reply's own echo?

Clients stop playing as soon as they are told that speech has started, so nothing is reported
until it is judged an interruption.
"""

import asyncio
import math
import re
from difflib import SequenceMatcher
from functools import partial
from typing import Literal

from earmark.models.audio import Audio
from earmark.models.vad import FRAME
from earmark.pipeline.audio_buffer import AudioBuffer
from earmark.pipeline.echo import ends_in_echo, voice_over, without_echo
from earmark.pipeline.perception import Perception
from earmark.pipeline.playback import Playback
from earmark.pipeline.turn_machine import Started, frames
from earmark.text import bare_words

Verdict = Literal["interruption", "backchannel", "noise", "echo"]

# Any sooner, and the start of the reply's echo is too short to find.
_FIRST_LOOK = frames(280)
_LOOK_EVERY = frames(64)
# Chances of words by sound alone, set on voices left out of the head's training. Above the first
# the reply stops at once, and above the second even if Whisper writes nothing. Below the third only
# a word such as "stop" is believed.
_WORDS, _LIKELY_WORDS, _NO_WORDS = 0.85, 0.75, 0.45
# The VAD is a little late.
_LEAD = frames(128)
# The head knows no sound longer than this, so the transcript decides.
_SUSTAINED, _UNSURE = frames(1200), 0.5
_TRANSCRIBE_EVERY = frames(256)
_WINDOW = frames(1300)
# Set in simulated rooms with distortion, noise, gaps in playback and a microphone that moves.
_ECHO_WINDOW = frames(2000)
_LOOK_AT_ECHO_EVERY = frames(192)
_FIRST_LOOK_OVER_ECHO = frames(320)
_PAUSE_OVER_ECHO = frames(160)
_SHORTEST = frames(96)
# In less than this, an echo can be too faint to find.
_CLEAR_OF_ECHO = frames(600)

_HUM = re.compile(r"h*m+h*m*|u+h+|u+m+|h+u+h*|a+h+a*|o+h*|e+h+|h+a+|n+|u+|[嗯哦啊]+|ừm?|ờ")
_ASSENT = re.compile(r"y(es|eah?|ep|up|a)|ok(ay)?|(al)?right|sure|sì|certo|vâng|dạ|[对好是]+的?")
_REACTION = re.compile(
    r"wow|cool|nice|great|good|true|really|exactly|interesting|gotcha|totally|indeed"
)
_PHRASES = re.compile(r"\b(i see|i know|got it|all right|go on|of course|makes sense)\b")
_HALT = {"stop", "no", "wait", "quiet", "enough", "cancel", "basta", "aspetta", "dừng", "停"}


class Overlap:
    """One stretch of speech that began while a reply could be heard."""

    def __init__(
        self,
        started: Started,
        buffer: AudioBuffer,
        playback: Playback,
        perception: Perception,
        language: str,
    ) -> None:
        self.start = started.start
        """Where the turn begins if this is one. It moves past what was echo."""
        self.verdict: Verdict = "noise"
        self._buffer = buffer
        self._playback = playback
        self._perception = perception
        self._language = language
        self._speaking_since = started.speech_start
        self._next_look = started.speech_start + _FIRST_LOOK
        self._judged_until = started.start
        self._chance: float | None = None

    def resume(self, speech_start: int) -> None:
        self._speaking_since, self._next_look = speech_start, speech_start + _FIRST_LOOK

    async def interrupts(self, position: int, paused: bool) -> bool:
        """Ask at every frame of speech, and once when it pauses."""
        if not paused and position < self._next_look:
            return False
        self._next_look = position + _LOOK_EVERY
        echoing = self._playback.echoing
        verdict = await (self._over_echo if echoing else self._in_the_clear)(position, paused)
        if verdict:
            self.verdict, self._chance = verdict, None
        return verdict == "interruption"

    async def _in_the_clear(self, position: int, paused: bool) -> Verdict | None:
        playback, since = self._playback, self._speaking_since
        chance = await self._chance_of_words(self._buffer.audio(since - _LEAD, position))
        if chance < _WORDS and not paused and position - since < _SUSTAINED:
            return None
        audio = self._buffer.audio(max(self.start, position - _WINDOW), position)
        if playback.ringing and await self._without_echo(audio) is not None:
            playback.echoed = True
            return await self._over_echo(position, paused)
        return "interruption" if chance >= _WORDS else await self._by_words(audio, position, chance)

    async def _over_echo(self, position: int, paused: bool) -> Verdict | None:
        """The VAD hears the echo too, so a voice is timed by what is left without it."""
        audio = self._buffer.audio(position - _ECHO_WINDOW, position)
        rest = await self._without_echo(audio)
        if rest is None:
            return await self._over_faint_echo(position, paused)
        self._playback.echoed = True
        first = position - len(audio) // FRAME
        since, until = (first + at for at in voice_over(audio, rest))
        since = max(since, self._judged_until)
        if until - since < _SHORTEST:
            self.start = max(self.start, position - _LOOK_AT_ECHO_EVERY)
            self._next_look = position + _LOOK_AT_ECHO_EVERY
            return "echo"
        self.start = max(self.start, since - _LEAD)
        ended = paused or position - until >= _PAUSE_OVER_ECHO
        if not ended and position - since < _FIRST_LOOK_OVER_ECHO:
            self._next_look = since + _FIRST_LOOK_OVER_ECHO
            return None
        if ended:
            self._judged_until = until
        voice = rest[max(since - _LEAD - first, 0) * FRAME :]
        chance = await self._chance_of_words(voice)
        if chance < _WORDS and not ended and position - since < _SUSTAINED:
            return None
        played = self._playback.recent()
        if await asyncio.to_thread(ends_in_echo, audio, rest, played, since - first):
            self._judged_until = until
            return "echo"
        if chance >= _WORDS and until - since >= _FIRST_LOOK:
            return "interruption"
        return await self._by_words(voice, position, chance, fewest=2)

    async def _over_faint_echo(self, position: int, paused: bool) -> Verdict | None:
        """An echo is expected, but could not be matched by its sound."""
        if not paused and position - self._speaking_since < _CLEAR_OF_ECHO:
            self._next_look = self._speaking_since + _CLEAR_OF_ECHO
            return None
        if self.verdict == "echo":
            self.start = max(self.start, position - _WINDOW)
        chance = await self._chance_of_words(
            self._buffer.audio(self._speaking_since - _LEAD, position)
        )
        audio = self._buffer.audio(max(self.start, position - _WINDOW), position)
        return await self._by_words(audio, position, chance)

    async def _without_echo(self, audio: Audio) -> Audio | None:
        return await asyncio.to_thread(without_echo, audio, self._playback.recent())

    async def _chance_of_words(self, sound: Audio) -> float:
        if not self._playback.playing:
            return 1
        if len(sound) >= (_LEAD + _SUSTAINED) * FRAME:
            return _UNSURE
        perception = self._perception
        chance = await perception.scheduler.turn(
            partial(perception.interjections.chance_of_words, sound)
        )
        # One look can be fooled where a sound is cut off, so it shares the say with those before.
        self._chance = chance if self._chance is None else _between(chance, self._chance)
        return self._chance

    async def _by_words(
        self, audio: Audio, position: int, chance: float, fewest: int = 1
    ) -> Verdict:
        """Over an echo, less than `fewest` words are taken for a misheard piece of it."""
        self._next_look = position + _TRANSCRIBE_EVERY
        playback = self._playback
        words = bare_words(await self._perception.transcriber.glance(audio, self._language))
        reply = bare_words(playback.text)
        if _HALT & set(words) - set(reply):
            return "interruption"
        if playback.echoing and (len(words) < fewest or _share_in(words, reply) > 0.4):
            return "echo"
        if not words:
            return "interruption" if playback.playing and chance >= _LIKELY_WORDS else "noise"
        if not playback.playing or (playback.asks and any(map(_ASSENT.fullmatch, words))):
            return "interruption"
        # Whisper makes words of a hum, such as "and my mom".
        return "backchannel" if chance < _NO_WORDS or _is_backchannel(words) else "interruption"


def _between(chance: float, other: float) -> float:
    """The chance whose odds are the geometric mean of theirs."""
    yes, no = math.sqrt(chance * other), math.sqrt((1 - chance) * (1 - other))
    return yes / (yes + no) if yes else 0.0


def _is_backchannel(words: list[str]) -> bool:
    idle = _HUM, _REACTION, _ASSENT
    rest = _PHRASES.sub("", " ".join(words)).split()
    return all(any(kind.fullmatch(word) for kind in idle) for word in rest)


def _share_in(words: list[str], reply: list[str]) -> float:
    """How much of the text repeats the reply, letter by letter so as to forgive mishearing."""
    heard = " ".join(words)
    blocks = SequenceMatcher(None, heard, " ".join(reply), autojunk=False).get_matching_blocks()
    shortest = min(4, len(heard))
    return sum(block.size for block in blocks if block.size >= shortest) / max(len(heard), 1)
