"""Hears one stream: finds its turns, works ahead in the silences, and commits each turn."""

import asyncio
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Protocol

from earmark import runtime
from earmark.errors import EarmarkError, InvalidInput
from earmark.memory.conversations import Said, new_id
from earmark.memory.recall import Recalled
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.types import NewTurn
from earmark.models.audio import Audio
from earmark.models.vad import FRAME
from earmark.pipeline import events
from earmark.pipeline import turn_machine as machine
from earmark.pipeline.ears import Reading
from earmark.pipeline.overlap import Overlap
from earmark.pipeline.playback import Playback
from earmark.pipeline.senses import Senses
from earmark.pipeline.tape import Tape, seconds
from earmark.pipeline.turn_machine import FRAME_MS, TurnMachine, TurnRules, frames
from earmark.pipeline.turn_memory import TurnMemory
from earmark.pipeline.utterance import Understood, Utterance

_WORK_AHEAD_EVERY = frames(500)
# From the searching phase to the end of a turn with the usual 500 ms of silence.
_LAST_SILENCE_S = 0.12
# The VAD takes 0.2 ms a frame. A real-time chunk is cheaper to judge than to hand to a thread.
_INLINE_SAMPLES = 8 * FRAME
_SLICE_SAMPLES = 32 * FRAME


class Partner(Protocol):
    """Whoever replies. Told nothing while the client decides where turns end."""

    async def speech_started(self) -> None: ...

    def anticipate(self, speculation: asyncio.Task[Understood | None] | None) -> None:
        """The turn is likely to end as speculated. None takes that back."""

    async def turn_ended(self, recalled: Recalled) -> None: ...


class Listener:
    """Calls must not overlap. A turn is committed before any later audio is looked at."""

    def __init__(
        self,
        memory: TurnMemory,
        senses: Senses,
        playback: Playback,
        emit: events.Emit,
        partner: Partner,
    ) -> None:
        self.last_audio: dict[str | None, Audio] = {}
        """The latest turn's, under its id, for a reply model that listens."""
        self._user = memory.user
        self._session = memory.session
        self._memory = memory
        self._senses = senses
        self._playback = playback
        self._emit = emit
        self._partner = partner
        self._tape = Tape(senses.vad.stream())
        self._machine = TurnMachine(TurnRules())
        self._utterance: Utterance | None = None
        self._overlap: Overlap | None = None
        self._speaking = False
        self._buffered = False
        self._partials = False
        self._drafting: asyncio.Task[None] | None = None

    @property
    def _manual(self) -> bool:
        return self._machine.rules.silence_ms is None

    def configure(self, rules: TurnRules, partials: bool) -> None:
        self._machine.rules, self._partials = rules, partials

    async def hear(self, audio: Audio) -> None:
        """A failed turn raises, but only after the rest of the audio has been heard."""
        failure: EarmarkError | None = None
        for offset in range(0, len(audio), _SLICE_SAMPLES):
            piece = audio[offset : offset + _SLICE_SAMPLES]
            if len(piece) <= _INLINE_SAMPLES:
                judged = self._tape.append(piece)
            else:
                judged = await asyncio.to_thread(self._tape.append, piece)
            for speech, level in judged:
                try:
                    await self._frame(speech, level)
                except EarmarkError as error:
                    failure = error
        if self._utterance is None and self._overlap is None:
            self._tape.drop_idle(self._machine.position)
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

    async def _handle_overlap(self, overlap: Overlap, event: machine.TurnEvent) -> None:
        match event:
            case machine.Paused():
                await self._judge(overlap, paused=True)
            case machine.Resumed(speech_start):
                overlap.resume(speech_start)
            case machine.Ended():
                self._senses.metrics.overlaps.labels(overlap.verdict).inc()
                self._overlap = None

    async def _judge(self, overlap: Overlap, paused: bool) -> None:
        with self._senses.scheduler.urgent():
            interrupts = await overlap.interrupts(self._machine.position, paused)
        if interrupts:
            self._senses.metrics.overlaps.labels(overlap.verdict).inc()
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
                    self._senses.scheduler.expect(_LAST_SILENCE_S)
                await self._emit(events.PhaseChanged(phase))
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

    async def _start(self, event: machine.Started) -> None:
        playback = self._playback
        if self._manual or not (playback.playing or playback.ringing):
            await self._begin(event.start)
        else:
            language = (await self._memory.profile()).language
            self._overlap = Overlap(event, self._tape, playback, self._senses, language)

    async def _begin(self, start: int) -> None:
        item = new_id("item")
        if not self._manual:
            await self._emit(events.SpeechStarted(item, start * FRAME_MS))
            await self._partner.speech_started()
        profile = await self._memory.profile()
        names = await self._memory.names(profile)
        ear = self._senses.hearing.turn(profile, self._session)
        self._utterance = Utterance(
            item, start, self._tape, profile, names, self._senses, ear, self._look_up
        )
        await self._emit(events.PhaseChanged("listening"))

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
        self._senses.metrics.speculations.labels("hit" if speculation.done() else "late").inc()
        self._buffered = ended.cut
        if not self._manual:
            at = ended.end if ended.cut else self._machine.position
            await self._emit(events.SpeechStopped(utterance.item, at * FRAME_MS))
        await self._emit(events.PhaseChanged("reply"))
        try:
            understood = await speculation
        finally:
            await utterance.settle()
            self._tape.drop_before(ended.end)
        if understood is None:
            await self._emit(events.PhaseChanged("listening"))
            return None
        with self._senses.scheduler.urgent():
            return await self._commit(utterance, understood, ended, ended_at)

    async def _commit(
        self, utterance: Utterance, understood: Understood, ended: machine.Ended, ended_at: float
    ) -> Recalled:
        clip, text, reading = understood.clip, understood.text, understood.reading
        # Only an unknown voice is worth a thread: any other is learnt from later.
        keep = partial(utterance.ear.keep, reading)
        speaker = await runtime.LIVE.run(self._user, keep) if reading.speaker == UNKNOWN else keep()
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
        self._senses.metrics.observe(timings)
        self.last_audio = {turn.id: clip.audio}
        return replace(recalled, recall=recall)
