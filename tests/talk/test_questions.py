"""Questions about turns whose labels are given, so that no audio is needed."""

import pytest

from earmark.memory.requests import RecallRequest

pytestmark = pytest.mark.models

ANSWERED = {
    "What did I say while the dog was barking?": 'You said: "The rent goes up to 900 in May."',
    "What could you hear when I talked about the rent?": "I heard a dog barking.",
    "Who said the plumber comes on Friday?": "It was Ben.",
    "Who told you about the rent?": "It was you.",
    "What did I whisper?": 'You said: "The alarm code is 4417."',
    "What did Ana whisper?": 'Ana said: "The surprise party is on Sunday."',
    "What did Ana say about the plumber?": 'Ana said: "The plumber comes on Monday."',
    "What did I say when I sounded worried?": 'You said: "I am worried about the project."',
    "What did I say while the espresso machine was running?": (
        'You said: "The bicycle key is in the garage."'
    ),
    "How did I sound when I gave you the alarm code?": "You were whispering.",
    "Was it raining when I mentioned the rent?": "No. I heard a dog barking.",
    "Was it Ben who said the plumber comes on Monday?": "No. It was Ana.",
    "How many times was it raining when we discussed the move?": "2 times.",
    "How many different people talked about the move?": "3 different people.",
    "Who brings up the car most?": "Ben: twice, out of 3.",
    "Who brings up the vehicle most?": "Ben: twice, out of 3.",
    "Was it the same person both times the plumber came up?": "No. First Ben, then Ana.",
    "Did the same person mention the van and the tyres?": "Yes. It was Ben.",
    "Which did we mention first, the car or the plumber?": "The plumber came up first.",
    "How has my tone about the project changed?": (
        "First excited, then anxious, then shouting and angry."
    ),
    "Who was the last to talk about the move?": "It was Ben.",
    "Who talked about the move after Ana?": "It was Ben.",
    "What could you hear the second time the move came up?": "I heard sea waves.",
    "Where was the spare key before I moved it?": 'You said: "I put the spare key under the mat."',
    "Where was the spare key originally?": 'You said: "The spare key is in the drawer."',
    "How many times did the place of the spare key change?": "2 times.",
    "Was it raining every time we discussed the move?": "No, 2 of 3 times.",
    "Who brought up the car before anybody else did?": "It was Ben.",
    "What series of background noises did you hear as the move kept coming up?": (
        "First rain, then sea waves, then rain."
    ),
    "Is whoever mentioned the van also the person who mentioned the tyres?": "Yes. It was Ben.",
    "What did I decide while the dog was barking?": 'You said: "The rent goes up to 900 in May."',
    # As a recogniser may write them.
    "In our newest talk about the plumber who was speaking,": "It was Ana.",
    "Our talks about the move began with which background sound.": "I heard rain.",
    "What did we discuss first? The car, where the plumber?": "The plumber came up first.",
    "When did I whisper?": 'On Thursday 9 January at 09:00, you said: "The alarm code is 4417."',
}
DECLINED = [
    "What could you hear when we talked about the car?",
    "What did I say about the rent while it was raining?",
    "What did I say while the doorbell was ringing?",
    "What did I say when the cat was meowing?",
    "Who said the plumber comes on Tuesday?",
    "Who said the electrician comes on Friday?",
    "Who mentioned the car key?",
    "What did Ben whisper?",
    "What did I say about the plumber?",
    "How did I sound when I talked about the spare key?",
    "How many times was it raining when we discussed the car?",
    "Who brings up the garden most?",
    "Was it the same person both times?",
    "How did the background sounds change across our talks about the project?",
]
ORDINARY = [
    "What is my dog called?",
    "When does the plumber come?",
    "Why does the dog bark at night?",
    "Who is my dentist?",
    "What did the vet say about the dog?",
    "What did I say about the rent?",
    "How many times has Ben been skiing?",
    "How do I feel about the project?",
    "Where did we go when it was raining?",
    "What was my first car?",
    "The dog was barking when I said that.",
    "In the meeting about the move I asked who was speaking.",
    "At the party I met the man who talked about the plumber.",
]


async def test_a_household(core, bank, household):
    """One test, since storing the turns takes longer than all the questions."""
    await core.conversations.add("u", household, wait=True)
    answers = {question: await bank.ask("u", question) for question in [*ANSWERED, *DECLINED]}
    assert {question: answers[question].answer for question in ANSWERED} == ANSWERED
    assert [question for question, answer in answers.items() if answer.abstained] == DECLINED
    recalls = {question: await bank.recall("u", question) for question in [*answers, *ORDINARY]}
    assert [question for question, recall in recalls.items() if not recall.finding] == ORDINARY
    assert [question for question in answers if recalls[question].sufficient] == [*ANSWERED]

    whispered = await bank.recall("u", "What did I whisper?", speaker="Ana")
    assert whispered.memories[0].text == "The surprise party is on Sunday."
    assert len(whispered.memories) == 5
    assert "Evidence: 2025-01-24 09:00 Ana, whispering" in whispered.context


async def test_counts_cover_every_turn(core, bank, spoken):
    wet = [spoken(None, f"Box {n} is packed for the move.", "sound:rain") for n in range(23)]
    dry = [spoken(None, f"Crate {n} is ready for the move.") for n in range(9)]
    await core.conversations.add("u", [*wet, *dry, spoken(None, "Tea is ready.", "sound:rain")])
    await core.conversations.add("other", [spoken(None, "The move is off.", "sound:rain")])
    recall = await bank.recall("u", "How many times was it raining when I talked about the move?")
    assert recall.finding == "23 times."
    assert "Answer: 23 times." in recall.context
    assert recall.tokens <= 430


async def test_a_conversation_carries_its_topic(core, bank, spoken):
    said = [
        spoken(None, "Let's plan the bread batch.", session="s"),
        spoken(None, "I've set that for Monday.", "style:whispering", session="s"),
        spoken(None, "The bins go out on Tuesday.", "style:whispering", session="s"),
        spoken("Ben", "The bread batch needs more flour.", session="s"),
        spoken("Ana", "Who talked about the bread batch?", session="s"),
    ]
    await core.conversations.add("u", said)
    answer = await bank.ask("u", "What did I whisper about the bread batch?")
    assert answer.answer == 'You said: "I\'ve set that for Monday."'
    request = RecallRequest(query="Was it the same person both times?", session="s")
    reply = core.responder.reply(await core.recaller.recall("u", request))
    assert reply.text == "No. First you, then Ben."


async def test_misheard_words_and_numbers_still_match(core, bank, spoken):
    said = [
        spoken("Ana", "The teen meeting costs $40.00."),
        spoken("Ben", "The team meeting costs fifty dollars."),
        spoken("Cy", "The school meeting costs $40."),
    ]
    await core.conversations.add("u", said)
    answer = await bank.ask("u", "Who said the team meeting costs forty dollars?")
    assert answer.answer == "It was Ana."


async def test_words_that_ran_together_match_and_a_near_subject_does_not(core, bank, spoken):
    said = [
        spoken("Ana", "It turns out that the concerted costs $90."),
        spoken("Ben", "The concert ticket costs $50."),
        spoken("Ben", "The train ticket costs $20."),
        spoken("Ana", "The winter hat is green."),
    ]
    await core.conversations.add("u", said)
    assert (await bank.ask("u", "Who first mentioned the concert ticket?")).answer == "It was Ana."
    assert (await bank.ask("u", "Who mentioned the winter coat?")).abstained


async def test_amounts_are_added_and_compared(core, bank, spoken):
    said = [
        "I paid $40 for garden soil.",
        "The garden needs 3 more beds.",
        "Seeds for the garden cost twelve dollars.",
        "The sofa costs $900.",
        "The table costs $1,200.",
    ]
    await core.conversations.add("u", [spoken(None, text) for text in said])
    for question, answer in {
        "How much did I spend on the garden in total?": "52 dollars in total.",
        "Which is more expensive, the sofa or the table?": "The table had the larger amount.",
    }.items():
        assert (await bank.ask("u", question)).answer == answer


async def test_a_voice_that_was_not_placed_is_owned_up_to(core, bank, spoken):
    said = [
        spoken("unknown", "The garage will be cleared on Monday."),
        spoken("Ben", "The garage will be cleared on Friday."),
        spoken("Ben", "I am so fed up with that garage."),
    ]
    await core.conversations.add("u", said)
    most = await bank.ask("u", "Who brings up the garage most?")
    assert most.answer == "Ben: twice, out of 2. It also came up in a voice that I couldn't place."
    first = await bank.ask("u", "Who brought up the garage first?")
    assert first.abstained
    assert first.answer.endswith("I couldn't place the voice.")
    listed = await bank.ask("u", "List what we said about the garage in order.")
    assert all(each.turn.text in listed.answer for each in said)
