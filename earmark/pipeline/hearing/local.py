"""Fills in a turn: who spoke, how it sounded, and what else was audible."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace

import numpy as np

from earmark.memory.assemble import TextModels
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.store.turns import Heard
from earmark.memory.store.users import Profile
from earmark.memory.types import Emotion, Sound
from earmark.memory.voices.introductions import introduced_name, may_introduce
from earmark.memory.voices.known import Company, KnownVoices, Lesson
from earmark.memory.voices.sounds import TaughtSounds
from earmark.models.audio import Audio
from earmark.models.hearing.baseline import Baseline
from earmark.models.hearing.delivery import delivery, is_whispered, speaking_rate
from earmark.models.hearing.feeling import Feeling, combine
from earmark.models.hearing.prosody import Prosody
from earmark.models.hearing.sounds import Sounds, SoundTagger
from earmark.models.hearing.speakers import voice_in
from earmark.pipeline.audio_buffer import Clip
from earmark.pipeline.hearing.acoustics import Acoustics, AcousticTracker, may_have_ended
from earmark.pipeline.hearing.identity import Sample, Verdict, identify
from earmark.pipeline.hearing.interface import Reading, Segment
from earmark.pipeline.hearing.models import HearingModels
from earmark.pipeline.hearing.segments import split_by_voice
from earmark.pipeline.hearing.tags import tag_sounds


@dataclass(frozen=True)
class _Reading(Reading):
    company: Company
    new_voice: bool
    lesson: Lesson


@dataclass(frozen=True)
class _Manner:
    """What can be told of a speaker's turn before its words are known."""

    prosody: Prosody
    baseline: Baseline
    feeling: Feeling | None
    sounds: list[Sound]


@dataclass(frozen=True)
class _Wordless:
    """A live turn, worked out as far as its audio allows."""

    frames: int
    acoustics: Acoustics
    company: Company
    sample: Sample
    verdict: Verdict
    manner: _Manner


@dataclass(frozen=True)
class LocalHearing:
    voices: KnownVoices
    sounds: TaughtSounds
    models: HearingModels
    text: TextModels

    def turn(self, profile: Profile, session: str) -> "_TurnHearing":
        conversation = _Conversation(self, profile, session)
        return _TurnHearing(conversation, conversation.tracker())

    def split(self, turns: Sequence[Segment]) -> list[Segment]:
        return split_by_voice(turns, self.models.diarizer)

    def keep_recording(
        self, profile: Profile, session: str, said: Sequence[tuple[Segment, str]]
    ) -> list[Reading]:
        conversation = _Conversation(self, profile, session)
        by_voice: dict[int, list[tuple[Acoustics, str]]] = {}
        turns = []
        for segment, text in said:
            acoustics = conversation.tracker().analyse(segment.clip, segment.after)
            turns.append((acoustics.before_gain(segment.gain), text))
            by_voice.setdefault(segment.voice, []).append(turns[-1])
        # The voice that speaks most is the main one, so it is placed first.
        speakers: dict[int, str] = {}
        for voice in sorted(by_voice, key=lambda v: -sum(len(a.speech) for a, _ in by_voice[v])):
            speakers[voice] = conversation.place(by_voice[voice], speakers.values())
        readings = []
        for (segment, _), (acoustics, text) in zip(said, turns, strict=True):
            speaker = speakers[segment.voice]
            others = [other for other, _ in by_voice[segment.voice] if other is not acoustics]
            manner = conversation.manner(acoustics, speaker, conversation.company(), others)
            heard, lesson = conversation.read(manner, text)
            kept = UNKNOWN if speaker == UNKNOWN else conversation.learn(speaker, lesson)
            readings.append(Reading(kept, heard))
        return readings


@dataclass(frozen=True)
class _Conversation:
    hearing: LocalHearing
    profile: Profile
    session: str

    def tracker(self) -> AcousticTracker:
        models = self.hearing.models
        taggers: list[SoundTagger] = [models.sounds]
        if models.sound_names:
            taggers = [_BackgroundOnly(models.sounds), models.sound_names]
        return AcousticTracker(models.speakers, taggers)

    def company(self) -> Company:
        model = self.hearing.models.speakers.name
        return self.hearing.voices.of(self.profile.user, self.session, model)

    def name_in(self, text: str) -> str | None:
        possible = self.profile.language == "en" and may_introduce(text)
        return introduced_name(text, self.hearing.text.syntax) if possible else None

    def place(self, turns: list[tuple[Acoustics, str]], others: Collection[str]) -> str:
        """Decide whose a recording's voice is from all of its turns together, and learn it."""
        embedder = self.hearing.models.speakers
        voice = voice_in(np.concatenate([each.speech for each, _ in turns]), embedder)
        longest = max((each for each, _ in turns), key=lambda each: len(each.speech)).prosody
        noisy = all(each.noisy for each, _ in turns)
        name = next(filter(None, (self.name_in(text) for _, text in turns)), None)
        sample = Sample(voice, longest.tone, is_whispered(longest), name, noisy)
        verdict = identify(sample, self.company().voices, embedder.likeness, others)
        if verdict.speaker == UNKNOWN:
            return UNKNOWN
        return self.learn(verdict.speaker, _voice_lesson(Lesson(), sample, verdict))

    def manner(
        self,
        acoustics: Acoustics,
        speaker: str | None,
        company: Company,
        others: Sequence[Acoustics] = (),
    ) -> _Manner:
        """`others` are the same voice's other turns in a recording."""
        models, prosody = self.hearing.models, acoustics.prosody
        baseline = company.voices[speaker].baseline if speaker in company.voices else Baseline()
        if not baseline.settled:
            whole = Baseline(tuple(filter(None, (o.prosody.tone for o in others))), baseline.rates)
            baseline = whole if whole.settled else baseline
        feeling = None
        if self.profile.emotion:
            feeling = models.emotion.read(acoustics.speech, prosody, baseline)
        taught = self.hearing.sounds.vectors(self.profile.user, models.sounds.name)
        return _Manner(prosody, baseline, feeling, tag_sounds(acoustics.sounds, taught))

    def read(self, manner: _Manner, text: str) -> tuple[Heard, Lesson]:
        profile, prosody = self.profile, manner.prosody
        rate = speaking_rate(prosody, text, profile.language)
        readable = profile.emotion and profile.language == "en"
        words = self.hearing.text.word_emotion.read(text) if readable else None
        heard = Heard(
            emotion=_emotion(combine(words, manner.feeling)),
            word_emotion=_emotion(words),
            voice_emotion=_emotion(manner.feeling),
            style=delivery(prosody, rate, manner.baseline),
            sounds=manner.sounds,
        )
        return heard, Lesson(tone=prosody.tone, rate=rate)

    def learn(self, speaker: str | None, lesson: Lesson) -> str:
        model = self.hearing.models.speakers.name
        return self.hearing.voices.learn(self.profile.user, self.session, model, speaker, lesson)


@dataclass
class _TurnHearing:
    conversation: _Conversation
    tracker: AcousticTracker
    _ready: _Wordless | None = None

    def advance(self, clip: Clip) -> None:
        if may_have_ended(clip):
            # The transcript is not ready yet, so there is time for all that does not need it.
            self._wordless(clip)
        else:
            self.tracker.advance(clip)

    def read(self, clip: Clip, text: str) -> Reading:
        conversation, ready = self.conversation, self._wordless(clip)
        verdict, manner = ready.verdict, ready.manner
        if not verdict.clear and (name := conversation.name_in(text)):
            verdict = self._identify(replace(ready.sample, name=name), ready.company)
            manner = conversation.manner(
                ready.acoustics, verdict.like or verdict.speaker, ready.company
            )
        heard, lesson = conversation.read(manner, text)
        lesson = _voice_lesson(lesson, ready.sample, verdict)
        new_voice = verdict.speaker is None
        return _Reading(verdict.speaker or UNKNOWN, heard, ready.company, new_voice, lesson)

    def keep(self, reading: Reading) -> str:
        assert isinstance(reading, _Reading)
        if reading.new_voice:
            return self.conversation.learn(None, reading.lesson)
        if reading.speaker != UNKNOWN:
            voices = self.conversation.hearing.voices
            voices.learn_soon(reading.company, reading.speaker, reading.lesson)
        return reading.speaker

    def _wordless(self, clip: Clip) -> _Wordless:
        if self._ready is None or self._ready.frames != len(clip.speech):
            acoustics, company = self.tracker.analyse(clip), self.conversation.company()
            voice, prosody = self.tracker.voice(clip), acoustics.prosody
            sample = Sample(voice, prosody.tone, is_whispered(prosody), noisy=acoustics.noisy)
            verdict = self._identify(sample, company)
            manner = self.conversation.manner(acoustics, verdict.like or verdict.speaker, company)
            self._ready = _Wordless(len(clip.speech), acoustics, company, sample, verdict, manner)
        return self._ready

    def _identify(self, sample: Sample, company: Company) -> Verdict:
        return identify(sample, company.voices, self.conversation.hearing.models.speakers.likeness)


@dataclass(frozen=True)
class _BackgroundOnly:
    """The built-in tagger without its classes, for when another model names the sounds."""

    tagger: SoundTagger

    def hear(self, audio: Audio) -> Sounds:
        return Sounds({}, self.tagger.hear(audio).background)


def _voice_lesson(lesson: Lesson, sample: Sample, verdict: Verdict) -> Lesson:
    return replace(lesson, voice=sample.voice if verdict.typical else None, sure=verdict.sure)


def _emotion(feeling: Feeling | None) -> Emotion | None:
    return Emotion(**asdict(feeling)) if feeling else None
