"""What became of a file."""

from collections import Counter
from collections.abc import Sequence

from pydantic import BaseModel, Field

ERASED = "erased since an earlier import"


class Skipped(BaseModel):
    reason: str
    count: int


class Report(BaseModel):
    stored: int
    already_stored: int
    speakers: dict[str, int] = Field(description="Each speaker's newly stored turns.")
    skipped: list[Skipped]
    warnings: list[str]

    @classmethod
    def total(cls, reports: Sequence["Report"]) -> "Report":
        """Without the warnings, each of which is about one file."""
        skipped: Counter[str] = Counter()
        for each in (each for report in reports for each in report.skipped):
            skipped[each.reason] += each.count
        return cls(
            stored=sum(report.stored for report in reports),
            already_stored=sum(report.already_stored for report in reports),
            speakers=sum((Counter(report.speakers) for report in reports), Counter()),
            skipped=[Skipped(reason=reason, count=count) for reason, count in skipped.items()],
            warnings=[],
        )
