"""The change feed, posted to the operator's address."""

import base64
import hmac
import json

import httpx
import pytest

from earmark.errors import InvalidInput
from earmark.memory.webhook import Webhook
from earmark.settings import load_settings

pytestmark = pytest.mark.models


class Receiver:
    def __init__(self, core, clock):
        self.status, self.requests = 204, []
        http = httpx.AsyncClient(transport=httpx.MockTransport(self._take))
        secret = f"whsec_{base64.b64encode(b'the key').decode()}"
        self.restarted = lambda: Webhook(core.db, clock, http, "http://hook.test/in", secret)
        self.deliver = self.restarted().deliver

    def _take(self, request):
        self.requests.append(request)
        return httpx.Response(self.status)

    @property
    def events(self):
        return [json.loads(request.content) for request in self.requests]


@pytest.fixture
def receiver(core, clock):
    return Receiver(core, clock)


async def test_each_change_is_posted_once_and_signed(bank, receiver):
    await bank.write("ana", "I live in Turin")
    await receiver.deliver()
    await receiver.restarted().deliver()
    ((request,), (event,)) = receiver.requests, receiver.events
    assert (event["user"], event["type"], event["memory"]["text"]) == (
        "ana",
        "added",
        "I live in Turin",
    )
    signed = f"{request.headers['webhook-id']}.{request.headers['webhook-timestamp']}.".encode()
    signature = base64.b64encode(hmac.digest(b"the key", signed + request.content, "sha256"))
    assert request.headers["webhook-signature"] == f"v1,{signature.decode()}"


async def test_a_failure_is_retried_later_without_what_was_erased_since(bank, receiver, clock):
    fact = await bank.write("ana", "I live in Turin")
    receiver.status = 500
    await receiver.deliver()
    await receiver.deliver()
    assert len(receiver.requests) == 1

    await bank.forget("ana", fact.id)
    receiver.status = 200
    clock.advance(seconds=3)
    await receiver.deliver()
    assert [(e["type"], e["memory"]) for e in receiver.events[1:]] == [
        ("added", None),
        ("erased", None),
    ]


async def test_an_alert_goes_before_a_backlog(bank, core, receiver):
    await bank.write("ana", "I live in Turin")
    await core.alerts.record("ana", "item_1", "fall")
    await receiver.deliver()
    assert [(e["type"], e["kind"]) for e in receiver.events] == [("alert", "fall"), ("added", None)]


def test_an_address_needs_a_secret():
    with pytest.raises(InvalidInput, match="EARMARK_WEBHOOK_SECRET"):
        load_settings(webhook_url="http://hook.test/in")
