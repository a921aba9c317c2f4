"""Generated requests and socket events are answered or refused, and never crash anything."""

import asyncio
import json

import schemathesis

# Now, since Python 3.11's parser can fail if a finaliser runs while pytest rewrites a late import.
import schemathesis.specs.openapi.schemas
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from requests import Session
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error

from earmark.memory.conversations import new_id
from tests.support.fake_audio import spoken
from tests.support.life import live
from tests.support.server import PATIENCE_S

REQUESTS_PER_OPERATION = 3
schemathesis.serializer.alias("application/sdp", "text/plain")


def examples(count):
    """Shrinking needs a server that answers the same twice, and this one remembers."""
    return settings(max_examples=count, phases=[Phase.generate], suppress_health_check=HealthCheck)


async def test_no_request_drawn_from_the_openapi_spec_gives_a_5xx(server):
    await live(server, "ana")
    schema = schemathesis.openapi.from_dict((await server.http.get("/openapi.json")).json())
    operations = [result.ok() for result in schema.get_all_operations()]
    operations.sort(key=lambda operation: (operation.method == "delete", -len(operation.path)))
    statuses = set()

    def fuzz(operation, session):
        @examples(REQUESTS_PER_OPERATION)
        @given(st.one_of(*(operation.as_strategy(generation_mode=m) for m in GenerationMode)))
        def answered(case):
            if "user" in (case.path_parameters or {}):
                case.path_parameters["user"] = "ana"
            response = case.call(server.url, session=session, timeout=PATIENCE_S)
            case.validate_response(response, checks=[not_a_server_error])
            statuses.add(response.status_code)

        answered()

    with Session() as session:
        session.trust_env = False
        for operation in operations:
            await asyncio.to_thread(fuzz, operation, session)
    assert statuses >= {200, 404, 422}


TEXT = [{"type": "input_text", "text": "Hello."}]
TOOL = {"type": "function", "name": "f", "description": "d", "parameters": {"type": "object"}}
DETECTION = {"type": "server_vad", "threshold": 0.5, "silence_duration_ms": 500}
AUDIO = {
    "input": {"format": {"type": "audio/pcm", "rate": 24_000}, "turn_detection": DETECTION},
    "output": {"speed": 1},
}
REPLY = {
    "instructions": "Be kind.",
    "max_output_tokens": 50,
    "tools": [TOOL],
    "tool_choice": "auto",
}
CALL = {"type": "function_call", "call_id": "c", "name": "f", "arguments": "{}"}
OUTPUT = {"type": "function_call_output", "call_id": "c", "output": "1"}
WELL_FORMED = [
    {"type": "session.update", "event_id": "e", "session": {"model": "m", "audio": AUDIO, **REPLY}},
    {"type": "input_audio_buffer.append", "audio": "AAAA"},
    {"type": "conversation.item.create", "item": {"id": "i", "role": "user", "content": TEXT}},
    {"type": "conversation.item.create", "item": {"role": "system", "content": TEXT}},
    {"type": "conversation.item.create", "item": CALL},
    {"type": "conversation.item.create", "item": OUTPUT},
    {"type": "conversation.item.delete", "item_id": "i"},
    {"type": "conversation.item.retrieve", "item_id": "i"},
    {"type": "conversation.item.truncate", "item_id": "i", "audio_end_ms": 1},
    {"type": "response.create", "response": {"metadata": {"a": "b"}, **REPLY}},
    {"type": "response.create", "response": {"input": [{"role": "user", "content": TEXT}]}},
    {"type": "response.cancel", "response_id": "r"},
]
ODD = [None, True, -1, 10**30, 0.5, float("nan"), "", " ", "\0", "\ud83d", "x" * 300, [], [[]], {}]


def spoiled(value):
    """Each way to put one odd value somewhere in this one."""
    yield from ODD
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from (value | {name: other} for other in spoiled(inner))
    elif isinstance(value, list):
        yield from ([other] for other in spoiled(value[0]))


async def answers(socket, event):
    """Up to the answer to a second event, which shows that the socket has come through."""
    marker, found = new_id("marker"), []
    await socket.connection.send(json.dumps(event))
    await socket.send("no such type", event_id=marker)
    async with asyncio.timeout(PATIENCE_S):
        while marker not in (frame := await socket.connection.recv()):
            found.append(json.loads(frame))
    return found


async def test_every_spoiled_event_is_taken_or_refused_on_a_socket_that_stays_usable(server):
    refused, crashes = 0, []
    async with server.socket() as socket:
        await socket.type("Hello.")
        for good in WELL_FORMED:
            for event in spoiled(good):
                found = await answers(socket, event)
                found += await answers(socket, {"type": "response.cancel"})
                refused += found[0]["type"] == "error" if found else 0
                if "server_error" in json.dumps(found):
                    crashes.append(event)
            await answers(socket, WELL_FORMED[0])
        assert crashes == []
        assert refused > 500
        await answers(socket, {"type": "input_audio_buffer.clear"})
        await socket.append(spoken(0.5, "call Sam", 0.7))
        assert (await socket.until("earmark.recall"))["turn"]["text"] == "call Sam"
