"""Puts names and phrases in place of a clause's pronouns, so that it can stand alone."""

from itertools import pairwise

from earmark.language import lexicon, pronouns, wholeness, writing
from earmark.language.analysis import Analysis
from earmark.language.clauses import Clause
from earmark.language.grammar import third_person
from earmark.models.syntax import Word
from earmark.text import bare_words

# How "there" is spelled out after these verbs.
_AT = {"live": "in", "move": "to", "work": "at", "studi": "at", "teach": "at"}
_IN_FULL = {"'re": "are", "'ll": "will", "'ve": "have", "'d": "would"}


def filled_in(
    clause: Clause, analysis: Analysis, corrects: bool
) -> tuple[dict[Word, str], set[str]]:
    """Other words for the clause's pronouns, and the sorts of pronoun that they stand for."""
    instead: dict[Word, str] = {}
    doubts, named = set(), set()
    for before, word in pairwise(clause.words):
        # "My boss her name is Priya".
        owner = before.stem in lexicon.BEINGS and before.index < clause.verb.index
        if owner and word.lower in ("his", "her") and word.head is clause.subject:
            instead[word] = "'s"
    for word, following in zip(clause.words, [*clause.words[1:], None], strict=True):
        if not (pronouns.is_pronoun(word) and wholeness.points_outside(word, clause)):
            continue
        sort = pronouns.sort_of(word)
        if sort in named:
            instead[word] = writing.spelled(word)  # The clause has named them already.
            continue
        # What has just been asked about is a particular thing.
        vague = not (
            _is_particular(word, clause) or (word.dep == "dobj" and _answers(clause, analysis))
        )
        if vague and sort == "plural":
            sort = "people"
        elif vague and sort in ("thing", "place"):
            continue
        phrase = analysis.referent(word, sort if sort == "people" else None)
        # "No, they've moved" answers what was said of one person, and takes in their household.
        if singular := not phrase and corrects and word.lower == "they":
            phrase = analysis.referent(word, "male") or analysis.referent(word, "female")
        if not phrase or (following and following.pos == "PROPN" and word.tag == "PRP"):
            continue
        if not lexicon.SECOND_PERSON.isdisjoint(bare_words(phrase)):
            continue  # "Your dog" is the listener's, who is not known later.
        if _is_another(word, phrase, [instead.get(each, each.text) for each in clause.words]):
            continue
        named.add(pronouns.sort_of(word))
        instead[word] = f"{_AT[clause.verb.stem]} {phrase}" if word.lower == "there" else phrase
        role = "subject" if word in clause.about else "object"
        doubts.add(f"{'person' if word.lower[0] in 'hs' else 'thing'} as {role}")
        if following and following.lower == "'s" and following.stem == "be":
            instead[following] = "has" if is_perfect(following, clause) else "is"
        elif following and singular and following.tag == "VBP":
            instead[following] = third_person(following.lower)
        elif following and following.lower in _IN_FULL:
            instead[following] = _IN_FULL[following.lower]
    return instead, doubts


def _answers(clause: Clause, analysis: Analysis) -> bool:
    """Unlike "I doubt it", it tells more of what the speaker has just asked about."""
    return (
        any(
            word.pos in ("NOUN", "PROPN") or word.lower in pronouns.PERSONAL
            for word in clause.words
        )
        and analysis.follows_an_answer
    )


def _is_another(pronoun: Word, phrase: str, said: list[str]) -> bool:
    """It is not someone whom the clause names besides."""
    last = bare_words(phrase.removesuffix("'s"))[-1:]
    return pronoun.lower in pronouns.PERSONAL and {*last} <= {*bare_words(" ".join(said))}


def _is_particular(pronoun: Word, clause: Clause) -> bool:
    """Whether the clause tells of a change to some one thing. Any other "it" is mostly vague."""
    verb = clause.verb
    if pronoun.head is not verb:
        return False
    if pronoun.lower == "there":
        return verb.stem in _AT
    if verb.stem in lexicon.HANDLING or any(w.lower in ("now", "anymore") for w in verb.children):
        return True
    beside = [word for word in clause.words if word.index > verb.index]
    placed = bool(beside) and beside[0].lower in ("in", "on", "under", "at", "behind", "off")
    exact = all(word.kind == "time" or word.pos in ("NUM", "ADP", "DET", "ADV") for word in beside)
    return verb.lower in ("is", "'s", "are", "'re") and bool(beside) and (placed or exact)


def is_perfect(contraction: Word, clause: Clause) -> bool:
    """Whether "she's" is "she has": "she's moved", "she's adopted a cat"."""
    verb = clause.verb
    if any(word.lower in ("been", "got") for word in clause.words):
        return True
    if verb is contraction:
        # No adjective takes an object.
        return any(word.child("dobj") and word.lower[-2:] == "ed" for word in verb.having("acomp"))
    if any(word.lower.endswith("ing") for word in (verb, *verb.having("auxpass"))):
        return False
    if verb.lower in ("called", "named", "spelled", "spelt", "based", "married"):
        return False
    return contraction.dep == "aux" or verb.lower in ("gone", "come") or bool(verb.child("dobj"))
