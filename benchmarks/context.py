"""What a conversation model's graph and CRF add to prediction time.

python benchmarks/context.py MODEL POSTS.csv [--posts 20000] [--threads N]

MODEL was trained with `--architecture rgc`, and POSTS.csv has the columns that it was trained
with. The posts are copied up to the number asked for, each copy with threads of its own. The
baseline is the same model reading the same texts alone, so the overhead also includes putting
the posts in order.
"""

import argparse
import time
from statistics import median

import emolens
from emolens.tables import open_table
from emolens.tables.context import context_roles


def read(model: emolens.Model, path: str, size: int) -> tuple[list[str], dict[str, list[str]]]:
    table = open_table(path)
    text = table.text_column()
    roles = context_roles(model, table, text, {})
    if "thread" not in roles:
        raise SystemExit("Expected a conversation model, and a table with its thread column.")
    texts, *columns = table.read([text, *roles.values()]).columns
    rows = [divmod(row, len(texts)) for row in range(size)]
    context = {
        role: [f"{copy}/{cells[row]}" if role == "thread" else cells[row] for copy, row in rows]
        for role, cells in zip(roles, columns, strict=True)
    }
    return [texts[row] for _, row in rows], context


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("table")
    parser.add_argument("--posts", type=int, default=20_000)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()

    model = emolens.load(given.model, threads=given.threads)
    texts, context = read(model, given.table, given.posts)
    turns = list(map(str, range(len(texts))))
    cases = {
        "each text alone": None,
        "in their threads": context,
        "as one thread": context | {"thread": ["all"] * len(texts), "time": turns},
    }
    model.results(texts[:500], context={role: cells[:500] for role, cells in context.items()})
    seconds: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(given.repeats):
        for name, columns in cases.items():
            started = time.perf_counter()
            model.results(texts, context=columns)
            seconds[name].append(time.perf_counter() - started)

    alone = median(seconds["each text alone"])
    print(f"{len(texts):,} posts, median of {given.repeats}")
    for name, times in seconds.items():
        middle = median(times)
        print(f"{name:<17} {len(texts) / middle:8,.0f} posts a second  {middle / alone - 1:+.1%}")


if __name__ == "__main__":
    main()
