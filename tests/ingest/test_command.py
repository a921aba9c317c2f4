import pytest

from earmark.clients.transcripts import Hints
from earmark.commands import ingest as command
from earmark.commands.ingest import ingest
from earmark.errors import EarmarkError
from tests.support.fake_audio import say
from tests.support.speech import silence, wav


@pytest.fixture
def files(tmp_path):
    contents = {
        "recording.txt": wav(silence(0.5), say("I am allergic to peanuts"), silence(1)),
        "chat.wav": b"Ana: I live in Turin.\nBo: I keep bees.\n",
        "dates.txt": b"[01/02/2024] Ana: Hi\n",
        "photo.png": b"\x89PNG\r\n\x1a\n" + bytes(100),
    }
    for name, content in contents.items():
        (tmp_path / name).write_bytes(content)
    return {name: tmp_path / name for name in [*contents, "missing.srt"]}


async def test_content_decides_and_twice_stores_once(server, settings, files, capsys):
    good = [files["recording.txt"], files["chat.wav"]]
    for _ in range(2):
        await ingest(settings, server.url, "ana", good, Hints(), None)
    turns = await server.items("turns")
    assert sorted(turn["text"] for turn in turns) == [
        "I am allergic to peanuts.",
        "I keep bees.",
        "I live in Turin.",
    ]
    assert [session["closed"] for session in await server.items("sessions")] == [True, True]
    assert "chat.wav: 2 turns" in capsys.readouterr().out


async def test_bad_files_do_not_lose_the_others(server, settings, files, capsys):
    given = [files[name] for name in ("dates.txt", "photo.png", "missing.srt", "chat.wav")]
    with pytest.raises(EarmarkError, match="3 of 4 files failed"):
        await ingest(settings, server.url, "ana", given, Hints(), None)
    assert len(await server.items("turns")) == 2
    complaints = capsys.readouterr().err
    assert "dates.txt: line 1: the date 01/02/2024 is ambiguous" in complaints
    assert "photo.png: The file cannot be read as audio" in complaints
    assert "missing.srt: No such file" in complaints


async def test_me_makes_a_name_the_default_speaker(server, settings, files):
    await ingest(settings, server.url, "ana", [files["chat.wav"]], Hints(), "Ana")
    (typed,) = await server.remember("Hello again.")
    assert typed["speaker"] == "Ana"
    assert [speaker["name"] for speaker in await server.items("speakers")] == ["Ana", "Bo"]


async def test_transcripts_need_no_audio_models(server, settings, files, monkeypatch):
    asked, reach = [], command.reach
    monkeypatch.setattr(
        command, "reach", lambda *args, audio: asked.append(audio) or reach(*args, audio=audio)
    )
    for name in ("chat.wav", "recording.txt"):
        await ingest(settings, server.url, "ana", [files[name]], Hints(), None)
    assert asked == [False, True]


async def test_it_ends_with_what_was_stored_and_skipped(server, settings, files, capsys):
    log = files["dates.txt"]
    log.write_text("25/03/24, 10:00 - Cy: Hi\n25/03/24, 10:01 - Cy: <Media omitted>\n")
    given = [log, files["recording.txt"], files["chat.wav"]]
    for summary in (
        "4 turns stored (Cy 1, user 1, Ana 1, Bo 1)",
        "0 turns stored, 4 already stored",
    ):
        await ingest(settings, server.url, "ana", given, Hints(), None)
        assert capsys.readouterr().out.splitlines()[-2:] == [
            f"In all: {summary}",
            "  Skipped 1: attachment, call or deleted message",
        ]


async def test_names_with_commas_stay_apart_in_the_summary(server, settings, files, capsys):
    files["dates.txt"].write_text("Berg, Ida: I keep bees.\nBo: Oh.\n")
    await ingest(settings, server.url, "ana", [files["dates.txt"]], Hints(), None)
    assert "(Berg, Ida 1; Bo 1)" in capsys.readouterr().out
