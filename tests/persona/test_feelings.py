"""Short-term attribution, the graph, and what a recall and the responder make of them."""

import pytest

pytestmark = pytest.mark.models


async def say(bank, *texts, user="ana", **fields):
    turns = [
        {"text": t.removeprefix("@"), "role": "assistant" if t[0] == "@" else "user", **fields}
        for t in texts
    ]
    return await bank.remember_many(user, turns, wait=True)


async def signs(bank, user="ana"):
    nodes = await bank.persona(user)
    return {n.entity.lower(): 1 if n.valence > 0 else -1 for n in nodes if n.entity}


CASES = [
    (["I love my job but my boss drives me mad."], {"job": 1, "boss": -1}),
    (["I saw Tom yesterday.", "He really gets on my nerves."], {"tom": -1}),
    (["@How do you feel about the exam?", "Pretty nervous, to be honest."], {"exam": -1}),
    (["I'm proud of Ana but worried about Tom."], {"ana": 1, "tom": -1}),
    (["I have an interview at Google and I'm nervous about it."], {"interview at google": -1}),
    (["I used to love jazz, but now I can't stand it."], {"jazz": -1}),
    (["My sister hates her job.", "Do I like sushi?", "@I love Paris."], {}),
    (["I drink coffee every morning.", "I'm so stressed, I barely slept."], {}),
    (["I hated my old job.", "I love my job."], {"old job": -1, "job": 1}),
    (["I love my dog.", "I hate my sister's dog."], {"dog": 1, "sister's dog": -1}),
]


async def test_a_feeling_goes_to_its_own_target(bank):
    for number, (texts, expected) in enumerate(CASES):
        await say(bank, *texts, user=f"case{number}")
        assert await signs(bank, f"case{number}") == expected, texts


async def test_a_plain_report_is_no_feeling(bank):
    await say(
        bank,
        "The doctor took me off ramipril because of the cough.",
        "We've got an old spaniel who snores like anything.",
        "I'm allergic to penicillin.",
        "I must air the spare room.",
    )
    assert await bank.persona("ana") == []


async def test_evidence_holds_the_turn_the_target_and_the_cause(server):
    (turn,) = await server.remember("I'm angry with Tom because he lied to me.")
    (node,) = await server.items("persona")
    assert (node["kind"], node["entity"], node["emotion"]) == ("cross_entity", "Tom", "angry")
    assert node["turn_ids"] == [turn["id"]]
    assert turn["emotion"]["valence"] < 0
    (evidence,) = await server.items(f"persona/{node['id']}/history")
    assert "lied" in evidence["cause"]
    assert (await server.http.get("/v1/users/ana/persona/nothing/history")).status_code == 404
    assert await server.items("persona", user="ben") == []


async def test_a_reversal_replaces_the_feeling_and_erasing_it_revives_nothing(bank, core, clock):
    await say(bank, "I'm dreading the budget meeting with Graham.")
    clock.advance(days=3)
    (turn,) = await say(bank, "I'm relieved about the budget meeting.")
    (node,) = await bank.persona("ana")
    assert (node.emotion, node.valence > 0.4, node.turn_ids) == ("relieved", True, [turn.id])
    history = await core.persona.history("ana", node.id, 10, None)
    assert [feeling.current for feeling in history.items] == [False, True]
    assert "at ease" in (await bank.ask("ana", "How do I feel about the budget meeting?")).answer
    await bank.forget("ana", turn.id)
    assert await bank.persona("ana") == []


async def test_a_short_name_for_one_of_two_meetings_changes_neither(bank):
    await say(bank, "I dread the meeting with Bob.", "I really enjoy the meeting with Ann.")
    await say(bank, "I'm excited about the meeting.")
    assert await signs(bank) == {"meeting with bob": -1, "meeting with ann": 1, "meeting": 1}


async def test_a_turn_that_arrives_late_does_not_overrule_a_newer_one(bank):
    await say(bank, "I can't stand jazz.", at="2025-03-09T10:00")
    await say(bank, "I love jazz.", at="2025-01-09T10:00")
    assert await signs(bank) == {"jazz": -1}


async def test_a_recall_gives_the_askers_feelings_about_what_it_activated(bank):
    await say(bank, "My sister Maya lives in Lisbon.", "I really miss Maya.", "I love sushi.")
    await say(bank, "Maya drives me mad.", speaker="Theo")
    recall = await bank.recall("ana", "Where does my sister live?")
    assert [(node.entity, node.emotion) for node in recall.persona] == [("Maya", "sad")]
    assert "Lisbon" in recall.context
    assert "Feels sad about Maya" in recall.context
    assert recall.tokens <= 430
    his = await bank.ask("ana", "How do I feel about Maya?", speaker="Theo")
    assert "annoyed" in his.answer
    assert (await bank.ask("ana", "How do I feel about opera?")).abstained


async def test_the_built_in_responder_answers_a_mood(server):
    async with server.socket() as socket:
        await socket.update(output_modalities=["text"])
        await socket.type("I'm so worried about my exam.")
        assert "stressful" in await socket.reply()


WORRIES = ["I'm so worried about the rent.", "I'm nervous about my exam.", "Flying scares me."]
ONE_WORRY = [
    "I'm nervous about the job interview.",
    "I'm anxious about the interview.",
    "I'm dreading the interview.",
]


@pytest.mark.parametrize(
    ("texts", "sessions", "traits"),
    [(WORRIES, "abc", ["Tends to feel anxious"]), (WORRIES, "aaa", []), (ONE_WORRY, "abc", [])],
)
async def test_only_what_recurs_across_conversations_and_targets_is_a_trait(
    bank, clock, texts, sessions, traits
):
    async def found():
        return [node.text for node in await bank.persona("ana") if node.kind == "independent"]

    for text, session in zip(texts, sessions, strict=True):
        clock.advance(hours=24 if len(set(sessions)) > 1 else 1)
        (turn,) = await say(bank, text, session=session)
        assert await found() == []
        await bank.close_session("ana", session)
    assert await found() == traits
    await bank.forget("ana", turn.id)
    assert await found() == []
