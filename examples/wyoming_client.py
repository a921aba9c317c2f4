"""Talks to Earmark as Home Assistant does. Needs `earmark serve --wyoming 10300`."""

import asyncio
import os

from wyoming.asr import Transcript
from wyoming.client import AsyncTcpClient
from wyoming.handle import Handled

PORT = int(os.getenv("EARMARK_WYOMING_PORT", "10300"))


async def main():
    for text in ("My sister lives in Lisbon.", "Where does my sister live?"):
        async with AsyncTcpClient("127.0.0.1", PORT) as client:
            await client.write_event(Transcript(text).event())
            print(Handled.from_event(await client.read_event()).text)


asyncio.run(main())
