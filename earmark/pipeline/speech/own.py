"""Fits a program's own recogniser, which gives plain text, into the pipeline."""

from dataclasses import dataclass

from earmark.errors import Unavailable, cause_of
from earmark.models.audio import Audio
from earmark.models.own import Recogniser
from earmark.pipeline.speech.transcript import Expectation, Transcript
from earmark.runtime import BackgroundThread


@dataclass(frozen=True)
class OwnSpeech:
    recogniser: Recogniser

    def transcribe(self, audio: Audio, expected: Expectation) -> Transcript:
        try:
            text = self.recogniser.transcribe(audio, expected.language, expected.vocabulary.names)
            return Transcript(text.strip(), expected.language)
        except Exception as error:
            raise Unavailable(f"The speech model failed: {cause_of(error)}") from error


class OwnCarefulSpeech:
    """With no recogniser it hears no words, so the live transcript stands."""

    def __init__(self, recogniser: Recogniser | None) -> None:
        self._speech = recogniser and OwnSpeech(recogniser)
        self._thread = BackgroundThread("careful-speech")

    async def transcribe(self, audio: Audio, expected: Expectation) -> Transcript:
        if not self._speech:
            return Transcript("", expected.language)
        return await self._thread.run(self._speech.transcribe, audio, expected)

    def close(self) -> None:
        self._thread.close()
