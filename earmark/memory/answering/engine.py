"""Answers one question from the facts, turns and feelings that a recall found, or finds none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark.language import lexicon
from earmark.language.analysis import Analyser
from earmark.memory.answering import excerpts, feelings, signals, timeline, updates, verdicts
from earmark.memory.answering.as_meant import as_meant
from earmark.memory.answering.later_words import LaterWords
from earmark.memory.answering.odds import Evidence
from earmark.memory.answering.outcomes import with_outcome
from earmark.memory.answering.passages import Outdated, Passage, may_concern, passages
from earmark.memory.answering.question import Asked
from earmark.memory.answering.record import Record, told
from earmark.memory.answering.rewording import quote, reword
from earmark.memory.answering.selection import PassageSelector
from earmark.memory.query import Hit, Query
from earmark.memory.recall import Recalled
from earmark.memory.store.facts import StoredFact
from earmark.models.entailment import Entailment
from earmark.models.syntax import Syntax
from earmark.models.tone import Tone
from earmark.models.words import stems
from earmark.text import bare_words

# A question of these sorts has one answer at a time.
_SINGLE = ("place", "time", "amount", "job")
_SURER = 0.5
_FUNCTION_STEMS = stems(" ".join(lexicon.FUNCTION_WORDS)) | lexicon.EMPTY


@dataclass(frozen=True)
class Engine:
    """Blocking, and safe to call from any thread."""

    selector: PassageSelector
    record: Record
    syntax: Syntax
    entailment: Entailment
    tone: Tone
    later: LaterWords

    def answer(self, question: Asked, recalled: Recalled) -> str:
        """Empty if memory does not hold the answer."""
        query, meaning, known = recalled.query, recalled.meaning, not question.is_of_nobody_known
        is_last = bool(recalled.asked) and question is recalled.asked[-1]
        felt = feelings.answer(self.record.db, query, meaning) if is_last and known else ""
        if felt and question.wants != "yesno" and meaning.asked and not meaning.asked.names_both:
            return felt
        forms = [recalled.continued, question if known else None, recalled.bridged]
        if recalled.continued and recalled.analysis and recalled.analysis.points_back:
            # With its pronoun left in, the question alone would be answered of anything.
            forms = [*forms[1:], forms[0]] if recalled.recall.standalone else forms[:1]
        hits = [as_meant(hit, self.record, Analyser(self.syntax)) for hit in recalled.hits]
        unsure = ""
        for answer in (self._from_memories(form, query, hits) for form in forms if form):
            if answer and not answer.startswith(excerpts.UNSURE):
                return answer
            unsure = unsure or answer
        return unsure or (felt if question.wants != "thing" else "")

    def _from_memories(self, question: Asked, query: Query, hits: Sequence[Hit]) -> str:
        in_order = timeline.held_then(question, query, hits, self.record)
        if in_order is None:
            in_order = timeline.to_come(question, query, self.record)
        if in_order is not None:
            return self._told(in_order, query)
        outdated = self.record.outdated(hits)
        evidence = self.selector.select(question, hits, outdated)
        met = any(not signals.missing_words(question, each.passage) for each in evidence)
        if question.wants == "yesno" and not met and (no := self._denial(question, query, hits)):
            return no
        if not evidence:
            return self._what_became_of_it(question, query, hits)
        found = excerpts.items(question, evidence)
        part = excerpts.telling(question, found[0])
        objection = updates.objection(question, part, query, self.record)
        if objection and objection.turn not in {each.passage.turn for each in found}:
            return excerpts.latest_first([objection, part], query)
        if updates.is_about_now(question, query) and (
            news := self._news(question, query, found, hits, outdated)
            or self.later.against(question, part, query)
        ):
            return excerpts.hedged(news) if found[0].doubtful else news
        if whole := with_outcome(question, part, query, self.record, self.syntax):
            quoted = quote(whole.text, whole.hit, query)
            return excerpts.hedged(quoted) if found[0].doubtful else quoted
        said = excerpts.said(question, found, query, self.syntax)
        verdict = verdicts.verdict(question, part, said) if found[0].sure else ""
        verdict = verdicts.confirmed(verdict, question, part, query, self.entailment)
        if question.wants == "yesno" and not verdict:
            return self._denial(question, query, hits) or said
        return f"{verdict} {said}".strip()

    def _news(
        self,
        question: Asked,
        query: Query,
        found: list[Evidence],
        hits: Sequence[Hit],
        outdated: Outdated,
    ) -> str:
        """The answer, if something has been said since that bears on it."""
        oldest = min(found, key=lambda each: excerpts.place_in_time(each.passage, query))
        if death := updates.death(question, oldest.passage, query, self.record, self.tone):
            return f"I'm sorry. {quote(death.text, death.hit, query)}"
        single = question.wants in _SINGLE and not excerpts.wants_several(question)
        several = len({each.passage.turn for each in found}) > 1
        latest = max(found, key=lambda each: excerpts.place_in_time(each.passage, query))
        rivals = several and (single or self._tells_a_change(latest.passage))
        if rivals and single:
            # A later answer that is less sure is told beside the surest, and not in its place.
            changed = updates.speaks_of_change(latest.passage)
            surer = [e for e in found if e.odds > latest.odds + _SURER and not changed][:1]
            others = (e for e in found if e in surer or e.passage.hit.memory.pinned)
            found = [latest, *(e for e in others if e is not latest)]
        recalled = may_concern(question, hits, outdated) if single else []
        news: dict[str, Passage] = {}
        standing = []
        for each in found:
            part = excerpts.telling(question, each)
            later = updates.latest_word(question, each, query, self.record, self.selector)
            if single and not later:
                later = updates.later_answer(question, part, recalled, query, self.selector)
            if later:
                news[later.turn] = later
            if part.hit.memory.pinned or not (later and updates.settles(question, part, later)):
                standing.append(part)
        if not news and rivals and standing[1:]:
            return excerpts.latest_first(standing, query)
        if not news:
            return quote(standing[0].text, standing[0].hit, query) if rivals else ""
        first = next(iter(news.values()))
        verdict = verdicts.of_an_ending(question, first)
        if verdicts.confirmed(verdict, question, first, query, self.entailment):
            return f"{verdict} {quote(first.text, first.hit, query)}"
        older = (each for each in standing if each.turn not in news)
        return excerpts.latest_first([*news.values(), *older], query)

    def _tells_a_change(self, passage: Passage) -> bool:
        claims = (told(fact).claim for fact in self.record.behind([passage.hit]))
        return any(claim.signals_change and not claim.adds for claim in claims)

    def _denial(self, question: Asked, query: Query, hits: Sequence[Hit]) -> str:
        """To a yes-or-no question: what was once so and has changed, or what is so instead."""
        if question.past:
            return ""
        for passage in passages(replace(question, past=True), _outdated(hits)):
            missing = signals.missing_words(question, passage)
            now = self._successors([passage])
            if now and not missing and not passage.stems.isdisjoint(question.stems):
                still = passages(question, self.record.hits(query, now))
                holds = any(verdicts.verdict(question, p, p.text) == "Yes." for p in still)
                return f"{'Yes' if holds else 'No'}. {self._told(now, query)}"
        for passage in passages(question, hits):
            if verdicts.is_rival(question, passage):
                said = reword(passage.text, passage.hit, query, self.syntax)
                no = "No." * verdicts.rules_out(question, passage, self.entailment)
                no = verdicts.confirmed(no, question, passage, query, self.entailment)
                return f"{no} {said}".strip()
        return ""

    def _what_became_of_it(self, question: Asked, query: Query, hits: Sequence[Hit]) -> str:
        """Where only an outdated fact answers: a meeting has no time once it is cancelled."""
        outdated = _outdated(hits)
        if question.follows or not (outdated and updates.is_about_now(question, query)):
            return ""
        evidence = self.selector.select(replace(question, past=True), outdated, {})
        once = [each.passage for each in evidence if each.sure]
        if once and (rest := self._untouched(question, once[0], query)):
            return rest
        if once and not question.is_open:
            facts = self.record.behind([once[0].hit])
            # That I moved to Oslo does not say which street I live in.
            if not any(fact.closed_how == "DELETE" or told(fact).claim.day for fact in facts):
                later = updates.latest_word(
                    question, evidence[0], query, self.record, self.selector
                )
                return quote(later.text, later.hit, query) if later else ""
            once = once[:1]
        now = self._successors(once)
        # "I sold the van and got a bike."
        beside = (f for fact in now if told(fact).claim.ended for f in self.record.beside(fact))
        return self._told(
            [*now, *(f for f in beside if told(f).claim.verb in lexicon.BEGINNING)], query
        )

    def _untouched(self, question: Asked, once: Passage, query: Query) -> str:
        """Of "yoga on Mondays and pottery on Fridays", the half that an ending left alone."""
        news = stems(" ".join(w for f in self._successors([once]) for w in bare_words(f.text)))
        parts = {part: stems(" ".join(bare_words(part))) for part in once.text.split(" and ")}
        asked = set(question.stems) - news
        touched = [part for part, keys in parts.items() if keys & news - _FUNCTION_STEMS]
        kept = [part for part, keys in parts.items() if keys & asked and part not in touched]
        if not (touched and kept):
            return ""
        standing = once.hit.memory.model_copy(update={"status": "current"})
        said = kept[0] if once.text.startswith(kept[0]) else f"... {kept[0]}"
        return quote(said.rstrip(","), replace(once.hit, memory=standing), query)

    def _successors(self, outdated: Sequence[Passage]) -> list[StoredFact]:
        now = map(self.record.latest, self.record.behind(passage.hit for passage in outdated))
        return [fact for fact in now if fact.status == "current"]

    def _told(self, facts: Sequence[StoredFact], query: Query) -> str:
        hits = self.record.hits(query, facts)
        said = (reword(hit.memory.text, hit, query, self.syntax) for hit in hits)
        return " ".join(dict.fromkeys(said))


def _outdated(hits: Sequence[Hit]) -> list[Hit]:
    forms = (form for hit in hits for form in (hit, *hit.beside) if form.memory.kind == "fact")
    return [replace(form, beside=()) for form in forms if form.memory.status == "superseded"]
