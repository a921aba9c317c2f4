"""Hears one stream: finds its turns, works ahead in the silences, and commits each turn."""

import asyncio
import logging
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Literal, Protocol

from earmark import runtime
from earmark.errors import EarmarkError, InvalidInput, cause_of
from earmark.memory.conversations import Said, new_id
from earmark.memory.recall import Recalled
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.types import Eagerness, NewTurn
from earmark.models.audio import Audio
from earmark.models.vad import FRAME
from earmark.pipeline import events
from earmark.pipeline import turn_machine as machine
from earmark.pipeline.audio_buffer import AudioBuffer, seconds
from earmark.pipeline.hearing.interface import Reading
from earmark.pipeline.options import Options
from earmark.pipeline.overlap import Overlap
from earmark.pipeline.perception import Perception
from earmark.pipeline.playback import Playback
from earmark.pipeline.speech.transcript import Expectation, Transcript
from earmark.pipeline.turn_machine import FRAME_MS, PATIENCE, TurnMachine, TurnRules, frames
from earmark.pipeline.turn_memory import TurnMemory
from earmark.pipeline.utterance import Understood, Utterance

log = logging.getLogger(__name__)

_WORK_AHEAD_EVERY = frames(500)
# From the searching phase to the end of a turn with the usual 500 ms of silence.
_LAST_SILENCE_S = 0.12
# The VAD takes 0.2 ms a frame. A real-time chunk is cheaper to judge than to hand to a thread.
_INLINE_SAMPLES = 8 * FRAME
_SLICE_SAMPLES = 32 * FRAME
# A turn that begins this soon after the last is probably the rest of its sentence.
_SEQUEL_WITHIN = frames(2000)


class Partner(Protocol):
    """Whoever replies. Told nothing while the client decides where turns end."""

    async def speech_started(self) -> None: ...

    def anticipate(self, speculation: asyncio.Task[Understood | None] | None) -> None:
        """The turn is likely to end as speculated. None takes that back."""

    async def turn_ended(self, recalled: Recalled) -> None: ...

    async def went_idle(self) -> None:
        """Neither side has spoken for the idle time-out."""


class Listener:
    """Calls must not overlap. A turn is committed before any later audio is looked at."""

    def __init__(
        self,
        memory: TurnMemory,
        perception: Perception,
        playback: Playback,
        emit: events.Emit,
        partner: Partner,
    ) -> None:
        self.last_audio: dict[str | None, Audio] = {}
        """The latest turn's, under its id, for a reply model that listens."""
        self._user = memory.user
        self._session = memory.session
        self._memory = memory
        self._perception = perception
        self._playback = playback
        self._emit = emit
        self._partner = partner
        self._buffer = AudioBuffer(perception.vad.stream())
        self._machine = TurnMachine(TurnRules())
        self._utterance: Utterance | None = None
        self._overlap: Overlap | None = None
        self._speaking = False
        self._buffered = False
        self._partials = False
        self._drafting: asyncio.Task[None] | None = None
        self._eagerness: Eagerness | Literal["auto"] | None = None
        self._users_eagerness: Eagerness = "medium"
        self._rules = TurnRules()
        self._idle_ms: int | None = None
        self._quiet_since = 0
        self._last_turn: tuple[int, Transcript] | None = None

    @property
    def _manual(self) -> bool:
        return self._machine.rules.silence_ms is None

    @property
    def held_for_s(self) -> float | None:
        """How much longer a turn that seems unfinished is waited for, if there is one."""
        held_ms = self._machine.held_for_ms
        return None if held_ms is None else held_ms / 1000

    def configure(self, options: Options) -> None:
        self._rules, self._eagerness = options.rules, options.eagerness
        self._partials, self._idle_ms = options.partials, options.idle_timeout_ms
        self._set_rules()

    def _set_rules(self) -> None:
        self._machine.rules = self._rules
        if self._eagerness:
            chosen = self._users_eagerness if self._eagerness == "auto" else self._eagerness
            patience = PATIENCE[chosen]
            self._machine.rules = replace(
                self._rules, silence_ms=patience.usual_ms, patience=patience
            )

    async def stop_waiting(self) -> None:
        """No more audio is coming, so a turn that only seemed unfinished has ended."""
        if self.held_for_s is not None and (ended := self._machine.finish()):
            await self._handle(ended)

    async def hear(self, audio: Audio) -> None:
        """A failed turn raises, but only after the rest of the audio has been heard."""
        failure: EarmarkError | None = None
        for offset in range(0, len(audio), _SLICE_SAMPLES):
            piece = audio[offset : offset + _SLICE_SAMPLES]
            if len(piece) <= _INLINE_SAMPLES:
                judged = self._buffer.append(piece)
            else:
                judged = await asyncio.to_thread(self._buffer.append, piece)
            for speech, level in judged:
                try:
                    await self._frame(speech, level)
                except EarmarkError as error:
                    failure = error
        if self._utterance is None and self._overlap is None:
            self._buffer.drop_idle(self._machine.position)
        if failure:
            raise failure

    async def commit(self) -> Recalled | None:
        """End the turn at the client's word. None if it held no words."""
        if not self._buffered:
            raise InvalidInput("The input audio buffer is empty: append audio before committing")
        item = self._utterance.item if self._utterance else new_id("item")
        ended = self._machine.finish()
        recalled = await self._end(ended) if ended else None
        self._buffered = False
        if recalled is None:
            await self._emit(events.NothingHeard(item))
        return recalled

    async def clear(self) -> None:
        await self.stop_waiting()
        self._machine.finish()
        self._buffered = False
        if utterance := self._release():
            await utterance.settle()

    async def close(self) -> None:
        """Words that a hang-up cut short are kept, unless the client decides what is committed."""
        if not self._manual and (ended := self._machine.finish()):
            await self._end(ended)
        await self.clear()

    async def _frame(self, speech: float, level: float) -> None:
        self._buffered = True
        self._playback.advance(seconds(1))
        for event in self._machine.feed(speech, level):
            if isinstance(event, machine.Started | machine.Resumed | machine.Paused):
                self._speaking = not isinstance(event, machine.Paused)
            if self._overlap:
                await self._handle_overlap(self._overlap, event)
            if not self._overlap:
                await self._handle(event)
        if self._overlap and self._speaking:
            await self._judge(self._overlap, paused=False)
        self._work_ahead()
        await self._watch_for_idling()

    async def _watch_for_idling(self) -> None:
        position, since = self._machine.position, self._quiet_since
        if self._utterance or self._overlap or self._playback.playing or self._idle_ms is None:
            self._quiet_since = position
        elif (position - since) * FRAME_MS >= self._idle_ms:
            self._quiet_since = position
            await self._emit(events.WentIdle(new_id("item"), since * FRAME_MS, position * FRAME_MS))
            await self._partner.went_idle()

    async def _handle_overlap(self, overlap: Overlap, event: machine.TurnEvent) -> None:
        match event:
            case machine.Paused():
                await self._judge(overlap, paused=True)
            case machine.Resumed(speech_start):
                overlap.resume(speech_start)
            case machine.Ended():
                self._perception.metrics.overlaps.labels(overlap.verdict).inc()
                self._overlap = None

    async def _judge(self, overlap: Overlap, paused: bool) -> None:
        with self._perception.scheduler.urgent():
            interrupts = await overlap.interrupts(self._machine.position, paused)
        if interrupts:
            self._perception.metrics.overlaps.labels(overlap.verdict).inc()
            self._overlap = None
            await self._begin(overlap.start)

    async def _handle(self, event: machine.TurnEvent) -> None:
        utterance = self._utterance
        match event:
            case machine.Started():
                await self._start(event)
            case machine.Paused(end) if utterance:
                utterance.speculate(end)
                await self._emit(events.PhaseChanged("speech_tail"))
            case machine.Reached(phase) if utterance:
                if phase == "anticipation" and not self._manual:
                    self._partner.anticipate(utterance.speculation)
                elif phase == "searching" and not self._manual:
                    self._perception.scheduler.expect(_LAST_SILENCE_S)
                await self._emit(events.PhaseChanged(phase))
            case machine.Judgeable() if utterance:
                utterance.judge_sound(self._machine.position)
            case machine.JudgementDue() if utterance:
                await self._judge_pause(utterance)
            case machine.PhraseEnded(end, next_start) if utterance:
                utterance.end_phrase(end, next_start)
            case machine.Resumed() if utterance:
                utterance.resume()
                self._partner.anticipate(None)
                await self._emit(events.PhaseChanged("listening"))
            case machine.Ended():
                recalled = await self._end(event)
                if recalled and not event.cut and not self._manual:
                    await self._partner.turn_ended(recalled)

    async def _judge_pause(self, utterance: Utterance) -> None:
        """Later audio waits for this, so that turns do not depend on how fast the models are."""
        try:
            finished = await utterance.chance_finished()
        except Exception as error:
            log.exception("A pause could not be judged")
            cause = f"The turn ends on silence alone, as it could not be judged: {cause_of(error)}"
            await self._emit(events.Degraded(cause))
            return
        for event in self._machine.judge(finished) if finished is not None else ():
            await self._handle(event)

    async def _start(self, event: machine.Started) -> None:
        playback = self._playback
        if self._manual or not (playback.playing or playback.ringing):
            await self._begin(event.start)
        else:
            language = (await self._memory.profile()).language
            self._overlap = Overlap(event, self._buffer, playback, self._perception, language)

    async def _begin(self, start: int) -> None:
        item = new_id("item")
        if not self._manual:
            await self._emit(events.SpeechStarted(item, start * FRAME_MS))
            await self._partner.speech_started()
        profile = await self._memory.profile()
        self._users_eagerness = profile.eagerness
        self._set_rules()
        vocabulary = await self._memory.vocabulary(profile)
        expected = Expectation(profile.language, vocabulary, self._said_before(start))
        hearing = self._perception.hearing.turn(profile, self._session)
        self._utterance = Utterance(
            item, start, self._buffer, profile, expected, self._perception, hearing, self._look_up
        )
        await self._emit(events.PhaseChanged("listening"))

    def _said_before(self, start: int) -> Transcript | None:
        """After a longer gap, only the language carries over."""
        if self._last_turn is None:
            return None
        end, transcript = self._last_turn
        return transcript if start - end <= _SEQUEL_WITHIN else replace(transcript, text="")

    def _work_ahead(self) -> None:
        position, utterance = self._machine.position, self._utterance
        if not utterance or not self._speaking or (position - utterance.start) % _WORK_AHEAD_EVERY:
            return
        utterance.listen_until(position)
        if self._partials and (self._drafting is None or self._drafting.done()):
            self._drafting = asyncio.create_task(self._draft(utterance))

    async def _draft(self, utterance: Utterance) -> None:
        try:
            text = await utterance.preview(self._machine.position)
        except EarmarkError as error:
            await self._emit(events.Degraded(f"No partial transcript: {error}"))
        else:
            if text and utterance is self._utterance:
                await self._emit(events.Partial(utterance.item, text))

    async def _look_up(self, text: str, reading: Reading) -> Recalled:
        return await self._memory.recall(text, speaker=reading.speaker, heard=reading.heard)

    def _release(self) -> Utterance | None:
        self._speaking, self._overlap = False, None
        if self._drafting:
            self._drafting.cancel()
        utterance, self._utterance = self._utterance, None
        return utterance

    async def _end(self, ended: machine.Ended) -> Recalled | None:
        ended_at = perf_counter()
        utterance = self._release()
        if utterance is None:
            return None
        speculation = utterance.speculate(ended.end)
        self._perception.metrics.speculations.labels("hit" if speculation.done() else "late").inc()
        self._buffered = ended.cut
        if not self._manual:
            at = ended.end if ended.cut else self._machine.position
            await self._emit(events.SpeechStopped(utterance.item, at * FRAME_MS))
        await self._emit(events.PhaseChanged("reply"))
        try:
            understood = await speculation
        finally:
            await utterance.settle()
            self._buffer.drop_before(ended.end)
        if understood is None:
            await self._emit(events.PhaseChanged("listening"))
            return None
        with self._perception.scheduler.urgent():
            return await self._commit(utterance, understood, ended, ended_at)

    async def _speaker(self, utterance: Utterance, reading: Reading) -> str:
        if failure := utterance.hearing_failure:
            cause = f"The turn's speaker and sound could not be made out: {failure}"
            await self._emit(events.Degraded(cause))
            return reading.speaker
        # Only an unknown voice is worth a thread: any other is learnt from later.
        keep = partial(utterance.hearing.keep, reading)
        return await runtime.LIVE.run(self._user, keep) if reading.speaker == UNKNOWN else keep()

    async def _commit(
        self, utterance: Utterance, understood: Understood, ended: machine.Ended, ended_at: float
    ) -> Recalled:
        clip, text, reading = understood.clip, understood.transcript.text, understood.reading
        self._last_turn = ended.end, understood.transcript
        speaker = await self._speaker(utterance, reading)
        span = {"start_s": seconds(utterance.start), "end_s": seconds(ended.speech_end)}
        said = Said(
            NewTurn(text=text, id=utterance.item, speaker=speaker, session=self._session),
            reading.heard.model_copy(update=span),
            understood.stored_audio,
            live=True,
        )
        turn, seq = await self._memory.conversations.commit(self._user, said)
        recalled = understood.recalled
        recalled = replace(recalled, query=replace(recalled.query, asking_turn=turn.id))
        if seq != recalled.seq or recalled.failure:
            recalled = await self._memory.refreshed(recalled)
        if recalled.failure:
            await self._emit(events.Degraded(recalled.failure))
        timings = {
            **recalled.recall.timings,
            **understood.timings,
            "ahead": round(max(ended_at - understood.ready_at, 0) * 1000, 2),
            "wait": round((perf_counter() - ended_at) * 1000, 2),
        }
        recall = recalled.recall.model_copy(update={"timings": timings})
        await self._emit(events.TurnCommitted(turn, recall, spoken=True))
        await self._memory.raise_alert(recalled, self._emit)
        self._perception.metrics.observe(timings)
        self.last_audio = {turn.id: clip.audio}
        return replace(recalled, recall=recall)
