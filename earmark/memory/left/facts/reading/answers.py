"""Completes turns that are no sentence by themselves: "Oslo.", "Yes.", "Not any more."."""

import re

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
_CALL_ME = re.compile(r"\b(?:call me|known as) (?P<name>\w+)", re.IGNORECASE)
_NO_MORE = re.compile(r"(?:\w+ )?no more (?P<what>.+) for (?:me|us)(?: \w+)?")
_NOT_THIS = re.compile(
    r"(?:\w+,? ){0,2}not (?P<wrong>[^,]+), (?:it's |I (?:mean|said) )?(?P<right>.+)"
)
_THIS_NOT = re.compile(
    r"(?:.*\b(?:[Ii]t's|[Ii]t was|[Ii] meant?|[Ss]orry,?) )?"
    r"(?P<right>\w+(?: \w+)?),? not (?P<wrong>[^,]+)"
)
I_SAID = re.compile(
    r"(?:\w+,? ){0,2}i said (?P<wrong>[^,]+?),? (?:but )?i meant (?P<right>[^,.!]+)[.!]?",
    re.IGNORECASE,
)
_ANY = re.compile(r"(?:.* )?(?:(?:do you have|have you got|got) any|^any|and any) (?P<what>\w+s)")
_HEADLINE = re.compile(r"(?:(?:first|last) (?:day|week|shift)|(?P<new>new) \w+) (?:at|with|in|as) ")
_AGREEING = ("yes", "yeah", "yep", "just", "only", "well", "actually")
_MAX_ANSWER_WORDS = 7


def own_name(text: str, words: list[Word]) -> str | None:
    """ "My name is Beth" for "call me Beth", though not for "call me later"."""
    asked = _CALL_ME.search(text)
    name = next((w for w in words if asked and w.start == asked.start("name")), None)
    return (
        f"I go by {spelled(name)}" if name and name.pos == "PROPN" and name.kind != "time" else None
    )


def given_up(words: list[Word]) -> str | None:
    """ "I'm done with coffee" for "no more coffee for me"."""
    said = _NO_MORE.fullmatch(_plain(words))
    return f"I'm done with {said['what']}" if said else None


def headline(words: list[Word]) -> str | None:
    """ "I had my first day at Acme" for "first day at Acme!"."""
    said = [word for word in words if word.pos not in ("PUNCT", "INTJ")]
    opening = _HEADLINE.match(_plain(said))
    if opening is None or any(word.pos in ("VERB", "AUX") for word in said):
        return None
    lead = "I have a" if opening["new"] else "I had my"
    return join([lead, said[0].lower, *map(spelled, said[1:])])


def swapped(earlier: str, text: str) -> str | None:
    """The earlier turn with "not Austria, Australia" applied to it."""
    text = text.strip(" .!").replace("Not ", "not ")
    said = _NOT_THIS.fullmatch(text) or _THIS_NOT.fullmatch(text) or I_SAID.fullmatch(text)
    if said is None or said["wrong"] not in earlier:
        return None
    return earlier.replace(said["wrong"], said["right"], 1)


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
    if asked["what"] == "allergies":
        return join(["I'm allergic to", *value])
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
    return join([*plain, *(w for w in rest if w != "any")]) if _YES.fullmatch(answer) else None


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


def _turned(words: list[Word]) -> list[str]:
    return [_TURNED.get(word.lower, spelled(word)) for word in words]


def _plain(words: list[Word]) -> str:
    return " ".join(word.lower for word in words if word.pos != "PUNCT")
