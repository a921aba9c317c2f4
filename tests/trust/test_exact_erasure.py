"""Erasure takes all that rests on a memory and no more, and says so before and after."""

import sqlite3
from contextlib import closing

import pytest

from earmark.errors import Conflict, InvalidInput
from earmark.memory.store.database import Database
from tests.support.life import files_holding
from tests.trust.test_formats import RELEASES, sample


def reply(text):
    return {"text": text, "role": "assistant"}


async def chat(socket, text):
    await socket.type(text)
    return await socket.reply(output_modalities=["text"])


async def said(server, user="ana"):
    return [turn["text"] for turn in await server.items("turns", user)]


async def fact(server, word, user="ana"):
    return next(f["id"] for f in await server.items("memories", user) if word in f["text"])


async def erase(server, path, **params):
    response = await server.http.delete(f"/v1/users/ana{path}", params=params)
    assert response.status_code == 200, response.text
    return response.json()


def of_kind(report, kind):
    return [item["text"] for item in report["items"] if item["kind"] == kind]


async def test_a_reply_from_a_feeling_goes_with_its_entity(server):
    await server.remember("I am worried about my divorce.", "My dog is called Rex.")
    async with server.socket() as socket:
        assert "divorce" in await chat(socket, "How do I feel about my divorce?")
        assert "Rex" in await chat(socket, "What is my dog called?")
    await server.post(f"sessions/{socket.session['id']}/close")
    before, path = await said(server), f"/memories/{await fact(server, 'divorce')}"

    shown = await erase(server, path, preview=True)
    assert not shown["erased"]
    assert await said(server) == before
    done = await erase(server, path, report=True)

    assert done["erased"]
    assert done["items"] == shown["items"]
    assert done["counts"] == {"fact": 1, "turn": 1, "reply": 1, "feeling": 1, "entity": 1}
    assert [text for text in await said(server) if "divorce" in text] == [before[2]]
    assert [item["text"] for item in done["related"]] == [before[2]]
    assert (await said(server))[-2:] == before[-2:]
    assert "divorce" not in str(await server.items("entities") + await server.items("persona"))


async def test_replies_that_share_no_word_go_and_others_stay(server):
    await server.remember(
        "I take sertraline and I play the oboe.",
        reply("Antidepressants can make you drowsy. Which orchestra are you in?"),
        "I had a miscarriage.",
        reply("Oh no. Is anyone with you?"),
        "What is the capital of Peru?",
        reply("It is Lima. I know that losing a pregnancy is devastating."),
    )
    for word in ("sertraline", "miscarriage"):
        await erase(server, f"/memories/{await fact(server, word)}", report=True)
    assert await said(server) == [
        "[erased] and I play the oboe.",
        "[erased]. Which orchestra are you in?",
        "[erased]",
        "[erased]",
        "What is the capital of Peru?",
        "It is Lima. [erased].",
    ]


async def test_a_preview_lists_the_earlier_feelings_that_go_too(server):
    earlier = ["I dread the weekly meeting.", "The weekly meeting makes me so anxious."]
    *_, last = await server.remember(*earlier, "I really enjoy the weekly meeting now.")
    shown = await server.post("forget", about=last["id"])
    assert len(of_kind(shown, "feeling")) == len(await server.items("feelings")) == 3
    assert all(text.rstrip(".") in shown["texts"] for text in earlier)
    done = await server.post("forget", about=last["id"], confirm=shown["confirm"])
    assert done["counts"] == shown["counts"]
    assert await server.items("feelings") == []


async def test_a_topic_offers_questions_and_the_rest_of_an_event(server, settings):
    await server.remember(
        "I had a fall in the garden yesterday.",
        "I bruised my hip.",
        "I baked a cake.",
        "I have asthma.",
        "Do I have HIV?",
    )
    fall = " ".join((await server.post("forget", about="the fall"))["texts"])
    assert [word in fall for word in ("fall", "hip", "cake", "asthma")] == [
        True,
        True,
        False,
        False,
    ]
    shown = await server.post("forget", about="my health")
    assert "Do I have HIV?" in shown["texts"]
    assert "HIV" in of_kind(shown, "entity")
    await server.post("forget", about="my health", confirm=shown["confirm"])
    assert files_holding(settings.data, "have HIV", "bruised", "asthma") == []
    assert "HIV" not in str(await server.items("entities"))
    assert "I baked a cake." in await said(server)


async def test_a_correction_takes_entities_and_feelings_along(server):
    await server.remember(
        "I dread the weekly meeting.",
        "The weekly meeting makes me so anxious.",
        "I love the weekly meeting now.",
        "I am allergic to peanuts.",
        "I am scared of wasps.",
    )
    before = await server.items("feelings")
    for word, text in {
        "love": "I hate the weekly meeting",
        "peanuts": "I am allergic to shellfish",
        "wasps": "I am scared of spiders",
    }.items():
        path = f"/v1/users/ana/memories/{await fact(server, word)}"
        assert (await server.http.patch(path, json={"text": text})).is_success
    now = await server.items("feelings")
    assert [f["id"] for f in now] == [f["id"] for f in before]
    assert [(f["target"], f["valence"] < 0) for f in now if "allergic" not in f["quote"]] == [
        *[("the weekly meeting", True)] * 3,
        ("spiders", True),
    ]
    entities = str(await server.items("entities"))
    assert [w in entities for w in ("shellfish", "spiders", "peanuts", "wasps")] == [1, 1, 0, 0]


async def test_a_deleted_voices_name_leaves_contexts_prompts_and_replies(server, settings):
    (turn,) = await server.remember({"text": "I keep bees.", "speaker": "Quentin"})
    await server.remember(reply("Quentin keeps bees, I see."))
    context = f"/v1/users/ana/sessions/{turn['session']}/context"
    assert "Quentin" in (await server.http.get(context)).text
    await server.http.get(f"{context}/revisions")
    async with server.socket() as socket:
        await chat(socket, "Who keeps bees?")
    await server.post(f"sessions/{socket.session['id']}/close")

    assert (await erase(server, "/speakers/Quentin", preview=True))["counts"]["name"] == 1
    assert files_holding(settings.data, "Quentin")
    await erase(server, "/speakers/Quentin")

    assert files_holding(settings.data, "Quentin") == []
    assert "Quentin" not in (await server.http.get(context)).text
    assert (await said(server))[:2] == ["I keep bees.", "[erased] keeps bees, I see."]


async def test_an_import_never_widens_consent(server):
    await server.http.put("/v1/users/ana/consent", json={"voiceprints": True})
    await server.remember("I dread the weekly meeting.")
    export = (await server.http.get("/v1/users/ana/export")).json()
    export["voiceprints"] = [
        {"key": 1, "speaker": "user", "model": "m", "narrow": False, "seconds": 9, "vector": [1]}
    ]
    declined = {"voiceprints": False, "emotion": False}
    await server.http.put("/v1/users/bo/consent", json=declined)

    assert "warnings" not in await server.post("import", "new", **_without_user(export))
    assert len((await server.post("import", "bo", **_without_user(export)))["warnings"]) == 2

    assert (await server.http.get("/v1/users/bo/consent")).json() == declined
    kept = (await server.http.get("/v1/users/bo/export")).json()
    assert kept["voiceprints"] == kept["feelings"] == []
    assert [(turn["text"], turn["emotion"]) for turn in kept["turns"]] == [
        ("I dread the weekly meeting.", None)
    ]
    assert await server.items("feelings", "new")


def _without_user(export):
    return {name: value for name, value in export.items() if name != "user"}


async def test_a_user_is_erased_only_by_the_exact_id(server):
    await server.remember("I live in Turin.")
    for path in (
        "/v1/users/ana%20",
        "/v1/users/%09ana",
        "/v2/entities/user/ana%20/",
        "/v1/memories/?user_id=ana%20",
        "/v1/memories/?filters={'AND':[{'user_id':' ana'}]}",
    ):
        refused = await server.http.delete(path)
        assert (refused.status_code, "exact id" in refused.text) == (422, True), path
    shown = await erase(server, "", preview=True)
    assert (shown["erased"], shown["counts"]["turn"], shown["counts"]["fact"]) == (False, 1, 1)
    assert await said(server, "ana%20") == ["I live in Turin."]
    assert await erase(server, "") == {"id": "ana", "erased": True}


async def test_mem0_deletes_what_its_ids_select_or_refuses(server):
    async def add(text, **ids):
        body = {"messages": [{"role": "user", "content": text}], **ids}
        assert (await server.http.post("/v3/memories/add/", json=body)).is_success

    async def delete(**ids):
        return (await server.http.delete("/v1/memories/", params=ids)).status_code

    await add("I keep bees.", user_id="ana", agent_id="bot")
    await add("I play the oboe.", user_id="ana", run_id="monday")
    await add("I live in Lima.", run_id="tuesday")
    refusals = [{"run_id": "monday"}, {"agent_id": "bot"}, {"user_id": "ana", "agent_id": "*"}]
    assert [await delete(**ids) for ids in refusals] == [422] * 3
    assert await delete(user_id="ana", run_id="*") == await delete(run_id="tuesday") == 200
    assert await said(server) == ["I keep bees.", "[erased]"]
    assert await said(server, "run:tuesday") == []


async def test_the_library_previews_and_reports(bank):
    await bank.remember("ana", "I am scared of wasps.", wait=True)
    shown = await bank.withdraw_consent("ana", "emotion", preview=True)
    assert (shown.erased, shown.in_words()) == (False, "1 feeling and 1 emotion tag")
    assert await bank.persona("ana")
    shown = await bank.forget_topic("ana", "wasps")
    with pytest.raises(Conflict):
        await bank.forget_topic("ana", "wasps", confirm="other")
    with pytest.raises(InvalidInput, match="exact id"):
        await bank.erase_user("ana ")
    assert (await bank.forget_topic("ana", "wasps", confirm=shown.confirm)).erased
    assert await bank.memories("ana") == []


def test_prompts_that_the_first_release_stored_are_linked_to_their_turns(tmp_path):
    (path := tmp_path / "earmark.db").write_bytes(sample(RELEASES[0], "earmark.db"))
    Database(path).close()
    with closing(sqlite3.connect(path)) as file:
        listed = "SELECT p.key, atom FROM reply_prompts p, json_tree(line_turns) WHERE atom > ''"
        asking = "SELECT key, asking_turn FROM reply_prompts WHERE asking_turn > ''"
        expected = {*file.execute(listed), *file.execute(asking)}
        assert expected == set(file.execute("SELECT prompt, turn_id FROM prompt_sources")) != set()
