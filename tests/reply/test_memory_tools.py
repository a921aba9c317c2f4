"""A configured model looks further into memory, unseen by the client."""

import asyncio
import re

import pytest

from earmark.pipeline.reply.model import ROUNDS
from tests.support.chat import ScriptedChat
from tests.support.fake_audio import spoken
from tests.support.llm_server import Reply

pytestmark = pytest.mark.models


def calling(name, **arguments):
    return Reply(tool_calls=[(f"memory_{name}", arguments)])


async def answer(socket, text):
    await socket.type(text)
    return await socket.reply(output_modalities=["text"])


async def facts(server):
    return [fact["text"] for fact in await server.items("memories")]


async def test_a_search_is_run_by_the_server_and_recorded(settings, fake_models):
    chat = ScriptedChat([calling("search", query="Where does Maya work?"), "At Zebrawood."])
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        await server.remember("Maya works at Zebrawood.", "I live in Turin.")
        assert await answer(socket, "Tell me something.") == "At Zebrawood."
        (record,) = await server.items("replies")
    first, second = (prompt["messages"] for prompt in chat.prompts)
    assert re.search(r"(?s)<profile>.*Turin.*</profile>.*Local time", str(first))
    assert (second[-1]["role"], "Zebrawood" in second[-1]["content"]) == ("tool", True)
    assert record["messages"] == second
    assert "memory_search" not in str(socket.seen)


async def test_the_rounds_are_bounded(settings, fake_models):
    chat = ScriptedChat([lambda r: "Done." if r["tool_choice"] == "none" else calling("list")])
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        assert await answer(socket, "Tell me something.") == "Done."
    assert len(chat.prompts) == ROUNDS + 1


async def test_only_the_users_own_words_can_be_remembered(settings, fake_models):
    invented, own = (calling("remember", text=t) for t in ("I owe Bob money", "Gate code is 77"))
    chat = ScriptedChat([invented, own, "Kept."])
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        await answer(socket, "Could you keep this: gate code, 77?")
        assert await facts(server) == ["Gate code is 77"]


async def test_a_fact_is_corrected_by_its_id(settings, fake_models):
    def correct(request):
        id = re.search(r"\(id (\S+)\)", request["messages"][-1]["content"])[1]
        return calling("correct", id=id, text="I keep wasps")

    chat = ScriptedChat([calling("list"), correct, "Changed."])
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        await server.post("memories", text="I keep bees")
        await answer(socket, "Could you make that wasps?")
        assert await facts(server) == ["I keep wasps"]


@pytest.mark.parametrize(("consent", "left"), [("Yes.", 0), ("No.", 1)])
async def test_a_proposed_erasure_takes_the_users_yes(settings, fake_models, consent, left):
    chat = ScriptedChat([calling("propose_erasure", topic="bees"), "All right."])
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        await server.remember("I keep bees.")
        assert "I keep bees" in await answer(socket, "I'd rather you knew nothing of my hobby.")
        assert await facts(server) == ["I keep bees"]
        await answer(socket, consent)
        assert len(await facts(server)) == left


async def test_the_model_is_told_of_danger_and_the_fixed_words_stand_in(settings, fake_models):
    chat = ScriptedChat([Reply("down", status=503)])
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        assert "I can't call anyone" in await answer(socket, "I've fallen and I can't get up")
    assert "danger (fall)" in chat.prompts[0]["messages"][0]["content"]


async def test_a_reply_that_was_begun_in_the_pause_is_not_asked_for_again(settings, fake_models):
    chat = ScriptedChat(["In Lisbon."])
    async with (
        chat.serving(settings, fake_models, llm_ahead=True) as server,
        server.socket() as socket,
    ):
        await socket.append(spoken("where does my sister live", 0.4))
        await until(lambda: chat.prompts)
        assert await server.items("turns") == []
        await socket.append(spoken(0.4))
        await socket.until("response.done")
    assert len(chat.prompts) == 1


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():  # noqa: ASYNC110 (the condition has no event)
            await asyncio.sleep(0.02)


async def test_an_endpoint_can_be_kept_to_replies(settings, fake_models):
    chat = ScriptedChat()
    async with (
        chat.serving(settings, fake_models, llm_replies_only=True) as server,
        server.socket() as socket,
    ):
        await answer(socket, "I keep bees.")
        await server.post(f"sessions/{socket.session['id']}/close")
        assert await facts(server) == ["I keep bees"]
    assert chat.requests == chat.prompts != []
