"""What follows when a fact is put right: its entities and feelings change with it.

Only those of the turns that stated the fact change, so the rest of their history stays.
"""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from difflib import SequenceMatcher
from functools import partial

from sqlalchemy import Connection, insert, select

from earmark.memory.left.graph import links
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.step import EntityStep
from earmark.memory.right import step, traits
from earmark.memory.right.attribution import Attribution, Attributor
from earmark.memory.right.emotions import KINDS
from earmark.memory.right.nodes import content
from earmark.memory.store import changes, feelings, turns, users
from earmark.memory.store.database import Database
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.feelings import StoredFeeling
from earmark.memory.store.tables.facts import fact_sources
from earmark.memory.store.tables.graph import links as link_table
from earmark.memory.store.tables.persona import feelings as feeling_table
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Defaults
from earmark.memory.voices.merging import is_identified


@dataclass(frozen=True)
class Corrections:
    db: Database
    defaults: Defaults
    graph: EntityGraph
    entities: EntityStep
    attributor: Attributor

    def prepare(self, before: StoredFact, after: StoredFact) -> Callable[[Connection], None]:
        """Blocking. The models run here, outside the transaction."""
        with self.db.read() as conn:
            profile = users.profile(conn, after.user, self.defaults)
            turn = turns.by_keys(conn, [after.turn])[after.turn]
        reads = profile.emotion and profile.language == "en"
        reads = reads and is_identified(profile.names, turn.speaker)
        felt = self.attributor.read(replace(turn, text=after.text), []) if reads else []
        return partial(self._follow, before=before, after=after, felt=felt)

    def _follow(
        self, tx: Connection, before: StoredFact, after: StoredFact, felt: list[Attribution]
    ) -> None:
        user, lost = after.user, content(before.text) - content(after.text)
        sources = tx.execute(select(fact_sources).filter_by(fact=after.key)).all()
        said = turns.by_keys(tx, (source.turn for source in sources))
        stated = [before.text, *(said[s.turn].text[a:b] for s in sources for a, b in s.spans)]
        near = feeling_table.c.turn.in_(said) | feeling_table.c.antecedent.in_(said)
        earlier = feelings.where(tx, user, near)

        self.entities.relink(tx, after)
        links.remove(tx, user, _mistaken_links(tx, list(said), lost))

        if not users.profile(tx, user, self.defaults).emotion:
            return
        own = [f for f in earlier if f.turn in said and any(_share(f.quote, s) for s in stated)]
        for feeling in earlier:
            mistaken = lost & content(f"{feeling.target or ''} {feeling.cause or ''}")
            if feeling in own and felt:
                self._set(tx, user, feeling, _closest(felt, feeling))
            elif feeling in own and lost & content(feeling.quote):
                self._set(tx, user, feeling, _reworded(feeling, before.text, after.text, lost))
            elif mistaken:
                anew = _reworded(feeling, before.text, after.text, lost, requote=False)
                self._set(tx, user, feeling, anew)
        if felt and not own:
            turn = said[after.turn]
            rows = [{"user": user, "turn": turn.key, **step.row(tx, turn, each)} for each in felt]
            tx.execute(insert(feeling_table), rows)
            changes.record(tx, user, feelings.CHANGE, [turn.key])

    def _set(
        self, tx: Connection, user: str, feeling: StoredFeeling, anew: Attribution | None
    ) -> None:
        """It keeps its id, and its place in its node's history."""
        if anew is None:
            feelings.remove(tx, user, [feeling])
        else:
            turn: StoredTurn = turns.by_keys(tx, [feeling.turn])[feeling.turn]
            columns = step.row(tx, turn, anew) | {"id": feeling.id}
            if KINDS[anew.emotion].trait == KINDS[feeling.emotion].trait:
                feelings.change(tx, user, [feeling], **columns)
                return
            feelings.change(tx, user, [feeling], **columns, trait=None)
        if feeling.trait:
            traits.reconsider(tx, user, [feeling], self.graph.sameness(user))


def _mistaken_links(conn: Connection, said: list[int], lost: frozenset[str]) -> list[int]:
    """Those of the episodes that name what the fact no longer says, and no other fact does."""
    rows = conn.execute(select(link_table).where(link_table.c.turn.in_(said))).all()
    stated = {row.entity for row in rows if row.fact}
    return [r.key for r in rows if r.entity not in stated and lost & content(r.text or "")]


def _share(quote: str, stated: str) -> bool:
    one, other = content(quote), content(stated)
    return bool(one and other) and (one <= other or other <= one)


def _closest(felt: list[Attribution], feeling: StoredFeeling) -> Attribution:
    target = content(feeling.target or "")
    return max(felt, key=lambda each: len(content(each.target or "") & target))


def _reworded(
    feeling: StoredFeeling, old: str, new: str, lost: frozenset[str], *, requote: bool = True
) -> Attribution | None:
    """The same feeling about what the fact now names. None if the feeling was the mistake."""
    before, after = old.rstrip(".").split(), new.rstrip(".").split()
    target, quote = feeling.target or "", feeling.quote
    for change, a, b, c, d in SequenceMatcher(None, before, after).get_opcodes():
        if change == "replace" and (mistake := " ".join(before[a:b])) in target:
            target, quote = (t.replace(mistake, " ".join(after[c:d])) for t in (target, quote))
    if lost & content(f"{target} {quote if requote else ''}"):
        return None
    cause = None if lost & content(feeling.cause or "") else feeling.cause
    kept = Attribution(
        **{field.name: getattr(feeling, field.name) for field in fields(Attribution)}
    )
    return replace(kept, target=target or None, quote=quote, cause=cause)
