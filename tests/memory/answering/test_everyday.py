import pytest

pytestmark = pytest.mark.models

SAID = [
    {"text": "Lotte's allergic to sesame"},
    {"text": "Any pets?", "role": "assistant"},
    {"text": "just a tortoise"},
    {"text": "mum's birthday is the 14th of June"},
    {"text": "I need to pick up a parcel on Friday"},
    {"text": "my friend Dev is vegan, I could never"},
    {"text": "the boiler guy's number is 07700 900123, it cost 80 euros"},
    {"text": "I live in Turin"},
    {"text": "we moved to Oslo"},
]
ANSWERED = {
    "Who is allergic to sesame?": "Lotte",
    "Do I have any pets?": "tortoise",
    "When is my mother's birthday?": "June",
    "What's happening on Friday?": "parcel",
    "Do I still live in Turin?": "No. You moved to Oslo.",
}
DECLINED = ["Am I allergic to sesame?", "Do I have a motorbike?", "What's the plumber's address?"]


async def test_loose_speech_answers_what_it_says_and_no_more(bank):
    await bank.remember_many("ana", SAID, wait=True)
    for question, part in ANSWERED.items():
        assert part in (await bank.ask("ana", question)).answer, question
    for question in DECLINED:
        assert (await bank.ask("ana", question)).abstained, question
    recalled = await bank.recall("ana", "boiler")
    assert "euros" not in recalled.memories[0].entities


async def test_an_ending_is_recalled_with_what_came_in_its_place(bank):
    said = [
        "I'm 41.",
        "I drive a red Fiat Panda.",
        "I work as an electrician for Siemens.",
        "I sold the Panda and bought a Skoda Octavia.",
        "I got a job at Rolls-Royce, I left Siemens.",
    ]
    await bank.remember_many("ana", [{"text": text} for text in said], wait=True)
    now = {"What car do I drive?": "Skoda", "Where do I work?": "Rolls", "How old am I?": "41"}
    for question, part in now.items():
        assert part in (await bank.recall("ana", question, k=2)).context, question
        assert part in (await bank.ask("ana", question)).answer, question


async def test_yes_is_not_said_of_another_day_or_of_what_was_taken_back(bank):
    said = ["My flight is on Tuesday, no sorry, Wednesday.", "My exam is on Thursday."]
    await bank.remember_many("ana", [{"text": text} for text in said], wait=True)
    for question in ("Is my flight on Tuesday?", "Is my exam on Friday?"):
        assert not (await bank.ask("ana", question)).answer.startswith("Yes"), question
    assert (await bank.ask("ana", "Is my exam on Thursday?")).answer.startswith("Yes")


async def test_a_reminder_is_told_as_something_to_do(bank):
    await bank.remember("ana", "Remind me to call the bank tomorrow", wait=True)
    said = await bank.ask("ana", "What do I have to do tomorrow?")
    assert said.answer == "You need to call the bank on 11 March 2025."


@pytest.mark.parametrize("said", ["The rent's gone up to 950.", "Rent went down to 950."])
async def test_an_amount_that_goes_up_or_down_replaces_the_old_one(bank, said):
    await bank.remember_many("ana", [{"text": "My rent is 1000"}, {"text": said}], wait=True)
    [current] = await bank.memories("ana")
    assert "950" in current.text


@pytest.mark.parametrize(
    "first", ["My brother Declan lives in Cork", "My son Max studies in Leeds"]
)
async def test_a_named_relative_stays_the_subject_before_a_second_clause(bank, first):
    rest = "he's a plumber" if "Cork" in first else "he is doing law"
    await bank.remember("ana", f"{first}, {rest}.", wait=True)
    assert first in [fact.text for fact in await bank.memories("ana")]


async def test_a_thing_that_is_moved_leaves_its_old_place_and_no_other_thing_does(bank):
    said = [
        "I keep my passport in the top drawer.",
        "I keep my will in the safe.",
        "I moved my passport to the safe.",
    ]
    await bank.remember_many("ana", [{"text": text} for text in said], wait=True)
    assert {f"{fact.text}." for fact in await bank.memories("ana")} == set(said[1:])


async def test_what_was_so_before_is_told_as_it_was(bank):
    said = [
        "I drive a blue Skoda.",
        "My first car was a Fiat Panda.",
        "I sold the Skoda and bought a Kia.",
        "The wifi password is tulip42.",
        "The wifi password is now daisy77.",
        "I saw an old lighthouse called Souter.",
    ]
    await bank.remember_many("ana", [{"text": text} for text in said], wait=True)
    answers = {
        "What was my first car?": "Your first car was a Fiat Panda.",
        "What was the old wifi password?": "The wifi password used to be tulip42.",
        "What was the old lighthouse called?": "You saw an old lighthouse called Souter.",
    }
    for question, answer in answers.items():
        assert (await bank.ask("ana", question)).answer == answer


async def test_a_rate_is_asked_for_and_not_confirmed(bank):
    await bank.remember("ana", "I go swimming three times a week.", wait=True)
    said = await bank.ask("ana", "How many times a week do I go swimming?")
    assert said.answer == "You go swimming three times a week."


async def test_a_weekend_with_its_date_needs_no_day_of_saying(bank):
    turn = {"text": "We moved to Sheffield last weekend.", "at": "2025-03-03T09:00"}
    await bank.remember_many("ana", [turn], wait=True)
    said = await bank.ask("ana", "Where do I live?")
    assert said.answer == "You moved to Sheffield on the weekend of 1 March 2025."


async def test_a_voice_that_was_only_told_of_is_answered_from_the_words(bank):
    said = ["My boss shouted at me on Monday.", "Sam sounded upset on the phone."]
    await bank.remember_many("ana", [{"text": text} for text in said], wait=True)
    answers = {
        "Who shouted at me?": "boss",
        "When did my boss shout at me?": "Monday",
        "How did Sam sound on the phone?": "upset",
        "Who sounded upset?": "Sam",
    }
    for question, part in answers.items():
        assert part in (await bank.ask("ana", question)).answer, question
    assert (await bank.ask("ana", "What did I say when I was shouting?")).abstained
