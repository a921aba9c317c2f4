"""Questions about turns that hold several things at once. The clock starts on Monday 10 March."""

import pytest

pytestmark = pytest.mark.models


def among(said, *words):
    return [word for word in words if word in said]


async def test_a_question_need_not_share_the_memorys_words(earlier, talk):
    await earlier(
        "Went round to Imelda's, she's settled in Whitby now, and her Pat's driving a taxi.",
        "I've put my keys in the fruit bowl, so don't let me hunt for them.",
    )
    assert "fruit bowl" in await talk("Where did I leave my keys?")
    assert "Whitby" in await talk("Where does Imelda live?")
    assert await talk("How old is Imelda?") == "I don't know that yet."


async def test_one_medicines_dose_is_never_given_for_anothers(earlier, talk):
    await earlier("I'm on bisoprolol, five milligrams, and they've started me on apixaban as well.")
    assert "five" in await talk("How much bisoprolol do I take?")
    assert await talk("How many milligrams of gliclazide am I on?") == "I don't know that yet."


async def test_the_latest_of_two_answers_comes_first(earlier, talk):
    await earlier("My neighbour Olga has the spare key, in case I lock myself out.")
    await earlier("Olga's off to Spain for the winter, so I've given the spare key to Martin.")
    said = await talk("Who's got the spare key?")
    assert "Martin" in said.partition("Before that")[0]


async def test_a_bare_question_goes_on_from_the_last(earlier, talk):
    await earlier("I came over in 2004 to do my nursing diploma at Dundee, and I never went back.")
    assert "2004" in await talk("Where did I do my diploma?", "And when was that?")


async def test_children_are_found_among_their_towns_and_a_bare_name_is_none(earlier, talk):
    await earlier(
        "I've three children. There's Nuala, she's in Sligo, then Fergal, who went to Boston, and "
        "Aoife's the youngest.",
        "Desmond lives in Galway, he never left.",
    )
    said = await talk("Who are my children?")
    assert among(said, "Nuala", "Fergal", "Aoife", "Sligo", "Desmond") == [
        "Nuala",
        "Fergal",
        "Aoife",
    ]


async def test_a_new_dose_of_one_medicine_ends_no_other(earlier, talk):
    await earlier("Me, I take thyroxine first thing, and citalopram, ten milligrams.")
    await earlier("The doctor put my citalopram up to twenty milligrams.")
    assert among(await talk("What pills am I on these days?"), "thyroxine", "citalopram")[1:]


async def test_a_plan_in_passing_is_on_the_agenda_until_it_is_moved(earlier, talk):
    await earlier("Then I've got my first aid course on 19 March, which I cannot miss.")
    assert "first aid" in await talk("What have I got on next week?")
    await earlier("They've moved the first aid course to 2 April.")
    assert "19 March" not in await talk("What have I got on next week?")


async def test_an_object_is_never_the_one_who_acts(earlier, server):
    await earlier("Our budgie died on Saturday.", "Daniel came over and buried him for me.")
    assert [m for m in await server.items("memories") if m["text"].count("Daniel") > 1] == []


async def test_a_turn_is_read_with_the_one_that_it_points_back_at(earlier, talk):
    await earlier("I've got myself a caravan at last.", "It cost me four grand.")
    assert "four grand" in await talk("How much was the caravan?")


async def test_a_change_in_other_words_comes_before_the_old_plan(earlier, talk):
    await earlier("My sister Yvette is coming on the 7th of April to stay a week.")
    await earlier("Yvette rang. She's not coming the 7th, she's coming April 14th.")
    assert "14" in (await talk("When's my sister getting here?")).partition("Before that")[0]


async def test_a_moved_appointment_takes_its_new_hour(earlier, talk):
    await earlier("I've got the eye clinic on the 12th of March at twenty past ten.")
    await earlier(
        "The hospital rang about the eye clinic. They've moved it to the 17th of March, quarter "
        "past two."
    )
    said = await talk("When's the eye clinic?")
    assert among(said, "17", "quarter past two", "twenty past ten") == ["17", "quarter past two"]


async def test_only_the_owner_changes_in_a_follow_up(earlier, talk):
    await earlier("My doctor is Dr Lindgren.", "My son Wyatt's doctor is Dr Abara.")
    assert "Abara" in await talk("Who's my doctor?", "And Wyatt's?")


async def test_a_list_is_started_and_changed_in_one_breath(talk):
    said = await talk(
        "Start me a shopping list. Oats, wraps and paper towels.",
        "Actually scrap the wraps, and add rice.",
        "What's on the list?",
    )
    assert said == "On your shopping list: Oats, paper towels and rice."


async def test_two_chores_are_two_items_and_one_is_done(talk):
    said = await talk(
        "Add clean the oven to my to-do list.",
        "Also mow the lawn and pay the milkman.",
        "Okay, the oven's done.",
        "I've paid the milkman.",
        "What's left to do?",
    )
    assert said == "On your to-do list: mow the lawn."


@pytest.mark.parametrize(
    ("stored", "asked", "put_right", "now"),
    [
        (
            "My friend Jo works at Boots.",
            "Where does Jo work?",
            "No, that's not right, she's at Specsavers these days.",
            "your friend Jo is at Specsavers these days",
        ),
        (
            "Imran's got my ladder.",
            "Who's got my ladder?",
            "Oh, Gareth's got it now, actually.",
            "Gareth's got your ladder now",
        ),
        (
            "I lent my drill to Pat.",
            "Who has my drill?",
            "Not any more, Des has borrowed it.",
            "Des has borrowed your drill",
        ),
    ],
)
async def test_a_corrected_answer_is_read_back(earlier, talk, stored, asked, put_right, now):
    await earlier(stored)
    assert (await talk(asked, put_right)).endswith(f"Got it: {now}.")


@pytest.mark.parametrize("remark", ["No, I'm fine.", "Sorry, I'm tired.", "I doubt it."])
async def test_a_remark_after_an_answer_is_not_read_back(earlier, talk, remark):
    await earlier("I lent my drill to Pat.")
    assert "Got it:" not in await talk("Who has my drill?", remark)


async def test_a_second_borrower_is_no_repetition_and_comes_first(earlier, talk):
    await earlier("Imran's got my ladder.")
    await earlier("Gareth's got my ladder now.")
    said = (await talk("Who has the ladder?")).partition("Before that")[0]
    assert among(said, "Gareth", "Imran") == ["Gareth"]


async def test_a_year_is_not_its_first_day(earlier, talk):
    await earlier("I had my gallbladder out in 2009.")
    assert "gallbladder" not in await talk("Did anything happen on January first, 2009?")


@pytest.mark.parametrize(
    "later", ["Should I cancel the dentist?", "I must bring my dentist the form."]
)
async def test_a_plan_that_is_only_mentioned_again_stays_on_the_agenda(earlier, talk, later):
    await earlier("I have the dentist on the 18th of March.")
    await earlier(later)
    assert "dentist" in await talk("What have I got on next week?")


async def test_a_long_turn_of_pronouns_is_answered(talk):
    assert await talk("My niece came round.", "She liked it. " * 400)


async def test_a_corrected_day_leaves_the_agenda(earlier, talk, server):
    await earlier("I have the dentist on the 18th of March.")
    (fact,) = await server.items("memories")
    text = "I have the dentist on the 19th of March"
    await server.http.patch(f"/v1/users/ana/memories/{fact['id']}", json={"text": text})
    assert among(await talk("What have I got on next week?"), "18", "19") == ["19"]


async def test_a_pronoun_is_not_given_to_another_once_its_person_is_erased(earlier, talk, server):
    await earlier("My sister Ana rang.", "I met Beth at the market.", "She's expecting twins, eh.")
    (met,) = [turn for turn in await server.items("turns") if "Beth" in turn["text"]]
    assert (await server.http.delete(f"/v1/users/ana/memories/{met['id']}")).is_success
    assert "Ana" not in await talk("Who is expecting twins?")


async def test_a_contracted_is_names_no_owner(earlier, talk):
    await earlier("My nephew Jack is sixteen.")
    assert "sixteen" in await talk("How old's Jack?")


async def test_a_shared_month_or_unit_is_no_news_of_another_thing(earlier, talk):
    await earlier(
        "The house inspection is on the 15th of May.", "My amlodipine is five milligrams."
    )
    await earlier("The exam's been pushed back to the 21st of May.")
    await earlier("The doctor has put the furosemide up to forty milligrams.")
    assert among(await talk("When's the inspection?"), "15", "21") == ["15"]
    assert among(await talk("How many milligrams is my amlodipine?"), "five", "forty") == ["five"]


async def test_a_question_that_only_presses_leaves_the_set_whole(earlier, talk):
    await earlier("I'm allergic to penicillin.", "I'm allergic to prawns as well.")
    await earlier("My son has asthma. And he's allergic to eggs, that boy.")
    said = await talk("The nurse wants to know all my allergies, what shall I tell her?")
    expected = ["penicillin", "prawns"]
    assert among(said, *expected, "eggs", "the rest") == expected


async def test_one_species_is_counted_apart_from_the_other_pets(earlier, talk):
    await earlier("I have a cat called Miso.", "My other cat is called Tofu.", "My dog Rex is old.")
    said = await talk("How many cats do I have?")
    assert among(said, "two", "Miso", "Tofu", "Rex") == ["two", "Miso", "Tofu"]


async def test_a_follow_up_about_somebody_else_agrees_with_them(earlier, talk):
    await earlier("I'm allergic to codeine.", "My brother Tom is allergic to prawns.")
    said = await talk("What am I allergic to?", "What about Tom?")
    assert among(said, "codeine", "prawns") == ["prawns"]


async def test_a_second_question_of_few_words_is_still_answered(earlier, talk):
    await earlier("I live in Truro.", "I take ramipril.")
    said = await talk("Where do I live? And what do I take?")
    assert among(said, "Truro", "ramipril") == ["Truro", "ramipril"]


async def test_the_husband_of_a_daughter_who_was_named_is_found(earlier, talk):
    await earlier("My daughter Susan lives in Leeds.", "Susan is married to Graham.")
    await earlier("Susan is a teacher.", "Graham is a plumber.")
    said = await talk("What does my daughter Susan's husband do?")
    assert among(said, "teacher", "plumber") == ["plumber"]
