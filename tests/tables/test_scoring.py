import csv
import datetime as dt
import decimal
import io
import json

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from emolens.errors import InputError
from emolens.tables import open_table, score_table
from emolens.tables.cells import cell_text

TEXTS = [
    "I love it 😍",
    "I waited.\nNobody came.",
    "",
    '=HYPERLINK("http://example.com", "hi")',
    "{=1+1}",
    "<r><t>bold</t></r>",
    "bell\x07 and _x000D_",
    "本当に悲しい",
]
IDS = [f"00{number}" for number in range(len(TEXTS))]


@pytest.fixture
def source(saved):
    buffer = io.StringIO()
    csv.writer(buffer).writerows([("id", "text"), *zip(IDS, TEXTS, strict=True)])
    return saved(buffer.getvalue())


@pytest.mark.parametrize(
    "suffix", ["csv", "tsv", "txt", "csv.gz", "jsonl", "jsonl.gz", "json", "xlsx", "parquet"]
)
def test_every_format_keeps_the_cells_and_agrees_with_the_model(
    fast_model, source, tmp_path, suffix
):
    output = tmp_path / f"scored.{suffix}"
    scored = score_table(fast_model, open_table(source), output)

    table = open_table(output)
    assert table.columns == ["id", "text", *fast_model.output_columns()]
    ids, texts, labels, _, held, statuses, *scores = (
        list(map(cell_text, cells)) for cells in table.read().columns
    )
    assert (ids, texts) == (IDS, TEXTS)
    expected = fast_model.predict(TEXTS)
    assert labels == [p.label or "" for p in expected]
    assert held == ["|".join(p.labels) for p in expected]
    assert statuses == [p.status for p in expected]
    written = np.array([[float(cell or "nan") for cell in cells] for cells in scores]).T
    np.testing.assert_allclose(written, fast_model.scores(TEXTS), atol=1e-5)
    assert (scored.rows, scored.statuses["empty"]) == (len(TEXTS), 1)


def test_a_workbook_holds_no_formula_or_link(fast_model, source, tmp_path):
    score_table(fast_model, open_table(source), tmp_path / "a.xlsx")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells} == {"s", "n"}
    assert not any(cell.hyperlink for cell in cells)


def test_a_cell_too_long_for_excel_is_refused_not_cut(fast_model, saved, tmp_path):
    table = open_table(saved(f"text,log\nhello,{'x' * 40_000}\n"))
    with pytest.raises(InputError, match=r"row 2 .* 40,000"):
        score_table(fast_model, table, tmp_path / "a.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["table.csv"]


@pytest.mark.parametrize(
    ("content", "name", "start"),
    [
        ("id,text\n1,I’m glad\n".encode(), "a.csv", "id,text,pred_label"),
        ("id,text\n1,I’m glad\n".encode("utf-8-sig"), "a.csv", "\ufeffid,text,pred_label"),
        ("id;text\n1;I’m glad\n".encode("cp1252"), "a.csv", "\ufeffid;text;pred_label"),
        (b"id,text\n1,so glad\n", "a.csv", "id,text,pred_label"),
        (b"id\ttext\n1\tso glad\n", "a.tsv", "id,text,pred_label"),
        (b"1,I am so very glad\n", "a.csv", "column_1,column_2,pred_label"),
        (b"id,text\n", "a.csv", "id,text,pred_label"),
    ],
)
def test_a_csv_keeps_its_separator_and_opens_in_excel(fast_model, saved, content, name, start):
    path = saved(content, name)
    score_table(fast_model, open_table(path), path.with_name("out.csv"))
    assert path.with_name("out.csv").read_text("utf-8").startswith(start)


@pytest.fixture
def typed(tmp_path):
    records = pa.table(
        {
            "id": pa.array([2**62, None], pa.uint64()),
            "text": pa.array(["so glad", None]).dictionary_encode(),
            "at": pa.array([1_700_000_000_123_456_789, None], pa.timestamp("ns", "UTC")),
            "day": [dt.date(2026, 3, 1), None],
            "price": [decimal.Decimal("1.10"), None],
            "tags": [["a"], []],
        }
    )
    pq.write_table(records, tmp_path / "in.parquet")
    return tmp_path / "in.parquet"


def test_parquet_keeps_its_exact_types(fast_model, typed, tmp_path):
    score_table(fast_model, open_table(typed), tmp_path / "out.parquet")
    before, after = pq.read_table(typed), pq.read_table(tmp_path / "out.parquet")
    assert after.select(before.column_names).equals(before)
    assert after["pred_confidence"].null_count == 1


def test_values_that_excel_would_damage_are_written_as_text(fast_model, typed, tmp_path):
    score_table(fast_model, open_table(typed), tmp_path / "out.xlsx")
    first = [cells[0] for cells in open_table(tmp_path / "out.xlsx").read(range(6)).columns]
    at = "2023-11-14 22:13:20.123456+00:00"
    assert first == [str(2**62), "so glad", at, dt.date(2026, 3, 1), "1.10", '["a"]']


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_untidy_json_can_be_written_in_any_format(fast_model, saved, tmp_path, suffix):
    rows = '{"text": "glad \\ud83d", "n": 1, "x": NaN}\n' + '{"text": "ok", "n": "two"}\n'
    score_table(fast_model, open_table(saved(rows, "in.jsonl")), tmp_path / f"out.{suffix}")
    texts, numbers, missing = open_table(tmp_path / f"out.{suffix}").read(range(3)).columns
    assert texts[0] in ("glad \ud83d", "glad \\ud83d")
    assert list(map(cell_text, numbers + missing)) == ["1", "two", "", ""]


def test_repeated_column_names_lose_no_cells_in_json(fast_model, saved):
    stream = io.StringIO()
    score_table(fast_model, open_table(saved("text,q,q\nhi,1,2\n")), stream, json_lines=True)
    record = json.loads(stream.getvalue())
    assert (record["q"], record["q_2"]) == ("1", "2")


def test_rows_stay_in_order_across_batches_and_progress_reaches_the_end(fast_model, saved):
    words = ["yay", "", "ugh"] * 3000
    path = saved("id,text\n" + "".join(f"{n},{word}\n" for n, word in enumerate(words)))
    reports = []
    output = path.with_name("out.json")
    score_table(fast_model, open_table(path), output, progress=lambda *done: reports.append(done))
    records = json.loads(output.read_text())
    assert [r["id"] for r in records] == [str(n) for n in range(9000)]
    assert [r["pred_label"] for r in records] == [p.label for p in fast_model.predict(words)]
    assert len(reports) > 1 and reports == sorted(reports) and reports[-1] == (9000, 1)
