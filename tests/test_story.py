"""The main job from end to end: real processes, real models and the official OpenAI SDK."""

import asyncio
import base64
import json

import numpy as np
import openai
import pytest
import soxr

from earmark.models.audio import RATE
from earmark.pipeline.formats import AudioFormat
from earmark.pipeline.speech.transcript import Expectation
from earmark.settings import Settings
from tests.support.process import earmark, serving
from tests.support.server import PATIENCE_S, SDK_EVENT
from tests.support.speech import pcm16, silence, speak, wav

pytestmark = pytest.mark.models


async def say(url, text):
    """Gives the reply's transcript and its audio."""
    audio = pcm16(silence(0.3, 24_000), speak(text, rate=24_000), silence(1, 24_000))
    async with (
        openai.AsyncOpenAI(base_url=f"{url}v1/users/ana", api_key="unused") as client,
        client.realtime.connect(model="gpt-realtime") as connection,
        asyncio.timeout(PATIENCE_S),
    ):
        await connection.session.update(session={"type": "realtime", "instructions": "Be kind."})
        for offset in range(0, len(audio), 4800):
            chunk = base64.b64encode(audio[offset : offset + 4800]).decode()
            await connection.input_audio_buffer.append(audio=chunk)
        reply = b""
        while True:
            event = SDK_EVENT.validate_json(await connection.recv_bytes())
            assert event.type != "error", event
            if event.type == "response.output_audio.delta":
                reply += base64.b64decode(event.delta)
            if event.type == "response.done":
                assert event.response.status == "completed"
                return event.response.output[0].content[0].transcript, reply


@pytest.fixture
def steady_voice(tmp_path_factory, real_models):
    """The default voice without its random variation, which a recogniser sometimes mishears."""
    name = Settings().voice
    model = Settings().models / f"piper-{name}" / f"{name}.onnx"
    config = json.loads(model.with_suffix(".onnx.json").read_bytes())
    config["inference"] |= {"noise_scale": 0, "noise_w": 0}
    steady = tmp_path_factory.mktemp("voice") / model.name
    steady.symlink_to(model)
    steady.with_suffix(".onnx.json").write_text(json.dumps(config))
    return str(steady)


async def test_what_is_said_is_answered_aloud_after_a_restart(tmp_path, real_models, steady_voice):
    with serving(tmp_path) as url:
        acknowledgement, _ = await say(url, "My sister lives in Lisbon.")
        assert acknowledgement

    with serving(tmp_path, HF_HUB_OFFLINE="1", EARMARK_VOICE=steady_voice) as url:
        answer, audio = await say(url, "Where does my sister live?")
        forwarded = earmark("recall", "my sister", "--user", "ana", "--json", "--data", tmp_path)

    assert "your sister lives in lisbon" in answer.lower()
    heard = soxr.resample(AudioFormat().decode(audio), 24_000, RATE)
    heard = np.concatenate([silence(0.3), heard])
    transcript = await real_models.careful.transcribe(heard, Expectation("en"))
    assert "sister lives in" in transcript.text.lower()
    assert "Lisbon" in json.loads(forwarded.stdout)["memories"][0]["text"]


def test_talk_and_recall_work_with_no_server_running(tmp_path, real_models):
    recording = tmp_path / "cat.wav"
    recording.write_bytes(wav(speak("My dog is afraid of the rain.")))
    data = ("--user", "ana@example.com", "--data", tmp_path / "data")

    talk = earmark("talk", "--file", recording, *data)
    assert talk.returncode == 0, talk.stderr
    heard, reply = talk.stdout.splitlines()
    assert heard.lower().startswith("you: my dog is afraid")
    assert reply.startswith("earmark: ")
    assert "afraid of the rain" in earmark("recall", "What scares my dog?", *data).stdout
