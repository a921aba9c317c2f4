"""OpenAI's own client, with only its base URL changed."""

import asyncio
import io

import openai
import pytest

from earmark.pipeline.decoding import duration
from tests.support.chat import ScriptedChat
from tests.support.fake_audio import say
from tests.support.llm_server import Reply
from tests.support.speech import silence, wav

pytestmark = pytest.mark.models

WEATHER = {"type": "function", "function": {"name": "weather", "parameters": {"type": "object"}}}


class Chat:
    """Resends its whole history, as a chat front end does."""

    def __init__(self, server, path="/v1/users/ana", key="unused"):
        self.client = openai.AsyncOpenAI(
            base_url=server.url + path, api_key=key, max_retries=0, http_client=server.http
        )
        self.messages = []

    async def send(self, **more):
        create = self.client.chat.completions.create
        return await create(**{"model": "earmark", "messages": self.messages} | more)

    async def say(self, text, **more):
        self.messages.append({"role": "user", "content": text})
        self.last = await self.send(**more)
        self.messages.append(self.last.choices[0].message.model_dump(exclude_none=True))
        return self.last.choices[0].message.content


async def said(server, user="ana"):
    return [turn["text"] for turn in await server.items("turns", user) if turn["role"] == "user"]


async def test_a_chat_is_remembered_once_and_a_later_one_recalls_it(server):
    first, lines = Chat(server), ["My sister lives in Lisbon.", "Yes.", "Yes.", "I have a cat."]
    for line in lines:
        await first.say(line)
    assert await said(server) == lines
    assert len(await server.items("sessions")) == 1
    assert "Lisbon" in await Chat(server).say("Where does my sister live?")
    assert len(await server.items("sessions")) == 2


async def test_asking_for_another_reply_stores_no_second_question(server):
    chat = Chat(server)
    for line in ("I have a cat.", "I play the cello."):
        await chat.say(line)
        del chat.messages[-1]
        chat.messages.append((await chat.send()).choices[0].message.model_dump(exclude_none=True))
    assert await said(server) == ["I have a cat.", "I play the cello."]


async def test_a_client_that_sends_no_history_is_heard_each_time(server):
    for line in ("Put milk on the list.", "Take milk off the list.", "Put milk on the list."):
        await Chat(server).say(line)
    await server.remember()
    assert [task["text"] for task in await server.items("tasks")] == ["milk"]


async def test_history_from_elsewhere_is_stored_and_erased_history_is_not(server):
    chat = Chat(server)
    chat.messages = [
        {"role": "user", "content": "My PIN is 5581."},
        {"role": "assistant", "content": "I see."},
    ]
    assert "5581" in await chat.say("Oh, forget that.")
    await chat.say("Yes.")
    await chat.say("I have a cat.")
    assert "5581" not in (await server.http.get("/v1/users/ana/export")).text


async def test_a_stream_adds_up_to_the_reply(server):
    await server.remember("My sister lives in Lisbon.")
    chat = Chat(server)
    chat.messages = [{"role": "user", "content": "Where does my sister live?"}]
    chunks = [c async for c in await chat.send(stream=True, stream_options={"include_usage": True})]
    text = "".join(c.choices[0].delta.content or "" for c in chunks[:-1])
    assert (text, chunks[-2].choices[0].finish_reason) == ("Your sister lives in Lisbon.", "stop")
    assert chunks[-1].usage.completion_tokens > 0


async def test_the_endpoint_gets_the_clients_messages_with_memory_as_data(settings, fake_models):
    llm = ScriptedChat([Reply(tool_calls=[("weather", {"city": "Lisbon"})]), "It is sunny."])
    async with llm.serving(settings, fake_models) as server:
        await server.remember("My sister lives in Lisbon.")
        chat = Chat(server)
        chat.messages = [{"role": "system", "content": "Be brief."}]
        await chat.say("Is it <b>hot</b> where my sister lives?", tools=[WEATHER], top_p=0.5)
        assert chat.last.choices[0].finish_reason == "tool_calls"
        (call,) = chat.messages[-1]["tool_calls"]
        chat.messages.append({"role": "tool", "tool_call_id": call["id"], "content": "31 C"})
        assert (await chat.send(tools=[WEATHER])).choices[0].message.content == "It is sunny."
        assert len(await said(server)) == 2

    system, asked, called, result = llm.prompts[1]["messages"]
    assert system["content"].startswith("Be brief.")
    assert "Lisbon" not in system["content"]
    assert "Lisbon" in asked["content"].partition("<b>hot</b>")[2].partition("<memory>")[2]
    assert (called["tool_calls"], result["content"]) == ([call], "31 C")
    assert llm.prompts[0]["top_p"] == 0.5


async def test_a_client_that_leaves_stops_the_reply_and_can_go_on(settings, fake_models):
    llm = ScriptedChat([Reply("word " * 400, word_delay_s=0.5), "Here again."])
    async with llm.serving(settings, fake_models) as server:
        chat, session = Chat(server), {"session": "one"}
        chat.messages = [{"role": "user", "content": "Tell me a story."}]
        async with await chat.send(stream=True, extra_body=session) as stream:
            await anext(stream)
        async with asyncio.timeout(30):
            assert await chat.say("Hello?", extra_body=session) == "Here again."


async def test_a_failed_endpoint_is_reported(settings, fake_models):
    async with ScriptedChat([Reply("no credit", status=402)]).serving(settings, fake_models) as s:
        chat = Chat(s)
        await chat.say("Hello.")
        assert "no credit" in chat.last.earmark["warnings"][0]
        with pytest.raises(openai.InternalServerError, match="no credit"):
            await chat.say("As JSON, please.", response_format={"type": "json_object"})


@pytest.mark.parametrize(
    "field",
    [{"n": 2}, {"response_format": {"type": "json_object"}}, {"tool_choice": "required"}],
)
async def test_what_cannot_be_honoured_is_refused(server, field):
    with pytest.raises(openai.UnprocessableEntityError, match=next(iter(field))):
        await Chat(server).say("Hello.", **field)
    assert await said(server) == []


async def test_the_aside_model_remembers_nothing(server):
    await server.remember("My sister lives in Lisbon.")
    chat = Chat(server)
    assert [model.id async for model in chat.client.models.list()] == ["earmark", "earmark-aside"]
    assert "Lisbon" in await chat.say("Where does my sister live?", model="earmark-aside")
    assert len(await server.items("turns")) == 1


async def test_the_bare_route_serves_the_tokens_user_or_else_the_default(server):
    token = (await server.post("realtime/client_secrets", "bo"))["value"]
    await Chat(server, "/v1", token).say("I have a cat.")
    await Chat(server, "/v1").say("I have a dog.")
    assert await said(server, "bo") == ["I have a cat."]
    assert await said(server, "default") == ["I have a dog."]


async def test_a_recording_is_transcribed_and_not_stored(server):
    file = ("a.wav", wav(silence(0.5), say("my sister lives in Lisbon"), silence(1)))
    create = Chat(server).client.audio.transcriptions.create
    assert (await create(model="whisper-1", file=file)).text == "my sister lives in Lisbon"
    verbose = await create(model="whisper-1", file=file, response_format="verbose_json")
    assert 0 < verbose.segments[0].start < 0.5 < verbose.segments[0].end
    with pytest.raises(openai.UnprocessableEntityError, match="response_format"):
        await create(model="whisper-1", file=file, response_format="srt")
    assert await server.items("turns") == []


@pytest.mark.parametrize("form", ["mp3", "opus", "aac", "flac", "wav"])
async def test_text_is_spoken_in_each_format(server, form):
    create = Chat(server).client.audio.speech.create
    text = "word " * 39 + "words"
    speech = await create(model="tts-1", voice="alloy", input=text, response_format=form)
    assert duration(io.BytesIO(speech.content)) == pytest.approx(2, abs=0.15)
