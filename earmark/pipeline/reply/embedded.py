"""Replies with the embedded chat model. It only chats, since a small model invents answers."""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import replace

from earmark.memory import earlier_turns
from earmark.memory.answering.responder import Reply
from earmark.memory.answering.support import Support
from earmark.memory.findings.profile import ProfileWriter
from earmark.memory.left.facts.quotes import MARKER
from earmark.memory.prompts import prompt
from earmark.memory.store.turns import StoredTurn
from earmark.memory.working.edited_context import Given
from earmark.memory.working.messages import PROFILE_ENDS, Preamble, Prompt, Recollection, compose
from earmark.models.chat import ChatRequest, CutShort
from earmark.models.local_chat.model import LocalChat
from earmark.pipeline.reply.built_in import BuiltInWriter
from earmark.pipeline.reply.clauses import Phrase
from earmark.pipeline.reply.head_start import HeadStart, Piece
from earmark.pipeline.reply.model import profile_of
from earmark.pipeline.reply.pacing import Pacer, ends_a_sentence
from earmark.pipeline.reply.request import ReplyPart, ReplyRequest
from earmark.pipeline.scheduler import Scheduler

log = logging.getLogger(__name__)

# Each word that is not cached costs 10 ms on two cores (`earmark bench latency --chat`).
_MEMORIES, _RELATED = 2, 0.35
_WORDS_A_LINE, _WORDS_OF_THE_TURN = 24, 120
_SENTENCES = 2
_SESSIONS_KEPT = 64
_BROKEN_OFF = "... sorry, never mind."
_RULES = prompt("chat_rules")


class _UrgentChat:
    """Holds background work back, which halves the model's speed however low its priority."""

    def __init__(self, model: LocalChat, scheduler: Scheduler) -> None:
        self.name = model.name
        self._model = model
        self._scheduler = scheduler

    async def stream(self, request: ChatRequest) -> AsyncGenerator[Piece]:
        with self._scheduler.urgent():
            async with aclosing(self._model.stream(request)) as pieces:
                async for piece in pieces:
                    yield piece


class EmbeddedWriter:
    speaks = listens = False

    def __init__(
        self,
        built_in: BuiltInWriter,
        model: LocalChat,
        profiles: ProfileWriter,
        support: Support,
        scheduler: Scheduler,
    ) -> None:
        self.built_in = built_in
        self._model = model
        self._urgent = _UrgentChat(model, scheduler)
        self._profiles = profiles
        self._support = support
        self._kept: OrderedDict[str, frozenset[int]] = OrderedDict()
        self._answered: OrderedDict[str, tuple[str, str]] = OrderedDict()

    async def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        recalled, reply = request.recalled, await self._open_reply(request)
        if recalled is None or reply is None:
            async with aclosing(self.built_in.write(request)) as parts:
                async for part in parts:
                    yield part
            return
        given = await asyncio.to_thread(self._prompt, request)
        self._answered[request.session] = recalled.query.asking_turn or "", recalled.query.text
        if len(self._answered) > _SESSIONS_KEPT:
            self._answered.popitem(last=False)
        yield Given(given, recalled.seq)
        said, quoting = "", False
        async with aclosing(self._checked(request, given)) as pieces:
            async for piece in pieces:
                # It sometimes puts its whole reply in quotation marks.
                quoting = quoting or (not said and piece.lstrip().startswith('"'))
                piece = piece.replace('"', "") if quoting else piece
                # A dropped sentence may have taken the space with it.
                joined = said.endswith(("!", "?")) and piece[:1].isalnum()
                said = " " * joined + piece
                yield Phrase(said)
        if not said:
            yield reply.text
        if request.aside:
            yield f" {request.aside.text}"

    async def begin(self, request: ReplyRequest, head_start: HeadStart) -> None:
        """Start on the reply to a turn that has not ended, if it will be the model's."""
        given = await asyncio.to_thread(self._prompt, request)
        head_start.begin(self._urgent, self._chat(request, given))

    async def read_ahead(self, request: ReplyRequest) -> None:
        """The instructions, the profile and the last exchange, before anyone waits for them."""
        given = await asyncio.to_thread(self._prompt, request)
        await self._model.read_ahead(self._chat(request, given))

    async def _open_reply(self, request: ReplyRequest) -> Reply | None:
        """The built-in reply, if it is only a courtesy that the model may better."""
        if request.recalled is None or (request.prepared and await request.prepared):
            return None
        reply = await asyncio.to_thread(self.built_in.responder.reply, request.recalled)
        return reply if reply.open else None

    async def _checked(self, request: ReplyRequest, given: Prompt) -> AsyncGenerator[str]:
        """Without the sentences that claim what nothing supports."""
        theirs = [line for line in given.exchange.lines if line.startswith("user")]
        known = [*given.profile.lines, *given.memory.lines, *theirs, given.asked or ""]
        options = request.options
        pacer = Pacer(asyncio.get_running_loop().time, options.speed if options.spoken else None)
        spoken, waiting, count = "", "", 0
        async with aclosing(self._pieces(request, given, pacer)) as pieces:
            async for piece in pieces:
                # An opening that fails the check may pass once its sentence is whole.
                doubted, whole = bool(waiting), ends_a_sentence(piece)
                waiting += piece
                if (whole or not doubted) and await self._holds(spoken + waiting, known):
                    pacer.speaking(waiting)
                    yield waiting
                    spoken, waiting = spoken + waiting, ""
                elif spoken.strip():
                    log.info("The chat model was broken off in an unsupported sentence")
                    yield _BROKEN_OFF
                    return
                if whole:
                    if waiting:
                        log.info("A sentence of the chat model's was dropped as unsupported")
                    count += any(map(str.isalnum, spoken))
                    spoken, waiting = "", ""
                if count == _SENTENCES:
                    break

    async def _holds(self, sentence: str, known: list[str]) -> bool:
        # The model sometimes imitates the prompt's own elements.
        plain = {"<", "‹"}.isdisjoint(sentence)
        return plain and await asyncio.to_thread(self._support.holds, sentence, known)

    async def _pieces(
        self, request: ReplyRequest, given: Prompt, pacer: Pacer
    ) -> AsyncGenerator[str]:
        head_start = request.head_start or HeadStart()
        stream = head_start.stream(self._urgent, self._chat(request, given))
        # The unfinished sentence of a reply that was cut short is not spoken.
        with suppress(CutShort):
            async with aclosing(stream) as tokens:
                async for token in tokens:
                    for piece in pacer.push(str(token)):
                        yield piece
            if rest := pacer.flush().rstrip():
                yield rest if ends_a_sentence(rest) else f"{rest}."

    def _chat(self, request: ReplyRequest, given: Prompt) -> ChatRequest:
        options = request.options
        return ChatRequest(
            compose(given),
            options.max_tokens,
            temperature=options.temperature,
            stable_through=PROFILE_ENDS,
        )

    def _prompt(self, request: ReplyRequest) -> Prompt:
        query, memory = request.query, Recollection()
        with self._profiles.graph.db.read() as conn:
            earlier = earlier_turns.said_before(conn, query)[-2:]
        profile = self._profile(request)
        shown = {turn.id for turn in earlier}
        for hit in request.recalled.hits if request.recalled else ():
            found = hit.memory
            adds = found.text not in profile.text and shown.isdisjoint(found.turn_ids)
            related = hit.similarity >= _RELATED or "entity" in found.route
            related = related and found.status == "current"
            if adds and related and hit.speaker == query.speaker and len(memory.lines) < _MEMORIES:
                memory = memory.plus(_clipped(found.text, _WORDS_A_LINE), found.turn_ids, found.id)
        exchange = Recollection()
        for turn in earlier:
            said = _clipped(self._as_answered(turn), _WORDS_A_LINE)
            exchange = exchange.plus(f"{turn.role}: {said}", [turn.id])
        given = Prompt(self._model.name, memory, Preamble(request.options.instructions, _RULES))
        asked = " ".join(query.text.split()[-_WORDS_OF_THE_TURN:])
        return replace(
            given, profile=profile, exchange=exchange, asked=asked, asking_turn=query.asking_turn
        )

    def _as_answered(self, turn: StoredTurn) -> str:
        """The careful transcript comes after the exchange was read ahead, and would spoil that."""
        id, text = self._answered.get(turn.session, ("", ""))
        return text if id == turn.id and turn.text and MARKER not in turn.text else turn.text

    def _profile(self, request: ReplyRequest) -> Recollection:
        """Within a conversation it only loses lines, since to read a new one takes seconds."""
        profile = profile_of(self._profiles, request)
        now = frozenset(map(hash, profile.lines))
        before = self._kept.get(request.session)
        kept = self._kept[request.session] = before if before is not None and before <= now else now
        if len(self._kept) > _SESSIONS_KEPT:
            self._kept.popitem(last=False)
        chosen = Recollection()
        for line, turn_ids in zip(profile.lines, profile.line_turns, strict=True):
            chosen = chosen.plus(line, turn_ids) if hash(line) in kept else chosen
        return chosen


def _clipped(text: str, words: int) -> str:
    return " ".join(text.split()[:words])
