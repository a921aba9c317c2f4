"""A client that posts turns without pause, and sends again what was not acknowledged."""

import random
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import httpx

from earmark.errors import Conflict, Unavailable

Turn = dict[str, str]

_SENTENCES = (
    "I moved to {name}.",
    "My friend {name} plays the {thing}.",
    "I bought a {thing} from {name} yesterday.",
    "I'm worried about my lesson with {name}.",
    "Does {name} still have the {thing}?",
)
_REPLY = "Have you asked {name} about the {thing}?"
_THINGS = ("cello", "banjo", "flute", "harp", "trumpet", "piano", "violin", "drum")
_START = datetime(2024, 1, 1, tzinfo=UTC)
_TURNS_IN_A_CONVERSATION = 20
# The other requests return before their background work, so kills also find a backlog.
_SHARE_THAT_WAITS = 0.4


@dataclass
class Writer:
    """Each has a user of its own, so that the order of a user's turns is known."""

    user: str
    chance: random.Random
    acknowledged: list[Turn] = field(default_factory=list)
    in_doubt: list[Turn] = field(default_factory=list)
    resent: int = 0
    last_before_kills: dict[str, Turn] = field(default_factory=dict)

    def write_until_killed(self, url: str) -> None:
        with client(url, self.user) as http:
            try:
                while True:
                    self.post(http, wait=self.chance.random() < _SHARE_THAT_WAITS)
            except httpx.TransportError:
                self.last_before_kills |= {turn["id"]: turn for turn in self.acknowledged[-1:]}

    def post(self, http: httpx.Client, wait: bool) -> None:
        self.resent += len(self.in_doubt)
        first = len(self.acknowledged)
        self.in_doubt = self.in_doubt or [
            self._turn(first + n) for n in range(self.chance.randint(1, 3))
        ]
        http.post("/turns", params={"wait": wait}, json={"turns": self.in_doubt})
        self.acknowledged += self.in_doubt
        self.in_doubt = []

    def _turn(self, number: int) -> Turn:
        name = made_up_name(self.chance)
        role = "assistant" if number % 2 else "user"
        sentence = self.chance.choice(_SENTENCES) if role == "user" else _REPLY
        text = sentence.format(name=name.title(), thing=self.chance.choice(_THINGS))
        return {
            "id": f"turn-{number}",
            "text": text,
            "role": role,
            "session": f"talk-{number // _TURNS_IN_A_CONVERSATION}",
            "at": (_START + timedelta(minutes=number)).isoformat(),
        }


def made_up_name(chance: random.Random) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4))


def client(url: str, user: str) -> httpx.Client:
    return httpx.Client(
        base_url=f"{url}/v1/users/{user}",
        timeout=600,
        trust_env=False,
        # Plain HTTP, and loading the certificates would take longer than some lives do.
        verify=False,
        event_hooks={"response": [_require_success]},
    )


def _require_success(response: httpx.Response) -> None:
    if response.status_code == httpx.codes.CONFLICT:
        raise Conflict(response.read().decode())
    if response.is_error:
        raise Unavailable(f"The server answered {response.status_code}: {response.read().decode()}")
