"""The background step that links a turn and its facts to entities and schemas."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from earmark.language.grammar import Words
from earmark.language.sentences import sentences
from earmark.memory.background.steps import Commit
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.facts.quotes import MARKER
from earmark.memory.left.graph import links, roles
from earmark.memory.left.graph.links import Linked
from earmark.memory.left.graph.memberships import sorted_into_kinds
from earmark.memory.left.graph.mentions import YOUNG, Mention, capitalised_names, mentions
from earmark.memory.left.graph.presets import Presets
from earmark.memory.left.search.words import normalized
from earmark.memory.store import facts, users
from earmark.memory.store.database import Database
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Defaults, Profile
from earmark.models.syntax import Syntax
from earmark.models.words import split_words
from earmark.runtime import BackgroundThread

STEP = "entities"

# Bounds on the work and the edges of one very long turn. Its facts are linked in full.
_MAX_CHARACTERS = 2000
_MAX_MENTIONS = 24


@dataclass
class EntityStep:
    db: Database
    defaults: Defaults
    background: BackgroundThread
    syntax: Syntax
    presets: Presets

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit | None:
        # A reply only repeats what memory holds, and would keep an erased name alive.
        if turn.role == "assistant":
            return None
        drawn, linked = await self.background.run(self._read, turn, profile)

        def commit(tx: Connection) -> None:
            # A fact that was reworded meanwhile has been linked anew by `relink`.
            now = facts.by_keys(tx, drawn)
            unchanged = {key for key in now if now[key].text == drawn[key]}
            kept = [memory for memory in linked if memory.fact in (None, *unchanged)]
            links.replace(tx, turn.user, turn.key, kept)

        return commit

    def relink(self, tx: Connection, fact: StoredFact) -> None:
        """After a fact was reworded."""
        linked = self._of_fact(fact, users.profile(tx, fact.user, self.defaults))
        links.replace(tx, fact.user, fact.turn, [linked])

    def _read(self, turn: StoredTurn, profile: Profile) -> tuple[dict[int, str], list[Linked]]:
        with self.db.read() as conn:
            drawn = facts.of_turn(conn, turn.key)
        linked = [self._of_fact(fact, profile) for fact in drawn]
        texts = {fact.key: fact.text for fact in drawn}
        if len(drawn) == 1 and drawn[0].text.rstrip(".") == turn.text.rstrip("."):
            said = list(linked[0].mentions)
        else:
            said = self._mentions(turn.text.replace(MARKER, "."), turn.speaker, profile)
        if any(fact.claim.get("listed") for fact in drawn):
            # Aspirin on the shopping list is not a medicine that anyone takes.
            said = [replace(mention, membership=None) for mention in said]
        if not drawn:
            return texts, [Linked(None, said, self.presets.of(normalized(turn.text)))]
        linked = [_as_in_its_turn(each, texts[each.fact or 0], said) for each in linked]
        # Who is whose sister is left to any fact that says so, since a fact can be corrected.
        told = {m.term for fact in linked for m in fact.mentions if m.form == "name" and m.role}
        said = [
            replace(m, role=None)
            if m.form == "name" and m.term in told and not m.is_nickname
            else m
            for m in said
        ]
        presets = list(dict.fromkeys(name for fact in linked for name in fact.presets))
        return texts, [Linked(None, said, presets), *linked]

    def _of_fact(self, fact: StoredFact, profile: Profile) -> Linked:
        found = self._mentions(fact.text, fact.speaker, profile)
        if fact.claim.get("listed"):
            found = [replace(mention, membership=None) for mention in found]
        elif Claim.model_validate(fact.claim).stopped:
            found = _with_an_end(found)
        return Linked(fact.key, found, self.presets.of(normalized(fact.text)))

    def _mentions(self, text: str, speaker: str, profile: Profile) -> list[Mention]:
        text = text[:_MAX_CHARACTERS]
        if profile.language != "en":
            return capitalised_names(text, profile.language)[:_MAX_MENTIONS]
        # The parser and the heads read a sentence better with its full stop, which a fact lacks.
        text += "." * text[-1:].isalnum()
        words = self.syntax.parse(text)
        tags = self.syntax.relations.tags([word.text for word in words])
        found = sorted_into_kinds(mentions(words, tags, speaker, profile.names), words, tags)
        asking = [each.words for each in sentences(text) if each.asks]
        found = [_only_named(m) if _is_among(m, asking) else m for m in found]
        return sorted(found, key=lambda each: not (each.membership or each.role))[:_MAX_MENTIONS]


def _with_an_end(found: list[Mention]) -> list[Mention]:
    """Of a fact that says that something is over. With two members, it may be either."""
    members = [m for m in found if m.membership and m.membership.member_of == "medicine"]
    return [
        replace(m, membership=m.membership._replace(holds=False))
        if m.membership and members == [m]
        else m
        for m in found
    ]


def _is_among(mention: Mention, stretches: Sequence[Words]) -> bool:
    head = mention.head
    return any(head and words[0].start <= head.start <= words[-1].start for words in stretches)


def _only_named(mention: Mention) -> Mention:
    """A question puts nothing in a set, and gives a role only to a name that stands beside it."""
    apposed = mention.form != "name" or (mention.head and mention.head.dep == "appos")
    return replace(mention, membership=None, role=mention.role if apposed else None)


def _as_in_its_turn(fact: Linked, text: str, said: Sequence[Mention]) -> Linked:
    """Cut out of its turn, a fact may be read otherwise. The reading with more context holds."""
    words = [word.text.lower() for word in split_words(text)]
    named = {YOUNG.get(word) or roles.role_of(word) for word in words}
    has_roles = any(m.form == "name" and m.role for m in fact.mentions)
    in_turn = {(m.form, m.term): m for m in said}

    def read(own: Mention) -> Mention:
        there = in_turn.get((own.form, own.term), own)
        if there.role and not has_roles and roles.noun(there.role.term) in named:
            return there
        here, wider = own.membership, there.membership
        disputed = here and wider and wider.member_of not in (None, here.member_of)
        return replace(own, membership=wider) if disputed else own

    return replace(fact, mentions=[read(mention) for mention in fact.mentions])
