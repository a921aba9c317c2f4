"""A server with your own recogniser, voice and chat model. Put real ones in place of these toys.

python examples/own_models.py [RECORDING...]
"""

import asyncio
import json
import sys
from collections.abc import AsyncGenerator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
from numpy.typing import NDArray
from websockets.asyncio.client import connect

from earmark.memory import Models, Settings, open_memory
from earmark.models import ChatRequest
from earmark.server import open_server


class Stopwatch:
    def transcribe(self, audio: NDArray[np.float32], language: str, names: Sequence[str]) -> str:
        return f"Someone spoke for {len(audio) / 16_000:.1f} seconds."


class Hum:
    rate = 16_000

    def speak(self, text: str, speed: float = 1.0) -> NDArray[np.float32]:
        seconds = np.arange(len(text) / 15 / speed * self.rate) / self.rate
        return (0.2 * np.sin(2 * np.pi * 220 * seconds)).astype(np.float32)


class Parrot:
    """Repeats the last message, which holds the turn and what was recalled for it.

    Memory also asks a chat model for JSON. This one gives none, so the local models stand in.
    """

    name = "parrot"

    async def stream(self, request: ChatRequest) -> AsyncGenerator[str]:
        yield request.messages[-1]["content"]


async def main(folder: str, recordings: list[bytes]) -> None:
    settings = Settings(port=0, timezone="Europe/Lisbon")
    async with open_memory(folder, settings=settings) as memory:
        await memory.remember("ana", "My sister lives in Lisbon.", wait=True)

    models = Models(speech=Stopwatch(), voice=Hum(), chat=Parrot())
    async with open_server(folder, settings=settings, models=models) as server:
        api = f"{server.url}/v1/users/ana"
        key = {"Authorization": f"Bearer {server.key}"} if server.key else {}
        async with connect(f"ws{api[4:]}/realtime", additional_headers=key, proxy=None) as socket:
            content = [{"type": "input_text", "text": "Where does my sister live?"}]
            item = {"type": "message", "role": "user", "content": content}
            await socket.send(json.dumps({"type": "conversation.item.create", "item": item}))
            await socket.send(json.dumps({"type": "response.create"}))
            while (event := json.loads(await socket.recv()))["type"] != "response.done":
                if event["type"] == "error":
                    sys.exit(event["error"]["message"])
            print(event["response"]["output"][0]["content"][0]["transcript"])

        async with httpx.AsyncClient(headers=key, timeout=None, trust_env=False) as http:
            for recording in recordings:
                stored = (await http.post(f"{api}/audio", content=recording)).raise_for_status()
                print(*(turn["text"] for turn in stored.json()["turns"]), sep="\n")


with TemporaryDirectory() as folder:
    asyncio.run(main(folder, [Path(name).read_bytes() for name in sys.argv[1:]]))
