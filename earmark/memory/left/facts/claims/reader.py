"""Reads the claim out of a statement, whoever worded it: the parser, a model or the user."""

from collections.abc import Collection
from datetime import date

from earmark.language import lexicon
from earmark.language.clauses import SUBJECTS
from earmark.language.statements import Statement
from earmark.memory.left.facts.claims import people, signals, times
from earmark.memory.left.facts.claims.claim import Claim
from earmark.memory.left.facts.claims.terms import is_content, is_name, is_thing, terms
from earmark.models.attributes import Attributes
from earmark.models.syntax import Syntax, Word


class ClaimReader:
    def __init__(self, syntax: Syntax, attributes: Attributes) -> None:
        self._syntax = syntax
        self._attributes = attributes

    def read(self, statement: Statement, today: date) -> Claim:
        text = statement.text
        words = self._syntax.parse(statement.plain)
        if any(word.dep == "ROOT" and word.kind == "time" for word in words) or " not " in text:
            words = self._syntax.parse_pieces(times.with_plain_days(words, text, today))
        if not words:
            return Claim(said_on=today)
        root = _main_verb(words)
        verbs = signals.verb_chain(root)
        owner = people.owner(root)
        role, name = people.role_and_name(owner)
        when = times.time_spans(text, today)
        dropped = signals.dropped(words, verbs)
        timeless = [w for w in words if not any(start <= w.start < end for start, end in when)]
        said = [word for word in timeless if is_content(word) and word not in dropped + owner]
        subject = [word for noun in root.having(*SUBJECTS) for word in noun.subtree()]
        is_someone = any(w.stem in lexicon.PEOPLE or w.kind == "person" for w in subject)
        doer = subject if root.child("dobj") and not owner and is_someone else []
        said = [word for word in said if word not in doer]
        places = [word for prep in root.having("prep") for word in prep.children if word in said]
        moves = any(verb.stem in lexicon.RESCHEDULING for verb in verbs)
        switches = any(word.stem in lexicon.REPLACING and word.pos != "NOUN" for word in words)
        altered = root.stem in lexicon.ALTERING or _holds_any(words, {"up to", "down to"})
        return Claim(
            said_on=today,
            role=role,
            name=name,
            introduces=people.introduction([w for w in words if w not in dropped], root),
            about=terms(word for word in said if word in subject),
            by=terms(filter(is_content, doer)),
            verb=verbs[-1].stem,
            attribute=self._attributes.label(text, words),
            words=terms(said),
            things=terms(filter(is_thing, said)),
            names=terms(filter(is_name, said)),
            numbers=terms(w for w in said if w.pos == "NUM" or any(map(str.isdigit, w.text))),
            dropped=terms(word for word in dropped if is_content(word) and word in timeless),
            located=bool(places),
            day=statement.event_date,
            clock=times.clock(text),
            mode=signals.mode(verbs, statement.event_date, today),
            negated=signals.is_negated(verbs, dropped),
            began=signals.has_begun(root),
            ended=signals.has_ended(verbs)
            and not (when and "to" in (w.lower for w in words) and moves),
            adds=_holds_any(words, lexicon.ADDING),
            changed=statement.contrasts or altered or _holds_any(words, lexicon.CHANGED),
            replaces=statement.corrects or switches or bool(dropped),
            rescheduled=moves and bool(when) and all(word.kind != "place" for word in places),
        )


def _main_verb(words: list[Word]) -> Word:
    """In "my doctor says I have asthma", that is "have". Nobody else's word for it counts."""
    root = max((word for word in words if word.head is None), key=lambda w: len(w.subtree()))
    inner, source = root.child("ccomp"), root.child("nsubj")
    trusted = (
        source is not None and source.stem in lexicon.CARERS and root.stem in lexicon.REPORTING
    )
    return inner if inner and trusted and inner.child(*SUBJECTS) else root


def _holds_any(words: list[Word], phrases: Collection[str]) -> bool:
    text = f" {' '.join(word.lower for word in words)} "
    return any(f" {phrase} " in text for phrase in phrases)
