"""Answers that come from how facts and turns stand to each other, and not from one passage."""

import pytest

pytestmark = pytest.mark.models

NOW = "2025-03-04T12:00"


async def tell(bank, *texts, at="2025-03-03T10:00", **turn):
    await bank.remember_many("ana", [{"text": t, "at": at, **turn} for t in texts], wait=True)


async def answers(bank, questions, **request):
    said = [await bank.ask("ana", question, at=NOW, **request) for question in questions]
    return {q: None if a.abstained else a.answer for q, a in zip(questions, said, strict=True)}


async def test_no_is_said_only_where_a_fact_rules_it_out(bank):
    await tell(bank, "I live in Rome.", "I work at Fiat.", "I have a dog called Biscuit.")
    await tell(bank, "I live in Leeds.", speaker="Ben")
    expected = {
        "Do I live in Paris?": "No. You live in Rome.",
        "I live in Rome, don't I?": "Yes. You live in Rome.",
        "Is my dog called Rex?": "No. You have a dog called Biscuit.",
        "Does Ben live in York?": "No. Ben lives in Leeds.",
        "Where do I live?": "You live in Rome.",
        "Do I have a cat?": None,
        "Does my brother live in Paris?": None,
    }
    assert await answers(bank, expected) == expected


async def test_a_cancelled_plan_is_said_to_be_cancelled(bank):
    await tell(bank, "I have a meeting with Tom on Thursday at 3.", "My exam is on Friday.")
    await tell(bank, "The meeting with Tom got cancelled.", at="2025-03-04T09:00")
    cancelled = "The meeting with Tom got cancelled."
    expected = {
        "When is my meeting with Tom?": cancelled,
        "Is the meeting with Tom still on?": f"No. {cancelled}",
        "What's my next appointment?": "Your exam is on Friday 7 March 2025.",
    }
    assert await answers(bank, expected) == expected


async def test_the_home_of_the_time_asked_about_is_told(bank):
    await tell(bank, "I live in Turin.", at="2022-01-10T10:00")
    await tell(bank, "I live in Rome now.", at="2024-06-10T10:00")
    await tell(bank, "I live in Oslo.", at="2023-02-10T10:00")
    expected = {
        "Where did I live in 2022?": "You used to live in Turin.",
        "Where did I live before Rome?": "You used to live in Oslo.",
        "Where did I live originally?": "You used to live in Turin.",
        "Where did I live in 2015?": None,
    }
    assert await answers(bank, expected) == expected


async def test_the_last_thing_said_is_repeated(bank):
    assert (await bank.ask("ana", "What did I just say?")).abstained
    await tell(bank, "I love jazz.", "i parked on level three", "What did I just say?")
    await tell(bank, "Got it.", role="assistant")
    expected = {
        "Sorry, what did I just say?": 'You said: "I parked on level three."',
        "What was the first thing I told you?": 'You said: "I love jazz."',
        "Can you repeat that?": 'I said: "Got it."',
    }
    assert await answers(bank, expected) == expected


async def test_an_answer_holds_nothing_beside_the_point(bank):
    await tell(bank, "I love cycling.", "I can't stand coriander.", "I had soup for lunch.")
    expected = {
        "What don't I like?": "You can't stand coriander.",
        "What did I have for breakfast?": None,
    }
    assert await answers(bank, expected) == expected
