"""Folders that earlier releases saved. Never regenerate one: add a migration instead."""

import json
from pathlib import Path

import pytest

import emolens

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_a_folder_of_format_1_opens_whole():
    model = emolens.load(FIXTURES / "format-1")
    for saved in json.loads((FIXTURES / "format-1.json").read_text("utf-8")):
        prediction = model.predict(saved["text"])
        assert (prediction.labels, prediction.status) == (saved["labels"], saved["status"])
        # int8 rounding differs a little between processor families.
        assert prediction.scores == pytest.approx(saved["scores"], abs=0.02)
    assert model.has_seen(["i am FURIOUS about the order!", "never seen"]).tolist() == [True, False]
