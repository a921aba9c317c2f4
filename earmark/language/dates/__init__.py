"""Dates in what people say. `today` is always the speaker's own calendar day."""

from earmark.language.dates.expressions import DateMention, event_date, find_dates
from earmark.language.dates.periods import Lean, Period
from earmark.language.dates.queries import query_range

__all__ = ["DateMention", "Lean", "Period", "event_date", "find_dates", "query_range"]
