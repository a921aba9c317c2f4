import io
import tracemalloc

import av
import numpy as np
import pytest
import soxr

from earmark.clients.transcripts import is_text
from earmark.errors import InvalidInput
from earmark.models.audio import RATE
from earmark.pipeline import decoding
from earmark.pipeline.decoding import decode, duration
from tests.support.fake_audio import say, words_in
from tests.support.speech import silence, speak, wav

WORDS = "my sister lives in Lisbon"
SOUND = np.concatenate([silence(0.192), say(WORDS), silence(0.3)])


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def encoded(channels, container="wav", codec="pcm_s16le", rate=RATE, into=io.BytesIO):
    rows = np.stack([soxr.resample(channel, RATE, rate) for channel in channels])
    layout, file = {1: "mono", 2: "stereo", 6: "5.1"}[len(rows)], into()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(rows.astype(np.float32), "fltp", layout)
        frame.sample_rate = rate
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def decoded(data):
    return np.concatenate(list(decode(io.BytesIO(data))))


@pytest.mark.parametrize(
    ("container", "codec", "rate"),
    [
        ("wav", "pcm_u8", 8000),
        ("wav", "pcm_mulaw", 8000),
        ("wav", "pcm_s16le", 22050),
        ("wav", "pcm_s24le", 96000),
        ("wav", "pcm_f32le", 44100),
        ("flac", "flac", 96000),
        ("mp3", "libmp3lame", 44100),
        ("ipod", "aac", 44100),
        ("ogg", "libopus", 48000),
        ("webm", "libopus", 48000),
    ],
)
def test_every_form_with_one_silent_channel(container, codec, rate):
    data = encoded([SOUND * 0, SOUND], container, codec, rate)
    assert not is_text(data[:4096])
    assert words_in(decoded(data)) == WORDS
    assert duration(io.BytesIO(data)) == pytest.approx(len(SOUND) / RATE, abs=0.1)


@pytest.mark.parametrize("length", [b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f"])
def test_a_wav_streamed_with_no_length(length):
    data = wav(SOUND)
    streamed = data[:4] + length + data[8:40] + length + data[44:]
    assert np.array_equal(decoded(streamed), decoded(data))


def test_quiet_8_bit_audio_is_not_taken_for_text():
    assert not is_text(encoded([SOUND * 0], codec="pcm_u8")[:4096])


def test_webm_as_a_browser_streams_it():
    assert words_in(decoded(encoded([SOUND], "webm", "libopus", 48000, Pipe))) == WORDS


@pytest.mark.parametrize("gains", [(1, 0), (1, 1), (1, -1), (0, 0, 1, 0, 0, 0)])
def test_channels_mix_to_the_same_sound(gains):
    mixed = decoded(encoded([SOUND * gain for gain in gains]))
    assert np.allclose(mixed[: len(SOUND)], SOUND, atol=1e-3)


def test_a_speaker_on_each_channel_keeps_both():
    left, right = (
        np.concatenate(p) for p in ((say("yes"), silence(0.192)), (silence(0.192), say("no")))
    )
    assert words_in(decoded(encoded([left * 2, right * 2]))) == "yes no"


def test_a_cut_off_file_and_files_joined_end_to_end():
    mono = encoded([SOUND], "mp3", "libmp3lame", 44100)
    assert words_in(decoded(mono[:-300])) == WORDS
    joined = decoded(mono + encoded([SOUND, SOUND], "mp3", "libmp3lame", 48000))
    assert len(joined) == pytest.approx(2 * len(SOUND), rel=0.1)


@pytest.mark.parametrize(
    "data", [b"", b"%PDF-1.7\n" + bytes(range(256)), wav(SOUND)[:30], wav(SOUND[:0])], ids=len
)
def test_what_is_not_audio_is_refused(data):
    with pytest.raises(InvalidInput, match="audio"):
        decoded(data)


def test_too_long_a_recording_is_refused_before_any_of_it_is_given(monkeypatch):
    monkeypatch.setattr(decoding, "MAX_RECORDING_S", 1)
    with pytest.raises(InvalidInput, match="longer than"):
        next(decode(io.BytesIO(wav(SOUND))))


def test_memory_does_not_grow_with_the_audio():
    file = io.BytesIO(wav(np.tile(SOUND, 60)))
    tracemalloc.start()
    samples = sum(map(len, decode(file)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert samples >= len(SOUND) * 60
    assert peak < samples * 4 / 5


@pytest.mark.models
async def test_quiet_and_half_silent_recordings_give_the_turns_of_a_clean_one(real_server):
    first, second = speak("My sister lives in Lisbon."), speak("I am allergic to peanuts.")
    sound = np.concatenate([silence(0.5), first, silence(2), second, silence(0.5)])
    forms = {"clean": [sound], "quiet": [sound / 300], "stereo": [sound * 0, sound]}
    heard = {}
    for user, channels in forms.items():
        sent = await real_server.http.post(f"/v1/users/{user}/audio", content=encoded(channels))
        heard[user] = sent.json()["turns"]
    for turns in heard.values():
        assert len(turns) == 2
        assert "sister lives in lisbon" in turns[0]["text"].lower()
        assert "allergic to peanuts" in turns[1]["text"].lower()
        for turn, clean in zip(turns, heard["clean"], strict=True):
            assert turn["start_s"] == pytest.approx(clean["start_s"], abs=0.15)
            assert turn["speaker"] == clean["speaker"]


def test_a_tag_in_another_encoding_is_no_obstacle():
    plain = encoded([SOUND])
    title = b"INFOINAM\x06\0\0\0Caf\xe9\0\0"
    body = plain[8:].replace(
        b"data", b"LIST" + len(title).to_bytes(4, "little") + title + b"data", 1
    )
    assert np.array_equal(decoded(b"RIFF" + len(body).to_bytes(4, "little") + body), decoded(plain))
