"""NetworkClassifier and NetworkRegressor."""

import os
import pickle
import subprocess

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from plssvm_c import LSSVC, NetworkClassifier, NetworkRegressor
from sklearn.datasets import dump_svmlight_file, load_diabetes, load_digits
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

X, Y = load_digits(return_X_y=True)


@parametrize_with_checks([NetworkClassifier(), NetworkRegressor()])
def test_they_pass_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_regressor_predicts_what_the_programs_do(tmp_path):
    rows, targets = load_diabetes(return_X_y=True)
    rows = rows.round(4)
    dump_svmlight_file(rows, targets, str(tmp_path / "data"), zero_based=False)
    command = (
        "$PROGRAMS/nn-train -q -s 3 --layers dense:9,tanh --optimizer nesterov --momentum 0.5"
        " --rate 0.02 --rate-decay 0.9 --clip-norm 0.5 --weight-decay 0.01 --epochs 4 --batch 9"
        " --validation 0.2 --seed 3 data m && $PROGRAMS/nn-predict -q data m -"
    )
    printed = subprocess.check_output(command, shell=True, cwd=tmp_path, env=os.environ)
    network = NetworkRegressor(
        "dense:9,tanh",
        optimizer="nesterov",
        momentum=0.5,
        learning_rate=0.02,
        rate_decay=0.9,
        clip_norm=0.5,
        weight_decay=0.01,
        epochs=4,
        batch_size=9,
        validation_fraction=0.2,
        random_state=3,
    ).fit(rows, targets)
    np.testing.assert_allclose(network.predict(rows), np.array(printed.split(), float), rtol=1e-6)
    assert len(network.loss_curve_) == len(network.validation_curve_) == network.n_iter_ == 4


def test_images_go_through_a_convolution_into_an_svm():
    network = NetworkClassifier("conv:8:3,relu,maxpool:2", shape=(8, 8), epochs=5)
    pipeline = make_pipeline(network, LSSVC(C=10)).fit(X[:1200], Y[:1200])
    assert network.transform(X[:2]).shape == (2, 3 * 3 * 8)
    assert pipeline.score(X[1200:], Y[1200:]) > 0.93


def test_words_of_any_length_get_their_given_vectors():
    vectors = np.arange(8.0).reshape(4, 2)
    words = scipy.sparse.csr_array([[3, 1, 0], [2, 0, 0], [1, 0, 2]])
    network = NetworkClassifier("embedding:4:2:frozen,mean", steps="auto", vectors=vectors)
    means = network.fit(words, ["a", "b", "a"]).transform(words)
    np.testing.assert_allclose(means, [[4, 5], [4, 5], [2, 3]])
    np.testing.assert_allclose(network.transform([[1, 1, 1, 3]]), [[3, 4]])
    network.set_params(feature_layer="embedding")
    np.testing.assert_allclose(network.transform(words[[1]]), [[4, 5, 0, 0, 0, 0]])
    with pytest.raises(ValueError, match="row 0: column 1 is 4, and the embedding's words"):
        network.predict([[1, 4, 0]])


def test_a_data_frame_of_steps_may_change_its_width_but_not_its_order():
    frame = pd.DataFrame({"a": [1, 2], "b": [3, 6]})
    network = NetworkRegressor("mean", steps="auto", standardize=False).fit(frame, [0, 1])
    np.testing.assert_allclose(network.transform(frame.assign(c=[2, 1])), [[2], [3]])
    np.testing.assert_allclose(network.transform(frame[["a"]]), [[1], [2]])
    with pytest.raises(ValueError, match="'b' is column 0, and was column 1"):
        network.predict(frame[["b", "a"]])
    with pytest.raises(ValueError, match="their order matters"):
        network.partial_fit(frame[["b", "a"]], [0, 1])


def test_partial_fit_learns_classes_and_features_that_its_first_rows_lack():
    network = NetworkClassifier().partial_fit(np.zeros((1, 64)), [0], classes=range(10))
    for _ in range(8):
        for first in range(0, 1200, 50):
            network.partial_fit(X[first : first + 50], Y[first : first + 50])
    assert network.score(X[1200:], Y[1200:]) > 0.85
    with pytest.raises(ValueError, match="the label 10 is not among"):
        network.partial_fit(X[:1], [10])


def test_calls_of_partial_fit_keep_the_state_of_the_optimizer():
    rows, targets = X[:20], Y[:20].astype(float)
    settings = {"standardize": False, "precision": "double", "layers": "none", "rate_decay": 0.7}
    whole = NetworkRegressor(epochs=5, validation_fraction=0, average=False, **settings)
    parts = NetworkRegressor(**settings)
    for _ in range(5):
        parts.partial_fit(rows + 1, targets)
    np.testing.assert_allclose(parts.predict(X), whole.fit(rows + 1, targets).predict(X))


def test_given_rows_validate_and_a_pickle_can_go_on():
    network = NetworkClassifier(epochs=20, patience=2).fit(X, Y, X_val=X, y_val=(Y + 1) % 10)
    assert (network.best_epoch_, network.n_iter_) == (1, 3)
    copy = pickle.loads(pickle.dumps(network))
    np.testing.assert_array_equal(copy.predict_proba(X), network.predict_proba(X))
    assert copy.partial_fit(X, Y).score(X, Y) > network.score(X, Y)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"layers": "lstm:4"}, r"the network takes none \(give steps\)"),
        ({"layers": "conv:4:3"}, r"\(give steps or shape\)"),
        ({"steps": 9}, r"do not divide into 9 steps$"),
        ({"shape": (7, 8)}, "has 64 features, and 7x8x1 values are 56"),
        ({"shape": 8}, "shape must be"),
        ({"optimizer": "lion"}, "optimizer must be one of"),
        ({"layers": "embedding:17:2", "vectors": np.ones((2, 17))}, "and 2 of 17 are given"),
        ({"vectors": [[1.0]]}, "there is no embedding"),
    ],
)
def test_a_wrong_parameter_is_named_as_python_has_it(settings, words):
    with pytest.raises(ValueError, match=words):
        NetworkClassifier(**settings).fit(X, Y)
