import re

import numpy as np

from emolens.reports.charts import Series, bar_chart, heatmap, line_chart


def path_of(chart):
    return re.search(r'</title><path d="([^"]*)"', chart)[1]


def test_a_line_runs_between_the_corners_of_its_axes():
    chart = line_chart("T", [Series("a", [0, 10], [0, 1])], diagonal=True)
    guide = re.search(r'class="guide" d="([^"]*)"', chart)[1]
    assert path_of(chart) == guide.replace(".0", "")


def test_gaps_break_a_line_and_lone_points_show():
    chart = line_chart("T", [Series("a", range(5), [1, 2, np.nan, 3, np.nan])])
    assert re.sub("[^ML]", "", path_of(chart)) == "MLM"
    assert chart.count("<circle") == 1


def test_size_follows_pixels_not_points():
    x = np.linspace(0, 1, 500_000)
    assert len(line_chart("T", [Series("a", x, x**2)])) < 30_000


def test_empty_and_flat_series_have_axes():
    assert path_of(line_chart("T", [Series("a", [], [])])) == ""
    assert "nan" not in line_chart("T", [Series("a", [3], [0.5])])


def test_bars_and_cells_are_in_proportion():
    assert re.findall(r"width:([\d.]+)%", bar_chart("T", {"a": 4, "b": 1})) == ["100.0", "25.0"]
    chart = heatmap("T", [[3, 1], [0, 0]], ["a", "b"], ["a", "b"])
    assert re.findall(r"--share:([\d.]+)", chart) == ["0.75", "0.25"]


def test_names_stay_text():
    name = '"><b>\ud83d'
    for chart in (
        line_chart(name, [Series(name, [0], [0])], x_ticks={0: name}, bands=[(0, 1, name)]),
        bar_chart(name, {name: 1}),
        heatmap(name, [[1]], [name], [name]),
    ):
        assert b"<b>" not in chart.encode()
        assert "&lt;b&gt;" in chart
