"""OpenAI's JavaScript Agents SDK in Chromium, over WebRTC, with real speech."""

import base64
import shutil
import subprocess
import tarfile

import pytest

from tests.support.speech import silence, speak, wav

pytestmark = pytest.mark.models

SDK = "@openai/agents-realtime@0.20.0"
CONNECT = """async ([url, apiKey]) => {
    const sdk = window.OpenAIAgentsRealtime;
    const sound = new AudioContext(), microphone = sound.createMediaStreamDestination();
    const hum = new ConstantSourceNode(sound, {offset: 1e-6});
    hum.connect(microphone);
    hum.start();
    window.say = async (file) => {
        const bytes = Uint8Array.from(atob(file), (c) => c.charCodeAt(0));
        const buffer = await sound.decodeAudioData(bytes.buffer);
        const source = new AudioBufferSourceNode(sound, {buffer});
        source.connect(microphone);
        source.start();
    };
    const transport = new sdk.OpenAIRealtimeWebRTC({baseUrl: url, mediaStream: microphone.stream});
    const session = new sdk.RealtimeSession(new sdk.RealtimeAgent({name: "Test"}), {transport});
    Object.assign(window, {session, seen: [], errors: []});
    session.on("transport_event", (event) => seen.push(event));
    session.on("error", (error) => errors.push(error));
    await session.connect({apiKey});
    window.energy = async () => {
        const all = [...(await transport.connectionState.peerConnection.getStats()).values()];
        return all.find((each) => each.type === "inbound-rtp").totalAudioEnergy;
    };
}"""


@pytest.fixture(scope="module")
def sdk(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("Fetching the SDK needs npm")
    folder = tmp_path_factory.mktemp("sdk")
    subprocess.run(["npm", "pack", "--silent", SDK], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        return (
            package.extractfile("package/dist/bundle/openai-realtime-agents.umd.js").read().decode()
        )


async def until(page, type, count=1):
    await page.wait_for_function(f"seen.filter((e) => e.type === '{type}').length >= {count}")
    return await page.evaluate(f"seen.filter((e) => e.type === '{type}')[{count - 1}]")


async def say(page, text):
    await page.evaluate("say", base64.b64encode(wav(speak(text), silence(0.2))).decode())


async def test_a_spoken_round_trip_and_a_barge_in(real_server, visit, sdk):
    story = (
        "My garden has roses, tulips, daisies, a pond, a shed, two benches and a very old pear tree"
    )
    await real_server.remember("My sister lives in Lisbon.")
    page = await visit(f"{real_server.url}/healthz", bypass_csp=True)
    await page.mouse.click(1, 1)
    await page.add_script_tag(content=sdk)
    token = (await real_server.post("realtime/client_secrets"))["value"]
    await page.evaluate(CONNECT, [f"{real_server.url}/v1/realtime/calls", token])

    await say(page, "Where does my sister live?")
    await until(page, "output_audio_buffer.stopped")
    assert "Lisbon" in (await until(page, "response.output_audio_transcript.done"))["transcript"]
    assert await page.evaluate("energy()") > 0.01

    await page.evaluate(
        "(text) => session.sendMessage(text)", f"{story}, {story}. What did I just say?"
    )
    await until(page, "response.done", 2)
    await page.evaluate("session.sendMessage('What did I just say?')")
    await until(page, "response.done", 3)
    await say(page, "Wait, stop, I want to ask you something else.")
    await until(page, "output_audio_buffer.cleared")
    cut = await until(page, "conversation.item.truncated")
    await page.evaluate("session.close()")
    kept = {turn["id"]: turn["text"] for turn in await real_server.items("turns")}
    assert "pear tree" not in kept.get(cut["item_id"], "")
    assert await page.evaluate("errors") == []
