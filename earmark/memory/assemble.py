"""Builds memory from its parts. Nothing else in `memory` constructs a service."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from datetime import timedelta

from earmark import runtime
from earmark.clock import Clock, system_clock
from earmark.datafolder import owned
from earmark.language.analysis import Analyser
from earmark.memory.alerts import Alerts
from earmark.memory.answering.asker import Asker
from earmark.memory.answering.engine import Engine
from earmark.memory.answering.later_words import LaterWords
from earmark.memory.answering.record import Record
from earmark.memory.answering.responder import Responder
from earmark.memory.answering.selection import PassageSelector
from earmark.memory.answering.sufficiency import Sufficiency
from earmark.memory.background import careful
from earmark.memory.background.careful import CarefulStep, CarefulTranscriber
from earmark.memory.background.prefetch import Prefetch
from earmark.memory.background.runner import StepRunner
from earmark.memory.background.steps import CloseStep, TurnStep
from earmark.memory.background.upkeep import every
from earmark.memory.background.worker import Worker
from earmark.memory.briefing import Briefings
from earmark.memory.consent import Consents
from earmark.memory.conversations import Conversations
from earmark.memory.corrections import Corrections
from earmark.memory.directory import Directory
from earmark.memory.erasure.eraser import Eraser
from earmark.memory.erasure.steps import Steps
from earmark.memory.erasure.trace import Tracer
from earmark.memory.findings.bridges import Bridges
from earmark.memory.findings.finder import Finder
from earmark.memory.findings.profile import ProfileWriter
from earmark.memory.findings.talk.queries import TalkQueries
from earmark.memory.forgetting.topics import Topics
from earmark.memory.health import HealthCheck
from earmark.memory.left.facts import step as fact_step
from earmark.memory.left.facts.claims import ClaimReader
from earmark.memory.left.facts.editing import Facts
from earmark.memory.left.facts.extraction import Extractor
from earmark.memory.left.facts.reread import Rereader
from earmark.memory.left.facts.updates import Updater
from earmark.memory.left.facts.writing import FactWriter
from earmark.memory.left.graph import emergence as emergence_step
from earmark.memory.left.graph import step as entity_step
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.presets import Presets
from earmark.memory.left.search.opening import open_search
from earmark.memory.profiles import Profiles
from earmark.memory.query import Search
from earmark.memory.recall import Recaller
from earmark.memory.retention import Retention
from earmark.memory.right import step as feeling_step
from earmark.memory.right import traits
from earmark.memory.right.attribution import Attributor
from earmark.memory.right.empathy import Empathy
from earmark.memory.right.graph import PersonaGraphs
from earmark.memory.right.persona import Persona
from earmark.memory.right.search import PersonaSearch
from earmark.memory.store.database import Database
from earmark.memory.store.users import Defaults
from earmark.memory.tasks import lists as task_lists
from earmark.memory.tasks.lists import Lists
from earmark.memory.tasks.step import TaskStep
from earmark.memory.transfer.export_import import Transfer
from earmark.memory.voices import introductions
from earmark.memory.voices.known import KnownVoices
from earmark.memory.voices.merging import Reconciler
from earmark.memory.voices.roster import Roster
from earmark.memory.voices.sounds import TaughtSounds
from earmark.memory.working.edited_context import EditedContext, WorkingContext
from earmark.memory.working.editor import ModelEditor
from earmark.memory.working.history import History
from earmark.memory.working.policy import LocalPolicy
from earmark.models import pair_head
from earmark.models.appraisal import AppraisalHead, Appraiser, Features
from earmark.models.attributes import Attributes, load_attributes
from earmark.models.chat import ChatModel
from earmark.models.completeness import Completeness
from earmark.models.danger import DangerHead
from earmark.models.embedder import Embedder, load_embedder
from earmark.models.endpoint.chat import OpenAIChatModel
from earmark.models.entailment import CrossEncoderEntailment, Entailment
from earmark.models.hearing.word_emotion import WordEmotion, load_word_emotion
from earmark.models.hub import ModelCache
from earmark.models.minilm import load_minilm
from earmark.models.own import Models, OwnChat
from earmark.models.pair_head import PairHead
from earmark.models.reader import SpanReader, SquadReader
from earmark.models.selector import Selector
from earmark.models.skimmer import RankerSkimmer, Skimmer
from earmark.models.structured import ChatStructuredModel, RetryingModel, open_structured_model
from earmark.models.syntax import Parser, Syntax
from earmark.models.tone import Tone
from earmark.runtime import BackgroundThread
from earmark.settings import Settings, revealed

_UPKEEP_EVERY_S = 30
# How soon a server notices work that others left, and what they erased.
_WATCH_EVERY_S = 1


@dataclass(frozen=True)
class TextModels:
    """The models that memory needs. They hold no user's data, so they can be shared."""

    embedder: Embedder
    syntax: Syntax
    completeness: Completeness
    skimmer: Skimmer
    span_reader: SpanReader
    presets: Presets
    attributes: Attributes
    entailment: Entailment
    word_emotion: WordEmotion
    appraiser: Appraiser
    danger: DangerHead
    tone: Tone
    updates: PairHead
    selector: Selector
    chat: ChatModel | None = None
    """A program's own. The one that the settings name is opened with memory."""


def load_text_models(settings: Settings, own: Models | None = None) -> TextModels:
    own = own or Models()
    cache = ModelCache(settings.models)
    embedder = own.embedder or load_embedder(settings.embedder, cache)
    word_emotion, entailment = load_word_emotion(embedder, cache), CrossEncoderEntailment(cache)
    parser, attributes = Parser(cache), load_attributes(embedder, cache)
    minilm = load_minilm(cache)
    tone = Tone(minilm)
    return TextModels(
        chat=OwnChat(own.chat) if own.chat else None,
        embedder=embedder,
        word_emotion=word_emotion,
        syntax=parser,
        completeness=Completeness(parser.states),
        skimmer=RankerSkimmer(cache),
        span_reader=SquadReader(cache),
        presets=Presets(embedder),
        attributes=attributes,
        entailment=entailment,
        danger=DangerHead(tone, entailment.encoder),
        tone=tone,
        selector=Selector(PairHead(minilm, pair_head.SELECTOR)),
        updates=PairHead(minilm, pair_head.UPDATES),
        appraiser=AppraisalHead(Features(entailment.encoder, word_emotion), attributes.embedder),
    )


def fact_extractor(models: TextModels) -> Extractor:
    embedder = models.attributes.embedder
    claims = ClaimReader(models.syntax, models.attributes)
    updater = Updater(models.updates, embedder, models.entailment)
    return Extractor(Analyser(models.syntax), models.selector, claims, updater)


@dataclass(frozen=True)
class MemoryCore:
    """All that `open_core` builds. Whoever assembles something hands each part only what it uses.

    Programs use `MemoryBank`.
    """

    db: Database
    search: Search
    graph: EntityGraph
    profiles: Profiles
    transfer: Transfer
    topics: Topics
    eraser: Eraser
    retention: Retention
    conversations: Conversations
    recaller: Recaller
    responder: Responder
    asker: Asker
    voices: KnownVoices
    roster: Roster
    sounds: TaughtSounds
    directory: Directory
    facts: Facts
    fact_writer: FactWriter
    alerts: Alerts
    lists: Lists
    profile: ProfileWriter
    rereader: Rereader
    persona: Persona
    briefings: Briefings
    consents: Consents
    health: HealthCheck
    chat: ChatModel | None
    working: WorkingContext
    context_history: History


@asynccontextmanager
async def open_core(
    settings: Settings,
    models: TextModels,
    *,
    clock: Clock = system_clock,
    transcriber: CarefulTranscriber | None = None,
    calm: Callable[[], Awaitable[None]] | None = None,
) -> AsyncIterator[MemoryCore]:
    """Without a `transcriber`, spoken turns wait for a process that has one.

    `calm` is awaited before each background step, so that live turns can go first.
    """
    defaults = Defaults(settings.timezone, settings.language, settings.emotion)
    async with AsyncExitStack() as stack:
        stack.enter_context(owned(settings.data))
        where = revealed(settings.database_url) or settings.data / "earmark.db"
        db = await asyncio.to_thread(Database, where)
        stack.callback(db.close)
        graph = EntityGraph(db, models.presets)
        search = await asyncio.to_thread(
            open_search, db, defaults, settings, models.embedder, graph
        )
        stack.callback(search.close)
        background = stack.enter_context(closing(BackgroundThread()))

        chat, llm = _language_model(settings, models.chat, clock, stack)
        llm = None if settings.llm_replies_only else llm
        extractor = fact_extractor(models)
        analyser = extractor.analyser
        claims, updater = extractor.claims, extractor.updater
        entities = entity_step.EntityStep(db, defaults, background, models.syntax, models.presets)
        emergence = emergence_step.Emergence(graph, clock, background, models.embedder, llm)

        editor = None
        if chat and settings.context_editor == "model" and not settings.llm_replies_only:
            editor = ModelEditor(chat, settings.context_instructions)
        policy = LocalPolicy(db, models.embedder)
        working = EditedContext(db, clock, settings.context_budget, policy, editor)
        stack.push_async_callback(working.aclose)

        attributor = Attributor(models.syntax, models.appraiser, models.word_emotion, models.tone)
        persona = Persona(db, defaults, PersonaGraphs(db), graph)
        right = PersonaSearch(db, persona.graphs, graph)
        corrections = Corrections(db, defaults, graph, entities, attributor)
        facts = Facts(db, defaults, clock, search, claims, graph.label, corrections.prepare)
        tracer = Tracer(graph, persona.graphs, models.embedder)
        eraser = Eraser(db, defaults, clock, search, tracer, Steps(db, graph))
        await eraser.resume()

        feeling_thread = stack.enter_context(closing(BackgroundThread("feelings")))
        draft_thread = stack.enter_context(closing(BackgroundThread("fact-drafts")))
        drawing = fact_step.FactStep(db, search, background, extractor, llm, clock)
        feelings: TurnStep = feeling_step.FeelingStep(db, feeling_thread, attributor, llm)
        if llm is None:
            feelings = stack.enter_context(closing(Prefetch(db, feelings.prepare, calm)))
            drafts = Prefetch(
                db, lambda turn, who: draft_thread.run(drawing.draft, turn, who), calm
            )
            drawing.drafts = stack.enter_context(closing(drafts))
        turn_steps: dict[str, TurnStep] = {
            introductions.STEP: introductions.IntroductionStep(models.syntax, background),
            fact_step.STEP: drawing,
            task_lists.STEP: TaskStep(db, analyser),
            entity_step.STEP: entities,
            feeling_step.STEP: feelings,
        }
        close_steps: dict[str, CloseStep] = {
            emergence_step.STEP: emergence,
            traits.STEP: traits.TraitStep(db, graph, llm),
        }

        spoken = {careful.STEP: CarefulStep(db, transcriber)} if transcriber else {}
        runner = StepRunner(db, defaults, {**spoken, **turn_steps}, close_steps, careful.FALLBACKS)
        worker = Worker(
            db,
            runner,
            clock,
            lambda user: runtime.INDEXING.run(user, search.catch_up, user),
            calm,
        )
        stack.push_async_callback(worker.stop)
        conversations = Conversations(
            db,
            defaults,
            clock,
            worker,
            search,
            first_turn_step=next(iter(turn_steps), None),
            first_close_step=next(iter(close_steps), None),
        )
        voices = KnownVoices(db, defaults, clock, timedelta(seconds=settings.idle_close_s))
        stack.callback(voices.close)
        retention = Retention(eraser, clock, settings.retention_days)
        await retention.expire_if_due()
        idle_for = timedelta(seconds=settings.idle_close_s)

        async def tidy() -> None:
            voices.forget_idle()
            if not db.shared:
                await worker.resume()
            await eraser.resume()
            await conversations.close_idle(idle_for)
            await retention.expire_if_due()

        chores = [every(min(_UPKEEP_EVERY_S, settings.idle_close_s), tidy)]
        if db.shared:
            chores.append(every(_WATCH_EVERY_S, worker.adopt))
        if db.shared or settings.qdrant_url:
            chores.append(every(_WATCH_EVERY_S, lambda: runtime.INDEXING.run("", search.keep_up)))
        for chore in chores:
            await stack.enter_async_context(chore)
        sufficiency = Sufficiency(models.skimmer, graph.aliases)
        talk = TalkQueries(db, models.embedder, models.syntax)
        lists = Lists(db, clock, analyser)
        profile = ProfileWriter(graph, defaults, clock, models.syntax)
        finder = Finder(Record(db), graph, lists, profile, talk, models.syntax)
        bridges = Bridges(graph, models.syntax)
        recaller = Recaller(
            db,
            defaults,
            clock,
            search,
            sufficiency,
            emergence,
            right,
            analyser,
            finder,
            bridges,
        )
        stack.push_async_callback(recaller.aclose)
        selector = PassageSelector(models.span_reader, models.syntax.relations)
        later = LaterWords(search, Record(db), models.entailment, analyser)
        engine = Engine(selector, Record(db), models.syntax, models.entailment, models.tone, later)
        responder = Responder(engine, Empathy(models.tone))
        health = HealthCheck(
            db, settings.data, search, runner, lambda: llm.failure if llm else None
        )
        stack.push_async_callback(health.aclose)
        yield MemoryCore(
            db=db,
            search=search,
            graph=graph,
            profiles=Profiles(db, defaults),
            transfer=Transfer(db, clock, search, worker.wake, turn_steps, close_steps),
            topics=Topics(db, search, graph, models.embedder, models.syntax),
            eraser=eraser,
            retention=retention,
            conversations=conversations,
            voices=voices,
            roster=Roster(db, defaults, voices, Reconciler(db, updater), eraser),
            sounds=TaughtSounds(db),
            directory=Directory(db),
            facts=facts,
            fact_writer=FactWriter(conversations, facts, drawing, entities),
            alerts=Alerts(db, models.danger, settings),
            lists=lists,
            profile=profile,
            rereader=Rereader(drawing, entities, defaults),
            persona=persona,
            briefings=Briefings(db, defaults, clock, persona, graph, models.syntax),
            consents=Consents(db, defaults, eraser),
            health=health,
            chat=chat,
            working=working,
            context_history=History(db, working),
            recaller=recaller,
            responder=responder,
            asker=Asker(recaller, responder, llm),
        )


def _language_model(
    settings: Settings, own: ChatModel | None, clock: Clock, stack: AsyncExitStack
) -> tuple[ChatModel, RetryingModel] | tuple[None, None]:
    """One model in two forms: for replies, and for memory's questions with structured answers."""
    if own:
        return own, ChatStructuredModel(own, settings.llm_timeout_s, clock)
    structured = open_structured_model(settings, clock)
    if structured is None:
        return None, None
    stack.push_async_callback(structured.aclose)
    chat = OpenAIChatModel(structured.name, settings)
    stack.push_async_callback(chat.aclose)
    return chat, structured
