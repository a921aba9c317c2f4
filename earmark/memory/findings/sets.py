"""Answers a question for a whole set: "what are all my medicines?", "how many grandchildren?"."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection

from earmark.language import grammar, lexicon, numbers
from earmark.language.sentences import sentences
from earmark.memory.answering.people import Person
from earmark.memory.answering.question import Asked
from earmark.memory.answering.rewording import reword
from earmark.memory.findings.finding import Finding
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.graph import members, memberships, roles
from earmark.memory.left.graph.cache import UserGraph
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.members import Member, Whose
from earmark.memory.query import Hit, Query, as_hit
from earmark.memory.store import changes, facts, turns
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.store.users import Profile
from earmark.models.syntax import Syntax
from earmark.models.words import Piece, stem, stems
from earmark.text import in_a_row

_NAMED = 15
# Words that ask for a whole set, and those that narrow it no further.
_WHOLE = stems("all every list")
_IDLE = _WHOLE | stems(
    "current moment present right name know tell say give run go altogether total own keep regular "
    "various different main"
)


@dataclass(frozen=True)
class _Sort:
    plural: str
    verbs: frozenset[str] = frozenset()
    """What one does with any member."""


_SORTS = {
    "medicine": _Sort("medicines", stems("take prescribe use suppose")),
    "allergy": _Sort("allergies"),
    "condition": _Sort("conditions", stems("health medical suffer")),
    "pet": _Sort("pets"),
    "language": _Sort("languages", stems("speak learn")),
    "instrument": _Sort("instruments", stems("play musical")),
    "hobby": _Sort("hobbies", stems("enjoy like")),
    "sport": _Sort("sports", stems("play like enjoy")),
    "game": _Sort("games", stems("play")),
    "trip": _Sort("trips", stems("visit travel see")),
    "plant": _Sort("plants", stems("grow")),
    "vehicle": _Sort("vehicles", stems("drive")),
    "book": _Sort("books", stems("read")),
    "film": _Sort("films", stems("see watch")),
}
# These name a set even in the singular.
_UNCOUNTED = stems("medication medicine allergic fun abroad")


def answer(
    question: Asked, query: Query, hits: Sequence[Hit], graph: EntityGraph, syntax: Syntax
) -> Finding | None:
    """None leaves the question to the memories that search found."""
    lower = grammar.lowered(question.words)
    narrowed = question.period or question.past or lexicon.NEGATIONS.intersection(lower)
    if narrowed or question.wants in ("time", "reason", "job", "list") or query.speaker == UNKNOWN:
        return None
    word = next((each for each in question.words if _names_a_set(each, lower)), None)
    if word is None and lower[:1] == ["what"] and "taking" in lower:
        word = Piece("medicines", 0, 0)
    if word is None or (question.wants == "yesno" and not {"any", "anything"} & {*lower}):
        return None
    kinds = memberships.asked_for([stem(word.text)])
    kind = next((kind for kind in _SORTS if stem(word.text) in memberships.NAMED_BY[kind]), None)
    role = roles.role_of(word.text)
    idle = _IDLE | {stem(word.text)} | (_SORTS[kind].verbs if kind else set())
    elsewhere = question.wants == "place" and kind != "trip"
    measured = question.wants == "amount" and "many" not in lower
    if (
        not {stem(each.partition("-")[0]) if "-" in each else each for each in question.stems}
        <= idle
        or elsewhere
        or measured
        or not (kind or role)
    ):
        return None
    named = [r.person for r in question.references if question.words[r.last] is not word]
    with graph.db.read() as conn, graph.cache.reading(conn, query.profile.user) as known:
        whose = _whose(known, named[-1] if named else Person(query.speaker), query)
        if kind == "pet":
            found = members.pets(known, whose)
        elif kind:
            found = members.things(known, kinds, whose)
        else:
            found = members.people(known, role or "", whose)
            found = [
                m for m in found if not (roles.is_animal(m.role) and members.has_ended(known, m))
            ]
        standing = current(conn, query.profile, found)
        vital = kind == "allergy" and whose == Whose(query.speaker)
        unsorted = _unsorted(conn, query, hits, standing) if vital else []
    # "I have five grandchildren" knows better than a count of those who were named.
    if not standing or _states_a_count(word, hits, len(standing)):
        return None
    names = [_with_its_number(member.name, hit) for member, hit in standing]
    if kind in members.PLAIN_NOUNS:
        names = [
            n.lower() if n.lower() in h.memory.text else n
            for n, (_, h) in zip(names, standing, strict=True)
        ]
    uncounted = any(name[0].islower() and name.endswith("s") for name in names) and kind == "pet"
    noun = _SORTS[kind].plural if kind else word.text.lower()
    theirs = "" if whose == Whose(query.speaker) else f" for {_name(question, word)}"
    listed = in_a_row(names[:_NAMED] + [f"{len(names) - _NAMED} more"] * (len(names) > _NAMED))
    if names[1:]:
        count = "these" if uncounted else numbers.in_words(len(names))
        said = f"I know of {count} {noun}{theirs}: {listed}."
    elif (only := standing[0][1]).memory.kind == "fact" and stem(word.text) in stems(
        only.memory.text
    ):
        said = reword(only.memory.text, only, query, syntax)
    else:
        said = f"Of {noun}{theirs}, I know only of {listed}."
    said = " ".join([said, *(reword(hit.memory.text, hit, query, syntax) for hit in unsorted)])
    return Finding(said, [*(hit for _, hit in standing), *unsorted], route="set")


def _unsorted(
    conn: Connection, query: Query, hits: Sequence[Hit], standing: Sequence[tuple[Member, Hit]]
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
            return not facts.of_turn(conn, hit.key)
        claim = Claim.model_validate(stated[hit.key].claim)
        return not (claim.role or claim.name or claim.stopped)

    return [hit for hit in told if hit.memory.kind == "episode" or hit.key in stated if is_own(hit)]


def current(
    conn: Connection, profile: Profile, found: Sequence[Member]
) -> list[tuple[Member, Hit]]:
    """Those whose memory has not been superseded, each with that memory."""
    keys = {
        k: [m.memory[1] for m in found if m.memory[0] == k] for k in (changes.FACT, changes.TURN)
    }
    stated = [f for f in facts.by_keys(conn, keys[changes.FACT]).values() if f.status == "current"]
    shown = facts.memories(conn, stated, profile.names)
    hits = {(changes.FACT, f.key): Hit(shown[f.key], f.key, f.speaker, 1) for f in stated}
    said = turns.by_keys(conn, keys[changes.TURN])
    outdated = facts.outdated_spans(conn, said)
    hits |= {(changes.TURN, key): as_hit(turn, profile) for key, turn in said.items()}

    def stands(member: Member) -> bool:
        kind, key = member.memory
        spans = outdated.get(key, ()) if kind == changes.TURN else ()
        first = member.name.split()[0].lower()
        return member.memory in hits and not any(
            first in said[key].text[a:b].lower() for a, b in spans
        )

    return [(member, hits[member.memory]) for member in found if stands(member)]


def _names_a_set(word: Piece, lower: list[str]) -> bool:
    text = word.text.lower()
    if not (roles.role_of(text) or memberships.asked_for([stem(text)])):
        return False
    owns = lower[lower.index(text) + 1 :][:1] == ["'s"]
    plural = text.endswith("children") or (text.endswith("s") and not text.endswith("ss"))
    return not owns and (plural or stem(text) in _UNCOUNTED)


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


def _name(question: Asked, word: Piece) -> str:
    last = [r for r in question.references if question.words[r.last] is not word][-1]
    said = question.words[last.last].text
    return said if said.istitle() else f"your {said}" if roles.role_of(said) else said.title()


def _states_a_count(word: Piece, hits: Sequence[Hit], count: int) -> bool:
    for hit in (hit for hit in hits if hit.memory.status == "current"):
        said = grammar.spoken_words(numbers.in_digits(hit.memory.text))
        for at, each in enumerate(said):
            alike = roles.role_of(each.text) or stem(each.text)
            if alike == (roles.role_of(word.text) or stem(word.text)) and any(
                before.text.isdecimal() and int(before.text) > count for before in said[:at][-2:]
            ):
                return True
    return False


def _with_its_number(name: str, hit: Hit) -> str:
    """ "Three goldfish"."""
    before = hit.memory.text.partition(f" {name}")[0].rpartition(" ")[2] if name.islower() else ""
    counted = f" {name}" in hit.memory.text and before.isalpha() and numbers.is_number(before)
    return f"{before} {name}" if counted else name
