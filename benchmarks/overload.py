"""Offers a server of its own, on loopback, more than it can take, and checks every answer.

    python benchmarks/overload.py --seconds 300

Exits 1 on a 5xx, a lost or wrong answer, growing memory, or if the queue never filled.
"""

import argparse
import asyncio
import json
import random
import re
import statistics
import sys
import time
from collections import Counter
from dataclasses import dataclass

import psutil
import uvloop
from http_support import LOOPBACK, running

import emolens

CLIENTS = 800  # more than the queue's 512 places, and under the usual limit of 1,024 open files
TEXTS = 4000
ANSWER_SECONDS = 60
PAUSE_AFTER_429 = 0.1
FLAT_GROWTH = 0.05
_WORDS = (  # noqa: SIM905
    "I we they it was is am not so very really the order service parcel day again never love hate "
    "happy sad angry scared awful great late broken thanks sorry wow why how and but with for"
).split()
_LENGTH = re.compile(rb"content-length: (\d+)")


@dataclass(frozen=True)
class Case:
    request: bytes
    scores: dict[str, float]


def make_cases(model: emolens.Model) -> list[Case]:
    """Requests whose right answers differ. One in 200 is long."""
    chance = random.Random(0)
    texts = [
        " ".join(chance.choices(_WORDS, k=chance.randint(5, 25) if number % 200 else 2500))
        for number in range(TEXTS)
    ]
    cases = []
    for text, prediction in zip(texts, model.predict(texts), strict=True):
        body = json.dumps({"text": text})
        head = f"POST /v1/predict HTTP/1.1\r\nHost: {LOOPBACK}\r\nContent-Length: {len(body)}"
        cases.append(Case(f"{head}\r\n\r\n{body}".encode(), prediction.scores))
    return cases


async def client(port: int, cases: list[Case], seed: int, end: float, tally: Counter[str]) -> None:
    chance = random.Random(seed)
    reader, writer = await asyncio.open_connection(LOOPBACK, port)
    while time.monotonic() < end:
        case = chance.choice(cases)
        writer.write(case.request)
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(_LENGTH.findall(head)[0]))
        except (OSError, asyncio.IncompleteReadError):
            tally["lost"] += 1
            break
        status = head[9:12].decode()
        tally[status] += 1
        if status != "200":
            await asyncio.sleep(PAUSE_AFTER_429)
            continue
        scores = json.loads(body)["scores"]
        tally["wrong"] += any(abs(scores[name] - own) > 1e-4 for name, own in case.scores.items())
    writer.close()


async def overload(
    port: int, server: psutil.Process, cases: list[Case], seconds: int
) -> tuple[Counter[str], list[float]]:
    """What came of the requests, and the server's megabytes over time."""
    tally: Counter[str] = Counter()
    end = time.monotonic() + seconds
    clients = asyncio.gather(*(client(port, cases, seed, end, tally) for seed in range(CLIENTS)))
    memory = []
    for _ in range(100):
        await asyncio.sleep(seconds / 100)
        memory.append(server.memory_info().rss / 1e6)
    await clients
    return tally, memory


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=int, default=300)
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    cases = make_cases(emolens.load(arguments.model))
    with running("-m", "emolens", "serve", "--model", arguments.model) as (port, server):
        tally, memory = uvloop.run(overload(port, server, cases, arguments.seconds))

    fifths = [statistics.median(memory[start : start + 20]) for start in range(0, 100, 20)]
    growth = fifths[-1] / fifths[1] - 1  # the first fifth fills the queues and caches
    answered, refused, wrong, lost = (tally.pop(key, 0) for key in ("200", "429", "wrong", "lost"))
    print(f"{CLIENTS} clients for {arguments.seconds} s")
    print(f"answered {answered:,} ({answered / arguments.seconds:,.0f}/s), 429 {refused:,}")
    print(f"wrong {wrong}, lost {lost}, other statuses {dict(tally) or 0}")
    print(f"MB in each fifth: {', '.join(f'{size:.0f}' for size in fifths)} ({growth:+.1%})")
    sys.exit(bool(wrong or lost or tally or not answered or not refused or growth > FLAT_GROWTH))


if __name__ == "__main__":
    main()
