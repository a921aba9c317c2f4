"""Turns that need their conversation, or the whole record. The clock starts on Monday 10 March."""

import pytest

from earmark.memory import MemoryBank

pytestmark = pytest.mark.models

SUSAN = (
    "My daughter Susan is a teacher.",
    "Susan lives in Leeds.",
    "Susan's husband Graham is a plumber.",
)


async def test_a_pronoun_is_whoever_was_just_spoken_of(earlier, talk):
    await earlier(*SUSAN)
    assert "Leeds" in await talk("Where does Susan live?")
    said = await talk("And her husband, what does he do?")
    assert ("plumber" in said, "teacher" in said) == (True, False)


async def test_a_follow_up_is_read_in_its_session_over_rest_and_in_a_stream(earlier, server):
    await earlier(*SUSAN)
    await server.remember({"text": "Where does Susan live?", "session": "now"})
    asked = "And what does her husband do?"
    assert "plumber" in (await server.post("ask", question=asked, session="now"))["answer"]
    found = await server.post("recall", query=asked, session="now")
    assert "Graham" in found["context"]
    assert "Susan" in found["standalone"]
    assert (await server.post("ask", question="What does he do?"))["abstained"]
    stream = MemoryBank(server.pipeline.memory).stream("ana", session="now")
    assert "Susan" in (await stream.end(asked)).standalone


async def test_when_was_that(earlier, talk):
    await earlier("I had a fall in the garden on 2 February.")
    assert "2 February" in await talk("Did I have a fall?", "When was that?")


async def test_a_set_is_whole(earlier, talk):
    names = {
        "Biscuit": "cat",
        "Rex": "dog",
        "Flopsy": "rabbit",
        "Nemo": "goldfish",
        "Polly": "parrot",
    }
    await earlier(*(f"I have a {kind} called {name}." for name, kind in names.items()))
    said = await talk("What pets do I have?")
    assert [name for name in names if name not in said] == []


async def test_a_set_holds_only_what_is_current_and_the_askers_own(earlier, talk):
    await earlier(
        "I take ramipril every morning and atorvastatin at night.",
        "I'm on metformin for my diabetes.",
        "My sister takes warfarin.",
        "I need teabags, and the garden wants doing.",
        "The doctor's stopped the atorvastatin because of my legs.",
    )
    said = (await talk("Give me a list of all my medicines")).lower()
    names = ("ramipril", "metformin", "atorvastatin", "warfarin", "teabags")
    assert [name for name in names if name in said] == ["ramipril", "metformin"]


async def test_next_week_is_told_in_order(earlier, talk):
    await earlier(
        "I have the dentist on 20 March at ten.",
        "I have a hair appointment on 18 March.",
        "I have an eye test on 28 March.",
    )
    said = await talk("What have I got on next week?")
    assert -1 < said.find("hair") < said.find("dentist")
    assert "eye test" not in said


async def test_last_time_and_what_is_known(earlier, talk, server):
    await earlier("I live in Harrogate.", "I planted three apple trees in the garden.")
    assert "apple trees" in await talk("What did we talk about last time?")
    assert "Harrogate" in await talk("What do you know about me?")
    assert "apple trees" in (await server.items("sessions"))[0]["summary"]

    (trees,) = [fact for fact in await server.items("memories") if "apple" in fact["text"]]
    await server.http.delete(f"/v1/users/ana/memories/{trees['id']}")
    assert "apple" not in str(await server.items("sessions"))


async def test_losing_something_asks_where_it_is(earlier, talk):
    await earlier("I put my glasses on the hall table.")
    assert "hall table" in await talk("I can't find my glasses")


async def test_a_list_follows_the_talk(talk):
    await talk("Put milk on the shopping list", "and eggs", "take the eggs off")
    said = await talk("What's on my shopping list?")
    assert ("milk" in said, "eggs" in said) == (True, False)


async def test_a_reminder_promises_no_alarm_and_comes_up_once_when_due(talk, clock):
    assert "alarm" in await talk("Remind me to ring Doreen at four")
    assert "Doreen" not in await talk("I have a cat.")
    clock.advance(hours=5)
    assert "Doreen" in await talk("I have a dog.")
    assert "Doreen" not in await talk("I have a canoe.")


async def test_a_reminder_keeps_its_negation_and_need_not_be_a_deed(talk):
    for asked, noted in [
        ("Remind me not to eat before the blood test", "not to eat before the blood test"),
        ("Remind me tomorrow not to take the aspirin", "not to take the aspirin"),
        ("Remind me that I must not drive tomorrow", "that you must not drive"),
        ("Don't let me forget Mum's birthday on 14 April", "Mum's birthday"),
    ]:
        assert f"you need to remember {noted}" in await talk(asked)
    assert "not to take the aspirin" in await talk("What reminders do I have?")


async def test_the_time_is_the_users_own(server, talk):
    await server.http.patch("/v1/users/ana/settings", json={"timezone": "Asia/Tokyo"})
    assert "9:00 pm" in await talk("What time is it?")


async def test_old_questions_and_replies_take_no_slot(earlier, talk, server):
    await earlier("My sister lives in Lisbon.")
    await talk(*["Where does my sister live?"] * 3)
    found = (await server.post("recall", query="Where does my sister live?"))["memories"]
    assert [memory["text"] for memory in found] == ["My sister lives in Lisbon"]


async def test_looking_for_something_does_not_move_it(earlier, talk):
    await earlier("My reading glasses are on the bathroom windowsill.")
    await talk("I can't find my glasses anywhere")
    assert "windowsill" in await talk("Where are my reading glasses?")


async def test_one_weekday_for_another_stays_in_the_plans_week(earlier, talk):
    await earlier("I've got the eye clinic on Tuesday 18 March at half past ten.")
    await talk("no sorry, the eye clinic's on Wednesday not Tuesday")
    said = await talk("What have I got on next week?")
    assert ("Wednesday 19 March" in said, "Tuesday" in said) == (True, False)


async def test_an_allergen_that_the_parser_stumbles_on_is_still_told(earlier, talk):
    await earlier("I am allergic to peanuts.", "I'm allergic to shellfish too")
    said = await talk("What am I allergic to?")
    assert ("peanuts" in said, "shellfish" in said) == (True, True)


async def test_a_pinned_fact_is_told_beside_later_talk(server, talk, clock):
    await server.post("memories", text="I live in Hull", pinned=True)
    clock.advance(days=1)
    said = await talk("I live in York now.", "Where do I live?")
    assert ("Hull" in said, "York" in said) == (True, True)


async def test_a_question_that_was_asked_joins_no_set(earlier, talk):
    await earlier("I have two sisters, Philippa and Rosalind.", "I speak Tagalog and English.")
    await talk("How many brothers and sisters have I got?", "how many languages do i speak")
    assert await talk("Who are my sisters?") == "I know of two sisters: Philippa and Rosalind."
    assert "two languages" in await talk("Which languages do I speak?")


async def test_a_bare_month_takes_the_place_of_the_month_that_was_asked_about(earlier, talk):
    await earlier(
        "The gas bill for May came to 84 pounds.", "The gas bill for June came to 61 pounds."
    )
    assert "61" in await talk("How much was the gas bill in May?", "And June?")


async def test_the_agenda_looks_ahead_and_counts_on_from_the_last_question(earlier, talk):
    await earlier("My flight is on 15 March.", "The chiropodist is on 26 March.")
    assert "flight" in await talk("Anything going on this Saturday?")
    assert await talk("What's on next week?") == "I don't know of anything planned for then."
    assert "chiropodist" in await talk("And the week after?")


async def test_a_follow_up_is_not_given_the_last_answer_again(earlier, talk):
    await earlier("My daughter takes cello lessons with Mr Hale. My son does chess.")
    assert "Hale" in await talk("Who teaches my daughter cello?")
    assert "Hale" not in await talk("What does he charge?")


async def test_asking_for_a_cancellation_cancels_nothing(earlier, talk):
    await earlier("I have a haircut on 19 March at 3.")
    await earlier("Cancel my haircut")
    assert "haircut" in await talk("What have I got on next week?")
    await earlier("I cancelled my haircut.")
    assert "at 3" not in await talk("What have I got on next week?")
