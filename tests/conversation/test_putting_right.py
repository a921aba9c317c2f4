"""Words that are not the speaker's own, and objections to an answer. Today is Monday 10 March."""

import pytest

pytestmark = pytest.mark.models


@pytest.mark.parametrize(
    "turn",
    [
        "Can you put this into French: I work as a lawyer in Lyon.",
        "So the man next to me leans over and goes, I work as a lawyer in Lyon.",
        "I'm learning my lines for the play. My first one is, I work as a lawyer in Lyon.",
    ],
)
async def test_borrowed_words_with_no_quotation_marks_give_no_fact(earlier, talk, server, turn):
    await earlier("I work as a bus driver.", turn)
    facts = [each["text"] for each in await server.items("memories", kind="fact")]
    assert ("I work as a bus driver" in facts, "lawyer" in " ".join(facts)) == (True, False)
    assert await talk("What do I do for a living?") == "You work as a bus driver."


async def test_news_after_words_that_only_present_it_is_the_speakers_own(earlier, talk):
    await earlier("Listen to this, I work as a lawyer now.")
    assert "lawyer" in await talk("What do I do for a living?")


async def test_what_is_dreaded_is_neither_affirmed_nor_denied(earlier, talk):
    await earlier("What I dread most is that my daughter ends up in debt.")
    assert not (await talk("Is my daughter in debt?")).startswith(("Yes", "No"))


@pytest.mark.parametrize(
    ("told", "question", "objection", "value"),
    [
        (
            "My friend Sam drives a Polo.",
            "What does Sam drive?",
            "Nope, he traded that in for a Golf.",
            "Golf",
        ),
        (
            "My son Tom lives in Bath.",
            "Where does Tom live?",
            "No, that's old news, they went to Cardiff.",
            "Cardiff",
        ),
        (
            "The passports are in the bureau.",
            "Where are the passports?",
            "They're in the safe now, actually.",
            "safe",
        ),
        (
            "Book club is on Thursdays.",
            "When is book club?",
            "nah thats not right its Mondays",
            "Mondays",
        ),
    ],
)
async def test_an_objection_is_read_back_and_told_first(
    earlier, talk, told, question, objection, value
):
    await earlier(told)
    assert value in await talk(question, objection)
    assert value in (await talk(question)).partition("Before that")[0]


async def test_a_remark_on_an_answer_is_no_objection(earlier, talk):
    await earlier("My son Tom lives in Bath.")
    said = await talk("Where does Tom live?", "No, I knew that.", "Where does Tom live?")
    assert said == "Your son Tom lives in Bath."


async def test_a_reminder_is_amended_and_ticked_off_by_a_pronoun(talk):
    await talk("Remind me to phone the bank at 3 tomorrow.", "Actually make that 4.")
    said = await talk("What reminders do I have?")
    assert ("at 4" in said, "at 3" in said) == (True, False)
    assert "off your to-do list" in await talk("I've phoned them.")


@pytest.mark.parametrize(
    ("told", "change", "question", "value"),
    [
        (
            "I take 100 mg of sertraline and 10 mg of cetirizine.",
            "My doctor cut my sertraline down to 50.",
            "How much cetirizine do I take?",
            "10 mg",
        ),
        (
            "I do kickboxing on Wednesdays and pottery on Saturdays.",
            "I've packed in the kickboxing.",
            "When do I do pottery?",
            "Saturdays",
        ),
        (
            "I drive a blue Fiesta.",
            "Sold the Fiesta and got a little Yaris.",
            "What car do I drive?",
            "Yaris",
        ),
        (
            "My grandparents live in Dayton.",
            "Grandma and Grandpa moved to Sarasota.",
            "Where do my grandparents live?",
            "Sarasota",
        ),
    ],
)
async def test_a_change_ends_only_what_it_is_about(earlier, talk, told, change, question, value):
    await earlier(told, change)
    assert value in await talk(question)


async def test_a_death_is_told_gently_in_whatever_words_it_came(earlier, talk):
    await earlier("My aunt Glenys is in hospital.", "Glenys slipped away in her sleep last night.")
    said = await talk("How's Glenys doing?")
    assert said.startswith("I'm sorry.")
    assert "slipped away" in said


async def test_distress_at_a_sick_pet_is_no_annoyance(earlier, talk):
    await earlier(
        "My cat Olive has stopped eating, and I've been up all night with her. "
        "I can't stand seeing her like this."
    )
    assert "anxious" in await talk("How have I been feeling about Olive?")


async def test_a_thing_that_was_got_done_keeps_its_verb(earlier, talk):
    await earlier("I got my shingles shot today at Walgreens.")
    assert (await talk("When was my shingles shot?")).startswith(("You got your", "On 10 March"))
