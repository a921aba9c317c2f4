"""Completes turns that are no sentence by themselves: "Oslo.", "Yes.", "Not any more."."""

import re
from itertools import pairwise

from earmark.language import lexicon
from earmark.language.clauses import SUBJECTS, asserted_clauses, is_question
from earmark.language.writing import join, spelled
from earmark.models.syntax import Word

_TURNED = {"you": "I", "your": "my", "yours": "mine", "yourself": "myself"}
_BE = {"are": "am", "'re": "am", "were": "was"}
_OVER = re.compile(
    r"((no|nope|nah|well|oh|actually) )*(not any ?(more|longer)|no longer|not now)"
    r"( (though|actually|sadly|really|no))?"
)
_YES = re.compile(r"(yes|yeah|yep|yup)( (i|he|she|we|they) (do|does|am|is|are|have|did))?")
_NO = re.compile(r"(no|nope|nah)( (i|he|she|we|they) \S+ (n't|not))?")
_ANY = re.compile(r"(?:.* )?(?:(?:do you have|have you got|got) any|^any|and any) (?P<what>\w+s)")
_AGREEING = ("yes", "yeah", "yep", "just", "only", "well", "actually")
_MAX_ANSWER_WORDS = 7


def retraction(statement: list[Word], answer: list[Word]) -> str | None:
    """The speaker's last statement turned round, if `answer` is "not any more"."""
    clauses = asserted_clauses(statement) if _OVER.fullmatch(_plain(answer)) else []
    if not clauses or clauses[-1].tense == "past" or clauses[-1].verb.child("neg"):
        return None
    clause = clauses[-1]
    at = clause.words.index(clause.verb) + (clause.verb.stem == "be")
    said = [spelled(word) for word in clause.words]
    return join([*said[:at], "no longer", *said[at:]])


def full_answer(question: list[Word], answer: list[Word]) -> str | None:
    """None unless `question` asks about the one who gives the short `answer`."""
    if listed := _examples(question, answer):
        return listed
    verbs = [w for w in question if w.pos in ("VERB", "AUX") and w.dep not in ("aux", "auxpass")]
    verb = next((word for word in reversed(verbs) if is_question(word)), None)
    if (
        verb is None
        or verb.stem in ("want", "need", "mean")
        or any(w.tag == "MD" for w in verb.children)
    ):
        return None
    words = [word for word in verb.subtree() if word.pos not in ("PUNCT", "INTJ", "CCONJ")]
    helper = verb.child("aux", "auxpass") or verb
    wh = next((word for word in words if word.tag[0] == "W" and word.index < helper.index), None)
    subject = next((w for w in verb.having(*SUBJECTS, "attr") if wh not in w.subtree()), None)
    who = [word for word in words if subject and word in subject.subtree()]
    if lexicon.SECOND_PERSON.isdisjoint(word.lower for word in who):
        return None
    form = _BE.get(helper.lower, helper.lower) if who[-1].lower == "you" else helper.lower
    opening = [*_turned(who), form.replace("'s", "is")]
    rest = [w for w in words if w.index > helper.index and w not in who and w.lower != "still"]
    if wh is None:
        # To a question with several parts, a bare "yes" may answer any of them.
        if any(word.pos in ("CCONJ", "SCONJ") or word.text == "," for word in verb.subtree()[1:]):
            return None
        return _yes_or_no(opening, _turned(rest), _plain(answer))
    value = _value([word for word in words if wh.index <= word.index < helper.index], rest, answer)
    return join([*(w for w in opening if w != "do"), *_turned(rest), *value]) if value else None


def _examples(question: list[Word], answer: list[Word]) -> str | None:
    """ "Any pets?" is answered by "just a tortoise", and "any allergies?" by "yes, nuts"."""
    asked = _ANY.fullmatch(_plain(question))
    words = [word for word in answer if word.lower not in _AGREEING]
    value = _value([], [], words)
    if not asked or not value or any(word.lower in lexicon.NEGATIONS for word in answer):
        return None
    if asked["what"] in ("questions", "thoughts", "ideas", "news", "plans"):
        return None
    counted = any(word.pos in ("DET", "NUM") for word in words)
    if all(word.pos in ("NUM", "PUNCT") for word in words):
        value.append(asked["what"])
    return join(["I have" if counted else f"my {asked['what']} include", *value])


def _yes_or_no(opening: list[str], rest: list[str], answer: str) -> str | None:
    plain = [word for word in opening if word != "do"]
    if _OVER.fullmatch(answer):
        return join([*opening, "not", *rest, "any more"])
    if _NO.fullmatch(answer):
        return join([*opening, "not", *rest])
    said = join([*plain, *(word for word in rest if word != "any")]).removesuffix(" at all")
    return said if _YES.fullmatch(answer) else None


def _value(asked: list[Word], rest: list[Word], answer: list[Word]) -> list[str]:
    """The answer, worded to stand where the question's "what" or "where" would."""
    answer = [word for word in answer if word.pos not in ("PUNCT", "INTJ")]
    wh = [word.lower for word in asked]
    bare = all(word.pos not in ("VERB", "AUX") and word.tag[0] != "W" for word in answer)
    informs = any(
        w.pos in ("NOUN", "PROPN", "NUM", "ADJ") and w.stem not in lexicon.EMPTY for w in answer
    )
    if not (bare and informs) or len(answer) > _MAX_ANSWER_WORDS or wh in (["why"], ["how"]):
        return []
    value = [spelled(word) if word.pos == "PROPN" else word.lower for word in answer]
    if wh[:1] == ["where"] and "ADP" not in (answer[0].pos, rest and rest[-1].pos):
        return ["at" if answer[-1].kind == "org" else "in", *value]
    return value + wh[2:] if "many" in wh and answer[-1].pos == "NUM" else value


def turned(words: list[Word]) -> dict[Word, str]:
    """Other words for those that address the speaker, as the speaker would say them."""
    instead = {word: _TURNED[word.lower] for word in words if word.lower in _TURNED}
    for you, verb in pairwise(words):
        if you.lower == "you" and verb.lower in _BE:
            instead[verb] = _BE[verb.lower]
    return instead | {w: "me" for w in instead if w.lower == "you" and w.dep not in SUBJECTS}


def _turned(words: list[Word]) -> list[str]:
    return [_TURNED.get(word.lower, spelled(word)) for word in words]


def _plain(words: list[Word]) -> str:
    return " ".join(word.lower for word in words if word.pos != "PUNCT")
