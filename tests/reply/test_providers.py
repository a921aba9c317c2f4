"""Each provider's quirk, played by a scripted server. No provider is called."""

import asyncio
import json
import time

import pytest

from earmark.errors import Unavailable
from earmark.models.chat import ChatRequest, CutShort, Tool, in_full
from earmark.models.endpoint.chat import OpenAIChatModel
from earmark.settings import Settings
from tests.support.chat import Deltas, Raw, ScriptedChat
from tests.support.llm_server import Reply

HELLO = [{"role": "user", "content": "Hello."}]
TOOLS = [Tool("weather"), Tool("clock")]


@pytest.fixture
async def model_for():
    opened = []

    def start(*replies, **settings):
        chat = ScriptedChat(replies).__enter__()
        model = OpenAIChatModel("scripted", Settings(llm_base_url=chat.base_url, **settings))
        opened.append((chat, model))
        return model, chat.prompts

    yield start
    for chat, model in opened:
        await model.aclose()
        chat.__exit__()


async def pieces(model, messages=HELLO, **request):
    return [piece async for piece in model.stream(ChatRequest(messages, **request))]


def chunk(finish=None, **delta):
    return f"data: {json.dumps({'choices': [{'delta': delta, 'finish_reason': finish}]})}\n\n"


def call(name, **more):
    return {"index": 0, "function": {"name": name, "arguments": "{}"}, **more}


def refusing(field, status, words):
    return lambda request: Reply(words, status=status) if field in request else "Hi."


@pytest.mark.parametrize(
    "deltas",
    [
        [{"content": text} for text in ("<th", "ink>a secret</thi", "nk>\n\nHi.")],
        [{"reasoning": "a secret"}, {"reasoning_content": "a secret"}, {"content": "Hi."}],
        [
            {
                "content": [
                    {"type": "thinking", "thinking": "a secret"},
                    {"type": "text", "text": "Hi."},
                ]
            }
        ],
    ],
)
async def test_reasoning_is_left_out(model_for, deltas):
    model, _ = model_for(Deltas(*deltas))
    assert "".join(await pieces(model)) == "Hi."


async def test_a_model_that_was_seen_to_think_is_asked_not_to(model_for):
    model, sent = model_for("<think>hm</think>Hi.")
    await pieces(model)
    await pieces(model)
    assert [request.get("reasoning_effort") for request in sent] == [None, "none"]


async def test_ollama_gets_the_fields_that_it_reads(model_for):
    model, sent = model_for("Hi.")
    await pieces(model, max_tokens=9, temperature=0, tools=TOOLS, tool_choice=Tool("clock"))
    assert (sent[0]["max_tokens"], sent[0]["temperature"]) == (9, 0)
    assert [tool["function"]["name"] for tool in sent[0]["tools"]] == ["clock"]


@pytest.mark.parametrize(
    ("field", "status", "words"),
    [
        ("max_completion_tokens", 422, "Extra inputs are not permitted: max_completion_tokens"),
        ("max_tokens", 400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    ],
)
async def test_a_refused_field_is_left_out_from_then_on(model_for, field, status, words):
    model, sent = model_for(refusing(field, status, words))
    assert await pieces(model, max_tokens=9) == await pieces(model, max_tokens=9) == ["Hi."]
    assert [field in request for request in sent] == [True, False, False]
    assert 9 in sent[-1].values()


async def test_tools_that_need_a_reasoning_effort_get_one_and_extra_fields_pass(model_for):
    refusal = Reply("Function tools with reasoning_effort are not supported", status=400)
    model, sent = model_for(
        lambda request: "Hi." if "reasoning_effort" in request else refusal, llm_extra={"seed": 7}
    )
    assert await pieces(model, tools=TOOLS) == ["Hi."]
    assert (sent[-1]["reasoning_effort"], sent[-1]["seed"]) == ("none", 7)


async def test_parallel_calls_with_one_index_stay_apart_and_signatures_go_back(model_for):
    signature = {"google": {"thought_signature": "abc"}}
    calls = [call("weather", id="a", extra_content=signature), call("clock", id="b")]
    model, sent = model_for(Deltas({"reasoning_content": "hm"}, {"tool_calls": calls}), "Hi.")
    made = await pieces(model, tools=TOOLS)
    assert [(each.name, each.arguments) for each in made] == [("weather", "{}"), ("clock", "{}")]
    called = {"role": "assistant", "content": "", "tool_calls": [each.wire() for each in made]}
    await pieces(model, [*HELLO, called], tools=TOOLS)
    echoed = sent[1]["messages"][-1]
    assert (echoed["reasoning_content"], echoed["tool_calls"][0]["extra_content"]) == (
        "hm",
        signature,
    )


@pytest.mark.parametrize(
    ("reply", "error", "cause"),
    [
        (Raw([chunk(content="Half a")]), Unavailable, "broke off"),
        (Raw([chunk("length", content="Half a")]), CutShort, "limit on its length"),
        (Raw([chunk("content_filter")]), CutShort, "content filter"),
        (Raw(['data: {"error": {"message": "overloaded"}}\n\n']), Unavailable, "overloaded"),
        (Reply("Your credit is used up", status=402), Unavailable, "credit is used up"),
    ],
)
async def test_a_reply_that_is_not_whole_says_why(model_for, reply, error, cause):
    with pytest.raises(error) as raised:
        await pieces(model_for(reply)[0])
    assert cause in in_full(raised.value)


async def test_a_refusal_is_spoken(model_for):
    assert await pieces(model_for(Deltas({"refusal": "I won't."}))[0]) == ["I won't."]


def for_ever(line, tick=lambda: None):
    while True:
        time.sleep(0.01)
        yield line
        tick()


@pytest.fixture
async def tick(settings, monkeypatch):
    """Moves the event loop's clock on by a second, until a reply's time is used up.

    A short real time-out could pass before the request is sent, during a garbage collection.
    """
    skipped = 0

    def skip():
        nonlocal skipped
        skipped = min(skipped + 1, settings.reply_timeout_s)

    monkeypatch.setattr(asyncio.get_running_loop(), "time", lambda: time.monotonic() + skipped)
    return skip


@pytest.mark.models
@pytest.mark.parametrize(
    "reply",
    [
        lambda tick: Raw(for_ever(": keep-alive\n\n", tick)),
        lambda tick: Raw(for_ever(chunk(reasoning="hm "), tick)),
        lambda _: Raw([], status=429, headers={"Retry-After": "60"}),
    ],
    ids=["keep-alives", "reasoning", "retry-after"],
)
async def test_after_a_silence_or_a_retry_after_later_turns_do_not_wait(
    settings, fake_models, tick, reply
):
    chat = ScriptedChat([lambda _: reply(tick)])
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        await server.remember("My sister lives in Lisbon.")
        for _ in range(2):
            await socket.type("Where does my sister live?")
            assert "Lisbon" in await socket.reply()
    assert (len(chat.prompts), len(socket.of("earmark.warning"))) == (1, 2)


@pytest.mark.models
async def test_an_endless_stream_is_cut(settings, fake_models):
    chat = ScriptedChat([lambda _: Raw(for_ever(chunk(content="on and on ")))])
    async with chat.serving(settings, fake_models) as server, server.socket() as socket:
        await socket.type("Hello.")
        await socket.reply(max_output_tokens=10)
    assert socket.of("response.done")[0]["response"]["status"] == "incomplete"
