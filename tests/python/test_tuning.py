"""The search on data that misleads simpler ones, and its ways of holding rows out."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from plssvm_c import LSSVC, LSSVR, LibraryWarning, tune
from sklearn.base import clone
from sklearn.datasets import load_svmlight_file, make_classification, make_friedman1
from sklearn.metrics import get_scorer, mean_squared_error, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


@pytest.fixture
def random():
    return np.random.default_rng(5)


def error_on_new_rows(found, truth, rows):
    return mean_squared_error(truth(rows), found.estimator.predict(rows))


def test_a_season_is_found_beyond_the_valley_of_its_trend(random):
    def truth(times):
        return 10 * times[:, 0] + np.sin(2 * np.pi * 20 * times[:, 0])

    times = random.random((300, 1))
    found = tune(LSSVR(), times, truth(times) + 0.1 * random.normal(size=300))
    assert error_on_new_rows(found, truth, random.random((500, 1))) < 0.05  # the season's is 0.5


def test_a_fine_pattern_is_found_in_many_rows(random):
    def truth(rows):
        return rows[:, 0] + np.sin(70 * rows[:, 0]) * np.sin(70 * rows[:, 1])

    rows = random.random((6000, 2))
    found = tune(LSSVR(), rows, truth(rows) + 0.1 * random.normal(size=6000))
    assert error_on_new_rows(found, truth, random.random((500, 2))) < 0.02  # the pattern's is 0.25
    assert found.folds > 0


def test_replicates_are_held_out_together(random):
    centres = random.uniform(-2, 2, (60, 2))
    targets = np.repeat(np.sin(centres[:, 0]) + 0.3 * random.normal(size=60), 3)
    rows = np.repeat(centres, 3, axis=0) + 1e-3 * random.normal(size=(180, 2))
    with pytest.warns(LibraryWarning, match="60 tight clumps"):
        found = tune(LSSVR(), rows, targets)
    assert found.error == pytest.approx(0.09, rel=0.5)
    assert error_on_new_rows(found, lambda new: np.sin(new[:, 0]), centres[::-1] * 0.9) < 0.05


@pytest.mark.parametrize("scoring", ["neg_mean_squared_error", "neg_mean_absolute_error"])
def test_the_error_of_groups_is_that_of_leaving_each_out(random, scoring):
    rows, groups = random.normal(size=(60, 2)), random.choice(list("abcdefghijkl"), 60)
    targets = np.sin(rows[:, 0]) + 0.2 * random.normal(size=60)
    found = tune(LSSVR(tol=1e-10), rows, targets, groups=groups, scoring=scoring)
    held = cross_val_predict(found.estimator, rows, targets, groups=groups, cv=LeaveOneGroupOut())
    assert found.error == pytest.approx(get_scorer(scoring)._score_func(targets, held))


@pytest.mark.parametrize("scoring", ["accuracy", "balanced_accuracy", "roc_auc"])
def test_a_metric_of_classes_is_scikit_learns(scoring):
    rows, labels = make_classification(70, 4, weights=[0.7], flip_y=0.2, random_state=0)
    found = tune(LSSVC(tol=1e-10), rows, labels, scoring=scoring)
    scores = cross_val_predict(
        found.estimator, rows, labels, cv=LeaveOneOut(), method="decision_function"
    )
    score = get_scorer(scoring)._score_func
    expected = roc_auc_score(labels, scores) if scoring == "roc_auc" else score(labels, scores > 0)
    assert 1 - found.error == pytest.approx(expected)


@pytest.mark.filterwarnings("ignore::plssvm_c.LibraryWarning")
def test_ordered_rows_are_predicted_from_earlier_ones_alone(random):
    times, walk = np.arange(300.0)[:, None], np.cumsum(random.normal(size=300))
    # A step of the walk has the variance 1: that is easy to fill in, and 50 steps are not.
    assert tune(LSSVR(), times, walk).error < 2
    assert tune(LSSVR(), times, walk, ordered=True).error > 8


def test_groups_that_overlap_in_time_cannot_be_ordered(random):
    rows = random.normal(size=(60, 2))
    with pytest.raises(ValueError, match="row 3 returns to an earlier group"):
        tune(LSSVR(), rows, rows[:, 0], groups=np.arange(60) % 3, ordered=True)
    assert tune(LSSVR(), rows, np.sin(rows[:, 0]), groups=np.arange(60) // 3, ordered=True).folds


def test_the_units_of_several_targets_do_not_matter(random):
    rows = random.normal(size=(200, 6))
    targets = np.sin(2 * rows[:, :2]) + 0.1 * random.normal(size=(200, 2))
    found = tune(LSSVR(), rows, targets * [1, 1000], thorough=True)
    assert_allclose(found.importances[:2], 0.5, atol=0.15)


def test_a_search_for_hubers_loss_ignores_outliers(random):
    rows = random.uniform(-3, 3, (400, 1))
    targets = np.sin(rows[:, 0]) + 0.05 * random.normal(size=400)
    targets[::20] += 5
    found = tune(LSSVR(loss="huber"), rows, targets)
    assert error_on_new_rows(found, lambda new: np.sin(new[:, 0]), rows[:100] * 0.9) < 1e-3


def test_a_thorough_search_finds_the_features_that_matter(program):
    rows, targets = make_friedman1(500, 10, noise=1, random_state=0)
    new, truth = make_friedman1(500, 10, random_state=1)
    plain, thorough = (tune(LSSVR(), rows, targets, thorough=flag) for flag in (False, True))
    errors = [mean_squared_error(truth, one.estimator.predict(new)) for one in (plain, thorough)]
    assert errors[1] < errors[0] / 3
    assert thorough.importances[:5].min() > thorough.importances[5:].max()
    # The scales are those of an ordinary model on scaled columns.
    scales = thorough.params["feature_scales"]
    ordinary = clone(thorough.estimator).set_params(feature_scales=None).fit(rows * scales, targets)
    thorough.estimator.save("saved")
    assert_allclose(LSSVR.load("saved").predict(new), ordinary.predict(new * scales), atol=0.05)

    np.savetxt("rows.csv", np.column_stack([rows, targets]), delimiter=",")
    assert program("svm-tune", "-q", "-s", "3", "--thorough", "--html", "page", "rows.csv") == ""
    assert mean_squared_error(truth, LSSVR.load("rows.csv.model").predict(new)) < errors[0] / 3


def test_a_pipeline_is_tuned_on_what_its_steps_give(source):
    rows, targets = load_svmlight_file(source / "data/diabetes.train")
    rows = rows.toarray() * np.logspace(0, 4, rows.shape[1])
    pipeline = make_pipeline(StandardScaler(), LSSVR())
    found = tune(pipeline, rows, targets)
    alone = tune(LSSVR(), StandardScaler().fit_transform(rows), targets)
    assert found.params == {f"lssvr__{name}": value for name, value in alone.params.items()}
    again = clone(pipeline).set_params(**found.params).fit(rows, targets)
    assert_allclose(found.estimator.predict(rows), again.predict(rows))
    assert not hasattr(pipeline[0], "mean_")


def test_groups_may_be_a_column_or_a_file(program, random):
    rows, groups = random.normal(size=(60, 2)), np.arange(60) % 10
    targets = np.sin(rows[:, 0]) + 0.2 * random.normal(size=60)
    table = np.column_stack([groups, rows, targets])
    np.savetxt("rows.csv", table, delimiter=",", header="site,x,z,y", comments="")
    np.savetxt("sites", groups, "site %d")
    model = LSSVR(gamma=0.5, tol=1e-10)
    held = cross_val_predict(model, rows, targets, groups=groups, cv=LeaveOneGroupOut())
    for flags in "--groups site", "--groups sites --ignore site":
        command = f"-q -s 3 -g 0.5 --scale none -v 10 {flags} rows.csv"
        error = float(program("svm-train", *command.split()).split("= ")[1].split()[0])
        assert error == pytest.approx(mean_squared_error(targets, held), rel=1e-3)


def test_a_result_with_the_first_releases_fields_can_be_printed():
    result = tune(LSSVR(), np.arange(20.0)[:, None], np.sin(np.arange(20) / 3))
    for name in "importances", "folds", "groups":
        del vars(result)[name]
    assert "importances=None" in repr(result)
