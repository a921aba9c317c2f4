from contextlib import asynccontextmanager

import networkx as nx
import pytest
from sqlalchemy import func, select

from earmark.memory import MemoryBank
from earmark.memory.assemble import open_core
from earmark.memory.left.graph import listing
from earmark.memory.left.graph.groups import cohesion, largest_group
from earmark.memory.left.graph.judge import Proposal, judge_locally
from earmark.memory.requests import RecallRequest
from earmark.memory.store.tables.graph import activations
from tests.support.llm_server import Reply, ScriptedLLM, shape_of

TRAINING = [
    "I'm training for the Berlin marathon.",
    "My coach Sam wrote my marathon training plan.",
    "I bought new running shoes for the marathon.",
    "Sam says I should add interval training.",
]
OTHER = ["My rent is 900 a month.", "My sister lives in Lisbon.", "I work at Siemens."]
QUERIES = [
    "Which marathon am I training for?",
    "Who is my coach?",
    "What shoes did I buy?",
    "What does Sam say about my training?",
]
PASSED = {"relevance": True, "importance": True, "completeness": True, "name": "Race preparation"}


def test_cohesion_is_the_mean_jaccard_overlap():
    queries = [frozenset({1, 2, 3}), frozenset({1, 9}), frozenset()]
    assert cohesion(frozenset({1, 2, 3}), queries) == pytest.approx((1 + 1 / 4 + 0) / 3)


def test_the_group_is_connected_inside_one_schema_and_peeled_until_cohesive():
    graph = nx.path_graph(12)
    queries = [frozenset({0, 1, 2}), *(frozenset({n, 50, 51, 52}) for n in range(3, 12))]
    queries += [frozenset()] * 8
    found = largest_group(graph, [frozenset(range(12))], queries, lambda _: True)
    assert {0, 1, 2} <= found < set(range(12))
    assert nx.is_connected(graph.subgraph(found))
    assert cohesion(found, queries) > 0.05
    assert largest_group(graph, [frozenset({0, 1, 5, 6})], queries, lambda _: True) is None


@pytest.mark.models
def test_the_local_judge_needs_all_three(text_models):
    def verdict(memories, coverage=1.0):
        found = judge_locally(
            Proposal(frozenset(), [], memories, 4, coverage), text_models.embedder
        )
        return found.relevance, found.importance, found.completeness

    assert verdict(TRAINING) == (True, True, True)
    assert verdict(OTHER) == (False, True, True)
    assert verdict(TRAINING[:2]) == (True, False, True)
    assert verdict(TRAINING, coverage=0.2) == (True, True, False)


async def converse(core, session, queries=QUERIES):
    bank = MemoryBank(core)
    if not (await core.conversations.turns("u")).items:
        await bank.remember_many("u", [{"text": text} for text in TRAINING + OTHER], wait=True)
    for query in queries:
        await bank.recall("u", query, session=session)
    await bank.close_session("u", session or "none")
    return emerged(core)


def emerged(core):
    return [s for s in listing.schemas(core.graph, "u", 100, None).items if s.origin == "emerged"]


def route(core, text):
    found = core.graph.route(core.recaller.query("u", RecallRequest(query=text)))
    return set(core.graph.names("u", [*found.entities, *found.wider]).values())


@pytest.mark.models
async def test_a_schema_emerges_once_and_routes_later_queries(core, bank):
    assert await converse(core, None) == []
    assert "Sam" not in route(core, "my running shoes")
    (schema,) = await converse(core, "talk")
    assert {"Sam", "running shoes"} <= set(schema.entities)
    assert "Lisbon" not in schema.entities
    assert "Sam" in route(core, "my running shoes")
    assert schema.name in (await bank.recall("u", "Who is my coach?")).memories[0].schemas
    assert await converse(core, "again") == [schema]


@pytest.mark.models
async def test_scattered_queries_and_speculation_give_nothing(core):
    scattered = ["How much is my rent?", "Where does my sister live?", "Where do I work?"]
    assert await converse(core, "talk", scattered) == []
    await core.recaller.recall("u", RecallRequest(query=QUERIES[0], session="next"))
    with core.db.read() as conn:
        assert conn.execute(select(func.count()).select_from(activations)).scalar() == 0


@pytest.fixture
def judged_by(settings, text_models):
    @asynccontextmanager
    async def opened(verdict):
        asked = []

        def play(request):
            if shape_of(request) != "SchemaVerdict":
                return Reply(status=400)
            asked.append(request)
            return verdict

        async with open_core(settings, text_models) as core:
            await converse(core, None, [])
        with ScriptedLLM(default=play) as llm:
            update = {"llm_model": "m", "llm_base_url": llm.base_url}
            async with open_core(settings.model_copy(update=update), text_models) as core:
                yield core, asked

    return opened


@pytest.mark.models
async def test_a_rejected_group_is_never_proposed_again(judged_by):
    async with judged_by(PASSED | {"importance": False}) as (core, asked):
        assert await converse(core, "first") == []
        assert len(asked) == 1
    async with judged_by(PASSED) as (core, asked):
        assert (await converse(core, "second"), asked) == ([], [])


@pytest.mark.models
async def test_a_models_name_routes_and_goes_with_an_erasure(judged_by):
    async with judged_by(PASSED) as (core, _):
        assert [schema.name for schema in await converse(core, "talk")] == ["Race preparation"]
        assert "Sam" in route(core, "how is my race preparation going")
        facts = (await core.facts.page("u", "all", 100, None)).items
        await core.eraser.memory("u", next(fact.id for fact in facts if "Berlin" in fact.text))
        (schema,) = emerged(core)
        assert schema.name != "Race preparation"
        assert "berlin" not in schema.model_dump_json().lower()


@pytest.mark.models
async def test_the_local_judge_stands_in_for_a_failing_model(judged_by):
    async with judged_by(Reply(status=401)) as (core, asked):
        assert (len(await converse(core, "talk")), len(asked)) == (1, 1)
