import math

import numpy as np
import pytest

from emolens.conversations.trends.counting import fisher_p, share_with_interval
from emolens.conversations.trends.rises import find_rises


def spans(shares, posts=200, seed=0):
    hits = np.random.default_rng(seed).binomial(posts, shares)
    rises = find_rises(np.column_stack([hits, posts - hits]), [0])
    return [(rise.start, rise.stop) for rise in rises]


@pytest.mark.parametrize(
    ("count", "drawn", "marked", "total"), [(13, 200, 130, 6000), (0, 5, 5, 9), (3, 3, 4, 5)]
)
def test_fisher_p_is_the_exact_sum(count, drawn, marked, total):
    ways = sum(
        math.comb(marked, k) * math.comb(total - marked, drawn - k) for k in range(count, drawn + 1)
    )
    assert fisher_p(count, drawn, marked, total) == pytest.approx(ways / math.comb(total, drawn))


def test_wilson_interval():
    assert share_with_interval(10, 100) == pytest.approx((0.1, 0.05523, 0.17437), abs=1e-5)
    assert share_with_interval(0, 5)[1] == 0
    assert share_with_interval(5, 5)[2] == 1


def test_simulated_months_flag_the_spike_and_little_else():
    """A rate of 95% gives at least 277 of 300 in 98 seeds of 100; the benchmark measures it."""
    random = np.random.default_rng(0)
    flagged = quiet = 0
    for _ in range(300):
        counts = random.multinomial(200, [0.02, 0.05, 0.2, 0.73], 30)
        quiet += not find_rises(counts, range(3))
        day = random.integers(30)
        counts[day] = random.multinomial(200, [0.1, 0.05, 0.2, 0.65])
        flagged += any((r.label, r.start) == (0, day) for r in find_rises(counts, range(3)))
    assert flagged >= 277
    assert quiet >= 277


def test_a_lasting_rise_is_one_alert_and_hides_no_spike_inside_it():
    assert spans(np.repeat([0.02, 0.12], [4, 26])) == [(4, 30)]
    shares = np.repeat([0.02, 0.12], [12, 18])
    assert spans(shares) == [(12, 30)]
    shares[20] = 0.35
    assert spans(shares) == [(12, 30), (20, 21)]


def test_spikes_do_not_hide_each_other():
    shares = np.full(30, 0.02)
    shares[[0, 9, 29]] = 0.6, 0.13, 0.13
    assert spans(shares) == [(0, 1), (9, 10), (29, 30)]


def test_a_dip_is_not_a_rise_everywhere_else():
    assert spans(np.repeat([0.02, 0.3], [2, 28])) == []
    assert spans(np.repeat([0.3, 0.05], [24, 6])) == []
    assert spans(np.repeat([0.3, 0.05, 0.3], [10, 8, 12])) == []


def test_volume_decides():
    counts = np.tile([4, 196], (30, 1))
    counts[5], counts[9] = [1, 2], [60, 940]
    assert [rise.start for rise in find_rises(counts, [0])] == [9]


def test_a_busy_timeline_that_always_wobbles_alerts_only_beyond_its_wobble():
    shares = np.random.default_rng(1).normal(0.1, 0.012, 60)
    assert spans(shares, posts=50_000) == []
    shares[40] = 0.2
    assert spans(shares, posts=50_000) == [(40, 41)]


def test_steps_that_are_large_by_chance_do_not_hide_a_spike():
    hits = np.tile([2, 6], 15)  # scattered no more than chance makes it, but never level
    hits[20] = 16
    assert [rise.start for rise in find_rises(np.column_stack([hits, 200 - hits]), [0])] == [20]
