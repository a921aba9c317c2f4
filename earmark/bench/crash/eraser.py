"""A client whose erasure is cut short by a kill."""

import random
import time
from collections import Counter
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path

import httpx

from earmark.bench import traces
from earmark.bench.crash.writer import client, made_up_name
from earmark.errors import Conflict
from earmark.memory.store.sqlite import read_only

ERASURES, BEGUN = "Kills during or just after an erasure", "Erasures that a kill left half done"
UNFINISHED, TRACES = "Erasures unfinished after the next start", "Erased words left on disk"
OVERREACH = "Turns erased that were not asked for"
LOAD, FAULTS = (ERASURES, BEGUN), (UNFINISHED, TRACES, OVERREACH)

_TURNS, _WITH_FACTS = 240, 4
_KEPT = "I keep bees."
_POLL_S, _LATEST_KILL_S = 0.005, 0.25


@dataclass
class Erasure:
    """Of a topic, or of its whole user."""

    user: str
    name: str
    whole_user: bool
    begun: bool = False

    @classmethod
    def numbered(cls, number: int, chance: random.Random) -> "Erasure":
        return cls(f"eraser{number}", made_up_name(chance) + made_up_name(chance), number % 2 == 1)

    def tell(self, url: str) -> None:
        said = [{"text": f"I sold {n} plums to {self.name.title()}."} for n in range(_TURNS)]
        with client(url, self.user) as http:
            http.post("/turns?wait=true", json={"turns": [{"text": _KEPT}, *said[:_WITH_FACTS]]})
            http.post("/turns", json={"turns": said[_WITH_FACTS:]})

    def erase_until_killed(self, url: str) -> None:
        with client(url, self.user) as http:
            try:
                if self.whole_user:
                    http.delete(str(http.base_url).rstrip("/"))
                while not (self.whole_user or self._forget(http)):
                    pass
            except httpx.TransportError:
                return

    def wait_until_under_way(
        self, data: Path, erasing: Future[None], chance: random.Random
    ) -> None:
        while not (erasing.done() or _steps_waiting(data)):
            time.sleep(_POLL_S)
        time.sleep(chance.uniform(0, _LATEST_KILL_S) * chance.random())

    def note_kill(self, data: Path) -> None:
        self.begun = _steps_waiting(data)

    def check(self, url: str, data: Path) -> Counter[str]:
        """Once the server has started again. The kill came after the erasure had begun."""
        with client(url, self.user) as http:
            left = [turn["text"] for turn in http.get("/export").json()["turns"]]
        return Counter(
            {
                ERASURES: 1,
                BEGUN: int(self.begun),
                UNFINISHED: int(bool(left) if self.whole_user else "plums" in str(left)),
                TRACES: traces.count(data, [self.name]),
                OVERREACH: int(not self.whole_user and _KEPT not in left),
            }
        )

    def _forget(self, http: httpx.Client) -> bool:
        """False if facts were drawn between the preview and the confirmation."""
        body = {"about": self.name}
        body["confirm"] = http.post("/forget", json=body).json()["confirm"]
        try:
            http.post("/forget", json=body)
        except Conflict:
            return False
        return True


def _steps_waiting(data: Path) -> bool:
    with read_only(data / "earmark.db") as file:
        return file.execute("SELECT key FROM erasures").fetchone() is not None
