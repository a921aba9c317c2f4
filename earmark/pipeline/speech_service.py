"""Speech to text and text to speech by themselves, with a user's settings. Nothing is stored."""

import asyncio
from dataclasses import dataclass, replace
from typing import BinaryIO, NamedTuple

from earmark.errors import Unavailable
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.profiles import Profiles
from earmark.models.voices import Voices
from earmark.pipeline import events
from earmark.pipeline.audio_buffer import seconds
from earmark.pipeline.decoding import decode
from earmark.pipeline.options import ReplyOptions
from earmark.pipeline.perception import Perception
from earmark.pipeline.recorded_turns import find_turns
from earmark.pipeline.reply.output import ReplyOutput
from earmark.pipeline.speech.vocabulary import UserVocabulary


class Passage(NamedTuple):
    start_s: float
    end_s: float
    text: str


@dataclass(frozen=True)
class SpeechService:
    profiles: Profiles
    graph: EntityGraph
    perception: Perception
    voices: Voices

    async def transcribe(
        self, user: str, file: BinaryIO, language: str | None
    ) -> tuple[list[Passage], str]:
        """Also gives the language that was expected."""
        profile = (await self.profiles.get(user)).speaking(language)
        vocabulary = await asyncio.to_thread(UserVocabulary, self.graph, profile)
        segments, found = find_turns(decode(file), self.perception.vad), []
        while segment := await asyncio.to_thread(next, segments, None):
            audio = segment.clip.audio
            if text := await self.perception.transcriber.draft(audio, profile.language, vocabulary):
                found.append(Passage(seconds(segment.start), seconds(segment.end), text))
        return found, profile.language

    async def speak(self, user: str, text: str, options: ReplyOptions, emit: events.Emit) -> None:
        """Clause by clause, as a reply is."""
        profile = await self.profiles.get(user)
        voice = await asyncio.to_thread(self.voices.get, options.voice or profile.voice)
        if voice is None:
            raise Unavailable("Speaking needs the `voice` extra: pip install 'earmark[voice]'")
        paced = replace(options, speed=options.speed * profile.speed)
        output = ReplyOutput(paced, profile.language, voice, emit)
        await output.say(text)
        await output.finish()
