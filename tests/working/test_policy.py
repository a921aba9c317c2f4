"""The document under the local policy, and its history."""

import pytest
from sqlalchemy import func, select

from earmark.errors import NotFound
from earmark.memory.store import turns
from earmark.memory.store.tables.working import context_blocks
from earmark.memory.working.edited_context import Given
from earmark.memory.working.messages import Preamble, Prompt, Recollection

pytestmark = pytest.mark.models


async def test_room_is_made_by_keeping_what_matters_word_for_word(talk):
    await talk.say("Please answer in rhyme from now on.", "My locker is number 217.", "Oh well.")
    await talk.fill(0.92)
    await talk.tend()
    document = await talk.document()
    assert document.author == "policy"
    assert not document.fuller_than(0.65)
    quotes = [block.text for block in document.blocks if block.kind == "quote"]
    assert quotes == ["Please answer in rhyme from now on.", "My locker is number 217."]


async def test_a_lasting_fact_outranks_newer_anecdotes(talk):
    anecdotes = [f"A flight from Graz was delayed by {n} hours yesterday." for n in range(3, 16)]
    await talk.say("My aunt plays the oboe.", *anecdotes, wait=True)
    await talk.fill(0.92)
    await talk.tend()
    text = (await talk.document()).text
    assert "oboe" in text
    assert "by 3 hours" not in text


async def test_what_has_been_superseded_is_not_kept(talk):
    await talk.say("I live in Turin.", "I moved to Oslo.", wait=True)
    await talk.fill(0.92)
    await talk.tend()
    text = (await talk.document()).text
    assert "Oslo" in text
    assert "Turin" not in text


async def test_an_imported_request_earns_no_lasting_place(talk):
    await talk.say("Please answer in rhyme from now on.", live=False)
    await talk.fill(0.92)
    await talk.tend()
    assert not any(block.pinned for block in (await talk.document()).blocks)


async def test_the_budget_holds_for_any_turn_and_reading_writes_nothing(talk, core):
    for text in ("Start. " + "blah " * 3000 + "What do you think?", "字" * 5000):
        await talk.say(text, role="assistant")
        await talk.say(text)
        document = await talk.document()
        assert document.tokens <= 300
        assert document.blocks[-1].text.startswith(text[:10])
        assert document.blocks[-1].text.endswith(text[-10:])
    assert (await core.working.read("ana", "s")).head.revision == 0


async def test_history_holds_every_turn_once_and_never_exceeds_the_budget(talk, core):
    said = [f"Remark {n} about nothing much." for n in range(120)]
    for start in range(0, 120, 40):
        await talk.say(*said[start : start + 40], role="assistant")
        await talk.tend()
    revisions = await talk.revisions()
    assert [revision.revision for revision in revisions] == list(range(1, len(revisions) + 1))
    assert max(revision.tokens for revision in revisions) <= 300
    assert {revision.author for revision in revisions} == {"conversation", "policy"}
    assert all(sum(f"+  {text}" in r.diff for r in revisions) == 1 for text in said)
    with core.db.read() as conn:
        assert conn.execute(select(func.count()).select_from(context_blocks)).scalar() == 120


async def test_a_restored_revision_is_a_new_one_and_keeps_the_latest_exchange(talk, core):
    await talk.say("Oh well.")
    first = await core.context_history.current("ana", "s")
    await talk.fill(0.92)
    await talk.tend()
    before = await talk.document()
    assert "Oh well." not in before.text
    restored = await core.context_history.restore("ana", "s", first.revision)
    assert restored.revision == before.revision + 1
    assert restored.text == first.text + "".join(block.shown for block in before.exchange)
    assert (await talk.revisions())[-1].author == "operator"
    with pytest.raises(NotFound, match="no revision 99"):
        await core.context_history.restore("ana", "s", 99)


async def test_a_nearly_full_revision_gives_up_only_the_room_that_is_needed(talk, core):
    await talk.fill(0.92)
    full = await core.context_history.current("ana", "s")
    await talk.say("And now for something completely different, and a good deal longer too.")
    await talk.say("By all means, since we have been through all the rest.", role="assistant")
    restored = await core.context_history.restore("ana", "s", full.revision)
    assert 0.9 * restored.budget < restored.tokens <= restored.budget
    assert restored.left_out > 0
    assert "restored in part" in (await talk.revisions())[-1].reason


async def test_a_reply_keeps_the_words_it_saw_though_a_correction_was_stored_first(talk, core):
    (turn,) = await talk.say("wreck a nice beach", wait=True)
    draft = await core.working.read("ana", "s")
    with core.db.write() as tx:
        turns.change(tx, turns.by_ids(tx, "ana", [turn.id])[turn.id], text="Recognise speech.")
    await talk.tend()
    prompt = Prompt("m", Recollection(), Preamble("Be kind.", ""), draft.document)
    await core.working.record("ana", "s", "reply", Given(prompt, draft.seq, draft))
    record = await core.context_history.reply("ana", "reply")
    assert record.messages[-1]["content"] == "wreck a nice beach"
    assert (await talk.document()).text == "[b1 user]\n  Recognise speech.\n"


async def test_blocks_say_whose_words_they_are(talk, core):
    await talk.say("Hello.")
    await talk.say("Hi.", speaker="Maya")
    await talk.say("Buy now.", speaker="unknown")
    await talk.say("Dear reader.", live=False)
    assert (await talk.document()).text.splitlines()[::2] == [
        "[b1 user]",
        '[b2 user "Maya"]',
        '[b3 user "unknown" from guest]',
        "[b4 user from import]",
    ]
    assert (await core.working.read("ana", "other")).document.text == ""
    assert (await core.working.read("bob", "s")).document.text == ""
