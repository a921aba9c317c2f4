"""What the pipeline asks of hearing: who spoke, how, and what else was audible.

Every call blocks and runs off the event loop. One stream's calls never overlap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from earmark.memory.store.turns import Heard
from earmark.memory.store.users import Profile
from earmark.models.audio import Audio
from earmark.pipeline.audio_buffer import Clip


@dataclass(frozen=True)
class Reading:
    speaker: str
    """A speaker's id. `unknown` for a new voice, which gets its id only when the turn is kept."""
    heard: Heard


@dataclass(frozen=True)
class Segment:
    """A part of a recording. Positions count frames."""

    start: int
    clip: Clip
    after: Audio = field(default_factory=lambda: np.zeros(0, np.float32))
    """Up to two seconds of the room after it."""
    voice: int = 0
    """Equal for the segments of one `split` that share a speaker."""
    gain: float = 1
    """The factor by which the audio is louder than it was recorded."""

    @property
    def end(self) -> int:
        return self.start + len(self.clip.speech)


class TurnHearing(Protocol):
    """Listens to one turn. Its results depend on the clip alone, not on how it was advanced."""

    def advance(self, clip: Clip) -> None:
        """Work ahead on the turn so far, so that `read` has little left to do."""

    def read(self, clip: Clip, text: str) -> Reading:
        """The turn as it is if it ends here. Leaves no trace: speech may resume."""

    def keep(self, reading: Reading) -> str:
        """The turn has ended. Learn from it, and give its speaker's id.

        Blocks only if the speaker is unknown, whose voice may have to be stored to get an id.
        """


class Hearing(Protocol):
    def turn(self, profile: Profile, session: str) -> TurnHearing:
        """For a conversation's next turn. Does not block."""

    def split(self, turns: Sequence[Segment]) -> list[Segment]:
        """Successive turns of a recording, cut where another person takes over."""

    def keep_recording(
        self, profile: Profile, session: str, said: Sequence[tuple[Segment, str]]
    ) -> list[Reading]:
        """Read and learn from the segments of one `split`, each with its words."""
