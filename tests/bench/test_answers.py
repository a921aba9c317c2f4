import json

import pytest

from earmark.bench.answers import dataset
from earmark.bench.answers.run import verdict
from earmark.errors import InvalidInput
from earmark.memory.types import Answer


@pytest.mark.parametrize(
    ("gold", "said", "expected"),
    [
        ("running and pottery", "Mel runs.", "right"),
        ("beach, mountains, forest", "Mel camped at the beach.", "something else"),
        ("pottery", "Pottery " + "word " * 50, "something else"),
        (None, "Mel runs.", "something else"),
        ("pottery", None, "declined"),
    ],
)
def test_an_answer_is_right_if_it_is_short_and_holds_half_of_the_gold(gold, said, expected):
    assert verdict(gold, Answer(answer=said or "", abstained=not said, memories=[])) == expected


def test_realtalk_is_read_from_a_folder(tmp_path):
    turn = {"clean_text": "Hi", "speaker": "Al", "date_time": "28.12.2023, 18:38:15", "dia_id": "1"}
    qa = [{"question": "Who?", "answer": "Al", "category": kind} for kind in (1, 3)]
    (tmp_path / "chat.json").write_text(json.dumps({"session_1": [turn], "qa": qa}))
    [chat] = dataset.load(tmp_path)
    assert ([t.at.day for t in chat.turns], len(chat.questions)) == ([28], 1)
    (tmp_path / "chat.json").write_text("{}")
    with pytest.raises(InvalidInput, match="format"):
        dataset.load(tmp_path)
