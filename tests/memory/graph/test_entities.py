import pytest

from earmark.language.phonetics import sound
from earmark.memory.left.graph import listing
from earmark.memory.left.graph.cache import GraphCache
from earmark.memory.requests import RecallRequest

pytestmark = pytest.mark.models


async def tell(bank, *texts, user="u", **turn):
    await bank.remember_many(user, [{"text": text, **turn} for text in texts], wait=True)


def entities(core, user="u"):
    return {entity.name: entity for entity in listing.entities(core.graph, user, 500, None).items}


def routed(core, text, speaker=None):
    route = core.graph.route(core.recaller.query("u", RecallRequest(query=text, speaker=speaker)))
    return [set(core.graph.names("u", keys).values()) for keys in (route.entities, route.wider)]


async def fact_with(core, word):
    facts = (await core.facts.page("u", "all", 100, None)).items
    return next(fact for fact in facts if word in fact.text)


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Maya", "Maia", True),
        ("Sarah", "Sara", True),
        ("Katherine", "Catherine", True),
        ("Lisbon", "Lisben", True),
        ("Mario", "Maria", False),
        ("Daniel", "Daniela", False),
        ("Iceland", "Ireland", False),
    ],
)
def test_spellings_of_one_sound(first, second, same):
    assert (sound(first) == sound(second)) == same


async def test_a_role_a_name_and_a_near_miss_are_one_person(core, bank):
    await tell(bank, "My sister lives in Lisbon.", "My sister is called Maya.", "Maia is a vet.")
    await tell(bank, "My sister Mya plays chess.")
    await tell(bank, *(f"My friend {n} lives in Rome." for n in ("Al", "Bea", "Cy", "Di", "Ed")))
    found = entities(core)
    assert {"Maia", "Mya", "sister"} == set(found["Maya"].aliases)
    assert not {"Maia", "Mya", "sister"} & found.keys()
    assert found["Lisbon"].id in found["Maya"].related
    best = (await bank.recall("u", "where does Maya live")).memories[0]
    assert "Lisbon" in best.text
    assert "Lisbon" in (await bank.ask("u", "Where does Maya live?")).answer
    assert (best.entities, best.schemas[0]) == (["Maya", "Lisbon"], "relationships")
    assert (await bank.ask("u", "What is my sister's job?")).answer == "Maia is a vet."


async def test_two_sisters_stay_apart(core, bank):
    await tell(bank, "My sister Maya is a vet.", "My sister Ines is a pilot.")
    await tell(bank, "My sister lives in Lisbon.")
    await tell(bank, "My sister lives in Madrid.", speaker="Dana")
    assert {"Maya", "Ines", "sister", "Dana's sister"} <= entities(core).keys()
    assert routed(core, "my sister")[0] == {"Maya", "Ines", "sister"}
    assert routed(core, "my sister", speaker="Dana")[0] == {"Dana's sister"}
    assert (await bank.ask("u", "Where does Ines live?")).abstained


async def test_a_new_boss_takes_the_role(core, bank):
    await tell(bank, "My boss is Henrik.", at="2024-01-01T10:00")
    await tell(bank, "My boss is Anna.")
    assert routed(core, "my boss")[0] == {"Anna"}


async def test_a_partial_transcript_is_matched_and_widened_by_one_hop(core, bank):
    await tell(bank, "Theodora works at Siemens.", "Siemens is in Munich.")
    assert routed(core, "so where does theod") == [{"Theodora"}, {"Siemens"}]


async def test_memories_are_filed_under_presets(core, bank):
    filed = {
        "I get migraines in the winter.": "health",
        "My mortgage is too expensive.": "finance",
        "I manage a team of five designers.": "work",
    }
    await tell(bank, *filed)
    facts = (await core.facts.page("u", "all", 100, None)).items
    assert [fact.schemas[0] for fact in facts] == list(filed.values())
    assert entities(core)["mortgage"].schemas[0] == "finance"


async def test_erasing_the_alias_parts_the_two_and_leaves_no_trace(core, bank, settings):
    await tell(bank, "My sister lives in Lisbon.", "My sister is called Zenobia and I like kayaks.")
    assert "Zenobia" in entities(core)
    await bank.forget("u", (await fact_with(core, "Zenobia")).id)
    assert entities(core).keys() == {"sister", "Lisbon", "kayaks"}
    record = b"".join(path.read_bytes() for path in settings.data.glob("earmark.db*")).lower()
    assert b"zenobia" not in record
    assert sound("Zenobia").encode() not in record


async def test_an_introduction_leads_only_when_it_is_asked_for(bank):
    await tell(bank, "My sister is called Maya.", "Maya is a dentist.")
    for question, word in (("What does my sister do?", "dentist"), ("Who is my sister?", "called")):
        assert word in (await bank.recall("u", question)).memories[0].text


async def test_a_correction_moves_the_alias(core, bank):
    await tell(bank, "My sister is called Maya.")
    await bank.correct("u", (await fact_with(core, "Maya")).id, "My sister is called Ingrid.")
    assert routed(core, "my sister")[0] == {"Ingrid"}


async def test_an_evicted_graph_comes_back_the_same_and_users_stay_apart(core, bank):
    await tell(bank, "My sister Maya lives in Lisbon.", "I work at Siemens.")
    await tell(bank, "My cat is called Miso.", user="other")
    followed = entities(core)
    core.graph.cache = GraphCache(max_users=1)
    assert entities(core, "other").keys() == {"Miso"}
    assert entities(core) == followed
    assert len(core.graph.cache) == 1
    await bank.erase_user("u")
    assert (entities(core), set(entities(core, "other"))) == ({}, {"Miso"})


async def test_the_routes_list_in_pages(server):
    async def get(path, **params):
        return await server.http.get(f"/v1/users/u/{path}", params=params)

    assert (await get("schemas")).json() == {"items": [], "next": None}
    turns = {"turns": [{"text": "My sister Maya lives in Lisbon."}]}
    await server.http.post("/v1/users/u/turns?wait=true", json=turns)
    first = (await get("entities", limit=1)).json()
    second = (await get("entities", limit=1, cursor=first["next"])).json()
    assert [page["items"][0]["name"] for page in (first, second)] == ["Maya", "Lisbon"]
    assert second["next"] is None
    schemas = {schema["name"]: schema for schema in (await get("schemas")).json()["items"]}
    assert (len(schemas), schemas["relationships"]["entities"]) == (7, ["Maya", "Lisbon"])
    assert "cursor" in (await get("entities", cursor="x")).text


async def test_a_name_is_untyped_unless_the_grammar_shows_its_kind(core, bank):
    await tell(
        bank, "We went to Whitby.", "I love Stilton.", "My PIN is 4471.", "Tom lives in Oslo."
    )
    kinds = {name.lower(): entity.kind for name, entity in entities(core).items()}
    assert kinds["whitby"] in ("place", "concept")
    assert [kinds[name] for name in ("stilton", "pin", "tom", "oslo")] == [
        "concept",
        "concept",
        "person",
        "place",
    ]


@pytest.mark.parametrize(
    "said",
    [
        "My name is Margaret, but everyone calls me Peggy.",
        "I'm Margaret, but I go by Peggy.",
        "My sister is called Margaret, but we call her Peggy.",
    ],
)
async def test_a_nickname_is_the_same_person(core, bank, said):
    await tell(bank, said)
    [person] = [entity for entity in entities(core).values() if entity.kind == "person"]
    assert {"Margaret", "Peggy"} <= {person.name, *person.aliases}
