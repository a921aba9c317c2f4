"""A program's own settings and models, through the public API alone."""

import json

import httpx
import pytest

from earmark.memory import Models, Settings, open_memory
from earmark.server import open_server
from tests.support.embedder import FakeEmbedder
from tests.support.fake_audio import FakeVoice
from tests.support.server import PATIENCE_S, Server, reply_text
from tests.support.speech import pcm16, silence, speak

pytestmark = pytest.mark.models


class Chat:
    """Draws one fact, replies once, and then loses its connection."""

    name = "mine"

    def __init__(self):
        self.replies = ["Bees are lovely."]

    async def stream(self, request):
        system = request.messages[0]["content"]
        if '"title": "Extraction"' in system:
            yield json.dumps({"facts": [{"text": "I am a beekeeper", "quote": "I keep bees"}]})
        elif "Reply with JSON alone" in system:
            yield "{}"
        elif self.replies:
            yield self.replies.pop()
        else:
            raise ConnectionError("the prompt was: I keep bees")


class Hears:
    def __init__(self, text):
        self.text = text

    def transcribe(self, audio, language, names):
        return self.text


async def test_memory_uses_the_given_settings_embedder_and_chat_model(tmp_path, text_models):
    embedder = FakeEmbedder()
    settings = Settings(data=tmp_path / "unused", timezone="Asia/Tokyo")
    models = Models(embedder=embedder, chat=Chat())
    async with open_memory(tmp_path / "data", settings=settings, models=models) as memory:
        turn = await memory.remember("ana", "I keep bees.", wait=True)
        assert [fact.text for fact in await memory.memories("ana")] == ["I am a beekeeper"]
        assert "bee" in (await memory.recall("ana", "Do I keep bees?")).context
    assert turn.at.isoformat().endswith("+09:00")
    assert "I keep bees." in embedder.texts
    assert [path.name for path in tmp_path.iterdir()] == ["data"]


@pytest.mark.parametrize("careful", [None, Hears("I keep bees, yes.")], ids=["live", "careful"])
async def test_a_server_hears_thinks_and_speaks_with_the_given_models(
    tmp_path, text_models, careful
):
    async def failure_after_one_reply(socket):
        await socket.append(pcm16(speak("Good morning.", rate=24_000), silence(0.8, 24_000)))
        assert reply_text(await socket.until("response.done")) == "Bees are lovely."
        assert await socket.reply()
        return socket.of("earmark.warning")[0]["message"]

    voice = FakeVoice()
    settings = Settings(port=0)
    models = Models(speech=Hears("I keep bees"), careful_speech=careful, voice=voice, chat=Chat())
    async with (
        open_server(tmp_path, settings=settings, models=models) as opened,
        httpx.AsyncClient(base_url=opened.url, timeout=PATIENCE_S, trust_env=False) as http,
    ):
        server = Server(opened.url, http, None, None)
        async with server.socket() as socket:
            warning = await failure_after_one_reply(socket)
            await server.post(f"sessions/{socket.session['id']}/close")
        turn = (await server.items("turns"))[0]
    assert (turn["text"], turn["final"]) == (careful.text if careful else "I keep bees", True)
    assert "Bees are lovely." in voice.spoken
    assert warning.startswith("The language model mine failed: ConnectionError.")
