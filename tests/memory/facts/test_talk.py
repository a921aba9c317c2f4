"""Facts across several turns of ordinary talk."""

import pytest

pytestmark = pytest.mark.models

MEDICINES = "I take ramipril, five milligrams, every morning, and atorvastatin at night"


def reply(text):
    return {"text": text, "role": "assistant"}


async def say(bank, *turns):
    turns = [{"text": turn} if isinstance(turn, str) else turn for turn in turns]
    return await bank.remember_many("ana", turns, wait=True)


async def texts(bank, status="current"):
    return [fact.text for fact in await bank.memories("ana", status)]


@pytest.mark.parametrize(
    "said",
    [
        ["My 2023 refund was 410", "My 2024 refund was 95"],
        ["The gate for BA431 is 12", "The gate for BA432 is 30"],
        ["My work number is 555 0101", "My home number is 555 0199"],
        ["I live in Leeds", "My friend Tobias said I live in Graz"],
    ],
)
async def test_another_qualifier_or_source_replaces_nothing(bank, said):
    await say(bank, *said)
    assert said[0] in await texts(bank)
    assert await texts(bank, "superseded") == []


async def test_medicines_change_one_at_a_time(bank):
    await say(bank, MEDICINES, "Dr Okafor has put my ramipril up to ten milligrams")
    assert await texts(bank, "superseded") == ["I take ramipril, five milligrams, every morning"]
    await say(
        bank,
        "The doctor's stopped the atorvastatin because of my legs",
        "he's started me on ezetimibe instead",
        "I'm the last one left now",
    )
    assert (await texts(bank, "superseded"))[1:] == ["I take atorvastatin at night"]
    assert "Dr Okafor has started me on ezetimibe instead" in await texts(bank)


@pytest.mark.parametrize(
    ("said", "current"),
    [
        (
            [
                "Michael lives in Toronto.",
                "Where does Michael live?",
                reply("Michael lives in Toronto."),
                "No, that's wrong, they've moved to Vancouver",
            ],
            "Michael has moved to Vancouver",
        ),
        (
            [
                "Susan has the spare key.",
                "Who has the spare key?",
                reply("Susan has the spare key."),
                "Doreen has it now",
            ],
            "Doreen has the spare key now",
        ),
        (
            ["My PIN is 4471.", "What's my PIN?", reply("Your PIN is 4471."), "No, 4417."],
            "My PIN is 4417",
        ),
        (["My parents live in Hull", "Mum and Dad moved to Spain"], "Mum and Dad moved to Spain"),
        (["I live in Turin", "I live in Rome"], "I live in Rome"),
        (["My brother Frank has a chest infection.", "Frank died."], "Frank died"),
    ],
)
async def test_later_words_take_the_place_of_earlier(bank, said, current):
    await say(bank, *said)
    assert await texts(bank) == [current]


@pytest.mark.parametrize(
    "halves",
    [
        ["My pension book is in", "The blue tin."],
        ["My pension book is in.", "The blue tin."],
        ["My pension book is in...", reply("Got it."), "...the blue tin"],
        ["My pension book.", "Is in the blue tin."],
        ["My pension book is…", "in the", "blue tin."],
    ],
)
async def test_a_sentence_split_over_turns_is_one_fact(bank, halves):
    turns = await say(bank, *halves)
    [fact] = await bank.memories("ana", "all")
    assert fact.text == "My pension book is in the blue tin"
    assert set(fact.turn_ids) == {turn.id for turn in turns if turn.role == "user"}


async def test_a_first_half_that_was_a_sentence_leaves_no_fact_of_its_own(bank):
    await say(bank, "I live in Turin.", "I moved to Oslo.", "With my sister.")
    assert await texts(bank, "all") == ["I live in Turin", "I moved to Oslo with my sister"]
    [now] = await bank.memories("ana")
    assert len(await bank.history("ana", now.id)) == 2


async def test_two_speakers_do_not_finish_each_others_sentences(bank):
    await say(bank, "My pension book is in", {"text": "The blue tin.", "speaker": "Ben"})
    assert await texts(bank, "all") == []


@pytest.mark.parametrize("half", [0, 1])
async def test_erasing_either_half_takes_the_fact(bank, half):
    turns = await say(bank, "My pension book is in", "The blue tin.")
    await bank.forget("ana", turns[half].id)
    assert await texts(bank, "all") == []


async def test_erasing_the_fact_takes_both_halves(bank, core):
    await say(bank, "I ski. My pension book is in", "The blue tin. I knit.")
    [fact] = [fact for fact in await bank.memories("ana") if "tin" in fact.text]
    await bank.forget("ana", fact.id)
    left = (await core.conversations.turns("ana", None, 10, None)).items
    assert [turn.text for turn in left] == ["I ski. [erased]", "[erased]. I knit."]
