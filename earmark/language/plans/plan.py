"""A question as a query over turns: what to select, what to read from them, and what to do."""

from datetime import date
from typing import Literal

from pydantic import BaseModel

Want = Literal["words", "speaker", "delivery", "sound", "time"]
Operation = Literal[
    "find", "count", "count_distinct", "most", "least", "same", "alike",
    "first", "last", "previous", "next", "order",
    "count_changes", "total", "larger", "smaller",
]  # fmt: skip
IN_TIME = ("first", "last", "previous", "next", "order", "count_changes")
OF_AMOUNTS = ("total", "larger", "smaller")


class Plan(BaseModel, frozen=True):
    """Its texts are the question's own words. prompts/plan_question.md explains each field."""

    want: Want = "words"
    operation: Operation = "find"
    topic: str = ""
    other_topic: str = ""
    attribute: str = ""
    speaker: str = ""
    manner: str = ""
    sound: str = ""
    without: bool = False
    first_day: date | None = None
    last_day: date | None = None
    skip: int = 0
    yes_or_no: bool = False
    by_conversation: bool = False

    @property
    def acoustic(self) -> bool:
        """Whether no transcript could answer it."""
        return self.want in ("delivery", "sound") or bool(self.manner or self.sound)

    @property
    def needs_turns(self) -> bool:
        """False where one memory may state the answer: a sum, a date, or what was so before."""
        stated = self.want == "time" or self.operation in ("previous", *OF_AMOUNTS)
        return self.acoustic or self.want == "speaker" or not stated
