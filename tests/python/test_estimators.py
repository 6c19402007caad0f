"""The estimators' answers, against dense solves in NumPy; and their manners, by scikit-learn."""

import copy
import json
import pickle
import subprocess
import sys
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from plssvm_c import LSSVC, LSSVR, tune
from sklearn.gaussian_process.kernels import Matern
from sklearn.metrics import pairwise_kernels
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils.estimator_checks import check_estimator


def exact_scores(kernel, targets, costs, chosen=slice(None)):
    """Solves the bordered system of the chosen rows, and scores all rows."""
    system = np.pad(
        kernel[chosen][:, chosen] + np.diag(1 / costs[chosen]), (0, 1), constant_values=1
    )
    system[-1, -1] = 0
    solution = np.linalg.solve(system, np.append(targets[chosen], 0))
    return kernel[:, chosen] @ solution[:-1] + solution[-1]


@pytest.mark.filterwarnings("ignore::plssvm_c.LibraryWarning")
@pytest.mark.parametrize("kind", [LSSVC, LSSVR])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "precomputed"])
def test_every_check_of_scikit_learn_passes(kind, kernel):
    results = check_estimator(kind(kernel=kernel))
    assert len(results) > 40
    # As with SVC, there is no predict_proba unless it is asked for.
    left = {result["check_name"] for result in results if result["status"] != "passed"}
    assert left <= {"check_classifiers_multilabel_output_format_predict_proba"}


@pytest.mark.filterwarnings("ignore::plssvm_c.LibraryWarning")
@pytest.mark.parametrize(
    "estimator",
    [
        LSSVC(probability=True),
        LSSVC(loss="squared_hinge"),
        LSSVC(loss="squared_hinge", probability=True),
        LSSVR(probability=True),
        LSSVR(epsilon=0.1),
        LSSVR(loss="huber"),
        LSSVR(loss="huber", huber_threshold=1),
    ],
    ids=repr,
)
def test_the_checks_pass_with_probabilities_and_with_each_loss(estimator):
    results = check_estimator(estimator)
    assert len(results) > 40
    assert {result["status"] for result in results} == {"passed"}


def test_probabilities_do_not_depend_on_the_order_of_the_rows(blobs):
    rows, classes = blobs
    forwards = LSSVC(probability=True).fit(rows, classes).predict_proba(rows)
    backwards = LSSVC(probability=True).fit(rows[::-1], classes[::-1]).predict_proba(rows)
    reseeded = LSSVC(probability=True, random_state=1).fit(rows, classes).predict_proba(rows)
    assert_allclose(backwards, forwards, atol=1e-7)
    assert abs(reseeded - forwards).max() > 1e-3


def test_most_of_scikit_learns_own_tests_pass(source, tmp_path):
    suite = source.parent / "shared/sklearn_suite.py"
    if not suite.exists():
        pytest.skip("there is no folder shared beside the checkout")
    subprocess.run([sys.executable, suite, tmp_path / "out"], check=True, capture_output=True)
    outcomes = [row["outcome"] for row in json.loads((tmp_path / "out").read_text())]
    # With scikit-learn 1.9, 203 of 239 do. The manual lists the differences that fail the rest.
    assert outcomes.count("passed") >= 190


@pytest.mark.parametrize(("ours", "theirs"), [(LSSVC, SVC), (LSSVR, SVR)])
def test_the_defaults_are_those_of_scikit_learn(ours, theirs):
    own, other = ours().get_params(), theirs().get_params()
    for name in ("C", "kernel", "degree", "gamma", "coef0", "tol", "max_iter"):
        assert own[name] == other[name]


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid", "laplacian", "chi2"])
def test_a_regression_is_the_exact_solve_with_scikit_learns_kernel(blobs, kernel):
    rows, targets = abs(blobs[0]), blobs[1] + blobs[0][:, 0]
    weights = np.linspace(0.5, 2, len(rows))
    # With this gamma the sigmoid is so nearly definite that no eigenvalue is flipped.
    settings = {"gamma": 0.0005 if kernel == "sigmoid" else 0.05, "degree": 2, "coef0": 0.5}
    matrix = pairwise_kernels(rows, metric=kernel, filter_params=True, **settings)
    fitted = LSSVR(kernel=kernel, C=3, tol=1e-9, **settings).fit(rows, targets, weights)
    assert_allclose(fitted.predict(rows), exact_scores(matrix, targets, 3 * weights), atol=1e-6)
    assert fitted.residual_ <= 1e-9


@pytest.mark.parametrize(
    ("kernel", "nu"), [("exponential", 0.5), ("matern32", 1.5), ("matern52", 2.5)]
)
def test_a_matern_kernel_is_scikit_learns_with_gamma_as_its_inverse_squared_length(
    blobs, kernel, nu
):
    rows = np.vstack([blobs[0], blobs[0][:20]])
    targets = np.sin(np.arange(len(rows)))
    expected = exact_scores(Matern(length_scale=2, nu=nu)(rows), targets, np.full(len(rows), 3.0))
    fitted = LSSVR(kernel=kernel, gamma=0.25, C=3, tol=1e-10).fit(rows, targets)
    assert_allclose(fitted.predict(rows), expected, atol=1e-6)


def test_pairs_have_the_order_and_signs_of_svc_and_their_class_weights(blobs):
    rows, classes = blobs
    matrix = pairwise_kernels(rows, metric="rbf", gamma=1 / (5 * rows.var()))
    costs = np.where(classes == 3, 5.0, 1.0)
    expected = [
        exact_scores(matrix, np.where(classes == a, 1, -1), costs, np.isin(classes, (a, b)))
        for a, b in combinations(range(4), 2)
    ]
    fitted = LSSVC(class_weight={3: 5}, decision_function_shape="ovo", tol=1e-9).fit(rows, classes)
    assert_allclose(fitted.decision_function(rows), np.transpose(expected), atol=1e-6)
    hinge = SVC(decision_function_shape="ovo").fit(rows, classes).decision_function(rows)
    assert np.mean(np.sign(hinge) == np.sign(np.transpose(expected))) > 0.85


@pytest.mark.parametrize("pair", [(2, 0), (0, 3)])
def test_a_linear_models_weights_give_its_scores_which_favour_the_second_class(blobs, pair):
    chosen = np.isin(blobs[1], pair)
    rows, classes = blobs[0][chosen], blobs[1][chosen]
    fitted = LSSVC(kernel="linear").fit(rows, classes)
    expected = exact_scores(
        rows @ rows.T, np.where(classes == max(pair), 1, -1), np.ones(len(rows))
    )
    assert_allclose(fitted.decision_function(rows), expected, atol=1e-9)
    assert_allclose(rows @ fitted.coef_[0] + fitted.intercept_[0], expected, atol=1e-9)
    assert not hasattr(LSSVC().fit(rows, classes), "coef_")


def repeated_entries(rows):
    """Each entry comes twice, as halves, with the columns in descending order."""
    halves = np.repeat(rows[:, ::-1] / 2, 2, axis=1)
    columns = np.tile(np.repeat(np.arange(5)[::-1], 2), len(rows))
    return scipy.sparse.csr_array((halves.ravel(), columns, np.arange(len(rows) + 1) * 10))


@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        lambda rows: rows.astype(np.float32),
        lambda rows: rows.astype(">f8"),
        lambda rows: np.repeat(rows, 2, axis=1)[:, ::2],
        np.ndarray.tolist,
        pd.DataFrame,
        scipy.sparse.csc_matrix,
        scipy.sparse.coo_array,
        repeated_entries,
    ],
)
def test_every_form_of_the_same_rows_gives_the_same_bits(blobs, form):
    rows, classes = blobs
    expected = LSSVC().fit(rows, classes).decision_function(rows)
    assert_array_equal(LSSVC().fit(form(rows), classes).decision_function(form(rows)), expected)


@pytest.mark.parametrize(
    "names",
    [
        ["a b", "é", "1", "01"],
        [2**40, -5, 0, 7],
        [1.0, 2.0, 4.0, 8.0],
        np.array(list("wxyz"), object),
    ],
)
def test_labels_of_any_type_come_back_and_survive_a_pickle(blobs, names):
    rows, classes = blobs
    names = np.array(names)
    plain = LSSVC(probability=True).fit(rows, classes)
    named = pickle.loads(pickle.dumps(LSSVC(probability=True).fit(rows, names[classes])))
    assert_array_equal(named.classes_, sorted(names))
    assert_array_equal(named.predict(rows), names[plain.predict(rows)])
    assert_allclose(
        named.predict_proba(rows), plain.predict_proba(rows)[:, np.argsort(names)], atol=0.1
    )
    assert np.mean(named.classes_[named.predict_proba(rows).argmax(1)] == names[classes]) > 0.8
    assert_array_equal(copy.deepcopy(named).predict(rows), named.predict(rows))


def test_a_class_without_weight_is_left_out(blobs):
    rows, classes = blobs
    expected = LSSVC(gamma=0.1).fit(rows[classes != 2], classes[classes != 2])
    for fitted in (
        LSSVC(gamma=0.1).fit(rows, classes, sample_weight=classes != 2),
        LSSVC(gamma=0.1, class_weight={2: 0}).fit(rows, classes),
    ):
        assert_array_equal(fitted.classes_, [0, 1, 3])
        assert_allclose(fitted.decision_function(rows), expected.decision_function(rows), atol=1e-9)


def test_a_search_in_two_processes_finds_what_one_does(blobs):
    pipeline = make_pipeline(StandardScaler(), LSSVC())
    grid = {"lssvc__C": [1e-3, 1], "lssvc__gamma": [0.1, 30]}
    alone, shared = (GridSearchCV(pipeline, grid, n_jobs=jobs).fit(*blobs) for jobs in (1, 2))
    assert_array_equal(shared.cv_results_["mean_test_score"], alone.cv_results_["mean_test_score"])
    assert shared.best_params_["lssvc__gamma"] == 0.1
    assert shared.best_score_ > 0.8


def test_a_tunings_error_is_that_of_leaving_each_row_out(blobs):
    rows, targets = blobs[0][:40], blobs[1][:40] + blobs[0][:40, 0]
    given = LSSVR(tol=1e-9)
    found = tune(given, rows, targets)
    predicted = cross_val_predict(found.estimator, rows, targets, cv=LeaveOneOut())
    assert_allclose(found.error, np.mean((predicted - targets) ** 2), rtol=1e-7)
    assert (
        found.error
        == found.errors[found.gammas == found.params["gamma"], found.costs == found.params["C"]]
    )
    assert (found.rank, found.rows, given.C) == (0, 40, 1)
    assert tune(LSSVC(gamma=0.3), *blobs).gammas.tolist() == [0.3]
    assert tune(LSSVC(kernel="linear"), *blobs).estimator.score(*blobs) > 0.8


def test_errors_speak_of_what_the_user_gave(blobs):
    rows, classes = blobs
    with pytest.raises(TypeError, match="not a SVC"):
        tune(make_pipeline(SVC()), rows, classes)
    with pytest.raises(ArithmeticError, match=r"the search chose \{'C'"):
        tune(LSSVC(tol=1e-18), rows, classes)
    with pytest.raises(ValueError, match="class 5 must"):
        LSSVC(class_weight={5: -1}).fit(rows, classes + 5)


def test_landmarks_make_a_small_model(blobs, tmp_path):
    fitted = LSSVC(landmarks=20, C=10).fit(*blobs)
    fitted.save(tmp_path / "model")
    assert "\ntotal_sv 20\n" in (tmp_path / "model").read_text()
    assert fitted.score(*blobs) > 0.8


def test_tied_votes_go_to_the_earliest_class_whatever_the_order_of_the_rows():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(60, 2)), np.arange(60) % 4
    rows = random.normal(size=(400, 2))
    for order in (np.arange(60), np.arange(60)[::-1]):
        model = LSSVC(decision_function_shape="ovo").fit(X[order], y[order])
        first, second = np.triu_indices(4, 1)
        winners = np.where(model.decision_function(rows) > 0, first, second)
        votes = (winners[:, :, None] == np.arange(4)).sum(axis=1)
        assert ((votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1).any()
        assert (model.predict(rows) == votes.argmax(axis=1)).all()
