"""Says yes or no only where a memory says the very thing that was asked, or rules it out."""

from itertools import pairwise

from earmark.language import grammar, lexicon
from earmark.memory.answering import implied, signals
from earmark.memory.answering.passages import Passage, fits_date
from earmark.memory.answering.question import Asked
from earmark.memory.left.facts.claims.claim import SINGLE
from earmark.memory.query import Query
from earmark.models.entailment import Entailment
from earmark.models.words import stem, stems

_CLASHES = 0.8


def verdict(question: Asked, passage: Passage, said: str) -> str:
    """Empty where the memory, which is `said`, must speak for itself."""
    asked = grammar.lowered(question.words)
    if question.wants != "yesno" or {"or", "always", "only", *lexicon.NEGATIONS} & set(asked):
        return ""
    if passage.is_supposed:
        return ""
    if passage.hit.memory.status != "current" or signals.missing_words(question, passage):
        return ""
    shared = set(grammar.content_stems(question.words))
    # The rewording leaves out the Tuesday of "on Tuesday, no, Wednesday".
    taken_back = shared & passage.stems - set(grammar.content_stems(grammar.spoken_words(said)))
    if taken_back or not fits_date(question, passage):
        return ""
    # A word of its own before the last shared one may turn it round: "I quit smoking".
    matched = [at for at, word in enumerate(passage.words) if stems(word.text) & shared]
    if not matched or not set(grammar.content_stems(passage.words[: matched[-1]])) <= shared:
        return of_an_ending(question, passage)
    if passage.stems & lexicon.ENDING - shared:
        return of_an_ending(question, passage)
    lead = set(grammar.lowered(passage.words[: matched[-1]]))
    if lead & {"was", "were", "had", "did", "will", "'ll", *signals.UNREAL} - set(asked):
        return ""
    return "No." if lead & lexicon.NEGATIONS else "Yes."


def of_an_ending(question: Asked, passage: Passage) -> str:
    """ "No." to "do I still...?", if the passage says outright that the thing asked about ended."""
    lower = grammar.lowered(passage.words)
    if question.wants != "yesno" or question.past:
        return ""
    # To end up somewhere is to end nothing.
    if ("end", "up") in pairwise(map(stem, lower)) or passage.is_supposed:
        return ""
    if {*lexicon.NEGATIONS, *signals.UNREAL, "to", "nearly", "almost"} & set(lower):
        return ""
    keys = [stem(word) for word in lower if word not in lexicon.FUNCTION_WORDS]
    ends = [
        at for at, key in enumerate(keys) if key in lexicon.ENDING and key not in question.stems
    ]
    beside = {key for at in ends for key in keys[max(at - 1, 0) : at + 2]}
    at_issue = {
        *question.stems[-1:],
        *(stem(question.words[r.last].text) for r in question.references),
    }
    return "No." if beside & at_issue else ""


def confirmed(
    verdict: str, question: Asked, passage: Passage, query: Query, entailment: Entailment
) -> str:
    """Shared words alone would say yes to "am I still with Tasha?" once they have split up."""
    if not verdict:
        return ""
    read = entailment.answers(passage.text, grammar.join([word.text for word in question.words]))
    agrees, differs = read.entailment, read.contradiction
    if verdict == "No.":
        agrees, differs = differs, agrees
    # The judge cannot know that somebody else's "I" is whoever the question names.
    doubts = read.neutral if passage.hit.speaker == query.speaker else 0
    return verdict if agrees > max(differs, doubts) else ""


def is_rival(question: Asked, passage: Passage) -> bool:
    """Whether it gives another name or day to something of which there is one at a time."""
    if (
        question.past
        or passage.hit.memory.kind != "fact"
        or not (question.names or question.period)
    ):
        return False
    missing = signals.missing_words(question, passage)
    if not set(missing) <= {name.lower() for name in question.names}:
        return False
    if not missing and question.period:
        return bool(passage.periods) and not fits_date(question, passage) and _is_the_one(question)
    attribute = passage.hit.attribute
    set_by = attribute in SINGLE and implied.by_attribute(attribute).intersection(question.stems)
    return bool(_other_names(question, passage)) and bool(set_by or _is_the_one(question))


def rules_out(question: Asked, passage: Passage, entailment: Entailment) -> bool:
    """Of a rival. Rome rules out Paris, but not Italy."""
    names = _other_names(question, passage)
    if not (question.names and passage.hit.attribute in SINGLE):
        return True
    supposed = passage.text.replace(names[-1], " ".join(question.names)) if names else passage.text
    pairs = ((passage.text, supposed), (supposed, passage.text))
    return all(entailment.infer(*pair).contradiction >= _CLASHES for pair in pairs)


def _is_the_one(question: Asked) -> bool:
    """ "Is my dog called Rex?" supposes one dog, unlike "Do I have a dog called Rex?"."""
    lower = grammar.lowered(question.words)
    return lower[0] == "is" and lower[1] in lexicon.OWN | {"the"} and len(lower) > 3


def _other_names(question: Asked, passage: Passage) -> list[str]:
    dated = grammar.spoken_words(" ".join(period.phrase for period in passage.periods))
    new = (word for word in signals.new_words(question, passage) if word is not passage.words[0])
    return [w.text for w in new if w.text.istitle() and w.text not in {d.text for d in dated}]
