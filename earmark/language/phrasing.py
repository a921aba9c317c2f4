"""Turns a speaker's own words round: "my sister" becomes "your sister", or "Ana's sister"."""

from earmark.language import grammar, lexicon
from earmark.models.syntax import Word

Edits = dict[Word, str]

TO_YOU = {
    **dict.fromkeys(["i", "me", "we", "us"], "you"),
    **dict.fromkeys(["my", "our"], "your"),
    **dict.fromkeys(["mine", "ours"], "yours"),
    "myself": "yourself",
    "ourselves": "yourselves",
}
_PLURAL = {"am": "are", "'m": "'re", "was": "were"}
_IN_FULL = {"'d": " would", "'ll": " will"}


def pronouns(words: list[Word]) -> list[Word]:
    """Those of the first person, and not the US, a gold mine or Elizabeth I."""
    return [
        word
        for word in words
        if word.lower in TO_YOU
        and word.text != "US"
        and (word.pos not in ("NOUN", "PROPN", "NUM") or word.lower in lexicon.OWN)
    ]


def to_listener(words: list[Word]) -> Edits:
    edits = {word: TO_YOU[word.lower] for word in pronouns(words)}
    for subject in [word for word in edits if word.lower == "i"]:
        edits |= {v: _PLURAL[v.lower] for v in _agreeing(words, subject) if v.lower in _PLURAL}
    return edits | {
        w: _PLURAL[w.lower] for w in words if w.lower in ("am", "'m") and w.pos != "NOUN"
    }


def to_name(words: list[Word], pronoun: Word, name: str) -> Edits:
    edits = {pronoun: f"{name}'s" if pronoun.lower in ("my", "our", "mine", "ours") else name}
    for verb in _agreeing(words, pronoun) if pronoun.lower in lexicon.SELF else []:
        if verb.tag == "VBP":
            edits[verb] = " " + grammar.third_person(verb.text)
        elif verb.lower in ("were", *_IN_FULL):
            edits[verb] = _IN_FULL.get(verb.lower, "was")
    return edits


def used_to(words: list[Word]) -> Edits:
    """The edit that puts a plain present tense into the past, if that is what the sentence has."""
    roots = [word for word in words if word.head is None]
    if len(roots) != 1 or roots[0].child("aux", "auxpass", "neg", "conj", "advcl", "advmod"):
        return {}
    verb = roots[0]
    if verb.lower in lexicon.BE and verb.tag in ("VBP", "VBZ"):
        return {verb: " used to be"}
    if verb.tag == "VBP":
        return {verb: f"used to {verb.text}"}
    bases = [base for base in (verb.lower[:-1], "have") if grammar.third_person(base) == verb.lower]
    plain = verb.tag == "VBZ" and bases and verb.lower[-3:] not in ("hes", "ies", "oes", "ses")
    return {verb: f"used to {bases[0]}"} if plain else {}


def edited(text: str, words: list[Word], edits: Edits) -> str:
    """From the words that were parsed, so that "um" goes too."""
    parts = []
    for before, word in zip([None, *words], words, strict=False):
        gap = " " if before and before.end != word.start else ""
        parts.append(gap + edits.get(word, text[word.start : word.end]))
    return " ".join("".join(parts).split()).replace(" ,", ",").replace(",,", ",").strip(" ,.")


def inside(text: str, words: list[Word]) -> str:
    """Fit to follow other words."""
    named = words[0].pos == "PROPN" or text[:2].isupper()
    keeps_capital = named or (words[0].lower in TO_YOU and not text.lower().startswith("you"))
    return text if keeps_capital else text[:1].lower() + text[1:]


def _agreeing(words: list[Word], subject: Word) -> list[Word]:
    """The verbs whose form follows this subject."""
    verb = subject.head
    if verb is None or not subject.dep.startswith("nsubj"):
        return [word for word in words[subject.index + 1 :][:1] if word.lower in _PLURAL]
    verbs = [verb]
    for joined in verbs:
        verbs += [v for v in joined.having("conj") if not v.child("nsubj", "nsubjpass", "expl")]
    return [verb.child("aux", "auxpass") or verb for verb in verbs]
