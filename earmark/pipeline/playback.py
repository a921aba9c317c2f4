"""What the client is probably playing: the latest reply, and how far it has come."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np
import soxr

from earmark.models.audio import RATE, Audio
from earmark.pipeline import events
from earmark.pipeline.formats import AudioFormat

# How long after its last sample a reply can still reach the microphone, network and room included.
_RINGS_FOR_S = 1.0
# The part of a reply in which an echo is looked for, around the estimated position.
_BEHIND_S, _AHEAD_S = 6.0, 1.0


class Playback:
    """A client plays a reply from its first audio on, and tells nobody. So its progress is taken
    from the clock, or from the audio that the client has sent since, whichever is further.
    """

    def __init__(self, now: Callable[[], float]) -> None:
        self.text = ""
        self.echoed = False
        """Whether this reply has been found in the microphone's audio."""
        self._last_echoed = False
        self._clock = now
        self._stopped_at: float | None = None
        self._lost_s = 0.0
        self._format = AudioFormat()
        self._audio = bytearray()
        self._writing = False
        self._played_s = 0.0
        self._heard_s = 0.0
        self._since: tuple[float, float] = self._now(), 0.0

    def follow(self, event: events.Event) -> None:
        match event:
            case events.ReplyStarted():
                self.text, self._format, self._audio = "", event.options.format, bytearray()
                self._writing, self._played_s = True, 0.0
                self._last_echoed, self.echoed = self.echoed, False
            case events.ReplyText(text):
                self.text += text
            case events.ReplyAudio(audio):
                self._played_s = min(self._position_s, self._duration_s)
                self._since = self._now(), self._heard_s
                self._audio += audio
            case events.ReplyEnded():
                self._writing = False

    @contextmanager
    def hearing(self) -> Iterator[None]:
        """Stops the clock. A server that has fallen behind is still hearing the reply's echo."""
        self._stopped_at = self._now()
        try:
            yield
        finally:
            self._lost_s, self._stopped_at = self._clock() - self._stopped_at, None

    def advance(self, seconds: float) -> None:
        """The client has sent this much more of its own audio."""
        self._heard_s += seconds

    def stop(self) -> None:
        """The client has stopped playing."""
        played = round(min(self._position_s, self._duration_s) * self._format.rate)
        del self._audio[played * self._format.width :]

    @property
    def playing(self) -> bool:
        return self._writing or self._position_s < self._duration_s

    @property
    def ringing(self) -> bool:
        """Whether the microphone may be picking the reply up."""
        return bool(self._audio) and self._position_s < self._duration_s + _RINGS_FOR_S

    @property
    def echoing(self) -> bool:
        """Whether it probably is: this reply was found there, or the one before."""
        return self.ringing and (self.echoed or self._last_echoed)

    @property
    def asks(self) -> bool:
        return bool(re.search(r"[?？]", self.text[-80:]))

    def recent(self) -> Audio:
        rate, width, position = self._format.rate, self._format.width, self._position_s
        first, last = (round(max(position + s, 0) * rate) * width for s in (-_BEHIND_S, _AHEAD_S))
        audio = self._format.decode(bytes(self._audio[first:last]))
        return np.asarray(soxr.resample(audio, rate, RATE, "LQ"), np.float32)

    def _now(self) -> float:
        return self._clock() - self._lost_s if self._stopped_at is None else self._stopped_at

    @property
    def _duration_s(self) -> float:
        return len(self._audio) / self._format.width / self._format.rate

    @property
    def _position_s(self) -> float:
        clock, heard = self._since
        return self._played_s + max(self._now() - clock, self._heard_s - heard)
