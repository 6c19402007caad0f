"""The losses other than the squared error, against LIBLINEAR and SciPy."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plssvm_c import LSSVC, LSSVR, tune
from scipy import optimize, special
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC, LinearSVR

# LIBLINEAR has no half before its loss, and penalises a bias that is not scaled up.
LIBLINEAR = {"C": 0.5 / 2, "dual": False, "tol": 1e-14, "intercept_scaling": 1e3, "max_iter": 10**5}


@pytest.fixture
def diabetes():
    rows, targets = load_diabetes(return_X_y=True)
    return scale(rows), scale(targets)


def test_a_linear_squared_hinge_is_liblinears():
    rows, labels = load_breast_cancer(return_X_y=True)
    rows, weights = scale(rows), np.linspace(0.5, 2, len(labels))
    ours = LSSVC(kernel="linear", loss="squared_hinge", C=0.5, tol=1e-9).fit(rows, labels, weights)
    theirs = LinearSVC(**LIBLINEAR).fit(rows, labels, weights)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)
    assert ours.rows_kept_ == np.sum((2 * labels - 1) * theirs.decision_function(rows) < 1)


def test_an_epsilon_chooses_its_loss_which_is_liblinears(diabetes):
    ours = LSSVR(kernel="linear", epsilon=0.6, C=0.5, tol=1e-9).fit(*diabetes)
    theirs = LinearSVR(loss="squared_epsilon_insensitive", epsilon=0.6, **LIBLINEAR).fit(*diabetes)
    assert_allclose(ours.coef_.ravel(), theirs.coef_, atol=1e-4)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-4)


def test_a_linear_huber_model_is_the_minimum_that_scipy_finds(diabetes):
    rows, targets = diabetes

    def objective(model):
        misses = targets - rows @ model[1:] - model[0]
        return model[1:] @ model[1:] / 2 + 0.5 * special.huber(0.3, misses).sum()

    best = optimize.minimize(objective, np.zeros(11), jac="3-point", tol=1e-10).x
    ours = LSSVR(kernel="linear", loss="huber", huber_threshold=0.3, C=0.5, tol=1e-9).fit(*diabetes)
    assert_allclose(np.append(ours.intercept_, ours.coef_), best, atol=1e-5)


def test_a_threshold_that_is_found_scales_with_the_targets(diabetes):
    rows, targets = diabetes
    small, large = (LSSVR(loss="huber").fit(rows, unit * targets) for unit in (1, 1024))
    assert large.huber_threshold_ == 1024 * small.huber_threshold_
    assert_array_equal(pickle.loads(pickle.dumps(large)).predict(rows), large.predict(rows))


@pytest.mark.parametrize(
    ("estimator", "words"),
    [
        (LSSVR(loss="epsilon"), "needs epsilon"),
        (LSSVR(loss="huber", epsilon=0.1), "huber_threshold"),
        (LSSVR(huber_threshold=1), "needs loss='huber'"),
        (LSSVR(loss="huber", huber_threshold=0), "huber_threshold"),
        (LSSVR(epsilon=-1), "epsilon"),
        (LSSVR(loss="squared_hinge"), "loss must be one of"),
        (LSSVC(loss="huber"), "loss must be one of"),
    ],
)
def test_parameters_that_contradict_the_loss_are_refused(blobs, estimator, words):
    with pytest.raises(ValueError, match=words):
        estimator.fit(*blobs)


def test_a_search_for_the_squared_hinge_is_made_of_its_trainings(blobs):
    found = tune(LSSVC(loss="squared_hinge"), *blobs)
    held_out = cross_val_score(found.estimator, *blobs, cv=10).mean()
    assert found.folds == 10
    assert 1 - found.error == pytest.approx(held_out, abs=0.05)
