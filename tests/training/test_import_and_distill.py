import numpy as np
import pandas as pd
import pytest
import torch
import transformers

import emolens
from emolens.errors import InputError
from emolens.training.classifier import Classifier
from emolens.training.encoders.from_bert import transformer_from_bert
from emolens.training.encoders.pruning import prune
from emolens.training.examples import run_network
from emolens.training.export.graph import export_network
from emolens.training.output import SCORES_FILE

TEXTS = ["ok", "SOOOO good!!!!! @you :)", "I waited.\nNobody came, and nobody called. " * 4]
CLASSIFIER = "AutoModelForSequenceClassification"


@pytest.mark.parametrize(
    ("kind", "problem"),
    [
        ("bert", None),
        ("roberta", "multi_label_classification"),
        ("distilbert", None),
        ("gpt2", None),
    ],
)
def test_an_import_has_the_pipelines_scores(kind, problem, tiny_hub_model, tmp_path):
    labels = {0: "Zeal", 1: "anger", 2: "LABEL_2"}
    source = tiny_hub_model(kind, CLASSIFIER, id2label=labels, problem_type=problem)
    model = emolens.import_model(source, tmp_path / "imported")
    assert (model.labels, model.multi_label) == (list(labels.values()), problem is not None)
    pipeline = transformers.pipeline("text-classification", str(source), top_k=None)
    expected = pipeline(TEXTS, return_token_type_ids=False)
    for prediction, scores in zip(model.predict(TEXTS), expected, strict=True):
        assert prediction.scores == pytest.approx(
            {s["label"]: s["score"] for s in scores}, abs=1e-4
        )
    assert model.predict("word " * 3000).status == "ok"


def test_an_encoder_with_no_head_is_not_imported(tiny_hub_model, tmp_path):
    with pytest.raises(InputError, match="no classification head"):
        emolens.import_model(tiny_hub_model(), tmp_path / "imported")


@pytest.mark.parametrize("name", ["default", "fast"])
def test_a_bundled_model_loads_back_into_pytorch(name):
    model = emolens.load(name)
    features, rows = model.featuriser.encode(TEXTS[:2]), np.arange(2)
    [exported] = model.graph.start(features, rows, ["logits"])()
    logits = run_network(Classifier.from_model(model), features, rows)
    assert np.abs(logits - exported).mean() < 0.1


def test_export_refuses_a_graph_that_froze_its_length(tmp_path):
    class Frozen(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.words = torch.nn.Embedding(40_000, 2)

        def forward(self, ids, mask=None):
            lengths = int(ids.shape[1]) if mask is None else mask.sum(1, keepdim=True)
            return {"logits": (self.words(ids) * (ids > 0)[..., None]).sum(1) / lengths}

    features = emolens.load("fast").featuriser.encode(TEXTS)
    with pytest.raises(emolens.ModelError, match="disagrees"):
        export_network(Frozen(), features, tmp_path / "model.onnx", "float32")


def test_the_small_transformer_is_bert_and_pruning_drops_idle_units(tiny_hub_model):
    source = str(tiny_hub_model())
    encoder, _ = transformer_from_bert(source, layers=2)
    ids = torch.tensor([[2, 20, 23, 29, 3]])
    expected = transformers.AutoModel.from_pretrained(source)(ids)[0]
    torch.testing.assert_close(encoder(ids), expected, atol=1e-4, rtol=0)
    with torch.no_grad():
        for layer in encoder.layers:
            layer.merge.weight[:, 8:24] = 0  # the two middle heads
            layer.contract.weight[:, ::2] = 0
    pruned = prune(encoder, [encoder(ids)[..., 0].sum()], heads=2, feed_forward=32)
    torch.testing.assert_close(pruned(ids), encoder(ids), atol=1e-4, rtol=0)


def test_a_student_learns_its_teachers_labels(cue_model, cue_rows, tmp_path):
    texts = pd.DataFrame({"text": [text for text, _ in cue_rows]})
    config = {"schedule": {"epochs": 2}}
    result = emolens.distill(
        texts, tmp_path / "s", teacher=cue_model.folder, encoder="fast", config=config
    )
    assert result.agreement > 0.9
    assert result.model.labels == cue_model.labels


@pytest.mark.parametrize(
    "shape", [{"layers": 1, "heads": 2, "feed_forward": 16}, {"layers": 1, "width": 16}]
)
def test_a_new_student_keeps_every_label_set(shape, tiny_hub_model, cue_file, tmp_path):
    schedule = {"epochs": 15, "learning_rate": 5e-3}
    config = {
        "encoder": str(tiny_hub_model()),
        "shape": shape,
        "variations": 0.5,
        "schedule": schedule,
    }
    student = emolens.distill(cue_file, tmp_path / "s", teacher="fast", config=config).model
    assert shape.items() <= student.manifest.architecture.settings["encoder"].items()
    assert student.predict("I am furious about the film").label == "anger"
    fine = emolens.load(student.folder, label_set="fine")
    assert fine.thresholds == emolens.load("fast", label_set="fine").thresholds


def test_a_resumed_distillation_scores_no_text_twice(cue_model, cue_file, tmp_path, monkeypatch):
    scored, logits = [], emolens.Model.logits
    monkeypatch.setattr(
        emolens.Model, "logits", lambda *given: scored.extend(given[1]) or logits(*given)
    )

    def distill(name, stop=None, data=cue_file, **options):
        def interrupt(done, activity):
            if stop and activity.startswith(stop) and done > 0:
                raise KeyboardInterrupt

        config = {"encoder": "fast", "schedule": {"epochs": 1}}
        return emolens.distill(
            data,
            tmp_path / name,
            teacher=cue_model.folder,
            config=config,
            on_progress=interrupt,
            **options,
        ).model

    expected = distill("whole").scores(TEXTS)
    every, scored[:] = scored[:], []
    with pytest.raises(KeyboardInterrupt):
        distill("resumed", stop="Scoring")
    assert 0 < len(scored) < len(every)
    with (tmp_path / "resumed.checkpoint" / SCORES_FILE).open("ab") as file:
        file.write(b"torn")
    with pytest.raises(InputError, match="other data"):
        distill("resumed", data=pd.read_csv(cue_file).map(str.upper), resume=True)
    with pytest.raises(KeyboardInterrupt):
        distill("resumed", stop="Epoch", resume=True)
    np.testing.assert_allclose(distill("resumed", resume=True).scores(TEXTS), expected, atol=1e-4)
    assert scored == every
