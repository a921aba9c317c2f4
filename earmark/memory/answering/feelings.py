"""Words for the feelings and traits that a question asks about."""

from datetime import timedelta

from earmark.memory.query import Query
from earmark.memory.right import descriptions
from earmark.memory.right.emotions import KINDS
from earmark.memory.right.nodes import Node
from earmark.memory.right.questions import FeelingQuestion
from earmark.memory.right.search import Meaning
from earmark.memory.store import feelings
from earmark.memory.store.database import Database
from earmark.memory.store.feelings import StoredFeeling
from earmark.memory.store.tables import core
from earmark.text import sentence_case

_LATELY = timedelta(days=14)
_MOODS_TOLD = 3


def answer(db: Database, query: Query, meaning: Meaning) -> str:
    """Empty unless it asks about feelings, and the right brain holds the answer."""
    asked = meaning.asked
    if asked is None:
        return ""
    name = None if asked.speaker == query.speaker else query.profile.names[asked.speaker]
    if asked.general and not (asked.words or asked.emotions or asked.character):
        return _lately(db, query, asked.speaker, name)
    return " ".join(_told(each.node, asked, name) for each in meaning.answers)


def _lately(db: Database, query: Query, speaker: str, name: str | None) -> str:
    recent = core.turns.c.at.between(query.at - _LATELY, query.at)
    with db.read() as conn:
        felt = feelings.where(conn, query.profile.user, recent, core.turns.c.speaker == speaker)
    aimed = {feeling.emotion for feeling in felt if feeling.target}
    felt = [feeling for feeling in felt if feeling.target or feeling.emotion not in aimed]
    moods = [descriptions.mood(feeling, "their" if name else "your") for feeling in felt[::-1]]
    told = list(dict.fromkeys(filter(None, moods)))[:_MOODS_TOLD]
    who = f"{name} has" if name else "you've"
    return f"Lately {who} felt {descriptions.listed(told)}." if told else ""


def _told(node: Node, asked: FeelingQuestion, name: str | None) -> str:
    if trait := node.subject.trait:
        tends = trait[0].lower() + trait[1:]
        return f"{name} {tends}." if name else f"You {tends.replace('tends', 'tend', 1)}."
    latest, who = node.latest, name or "You"
    verb = descriptions.feels(latest.emotion) if name else KINDS[latest.emotion].toward
    now = f"{verb} {_target(latest, name)}"
    if node.before and asked.past:
        then = f"{KINDS[node.before.emotion].toward} {_target(node.before, name)}"
        return f"{who} used to {then}. Now {name or 'you'} {now}."
    if asked.why:
        cause = next((f.cause for f in reversed(node.evidence) if f.cause), latest.quote)
        return f'{who} {now}. {who} said: "{sentence_case(cause)}."'
    return f"{who} {now}."


def _target(feeling: StoredFeeling, name: str | None) -> str:
    return descriptions.owned(feeling.target or "", "their" if name else "your")
