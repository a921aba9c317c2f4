"""A scripted language model that replies and edits, and leaves memory's other jobs to it."""

import json
from collections import deque
from contextlib import asynccontextmanager

from tests.support.llm_server import Reply, ScriptedLLM, _Handler, shape_of
from tests.support.server import running


class Deltas(Reply):
    """A reply that is streamed as exactly these deltas."""

    def __init__(self, *deltas):
        super().__init__()
        self.deltas = deltas


class Raw(Reply):
    """A response of exactly these lines, which may never end."""

    def __init__(self, lines, status=200, headers=None):
        super().__init__()
        self.lines, self.raw_status, self.headers = lines, status, headers or {}


class _DeltaHandler(_Handler):
    def _stream(self, reply):
        if isinstance(reply, Raw):
            self.send_response(reply.raw_status)
            for header in {"Content-Type": "text/event-stream", **reply.headers}.items():
                self.send_header(*header)
            self.end_headers()
            for line in reply.lines:
                self.wfile.write(line.encode())
            return
        if not isinstance(reply, Deltas):
            super()._stream(reply)
            return
        self._start(200, "text/event-stream")
        for delta in reply.deltas:
            self._send_delta(delta)
        self.wfile.write(b"data: [DONE]\n\n")


class ScriptedChat(ScriptedLLM):
    """`replies` and `edits` are played in order, and the last of each is repeated."""

    def __init__(self, replies=("All right.",), edits=("I would rather not.",)):
        super().__init__(default=self._answer)
        self._server.RequestHandlerClass = _DeltaHandler
        self._scripts = {False: deque(replies), True: deque(edits)}
        self.prompts, self.edit_requests = [], []

    def _answer(self, request):
        if shape_of(request):
            return Reply("not scripted", status=400)
        editing = '"name": "quote"' in json.dumps(request.get("tools"))
        (self.edit_requests if editing else self.prompts).append(request)
        script = self._scripts[editing]
        step = script.popleft() if len(script) > 1 else script[0]
        return step(request) if callable(step) else step

    def settings(self, settings, **more):
        named = {"llm_model": "scripted", "llm_base_url": self.base_url}
        return settings.model_copy(update=named | more)

    @asynccontextmanager
    async def serving(self, settings, models, **more):
        with self:
            async with running(self.settings(settings, **more), models) as server:
                yield server
