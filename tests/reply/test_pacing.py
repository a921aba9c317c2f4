"""When the pieces of a slow model's text are let out, on a clock that the test moves."""

import re

from earmark.pipeline.reply.clauses import CHARACTERS_PER_S
from earmark.pipeline.reply.pacing import Pacer

LONG = (
    "Leaves change colour in the autumn because the green in them fades and shows the "
    "yellow that was there all summer. Rain can bring them down early."
)


def paced(text, seconds_a_word, speed=1.0):
    """Each piece, with the time at which it came."""
    now = [0.0]
    pacer, pieces = Pacer(lambda: now[0], speed), []
    for word in re.findall(r"\s*\S+", text):
        now[0] += seconds_a_word
        for piece in pacer.push(word):
            pacer.speaking(piece)
            pieces.append((now[0], piece))
    return [*pieces, (now[0], pacer.flush())]


def test_a_slow_model_is_heard_soon_and_never_runs_dry():
    pieces = paced(LONG, 0.2)
    assert "".join(piece for _, piece in pieces) == LONG
    assert pieces[0][0] < 1.5
    assert pieces[0][1] == "Leaves change colour "
    silent_at = pieces[0][0]
    for at, piece in pieces:
        assert at <= silent_at
        silent_at += len(piece) / CHARACTERS_PER_S


def test_sentences_stay_whole_for_a_quick_model_and_for_text():
    whole = re.split(r"(?<=\. )", LONG)
    assert [piece for _, piece in paced(LONG, 0.01)] == whole
    assert [piece for _, piece in paced(LONG, 0.2, speed=None)] == whole


def test_a_sentence_about_the_user_is_not_begun_before_it_can_be_checked():
    claim = "You went to the coast with a friend in the spring. "
    assert paced(f"{claim}Lovely.", 0.2)[0][1] == claim


def test_a_question_or_advice_is_begun_at_once_unless_it_supposes_something_of_theirs():
    for opening in ("Have you tried ", "You could try "):
        assert paced(f"{opening}a walk by the river in the evening?", 0.2)[0][1] == opening
    supposing = "Does your dog like a walk by the river in the evening?"
    assert paced(supposing, 0.2)[0][1] == supposing


def test_a_mark_that_ends_a_sentence_does_not_wait_for_the_next_word():
    assert paced("How lovely! Tell me more.", 0.2)[0] == (0.4, "How lovely!")
