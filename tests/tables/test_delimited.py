import csv
import gzip
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from emolens.errors import InputError
from emolens.tables import ReadOptions, open_table

IDS = ["007", "010", "011"]
TEXTS = ["Très bon, I’m glad", 'They said "no"; twice', "I waited.\nNobody came."]


def spelled(separator=",", ending="\n", **options):
    buffer = io.StringIO()
    writer = csv.writer(buffer, delimiter=separator, lineterminator=ending, **options)
    writer.writerows([("id", "text"), *zip(IDS, TEXTS, strict=True)])
    return buffer.getvalue()


def columns(path, **options):
    return open_table(path, ReadOptions(**options)).read().columns


SAVED_AS = {
    "clean": spelled(),
    "semicolons": spelled(";"),
    "tabs": spelled("\t"),
    "pipes": spelled("|"),
    "crlf": spelled(ending="\r\n"),
    "all quoted": spelled(quoting=csv.QUOTE_ALL),
    "byte-order mark": spelled().encode("utf-8-sig"),
    "windows-1252": spelled().encode("cp1252"),
    "utf-16": spelled("\t").encode("utf-16"),
    "sep line": "sep=;\n" + spelled(";"),
    "title": "Spring survey\n" + spelled(),
    "padded title": "Customer reviews,\n,\n" + spelled(),
    "title with a comma": "Exported on Monday, at noon\n\n" + spelled(";"),
    "metadata": "Exported,2026-03-01\nRows,3\n\n" + spelled(),
    "empty rows": "\n" + spelled().replace("010", "\n,\n  \n010") + "\n\n",
    "no last newline": spelled().rstrip(),
    "header ends in a separator": spelled().replace("text", "text,"),
    "a row ends in separators": spelled().replace('glad"', 'glad",,'),
}


@pytest.mark.parametrize("content", SAVED_AS.values(), ids=SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(saved, content):
    table = open_table(saved(content))
    assert (table.columns, table.read().columns) == (["id", "text"], [IDS, TEXTS])


def test_gzip_and_capital_letters_in_the_name(saved):
    assert columns(saved(gzip.compress(spelled().encode()), "A.CSV.GZ")) == [IDS, TEXTS]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_after_a_long_ascii_start_is_read_right(saved, encoding):
    content = "id,text\n" + "1,a plain line of text\n" * 20_000 + "2,the café wasn’t open\n"
    assert columns(saved(content.encode(encoding)))[1][-1] == "the café wasn’t open"


@pytest.mark.parametrize("text", ["+AGEAYgBj- is my code", "so\x00 happy", "\x1b[31mred"])
def test_odd_ascii_stays_as_it_is(saved, text):
    assert columns(saved(f"id,text\n1,{text}\n2,fine\n"))[1] == [text, "fine"]


def test_a_guessed_code_page_is_told(saved):
    assert "cp1252" in open_table(saved(spelled().encode("cp1252"))).notes[0]
    assert open_table(saved(spelled())).notes == []


def test_rows_are_numbered_as_in_a_spreadsheet(saved):
    table = open_table(saved('Title\nid,text\n1,"a\nb"\n\n2,c\n'))
    assert (table.read().rows, table.blank_rows) == ([3, 5], 1)
    assert "Row 2 is the header" in table.notes[0]


def test_a_space_after_each_separator_is_no_part_of_the_cell(saved):
    assert columns(saved('id, text\n1, "a, b"\n2, c\n')) == [["1", "2"], ["a, b", "c"]]


@pytest.mark.parametrize("name", ["one.csv", "one.txt"])
def test_sentences_with_commas_are_one_column(saved, name):
    lines = ["Well, that went badly.", "Oh, I love it", "", "Fine, thanks; and you", "Yes, 1,000"]
    assert columns(saved("\n".join(lines) + "\n\n", name)) == [lines]


def test_one_column_with_a_header_and_quoting(saved):
    assert columns(saved('review\n"Fine, I\nguess"\nOh, no\n""\n')) == [
        ["Fine, I\nguess", "Oh, no", ""]
    ]


def test_plain_lines_keep_their_quotes_and_first_line(saved):
    lines = ["text", '"Hello"', '"never closed']
    assert columns(saved("\n".join(lines), "lines.txt")) == [lines]


def test_stray_quotes_in_a_tsv_swallow_no_rows(saved):
    texts = ['"He said it was fine', "and left the room", 'for good"', '"Hello"', 'a 5" nail']
    content = "".join(f"{text}\t{number}\n" for number, text in enumerate(texts))
    assert columns(saved(content, "a.tsv"))[0] == texts


def test_text_and_label_lines_without_a_header(saved):
    table = open_table(saved("i feel so low today;sadness\nwell, i won;joy\n", "train.txt"))
    assert (table.has_header, table.columns) == (False, ["column_1", "column_2"])
    assert table.read().columns == [["i feel so low today", "well, i won"], ["sadness", "joy"]]


@pytest.mark.parametrize(
    ("content", "has_header"),
    [
        ("Nr,Meinung\n1,sehr gut\n2,na ja\n", True),
        ("Respondent,What did you think of the stay?\n1,Lovely\n2,Cold\n", True),
        ("0,1\n4,so good to see you\n", True),
        (",text\n0,hello there\n", True),
        ("text,2024\nhello there,1\n", True),
        ("1,so good to see you\n2,go away\n", False),
        ("thanks,joy\nwhat a day,joy\n", False),
        ("1,,\n2,so good to see you,x\n", False),
    ],
)
def test_header_detection(saved, content, has_header):
    table = open_table(saved(content))
    assert table.has_header == has_header
    assert len(table.read().rows) == content.count("\n") - has_header


@pytest.mark.parametrize(
    ("content", "rows"),
    [
        ("comment\nGreat service\nToo slow for me\n\nResponse time\nAll good here\n", 5),
        ("comment\nGreat service\n\nFeedback\nAll good here\n", 4),
        ("What could we improve?\nThe price is too high\n\nProduct\nNothing\n", 4),
        (",channel,review\n0,Email,It was really bad\n1,Phone,I loved it all\n", 2),
        (",Q1,Q2\n0,Email,It was really bad\n1,Phone,I loved it all\n", 2),
        ("Q1,Q2\n5,It was all fine\n,\n2,Time\n3,Too slow for me\n", 3),
        ("comment\nGreat service\nToo slow for me\nEmail, please\n", 3),
    ],
)
def test_an_answer_that_looks_like_a_name_is_no_header(saved, content, rows):
    table = open_table(saved(content), ReadOptions(header=True))
    assert table.columns == content.split("\n")[0].split(",")
    assert (len(table.read().rows), table.notes) == (rows, [])


@pytest.mark.parametrize("title", ["Customer feedback\n", "Spring survey\nExported today\n"])
def test_a_title_above_one_column(saved, title):
    assert columns(saved(f"{title}\ncomment\nGreat service\n")) == [["Great service"]]


def test_a_doubtful_header_is_asked_about_unless_the_user_named_a_column(saved):
    path = saved("Meinung\nsehr gut\n")
    with pytest.raises(InputError, match="--header or --no-header"):
        open_table(path)
    assert columns(path, header=True) == [["sehr gut"]]
    assert columns(path, header=False) == [["Meinung", "sehr gut"]]
    assert open_table(path, expected=["meinung", None]).has_header


def test_a_long_cell_is_read_and_makes_its_batch_small(saved):
    table = open_table(saved("id,text\n" + f"1,{'long ' * 60_000}\n" * 40))
    sizes = [len(batch.rows) for batch in table.batches()]
    assert sum(sizes) == 40 and max(sizes) < 20


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,text\n1,fine\n2,oh, no\n", {}, "2 cells in row 3 .* found 3"),
        ("id,text\n1,fine\n2\n", {}, "2 cells in row 3 .* found 1"),
        ("id,text,note\n1,fine,\n2,oh, no,\n", {}, "3 cells in row 3 .* found 4"),
        ("id,text\n" + "1,fine\n" * 5000 + "2,oh, no\n", {}, "row 5002"),
        ('id,text\n1,fine\n2,"never closed\n3,fine\n', {}, "Row 3 .* not closed"),
        ("", {}, "empty"),
        (b"PK\x03\x04" + bytes(range(256)) * 4, {}, "binary"),
        ("id,text\n1,café\n".encode("cp1252"), {"encoding": "utf-8"}, "--encoding"),
        ("id,text\n", {"encoding": "klingon"}, "klingon"),
        ("id,text\n", {"separator": ";;"}, "one character"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_bad_files_are_refused_by_cause(saved, content, options, message):
    with pytest.raises(InputError, match=message):
        columns(saved(content), **options)


def test_a_cut_gzip_file_is_refused(saved):
    with pytest.raises(InputError, match="cut short"):
        columns(saved(gzip.compress(spelled().encode())[:-12], "a.csv.gz"))


@settings(
    derandomize=True,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    texts=st.lists(st.text('ab ,;|\t"\n\r#é😀', max_size=12), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_wrote_is_read_back(saved, texts, separator):
    ids = [f"0{number}" for number in range(len(texts))]
    buffer = io.StringIO()
    rows = [("id", "text"), *zip(ids, texts, strict=True)]
    csv.writer(buffer, delimiter=separator).writerows(rows)
    assert columns(saved(buffer.getvalue())) == [ids, texts]
