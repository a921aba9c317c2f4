import json

import pytest

from earmark.clients.transcripts import Hints, read_transcript
from earmark.clients.transcripts.first_person import in_first_person
from earmark.errors import InvalidInput

AT = "2024-05-02T10:00:00+00:00"


def memory(text, user="ida", **more):
    return {"id": text[:5], "memory": text, "user_id": user, "created_at": AT, **more}


def read(export, **hints):
    return read_transcript(json.dumps(export).encode(), Hints(**hints))


@pytest.mark.parametrize(
    ("note", "fact"),
    [
        ("Likes tea and watches birds", "I like tea and watch birds"),
        ("The user doesn't drive. Has two cats.", "I don't drive. I have two cats."),
        ("User currently studies law", "I currently study law"),
        ("Ida lives with her sister", "I live with my sister"),
        ("User's sister lives in Bern", "My sister lives in Bern"),
        ("Favourite colour is green", "My favourite colour is green"),
        ("Allergic to nuts", "I am allergic to nuts"),
        ("Has a son who sings and plays chess", "I have a son who sings and plays chess"),
        ("Thomas adores cats", "Thomas adores cats"),
        ("Plans are off", "Plans are off"),
        ("Will lives in Cork", "Will lives in Cork"),
    ],
)
def test_notes_are_put_in_the_first_person(note, fact):
    assert in_first_person(note, "ida") == fact


@pytest.mark.parametrize(
    "export",
    [
        [memory("Likes tea")],
        {"count": 1, "next": None, "results": [memory("Likes tea")]},
        {"results": {"results": [memory("Likes tea")], "relations": [{"source": "ida"}]}},
        {
            "user": {"name": "Ida"},
            "memories": [
                {"content": "Likes tea", "state": "active", "created_at": AT},
                {"content": "Likes gin", "state": "deleted", "created_at": AT},
            ],
        },
    ],
)
def test_each_shape_of_export(export):
    assert [(each["text"], each["at"]) for each in read(export).memories] == [("I like tea", AT)]


def test_several_users_are_not_mixed():
    export = [memory("Likes tea"), memory("Likes gin", "bo")]
    for hints in ({}, {"mem0_user": "cy"}):
        with pytest.raises(InvalidInput, match=r"bo, ida.*--mem0-user"):
            read(export, **hints)
    chosen = read(export, mem0_user="bo")
    assert [each["text"] for each in chosen.memories] == ["I like gin"]
    assert chosen.notes.skipped == {"memory of another user or an agent": 1}


@pytest.mark.models
async def test_memories_are_answered_from_and_stored_once(real_server):
    answers = {
        "User lives in Graz": ("Where do I live?", "Graz"),
        "Likes tea": ("What do I like?", "tea"),
        "Is allergic to sesame": ("Am I allergic to sesame?", "Yes. You are allergic to sesame"),
        "Works as a nurse": ("What is my job?", "nurse"),
        "Sister lives in Bern": ("Where does my sister live?", "Bern"),
    }
    export = [memory(text, metadata={"Source App": "x"}, categories=["me"]) for text in answers]
    for stored in (5, 0):
        sent = await real_server.http.post("/v1/users/ana/transcripts", json={"results": export})
        assert (sent.json()["stored"], sent.json()["already_stored"]) == (stored, 5 - stored)
    facts = [each for each in await real_server.items("memories") if each["kind"] == "fact"]
    assert [fact["metadata"] for fact in facts] == [{"Source App": "x", "categories": ["me"]}] * 5
    assert {turn["at"][:10] for turn in await real_server.items("turns")} == {"2024-05-02"}
    for question, word in answers.values():
        assert word in (await real_server.post("ask", question=question))["answer"]
