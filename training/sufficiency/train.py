"""Fits the head of earmark/memory/answering/sufficiency.py. Needs scikit-learn.

python training/sufficiency/train.py
"""

import random
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from earmark.bench.abstention.cases import Case, as_speech, read_cases, retold
from earmark.language.analysis import Analyser, ConversationSoFar
from earmark.language.statements import Statement
from earmark.memory.answering.passages import passages
from earmark.memory.answering.reader_input import retell
from earmark.memory.answering.signals import word_signals
from earmark.memory.answering.sufficiency import HEAD, SKIMMED_WORDS, Sufficiency
from earmark.memory.assemble import TextModels, load_text_models
from earmark.memory.left.facts.claims import ClaimReader
from earmark.memory.query import Hit, Query
from earmark.memory.store.speakers import DEFAULT, Names
from earmark.memory.store.users import Profile
from earmark.memory.types import Memory
from earmark.models.arrays import Floats
from earmark.settings import Settings

HERE = Path(__file__).parent
NOW = datetime(2025, 3, 10, 12, tzinfo=UTC)
PROFILE = Profile("u", ZoneInfo("UTC"), "en", False, True, Names({DEFAULT: DEFAULT}))
UNRELATED, SPOKEN_SHARE, FACT_WORDS = 2, 0.15, 14


class Row(NamedTuple):
    case: int
    answers: bool
    signals: dict[str, float]
    skimmed: Floats


def pairs(cases: list[Case], again: bool) -> Iterator[tuple[int, str, str, bool]]:
    """The case's number, a question, a statement, and whether that answers it.

    `again` retells each case, as speech if it was written the first time.
    """
    rng = random.Random(int(again))
    for number, case in enumerate(cases):
        who = rng.choice([None, None, "my sister", "my mother"]) if case.portable else None
        others = [
            c for c in cases if c.area != case.area and c.answered and (c.portable or not who)
        ]
        unrelated = [rng.choice(other.answered) for other in rng.sample(others, UNRELATED)]
        style = as_speech if (random.Random(number).random() < SPOKEN_SHARE) != again else str
        for question in [*case.answered, *case.open, *unrelated]:
            statement = retold(case.statement, who)
            yield number, style(retold(question, who)), style(statement), question in case.answered


class Signals:
    def __init__(self, models: TextModels) -> None:
        self.embedder, self.skimmer = models.embedder, models.skimmer
        self.sufficiency = Sufficiency(models.skimmer, lambda _: [])
        self.analyser = Analyser(models.syntax)
        self.claims = ClaimReader(models.syntax, models.attributes)

    def __call__(self, asked: str, said: str) -> tuple[dict[str, float], Floats] | None:
        """None where the head is not consulted."""
        analysis = self.analyser.analyse(asked, ConversationSoFar(NOW.date()))
        questions, _ = self.sufficiency.asked(Query(asked, PROFILE, NOW, DEFAULT), analysis)
        if not questions or (question := questions[-1]).is_open:
            return None
        memory = Memory(
            id="",
            kind="episode",
            text=said,
            status="current",
            speaker="",
            said_at=NOW,
            turn_ids=[""],
        )
        similarity = float(np.dot(*self.embedder.embed([asked, said])))
        # A turn of one short clause would be kept as a fact.
        is_fact = len(said.split()) <= FACT_WORDS
        attribute = self.claims.read(Statement(said, []), NOW.date()).attribute if is_fact else ""
        found = passages(question, [Hit(memory, 0, DEFAULT, similarity, attribute)])
        if not found:
            return None
        passage = found[0].shortened(question, SKIMMED_WORDS)
        return word_signals(question, passage), self.skimmer.skim(*retell(question, passage)[:2])


def fit(rows: list[Row]) -> None:
    names = list(rows[0].signals)
    vectors = np.array([row.skimmed for row in rows])
    # The whole vector is given the variance of one signal.
    centre, spread = vectors.mean(axis=0), (vectors.std(axis=0) + 1e-3) * vectors.shape[1] ** 0.5
    known = np.array([[row.signals[name] for name in names] for row in rows], float)
    x, y = np.hstack([known, (vectors - centre) / spread]), np.array([row.answers for row in rows])
    model = LogisticRegression(C=10, max_iter=1000)
    unseen = cross_val_predict(model, x, y, groups=[row.case for row in rows], cv=GroupKFold(5))
    answered, declined = unseen[y].mean(), 1 - unseen[~y].mean()
    print(f"{len(y)} pairs, cross-validated: {answered:.1%} answered, {declined:.1%} declined")
    weights = model.fit(x, y).coef_[0]
    of_vector = weights[len(names) :] / spread
    np.savez(
        HEAD,
        names=[*names, "bias"],
        signals=[*weights[: len(names)], model.intercept_[0] - of_vector @ centre],
        vector=of_vector.astype(np.float32),
    )


def main() -> None:
    look, cases = Signals(load_text_models(Settings())), read_cases(HERE / "cases.txt")
    fit(
        [
            Row(number, answers, *found)
            for again in (False, True)
            for number, asked, said, answers in pairs(cases, again)
            if (found := look(asked, said))
        ]
    )


if __name__ == "__main__":
    main()
