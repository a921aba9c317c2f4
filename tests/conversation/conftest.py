import pytest


class Talk:
    """Typed turns on one socket, each after the last one's background work."""

    def __init__(self, server, socket):
        self.server, self.socket = server, socket

    async def __call__(self, *lines):
        for line in lines:
            await self.socket.type(line)
            said = await self.socket.reply(output_modalities=["text"])
            await self.server.remember()
        return said


@pytest.fixture
async def talk(server):
    async with server.socket() as socket:
        yield Talk(server, socket)


@pytest.fixture
def earlier(server, clock):
    """Says these in a conversation of the day before."""

    async def tell(*lines):
        await server.remember(*({"text": line, "session": "earlier"} for line in lines))
        await server.post("sessions/earlier/close")
        clock.advance(days=1)

    return tell
