from datetime import UTC, date, datetime, time, timedelta

import numpy as np
import pytest

from emolens.conversations.times import parse_times
from emolens.errors import InputError


def wall_clock(times):
    return [
        None if np.isnan(value) else f"{datetime.fromtimestamp(value, UTC):%Y-%m-%d %H:%M:%S}"
        for value in times.values
    ]


@pytest.mark.parametrize(
    ("cell", "zone"),
    [
        ("2009-05-13 15:17:40", None),
        (" 2009-05-13T15:17:40.250Z ", 0),
        ("2009-05-13T15:17:40+05:30", 19_800),
        ("2009-05-13 15:17:40 UTC", 0),
        ("2009/05/13 15:17:40", None),
        ("Wed May 13 15:17:40 PDT 2009", -25_200),
        ("Wed May 13 15:17:40 +0000 2009", 0),
        ("Wed, 13 May 2009 15:17:40 -0700", -25_200),
        ("Wed May 13 2009 15:17:40 GMT+0200 (Central European Summer Time)", 7200),
        ("May 13th, 2009 at 3:17:40 pm", None),
        ("5/13/09 3:17:40\u202fPM", None),
        ("13.05.2009 15:17:40", None),
        ("13-May-09 15:17:40", None),
        ("20090513151740", None),
        ("1242227860", 0),
        ("1242227860.000200", 0),
        (1242227860250, 0),
        (1242227860250000000, 0),
        ("39946.637268519", None),
        (datetime(2009, 5, 13, 15, 17, 40), None),
        (datetime(2009, 5, 13, 15, 17, 40, tzinfo=UTC), 0),
    ],
)
def test_spellings_of_one_moment(cell, zone):
    times = parse_times([cell, None])
    assert (times.kind, times.zone) == ("date", zone)
    assert wall_clock(times) == ["2009-05-13 15:17:40", None]


@pytest.mark.parametrize("cell", ["2024-03-05", "5 March 2024", "20240305", date(2024, 3, 5)])
def test_days_start_at_midnight(cell):
    assert wall_clock(parse_times([cell], day_first=True)) == ["2024-03-05 00:00:00"]


@pytest.mark.parametrize(
    ("cell", "clock"),
    [
        ("20240305", "00:00"),
        ("20240305.0", "00:00"),
        ("202403051430", "14:30"),
        (20240305143000, "14:30"),
    ],
)
@pytest.mark.parametrize("gap", ["", "N/A", "0"])
def test_dates_of_digits_alone(cell, clock, gap):
    moment = f"2024-03-05 {clock}:00"
    assert wall_clock(parse_times([cell, gap, cell])) == [moment, None, moment]


def test_twelve_o_clock():
    times = parse_times(["1/13/2024 12:05 AM", "1/13/2024 12:05 PM"])
    assert wall_clock(times) == ["2024-01-13 00:05:00", "2024-01-13 12:05:00"]


def test_clock_times_and_turns():
    cells = ["00:20:57,256", "0:00:03", "[14:03]", "2:03 PM", time(1, 2), timedelta(hours=30)]
    times = parse_times(cells)
    assert times.kind == "clock"
    assert times.values.tolist() == [1257.256, 3, 50_580, 50_580, 3720, 108_000]
    turns = parse_times(["0", "10", 2.0, "2,5"])
    assert (turns.kind, turns.values.tolist()) == ("number", [0, 10, 2, 2.5])


def test_mixed_zones_meet_in_utc():
    times = parse_times(["2024-03-05T12:00+02:00", "Mar 5 2024 02:00 PST", "2024-03-05 10:00"])
    assert wall_clock(times) == ["2024-03-05 10:00:00"] * 3
    assert times.assumed == {"mixed_zones": 2, "missing_zones": 1}


def test_ambiguous_dates_ask_and_take_an_answer():
    cells = ["01/02/2024 10:30", "03/02/2024 10:30"]
    with pytest.raises(InputError, match="'01/02/2024 10:30' day-first or month-first"):
        parse_times(cells)
    assert wall_clock(parse_times(cells, day_first=True))[0] == "2024-02-01 10:30:00"
    assert wall_clock(parse_times(cells, day_first=False))[0] == "2024-01-02 10:30:00"


def test_one_date_settles_the_order_of_all_but_not_of_year_first_dates():
    times = parse_times(["01/02/2024", "13/02/2024", "2024-02-03"])
    assert [text[:10] for text in wall_clock(times)] == ["2024-02-01", "2024-02-13", "2024-02-03"]
    with pytest.raises(InputError, match="one order"):
        parse_times(["13/02/2024", "02/14/2024"])
    with pytest.raises(InputError, match="month-first dates, as asked"):
        parse_times(["13/02/2024"], day_first=False)


@pytest.mark.parametrize("junk", ["n/a", "May 5", "12", "0001-01-01", "2024-02-31", "9" * 5000])
@pytest.mark.parametrize("good", ["2024-03-05", "1709596800"])
def test_a_stray_cell_is_counted(good, junk):
    times = parse_times([good, junk, good])
    assert wall_clock(times) == ["2024-03-05 00:00:00", None, "2024-03-05 00:00:00"]
    assert times.assumed == {"unreadable_times": 1}


def test_a_column_of_something_else_is_refused():
    with pytest.raises(InputError, match="got 'morning'"):
        parse_times(["morning", "evening"])
