"""Reads back a correction or a literal, so that a mishearing is caught at once."""

from earmark.language import corrections, lexicon, phrasing
from earmark.language.analysis import Analysis
from earmark.language.numbers import in_digits
from earmark.language.sentences import Sentence
from earmark.language.statements import Statement, statements
from earmark.language.writing import from_today
from earmark.memory.answering.rewording import plain
from earmark.models.syntax import Syntax
from earmark.models.words import LITERAL

# Of a longer sentence, only the literals are read back.
_MAX_WORDS = 24
_MAX_SENTENCES = 2
_MAX_CHARACTERS = 300
_HOURS = ("noon", "midnight", "o'clock")


def read_back(analysis: Analysis, low: bool) -> str | None:
    """None if the turn puts nothing right, and states nothing that is easily misheard."""
    syntax = analysis.analyser.syntax
    stated = [each for each in analysis.ending if each.act == "statement"]
    literal = (_with_literals(each, analysis) for each in stated if _has_literal(each, analysis))
    # Sympathy for a low mood is not followed by a check of "fifty years".
    checked = bool(analysis.literals) or not low
    said = (stated and _corrections(analysis)) or (list(literal) if checked else [])
    told = [_to_speaker(text, syntax) for text in said[-_MAX_SENTENCES:]]
    return f"Got it: {', and '.join(told)}." if told else None


def _corrections(analysis: Analysis) -> list[str]:
    """As they were understood, so that a wrong "she" or "it" is heard too."""
    answered = analysis.follows_an_answer
    may_correct = answered or corrections.may_hold_one(analysis.text)
    if not (may_correct and analysis.conversation.earlier) or analysis.text[_MAX_CHARACTERS:]:
        return []

    def corrects(each: Statement) -> bool:
        # "No, I'm fine" and "Sorry, I'm late" put nothing right.
        names = any(word.istitle() for word in each.text.split()[1:])
        particular = names or each.mends or "person as subject" in each.doubts
        return each.follows_on or bool(
            particular and (each.corrects or (answered and each.contrasts))
        )

    today = analysis.conversation.today
    understood = [from_today(each.plain, today) for each in statements(analysis) if corrects(each)]
    return understood or [f'"{analysis.text.rstrip(".!")}"'] * (
        answered and _gives_another_value(analysis)
    )


def _gives_another_value(analysis: Analysis) -> bool:
    """Later answers quote such words, though no fact could be drawn from them."""
    valued = any(word.pos in ("PROPN", "NUM") or word.kind for word in analysis.heard)
    return valued and corrections.objects(analysis.text) and not analysis.questions


def _has_literal(sentence: Sentence, analysis: Analysis) -> bool:
    own = (word for word in sentence.words if not analysis.is_quoted(word))
    return any(_is_literal(word.text) for word in own)


def _is_literal(word: str) -> bool:
    # "One" is mostly a pronoun, and "first" no number that is misheard.
    counts = word.lower() != "one" and in_digits(word).isdecimal()
    return bool(LITERAL.fullmatch(word)) or counts or word.lower() in _HOURS


def _with_literals(sentence: Sentence, analysis: Analysis) -> str:
    words = sentence.words
    if len(words) > _MAX_WORDS:
        places = [at for at, word in enumerate(words) if _is_literal(word.text)]
        words = words[max(places[0] - 4, 0) : places[-1] + 3]
        return f'"{analysis.text[words[0].start : words[-1].end]}"'
    return plain(analysis.text[words[0].start : words[-1].end], analysis.analyser.syntax)


def _to_speaker(text: str, syntax: Syntax) -> str:
    words = syntax.parse(text)
    if text[0] == '"' or any(word.lower in lexicon.SECOND_PERSON for word in words):
        return f'"{text.strip(chr(34))}"'
    return phrasing.inside(phrasing.edited(text, words, phrasing.to_listener(words)), words)
