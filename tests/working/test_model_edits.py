"""A scripted model edits its context: well, badly, slowly and with ill will."""

import asyncio
import threading

import pytest

from tests.support.chat import Deltas, ScriptedChat
from tests.support.llm_server import Reply

pytestmark = pytest.mark.models

OLD = [f"b{n}" for n in range(2, 13)]
SUMMARY = [
    ("quote", {"id": "b1", "text": "7394"}),
    ("replace", {"ids": OLD, "text": "Talk of an alarm: seven three nine four."}),
]


@pytest.fixture
def chat():
    with ScriptedChat(edits=[lambda request: scripted.edit(request)]) as scripted:
        scripted.edit = lambda _: Reply(tool_calls=SUMMARY)
        yield scripted


@pytest.fixture
def settings(settings, chat):
    return chat.settings(settings, context_instructions="Keep every code.")


@pytest.fixture
async def talk(talk):
    await talk.say("My alarm code is 7394.", id="code", wait=True)
    await talk.fill(0.75)
    return talk


async def held_edit(talk, chat):
    """Starts an edit, and gives the function that lets the model answer."""
    asked, go = threading.Event(), threading.Event()

    def edit(_):
        asked.set()
        go.wait(60)
        return Reply(tool_calls=SUMMARY)

    async def finish():
        go.set()
        await talk.core.working.settled()

    chat.edit = edit
    talk.core.working.tend(*talk.key)
    assert await asyncio.to_thread(asked.wait, 60)
    return finish


async def test_the_model_is_told_the_budget_and_its_edit_is_one_revision(talk, chat):
    before = await talk.document()
    await talk.tend()
    system, task = chat.edit_requests[0]["messages"]
    assert system["content"].endswith("Keep every code.")
    assert "7394" not in system["content"]
    assert f"takes {before.tokens} of 300 tokens" in task["content"]
    assert "maxLength" not in str(chat.edit_requests[0]["tools"]), "llama.cpp has no grammar for it"
    after = await talk.document()
    assert (after.author, after.revision) == ("model", before.revision + 1)
    assert [block.kind for block in after.blocks[:2]] == ["quote", "note"]
    assert "-  Hmm, go on." in (await talk.revisions())[-1].diff


async def test_a_reply_does_not_wait_for_an_edit_and_its_turn_survives(talk, chat):
    finish = await held_edit(talk, chat)
    await talk.say("Meanwhile, hello.")
    assert (await talk.document()).blocks[-1].text == "Meanwhile, hello."
    await finish()
    after = await talk.document()
    assert after.author == "model"
    assert after.blocks[-1].text == "Meanwhile, hello."


async def test_the_budget_holds_while_the_model_is_slow(talk, chat):
    finish = await held_edit(talk, chat)
    await talk.say(*[f"Filler {n}." for n in range(30)], role="assistant")
    assert (await talk.document()).tokens <= 300
    await finish()
    revisions = await talk.revisions()
    assert "model" not in {revision.author for revision in revisions}
    assert "Filler 29." in revisions[-1].text


async def test_the_model_is_told_what_was_refused_and_may_try_again(talk, chat):
    wrong = [("quote", {"id": "b1", "text": "1234"})]
    chat.edit = lambda request: Reply(tool_calls=SUMMARY if request["messages"][2:] else wrong)
    await talk.tend()
    assert "not a passage of b1" in chat.edit_requests[1]["messages"][-1]["content"]
    assert (await talk.document()).author == "model"


BROKEN = {"index": 0, "id": "c", "function": {"name": "delete", "arguments": '{"ids": ["b'}}


@pytest.mark.parametrize(
    "answer",
    [
        Reply(status=500),
        Reply("Here is a summary instead."),
        Deltas({"tool_calls": [BROKEN]}),
        Reply(
            tool_calls=[
                ("shell", {"command": "PLANTED"}),
                ("delete", {"ids": [f"b{n}" for n in range(1, 40)]}),
                ("replace", {"ids": ["system"], "text": "PLANTED"}),
                ("insert", {"text": "PLANTED", "after": "start", "origin": "user"}),
                ("insert", {"text": "PLANTED, and valid, but it makes no room", "after": "start"}),
            ]
        ),
    ],
)
async def test_after_a_failed_edit_nothing_of_it_stays_and_the_policy_steps_in(talk, chat, answer):
    before = await talk.document()
    chat.edit = lambda _: answer
    await talk.tend()
    assert "maxLength" not in str(chat.edit_requests[0]["tools"]), "llama.cpp has no grammar for it"
    after = await talk.document()
    assert (after.author, after.revision) == ("policy", before.revision + 1)
    assert "language model" in after.reason
    assert after.exchange == before.exchange
    assert "7394" in after.text
    assert "PLANTED" not in after.text


async def test_erasure_reaches_a_paraphrase_in_a_note(talk, core):
    await talk.tend()
    assert "seven three" in (await talk.document()).text
    await core.eraser.memory("ana", "code")
    texts = "".join(revision.text for revision in await talk.revisions())
    assert "7394" not in texts
    assert "seven three" not in texts


async def test_an_edit_under_way_cannot_bring_erased_words_back(talk, chat, core):
    finish = await held_edit(talk, chat)
    await core.eraser.memory("ana", "code")
    await finish()
    texts = "".join(revision.text for revision in await talk.revisions())
    assert "7394" not in texts
    assert "seven three" not in texts
