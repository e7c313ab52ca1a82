"""Reading and writing users' tables.

table = open_table(path_or_frame, ReadOptions(sheet="2024"), expected=[text_column, "label"])
loaded = table.read([table.text_column(text_column), table.find_column("label")])
texts, labels = loaded.columns      # and loaded.rows, each row's number for messages
for batch in table.batches(): ...   # or stream every column
"""

from emolens.tables.cells import cell_text, is_empty
from emolens.tables.columns import detect_text_column, find_column
from emolens.tables.reading import open_table
from emolens.tables.scoring import Scored, score_table
from emolens.tables.table import Batch, ReadOptions, Table

__all__ = [
    "Batch",
    "ReadOptions",
    "Scored",
    "Table",
    "cell_text",
    "detect_text_column",
    "find_column",
    "is_empty",
    "open_table",
    "score_table",
]
