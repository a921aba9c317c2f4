import tracemalloc

import av
import numpy as np
import pytest

from earmark.models.audio import RATE
from earmark.models.vad import SileroVad
from earmark.pipeline.audio_buffer import AudioBuffer
from earmark.pipeline.formats import AudioFormat, StreamDecoder
from tests.support.fake_audio import FakeVad
from tests.support.speech import pcm16, silence, speak


@pytest.mark.parametrize(("encoding", "codec"), [("pcmu", "pcm_mulaw"), ("pcma", "pcm_alaw")])
def test_g711_matches_ffmpeg(encoding, codec):
    reference = av.CodecContext.create(codec, "r")
    reference.sample_rate, reference.layout = 8000, "mono"
    (frame,) = reference.decode(av.Packet(bytes(range(256))))
    ours = AudioFormat(encoding, 8000)
    decoded = ours.decode(bytes(range(256)))
    assert np.array_equal(decoded * 32768, frame.to_ndarray()[0])
    assert np.array_equal(ours.decode(ours.encode(decoded, 8000)), decoded)


@pytest.mark.models
def test_the_vad_gives_the_same_verdicts_at_any_chunk_size_beside_other_streams():
    audio = pcm16(silence(0.5, 24_000), speak("Don't call Sam.", rate=24_000), silence(1, 24_000))
    vad = SileroVad()
    streams = {
        size: (StreamDecoder(AudioFormat()), AudioBuffer(vad.stream()), [])
        for size in (320, 1441, 8000)
    }
    for step in range(len(audio) // 320 + 1):
        for size, (decoder, buffer, verdicts) in streams.items():
            verdicts += buffer.append(decoder.decode(audio[step * size : (step + 1) * size]))
    first, *others = (verdicts for _, _, verdicts in streams.values())
    assert others == [first, first]
    speech = [probability > 0.5 for probability, _ in first]
    assert 20 < sum(speech) < 45
    assert not any(speech[:12] + speech[-20:])


def test_an_hour_of_silence_takes_no_more_memory_than_a_minute():
    buffer, position, sizes = AudioBuffer(FakeVad().stream()), 0, []
    tracemalloc.start()
    for _ in range(60):
        for _ in range(20):
            position += len(buffer.append(np.zeros(3 * RATE, np.float32)))
            buffer.drop_idle(position)
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] < sizes[0] * 1.1


@pytest.mark.parametrize("rate", [8000, 16_000, 22_050, 24_000, 44_100, 48_000])
def test_a_stream_is_never_behind_the_audio_that_was_sent(rate):
    decoder, decoded = StreamDecoder(AudioFormat("pcm", rate)), 0
    for chunk in range(1, 20):
        decoded += len(decoder.decode(bytes(rate // 50 * 2)))
        assert 0 <= decoded - chunk * 320 <= 4
