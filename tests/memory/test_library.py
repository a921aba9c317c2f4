import subprocess
import sys
from datetime import timedelta

import pytest

from earmark.errors import Conflict, InvalidInput
from earmark.memory import open_memory

PROGRAM = """
import asyncio, sys
from earmark.memory import open_memory

async def main():
    async with open_memory(sys.argv[1]) as memory:
        await memory.remember("ana", "My sister lives in Lisbon")
    async with open_memory(sys.argv[1]) as memory:
        print((await memory.recall("ana", "Where does my sister live?")).memories[0].text)

asyncio.run(main())
print(sorted({"faster_whisper", "piper", "av", "fastapi", "torch"} & set(sys.modules)))
"""


@pytest.mark.models
def test_memory_works_alone_and_loads_nothing_for_audio(tmp_path, text_models):
    command = [sys.executable, "-c", PROGRAM, str(tmp_path)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    memory, loaded = result.stdout.splitlines()
    assert "Lisbon" in memory
    assert loaded == "[]"


async def test_a_data_folder_has_one_owner(bank, settings, text_models, monkeypatch):
    monkeypatch.setattr("earmark.memory.bank.load_text_models", lambda *_: text_models)
    with pytest.raises(Conflict, match="Another Earmark process"):
        await open_memory(settings.data).__aenter__()


async def test_bad_arguments_are_named(bank):
    with pytest.raises(InvalidInput, match="text"):
        await bank.remember("ana", "")
    with pytest.raises(InvalidInput, match="user"):
        await bank.recall("", "anything")


async def test_an_idle_conversation_closes(bank, core, clock):
    await bank.remember("ana", "Hello there", session="early")
    clock.advance(minutes=20)
    await bank.remember("ana", "Hello again", session="late")
    clock.advance(minutes=20)
    await core.conversations.close_idle(timedelta(minutes=30))
    sessions = (await core.conversations.sessions("ana")).items
    assert [(session.id, session.closed) for session in sessions] == [
        ("early", True),
        ("late", False),
    ]
