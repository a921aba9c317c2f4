"""The embedded chat model: its rules with a scripted one, and the real path with the smallest."""

import asyncio
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from earmark.models.chat import ChatRequest, CutShort
from earmark.pipeline.assemble import load_chat_model
from earmark.pipeline.scheduler import Scheduler
from earmark.settings import Settings
from tests.support.server import running

pytestmark = pytest.mark.models

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"


class Scripted:
    name, caches = "scripted", True

    def __init__(self, text):
        self.text, self.requests = text, []

    async def stream(self, request):
        self.requests.append(request)
        for word in self.text.split():
            yield f"{word} "

    async def read_ahead(self, request):
        pass


async def replies(settings, models, chat, *lines):
    async with running(settings, replace(models, chat=chat)) as server:
        await server.remember("My sister lives in Lisbon.", "I work as a nurse.")
        async with server.socket() as socket:
            said = []
            for line in lines:
                await socket.type(line)
                said.append((await socket.reply(output_modalities=["text"])).strip())
            return said


async def test_it_chats_but_never_answers_about_the_users_life(settings, fake_models):
    chat = Scripted("What a thought.")
    asked = "Tell me a joke.", "Where does my sister live?", "What is my brother called?"
    assert await replies(settings, fake_models, chat, *asked) == [
        "What a thought.",
        "Your sister lives in Lisbon.",
        "I don't know that yet.",
    ]
    (request,) = chat.requests
    assert "nurse" in str(request.messages)


async def test_a_claim_that_memory_does_not_support_is_not_spoken(settings, fake_models):
    chat = Scripted("Your brother Tom lives in Paris. Your sister lives in Lisbon.")
    (said,) = await replies(settings, fake_models, chat, "I was thinking about my sister today.")
    assert said == "Your sister lives in Lisbon."


async def test_it_claims_no_past_of_its_own_or_with_the_user(settings, fake_models):
    chat = Scripted("We walked by the river last spring. I baked a pie once. Rain can be cosy.")
    assert await replies(settings, fake_models, chat, "It is raining.") == ["Rain can be cosy."]


async def test_it_does_not_take_the_users_life_for_its_own(settings, fake_models):
    chat = Scripted("I work as a nurse. I love a good storm. I hope that your sister is dry.")
    (said,) = await replies(settings, fake_models, chat, "It is raining on my sister.")
    assert said == "I love a good storm. I hope that your sister is dry."


async def test_the_users_words_are_not_parroted_nor_the_reply_put_in_quotes(settings, fake_models):
    chat = Scripted('Well, I am thinking of painting. "What a lovely plan.')
    (said,) = await replies(settings, fake_models, chat, "I am thinking of painting.")
    assert said == "What a lovely plan."


async def test_a_sentence_that_was_begun_and_fails_the_check_is_taken_back(settings, fake_models):
    chat = Scripted("What a lovely idea, your brother Tom would say. Rain can be cosy.")
    (said,) = await replies(settings, fake_models, chat, "It is raining.")
    assert said == "What a lovely idea, ... sorry, never mind."


async def test_background_work_waits_while_the_model_writes(settings, fake_models, monkeypatch):
    held, urgent = [], Scheduler.urgent

    @contextmanager
    def counted(scheduler):
        with urgent(scheduler):
            held.append(1)
            yield
            held.pop()

    class Watching(Scripted):
        async def stream(self, request):
            yield "Held." if held else "Free."

    monkeypatch.setattr(Scheduler, "urgent", counted)
    assert await replies(settings, fake_models, Watching(""), "Tell me a joke.") == ["Held."]
    assert not held


@pytest.fixture(scope="module")
def smallest():
    with closing(load_chat_model(Settings(chat=True, chat_model=SMALLEST))) as model:
        yield model


async def test_the_converted_model_makes_sense_cached_or_not(smallest):
    messages = [
        {"role": "system", "content": "Answer in one sentence."},
        {"role": "user", "content": "What is the capital of France?"},
    ]
    for smallest.caches in (False, True):
        said = [piece async for piece in smallest.stream(ChatRequest(messages, temperature=0))]
        assert "Paris" in "".join(said)


async def test_a_reply_is_cut_at_its_limit_and_one_that_is_dropped_frees_the_model(smallest):
    story = [{"role": "user", "content": "Tell me a very long story."}]
    dropped = smallest.stream(ChatRequest(story))
    await anext(dropped)
    await dropped.aclose()
    with pytest.raises(CutShort):
        await asyncio.wait_for(whole(smallest.stream(ChatRequest(story, max_tokens=3))), 60)


async def whole(pieces):
    return [piece async for piece in pieces]


async def test_the_real_model_replies_on_the_socket(settings, fake_models, smallest):
    (said,) = await replies(settings, fake_models, smallest, "Why is the sky blue?")
    assert said != "I don't know that yet."


async def test_markup_is_not_spoken(settings, fake_models):
    chat = Scripted("<memory> It rained. Lovely.")
    assert await replies(settings, fake_models, chat, "Tell me a joke.") == ["Lovely."]
