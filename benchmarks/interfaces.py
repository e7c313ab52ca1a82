"""Every interface on a small input, a usual one and ten times that, beside `Model.predict`.

    python benchmarks/interfaces.py DATA_FOLDER [--model NAME] [--rows N] [--million]

Each time is the median of five rounds. Rates leave out the fixed cost: they are the extra rows over
the extra time. Growth is the largest input's time over the usual one's, so much more than 10 would
be faster than the input grows.
"""

import argparse
import csv
import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pandas as pd
import polars as pl
from support import machine, run_python, seconds, tweets

import emolens

ROUNDS = 5
FORMATS = ["csv", "tsv", "jsonl", "txt", "xlsx", "parquet"]
ROWS_A_WORD = 5  # explanations get a text with a word for every five rows
LONGEST_DOCUMENT = 10_000  # tweets, which keeps it under the limit of a million characters
START_UPS = {
    "`import emolens`": ["-c", "import emolens"],
    "`emolens --help`": ["-m", "emolens", "--help"],
}


def write_inputs(folder: Path, texts: list[str], labels: list[str]) -> pd.DataFrame:
    frame = pd.DataFrame({"id": range(len(texts)), "text": texts})
    frame["label"] = [labels[row % len(labels)] for row in range(len(texts))]
    frame["time"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame["id"] % 720, "h")
    frame.to_csv(folder / "in.csv", index=False)
    threads = frame.assign(
        thread=frame["id"] % 720 // 8, author="user" + (frame["id"] // 7).astype(str)
    )
    threads.to_csv(folder / "threads.csv", index=False)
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
    documents, long_documents = (
        [" ".join(texts[start : start + size]) for start in range(0, len(texts), size)]
        for size in (200, LONGEST_DOCUMENT)
    )
    passage = " ".join(" ".join(texts).split()[: len(texts) // ROWS_A_WORD])
    calls: dict[str, Callable[[emolens.Model], object]] = {
        "`predict`": lambda model: model.predict(texts),
        "`scores`": lambda model: model.scores(texts),
        "`predict_table`, pandas": lambda model: model.predict_table(frame),
        "`predict_table`, Polars": lambda model: model.predict_table(polars),
        "`predict`, 200 texts joined a document": lambda model: model.predict(documents),
        "`predict`, joined as one document": lambda model: model.predict(long_documents),
        "`explain`": lambda model: model.explain(passage),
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
    found["`emolens trends --by --report`, with threads"] = command(
        "trends", "threads.csv", "--by", "label", "--report", "mood.html"
    )
    found["`emolens explain`"] = command("explain", passage, "--json")
    return found


def print_interfaces(name: str, texts: list[str], rows: int, folder: Path) -> None:
    sizes = [rows // 10, rows, 10 * rows]
    rounds = [[times(name, texts[:size], folder) for size in sizes] for _ in range(ROUNDS)]
    small, usual, large = (
        {title: median(each[title] for each in runs) for title in runs[0]}
        for runs in zip(*rounds, strict=True)
    )
    headings = " | ".join(f"{size:,} rows, s" for size in sizes)
    print(f"| Interface | {headings} | Growth | Rows a second | Of `predict` |")
    print("|---|" + "---:|" * 6)
    rates = {title: 9 * rows / (large[title] - usual[title]) for title in usual}
    for title, rate in rates.items():
        taken = " | ".join(f"{each[title]:.2f}" for each in (small, usual, large))
        speed = f"{rate:,.0f} | {rate / rates['`predict`']:.0%}"
        if "explain" in title:
            speed = f"{rate / ROWS_A_WORD:,.0f} words | "
        print(f"| {title} | {taken} | {large[title] / usual[title]:.1f} | {speed} |")
    print(f"\nExplanations are of one text, with a word for every {ROWS_A_WORD} rows.")


def print_start_ups(name: str) -> None:
    predict = {'`emolens predict "hi"`': ["-m", "emolens", "predict", "hi", "--model", name]}
    print("\n| Start-up | Seconds | Peak MB |\n|---|---:|---:|")
    for title, arguments in (START_UPS | predict).items():
        _, (taken, peak), _ = sorted(run_python(arguments) for _ in range(3))
        print(f"| {title} | {taken:.2f} | {peak:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--rows", type=int, default=1000, help="the usual size")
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
        print_interfaces(name, tweets(arguments.data, 10 * rows), rows, folder)
    print_start_ups(name)


if __name__ == "__main__":
    main()
