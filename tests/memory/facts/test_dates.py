from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earmark.language.dates import event_date, find_dates, query_range

MONDAY = date(2025, 3, 3)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("Yesterday I fell", "2025-03-02"),
        ("i got back the day before yesterday", "2025-03-01"),
        ("We had curry last night", "2025-03-02"),
        ("The exam is tomorrow morning", "2025-03-04"),
        ("I see the dentist on Friday", "2025-03-07"),
        ("I saw the dentist on Friday", "2025-02-28"),
        ("My flight is on Monday", "2025-03-10"),
        ("It starts next Tuesday", "2025-03-11"),
        ("I ran last Monday", "2025-02-24"),
        ("I ran last Thurs", "2025-02-27"),
        ("It is on Thursday next week", "2025-03-13"),
        ("We leave a week from Friday", "2025-03-14"),
        ("I quit three days ago", "2025-02-28"),
        ("we met a couple of weeks ago", "2025-02-17"),
        ("The results come in twenty-one days", "2025-03-24"),
        ("I start in two weeks' time", "2025-03-17"),
        ("I went skiing over the weekend", "2025-03-01"),
        ("We are camping this weekend", "2025-03-08"),
        ("I moved last month", "2025-02-03"),
        ("The wedding is on the twenty first of June", "2025-06-21"),
        ("We married on June 21st", "2024-06-21"),
        ("I was born on May 4, 1990", "1990-05-04"),
        ("My birthday is 29 February", "2028-02-29"),
        ("Rent is due on the 1st.", "2025-04-01"),
        ("It is on the 5th of next month", "2025-04-05"),
        ("I graduated in 2019", "2019-01-01"),
        ("I visited Rome in May", "2024-05-01"),
        ("We sailed last summer", "2024-06-01"),
        ("I was home for Christmas", "2024-12-25"),
        ("The meeting moved from Tuesday to 7 March 2025", "2025-03-07"),
        ("It's not on Tuesday, it's on Friday", "2025-03-07"),
        ("Ieri sono caduto", "2025-03-02"),
        ("Ngày mai tôi đi Huế", "2025-03-04"),
        ("我昨天摔倒了", "2025-03-02"),
        ("我2024年5月6日结婚", "2024-05-06"),
    ],
)
def test_a_date_is_resolved_against_the_day_it_was_said(text, day):
    assert event_date(text, MONDAY) == date.fromisoformat(day)


@pytest.mark.parametrize(
    "text",
    [
        "I swim every Friday",
        "I swim on Fridays",
        "I play on Friday nights",
        "I may march with them",
        "I read it in two days and loved it",
        "Rent is due on the 1st of every month",
        "I live on the 3rd floor",
        "My sister April is a vet",
        "It is on 31 February",
        "My code is 2019",
    ],
)
def test_habits_durations_and_look_alikes_are_no_dates(text):
    assert event_date(text, MONDAY) is None


@pytest.mark.parametrize(
    ("query", "first", "last"),
    [
        ("What did I do yesterday?", "2025-03-02", "2025-03-02"),
        ("what happened last week", "2025-02-24", "2025-03-02"),
        ("What do I have next week?", "2025-03-10", "2025-03-16"),
        ("Where did I go in October?", "2024-10-01", "2024-10-31"),
        ("Who did I meet in the past ten days?", "2025-02-21", "2025-03-03"),
        ("What did I buy between March and May 2023?", "2023-03-01", "2023-05-31"),
        ("What have I cooked since January?", "2025-01-01", "2025-03-03"),
        ("Where did I work before 2020?", "0001-01-01", "2019-12-31"),
        ("What did she do the week before 9 June, 2023?", "2023-06-02", "2023-06-08"),
        ("Where was he in the last week of May 2023?", "2023-05-24", "2023-05-31"),
    ],
)
def test_a_query_names_a_range(query, first, last):
    period = query_range(query, MONDAY)
    assert (period.first.isoformat(), period.last.isoformat()) == (first, last)


def test_a_query_without_a_date_has_no_range():
    assert query_range("Where did I live before?", MONDAY) is None


WORDS = "last next the 31st 0 999 years ago in may from between and of week friday 9999-12-31 İ 月"


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split()), max_size=8).map(" ".join), st.dates())
def test_any_words_on_any_day_give_ordered_ranges(text, today):
    periods = [mention.period for mention in find_dates(text, today)] + [query_range(text, today)]
    assert all(period.first <= period.day <= period.last for period in periods if period)
