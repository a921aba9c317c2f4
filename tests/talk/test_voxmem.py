"""The adapter on real speech, and the benchmark's plan and marking."""

import shutil
from contextlib import closing
from itertools import islice

import pytest

from earmark.bench import voxmem
from earmark.bench.audio_memory import run, script
from earmark.bench.audio_memory.grading import is_right
from earmark.bench.audio_memory.studio import Studio, Take
from earmark.bench.voxmem.adapter import ABSTENTION, Adapter
from earmark.bench.voxmem.clips import Clips
from earmark.bench.voxmem.messages import read_messages
from earmark.errors import InvalidInput
from earmark.models.hub import ModelCache

SOUNDS = ["dog_bark", "rain", "rooster", "sea_waves"]


def user(path, *texts):
    parts = [{"type": "text", "text": text} for text in texts]
    return {"role": "user", "content": [*parts, {"type": "audio", "audio": str(path)}]}


@pytest.mark.models
def test_the_adapter_hears_each_clip_once(settings, text_models, tmp_path, monkeypatch):
    studio = Studio(ModelCache(settings.models), tmp_path, {})
    plain, whispered, question = (
        studio.record(Take(text, "ljspeech", style))
        for text, style in [
            ("The dentist appointment is on Friday this week.", None),
            ("The passport is hidden in the kitchen drawer.", "whispering"),
            ("Tell me, what did I say in a whisper?", None),
        ]
    )
    first = [
        user(plain, "Answer briefly.", "Session timestamp: 2025-03-01 09:00"),
        {"role": "assistant", "content": "Noted."},
    ]
    second = user(whispered, "Session timestamp: 2025-03-02 09:00")
    asked = user(question, "Session timestamp: 2025-03-09 18:30")
    with closing(Adapter(settings, text_models)) as adapter:
        adapter.clips = Clips(settings, tmp_path / "heard")
        monkeypatch.setattr(voxmem, "_adapter", lambda _: adapter)
        result = voxmem.run([*first, second, asked], max_new_tokens=200)
        assert result["ok"]
        assert "passport" in result["response_text"]
        assert "dentist" not in result["response_text"]

        adapter.clips = Clips(settings, tmp_path / "heard")
        monkeypatch.setattr("earmark.bench.voxmem.clips.read", None)
        moved = user(shutil.copy(question, tmp_path / "0007.wav"), "Session timestamp: ")
        assert voxmem.run([*first, moved])["response_text"] == ABSTENTION
        assert adapter.answer([*first, second, asked], listens=False) == ABSTENTION
        assert "gone.wav" in voxmem.run([user(tmp_path / "gone.wav")])["error"]


def test_a_question_must_be_audio():
    with pytest.raises(InvalidInput, match="question as audio"):
        read_messages([{"role": "user", "content": "Who spoke?"}])


@pytest.mark.parametrize("seed", range(20))
def test_a_round_fills_every_cell_and_gives_nothing_away(seed):
    conversations, items = script.plan_round(seed, SOUNDS, "held_out")
    assert (conversations, items) == script.plan_round(seed, SOUNDS, "held_out")
    assert len({(item.kind, item.operation) for item in items}) == 11
    assert all(item.gold and set(item.gold) <= set(item.choices) for item in items)
    everything = [*conversations, *islice(script.filler(SOUNDS, 50), 50)]
    said = " ".join(take.text for each in everything for take in each.takes).lower()
    assert not any(word in said for word in ["voice", "whisper", "shout", "noise", "bark", " rain"])


def test_lengths_nest():
    class Stopwatch:
        def seconds(self, take):
            return len(take.text) / 15

    planned, _ = script.plan_round(0, SOUNDS, "tuning")
    short, long = (run.filled(planned, script.filler(SOUNDS, 12), n, Stopwatch()) for n in (16, 32))
    assert set(planned) < set(short) < set(long)
    assert {each for each in long if each.evidence} <= set(planned)


def test_an_answer_that_hedges_or_reorders_is_wrong():
    item = script.Item("sound", "order", Take("?", "john"), ["rain", "dog_bark"], SOUNDS)
    assert is_right(item, "First rain, then a dog barking.")
    for wrong in ["First a dog barking, then rain.", "Rain, a dog or a rooster.", ABSTENTION]:
        assert not is_right(item, wrong)
