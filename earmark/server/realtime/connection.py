"""One socket: client events become calls on a conversation."""

import asyncio
import json
import logging
from dataclasses import replace
from itertools import takewhile
from typing import Any

from pydantic import BaseModel
from starlette.types import Message

from earmark.errors import Conflict, EarmarkError, InvalidInput, NotFound
from earmark.memory.conversations import new_id
from earmark.memory.requests import checked
from earmark.memory.types import NewTurn, Role, Turn
from earmark.memory.working.document import call_block, result_block
from earmark.models.chat import ToolCall
from earmark.pipeline import events
from earmark.pipeline.assemble import Pipeline
from earmark.pipeline.options import Options, ReplyOptions
from earmark.server.chat_messages import spoken
from earmark.server.limits import MAX_INSTRUCTIONS, check_json
from earmark.server.realtime import client_events as client
from earmark.server.realtime import saved_history
from earmark.server.realtime.echo import ExchangeEcho
from earmark.server.realtime.outbox import Outbox, Socket
from earmark.server.realtime.replay import Replay
from earmark.server.realtime.server_events import ROOT, Translator, Wire, message, text_content
from earmark.server.realtime.session import Session

log = logging.getLogger(__name__)

# Audio that is still flowing may be this late.
_JITTER_S = 0.3
# Stock clients know these codes, and carry on after them.
_CODES: dict[tuple[str, type[Exception]], str] = {
    ("input_audio_buffer.commit", InvalidInput): "input_audio_buffer_commit_empty",
    ("response.create", Conflict): "conversation_already_has_active_response",
    ("response.cancel", NotFound): "response_cancel_not_active",
    ("conversation.item.retrieve", NotFound): "item_retrieve_invalid_item_id",
}


class Connection:
    def __init__(self, socket: Socket, user: str, pipeline: Pipeline, session: Session) -> None:
        self._socket = socket
        self._session = session
        self._can_speak = pipeline.writers.can_speak
        self._system_items: dict[str, str] = {}
        self._inserted: str | None = None
        """The item that was created last, if it did not go at the end."""
        self._outbox = Outbox(socket)
        self._conversation = pipeline.converse(user, self._options(session), self._emit)
        self._translator = Translator(self._conversation.id)
        conversations, context = pipeline.memory.conversations, pipeline.memory.working
        self._replay = Replay(user, self._conversation.id, conversations, context)
        self._echo = ExchangeEcho(conversations.clock)

    async def run(self) -> None:
        try:
            await self._announce("session.created")
            self._conversation.get_ready()
            while not self._outbox.stalled:
                frame = await self._next_frame()
                if frame and frame["type"] == "websocket.disconnect":
                    break
                await self._receive(frame)
        finally:
            self._outbox.close()
            await self._close()

    async def _next_frame(self) -> Message | None:
        """None if the audio stops while an unfinished turn is being waited for."""
        held_s = self._conversation.held_for_s
        try:
            async with asyncio.timeout(None if held_s is None else held_s + _JITTER_S):
                return await self._socket.receive()
        except TimeoutError:
            return None

    async def _close(self) -> None:
        try:
            await self._conversation.hang_up()
            await self._replay.end(asked=False)
        finally:
            await self._conversation.close()

    async def _emit(self, event: events.Event) -> None:
        self._echo.follow(event)
        await self._outbox.send(self._translator.translate(event))

    async def _receive(self, frame: Message | None) -> None:
        event: dict[str, Any] = {}
        try:
            if frame is None:
                await self._conversation.stop_waiting()
            elif (text := frame.get("text")) is None:
                await self._conversation.append(frame.get("bytes") or b"")
            else:
                await check_json(text.encode())
                event = _json_object(text)
                await self._handle(client.parse(event))
        except Exception as error:
            if not isinstance(error, InvalidInput | Conflict | NotFound):
                log.exception("A socket event failed")
            await self._outbox.send([_error(error, event)])

    async def _handle(self, event: BaseModel) -> None:
        conversation, send = self._conversation, self._outbox.send
        match event:
            case client.Append():
                await conversation.append(event.audio)
            case client.Commit():
                await conversation.commit()
            case client.Clear():
                await conversation.clear()
                await send([{"type": "input_audio_buffer.cleared"}])
            case client.SessionUpdate():
                self._session = self._session.updated(event.session, self._can_speak)
                await self._announce("session.updated")
                conversation.get_ready()
            case client.OutputClear():
                await self._clear_output()
            case client.ItemCreate():
                await self._insert(event)
            case client.ItemDelete():
                self._system_items.pop(event.item_id, None)
                self._configure()
                await conversation.delete(self._replay.turn_id(event.item_id))
                await send([self._translator.deleted(event.item_id)])
            case client.ItemRetrieve():
                turn = await conversation.turn(self._replay.turn_id(event.item_id))
                await send([self._translator.retrieved(event.item_id, turn)])
            case client.ItemTruncate():
                await conversation.truncate(event.item_id, event.audio_end_ms)
                done = {"type": "conversation.item.truncated", "content_index": 0}
                await send([{**done, **event.model_dump()}])
            case client.ResponseCreate():
                parameters = event.response or client.ResponseParameters()
                await self._respond(await self._with_input(parameters))
            case client.ResponseCancel():
                await conversation.cancel(event.response_id)

    def _options(self, session: Session) -> Options:
        return session.options()

    async def _clear_output(self) -> None:
        cleared = {"response_id": await self._conversation.silence() or ""}
        await self._outbox.send([{"type": "output_audio_buffer.cleared", **cleared}])

    async def _announce(self, kind: str) -> None:
        self._configure()
        self._outbox.extensions = self._session.earmark.events
        session = self._session.wire(self._conversation.id)
        await self._outbox.send([{"type": kind, "session": session}])

    def _configure(self) -> None:
        reply = self._reply_options(client.ResponseParameters())
        self._conversation.configure(replace(self._options(self._session), reply=reply))

    async def _insert(self, event: client.ItemCreate) -> None:
        item, after = event.item, event.previous_item_id
        if after not in (None, ROOT) and not self._translator.knows(str(after)):
            await self._emit(
                events.Degraded("previous_item_id names no item, so this one goes last")
            )
        item_id, inserted = item.id or new_id("item"), self._translator.place(after)
        try:
            if isinstance(item, client.Message):
                await self._create(item, item_id, latest=not inserted)
            else:
                await self._create_function_item(item, item_id)
        finally:
            self._translator.place(None)
        self._inserted = item_id if inserted else None
        if inserted:
            behind = None if after == ROOT else self._replay.turn_id(str(after))
            await self._conversation.move(self._replay.turn_id(item_id), behind)

    async def _create(self, item: client.Message, item_id: str, latest: bool) -> None:
        text = item.text()
        if item.pictures:
            await self._emit(events.Degraded("Earmark does not look at pictures"))
        if item.role == "system":
            items = self._system_items | {item_id: text}
            if sum(map(len, items.values())) > MAX_INSTRUCTIONS:
                raise InvalidInput(f"System items may hold {MAX_INSTRUCTIONS} characters in all")
            self._system_items = items
            self._configure()
        elif (history := await saved_history.unpack(text)) is not None:
            await self._restore(spoken(history, session=self._conversation.id))
            text = ""
        elif text:
            turn = {
                "text": text,
                "id": item_id,
                "role": item.role,
                "session": self._conversation.id,
            }
            await self._add_text(checked(NewTurn, turn), latest)
            return
        created = message(item_id, item.role, text_content(item.role, text))
        await self._outbox.send(self._translator.added(created))

    async def _add_text(self, turn: NewTurn, latest: bool) -> None:
        repeats = await self._replay.recognise(turn)
        self._echo.note_item(turn, repeats)
        await self._conversation.add_text(turn, repeats, latest=latest)

    async def _restore(self, history: list[NewTurn]) -> None:
        """A saved conversation to go on from. If it ends with the user, a reply answers that."""
        last = await self._replay.restore(history)
        self._echo.note_history(last)
        if last and last.role == "user":
            await self._conversation.resume_from(last)

    async def _respond(self, options: ReplyOptions) -> None:
        echoed = self._echo.take()
        self._conversation.require_no_reply()
        if not options.answers_a_turn:
            await self._conversation.respond(options)
        elif echoed:
            # The client waits for a response to end, so it gets an empty one.
            await self._emit(events.ReplyStarted(new_id("resp"), new_id("item"), options))
            await self._emit(events.ReplyEnded("", "completed"))
        else:
            repeated = await self._replay.end(asked=True)
            await self._conversation.respond(options, to=await self._misplaced() or repeated)

    async def _misplaced(self) -> Turn | None:
        """LiveKit puts its new turn first after reconnecting. If no other waits, that is meant."""
        item, self._inserted, conversation = self._inserted, None, self._conversation
        if item is None:
            return None
        ids = map(self._replay.turn_id, (item, self._translator.last))
        turn, last = [await conversation.turn(id) for id in ids]
        if not (turn and last and (turn.role, last.role) == ("user", "assistant")):
            return None
        await conversation.move(turn.id, last.id)
        return turn

    async def _create_function_item(
        self, item: client.FunctionCall | client.FunctionOutput, item_id: str
    ) -> None:
        if isinstance(item, client.FunctionCall):
            block = call_block(item_id, ToolCall(item.call_id, item.name, item.arguments))
        else:
            block = result_block(item_id, item.call_id, item.output)
        await self._conversation.add_block(block)
        created = {"object": "realtime.item", "status": "completed", "id": item_id}
        await self._outbox.send(self._translator.added(item.model_dump() | created))

    def _reply_options(self, parameters: client.ResponseParameters) -> ReplyOptions:
        session = self._session.updated(parameters.model_extra or {}, self._can_speak)
        reply = self._options(session).reply
        return replace(
            reply,
            instructions="\n\n".join([reply.instructions, *self._system_items.values()]),
            remembered=parameters.conversation != "none",
            metadata=parameters.metadata,
        )

    async def _with_input(self, parameters: client.ResponseParameters) -> ReplyOptions:
        """`input` takes the conversation's place, unless it only adds instructions."""
        options, system, said = self._reply_options(parameters), [], list[tuple[Role, str]]()
        for item in parameters.input or ():
            if isinstance(item, client.ItemReference) and item.id in self._system_items:
                continue
            if isinstance(item, client.ItemReference):
                turn = await self._conversation.turn(self._replay.turn_id(item.id))
                if turn is None or not self._translator.knows(item.id):
                    raise InvalidInput("response.input: an item_reference names no message here")
                said.append((turn.role, turn.text))
            elif item.role == "system":
                system.append(item.text())
            else:
                said.append((item.role, item.text()))
        options = replace(options, instructions="\n\n".join([options.instructions, *system]))
        if parameters.input is None or (system and not said):
            return options
        asked = [text for _, text in takewhile(lambda each: each[0] == "user", reversed(said))]
        prompt = "\n".join(reversed(asked)) or None
        return replace(options, prompt=prompt, exchange=said[: len(said) - len(asked)])


def _json_object(text: str) -> dict[str, Any]:
    try:
        event = json.loads(text)
    except ValueError as error:
        raise InvalidInput(f"The frame is not valid JSON: {error}") from error
    if not isinstance(event, dict):
        raise InvalidInput("An event must be a JSON object with a type")
    return event


def _error(error: Exception, event: dict[str, Any]) -> Wire:
    ours, event_id = isinstance(error, EarmarkError), event.get("event_id")
    refused = isinstance(error, InvalidInput | Conflict | NotFound)
    usual = "invalid_value" if refused else "server_error"
    problem = {
        "type": "invalid_request_error" if refused else "server_error",
        "code": _CODES.get((str(event.get("type")), type(error)), usual),
        "message": str(error) if ours else f"Unexpected {type(error).__name__}: see the log",
        "event_id": event_id if isinstance(event_id, str) else None,
    }
    return {"type": "error", "error": problem}
