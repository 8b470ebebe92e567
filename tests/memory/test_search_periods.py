from datetime import date

import pytest

from lored.memory.search.periods import named_period

TODAY = date(2025, 3, 12)  # a Wednesday


@pytest.mark.parametrize(
    ("query", "first", "after"),
    [
        ("on 2024-02-29", "2024-02-29", "2024-03-01"),
        ("the 3rd of Sept. 2023", "2023-09-03", "2023-09-04"),
        ("February 2024", "2024-02-01", "2024-03-01"),
        ("in May", "2024-05-01", "2024-06-01"),
        ("3月1号的故障", "2025-03-01", "2025-03-02"),
        ("during 2024", "2024-01-01", "2025-01-01"),
        ("Yesterday", "2025-03-11", "2025-03-12"),
        ("上周的会", "2025-03-03", "2025-03-10"),
        ("last month", "2025-02-01", "2025-03-01"),
    ],
)
def test_a_date_in_a_query_gives_its_days(query, first, after):
    period = named_period(query, TODAY)
    assert [date.fromtimestamp(edge).isoformat() for edge in (period.start, period.end)] == [first, after]


@pytest.mark.parametrize("query", ["it may fail", "port 2024", "2025-13-45", "5 markers", "30 February"])
def test_what_only_looks_like_a_date_gives_none(query):
    assert named_period(query, TODAY) is None
