"""What every stream listens with."""

from dataclasses import dataclass

from earmark.models.interjection import Interjections
from earmark.models.vad import Vad
from earmark.pipeline.ears import Hearing
from earmark.pipeline.end_of_turn import EndOfTurn
from earmark.pipeline.metrics import Metrics
from earmark.pipeline.scheduler import Scheduler
from earmark.pipeline.speech.transcriber import Transcriber


@dataclass(frozen=True)
class Senses:
    vad: Vad
    interjections: Interjections
    transcriber: Transcriber
    end_of_turn: EndOfTurn
    hearing: Hearing
    scheduler: Scheduler
    metrics: Metrics
