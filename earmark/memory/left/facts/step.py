"""The background step that draws a turn's facts and sets them among their neighbours."""

import logging
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection, delete

from earmark.clock import Clock
from earmark.errors import Unavailable
from earmark.language.analysis import Analysis, ConversationSoFar, EarlierTurn
from earmark.language.quotations import Span
from earmark.memory.background.prefetch import Prefetch
from earmark.memory.background.steps import Commit
from earmark.memory.left.facts import language_model, ledger, neighbours, quotes
from earmark.memory.left.facts.claims import Action, Claim, Told
from earmark.memory.left.facts.extraction import Extractor
from earmark.memory.left.facts.ledger import Entry
from earmark.memory.left.facts.misdated import redated
from earmark.memory.left.facts.updates import rebooking
from earmark.memory.left.facts.updates.rebooking import NewTime
from earmark.memory.query import Query, Search, Timings
from earmark.memory.store import facts, speakers, turns
from earmark.memory.store.database import Database
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.facts import fact_sources
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.models.structured import StructuredModel
from earmark.runtime import BackgroundThread
from earmark.text import bare_words

log = logging.getLogger(__name__)

STEP = "facts"

EARLIER_TURNS = 4
_EARLIER_CHARACTERS = 600
_SIMILAR = 5


@dataclass(frozen=True)
class _Pair:
    entry: Entry
    fact: StoredFact
    arrived_late: bool
    """Whether the entry was said before the stored fact."""

    @property
    def is_mended(self) -> bool:
        return self.fact.text == self.entry.statement.mends and not self.arrived_late

    @property
    def in_order(self) -> tuple[Told, Told]:
        stored = Told(self.fact.text, Claim.model_validate(self.fact.claim))
        return (self.entry.told, stored) if self.arrived_late else (stored, self.entry.told)


@dataclass(frozen=True)
class Draft:
    """A turn's facts before they meet their neighbours."""

    analysis: Analysis
    entries: list[Entry]


@dataclass
class FactStep:
    db: Database
    search: Search
    background: BackgroundThread
    extractor: Extractor
    model: StructuredModel | None
    clock: Clock
    drafts: Prefetch[Draft | None] | None = None

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit | None:
        if turn.role == "assistant":
            return await self.background.run(self._echoes, turn)
        entries = await self.entries(turn, profile)
        return partial(ledger.record, turn=turn, entries=entries) if entries else None

    async def entries(
        self, turn: StoredTurn, profile: Profile, stored: list[StoredFact] | None = None
    ) -> list[Entry] | None:
        """None if the turn cannot be read. `stored` are the facts of an earlier reading of it."""
        english = profile.language.startswith("en")
        if not _gives_facts(turn, profile) or not (english or self.model):
            return None
        if self.model:
            return await self._work_with(self.model, turn, profile, stored or [])
        queued = self.drafts if stored is None else None
        draft = await queued.prepare(turn, profile) if queued else None
        return await self.background.run(self._work_locally, turn, profile, stored or [], draft)

    def draft(self, turn: StoredTurn, profile: Profile) -> Draft | None:
        """Blocking. The part of the local work that can be done while the turn is still queued."""
        if turn.role == "assistant" or not _gives_facts(turn, profile):
            return None
        return self._draft(self._analysis(turn)[0]) if profile.language == "en" else None

    def _draft(self, analysis: Analysis) -> Draft:
        return Draft(analysis, self.extractor.extract(analysis))

    def _work_locally(
        self,
        turn: StoredTurn,
        profile: Profile,
        stored: list[StoredFact],
        draft: Draft | None = None,
    ) -> list[Entry]:
        analysis, before = self._analysis(turn)
        # The words that a pronoun was resolved by may have been erased meanwhile.
        if draft is None or draft.analysis != analysis:
            draft = self._draft(analysis)
        entries = draft.entries
        for entry in entries:
            self._trace_beginning(entry, before)
        pairs = self._pairs(entries, turn, profile, stored)
        _apply(pairs, self._decide_locally(pairs), turn)
        moved = rebooking.new_time(draft.analysis)
        if moved and (
            moved.same_week or not any(e.closes and moved.is_given_by(e.claim) for e in entries)
        ):
            entries = self._rebooked(moved, entries, turn, draft.analysis, stored)
        return _recognised(entries, stored)

    def place(self, entry: Entry, turn: StoredTurn, profile: Profile) -> None:
        """Blocking. Sets a fact that was written, and not drawn, among its neighbours."""
        pairs = self._pairs([entry], turn, profile, [])
        _apply(pairs, self._decide_locally(pairs), turn)

    def _trace_beginning(self, entry: Entry, before: list[StoredTurn]) -> None:
        """Finds the turns that began its sentence, and any fact drawn from that part alone."""
        words = set(bare_words(entry.statement.text))
        for back, (start, end) in entry.statement.begun:
            first = before[-back]
            skipped = max(0, len(first.text) - _EARLIER_CHARACTERS)
            entry.begun.setdefault(first.key, (first, []))[1].append(
                (start + skipped, end + skipped)
            )
        for key in entry.begun:
            with self.db.read() as conn:
                drawn = [fact for fact in facts.of_turn(conn, key) if fact.written_by != "edit"]
            entry.displaces += [fact for fact in drawn if set(bare_words(fact.text)) < words]

    def _rebooked(
        self,
        moved: NewTime,
        entries: list[Entry],
        turn: StoredTurn,
        analysis: Analysis,
        stored: list[StoredFact],
    ) -> list[Entry]:
        """The entries, with the plan that the new time belongs to said again in full."""
        with self.db.read() as conn:
            own = [t for t in turns.before(conn, turn, 2) if t.speaker == turn.speaker]
            just_said = facts.of_turn(conn, own[-1].key) if own else []
            topic = Claim(words=moved.topic, said_on=turn.at.date())
            near = neighbours.sharing_cues(conn, turn.user, turn.speaker, topic, turn.at)
            plans = [f for f in near + just_said if f.valid_until is None and f not in stored]
            plans += ledger.closed_by(conn, stored, turn.at)
        claims = [entry.claim for entry in entries]
        plans = [f for f in plans if not (f.pinned or f.claim.get("listed"))]
        for fact in (f for f in plans if f.said_at <= turn.at):
            plan = Told(fact.text, Claim.model_validate(fact.claim))
            if moved.fits(plan.claim, fact in just_said, claims):
                anew = self.extractor.entries(analysis, [moved.applied_to(plan)], "local")
                for entry in anew:
                    entry.closes.append((fact, "UPDATE"))
                for entry in entries:
                    entry.closes = [closed for closed in entry.closes if closed[0] != fact]
                return [e for e in entries if not moved.is_given_by(e.claim)] + anew
        return entries

    async def _work_with(
        self, model: StructuredModel, turn: StoredTurn, profile: Profile, stored: list[StoredFact]
    ) -> list[Entry]:
        run, english = self.background.run, profile.language.startswith("en")
        analysis, _ = await run(self._analysis, turn)
        try:
            statements = await language_model.extract(model, analysis, english)
        except Unavailable as error:
            if not english:
                raise  # There is no local path to fall back on, so the job waits for another try.
            log.warning("Drawing facts with the local models. %s", error)
            return await run(self._work_locally, turn, profile, stored)
        entries = await run(self.extractor.entries, analysis, statements, "model")
        pairs = await run(self._pairs, entries, turn, profile, stored)
        try:
            actions = (
                await language_model.decide(model, [p.in_order for p in pairs]) if pairs else []
            )
        except Unavailable as error:
            if not english:
                raise
            log.warning("Deciding updates with the local models. %s", error)
            actions = await run(self._decide_locally, pairs)
        if english and any(map(_ends_nothing, pairs, actions)):
            # A small model takes a second allergy to delete the first.
            local = await run(self._decide_locally, pairs)
            chosen = zip(pairs, actions, local, strict=True)
            actions = [own if _ends_nothing(pair, said) else said for pair, said, own in chosen]
        _apply(pairs, actions, turn)
        return _recognised(entries, stored)

    def _analysis(self, turn: StoredTurn) -> tuple[Analysis, list[StoredTurn]]:
        """With the turns that led up to it."""
        with self.db.read() as conn:
            before = turns.before(conn, turn, EARLIER_TURNS)
        earlier = [
            EarlierTurn(t.text[-_EARLIER_CHARACTERS:], t.speaker == turn.speaker) for t in before
        ]
        so_far = ConversationSoFar(turn.at.date(), earlier)
        return self.extractor.analyser.analyse(turn.text, so_far), before

    def _pairs(
        self, entries: list[Entry], turn: StoredTurn, profile: Profile, stored: list[StoredFact]
    ) -> list[_Pair]:
        pairs = []
        for entry in entries:
            with self.db.read() as conn:
                near = neighbours.sharing_cues(conn, turn.user, turn.speaker, entry.claim, turn.at)
                known = [Claim.model_validate(fact.claim) for fact in near]
                claim = neighbours.identified(entry.claim, known + [e.claim for e in entries])
                if claim != entry.claim:
                    entry.claim = claim
                    near = neighbours.sharing_cues(conn, turn.user, turn.speaker, claim, turn.at)
                closed = ledger.closed_by(conn, stored, turn.at)
            if entry.written_by == "model":
                near += [fact for fact in self._similar(entry, turn, profile) if fact not in near]
            # To read a turn again must not undo a correction that was made since.
            near = [f for f in near if not (stored and f.written_by == "edit")] + closed
            others = [fact for fact in near if fact not in (*entry.displaces, *stored)]
            others = [fact for fact in others if not fact.claim.get("listed")]
            pairs += [
                _Pair(entry, fact, (turn.at, turn.key) < (fact.said_at, fact.turn))
                for fact in redated(others, turn.at, self.clock())
            ]
        return pairs

    def _similar(self, entry: Entry, turn: StoredTurn, profile: Profile) -> list[StoredFact]:
        """A change may share no word with what it replaces, so the search is asked too."""
        query = Query(
            entry.statement.text, profile, turn.at, turn.speaker, _SIMILAR, asking_turn=turn.id
        )
        hits = [hit for hit in self.search.search(query, Timings()) if hit.speaker == turn.speaker]
        with self.db.read() as conn:
            found = facts.by_keys(conn, [hit.key for hit in hits if hit.memory.kind == "fact"])
            for hit in (hit for hit in hits if hit.memory.kind == "episode"):
                found |= {fact.key: fact for fact in facts.of_turn(conn, hit.key)}
        return [f for f in found.values() if f.valid_until is None or f.valid_until > turn.at]

    def _decide_locally(self, pairs: list[_Pair]) -> list[Action]:
        others = [pair.in_order for pair in pairs if not pair.is_mended]
        decided = iter(self.extractor.updater.decide_all(others))
        return ["UPDATE" if pair.is_mended else next(decided) for pair in pairs]

    def _echoes(self, reply: StoredTurn) -> Commit | None:
        """A reply gives no facts. It is tied to those it repeats, so that it ages with them."""
        with self.db.read() as conn:
            asked = [turn for turn in turns.before(conn, reply, 2) if turn.role == "user"]
            speaker = asked[-1].speaker if asked else speakers.DEFAULT
            to_them = (held for _, held in quotes.sentences(reply.text) if held & {"you", "your"})
            words = frozenset(word for held in to_them for word in held if word.isalnum())
            heard = Claim(words=words, said_on=reply.at.date())
            near = neighbours.sharing_cues(conn, reply.user, speaker, heard, reply.at)
        gists = ((fact, quotes.gist(Claim.model_validate(fact.claim))) for fact in near)
        echoed = [
            (f, quotes.restating(reply.text, gist)) for f, gist in gists if f.said_at <= reply.at
        ]
        echoed = [(fact, spans) for fact, spans in echoed if spans]
        return partial(_tie, reply=reply, echoed=echoed) if echoed else None


def _gives_facts(turn: StoredTurn, profile: Profile) -> bool:
    """Not if it is unknown who spoke, or in doubt what they said."""
    identified = turn.speaker == speakers.DEFAULT or profile.names[turn.speaker] != turn.speaker
    return identified and not turn.heard.doubtful


def _tie(tx: Connection, reply: StoredTurn, echoed: list[tuple[StoredFact, list[Span]]]) -> None:
    remaining = facts.by_keys(tx, [fact.key for fact, _ in echoed])
    for fact, spans in echoed:
        if fact.key in remaining:
            tx.execute(delete(fact_sources).filter_by(fact=fact.key, turn=reply.key))
            ledger.add_source(tx, fact, reply, facts.ECHOED, spans)


def _recognised(entries: list[Entry], stored: list[StoredFact]) -> list[Entry]:
    """A fact that a second reading gives in the same words stays, with its id."""
    by_text = {fact.text: fact for fact in stored}
    for entry in entries:
        entry.repeats = by_text.get(entry.statement.text, entry.repeats)
    return entries


def _ends_nothing(pair: _Pair, action: Action) -> bool:
    later = pair.in_order[1].claim
    return action == "DELETE" and not (later.ended or later.negated)


def _apply(pairs: list[_Pair], actions: list[Action], turn: StoredTurn) -> None:
    for pair, action in zip(pairs, actions, strict=True):
        entry, fact = pair.entry, pair.fact
        if action == "KEEP":
            entry.repeats = entry.repeats or fact
        elif action != "ADD" and not fact.pinned:
            is_later = pair.arrived_late or fact.affirmed_at > turn.at
            (entry.closed_by if is_later else entry.closes).append((fact, action))
    for entry in (pair.entry for pair in pairs):
        # Turin in January is not confirmed by Turin in June if Oslo came between.
        if entry.repeats and any(f.said_at < entry.repeats.said_at for f, _ in entry.closed_by):
            entry.repeats = None
