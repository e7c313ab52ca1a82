import numpy as np
import pytest
import torch
from torch import nn

import emolens
from emolens.cli import main
from emolens.runtime.featurisers.tokenizer import TokenizerFeaturiser
from emolens.runtime.manifest import Component, LabelSet
from emolens.training.export.folder import Exportable, write_folder

TEXT = "so unhappyish, really"


class Attending(nn.Module):
    def __init__(self, vocabulary):
        super().__init__()
        self.embedding, self.output = nn.Embedding(vocabulary, 4), nn.Linear(4, 2)

    def forward(self, ids, mask=None):
        states = self.embedding(ids)
        present = torch.ones_like(states[..., 0]) if mask is None else mask.float()
        attention = (states @ states.transpose(1, 2) + present.log()[:, None]).softmax(-1)
        pooled = (attention @ states * present[..., None]).sum(1) / present.sum(1, keepdim=True)
        return {"logits": self.output(pooled), "attention": attention}


@pytest.fixture(scope="module")
def trained():
    torch.manual_seed(0)
    featuriser = TokenizerFeaturiser(emolens.load("fast").featuriser.tokenizer)
    network = Attending(featuriser.tokenizer.get_vocab_size())
    return Exportable(network, featuriser, Component(name="attending"), 16, "float32")


@pytest.fixture(scope="module")
def model(trained, tmp_path_factory):
    folder = tmp_path_factory.mktemp("attention") / "model"
    labels = {"own": LabelSet.uncalibrated(["up", "down"], multi_label=False)}
    write_folder(folder, trained, labels, [TEXT, "yay"])
    return emolens.load(folder)


def test_saliency_is_mean_attention_received_summed_over_subwords(model, trained):
    encoding = trained.featuriser.tokenizer.encode(TEXT)
    with torch.no_grad():
        attention = trained.network(torch.tensor([encoding.ids]))["attention"][0].numpy()
    subwords = [index for index, word in enumerate(encoding.word_ids) if word == 1]
    assert len(subwords) > 1

    [heatmap] = model.explain(TEXT).attention
    assert [token.text for token in heatmap.tokens] == ["", "so", "unhappyish", ",", "really", ""]
    assert heatmap.tokens[2].saliency == pytest.approx(attention.mean(0)[subwords].sum(), abs=1e-5)
    assert heatmap.weights[1][2] == pytest.approx(attention[1, subwords].sum(), abs=1e-5)
    assert np.sum(heatmap.weights, axis=1) == pytest.approx(1, abs=1e-5)


def test_a_long_text_has_a_heatmap_for_each_window(model):
    text = "It was late. Nobody came to help us. " * 5
    explanation = model.explain(text)
    assert len(explanation.attention) == model.windows([text]).counts[0] > 1
    tokens = [token for heatmap in explanation.attention for token in heatmap.tokens]
    assert [(t.start, t.end) for t in tokens if t.text.isalpha()] == [
        (word.start, word.end) for word in explanation.words
    ]


def test_the_heatmap_is_shown_only_for_graphs_that_have_one(model, capsys):
    assert "Saliency" in model.explain(TEXT).to_html()
    assert emolens.load("fast").explain(TEXT).attention == []
    with pytest.raises(SystemExit, match="0"):
        main(["explain", TEXT, "--model", str(model.folder)])
    assert "█" in capsys.readouterr().out


def test_an_esa_model_shows_the_words_that_passed_its_gate(cue_file, tmp_path):
    config = {"schedule": {"epochs": 1}}
    esa = emolens.train(cue_file, tmp_path / "m", architecture="esa", encoder="fast", config=config)
    text = "I am furious about the parcel, and we were so gloomy after the game"
    tokens = [token for heatmap in esa.model.explain(text).attention for token in heatmap.tokens]
    assert {"furious", "gloomy"} <= {token.text for token in tokens}
    assert all(text[token.start : token.end] == token.text for token in tokens)
