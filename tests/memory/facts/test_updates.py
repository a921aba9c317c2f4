import asyncio
from datetime import date
from itertools import permutations

import pytest

from earmark.bench.updates.cases import SCORED, Case, load
from earmark.bench.updates.run import play
from earmark.errors import InvalidInput
from earmark.memory.conversations import Said
from earmark.memory.profiles import UserSettings
from earmark.memory.store import speakers
from earmark.memory.types import NewTurn

pytestmark = pytest.mark.models


async def say(bank, *texts, user="ana", **turn):
    return await bank.remember_many(user, [{"text": text, **turn} for text in texts], wait=True)


async def texts(bank, status="current", user="ana"):
    return [fact.text for fact in await bank.memories(user, status)]


CASES = [
    Case("replace", "taste", "I love jazz", "I can't stand jazz now"),
    Case("replace", "job", "I work at Google.", "I started a new job at Stripe."),
    Case("replace", "date", "My exam is on Thursday.", "It got moved to Friday."),
    Case("replace", "correction", "I'm allergic to peanuts.", "Sorry, I meant cashews."),
    Case("replace", "ending", "I play the violin.", "I don't play the violin any more."),
    Case("replace", "alias", "My sister Maya lives in Lisbon.", "Maya moved to Madrid."),
    Case("replace", "opposite", "My knee hurts.", "My knee is fine now."),
    Case("replace", "price", "rent's 1,250 a month", "landlord put the rent up to 1,400"),
    Case("replace", "any verb", "I have back pain.", "My back pain has gone away."),
    Case("replace", "began", "I work at a gym.", "I started working for an insurance broker."),
    Case("replace", "trade", "I work at a bakery.", "I'm a driving instructor now."),
    Case("replace", "slip", "My wife's name is Joanna.", "I got that wrong, it's Johanna."),
    Case("replace", "verdict", "I enjoy cooking.", "Cooking feels like a chore now."),
    Case("both", "same trade", "I'm a nurse.", "I started a new job at a care home."),
    Case("both", "another's day", "I have yoga on Thursday.", "Mum's coming on Friday instead."),
    Case("both", "post", "I'm an electrician at Siemens.", "I'm the union rep at Siemens."),
    Case("both", "another's doing", "I'm dreading lunch with Tom.", "Tom changed the plans again."),
    Case("both", "role", "I'm a nurse at Mercy", "I run Mercy's choir"),
    Case("both", "allergy", "I'm allergic to peanuts.", "Actually, I'm allergic to shellfish."),
    Case("both", "sibling", "I have a sister called Maya.", "I have a sister called Anna."),
    Case("both", "person", "I live in Turin.", "My brother moved to Oslo."),
    Case("both", "history", "I live in Oslo.", "I moved to London in 2010."),
    Case("both", "plan", "I work at Acme.", "I'm thinking about quitting my job."),
    Case("both", "noun", "The audit with Hana was boring.", "The report with Hana was boring."),
    Case("same", "paraphrase", "I'm allergic to peanuts.", "I have a peanut allergy."),
    Case("nothing", "small talk", "I love jazz.", "I'm just kidding."),
]


async def test_each_kind_of_update(bank):
    outcomes = {case.kind: await play(bank, case.kind, case) for case in CASES}
    assert outcomes == {case.kind: case.outcome for case in CASES}


async def test_a_new_time_that_names_no_plan_is_written_into_it(bank):
    await say(bank, "I've got the dentist on Thursday at two.", "I ski.", at="2025-03-03T10:00")
    await say(bank, "The dentist rang, they can only do Friday now.", at="2025-03-04T10:00")
    assert "I've got the dentist on Friday 7 March 2025 at two" in await texts(bank)
    assert await texts(bank, "superseded") == [
        "I've got the dentist on Thursday 6 March 2025 at two"
    ]


async def test_a_move_makes_the_old_home_history(bank):
    await say(bank, "I live in Turin", "I moved to Oslo")
    assert await texts(bank) == ["I moved to Oslo"]
    assert await texts(bank, "superseded") == ["I live in Turin"]
    now = (await bank.recall("ana", "where do I live?")).memories
    assert "Oslo" in now[0].text
    assert all(memory.status == "superseded" for memory in now if "Turin" in memory.text)
    assert "Turin" in (await bank.recall("ana", "where did I live before?")).memories[0].text


async def test_the_order_of_saying_decides_not_the_order_of_arrival(bank):
    homes = {"2024-01-05": "I live in Turin", "2024-06-05": "I moved to Oslo"}
    homes["2025-01-05"] = "I moved to Rome"
    for user, order in enumerate(permutations(homes)):
        for day in order:
            await say(bank, homes[day], user=f"u{user}", at=f"{day}T10:00")
        (current,) = await bank.memories(f"u{user}")
        history = await bank.history(f"u{user}", current.id)
        assert [version.text for version in history] == list(homes.values())
        assert [str(version.valid_until)[:10] for version in history[:2]] == list(homes)[1:]


async def test_moving_back_is_a_new_fact(bank):
    await say(bank, "I live in Turin", "I live in Oslo now", "I live in Turin")
    assert await texts(bank) == ["I live in Turin"]
    assert await texts(bank, "superseded") == ["I live in Turin", "I live in Oslo now"]


async def test_paraphrases_at_once_are_one_fact(bank):
    said = await asyncio.gather(
        say(bank, "my cat is called Miso", session="a"),
        say(bank, "I have a cat named Miso", session="b"),
    )
    (fact,) = await bank.memories("ana", "all")
    assert sorted(fact.turn_ids) == sorted(turn.id for (turn,) in said)


async def test_the_assistants_repetitions_add_nothing_and_age_with_the_fact(bank):
    (source,) = await say(bank, "I live in Turin")
    await say(bank, *["You live in Turin. I live in the cloud."] * 20, role="assistant")
    assert [fact.turn_ids for fact in await bank.memories("ana", "all")] == [[source.id]]
    await say(bank, "I moved to Oslo")
    found = (await bank.recall("ana", "what did you say about Turin?", k=30)).memories
    assert {m.status for m in found if m.speaker == "assistant"} == {"superseded"}


async def test_yesterday_counts_from_the_turns_own_day_and_zone(bank, core):
    await core.profiles.change("ana", UserSettings(timezone="Pacific/Auckland"))
    await say(bank, "Yesterday I fell", at="2025-03-02T20:00:00Z")
    (fact,) = await bank.memories("ana")
    assert fact.event_date == date(2025, 3, 2)
    assert "esterday" not in fact.text


async def test_each_speaker_has_their_own_facts(bank):
    await say(bank, "I live in Turin", speaker="Ana")
    await say(bank, "I moved to Oslo", speaker="Ben")
    facts = await bank.memories("ana")
    assert [(fact.speaker, fact.status) for fact in facts] == [
        ("Ana", "current"),
        ("Ben", "current"),
    ]


async def test_an_unidentified_voice_gives_no_facts(bank, core):
    await say(bank, "I live in Turin")
    with core.db.write() as tx:
        visitor = speakers.add(tx, "ana")
    turns = [NewTurn(text="I moved to Oslo", speaker=who) for who in (visitor, speakers.UNKNOWN)]
    await core.conversations.add("ana", [Said(turn) for turn in turns], wait=True)
    assert await texts(bank, "all") == ["I live in Turin"]


def test_the_scored_cases_are_many_and_apart_from_the_tuning_cases():
    scored, tuning = load(SCORED), load(SCORED.with_name("tuning.txt"))
    assert sum(case.outcome in ("replace", "both") for case in scored) >= 150
    assert not {(c.earlier, c.later) for c in scored} & {(c.earlier, c.later) for c in tuning}


def test_a_malformed_case_names_its_line(tmp_path):
    (tmp_path / "cases").write_text("[both pets]\nI have a cat.\n")
    with pytest.raises(InvalidInput, match="line 2"):
        load(tmp_path / "cases")
