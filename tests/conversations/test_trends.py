import csv
import json
import random
from datetime import datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import emolens
from emolens.cli import main

EXAMPLE = Path(__file__).parents[2] / "examples" / "posts.csv"


def month():
    """20 days of 40 posts, one of them angry, but half of them on the 10th."""
    rows = []
    for day in range(20):
        for post in range(40):
            angry = post < (20 if day == 9 else 1)
            rows.append(
                {
                    "created_at": datetime(2025, 3, 1, 8) + timedelta(days=day, minutes=post),
                    "user": f"quillon{post % 7}",
                    "product": "billing" if angry or post % 2 else "app",
                    "text": f"Post {day}-{post} <b>for</b> @vexley and Quillon{post % 3}",
                    "pred_label": "anger" if angry else "joy" if post >= 30 else "neutral",
                }
            )
    return rows


def thread(name, labels):
    return [
        {
            "thread": name,
            "id": f"{name}-{turn}",
            "parent": f"{name}-{turn - 1}" if turn else "",
            "author": f"quillon{turn % 2}",
            "text": f"turn {turn} of {name}",
            "pred_label": label,
        }
        for turn, label in enumerate(labels.split())
    ]


@pytest.fixture
def save(tmp_path):
    def save(rows):
        with (path := tmp_path / "posts.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
        return path

    return save


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["trends", *map(str, arguments)])
        return ended.value.code, *capsys.readouterr()

    return run


def without(rows, *names):
    return [{key: cell for key, cell in row.items() if key not in names} for row in rows]


def test_shares_groups_and_the_alert(save):
    found = emolens.trends(save(month()), by="product")
    assert {name: share.count for name, share in found.overall.items()} == {
        "anger": 39,
        "joy": 200,
        "neutral": 561,
    }
    assert [(g.name, g.shares["anger"].count) for g in found.groups["product"]] == [
        ("billing", 39),
        ("app", 0),
    ]
    assert (found.period, [period.posts for period in found.timeline]) == ("day", [40] * 20)
    (alert,) = found.alerts
    assert (alert.label, alert.start, alert.end) == (
        "anger",
        "2025-03-10T00:00:00",
        "2025-03-11T00:00:00",
    )
    assert (alert.share, alert.usual_share, alert.authors) == (0.5, 0.025, 7)
    assert alert.mostly_in == {"product": "billing"}
    assert [example.text[:7] for example in alert.examples] == ["Post 9-"] * 5


@pytest.mark.parametrize(
    ("period", "starts"),
    [("week", ["02-24", "03-03", "03-10", "03-17"]), ("month", ["03-01"]), ("quarter", ["01-01"])],
)
def test_longer_periods(save, period, starts):
    found = emolens.trends(save(month()), period=period)
    assert [each.start[5:10] for each in found.timeline] == starts


def test_days_are_those_of_the_tables_own_zone(save):
    rows = [{**row, "created_at": f"{row['created_at']:%F}T23:30-07:00"} for row in month()]
    assert emolens.trends(save(rows)).alerts[0].start == "2025-03-10T00:00:00-07:00"


def test_every_source_and_row_order_gives_the_same(save, tmp_path):
    def findings(data):
        return {**emolens.trends(data, by=["user", "product"]).to_dict(), "source": None}

    rows = month()
    expected = findings(save(rows))
    random.Random(0).shuffle(rows)
    frame = pl.DataFrame(rows)
    frame.write_parquet(tmp_path / "posts.parquet")
    with xlsxwriter.Workbook(tmp_path / "posts.xlsx") as book:
        frame.write_excel(book)
    for data in (save(rows), frame, tmp_path / "posts.parquet", tmp_path / "posts.xlsx"):
        assert findings(data) == expected


def test_a_date_column_and_a_time_column_are_joined(save):
    rows = [
        {"Date": f"{r['created_at']:%F}", "Time": f"{r['created_at']:%T}", **r} for r in month()
    ]
    found = emolens.trends(save(without(rows, "created_at")), period="hour")
    assert found.alerts[0].start == "2025-03-10T08:00:00"


@pytest.mark.parametrize("spelling", ["{:%j}", "{:%d}:00"])
def test_turn_numbers_and_clock_times_make_a_timeline(save, tmp_path, spelling):
    rows = [{**row, "created_at": spelling.format(row["created_at"])} for row in month()]
    found = emolens.trends(save(rows), time_column="created_at")
    assert [alert.start for alert in found.alerts] in ([69], ["10:00:00"])
    found.save_report(tmp_path / "mood.html")


def test_without_times_or_texts_the_breakdowns_remain(save, tmp_path):
    found = emolens.trends(save(without(month(), "created_at", "text")), by="product")
    assert (found.timeline, found.alerts, found.overall["anger"].examples) == ([], [], [])
    assert sum(group.posts for group in found.groups["product"]) == 800
    found.save_report(tmp_path / "mood.html")
    assert "no timeline" in (tmp_path / "mood.html").read_text("utf-8")


def test_threads_and_replies(save):
    rows = thread("hot", "neutral neutral anger disgust") + thread("cool", "anger anger joy joy")
    for number in range(15):
        rows += thread(f"glad{number}", "joy joy") + thread(f"dry{number}", "neutral neutral")
    found = emolens.trends(save(rows[::-1]))
    threads = found.escalation
    assert (threads.examined, threads.escalating, threads.calming) == (2, 1, 1)
    (hot,) = threads.threads
    assert (hot.thread, hot.first_half, hot.second_half) == ("hot", 0, 1)
    assert [example.text[:6] for example in hot.examples] == [f"turn {n}" for n in range(4)]
    assert (found.replies.pairs, found.replies.counts["anger"]["disgust"]) == (36, 1)
    pairs = {(pair.post, pair.reply): pair.count for pair in found.replies.associations}
    assert pairs == {("joy", "joy"): 16, ("neutral", "neutral"): 16}
    assert emolens.trends(save(rows), heated="joy").escalation.threads[0].thread == "cool"


def test_no_name_reaches_any_output_unless_asked(save, run, tmp_path):
    rows = [{**row, "assignee": "Oswin Thrale", "thread": row["user"]} for row in month()]
    report = tmp_path / "mood.html"
    arguments = [save(rows), "--by", "author", "--by", "assignee", "--by", "thread"]
    outputs = [run(*arguments)[1], run(*arguments, "--json", "--report", report)[1]]
    for output in [*outputs, report.read_text("utf-8")]:
        assert "Person 1" in output
        assert not any(name in output.lower() for name in ("quillon", "vexley", "thrale"))
    assert "<b>" not in report.read_text("utf-8")
    assert "@vexley" in run(*arguments, "--json", "--real-names")[1]


def test_ambiguous_dates_ask_and_the_option_answers(save, run):
    path = save([{**row, "created_at": f"{row['created_at']:%d/%m/%Y}"} for row in month()[:480]])
    status, _, message = run(path)
    assert (status, "--day-first or --month-first" in message) == (2, True)
    assert (
        json.loads(run(path, "--day-first", "--json")[1])["alerts"][0]["start"][:10] == "2025-03-10"
    )


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--by", "colour"], "its columns are"),
        (["--period", "fortnight"], "Expected a period"),
        (["--heated", "wrath"], "'wrath'"),
        (["--time-column", "product"], "Expected dates"),
        (["--report", "{}"], "overwrite the input"),
        (["--report", "{}.csv"], "ending in .html"),
    ],
)
def test_bad_options_get_one_message(save, run, arguments, words):
    path = save(month())
    status, output, message = run(path, *(each.format(path) for each in arguments))
    assert (status, output, words in message) == (2, "", True)


def test_a_raw_table_and_its_scored_copy_agree(tmp_path):
    model = emolens.load("fast")
    raw = emolens.trends(EXAMPLE, model=model)
    scored = emolens.trends(model.predict_table(pl.read_csv(EXAMPLE), text_column="text"))
    assert (raw.model, scored.model) == ("fast", None)
    assert [(name, share.count) for name, share in raw.overall.items()] == [
        (name, share.count) for name, share in scored.overall.items()
    ]
    assert raw.replies.counts == scored.replies.counts


def test_a_table_saved_by_hand_gives_the_same_figures(save):
    rows = [{f" {name.upper()} ": cell for name, cell in row.items()} for row in month()]
    rows[0][" PRED_LABEL "] = "Anger "
    rows.append(dict.fromkeys(rows[0], "") | {" CREATED_AT ": "Total"})
    found = emolens.trends(save(rows), by="product")
    assert (found.labels, list(found.groups)) == (["anger", "joy", "neutral"], ["PRODUCT"])
    assert (found.rows, found.posts, found.overall["anger"].count) == (801, 800, 39)
    assert found.assumed == {"unreadable_times": 1}


@pytest.mark.parametrize("size", [1, 2, 100_000])
def test_one_thread_of_any_size(save, tmp_path, size):
    labels = "neutral " * (size - size // 2) + "anger " * (size // 2)
    rows = [{**row, "time": "2025-03-01"} for row in thread("long", labels)]
    found = emolens.trends(save(rows))
    found.save_report(tmp_path / "mood.html")
    assert (found.posts, found.alerts) == (size, [])
    assert (found.replies.pairs if found.replies else 0) == size - 1
    assert (found.escalation.escalating if found.escalation else 0) == (size > 2)


@pytest.mark.parametrize(
    "column", ["Respondent", "Posted by", "authorDisplayName", "profileName", "Guest first name"]
)
def test_other_columns_of_people_are_pseudonymised(column):
    frame = pl.DataFrame({column: ["Vexley"], "text": ["I am Vexley"], "pred_label": ["joy"]})
    found = emolens.trends(frame, by=column)
    assert found.groups[column][0].name == "Person 1"
    assert "Vexley" not in json.dumps(found.to_dict())


def test_a_column_of_yes_and_no_holds_no_people():
    frame = pl.DataFrame({"Member": ["Yes"], "text": ["Yes, good"], "pred_label": ["joy"]})
    (group,) = emolens.trends(frame, by="Member").groups["Member"]
    assert (group.name, group.shares["joy"].examples[0].text) == ("Yes", "Yes, good")


def test_what_the_reader_left_out_is_among_the_notes(save):
    path = save(month())
    path.write_text("Forum export\n" + path.read_text("utf-8"), "utf-8")
    assert "Row 2 is the header; what stands above it was left out." in emolens.trends(path).notes


def test_groups_join_across_case_and_spacing_but_threads_do_not(save):
    spellings = ["Café app", "Café app", "CAFÉ  APP", "Cafe\u0301 app", "billing", ""]
    rows = [
        {"thread": "aA"[row % 2], "product": name, "text": "hello", "pred_label": "joy"}
        for row, name in enumerate(spellings)
    ]
    found = emolens.trends(save(rows), by=["product", "thread"])
    sizes = {column: {g.name: g.posts for g in groups} for column, groups in found.groups.items()}
    assert sizes["product"].items() >= {"Café app": 4, "billing": 1}.items()
    assert sizes["thread"] == {"a": 3, "A": 3}
    assert "Values of product that differ only in case or spacing count as one." in found.notes
