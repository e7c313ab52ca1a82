import numpy as np

from emolens.runtime.decisions import decide
from emolens.runtime.features import Features
from emolens.runtime.manifest import LabelSet
from emolens.runtime.windowing import Windows


def label_set(labels=("anger", "joy", "neutral"), multi_label=True, **fields):
    return LabelSet.uncalibrated(list(labels), multi_label=multi_label).model_copy(update=fields)


def decided(scores, labels):
    best, holds = decide(np.array([scores]), labels)
    return labels.labels[best[0]], np.array(labels.labels)[holds[0]].tolist()


def pooled(logits, labels):
    count = len(logits)
    windows = Windows(Features(np.full(count, 5), {}), np.arange(count), np.array([count]))
    return windows.pool(np.array(logits, np.float32), labels)[0]


def test_a_label_that_passes_beats_a_higher_one_that_does_not():
    assert decided([0.3, 0.6, 0.1], label_set(thresholds=[0.2, 0.7, 0.5])) == ("anger", ["anger"])


def test_the_highest_label_stands_when_none_passes():
    assert decided([0.1, 0.2, 0.05], label_set()) == ("joy", ["joy"])


def test_neutral_stands_alone_only_where_the_label_set_says_so():
    alone = label_set(neutral_stands_alone=True)
    assert decided([0.9, 0.6, 0.7], alone) == ("anger", ["anger", "joy"])
    assert decided([0.6, 0.1, 0.7], alone) == ("neutral", ["neutral"])
    assert decided([0.6, 0.1, 0.7], label_set()) == ("neutral", ["anger", "neutral"])


def test_one_strong_window_shows_among_many_plain_ones():
    windows = [[-4, -4, 3]] * 50 + [[4, -4, -4]]
    assert pooled(windows, label_set()).argmax() == 0
    assert pooled(windows, label_set(multi_label=False)).argmax() == 0


def test_a_faint_window_among_many_does_not():
    assert pooled([[-4, -4, 3]] * 50 + [[0.2, -4, 0]], label_set()).argmax() == 2


def test_windows_are_averaged_when_no_label_means_plain():
    sentiment = label_set(["bad", "good"], multi_label=False)
    assert pooled([[3, 0], [0, 2], [0, 4]], sentiment).tolist() == [1, 2]
