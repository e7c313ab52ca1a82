"""The server's throughput with 32 clients, and what it adds to a lone request.

    python benchmarks/serving.py DATA_FOLDER

Needs wrk on PATH, psutil and, for the peer, the train extra. DATA_FOLDER holds goemotions/test.tsv.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import time
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

from http_support import LOOPBACK, running

import emolens

CLIENTS = 32
LONE_REQUESTS = 500
ROUNDS = 3

_WRK_SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    table.insert(requests, wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body))
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local e = summary.errors
  print(summary.requests, summary.duration, latency:percentile(50), latency:percentile(99),
        e.connect + e.read + e.write + e.status + e.timeout)
end
"""


def load_server(port: int, texts: list[str], seconds: int) -> dict[str, float]:
    """Each client sends one text to /predict, waits for its answer, and sends the next."""
    with TemporaryDirectory() as folder:
        script, bodies = Path(folder, "post.lua"), Path(folder, "bodies")
        script.write_text(_WRK_SCRIPT)
        bodies.write_text("".join(json.dumps({"inputs": text}) + "\n" for text in texts))
        options = ["-t1", f"-c{CLIENTS}", f"-d{seconds}s", "--timeout=60s", f"-s{script}"]
        command = ["wrk", *options, f"http://{LOOPBACK}:{port}/predict", "--", str(bodies)]
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    count, microseconds, median, slow, failed = map(float, output.splitlines()[-1].split())
    if failed or not count:
        sys.exit(f"{failed:.0f} requests failed, and {count:.0f} were answered.")
    return {
        "count": count,
        "rate": count / microseconds * 1e6,
        "p50": median / 1e3,
        "p99": slow / 1e3,
    }


def library_rate(model: emolens.Model, texts: list[str]) -> tuple[float, float]:
    """Texts a second in one large batch, and the CPU milliseconds that each takes."""
    started, cpu = time.perf_counter(), time.process_time()
    model.predict(texts)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    return len(texts) / seconds, 1e3 * cpu / len(texts)


def lone_milliseconds(model: emolens.Model, port: int, texts: list[str]) -> tuple[float, float]:
    """The median time of a library call, and of a request with the client's own time included."""
    connection = HTTPConnection(LOOPBACK, port)
    library, served = [], []
    for text in texts:
        started = time.perf_counter()
        model.predict(text)
        library.append(time.perf_counter() - started)
    for text in texts:
        started = time.perf_counter()
        connection.request("POST", "/predict", json.dumps({"inputs": text}).encode())
        json.load(connection.getresponse())[0]["label"]
        served.append(time.perf_counter() - started)
    return 1e3 * statistics.median(library), 1e3 * statistics.median(served)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="default")
    parser.add_argument("--seconds", type=int, default=5, help=f"of each of {ROUNDS} rounds")
    parser.add_argument("--no-peer", action="store_true", help="leave out the RoBERTa server")
    arguments = parser.parse_args()
    if not shutil.which("wrk"):
        sys.exit("This needs the load generator wrk on PATH.")
    model = emolens.load(arguments.model)
    lines = (arguments.data / "goemotions/test.tsv").read_text("utf-8").splitlines()
    # /predict refuses a text that the model cannot judge.
    texts = [text for line in lines if model.status(text := line.split("\t")[0]) == "ok"]

    rounds = []
    with running("-m", "emolens", "serve", "--model", arguments.model) as (port, server):
        model.predict(texts)
        load_server(port, texts, min(3, arguments.seconds))
        for _ in range(ROUNDS):  # in turns, so that a change in the machine's speed hits both
            rate, cpu = library_rate(model, texts)
            before = sum(server.cpu_times()[:2])
            served = load_server(port, texts, arguments.seconds)
            served["cpu"] = 1e3 * (sum(server.cpu_times()[:2]) - before) / served["count"]
            rounds.append({**served, "library": rate, "library_cpu": cpu})
        call, request = lone_milliseconds(model, port, texts[:LONE_REQUESTS])
    median = {name: statistics.median(row[name] for row in rounds) for name in rounds[0]}

    print(f"{len(texts):,} GoEmotions test texts, model {arguments.model}, {ROUNDS} rounds")
    print(f"library batch  {median['library']:8,.0f} texts/s  {median['library_cpu']:.3f} CPU ms")
    print(
        f"{CLIENTS} clients     {median['rate']:8,.0f} texts/s  {median['cpu']:.3f} CPU ms  "
        f"{median['rate'] / median['library']:.0%} of the library  "
        f"p50 {median['p50']:.1f} ms  p99 {median['p99']:.1f} ms"
    )
    print(f"lone request   {request:.2f} ms, library call {call:.2f} ms: {request - call:+.2f} ms")
    if not arguments.no_peer:
        with running(str(Path(__file__).with_name("pipeline_server.py"))) as (port, _):
            peer = load_server(port, texts, ROUNDS * arguments.seconds)["rate"]
        print(f"RoBERTa peer   {peer:8,.1f} texts/s  emolens is {median['rate'] / peer:.0f}x")


if __name__ == "__main__":
    main()
