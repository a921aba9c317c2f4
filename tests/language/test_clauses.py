"""A cut between clauses never changes what was said."""

from datetime import date

import pytest

from earmark.language.analysis import Analyser, ConversationSoFar, EarlierTurn
from earmark.language.statements import statements

pytestmark = pytest.mark.models


@pytest.fixture
def drawn(text_models):
    def drawn(text, *earlier):
        so_far = ConversationSoFar(date(2025, 3, 3), [EarlierTurn(each, True) for each in earlier])
        return [
            each.text for each in statements(Analyser(text_models.syntax).analyse(text, so_far))
        ]

    return drawn


@pytest.mark.parametrize(
    "said",
    [
        "I haven't ridden a bike since I was twelve",
        "I joined a gym so I can swim in the winter",
        "We grow and sell our own apples",
        "The new job is going well",
        "My favourite supper is cheese and crackers",
        "I am a painter and decorator",
        "I love how friendly the neighbours seem",
    ],
)
def test_what_only_holds_together_stays_together(drawn, said):
    assert drawn(f"{said}.") == [said]


def test_a_rough_date_stays_rough(drawn):
    assert drawn("I broke my wrist a few years ago.") == ["I broke my wrist around 2022"]
    assert drawn("I broke my wrist three years ago.") == ["I broke my wrist in 2022"]


def test_the_listeners_things_give_no_fact(drawn):
    assert drawn("He is a fox terrier.", "Your dog is lovely.") == []
