"""What a file does not say itself."""

from dataclasses import dataclass
from datetime import datetime

from earmark.clients.transcripts.times import DateOrder


@dataclass(frozen=True)
class Hints:
    at: datetime | None = None
    session: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    speaker: str | None = None
    """Who said the words that the file gives to nobody."""
    mem0_user: str | None = None
    """Whose memories to take from a Mem0 export."""
