import pytest
from hypothesis import given
from hypothesis import strategies as st

from earmark.language.sentences import sentences


def parts(text):
    return [(text[s.words[0].start : s.words[-1].end], s.asks) for s in sentences(text)]


@pytest.mark.parametrize(
    "text",
    [
        "where does my sister live",
        "am i allergic to anything",
        "is maya married",
        "how many children do i have",
        "in which city was i born",
        "could you remind me where I parked",
        "tell me about my boss",
        "I forgot where the key is",
        "who lives in Lisbon",
    ],
)
def test_a_question_needs_no_question_mark(text):
    assert parts(f"um, so {text}") == [(text, True)]


@pytest.mark.parametrize(
    "text",
    [
        "When I was young I lived in Rome",
        "What a day",
        "Had a great walk",
        "Will is my brother",
        "I know where the key is",
        "I have a friend who is a pilot",
        "remind me to call Sam",
        "What I love most is jazz",
    ],
)
def test_a_statement_may_open_like_a_question(text):
    assert parts(text) == [(text, False)]


def test_a_statement_that_runs_into_a_question_is_cut():
    assert parts("i just got home what's my cat called and where do i work") == [
        ("i just got home", False),
        ("what's my cat called", True),
        ("where do i work", True),
    ]


@given(
    st.text()
    | st.lists(st.sampled_from(["what", "is", "my", ",", "?", "and", "do", "i", "tell", "me"])).map(
        " ".join
    )
)
def test_parts_are_in_order_and_never_overlap(text):
    starts = [word.start for sentence in sentences(text) for word in sentence.words]
    assert starts == sorted(set(starts))
