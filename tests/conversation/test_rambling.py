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
