"""Consolidation: only a feeling that recurs across conversations and targets becomes a trait."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from sqlalchemy import Connection

from earmark.errors import Unavailable
from earmark.memory.background.steps import Commit
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.right import language_model
from earmark.memory.right.emotions import KINDS
from earmark.memory.right.nodes import Same, about, under_one_name
from earmark.memory.right.sameness import head
from earmark.memory.store import feelings
from earmark.memory.store.database import Database
from earmark.memory.store.feelings import StoredFeeling
from earmark.memory.store.tables.persona import feelings as table
from earmark.memory.store.users import Profile
from earmark.models.structured import StructuredModel

log = logging.getLogger(__name__)

STEP = "traits"

_WINDOW = timedelta(days=180)
"""Before a speaker's latest feeling. A trait that stops showing fades."""
_TURNS, _TARGETS, _DAYS, _CONVERSATIONS = 3, 2, 2, 3
_SHARE = 0.2
"""Of the conversations that show any feeling: whoever talks for long enough feels everything."""


def recurs(evidence: Sequence[StoredFeeling]) -> bool:
    """A mood has no target, so in each conversation it counts as another."""
    conversations = len({feeling.session for feeling in evidence})
    days = len({feeling.at.date() for feeling in evidence})
    return (
        len({feeling.turn for feeling in evidence}) >= _TURNS
        and len({about(feeling) or feeling.session for feeling in evidence}) >= _TARGETS
        and len({head(f.target or "") or f.session for f in evidence}) >= _TARGETS
        and (conversations >= _CONVERSATIONS or (conversations > 1 and days >= _DAYS))
    )


def patterns(felt: Sequence[StoredFeeling]) -> list[tuple[str, list[StoredFeeling]]]:
    """Each speaker's traits, with their evidence. `felt` is oldest first."""
    newest = {feeling.speaker: feeling.at for feeling in felt}
    conversations: dict[str, set[str]] = defaultdict(set)
    groups: dict[tuple[str, str], list[StoredFeeling]] = defaultdict(list)
    for feeling in felt:
        if newest[feeling.speaker] - feeling.at <= _WINDOW:
            conversations[feeling.speaker].add(feeling.session)
            if trait := KINDS[feeling.emotion].trait:
                groups[feeling.speaker, trait].append(feeling)
    return [
        (trait, evidence)
        for (speaker, trait), evidence in groups.items()
        if recurs(evidence)
        and len({f.session for f in evidence}) >= _SHARE * len(conversations[speaker])
    ]


def shaken(
    conn: Connection, user: str, gone: Collection[StoredFeeling], same: Same
) -> dict[tuple[str, str], list[StoredFeeling]]:
    """The evidence that is left of each speaker's trait that loses these feelings."""
    left: dict[tuple[str, str], list[StoredFeeling]] = {
        (feeling.speaker, feeling.trait): [] for feeling in gone if feeling.trait
    }
    keys, worded = {feeling.key for feeling in gone}, table.c.trait.in_({t for _, t in left})
    for feeling in under_one_name(feelings.where(conn, user, worded) if left else [], same):
        if feeling.key not in keys:
            left.get((feeling.speaker, feeling.trait or ""), []).append(feeling)
    return left


def reconsider(tx: Connection, user: str, gone: Collection[StoredFeeling], same: Same) -> None:
    """A trait may now lack evidence, and a model's wording of it may tell of what has gone."""
    for (_, wording), evidence in shaken(tx, user, gone, same).items():
        plain = KINDS[evidence[0].emotion].trait if recurs(evidence) else None
        if plain != wording:
            feelings.change(tx, user, evidence, trait=plain)


@dataclass
class TraitStep:
    db: Database
    entities: EntityGraph
    model: StructuredModel | None

    async def prepare(self, session: str, profile: Profile) -> Commit | None:
        if not profile.emotion:
            return None
        felt = await asyncio.to_thread(self._read, profile.user)
        wanted: dict[int, str] = {}
        for trait, evidence in await asyncio.to_thread(patterns, felt):
            wording = await self._wording(trait, evidence)
            wanted |= {feeling.key: wording for feeling in evidence}
        if all(feeling.trait == wanted.get(feeling.key) for feeling in felt):
            return None
        return partial(_record, user=profile.user, wanted=wanted)

    def _read(self, user: str) -> list[StoredFeeling]:
        with self.db.read() as conn:
            felt = feelings.where(conn, user)
        with self.entities.reading(user) as left:
            return under_one_name(felt, left.identities.same)

    async def _wording(self, plain: str, evidence: list[StoredFeeling]) -> str:
        """A model puts a trait more exactly. It is asked only when there is new evidence."""
        known = {feeling.trait for feeling in evidence}
        if len(known) == 1 and (wording := known.pop()):
            return wording
        if self.model is None:
            return plain
        try:
            return await language_model.describe(self.model, plain, evidence)
        except Unavailable as error:
            log.warning("Wording a trait without the language model. %s", error)
            return plain


def _record(tx: Connection, user: str, wanted: dict[int, str]) -> None:
    felt = feelings.where(tx, user)
    if not wanted.keys() <= {feeling.key for feeling in felt}:
        return  # Evidence was erased meanwhile. The next close starts from what is left.
    for feeling in felt:
        if feeling.trait != wanted.get(feeling.key):
            feelings.change(tx, user, [feeling], trait=wanted.get(feeling.key))
