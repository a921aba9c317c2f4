"""Plans alone, with no memory to run them on."""

from datetime import date

import pytest

from earmark.language.plans.planner import read_plan
from earmark.memory.findings.talk.cues import manner_labels
from earmark.memory.findings.talk.topics import Fit, read_topic

pytestmark = pytest.mark.models

TODAY = date(2025, 3, 10)
PLANS = {
    "what was that racket when I was telling you about mum's operation": ("sound", "find"),
    "You were told that the lease ends in June. By whom?": ("speaker", "find"),
    "Who keeps going on about the heating?": ("speaker", "most"),
    "Whenever I got on to the loan, how did I tend to sound?": ("delivery", "most"),
    "Starting with the earliest, what noises went with my comments on the loan?": (
        "sound",
        "order",
    ),
    "Are many of us have said something about the loan?": ("speaker", "count_distinct"),
    "Which day did the exam have until I last changed it?": ("words", "previous"),
}


def test_the_wording_does_not_matter(text_models):
    plans = {text: read_plan(text, TODAY, text_models.syntax).plan for text in PLANS}
    assert {text: (plan.want, plan.operation) for text, plan in plans.items()} == PLANS


@pytest.mark.parametrize(
    "text",
    [
        "",
        "When did Maya sign up for a pottery class?",
        "Small steps add up, so don't give up!",
        "What did I eat when the shop was shut?",
    ],
)
def test_what_is_not_about_a_turn_cannot_be_declined(text_models, text):
    planned = read_plan(text, TODAY, text_models.syntax)
    assert planned is None or not planned.firm


@pytest.mark.parametrize(
    ("said", "label"),
    [
        ("faster than normal", "fast_speech"),
        ("at a slow speed", "slow_speech"),
        ("taking my time", "slow_speech"),
        ("keeping my voice down", "whispering"),
        ("at the top of my voice", "shouting"),
        ("in fits and starts", "pause_heavy"),
        ("down", "sad"),
    ],
)
def test_a_manner_in_other_words(text_models, said, label):
    assert manner_labels(said, text_models.embedder) == {label}


@pytest.mark.parametrize(
    ("topic", "heard", "fits"),
    [
        ("the roof repair", "The price of the Rufre Paris $90.", True),
        ("the phone charger", "The phone charges in the garden.", True),
        ("the key is in the hallway", "The key is kept in the whole way.", True),
        ("the key is in the bedroom", "The key is in the bathroom.", False),
        ("the train ticket", "The plane ticket is here.", False),
        ("the rent", "That was quite a rant.", False),
    ],
)
def test_a_misheard_word_fits_and_another_word_does_not(text_models, topic, heard, fits):
    assert (read_topic(topic, text_models.syntax).fit(heard)[0] == Fit.FULL) == fits
