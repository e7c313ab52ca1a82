"""Spark and Ray on this machine's cores, beside the library on the same cores.

    python benchmarks/clusters.py DATA_FOLDER [--rows N]

Each cluster is warmed up on a small job first; the timed job reads and writes Parquet.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import pandas as pd
from support import machine, seconds, tweets

import emolens
from emolens.integrations import spark
from emolens.integrations.ray import Predictor
from emolens.runtime.graph import available_cpus


def on_spark(folder: Path) -> float:
    from pyspark.sql import SparkSession

    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    builder = SparkSession.builder.master(f"local[{available_cpus()}]")
    with builder.config("spark.ui.enabled", "false").getOrCreate() as session:

        def job(name: str) -> None:
            scored = spark.predict(session.read.parquet(str(folder / name)), text_column="text")
            scored.write.parquet(str(folder / f"spark-{name}"))

        job("small")
        return seconds(lambda: job("large"))


def on_ray(folder: Path) -> float:
    import ray

    def job(name: str) -> None:
        # Ray reads small files as one block, which would keep one core busy.
        rows = ray.data.read_parquet(str(folder / name)).repartition(4 * available_cpus())
        scored = rows.map_batches(Predictor("text"), batch_format="pyarrow")
        scored.write_parquet(str(folder / f"ray-{name}"))

    # Keep Ray off the network: without this file it asks cloud metadata addresses where it runs.
    (folder / "ray_bootstrap_config.yaml").write_text("{}")
    os.environ |= {
        "HOME": str(folder),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }
    with ray.init(num_cpus=available_cpus(), include_dashboard=False, _node_ip_address="127.0.0.1"):
        job("small")
        return seconds(lambda: job("large"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=50_000)
    arguments = parser.parse_args()
    rows, cores = arguments.rows, available_cpus()
    texts = tweets(arguments.data, rows + 2000)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, part in {"small": texts[rows:], "large": texts[:rows]}.items():
            (folder / name).mkdir()
            for core in range(cores):
                pd.DataFrame({"text": part[core::cores]}).to_parquet(
                    folder / name / f"{core}.parquet"
                )
        local = seconds(lambda: emolens.load().predict(texts[:rows]))
        times = {"Library": local, "Spark": on_spark(folder), "Ray Data": on_ray(folder)}
    print(f"{machine()}; {rows:,} tweets\n")
    print("| Where | Rows a second | Of the library |\n|---|---:|---:|")
    for name, taken in times.items():
        print(f"| {name} | {rows / taken:,.0f} | {local / taken:.0%} |")


if __name__ == "__main__":
    main()
