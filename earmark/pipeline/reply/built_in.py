"""Replies from the built-in responder."""

import asyncio
from collections.abc import AsyncGenerator
from dataclasses import replace

from earmark.memory.answering.responder import Responder
from earmark.memory.recall import Recalled
from earmark.memory.store import speakers
from earmark.memory.working.edited_context import Given
from earmark.memory.working.messages import BUILT_IN, Prompt
from earmark.pipeline.reply.request import ReplyPart, ReplyRequest


class BuiltInWriter:
    speaks = listens = False

    def __init__(self, responder: Responder) -> None:
        self.responder = responder

    def answer(self, recalled: Recalled) -> str:
        return self.responder.reply(recalled).text

    async def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        given = Prompt(BUILT_IN, request.memory)
        if recalled := request.recalled:
            query = recalled.query
            yield Given(
                replace(given, asked=query.text, asking_turn=query.asking_turn), recalled.seq
            )
            yield await (request.prepared or asyncio.to_thread(self.answer, recalled))
        else:
            yield Given(given, None)
            yield _unprompted(request)
        if request.aside:
            yield f" {request.aside.text}"


def _unprompted(request: ReplyRequest) -> str:
    if request.briefing and request.briefing.greeting:
        return request.briefing.greeting
    if request.idle:
        return "Are you still there?"
    name = request.query.profile.names.given(speakers.DEFAULT)
    hello = f"Hello, {name}." if name else "Hello."
    return f"{hello} I'm listening." if request.opening else "Sorry, I didn't catch that."
