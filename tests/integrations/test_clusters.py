"""Real local clusters of two worker processes, one of which is killed midway."""

import os
import shutil
import signal
import sys

import numpy as np
import pytest

import emolens
from emolens.errors import InputError
from emolens.integrations import spark
from emolens.integrations.ray import Predictor

ROWS = 3000


@pytest.fixture
def texts(cue_rows):
    odd = [None, "", "Das Paket kam viel zu spät und war kaputt"]
    return odd + [f"{cue_rows[n % len(cue_rows)][0]} {n}" for n in range(ROWS - len(odd))]


@pytest.fixture
def movable_model(cue_model, tmp_path):
    return shutil.copytree(cue_model.folder, tmp_path / "model")


def assert_equal_to_local(rows, model, texts):
    rows = sorted(rows, key=lambda row: row["number"])
    assert [row["number"] for row in rows] == list(range(ROWS))
    assert [row["body"] for row in rows] == texts
    expected = model.results(texts).columns()
    for name in ("pred_label", "pred_labels", "pred_status"):
        assert [row[name] for row in rows] == expected[name]
    scores = np.array([row["pred_score_joy"] for row in rows], float)
    np.testing.assert_allclose(scores, expected["pred_score_joy"], atol=1e-4)


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")
def test_spark(cue_model, movable_model, texts, tmp_path, monkeypatch):
    from pyspark import TaskContext
    from pyspark.sql import SparkSession

    killed = tmp_path / "killed"

    def kill_one_executor(batches):
        import psutil

        for count, batch in enumerate(batches):
            if count == 1 and TaskContext.get().partitionId() == 2 and not killed.exists():
                killed.touch()
                next(p for p in psutil.Process().parents() if p.name() == "java").kill()
                os.kill(os.getpid(), signal.SIGKILL)
            yield batch

    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    monkeypatch.setenv("SPARK_HOME", str(spark_home(tmp_path)))
    options = {"spark.ui.enabled": "false", "spark.sql.execution.arrow.maxRecordsPerBatch": 200}
    builder = SparkSession.builder.master("local-cluster[2,1,1024]").config(map=options)
    with builder.getOrCreate() as session:
        frame = session.createDataFrame(
            list(enumerate(texts)), "number int, body string"
        ).repartition(4)
        scored = spark.predict(frame, text_column="body", model=movable_model)
        shutil.rmtree(movable_model)  # executors must not need the folder
        assert_equal_to_local(
            scored.mapInArrow(kill_one_executor, scored.schema).collect(), cue_model, texts
        )
        assert killed.exists()
        bundled = spark.predict(frame, text_column="body", model="fast")
        assert_equal_to_local(bundled.collect(), emolens.load("fast"), texts)
        with pytest.raises(InputError, match="number"):
            spark.predict(frame, text_column="text")
        with pytest.raises(InputError, match="another prefix"):
            spark.predict(bundled, text_column="body")


def spark_home(folder):
    """A stand-in for Spark's home, since a local cluster keeps its work folders there."""
    import pyspark

    home = folder / "spark"
    home.mkdir()
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(os.path.join(pyspark.__path__[0], name))  # noqa: PTH118
    (home / "RELEASE").touch()
    return home


def test_ray(cue_model, movable_model, texts, tmp_path, monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    # Even with statistics off, Ray asks cloud metadata addresses where it runs unless it finds
    # this file, and routes to a public address to learn its own unless it is a lone machine.
    (tmp_path / "ray_bootstrap_config.yaml").write_text("{}")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    killed = tmp_path / "killed"

    def kill_one_worker(batch):
        if 1700 in batch["number"].to_pylist() and not killed.exists():
            killed.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return batch

    ray.init(num_cpus=2, include_dashboard=False, _node_ip_address="127.0.0.1")
    try:
        rows = [{"number": number, "body": text} for number, text in enumerate(texts)]
        dataset = ray.data.from_items(rows, override_num_blocks=4)
        predictor = Predictor("body", model=movable_model)
        shutil.rmtree(movable_model)
        scored = dataset.map_batches(predictor, batch_size=200, batch_format="pyarrow")
        scored = scored.map_batches(kill_one_worker, batch_size=200, batch_format="pyarrow")
        assert_equal_to_local(scored.take_all(), cue_model, texts)
        assert killed.exists()
        with_defaults = dataset.map_batches(Predictor("body", model="fast"))
        assert_equal_to_local(with_defaults.take_all(), emolens.load("fast"), texts)
    finally:
        ray.shutdown()
