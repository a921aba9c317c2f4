"""The background step that draws a turn's facts and sets them among their neighbours."""

import logging
from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from earmark.clock import Clock
from earmark.errors import Unavailable
from earmark.memory.background.prefetch import Prefetch
from earmark.memory.background.steps import Commit
from earmark.memory.left.facts import language_model, ledger, neighbours, quotes
from earmark.memory.left.facts.claims import Claim, ClaimReader, Told
from earmark.memory.left.facts.claims.claim import TASTES
from earmark.memory.left.facts.ledger import Entry
from earmark.memory.left.facts.misdated import redated
from earmark.memory.left.facts.reading.reader import Reader
from earmark.memory.left.facts.statements import Action, EarlierTurn, Span, Statement, Utterance
from earmark.memory.left.facts.updates import Updater, rebooking
from earmark.memory.left.facts.updates.rebooking import NewTime
from earmark.memory.query import Query, Search, Timings
from earmark.memory.store import facts, speakers, turns
from earmark.memory.store.database import Database
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.models.structured import StructuredModel
from earmark.runtime import BackgroundThread

log = logging.getLogger(__name__)

STEP = "facts"

_EARLIER_TURNS = 4
_EARLIER_CHARACTERS = 600
_SIMILAR = 5


@dataclass(frozen=True)
class _Pair:
    entry: Entry
    fact: StoredFact
    arrived_late: bool
    """Whether the entry was said before the stored fact."""

    @property
    def in_order(self) -> tuple[Told, Told]:
        stored = Told(self.fact.text, Claim.model_validate(self.fact.claim))
        return (self.entry.told, stored) if self.arrived_late else (stored, self.entry.told)


@dataclass(frozen=True)
class Draft:
    """A turn's facts before they meet their neighbours."""

    utterance: Utterance
    entries: list[Entry]


@dataclass
class FactStep:
    db: Database
    search: Search
    background: BackgroundThread
    reader: Reader
    claims: ClaimReader
    updater: Updater
    model: StructuredModel | None
    clock: Clock
    drafts: Prefetch[Draft | None] | None = None

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit | None:
        if turn.role == "assistant":
            return await self.background.run(self._echoes, turn)
        english = profile.language.startswith("en")
        if not _is_identified(turn, profile) or not (english or self.model):
            return None
        if self.model is None:
            draft = await self.drafts.prepare(turn, profile) if self.drafts else None
            entries = await self.background.run(self._work_locally, turn, profile, draft)
        else:
            entries = await self._work_with(self.model, turn, profile, english)
        return partial(ledger.record, turn=turn, entries=entries) if entries else None

    def draft(self, turn: StoredTurn, profile: Profile) -> Draft | None:
        """Blocking. The part of the local work that can be done while the turn is still queued."""
        if turn.role == "assistant" or not _is_identified(turn, profile):
            return None
        return self._draft(self._utterance(turn), turn) if profile.language == "en" else None

    def _draft(self, utterance: Utterance, turn: StoredTurn) -> Draft:
        return Draft(utterance, self._entries(self.reader.read(utterance), turn, "local"))

    def _work_locally(
        self, turn: StoredTurn, profile: Profile, draft: Draft | None = None
    ) -> list[Entry]:
        utterance = self._utterance(turn)
        # The words that a pronoun was resolved by may have been erased meanwhile.
        if draft is None or draft.utterance != utterance:
            draft = self._draft(utterance, turn)
        entries = draft.entries
        pairs = self._pairs(entries, turn, profile)
        _apply(pairs, self._decide_locally(pairs), turn)
        moved = rebooking.new_time(utterance, self.reader.syntax)
        if moved is None or any(e.closes and moved.is_given_by(e.claim) for e in entries):
            return entries
        return self._rebooked(moved, entries, turn)

    def _rebooked(self, moved: NewTime, entries: list[Entry], turn: StoredTurn) -> list[Entry]:
        """The entries, with the plan that the new time belongs to said again in full."""
        with self.db.read() as conn:
            own = [t for t in turns.before(conn, turn, 2) if t.speaker == turn.speaker]
            just_said = facts.of_turn(conn, own[-1].key) if own else []
            topic = Claim(words=moved.topic, said_on=turn.at.date())
            near = neighbours.sharing_cues(conn, turn.user, turn.speaker, topic, turn.at)
        claims = [entry.claim for entry in entries]
        for fact in (f for f in near + just_said if f.valid_until is None and f.said_at <= turn.at):
            plan = Told(fact.text, Claim.model_validate(fact.claim))
            if moved.fits(plan.claim, fact in just_said, claims):
                anew = self._entries([moved.applied_to(plan)], turn, "local")
                for entry in anew:
                    entry.closes.append((fact, "UPDATE"))
                for entry in entries:
                    entry.closes = [closed for closed in entry.closes if closed[0] != fact]
                return [e for e in entries if not moved.is_given_by(e.claim)] + anew
        return entries

    async def _work_with(
        self, model: StructuredModel, turn: StoredTurn, profile: Profile, english: bool
    ) -> list[Entry]:
        run = self.background.run
        try:
            statements = await language_model.extract(
                model, await run(self._utterance, turn), english
            )
        except Unavailable as error:
            if not english:
                raise  # There is no local path to fall back on, so the job waits for another try.
            log.warning("Drawing facts with the local models. %s", error)
            return await run(self._work_locally, turn, profile)
        entries = await run(self._entries, statements, turn, "model")
        pairs = await run(self._pairs, entries, turn, profile)
        try:
            actions = (
                await language_model.decide(model, [p.in_order for p in pairs]) if pairs else []
            )
        except Unavailable as error:
            if not english:
                raise
            log.warning("Deciding updates with the local models. %s", error)
            actions = await run(self._decide_locally, pairs)
        _apply(pairs, actions, turn)
        return entries

    def _utterance(self, turn: StoredTurn) -> Utterance:
        with self.db.read() as conn:
            before = turns.before(conn, turn, _EARLIER_TURNS)
        earlier = [
            EarlierTurn(t.text[-_EARLIER_CHARACTERS:], t.speaker == turn.speaker) for t in before
        ]
        return Utterance(turn.text, turn.at.date(), earlier)

    def _entries(
        self, statements: list[Statement], turn: StoredTurn, written_by: str
    ) -> list[Entry]:
        entries: list[Entry] = []
        for statement in statements:
            if quotes.MARKER in statement.text:
                continue
            entry = Entry(statement, self.claims.read(statement, turn.at.date()), written_by)
            attribute = entry.claim.attribute
            idle = attribute == "chat" or (statement.verdict and attribute not in TASTES)
            if written_by == "local" and idle:
                continue
            # Of "I'm 34, no sorry, I'm 35" only the second was meant.
            for taken_back in [e for e in entries[-2:] if self._takes_back(entry, e)]:
                entries.remove(taken_back)
                spans = [*taken_back.statement.spans, *entry.statement.spans]
                entry.statement = replace(entry.statement, spans=spans)
            entries.append(entry)
        return entries

    def _takes_back(self, entry: Entry, earlier: Entry) -> bool:
        if entry.statement.text == earlier.statement.text:
            return True
        return (entry.statement.corrects or entry.statement.contrasts) and self.updater.decide(
            earlier.told, entry.told
        ) != "ADD"

    def _pairs(self, entries: list[Entry], turn: StoredTurn, profile: Profile) -> list[_Pair]:
        pairs = []
        for entry in entries:
            with self.db.read() as conn:
                near = neighbours.sharing_cues(conn, turn.user, turn.speaker, entry.claim, turn.at)
                known = [Claim.model_validate(fact.claim) for fact in near]
                claim = neighbours.identified(entry.claim, known + [e.claim for e in entries])
                if claim != entry.claim:
                    entry.claim = claim
                    near = neighbours.sharing_cues(conn, turn.user, turn.speaker, claim, turn.at)
            if entry.written_by == "model" or claim.signals_change or claim.ended:
                near += [fact for fact in self._similar(entry, turn, profile) if fact not in near]
            near = redated(near, turn.at, self.clock())
            pairs += [_Pair(entry, fact, turn.at < fact.said_at) for fact in near]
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
        return [self.updater.decide(*pair.in_order) for pair in pairs]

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


def _is_identified(turn: StoredTurn, profile: Profile) -> bool:
    return turn.speaker == speakers.DEFAULT or profile.names[turn.speaker] != turn.speaker


def _tie(tx: Connection, reply: StoredTurn, echoed: list[tuple[StoredFact, list[Span]]]) -> None:
    remaining = facts.by_keys(tx, [fact.key for fact, _ in echoed])
    for fact, spans in echoed:
        if fact.key in remaining:
            ledger.add_source(tx, fact, reply, facts.ECHOED, spans)


def _apply(pairs: list[_Pair], actions: list[Action], turn: StoredTurn) -> None:
    for pair, action in zip(pairs, actions, strict=True):
        entry, fact = pair.entry, pair.fact
        if action == "KEEP":
            entry.repeats = entry.repeats or fact
        elif action != "ADD":
            (entry.closed_by if fact.affirmed_at > turn.at else entry.closes).append((fact, action))
    for entry in (pair.entry for pair in pairs):
        # Turin in January is not confirmed by Turin in June if Oslo came between.
        if entry.repeats and any(f.said_at < entry.repeats.said_at for f, _ in entry.closed_by):
            entry.repeats = None
