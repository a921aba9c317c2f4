"""An answer is about the person and the thing asked about, and is never the older word alone."""

from itertools import pairwise

import pytest
from sqlalchemy import update

from earmark.memory.requests import RecallRequest
from earmark.memory.store.tables.facts import facts

pytestmark = pytest.mark.models


@pytest.fixture
def tell(bank, clock):
    async def tell(*texts, **turn):
        await bank.remember_many("u", [{"text": text, **turn} for text in texts], wait=True)
        clock.advance(days=7)

    return tell


@pytest.fixture
def answer(bank):
    async def answer(question):
        said = await bank.ask("u", question)
        return None if said.abstained else said.answer

    return answer


@pytest.fixture
def miss_updates(core):
    """Makes every fact current again, as if no update had been noticed."""

    def miss_updates():
        with core.db.write("u") as tx:
            tx.execute(update(facts).values(status="current", superseded_by=None, closed_how=None))

    return miss_updates


async def test_a_missed_update_is_harmless(tell, answer, miss_updates):
    await tell(
        "I take ramipril, five milligrams, every morning, and atorvastatin at night",
        "My parents live in Hull",
        "My sister lives in Leeds",
    )
    await tell("Dr Okafor has put my ramipril up to ten milligrams", "Mum and Dad moved to Spain")
    await tell("The doctor's stopped the atorvastatin because of my legs", "My sister rang me")
    miss_updates()
    for question in ("How much ramipril do I take?", "what dose of ramipril am i on"):
        dose = await answer(question)
        assert ("17 March" in dose, "ten" in dose, "five" in dose) == (True, True, False), dose
    assert (await answer("Do I still take atorvastatin?")).startswith("No. On 24 March")
    parents = await answer("Where do my parents live?")
    assert ("Spain" in parents, "Hull" in parents) == (True, False), parents
    assert await answer("Where does my sister live?") == "Your sister lives in Leeds."


async def test_a_qualifier_must_match(tell, answer):
    await tell("My flight BA431 leaves from gate 12.", "My flight BA432 leaves from gate 30.")
    await tell("My 2023 refund was 410.", "My 2024 refund was 95.", "I graduated in 2014.")
    assert await answer("Which gate does BA433 leave from?") is None
    gate = await answer("Which gate does BA432 leave from?")
    assert ("30" in gate, "12" in gate) == (True, False), gate
    assert await answer("How much was my 2023 refund?") == "Your 2023 refund was 410."
    assert await answer("What happened on 1 January 2014?") is None
    assert await answer("What happened in 2014?") == "You graduated in 2014."


async def test_an_answer_is_about_what_was_asked_and_whom(tell, answer):
    await tell("I'm learning Japanese.", "I teach chemistry.", speaker="Theo")
    await tell('My friend Tobias said, "I live in Graz."', "Translate this: I live in Marseille")
    assert await answer("What does Theo teach?") == "Theo teaches chemistry."
    assert await answer("What do I teach?") is None
    assert await answer("Where do I live?") is None


async def test_a_death_is_told_gently_in_place_of_older_news(tell, answer):
    await tell("My brother Frank has a chest infection.", "My sister's cat is called Mog.")
    await tell("Frank died last night.", "My sister's cat died.")
    for question in ("How is Frank?", "how's my brother doing"):
        said = await answer(question)
        assert said.startswith("I'm sorry. On 17 March"), said
        assert ("died" in said, "infection" in said) == (True, False)
    assert not (await answer("Tell me about my sister")).startswith("I'm sorry")


async def test_a_planned_change_counts_once_its_day_has_come(tell, answer):
    await tell("I work at Unilever.")
    await tell("I start at Shell on Friday.")
    assert "Shell" in await answer("Where do I work?")


async def test_the_end_of_a_long_history_is_found(core, tell, answer):
    await tell("I live in Turin.")
    await tell("We moved to Oslo.")
    with core.db.write("u") as tx:
        first, last = (row._asdict() for row in tx.execute(facts.select().order_by(facts.c.key)))
        ids = [*(f"between-{number}" for number in range(300)), last["id"]]
        del first["key"]
        between = [first | {"id": id, "superseded_by": to} for id, to in pairwise(ids)]
        tx.execute(facts.insert(), between)
        tx.execute(update(facts).filter_by(id=first["id"]).values(superseded_by=ids[0]))
    assert await answer("Where do I live?") == "You moved to Oslo."
    assert await answer("Do I still live in Turin?") == "No. You moved to Oslo."


async def test_a_mistake_was_never_true(bank, tell, answer):
    await tell("I am allergic to peanuts.")
    [fact] = await bank.memories("u")
    await bank.correct("u", fact.id, "I am allergic to shellfish")
    assert await answer("What am I allergic to?") == "You are allergic to shellfish."
    for question in ("What was I allergic to before?", "Was I ever allergic to peanuts?"):
        assert "peanuts" not in (await answer(question) or "")


async def test_what_cannot_be_reworded_safely_is_quoted_with_its_date(tell, answer):
    await tell("You'll find my pension book in the blue tin")
    said = await answer("Where is the pension book?")
    assert said.startswith("On 10 March you ")
    assert said.endswith('my pension book in the blue tin."')


async def test_a_literal_is_read_back_whole(core):
    expected = {
        "My e-mail is anna.berg@example.com.": "Got it: your e-mail is anna.berg@example.com.",
        "um the alarm code is 4417": "Got it: the alarm code is 4417.",
        "My balance is -250.": "Got it: your balance is -250.",
        "My number is +44 7700 900123": "Got it: your number is +44 7700 900123.",
        "I'm seeing Tom at half past four.": "Got it: you're seeing Tom at half past four.",
        "My website is varga.nz": "Got it: your website is varga.nz.",
        "My uncle plays the tuba.": "Got it.",
    }
    recalled = [await core.recaller.recall("u", RecallRequest(query=text)) for text in expected]
    assert [core.responder.reply(each).text for each in recalled] == [*expected.values()]


async def test_a_reply_is_read_after_what_it_answers(bank, answer):
    turns = [
        {"text": "What did you bake for the fair?", "speaker": "Ben", "session": "s"},
        {"text": "A lemon tart, and it sold out.", "speaker": "Ana", "session": "s"},
    ]
    await bank.remember_many("u", turns, wait=True)
    assert "lemon tart" in await answer("What did Ana bake for the fair?")
    assert await answer("What did Ben bake for the fair?") is None


async def test_later_words_with_a_word_in_common_do_not_displace_the_answer(tell, answer):
    await tell("When I'm away from the office, cooking is therapy for me.")
    await tell("Running the summer party at the office was an awesome experience for us all.")
    assert "cooking" in await answer("What hobby is therapy for me when away from the office?")


async def test_a_figure_that_was_corrected_stays_a_word_of_its_own(tell, answer):
    await tell("The cottage was 2,100 for the week, sorry, 2,400.")
    assert "2,400 for the week" in await answer("How much was the cottage?")


async def test_what_is_true_of_a_relative_is_not_true_of_the_asker(tell, answer):
    await tell("I am 170 centimetres tall.", "My mother plays chess with her lodger every Friday.")
    assert await answer("How tall is my mother?") is None
    assert await answer("Who do I play chess with?") is None
    assert "170" in await answer("How tall am I?")
    assert "lodger" in await answer("Who does my mother play chess with?")


async def test_a_description_names_nobody_elses_person(tell, answer):
    await tell("My sister's hairdresser is Jo.", "Jo charges forty pounds.")
    assert await answer("Who is my hairdresser?") is None
    assert await answer("What does my hairdresser charge?") is None
    assert "Jo" in await answer("Who is my sister's hairdresser?")


async def test_a_new_line_ends_a_typed_sentence_unless_the_phrase_goes_on(tell, answer):
    await tell("I work at Tesco\nTom is a nurse", "We live in\nLeeds near the station")
    assert await answer("Where do I work?") == "You work at Tesco."
    assert await answer("Where do I live?") == "You live in Leeds near the station."
