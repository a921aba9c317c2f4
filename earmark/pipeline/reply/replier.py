"""Decides who answers each turn of one conversation, in which voice, and from what."""

import asyncio
import logging
from dataclasses import dataclass, replace
from functools import partial

from earmark.errors import EarmarkError
from earmark.language.acts import Pace
from earmark.memory.alerts import Alerts
from earmark.memory.briefing import Briefings
from earmark.memory.conversations import new_id
from earmark.memory.forgetting.dialogue import ForgetDialogue
from earmark.memory.profiles import UserSettings
from earmark.memory.recall import Recalled
from earmark.memory.tasks import wording
from earmark.memory.tasks.lists import Lists
from earmark.models.audio import Audio
from earmark.models.voice import Voice
from earmark.models.voices import Voices
from earmark.pipeline import events
from earmark.pipeline.options import ReplyOptions
from earmark.pipeline.reply.built_in import BuiltInWriter
from earmark.pipeline.reply.clauses import Clauses, speakable
from earmark.pipeline.reply.delivery import ReplyMaker
from earmark.pipeline.reply.embedded import EmbeddedWriter
from earmark.pipeline.reply.fixed import FixedWriter, say_again
from earmark.pipeline.reply.model import ModelWriter
from earmark.pipeline.reply.request import Aside, ReplyRequest
from earmark.pipeline.reply.speculation import PrimedVoice, SpeculativeReply
from earmark.pipeline.scheduler import Scheduler
from earmark.pipeline.turn_memory import TurnMemory
from earmark.pipeline.utterance import Understood
from earmark.results import AlertKind

log = logging.getLogger(__name__)

# Below this confidence, a short turn that memory makes nothing of is misheard three times in four
# (`earmark bench spoken`).
_UNSURE, _SHORT_TURN_WORDS = 0.66, 8
_APOLOGY = "Sorry, I can't search my memory just now. I have kept what you said."
_PACES: dict[Pace, tuple[float, str]] = {
    "slower": (-0.15, "more slowly"),
    "faster": (0.15, "faster"),
}
_SLOWEST, _FASTEST = 0.55, 1.5


@dataclass(frozen=True)
class Writers:
    """Shared by all conversations."""

    built_in: BuiltInWriter
    model: ModelWriter | EmbeddedWriter | None
    ahead: bool
    """Whether the model starts in the silence before a turn ends."""
    voices: Voices
    alerts: Alerts
    briefings: Briefings
    lists: Lists
    scheduler: Scheduler

    @property
    def can_speak(self) -> bool:
        return self.voices.default is not None or bool(self.model and self.model.speaks)


class Replier:
    def __init__(
        self, writers: Writers, memory: TurnMemory, forgetting: ForgetDialogue, emit: events.Emit
    ) -> None:
        self._writers = writers
        self._memory = memory
        self._forgetting = forgetting
        self._emit = emit
        self._speculative: SpeculativeReply | None = None
        self._reading: asyncio.Task[None] | None = None
        self._asked_again = False
        self._danger: AlertKind | None = None
        self._unusable_voice: str | None = None

    def get_ready(self, options: ReplyOptions) -> None:
        """A turn may come. The embedded model reads the start of its prompt meanwhile."""
        model = self._writers.model
        if isinstance(model, EmbeddedWriter) and (self._reading is None or self._reading.done()):
            self._reading = asyncio.create_task(self._read_ahead(model, options))

    def anticipate(
        self, speculation: asyncio.Task[Understood | None] | None, options: ReplyOptions
    ) -> None:
        if self._speculative:
            self._speculative.drop()
        wanted = self._writers.ahead or not isinstance(self._writers.model, ModelWriter)
        prepare = partial(self._prepare, options)
        self._speculative = (
            SpeculativeReply(speculation, prepare) if speculation and wanted else None
        )

    def close(self) -> None:
        if self._speculative:
            self._speculative.drop()
        if self._reading:
            self._reading.cancel()

    async def choose(
        self,
        options: ReplyOptions,
        recalled: Recalled | None,
        *,
        opening: bool = False,
        greets: bool = False,
        idle: bool = False,
        audio: Audio | None = None,
    ) -> tuple[ReplyRequest, ReplyMaker]:
        writers, speculative, self._speculative = self._writers, self._speculative, None
        answering = recalled if options.answers_a_turn else None
        item = new_id("item")
        fixed = await self._fixed_words(answering, item, options) if answering else None
        if answering:
            fixed = fixed or self._urged(answering)
        if answering and fixed is None and (pace := _pace_asked(answering)):
            fixed, recalled = await self._change_pace(pace, answering)
        request = await self._request(options, recalled, item)
        request = replace(request, opening=opening, idle=idle, audio=audio)
        voice = await self._voice(request)
        danger = recalled and recalled.danger
        if danger and isinstance(writers.model, ModelWriter):
            told = f"{request.options.instructions}\n\n{writers.alerts.instruction(danger)}"
            request = replace(request, options=replace(request.options, instructions=told))
            maker = ReplyMaker(writers.model, FixedWriter(writers.alerts.words(danger)), voice)
        elif words := writers.alerts.words(danger) if danger else fixed:
            maker = ReplyMaker(FixedWriter(words), None, voice)
        else:
            if recalled and recalled.failure:
                await self._emit(events.Degraded(recalled.failure))
            request = await self._with_news(request, greets)
            if speculative and recalled:
                request, voice = _taking_over(speculative, request, recalled, voice)
                speculative = None
            maker = ReplyMaker(
                writers.model or writers.built_in, writers.model and writers.built_in, voice
            )
        if speculative:
            speculative.drop()
        return request, maker

    async def _request(
        self, options: ReplyOptions, recalled: Recalled | None, item: str = ""
    ) -> ReplyRequest:
        memory = self._memory
        query = recalled.query if recalled else await memory.query()
        profile = query.profile
        options = replace(
            options,
            instructions="\n\n".join(filter(None, [options.instructions, profile.instructions])),
            speed=options.speed * profile.speed,
        )
        request = ReplyRequest(memory.user, memory.session, item, options, query, recalled)
        if recalled and options.answers_a_turn:
            request = replace(
                request, propose_erasure=partial(self._forgetting.propose, query, item)
            )
        return request

    async def _fixed_words(self, turn: Recalled, item: str, options: ReplyOptions) -> str | None:
        if turn.danger:
            self._forgetting.drop_offer()
            return None
        model = self._writers.model
        # Never twice in a row: someone who is always hard to hear would get no further.
        self._asked_again = _misheard(turn) and not (self._asked_again or (model and model.listens))
        if text := await self._forgetting.reply(turn.query, item, bool(options.tools)):
            return text
        if self._asked_again:
            return say_again(turn.query.profile.language)
        # A model that was given no memories would deny what it has been told.
        return _APOLOGY if turn.failure else None

    def _urged(self, turn: Recalled) -> str | None:
        """After an alert, "please hurry" asks for help, and not for a faster voice."""
        before, self._danger = self._danger, turn.danger
        acts = {sentence.act for sentence in turn.analysis.ending} if turn.analysis else set()
        if before is None or turn.danger or acts.isdisjoint(("faster", "order")):
            return None
        self._danger = before
        return self._writers.alerts.words(before)

    async def _change_pace(self, pace: Pace, turn: Recalled) -> tuple[str, Recalled]:
        profile, (step, how) = turn.query.profile, _PACES[pace]
        speed = round(profile.speed + step, 2)
        if not (speed >= _SLOWEST if step < 0 else speed <= _FASTEST):
            return f"I'm sorry, I can't speak any {pace} than this.", turn
        await self._memory.profiles.change(profile.user, UserSettings(speed=speed))
        query = replace(turn.query, profile=replace(profile, speed=speed))
        return f"Of course. I'll speak {how} from now on.", replace(turn, query=query)

    async def _with_news(self, request: ReplyRequest, greets: bool) -> ReplyRequest:
        """What has not been brought up yet."""
        if not request.options.remembered or request.options.prompt is not None:
            return request
        now = request.query.at
        due = await self._writers.lists.newly_due(request.user, now)
        if due and request.language == "en":
            said = wording.bringing_up([item for item, _ in due], now.date())
            request = replace(request, aside=Aside(said, [id for _, ids in due for id in ids]))
        if greets:
            request = replace(
                request, briefing=await self._writers.briefings.open_with(request.user)
            )
        return request

    async def _voice(self, request: ReplyRequest) -> Voice | None:
        voices, name = self._writers.voices, request.options.voice or request.query.profile.voice
        if name in (None, self._unusable_voice) or not request.options.spoken:
            return voices.default
        try:
            return await asyncio.to_thread(voices.get, name)
        except EarmarkError as error:
            self._unusable_voice = name
            await self._emit(
                events.Degraded(f"The default voice speaks in place of {name}: {error}")
            )
            return voices.default

    async def _read_ahead(self, model: EmbeddedWriter, options: ReplyOptions) -> None:
        try:
            await model.read_ahead(await self._request(options, None))
        except Exception:
            log.exception("The chat model will read its whole prompt after the turn")

    async def _prepare(
        self, options: ReplyOptions, recalled: Recalled, speculative: SpeculativeReply
    ) -> str:
        writers, request = self._writers, await self._request(options, recalled)
        model = writers.model
        if recalled.danger:
            return ""
        with writers.scheduler.urgent():
            if not isinstance(model, ModelWriter):
                reply = await asyncio.to_thread(writers.built_in.responder.reply, recalled)
                if model is None or not reply.open:
                    await self._prime(reply.text, request, speculative)
                    return reply.text
            if model and writers.ahead:
                await model.begin(request, speculative.head_start)
        return ""

    async def _prime(self, text: str, request: ReplyRequest, speculative: SpeculativeReply) -> None:
        clauses, voice = Clauses(), await self._voice(request)
        for clause in [*clauses.push(text), *clauses.flush()][:1]:
            if voice and request.options.spoken:
                primed = speculative.voice = speculative.voice or PrimedVoice(voice)
                words = speakable(clause, request.language)
                await asyncio.to_thread(primed.prime, words, request.options.speed)


def _taking_over(
    speculative: SpeculativeReply, request: ReplyRequest, recalled: Recalled, voice: Voice | None
) -> tuple[ReplyRequest, Voice | None]:
    ready = speculative.text_for(recalled)
    if ready is None:
        speculative.stop()
    elif voice and (speculative.voice is None or speculative.voice.plain is voice):
        voice = speculative.voice = speculative.voice or PrimedVoice(voice)
    return replace(request, prepared=ready, head_start=speculative.head_start), voice


def _pace_asked(turn: Recalled) -> Pace | None:
    acts = [sentence.act for sentence in turn.analysis.ending] if turn.analysis else []
    return next((pace for pace in _PACES if pace in acts), None)


def _misheard(recalled: Recalled) -> bool:
    if (heard := recalled.query.heard) is None:
        return False
    short = len(recalled.query.text.split()) <= _SHORT_TURN_WORDS
    unsure = heard.confidence is not None and heard.confidence < _UNSURE
    return heard.doubtful or (short and unsure and not recalled.recall.sufficient)
