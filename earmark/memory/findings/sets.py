"""Answers a question for a whole set: "what are all my medicines?", "how many grandchildren?"."""

from collections.abc import Sequence

from sqlalchemy import Connection

from earmark.language import grammar, lexicon, numbers
from earmark.language.phonetics import sound
from earmark.language.sentences import sentences
from earmark.memory.answering.excerpts import wants_several
from earmark.memory.answering.passages import statements
from earmark.memory.answering.people import Person, Reference
from earmark.memory.answering.question import Asked
from earmark.memory.answering.rewording import reword
from earmark.memory.findings.finding import Finding
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.graph import members, memberships, roles
from earmark.memory.left.graph.cache import UserGraph
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.members import Member, Whose
from earmark.memory.left.graph.memberships import asked_for
from earmark.memory.query import Hit, Query, as_hit
from earmark.memory.store import changes, facts, turns
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.store.users import Profile
from earmark.models.syntax import Syntax
from earmark.models.words import stem, stems
from earmark.text import bare_words, in_a_row

_NAMED = 15
# With more content words than this, a question is sure to have some condition.
_LONGEST_QUESTION = 4
_PLURALS = {
    "allergy": "allergies",
    "hobby": "hobbies",
    "child": "children",
    "grandchild": "grandchildren",
    "music": "kinds of music",
}


def named_by(question: Asked, query: Query, syntax: Syntax) -> str | None:
    """The kind or the role of which it may want every member."""
    narrowed = question.period or question.earlier or question.stems[_LONGEST_QUESTION:]
    if narrowed or query.speaker == UNKNOWN:
        return None
    return syntax.relations.set_asked_for([word.text for word in question.words])


def answer(
    question: Asked, query: Query, hits: Sequence[Hit], graph: EntityGraph, syntax: Syntax
) -> Finding | None:
    """None leaves the question to the memories that search found."""
    wanted = named_by(question, query, syntax)
    negated = not lexicon.NEGATIONS.isdisjoint(grammar.lowered(question.words))
    # "What did I tell you about Ana?" leaves only a name, of which the head knows nothing.
    named_only = len(question.words) == len(question.names) + question.words[0].text.istitle()
    if wanted is None or named_only or (negated and wanted != "allergy"):
        return None
    named = (roles.role_of(word.text) for word in question.words)
    if question.wants == "amount" and not (any(named) or asked_for(question.stems)):
        return None  # "How many ewes have I got?" counts no pets.
    # In "my daughter's children" she is a child herself.
    sorts = [r for r in question.references if roles.includes(wanted, r.person.role or "")]
    owners = [r for r in question.references if r.owns_next or r not in sorts]
    with graph.db.read() as conn, graph.cache.reading(conn, query.profile.user) as known:
        owner = _owner(question, owners)
        whose = _whose(known, owner[0] if owner else Person(query.speaker), query)
        if wanted == "pet":
            found = members.pets(known, whose)
            # One that is known only by its breed or its name may be of the species asked for.
            if sorts and all(roles.is_animal(each.role) for each in found):
                wanted = sorts[-1].person.role or wanted
                found = [each for each in found if roles.includes(wanted, each.role)]
        elif wanted in memberships.NAMED_BY:
            found = members.things(known, memberships.within(wanted), whose)
        else:
            found = members.people(known, wanted, whose)
        standing = _once_each(current(conn, query.profile, found))
        vital = wanted == "allergy" and whose == Whose(query.speaker)
        unsorted = _unsorted(conn, question, query, hits, standing) if vital else []
    # "What is my ramipril dose?" asks about one of them.
    if any(stems(member.name) <= set(question.stems) for member, _ in standing):
        return None
    # "I have five grandchildren" knows better than a count of those who were named.
    if not standing or _states_a_count(wanted, hits, len(standing)):
        return None
    names = [_with_its_number(_as_called(member, hit), hit) for member, hit in standing]
    if wanted in members.PLAIN_NOUNS:
        names = [
            n.lower() if n.lower() in h.memory.text else n
            for n, (_, h) in zip(names, standing, strict=True)
        ]
    uncounted = any(name[0].islower() and name.endswith("s") for name in names) and wanted == "pet"
    noun = _PLURALS.get(wanted, f"{wanted}s")
    theirs = f" for {owner[1]}" if owner and whose != Whose(query.speaker) else ""
    listed = in_a_row(names[:_NAMED] + [f"{len(names) - _NAMED} more"] * (len(names) > _NAMED))
    only = standing[0][1].memory
    if names[1:]:
        count = "these" if uncounted else numbers.in_words(len(names))
        said = f"I know of {count} {noun}{theirs}: {listed}."
    elif (only.kind, only.status) == ("fact", "current") and stems(only.text) & {*question.stems}:
        singular = question.wants == "thing" and not (wants_several(question) or unsorted)
        if singular and any(hit.memory.id == only.id for hit in hits):
            return None  # It is an ordinary question, and later words may bear on its answer.
        said = reword(only.text, standing[0][1], query, syntax)
    else:
        said = f"Of {noun}{theirs}, I know only of {listed}."
    said = " ".join([said, *(reword(hit.memory.text, hit, query, syntax) for hit in unsorted)])
    return Finding(said, [*(hit for _, hit in standing), *unsorted], route="set")


def _owner(question: Asked, people: Sequence[Reference]) -> tuple[Person, str] | None:
    """Whose set it is, and what to call them."""
    words = {each: question.words[each.last].text.lower() for each in people}
    others = [e for e, word in words.items() if word != "me" and not asked_for(stems(word))]
    for each in others[-1:]:
        said = question.words[each.last].text
        return each.person, f"your {said}" if roles.role_of(
            said
        ) and said.islower() else said.title()
    return next(((Person(name=sound(name)), name) for name in question.names), None)


def _unsorted(
    conn: Connection,
    question: Asked,
    query: Query,
    hits: Sequence[Hit],
    standing: Sequence[tuple[Member, Hit]],
) -> list[Hit]:
    """The speaker's words that tell of an allergy and gave no member. None may go unsaid."""
    told = [
        hit
        for hit in hits
        if (hit.speaker, hit.memory.status) == (query.speaker, "current")
        and stems(hit.memory.text) & memberships.NAMED_BY["allergy"]
        and not any(each.asks for each in sentences(hit.memory.text))
        and not any(member.name.lower() in hit.memory.text.lower() for member, _ in standing)
    ]
    stated = facts.by_keys(conn, [hit.key for hit in told if hit.memory.kind == "fact"])

    def is_own(hit: Hit) -> bool:
        if hit.memory.kind == "episode":
            clauses = statements(hit, question.cast, {}).clauses
            holders = (c.holder for c in clauses if c.stems & memberships.NAMED_BY["allergy"])
            own = any(holder is None or holder.speaker == query.speaker for holder in holders)
            return own and not facts.of_turn(conn, hit.key)
        claim = Claim.model_validate(stated[hit.key].claim)
        return not (claim.role or claim.name or claim.stopped)

    return [hit for hit in told if hit.memory.kind == "episode" or hit.key in stated if is_own(hit)]


def current(
    conn: Connection, profile: Profile, found: Sequence[Member]
) -> list[tuple[Member, Hit]]:
    """Those that no later fact has replaced, each with its memory."""
    keys = {
        k: [m.memory[1] for m in found if m.memory[0] == k] for k in (changes.FACT, changes.TURN)
    }
    said = turns.by_keys(conn, keys[changes.TURN])
    stated = facts.by_keys(conn, keys[changes.FACT])
    shown = facts.memories(conn, stated.values(), profile.names)
    hits = {(changes.FACT, key): Hit(shown[key], key, f.speaker, 1) for key, f in stated.items()}
    hits |= {(changes.TURN, key): as_hit(turn, profile) for key, turn in said.items()}
    outdated = facts.outdated_spans(conn, said)
    corrected = facts.corrected_turns(conn, [*said, *(fact.turn for fact in stated.values())])

    def stands(member: Member) -> bool:
        kind, key = member.memory
        if kind == changes.FACT:
            fact = stated[key]
            return fact.status == "current" or (
                fact.turn not in corrected and _outlives(member, fact)
            )
        first = member.name.split()[0].lower()
        if not any(first in said[key].text[a:b].lower() for a, b in outdated.get(key, ())):
            return True
        drawn = [fact for fact in facts.of_turn(conn, key) if first in fact.text.lower()]
        outlived = bool(drawn) and all(_outlives(member, fact) for fact in drawn)
        return outlived and key not in corrected

    return [(each, hits[each.memory]) for each in found if each.memory in hits and stands(each)]


def _outlives(member: Member, fact: StoredFact) -> bool:
    """A son who has moved is still a son, and a new dose of one medicine ends no other."""
    if member.role and not roles.is_animal(member.role):
        return not Claim.model_validate(fact.claim).introduces
    return member.lasts


def _whose(graph: UserGraph, person: Person, query: Query) -> Whose:
    if person.speaker:
        return Whose(person.speaker)
    speaker = (person.owner and person.owner.speaker) or query.speaker
    named = graph.network.by_term.get(("name", person.name or ""), ())
    groups = [graph.identities.same(key) for key in named]
    if not groups and person.role:
        groups = [member.entities for member in members.people(graph, person.role, Whose(speaker))]
    called = members.as_owner(graph, groups[0], speaker).called if len(groups) == 1 else ()
    return Whose(speaker, frozenset(filter(None, [*called, person.name or person.role])))


def _states_a_count(wanted: str, hits: Sequence[Hit], count: int) -> bool:
    for hit in (hit for hit in hits if hit.memory.status == "current"):
        said = grammar.spoken_words(numbers.in_digits(hit.memory.text))
        for at, each in enumerate(said):
            alike = wanted in asked_for([stem(each.text)])
            alike |= roles.includes(wanted, roles.role_of(each.text) or "")
            if alike and any(
                before.text.isdecimal() and int(before.text) > count for before in said[:at][-2:]
            ):
                return True
    return False


def _once_each(standing: list[tuple[Member, Hit]]) -> list[tuple[Member, Hit]]:
    """A turn and its fact may mark one thing differently: "good curry" and "curry"."""

    def repeats(member: Member, hit: Hit) -> bool:
        return any(
            stems(other.name) < stems(member.name)
            and theirs.memory.turn_ids[0] == hit.memory.turn_ids[0]
            and theirs.memory.kind != hit.memory.kind
            for other, theirs in standing
        )

    return [each for each in standing if not repeats(*each)]


def _as_called(member: Member, hit: Hit) -> str:
    """A tortoise is stored as a turtle."""
    said = (word for word in bare_words(hit.memory.text) if not roles.is_plural(word))
    own = next((word for word in said if roles.role_of(word) == member.role), member.role)
    return member.name.replace(f" the {member.role}", f" the {own}") if own else member.name


def _with_its_number(name: str, hit: Hit) -> str:
    """ "Three goldfish"."""
    before = hit.memory.text.partition(f" {name}")[0].rpartition(" ")[2] if name.islower() else ""
    counted = f" {name}" in hit.memory.text and before.isalpha() and numbers.is_number(before)
    return f"{before} {name}" if counted else name
