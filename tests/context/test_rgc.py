import numpy as np
import pytest

import emolens
from emolens.conversations.context import read_in_context

PAPER = {"nodes": "vectors", "history": False, "layers": 2, "keep_head": False, "chains": "thread"}


def context_of(frame):
    return {"thread": frame["Dialogue_ID"], "author": frame["Speaker"], "time": frame["turn"]}


def scores(model, frame):
    return model.results(frame["text"], context=context_of(frame)).scores


def test_context_labels_posts_that_their_text_cannot(trained, unseen):
    assert trained.evaluation.accuracy > 0.95
    assert emolens.evaluate(trained.model, unseen).accuracy > 0.95
    assert emolens.evaluate(trained.model, unseen[["text", "label"]]).accuracy < 0.8


@pytest.mark.parametrize(
    "settings",
    [
        {"layers": 0, "chains": "speaker"},
        {"crf": False, "alone_weight": 0.5},
        PAPER | {"aggregation": "weighted", "crf": False},
    ],
    ids=["crf", "graph", "weighted"],
)
def test_the_graph_and_the_crf_each_learn_from_context(train_rgc, settings):
    assert train_rgc(epochs=10, **settings).evaluation.accuracy > 0.85


@pytest.mark.parametrize(("aggregation", "balance"), [("max", "weights"), ("mean", "oversample")])
def test_the_papers_design_exports_and_reads_ahead_if_asked(
    train_rgc, unseen, aggregation, balance
):
    model = train_rgc(
        epochs=1,
        balance=balance,
        aggregation=aggregation,
        whole_thread=True,
        decoding="viterbi",
        **PAPER,
    ).model
    early = unseen["turn"] < 2
    assert not np.allclose(scores(model, unseen)[early], scores(model, unseen[early]), atol=1e-4)
    path = read_in_context(model, [unseen["text"]], context_of(unseen)).logits.argmax(axis=1)
    assert scores(model, unseen).argmax(axis=1).tolist() == path.tolist()


def test_the_bundled_encoder_exports_with_its_context_stage(train_rgc, unseen):
    model = train_rgc(epochs=1, encoder="fast", aggregation="sum").model
    assert not np.allclose(scores(model, unseen), model.scores(unseen["text"]), atol=1e-4)


def test_multi_label_data_gets_the_graph_and_no_crf(train_rgc, unseen):
    data = unseen.assign(label=unseen["label"].replace("glad", "glad|calm"))
    model = train_rgc(data, epochs=1).model
    assert model.multi_label
    assert model.manifest.context.settings["transitions"] is None
    assert not np.allclose(scores(model, unseen), model.scores(unseen["text"]), atol=1e-4)


def test_data_without_context_trains_and_says_so(train_rgc, unseen):
    result = train_rgc(unseen[["text", "label"]], epochs=1)
    assert any("No post is linked" in note for note in result.notes)
    assert scores(result.model, unseen) == pytest.approx(
        result.model.scores(unseen["text"]), abs=1e-5
    )


def test_later_posts_change_nothing(model, unseen):
    early = unseen["turn"] < 3
    assert scores(model, unseen)[early] == pytest.approx(scores(model, unseen[early]), abs=1e-5)


def test_row_order_and_other_threads_change_nothing(model, unseen):
    shuffled = unseen[unseen["Dialogue_ID"] > "t3"].sample(frac=1, random_state=0)
    assert scores(model, shuffled) == pytest.approx(scores(model, unseen)[shuffled.index], abs=1e-5)


def test_a_lone_text_scores_as_the_first_post_of_a_thread(model, unseen):
    for text in ("what a lovely day", "The bus is here. " * 40 + "This is so awful."):
        thread = unseen[:4].assign(text=[text, "a", "b", "c"])
        assert scores(model, thread)[0] == pytest.approx(model.scores([text])[0], abs=1e-5)


def test_labels_agree_with_scores(model, unseen):
    for prediction in model.results(unseen["text"], context=context_of(unseen)).predictions():
        assert prediction.confidence == max(prediction.scores.values())
        assert sum(prediction.scores.values()) == pytest.approx(1, abs=1e-5)


def test_posts_that_are_not_judged_keep_their_status_and_break_no_chain(model, unseen):
    thread = unseen[:4].reindex([0, 1, 1, 1, 2, 3]).assign(turn=range(6))
    thread["text"] = [*unseen["text"][:2], None, "本当に悲しいです", *unseen["text"][2:4]]
    results = model.results(thread["text"], context=context_of(thread))
    assert results.statuses == ["ok", "ok", "empty", "unsupported_language", "ok", "ok"]
    assert results.scores[[0, 1, 4, 5]] == pytest.approx(scores(model, unseen[:4]), abs=1e-5)


def test_no_posts_or_only_empty_ones(model):
    assert model.results([], context={"thread": []}).scores.shape == (0, 3)
    assert model.results(["", None], context={"time": [1, 2]}).statuses == ["empty", "empty"]


def test_one_thread_of_100_000_posts(model):
    size = 100_000
    context = {"thread": [1] * size, "author": ["al"] * size, "id": range(size)}
    found = model.results(["awful", "day", "bus"] * (size // 3) + ["bus"], context=context).scores
    assert np.isfinite(found).all()
    # The posts repeat, so the scores must too, wherever the work was cut into pieces.
    assert np.abs(found[3000:-4] - found[3003:-1]).max() < 1e-4


def test_wrong_context_is_refused(model):
    with pytest.raises(emolens.InputError, match="a thread for each of the 2 texts"):
        model.results(["a", "b"], context={"thread": [1]})
    with pytest.raises(emolens.InputError, match="'speaker'"):
        model.results(["a"], context={"speaker": [1]})
