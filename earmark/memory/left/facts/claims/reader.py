"""Reads the claim out of a statement, whoever worded it: the parser, a model or the user."""

from datetime import date
from itertools import pairwise

from earmark.language import lexicon
from earmark.language.clauses import SUBJECTS
from earmark.memory.left.facts.claims import attribute, people, signals, times
from earmark.memory.left.facts.claims.claim import Claim
from earmark.memory.left.facts.claims.terms import is_content, is_name, is_thing, terms
from earmark.memory.left.facts.statements import Statement
from earmark.models.attributes import Attributes
from earmark.models.syntax import Syntax, Word


class ClaimReader:
    def __init__(self, syntax: Syntax, attributes: Attributes) -> None:
        self._syntax = syntax
        self._attributes = attributes

    def read(self, statement: Statement, today: date) -> Claim:
        text = statement.text
        words = self._syntax.parse(text[:1].lower() + text[1:] if statement.capitalised else text)
        if any(word.dep == "ROOT" and word.kind == "time" for word in words) or " not " in text:
            words = self._syntax.parse_pieces(times.with_plain_days(words, text, today))
        if not words:
            return Claim(said_on=today)
        root = _main_verb(words)
        verbs = signals.verb_chain(root)
        probabilities = self._attributes.classify(text, words)
        label = attribute.chosen(probabilities, root)
        owner = people.owner(root, label)
        role, name = people.role_and_name(owner)
        when = times.time_spans(text, today)
        timeless = [w for w in words if not any(start <= w.start < end for start, end in when)]
        dropped = signals.dropped(timeless, verbs)
        said = [word for word in timeless if is_content(word) and word not in dropped + owner]
        subject = [word for noun in root.having(*SUBJECTS) for word in noun.subtree()]
        if root.stem in lexicon.RESCHEDULING and root.child("dobj") and when:
            said = [word for word in said if word not in subject]  # Who moved it is no part of it.
        places = [word for prep in root.having("prep") for word in prep.children if word in said]
        retimed = signals.is_retimed(verbs)
        moves = retimed or any(verb.stem in lexicon.RESCHEDULING for verb in verbs)
        switches = any(word.stem in lexicon.REPLACING and word.pos != "NOUN" for word in words)
        switches = switches or (moves and any(word.lower == "over" for word in root.children))
        timed = bool(when) or any(word.kind == "time" and word.dep == "pobj" for word in words)
        once_more = bool(when) and not moves and _holds_any(words, frozenset({"again on"}))
        put_off = signals.is_put_off(words)
        other_time = any(signals.rules_out_a_time(word, verbs) for word in words)
        altered = root.stem in lexicon.ALTERING or _goes_up_or_down(root)
        return Claim(
            said_on=today,
            role=role,
            name=name,
            introduces=people.introduction([w for w in words if w not in dropped], root),
            about=terms(word for word in said if word in subject),
            verb=verbs[-1].stem,
            denied_at=_denied_at(root),
            attribute=label,
            maybe=attribute.second_choice(probabilities, label, root),
            words=terms(said),
            things=terms(filter(is_thing, said)),
            core=terms(filter(is_thing, signals.core(verbs, said))),
            names=terms(filter(is_name, said)),
            numbers=terms(word for word in said if word.pos == "NUM" or word.text[0].isdigit()),
            dropped=terms(filter(is_content, dropped)),
            definite=(_holds_any(words, frozenset({"the"})) or words[0].pos in ("NOUN", "VERB"))
            and not any(w.dep == "poss" for w in words),
            located=bool(places),
            placed=terms(word for word in _placed(root) if places and word in said),
            day=statement.event_date,
            clock=times.clock(text),
            mode=signals.mode(verbs, statement.event_date, today),
            negated=signals.is_negated(verbs, dropped) and not put_off,
            unable=any(word.lower in ("ca", "can") for word in root.having("aux")),
            began=signals.has_begun(root),
            ended=signals.has_ended(verbs) and not (retimed and when),
            adds=once_more or _holds_any(words, lexicon.ADDING),
            changed=statement.contrasts or altered or _holds_any(words, lexicon.CHANGED),
            replaces=statement.corrects or switches or bool(dropped) or other_time,
            rescheduled=put_off
            or (retimed and not signals.is_negated(verbs, dropped))
            or (moves and timed and all(word.kind != "place" for word in places)),
        )


def _main_verb(words: list[Word]) -> Word:
    """In "my doctor says I have asthma", that is "have"."""
    root = max((word for word in words if word.head is None), key=lambda w: len(w.subtree()))
    inner = root.child("ccomp")
    return inner if inner and root.stem in lexicon.REPORTING and inner.child(*SUBJECTS) else root


def _placed(verb: Word) -> list[Word]:
    """ "My passport" or "the spare key", unlike "some money"."""
    thing = verb.child("dobj") if verb.stem in lexicon.PLACING else None
    if thing is None or not any(w.dep == "poss" or w.lower == "the" for w in thing.children):
        return []
    return [thing, *thing.having("compound", "amod", "poss")]


def _denied_at(verb: Word) -> int:
    helper = verb.child("aux", "auxpass") or (verb if verb.stem == "be" else None)
    return helper.end if helper else verb.start


def _goes_up_or_down(verb: Word) -> bool:
    """As in "they put the rent up to 900"."""
    return any(a.lower in ("up", "down") and b.lower == "to" for a, b in pairwise(verb.subtree()))


def _holds_any(words: list[Word], phrases: frozenset[str]) -> bool:
    text = f" {' '.join(word.lower for word in words)} "
    return any(f" {phrase} " in text for phrase in phrases)
