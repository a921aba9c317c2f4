"""The people, places and things that a parsed text mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from earmark.language.lexicon import EMPTY, FIRST_PERSON
from earmark.language.phonetics import sound
from earmark.memory.left.graph import roles
from earmark.memory.left.search.words import content_words
from earmark.memory.store.speakers import Names
from earmark.models.relations import Tag
from earmark.models.syntax import Word
from earmark.models.words import stems

Form = Literal["name", "role", "thing"]

NICKNAME = "="
"""Starts the term of a role that only says that two names are one person's. The other name
follows, or nothing if they are the speaker's."""

_WHERE = frozenset({"in", "at", "to", "from", "near", "into", "around", "outside", "on"})
_GOING = stems("go move fly drive travel live stay be come return relocate")
TITLES = frozenset({"dr", "mr", "mrs", "ms", "miss", "prof", "professor", "doctor"})
_MEETING = stems("meet see call ring phone text tell ask visit marry date miss thank invite help")
_NAMING = stems("call name")
_PAIRING = stems("marry engaged date")
YOUNG = {"boy": "son", "girl": "daughter", "eldest": "child", "youngest": "child"}
_VAGUE = EMPTY | stems("name people person day week month year moment today part couple type photo")
# Units count something else, and would tie together every price or every dose.
_VAGUE |= stems(
    "euro pound dollar cent quid buck grand percent kilo kg gram milligram mg litre liter mile "
    "kilometre km metre meter inch degree hour minute second night morning afternoon evening "
    "weekend number level size half quarter dozen hundred thousand million pair piece bunch load"
)
_NOT_SPOKEN_OF = ("intj", "npadvmod", "reparandum", "edit", "compound")
_MAX_WORDS = 3
# The chance of no role at which the head overrules the grammar.
_RULED_OUT = 0.95


@dataclass(frozen=True)
class Role:
    term: str
    """Such as "older sister", "sister/dog" for a sister's dog, or "sister+" for several."""
    speaker: str | None
    """The speaker that the chain starts from. None when it starts from a name."""


class Membership(NamedTuple):
    """A mention's place in one of somebody's sets."""

    member_of: str | None
    """Such as "medicine". None where only an ending is plain: "Biscuit died"."""
    holds: bool
    holder: str | None
    """A role or the sound of a name. None for the speaker."""


@dataclass(frozen=True)
class Mention:
    form: Form
    term: str
    text: str
    kind: str
    role: Role | None = None
    """What a role entity is, or what a name is said to be."""
    head: Word | None = field(default=None, compare=False)
    membership: Membership | None = None

    @property
    def is_nickname(self) -> bool:
        """Another name for someone who was named before it."""
        return self.role is not None and self.role.term[:1] == NICKNAME and not self.role.speaker


def mentions(
    words: Sequence[Word], tags: Sequence[Tag], speaker: str, names: Names
) -> list[Mention]:
    """Of English words said by `speaker`. "My sister Maya" is one mention: a name with a role."""
    found: list[Mention] = []
    named: dict[Word, Word] = {}
    for word in words:
        if _is_role(word):
            named |= dict.fromkeys(_names_of(word, words), word)
    named = {n: role for n, role in named.items() if _is_borne_out(role, tags[n.index])}
    for word in words:
        tagged = _tagged_role(word, words, tags, speaker, names)
        if word in named:
            role = _role(named[word], speaker, names, one=True) or tagged
            found.append(_name(word, _role_kind(named[word]), role))
        elif tagged and not _other_name(word, found, speaker):
            found.append(_name(word, "person", tagged))
        elif word.dep in _NOT_SPOKEN_OF or word.kind == "time" or word in named.values():
            continue
        elif _is_role(word):
            if role := _role(word, speaker, names):
                found.append(
                    Mention("role", role.term, _wording(word), _role_kind(word), role, word)
                )
        elif word.pos == "PROPN":
            role = _other_name(word, found, speaker) or _partner(word, speaker, names)
            is_someone = role or tags[word.index].role.best not in (None, "pet")
            found.append(_name(word, "person" if is_someone else _kind(word), role))
        elif _is_thing(word):
            found.append(_thing(_phrase(word)))
    return list(dict.fromkeys(mention for mention in found if mention.term))


def mention_of(phrase: Sequence[Word]) -> Mention:
    if any(word.pos != "PROPN" for word in phrase):
        return _thing(phrase)
    term = name_term([word.text for word in phrase])
    return Mention("name", term, _text(phrase), _kind(phrase[-1]), None, phrase[-1])


def owner_of(word: Word, words: Sequence[Word], tags: Sequence[Tag]) -> Word | None:
    """Whose it is, by name where the text tells who "her" is. None for the speaker."""
    # The items of a list have one owner, and the first stands nearest to the words that tell it.
    while word.dep == "conj" and word.head and word.head.pos == word.pos != "VERB":
        word = word.head
    owner = words[int(tags[word.index].pointer.argmax())]
    together = [owner, *owner.having("conj"), *[owner.head or owner] * (owner.dep == "conj")]
    if owner is word or any(each.lower in FIRST_PERSON for each in together):
        return None
    pointer = tags[owner.index].pointer
    return words[int(pointer.argmax())] if owner.pos == "PRON" and pointer.max() > 0.5 else owner


def _thing(phrase: Sequence[Word]) -> Mention:
    term = " ".join(part.stem for part in phrase)
    text = " ".join(part.text if part.text.isupper() else part.lower for part in phrase)
    return Mention("thing", term, text, "concept", None, phrase[-1])


def _is_borne_out(role: Word, name: Tag) -> bool:
    """Whether the tagger leaves room for the role that the grammar gives a name."""
    return roles.is_animal(_role_of(role) or "") or name.role.none < _RULED_OUT


def _tagged_role(
    name: Word, words: Sequence[Word], tags: Sequence[Tag], speaker: str, names: Names
) -> Role | None:
    """For the last word of a name. Which sort of animal a pet is, only the grammar tells."""
    tag = tags[name.index]
    term = roles.role_of(tag.role.best or "")
    goes_on = any(each.role.best for each in tags[name.index + 1 : name.index + 2])
    if term in (None, "pet") or goes_on or _is_role(name) or not name.text[0].isalpha():
        return None
    term = f"{'' if tag.holds else 'former '}{term}"
    owner = owner_of(name, words, tags)
    return _owned(owner, term, speaker, names) if owner else Role(term, speaker)


def capitalised_names(text: str, language: str) -> list[Mention]:
    """Outside English there is no parser, and a capital inside a sentence has to do."""
    spans: list[tuple[int, int]] = []
    for word in content_words(text, language):
        if word.proper and spans and spans[-1][1] + 1 == word.start:
            spans[-1] = (spans[-1][0], word.end)
        elif word.proper:
            spans.append((word.start, word.end))
    said = dict.fromkeys(text[start:end] for start, end in spans)
    return [Mention("name", name_term(name.split()), name, "concept") for name in said]


def name_term(words: Sequence[str]) -> str:
    return " ".join(sound(word) for word in words if word.lower().rstrip(".") not in TITLES)


def _name(word: Word, kind: str, role: Role | None) -> Mention:
    parts = [w for w in word.having("compound") if w.pos == "PROPN" and not _is_role(w)]
    phrase = sorted([*parts[-_MAX_WORDS:], word], key=lambda part: part.index)
    text = _text(phrase)
    term = name_term(text.split())
    return Mention("name", term, text.title() if text.islower() else text, kind, role, word)


def _kind(name: Word) -> str:
    """The parser's guess, where the grammar bears it out: it takes Stilton for a person."""
    if any(word.lower.rstrip(".") in TITLES for word in name.having("compound")):
        return "person"
    while name.dep == "conj" and name.head:
        name = name.head
    link, verb = name.head, name.head and name.head.head
    if link is None or name.child("poss"):
        return "concept"
    after = link.lower if name.dep == "pobj" else ""
    if name.kind == "place":
        return "place" if after in _WHERE or name.dep == "dobj" else "concept"
    if name.kind == "org":
        return "organisation" if after or name.dep in ("dobj", "nsubj") else "concept"
    if name.dep.startswith("nsubj"):
        roles_given = (w for w in link.having("attr") if _is_role(w) or w.child("det"))
        acts = link.stem != "be" or any(roles_given) or bool(link.child("acomp"))
    else:
        addressed = after in ("to", "from") and not (verb and verb.stem in _GOING)
        met = name.dep == "dobj" and link.stem in _MEETING
        acts = name.dep in ("poss", "dative") or after in ("with", "by") or addressed or met
    return "person" if name.kind == "person" and acts and not name.child("det") else "concept"


def _other_name(name: Word, before: Sequence[Mention], speaker: str) -> Role | None:
    """For "I'm Margaret", "everyone calls me Peggy" and "Robert goes by Bob"."""
    verb = name.head.head if name.head and name.dep == "pobj" else name.head
    if verb is None or name.head is None or name.child("det") or verb.child("neg"):
        return None
    subject = verb.child("nsubj", "nsubjpass")
    if (verb.stem, name.head.lower) in (("go", "by"), ("know", "as")):
        bearer = subject
    elif verb.stem == "call" and name.index > verb.index + 1:
        bearer = next((w for w in verb.subtree() if w.index == verb.index + 1), None)
        bearer = bearer if bearer and bearer.pos == "PRON" else None
    elif verb.stem == "be" and name.dep == "attr" and subject and name.kind in ("person", ""):
        bearer = subject.child("poss") if subject.stem == "name" else subject
        return Role(NICKNAME, speaker) if bearer and bearer.lower in ("i", "my") else None
    else:
        return None
    if bearer and bearer.lower in ("i", "me"):
        return Role(NICKNAME, speaker)
    named = [mention for mention in before if mention.form == "name" and mention.kind != "place"]
    return Role(NICKNAME + named[-1].term, None) if bearer and named else None


def _partner(name: Word, speaker: str, names: Names) -> Role | None:
    """For "Susan is married to Graham" and "I married Jonas"."""
    if name.head and name.head.head and name in _called(name.head.head):
        name = name.head.head
    verb = name.head.head if name.head and name.head.lower == "to" else name.head
    if verb is None or verb.stem not in _PAIRING or name.dep not in ("dobj", "pobj"):
        return None
    clause = verb.head if verb.head and verb.dep == "acomp" else verb
    subject = clause.child("nsubj", "nsubjpass")
    over = any(w.lower in ("was", "were", "used") for w in (clause, *clause.children))
    if subject is None or clause.child("neg", "mark") or over or name.kind == "place":
        return None
    return _owned(subject, "partner", speaker, names)


def _role_of(word: Word) -> str | None:
    """Only somebody's boy is a son."""
    young = YOUNG.get(word.lower)
    return young if young and _possessor(word) else roles.role_of(word.text)


def _is_role(word: Word) -> bool:
    return (word.pos in ("NOUN", "PROPN") or word.lower in YOUNG) and _role_of(word) is not None


def _is_thing(word: Word) -> bool:
    activity = word.tag == "VBG" and word.dep in ("xcomp", "nsubj", "csubj", "dobj", "pobj")
    is_word = len(word.text) > 1 and word.text[0].isalpha()
    return (word.pos == "NOUN" or activity) and is_word and word.stem not in _VAGUE


def _phrase(word: Word) -> list[Word]:
    """The noun with the nouns in front of it: "budget meeting"."""
    parts = [part for part in word.having("compound") if 0 < word.index - part.index < _MAX_WORDS]
    return [*parts, word]


def _text(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def _role_kind(word: Word) -> str:
    return "animal" if roles.is_animal(roles.role_of(word.text) or "") else "person"


def _qualifier(word: Word) -> Word | None:
    return next((w for w in word.having("amod", "compound") if roles.qualifier_of(w.text)), None)


def _possessor(word: Word) -> Word | None:
    """Whose it is: "my cat", "Ana's cat", "Ana has a cat"."""
    if owner := word.child("poss"):
        return _subject_before(owner) or owner if owner.lower in ("his", "her") else owner
    verb = word.head
    if verb and word.dep == "compound":
        return verb.child("poss")
    has = verb and word.dep == "dobj" and verb.stem in stems("have get adopt own buy")
    return verb.child("nsubj") if verb and has and not verb.child("neg") else None


def _subject_before(pronoun: Word) -> Word | None:
    """In "Rhys lives with his partner", Rhys."""
    verb = pronoun
    while verb.head and verb.pos != "VERB":
        verb = verb.head
    subject = verb.child("nsubj")
    someone = subject and (subject.pos == "PROPN" or roles.role_of(subject.text))
    return subject if subject and someone and pronoun not in subject.subtree() else None


def _role(word: Word, speaker: str, names: Names, one: bool = False) -> Role | None:
    """None where the owner cannot be told, as in "her son" or "a doctor"."""
    qualifier, owner = _qualifier(word), _possessor(word)
    term = _role_of(word) or ""
    if qualifier:
        term = f"{roles.qualifier_of(qualifier.text)} {term}"
    if roles.is_plural(word.text) and not (one or word.lower in YOUNG):
        term += roles.SEVERAL
    if owner is None:
        familiar = all(article.lower == "the" for article in word.having("det"))
        return Role(term, speaker) if familiar and word.dep != "attr" else None
    return _owned(owner, term, speaker, names)


def _owned(owner: Word, term: str, speaker: str, names: Names) -> Role | None:
    if owner.lower in ("my", "our", "i", "we"):
        return Role(term, speaker)
    if _is_role(owner):
        outer = _role(owner, speaker, names)
        return Role(f"{outer.term}/{term}", outer.speaker) if outer else None
    if owner.pos != "PROPN":
        return None
    known = names.find(owner.text)
    return Role(term, known) if known else Role(f"{sound(owner.text)}/{term}", None)


def _wording(word: Word) -> str:
    """A role as it was said, without the "my": "big sister's dog"."""
    own = _text([part for part in (_qualifier(word), word) if part]).lower()
    owner = _possessor(word)
    if owner and _is_role(owner):
        return f"{_wording(owner)}'s {own}"
    return f"{owner.text}'s {own}" if owner and owner.pos == "PROPN" else own


def _names_of(role: Word, words: Sequence[Word]) -> list[Word]:
    """The names that the sentence gives to the holder of a role."""
    # The parser is unsure how "my grandson Alfie" hangs together, but the order leaves no doubt.
    beside = [word for word in words if word.index == role.index + 1 and word.kind == "person"]
    beside = [
        word for word in beside if _possessor(role) and role.dep not in ("dobj", "dative", "pobj")
    ]
    first = [word for word in (*_candidates(role), *beside) if _is_name(word, role)][:1]
    if roles.is_plural(role.text):
        for name in first:
            first += [word for word in name.having("conj", "appos") if _is_name(word, role)]
    return first


def _is_name(word: Word, role: Word) -> bool:
    """Not the Labrador in "my dog is a Labrador"."""
    proper = word.pos == "PROPN" or (word.dep == "oprd" and word.pos == "NOUN")
    described = word.dep in ("attr", "appos") and word.kind in ("place", "time", "name")
    return (
        proper
        and not described
        and not word.child("det")
        and not _is_role(word)
        and word is not role
    )


def _candidates(role: Word) -> Iterator[Word]:
    yield from role.having("appos")
    yield from _called(role)
    head = role.head
    if head is None:
        return
    if role.dep in ("appos", "compound"):
        yield head
    elif role.dep == "poss" and head.stem in _NAMING and head.head:
        yield from _equated(head.head, head)
    else:
        yield from _equated(head, role)


def _called(noun: Word) -> list[Word]:
    """Helen, of "a woman called Helen"."""
    naming = (verb for verb in noun.having("acl", "relcl") if verb.stem in _NAMING)
    return [name for verb in naming for name in verb.having("oprd", "attr", "dobj")]


def _equated(verb: Word, side: Word) -> Iterator[Word]:
    """The other side of "X is Y" or "X is called Y", unless that is denied or asked."""
    subject = verb.child("nsubj", "nsubjpass")
    if subject is None or verb.child("neg", "mark") or subject.index > verb.index:
        return
    if verb.stem == "be" or (verb.stem in _NAMING and subject.dep == "nsubjpass"):
        if side.dep.startswith("nsubj"):
            for other in verb.having("attr", "oprd"):
                yield from (other, *_called(other))
        if side is not subject and side.dep in ("attr", "nsubj"):
            yield subject
