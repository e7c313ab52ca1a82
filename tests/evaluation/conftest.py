import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from tokenizers import Tokenizer, models, pre_tokenizers

from emolens.runtime.manifest import GRAPH_FILE, SEEN_FILE, LabelSet, Manifest
from emolens.text.fingerprints import fingerprints


@pytest.fixture
def word_model(tmp_path):
    """Makes model folders in which each label's logit is -2, plus 4 each time it is named."""

    def make(labels, *, multi_label=False, name="model", seen=(), history=()):
        folder = tmp_path / name
        folder.mkdir()
        vocabulary = {word: index for index, word in enumerate(["?", *labels])}
        tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="?"))
        tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
        tokenizer.save(str(folder / "tokenizer.json"))
        constants = {
            "table": 4 * np.eye(len(labels) + 1, len(labels), -1, np.float32),
            "axes": np.array([1]),
            "bias": np.array(-2, np.float32),
        }
        graph = helper.make_graph(
            [
                helper.make_node("Gather", ["table", "ids"], ["words"]),
                helper.make_node("ReduceSum", ["words", "axes"], ["sums"], keepdims=0),
                helper.make_node("Add", ["sums", "bias"], ["logits"]),
            ],
            "words",
            [helper.make_tensor_value_info("ids", TensorProto.INT32, ["rows", "tokens"])],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["rows", len(labels)])],
            [numpy_helper.from_array(value, key) for key, value in constants.items()],
        )
        opsets = [helper.make_opsetid("", 17)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), folder / GRAPH_FILE)
        Manifest(
            architecture={"name": "words"},
            precision="float32",
            featuriser={"name": "tokenizer"},
            window=512,
            label_sets={"labels": LabelSet.uncalibrated(labels, multi_label=multi_label)},
            provenance={"history": list(history)},
        ).write(folder)
        np.sort(fingerprints(seen)).tofile(folder / SEEN_FILE)
        return folder

    return make


@pytest.fixture
def labelled_file(tmp_path):
    def write(*rows, header="text,label"):
        path = tmp_path / "labelled.csv"
        path.write_text("\n".join([header, *rows]) + "\n", "utf-8")
        return path

    return write
