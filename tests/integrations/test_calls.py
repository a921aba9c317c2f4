"""WebRTC offers, from aiortc. The console's tests make a whole call from a browser."""

import asyncio
import json
from contextlib import asynccontextmanager

import pytest
from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription

from tests.support.server import PATIENCE_S, running

pytestmark = pytest.mark.models

CALLS = "/v1/users/ana/realtime/calls"


@asynccontextmanager
async def offering():
    peer, events = RTCPeerConnection(RTCConfiguration([])), asyncio.Queue()
    peer.addTransceiver("audio")
    peer.createDataChannel("oai-events").on("message", events.put_nowait)
    await peer.setLocalDescription()
    try:
        yield peer, events
    finally:
        await peer.close()


async def test_a_form_sets_the_session_and_a_call_counts_as_a_socket(settings, fake_models):
    one = settings.model_copy(update={"max_sockets": 1})
    async with running(one, fake_models) as server, offering() as (peer, events):
        offer = peer.localDescription.sdp
        form = {"sdp": (None, offer), "session": (None, json.dumps({"instructions": "Be brief."}))}
        answer = await server.http.post(CALLS, files=form)
        assert (answer.status_code, "srflx" in answer.text) == (201, False)
        await peer.setRemoteDescription(RTCSessionDescription(answer.text, "answer"))
        created = json.loads(await asyncio.wait_for(events.get(), PATIENCE_S))
        assert created["session"]["instructions"] == "Be brief."

        assert (await server.http.post(CALLS, content=offer)).status_code == 429
        hangup = f"{answer.headers['Location']}/hangup"
        assert (await server.http.post(hangup.replace("ana", "bo"))).status_code == 404
        assert (await server.http.post(hangup)).status_code == 200
        async with server.socket():
            pass


@pytest.mark.parametrize("offer", [b"", b"hello", b"v=0\r\nm=audio", b"\xff"])
async def test_a_bad_offer_is_refused(server, offer):
    response = await server.http.post(CALLS, content=offer)
    assert response.status_code == 422
    assert "offer" in response.json()["error"]["message"]
