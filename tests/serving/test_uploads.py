import base64
import io
import json
import tempfile
import time

import openpyxl
import pytest

from emolens.serving.limits import Limits
from emolens.tables import open_table, score_table

TABLE = "id;review\n007;I love this café so much\n008;\n009;This is an awful mess\n".encode(
    "cp1252"
)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The folder in which the server keeps uploads."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def wait_until_empty(folder):
    deadline = time.monotonic() + 30
    while any(folder.iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def score(api, content, **query):
    reply = api.post("/v1/table/score", params={"suffix": ".csv", **query}, content=content)
    lines = list(map(json.loads, reply.text.splitlines()))
    return b"".join(base64.b64decode(line.get("part", "")) for line in lines), lines


def test_columns_are_listed_with_the_obvious_one(api):
    assert api.post("/v1/table/columns?suffix=.csv", content=TABLE).json() == {
        "columns": ["id", "review"],
        "examples": ["007", "I love this café so much"],
        "text_position": 2,
        "notes": ["Read the text as cp1252; --encoding chooses another."],
    }


def test_the_scored_file_is_the_commands_and_nothing_is_kept(api, model, tmp_path, scratch):
    (tmp_path / "in.csv").write_bytes(TABLE)
    score_table(model, open_table(tmp_path / "in.csv"), tmp_path / "out.csv")
    scored, lines = score(api, TABLE, position=2)
    assert scored == (tmp_path / "out.csv").read_bytes()
    assert {"progress": {"rows": 3, "fraction": 1}} in lines
    assert lines[-1]["done"]["statuses"] == {"ok": 2, "empty": 1}
    wait_until_empty(scratch)


def test_blank_rows_are_reported(api):
    _, lines = score(api, b"id,review\n1,I love it\n,\n2,I hate it\n", position=2)
    assert lines[-1]["done"]["notes"] == ["Left out 1 row with nothing in any cell."]


def test_a_workbook_comes_back_as_a_workbook(api, model):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["text"])
    book.active.append(["I love it"])
    book.save(saved)
    scored, _ = score(api, saved.getvalue(), suffix=".xlsx", position=1)
    rows = list(openpyxl.load_workbook(io.BytesIO(scored)).active.values)
    assert rows[1][:2] == ("I love it", model.predict("I love it").label)


def test_a_position_is_not_mistaken_for_a_column_named_by_a_number(api):
    _, lines = score(api, b"2,1\nI love it,I hate it\n", position=1, header=True)
    assert lines[-1]["done"]["text_column"] == "2"


@pytest.mark.parametrize(
    ("suffix", "content", "words"),
    [(".xlsx", b"not a workbook", "the file"), (".csv", b"", "the file"), (".pdf", b"a", ".xlsx")],
)
def test_an_unreadable_file_is_refused_without_naming_the_servers_paths(
    api, scratch, suffix, content, words
):
    reply = api.post("/v1/table/columns", params={"suffix": suffix}, content=content)
    assert reply.status_code == 422
    assert words in reply.text
    assert str(scratch) not in reply.text
    wait_until_empty(scratch)


def test_a_fault_while_scoring_ends_the_stream_with_an_error_and_no_file(api):
    scored, lines = score(api, b"text,pred_label\nI love it,joy\n", position=1)
    assert scored == b""
    assert "--prefix" in lines[-1]["error"]


def test_uploads_are_limited_in_size_and_number(serve, model, scratch):
    api = serve(model, limits=Limits(max_upload_bytes=5_000_000, max_uploads=1))
    columns = "/v1/table/columns?suffix=.csv"
    assert api.post(columns, content=b"a" * 5_000_001).status_code == 413
    rows = b"text\n" + b"I love it so\n" * 300_000
    with api.stream("POST", "/v1/table/score?suffix=.csv&position=1", content=rows):
        assert api.post(columns, content=TABLE).status_code == 429
    # The client has left, so the work stops and its place is free.
    wait_until_empty(scratch)
    assert api.post(columns, content=TABLE).status_code == 200
