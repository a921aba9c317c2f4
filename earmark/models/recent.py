"""A model's latest results, since several steps read the same text."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

Result = TypeVar("Result")


class Recent(Generic[Result]):
    """Keeps results up to a total of `room`, by `size`. Safe to share between threads."""

    def __init__(self, room: int, size: Callable[[Result], int] = lambda _: 1) -> None:
        self._room = room
        self._size = size
        self._results: OrderedDict[bytes, Result] = OrderedDict()
        self._lock = Lock()

    def get(self, text: str, compute: Callable[[], Result]) -> Result:
        # Keyed by digest, so that the words of an erased turn do not linger here.
        key = hashlib.blake2b(text.encode(errors="replace"), digest_size=16).digest()
        with self._lock:
            if key in self._results:
                self._results.move_to_end(key)
                return self._results[key]
        result = compute()
        with self._lock:
            if key not in self._results:
                self._results[key] = result
                self._room -= self._size(result)
            while self._room < 0:
                self._room += self._size(self._results.popitem(last=False)[1])
        return result
