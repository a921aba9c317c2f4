"""A real server inside the test's own event loop, and a client for its socket."""

import asyncio
import base64
import json
from contextlib import asynccontextmanager
from dataclasses import dataclass

import httpx
from openai.types.realtime import RealtimeServerEvent
from pydantic import TypeAdapter
from websockets.asyncio.client import connect

from earmark.clock import system_clock
from earmark.pipeline.assemble import Pipeline, open_pipeline
from earmark.server.app import create_app
from earmark.server.hosting import access_for, bind, hosted, local_url
from earmark.settings import revealed

SDK_EVENT = TypeAdapter(RealtimeServerEvent)
PATIENCE_S = 60


class Socket:
    """Checks every standard event against the OpenAI SDK's types, and keeps all in `seen`."""

    def __init__(self, connection):
        self.connection = connection
        self.seen = []

    async def send(self, type, **fields):
        await self.connection.send(json.dumps({"type": type, **fields}))

    async def update(self, **session):
        await self.send("session.update", session=session)
        return await self.until("session.updated")

    async def append(self, pcm, chunk=9600):
        for offset in range(0, len(pcm), chunk):
            audio = base64.b64encode(pcm[offset : offset + chunk]).decode()
            await self.send("input_audio_buffer.append", audio=audio)

    async def type(self, text, role="user", **item):
        content = [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
        item = {"type": "message", "role": role, "content": content, **item}
        await self.send("conversation.item.create", item=item)
        return await self.until("conversation.item.done")

    async def reply(self, **response):
        """Asks for a response, and gives its text."""
        await self.send("response.create", response=response)
        return reply_text(await self.until("response.done"))

    async def until(self, type):
        async with asyncio.timeout(PATIENCE_S):
            while True:
                event = json.loads(await self.connection.recv())
                self.seen.append(event)
                if not event["type"].startswith(("earmark.", "session.")):
                    SDK_EVENT.validate_python(event)
                if event["type"] == type:
                    return event
                assert event["type"] != "error", event

    async def drain(self):
        """Until the server has dealt with everything sent so far."""
        await self.update()

    def of(self, type):
        return [event for event in self.seen if event["type"] == type]


def reply_text(done):
    content = done["response"]["output"][0]["content"][0]
    return content.get("transcript", content.get("text"))


@dataclass
class Server:
    url: str
    http: httpx.AsyncClient
    pipeline: Pipeline
    app: object

    @asynccontextmanager
    async def socket(self, path="/v1/users/ana/realtime?events=earmark", **options):
        # A full queue of unread events would hold the closing handshake up for ten seconds.
        options = {"max_queue": None, "proxy": None} | options
        async with connect(f"ws{self.url[4:]}{path}", **options) as connection:
            socket = Socket(connection)
            socket.session = (await socket.until("session.created"))["session"]
            yield socket

    async def items(self, route, user="ana", **params):
        response = await self.http.get(f"/v1/users/{user}/{route}", params=params)
        assert response.status_code == 200, response.text
        return response.json()["items"]

    async def post(self, route, user="ana", **body):
        response = await self.http.post(f"/v1/users/{user}/{route}", json=body)
        assert response.status_code == 200, response.text
        return response.json()

    async def remember(self, *texts, user="ana"):
        turns = [{"text": text} if isinstance(text, str) else text for text in texts]
        return (await self.post("turns?wait=true", user, turns=turns))["turns"]


@asynccontextmanager
async def running(settings, models, clock=system_clock):
    access = access_for(settings, revealed(settings.api_key), clock=clock)
    with bind("127.0.0.1", 0) as listener:
        url = local_url(listener)
        async with open_pipeline(settings, models, clock=clock) as pipeline:
            app = create_app(settings, access, pipeline.memory, pipeline)
            async with (
                hosted(app, listener),
                httpx.AsyncClient(base_url=url, timeout=PATIENCE_S, trust_env=False) as http,
            ):
                yield Server(url, http, pipeline, app)
