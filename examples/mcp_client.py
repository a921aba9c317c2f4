"""Memory as MCP tools, over HTTP. Needs `earmark serve` with no key, and the `mcp` extra."""

import asyncio
import os

from mcp import Client

URL = os.getenv("EARMARK_URL", "http://127.0.0.1:8765").rstrip("/")


async def main():
    async with Client(f"{URL}/v1/users/example/mcp") as client:
        await client.call_tool("remember", {"text": "My sister lives in Lisbon."})
        found = await client.call_tool("recall", {"query": "Where does my sister live?"})
        print(found.content[0].text)


asyncio.run(main())
