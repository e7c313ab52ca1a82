import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from emolens.evaluation import Outcomes, bootstrap, measure, metrics

quick = settings(derandomize=True, deadline=None, max_examples=12)
seeds = st.integers(0, 2**32 - 1)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:sklearn")


def outcomes_of(truth, predicted, scores=None, *, multi_label=False):
    scores = predicted.astype(float) if scores is None else scores
    rows, best = np.arange(len(truth)), scores.argmax(axis=1)
    labels = list(map(str, range(truth.shape[1])))
    judged = np.ones(len(truth), bool) if multi_label else predicted.any(axis=1)
    return Outcomes(
        labels, multi_label, truth, predicted, scores, judged, scores[rows, best],
        truth[rows, best], rows,
    )  # fmt: skip


def one_hot(classes, count):
    return classes[:, None] == np.arange(count)


def check_averages(figures, true, predicted, present):
    for mean in ("macro", "weighted", "micro"):
        expected = reference.precision_recall_fscore_support(
            true, predicted, labels=None if mean == "micro" else present, average=mean
        )
        found = [getattr(figures, f"{mean}_{name}") for name in ("precision", "recall", "f1")]
        assert found == pytest.approx(expected[:3])
    each = reference.precision_recall_fscore_support(true, predicted, labels=present)
    found = [figures.per_label[str(label)] for label in present]
    np.testing.assert_allclose(
        [[f.precision, f.recall, f.f1, f.support] for f in found], np.c_[each]
    )
    assert figures.g_measure == pytest.approx(stats.gmean(each[:2]).mean())
    assert figures.accuracy == pytest.approx(reference.accuracy_score(true, predicted))


@quick
@given(seeds, st.integers(3, 6))
def test_single_label_figures_match_scikit_learn(seed, count):
    random = np.random.default_rng(seed)
    true = random.integers(count, size=80)
    scores = random.dirichlet(np.ones(count), 80) + 0.4 * one_hot(true, count)
    scores /= scores.sum(axis=1, keepdims=True)
    predicted = scores.argmax(axis=1)
    truth, guess = one_hot(true, count), one_hot(predicted, count)
    figures = measure(outcomes_of(truth, guess, scores))

    check_averages(figures, true, predicted, np.unique(true))
    assert figures.mcc == pytest.approx(reference.matthews_corrcoef(true, predicted))
    assert figures.roc_auc == pytest.approx(
        reference.roc_auc_score(true, scores, multi_class="ovr")
    )
    assert figures.pr_auc == pytest.approx(reference.average_precision_score(truth, scores))
    assert figures.brier_score == pytest.approx(reference.brier_score_loss(true, scores))
    assert figures.one_vs_rest_accuracy == pytest.approx(1 - 2 * (1 - figures.accuracy) / count)
    expected = np.pad(reference.confusion_matrix(true, predicted), (0, 1))
    assert metrics.confusion_matrix(truth, guess).tolist() == expected.tolist()


@quick
@given(seeds)
def test_multi_label_figures_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    truth = random.random((80, 4)) < 0.3
    scores = np.round(0.7 * random.random((80, 4)) + 0.3 * truth, 1)  # with many ties
    predicted = scores >= 0.5
    figures = measure(outcomes_of(truth, predicted, scores, multi_label=True))

    check_averages(figures, truth, predicted, np.arange(4))
    mcc = np.mean(list(map(reference.matthews_corrcoef, truth.T, predicted.T)))
    assert figures.mcc == pytest.approx(mcc)
    assert figures.roc_auc == pytest.approx(reference.roc_auc_score(truth, scores))
    assert figures.pr_auc == pytest.approx(reference.average_precision_score(truth, scores))
    brier = reference.brier_score_loss(truth.ravel(), scores.ravel())
    assert figures.brier_score == pytest.approx(brier)
    assert 1 - figures.one_vs_rest_accuracy == pytest.approx(
        reference.hamming_loss(truth, predicted)
    )


@quick
@given(seeds)
def test_absent_labels_and_missing_predictions(seed):
    random = np.random.default_rng(seed)
    true, predicted = random.integers(3, size=60), random.integers(-1, 4, size=60)
    figures = measure(outcomes_of(one_hot(true, 4), one_hot(predicted, 4)))
    assert figures.accuracy == pytest.approx(reference.accuracy_score(true, predicted))
    assert figures.mcc == pytest.approx(reference.matthews_corrcoef(true, predicted))
    macro = reference.f1_score(true, predicted, labels=[0, 1, 2], average="macro")
    assert figures.macro_f1 == pytest.approx(macro)
    assert figures.per_label["3"].roc_auc is None


@quick
@given(seeds)
def test_curves_and_calibration_match_scikit_learn(seed):
    random = np.random.default_rng(seed)
    scores = np.round(random.random(200), 2)
    truth = random.random(200) < scores**2
    ranking = metrics.Ranking.of(truth, scores)
    roc = reference.roc_curve(truth, scores, drop_intermediate=False)
    np.testing.assert_allclose(ranking.roc_curve(), roc[:2])
    precision, recall, _ = reference.precision_recall_curve(truth, scores)
    np.testing.assert_allclose(ranking.pr_curve(), [recall[-2::-1], precision[-2::-1]])

    accuracy, confidence = calibration_curve(truth, scores, n_bins=10)
    binned = metrics.reliability(scores, truth)
    np.testing.assert_allclose(binned[:2], [confidence, accuracy])
    expected = np.average(abs(accuracy - confidence), weights=binned.rows)
    assert metrics.calibration_error(scores, truth) == pytest.approx(expected)


def test_calibration_error_weighs_bins_by_their_rows():
    assert metrics.calibration_error([1, 1, 1, 0.25], [1, 1, 0, 0]) == pytest.approx(1.25 / 4)
    assert np.isnan(metrics.calibration_error([], []))


def test_multi_label_confusion_pairs_missed_with_extra_labels():
    truth = np.array([[1, 1, 0], [1, 0, 0], [1, 1, 0], [0, 0, 0]], bool)
    predicted = np.array([[1, 0, 1], [1, 1, 0], [1, 0, 0], [0, 0, 0]], bool)
    expected = [[3, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 0], [0, 1, 0, 0]]
    assert metrics.confusion_matrix(truth, predicted).tolist() == expected


@pytest.mark.parametrize(("a", "b"), [(0, 1), (3, 3), (2, 12), (40, 25), (50_000, 50_700)])
def test_mcnemar_matches_scipy(a, b):
    assert metrics.mcnemar_p_value(a, b) == pytest.approx(stats.binomtest(a, a + b).pvalue)


# Ninety labels give so many distinct outcomes that rows are drawn in groups.
@pytest.mark.parametrize("count", [3, 90])
def test_bootstrap_matches_scipy_resampling_rows(count):
    random = np.random.default_rng(1)
    true, *noise = random.integers(count, size=(3, 9000))
    first = np.where(random.random(9000) < 0.3, true, noise[0])
    second = np.where(random.random(9000) < 0.9, first, noise[1])
    outcomes = [outcomes_of(one_hot(true, count), one_hot(p, count)) for p in (first, second)]
    before, after = (
        metrics.overall_metrics(counts, multi_label=False)["macro_f1"]
        for counts in bootstrap.resample(outcomes)
    )

    def macro_f1(true, predicted):
        hits, *totals = (
            np.bincount(x, minlength=count) for x in (true[true == predicted], true, predicted)
        )
        return np.mean(2 * hits / sum(totals))

    def both(true, first, second):
        return macro_f1(true, first), macro_f1(true, second) - macro_f1(true, first)

    expected = stats.bootstrap(
        (true, first, second), both, paired=True, n_resamples=2000, method="percentile", rng=0
    ).confidence_interval
    for samples, low, high in zip([before, after - before], *expected, strict=True):
        assert bootstrap.interval(samples) == pytest.approx((low, high), abs=0.08 * (high - low))
