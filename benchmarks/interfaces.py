"""Every way to predict, on a small input and one ten times larger, beside `Model.predict`.

    python benchmarks/interfaces.py DATA_FOLDER [--model NAME] [--rows N] [--million]

Rates leave out the fixed cost: they are the extra rows over the extra time.
"""

import argparse
import csv
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import polars as pl
from support import machine, run_python, seconds, tweets

import emolens

FORMATS = ["csv", "tsv", "jsonl", "txt", "xlsx", "parquet"]


def write_inputs(folder: Path, texts: list[str], labels: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
    frame["label"] = [labels[row % len(labels)] for row in range(len(texts))]
    frame["time"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame["id"] % 720, "h")
    frame.to_csv(folder / "in.csv", index=False)
    frame.to_csv(folder / "in.tsv", index=False, sep="\t")
    frame.to_excel(folder / "in.xlsx", index=False, engine="xlsxwriter")
    frame.to_parquet(folder / "in.parquet")
    (folder / "in.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    (folder / "in.txt").write_text("\n".join(texts) + "\n", "utf-8")
    return frame


def times(name: str, texts: list[str], folder: Path) -> dict[str, float]:
    """Seconds that each interface takes over `texts`."""
    frame = write_inputs(folder, texts, emolens.load(name).labels)
    polars = pl.from_pandas(frame)
    documents = [" ".join(texts[start : start + 200]) for start in range(0, len(texts), 200)]
    calls: dict[str, Callable[[emolens.Model], object]] = {
        "`predict`": lambda model: model.predict(texts),
        "`scores`": lambda model: model.scores(texts),
        "`predict_table`, pandas": lambda model: model.predict_table(frame),
        "`predict_table`, Polars": lambda model: model.predict_table(polars),
        "`predict`, 200 texts joined a document": lambda model: model.predict(documents),
    }
    found = {}
    for title, call in calls.items():
        model = emolens.load(name)
        model.predict_table(frame[:2])
        found[title] = seconds(lambda: call(model))  # noqa: B023

    def command(*arguments: str, **options: object) -> float:
        return run_python(["-m", "emolens", *arguments, "--model", name], cwd=folder, **options)[0]

    for kind in FORMATS:
        output = f"out.{'csv' if kind == 'txt' else kind}"
        found[f"`emolens predict`, {kind}"] = command(
            "predict", "--input", f"in.{kind}", "--output", output
        )
    found["`emolens predict --input -`"] = command(
        "predict", "--input", "-", input="\n".join(texts)
    )
    found["`emolens evaluate`"] = command("evaluate", "in.csv", "--label-column", "label", "--json")
    found["`emolens trends`"] = command("trends", "in.csv", "--json")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--rows", type=int, default=1500)
    parser.add_argument("--million", action="store_true", help="only time a CSV of a million rows")
    arguments = parser.parse_args()
    name, rows = arguments.model, arguments.rows
    print(f"{machine()}; the {name} model\n")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if arguments.million:
            with (folder / "in.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows(
                    [("id", "text"), *enumerate(tweets(arguments.data, 10**6))]
                )
            command = [
                "-m",
                "emolens",
                "predict",
                "--model",
                name,
                "--input",
                "in.csv",
                "--output",
                "out.csv",
            ]
            print(
                "A million rows: {:.0f} s, peak {:.0f} MB".format(*run_python(command, cwd=folder))
            )
            return
        small, large = (times(name, tweets(arguments.data, n), folder) for n in (rows, 10 * rows))
    print(
        f"| Interface | {rows:,} rows, s | {10 * rows:,} rows, s | Rows a second | Of `predict` |"
    )
    print("|---|---:|---:|---:|---:|")
    rates = {title: 9 * rows / (large[title] - small[title]) for title in small}
    for title, rate in rates.items():
        share = rate / rates["`predict`"]
        print(f"| {title} | {small[title]:.2f} | {large[title]:.2f} | {rate:,.0f} | {share:.0%} |")


if __name__ == "__main__":
    main()
