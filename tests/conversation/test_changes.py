"""Answers after a change that replaced no fact. The clock starts on Monday 10 March."""

import pytest

pytestmark = pytest.mark.models

GP, RETIRED = "My GP is Dr Hallam.", "Dr Hallam retired so I've been put with a Dr Osei."


@pytest.mark.parametrize(
    ("first", "later", "question", "news"),
    [
        (GP, RETIRED, "Who is my GP?", "Osei"),
        (
            "I lent my drill to Gareth, I must get it back.",
            "Gareth passed the drill on to his brother-in-law Owen, cheeky sod.",
            "Who has my drill?",
            "Owen",
        ),
    ],
)
async def test_words_that_outdate_an_answer_come_first(earlier, talk, first, later, question, news):
    await earlier(first)
    await earlier(later)
    assert news in (await talk(question)).partition("Before that")[0]


async def test_a_later_mention_and_news_of_something_else_leave_an_answer_alone(earlier, talk):
    await earlier(GP)
    await earlier("Dr Hallam was running late.", "The butcher has shut so I go to the market.")
    assert await talk("Who is my GP?") == "Your GP is Dr Hallam."


async def test_shared_words_alone_are_no_yes(earlier, talk):
    await earlier("My girlfriend Tasha is a paramedic.", "I live in Truro.")
    await earlier("Me and Tasha have split up.")
    for question in ("Am I still with Tasha?", "Do I have a girlfriend?"):
        said = await talk(question)
        assert ("split up" in said, said.startswith("Yes")) == (True, False)
    assert (await talk("Do I still live in Truro?")).startswith("Yes.")


async def test_erasing_the_later_words_takes_them_out_of_the_reply(earlier, talk, server):
    await earlier(GP)
    await earlier(RETIRED)
    assert "Osei" in await talk("Who is my GP?")
    turn = next(each for each in await server.items("turns") if each["text"] == RETIRED)
    (await server.http.delete(f"/v1/users/ana/memories/{turn['id']}")).raise_for_status()
    export = (await server.http.get("/v1/users/ana/export")).text
    assert ("Osei" in export, "retired" in export, "Hallam" in export) == (False, False, True)


@pytest.mark.parametrize(
    ("told", "question", "outcome"),
    [
        (
            "I was going to go to Portugal but we've booked Crete.",
            "Am I going to Portugal?",
            "Crete",
        ),
        ("I wanted to study law but I ended up doing nursing.", "What did I study?", "nursing"),
        ("I was thinking of moving south, but I hate the heat.", "Am I moving south?", "heat"),
    ],
)
async def test_a_past_intention_is_told_with_what_came_of_it(
    earlier, talk, told, question, outcome
):
    await earlier(told)
    said = await talk(question)
    assert (outcome in said, said.startswith("Yes")) == (True, False)


async def test_a_question_about_the_intention_gets_only_that(earlier, talk):
    await earlier("I wanted to study law but I ended up doing nursing.")
    assert await talk("What did I want to study?") == "You wanted to study law."
