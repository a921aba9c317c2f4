"""The models and the scheduler that all audio streams share."""

from dataclasses import dataclass

from earmark.models.interjection import Interjections
from earmark.models.vad import Vad
from earmark.pipeline.end_of_turn import EndOfTurn
from earmark.pipeline.hearing.interface import Hearing
from earmark.pipeline.metrics import Metrics
from earmark.pipeline.scheduler import Scheduler
from earmark.pipeline.speech.transcriber import Transcriber


@dataclass(frozen=True)
class Perception:
    vad: Vad
    interjections: Interjections
    transcriber: Transcriber
    end_of_turn: EndOfTurn
    hearing: Hearing
    scheduler: Scheduler
    metrics: Metrics
