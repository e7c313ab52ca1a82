import datetime as dt

import openpyxl
import pandas as pd
import polars as pl
import pytest
import xlsxwriter

from emolens.errors import InputError
from emolens.tables import ReadOptions, open_table

REVIEWS = [["id", "review"], [1, "I love this little kettle"], [2, "It broke on the first day"]]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_sheet_with_a_title_a_margin_and_a_gap(tmp_path):
    day = dt.date(2026, 3, 1)
    rows = [
        [],
        [None, "Spring survey"],
        [None, "id", "text", "date"],
        [None, 7, "#N/A", day],
        [],
        [None, "007", 1.5, None],
    ]
    table = open_table(workbook(tmp_path / "a.xlsx", data=rows))
    loaded = table.read()
    assert table.columns == ["id", "text", "date"]
    assert loaded.columns == [[7, "007"], ["#N/A", 1.5], [day, None]]
    assert (type(loaded.columns[0][0]), loaded.rows) == (int, [4, 6])


def test_a_cover_sheet_is_passed_over_and_the_choice_is_told(tmp_path):
    table = open_table(workbook(tmp_path / "a.xlsx", cover=[["Spring survey"]], data=REVIEWS))
    assert table.columns == ["id", "review"]
    assert "'data'" in table.notes[0]


def test_two_sheets_of_texts_need_a_choice(tmp_path):
    path = workbook(tmp_path / "a.xlsx", March=REVIEWS, April=REVIEWS[:2])
    with pytest.raises(InputError, match=r"'March', 'April'.*--sheet"):
        open_table(path)
    with pytest.raises(InputError, match="sheets are 'March', 'April'"):
        open_table(path, ReadOptions(sheet="May"))
    for sheet in ("april", "2"):
        assert open_table(path, ReadOptions(sheet=sheet)).read([0]).columns == [[1]]


def test_json_lines_gather_their_keys_from_every_row(saved):
    table = open_table(saved('{"text": "a"}\n\n"b"\n{"late": [1], "text": null}\n', "a.jsonl"))
    assert table.columns == ["text", "late"]
    assert table.read().columns == [["a", "b", None], [None, None, [1]]]
    assert table.read().rows == [1, 3, 4]


def test_a_json_array(saved):
    assert open_table(saved('[\n{"text": "a"},\n"b"]', "a.json")).read().columns == [["a", "b"]]


@pytest.mark.parametrize("library", [pd, pl])
def test_a_data_frame_reads_like_a_file(library):
    table = open_table(library.DataFrame({"id": [1, 2], "Body": ["so good to see you", None]}))
    loaded = table.read([table.text_column(), table.find_column("ID")])
    assert (loaded.columns, loaded.rows) == ([["so good to see you", None], [1, 2]], [1, 2])


def test_a_pandas_frame_with_numbers_for_names():
    table = open_table(pd.DataFrame([[5, "so good to see you"]], index=[9]))
    assert table.read([table.text_column()]).columns == [["so good to see you"]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2 is not valid JSON"),
        ("a.jsonl", '{"text": "a"}\n5\n', "row 2"),
        ("a.xlsx", "id,text\n", "Expected a workbook"),
        ("a.parquet", "id,text\n", "Expected a Parquet file"),
    ],
)
def test_a_broken_file_is_refused_by_cause(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        open_table(saved(content, name))


def test_what_is_no_table_is_refused(tmp_path):
    for data, message in [(tmp_path, "folder"), (tmp_path / "no.csv", "not exist"), ([], "list")]:
        with pytest.raises(InputError, match=message):
            open_table(data)


@pytest.mark.parametrize(("number", "style"), [(1709649000, "[h]:mm:ss"), (-1e18, "yyyy-mm-dd")])
def test_a_number_too_large_for_its_format_is_refused(tmp_path, number, style):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "so good"])
        sheet.write(1, 1, number, book.add_format({"num_format": style}))
    with pytest.raises(InputError, match="huge number"):
        open_table(tmp_path / "a.xlsx")
