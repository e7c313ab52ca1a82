import pickle

import numpy as np
from sklearn.model_selection import cross_val_score

from emolens.integrations.sklearn import EmotionClassifier


def test_it_works_in_cross_val_score(cue_rows):
    texts, labels = zip(*cue_rows, strict=True)
    scores = cross_val_score(
        EmotionClassifier("svm"), list(texts), labels, cv=3, scoring="roc_auc_ovr"
    )
    assert scores.min() > 0.95


def test_a_fitted_estimator_pickles_whole_and_keeps_its_label_type(cue_rows):
    texts, labels = zip(*cue_rows, strict=True)
    numbers = [{"sadness": 10, "anger": 2, "joy": 7}[label] for label in labels]
    estimator = EmotionClassifier(encoder="fast", config={"schedule": {"epochs": 2}})
    copy = pickle.loads(pickle.dumps(estimator.fit(texts, numbers)))
    assert copy.classes_.tolist() == [2, 7, 10]
    assert copy.predict(["I am furious", "I am heartbroken"]).tolist() == [2, 10]
    np.testing.assert_allclose(copy.predict_proba(["fine", None]).sum(axis=1), 1, atol=1e-5)


def test_a_matrix_of_labels_gives_a_matrix(cue_rows):
    texts = [text for text, _ in cue_rows]
    matrix = [[label == "joy", label != "joy", "hotel" in text] for text, label in cue_rows]
    estimator = EmotionClassifier("svm").fit(texts, matrix)
    assert estimator.predict(["I am happy about the hotel"]).tolist() == [[1, 0, 1]]
