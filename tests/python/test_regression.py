"""Several targets, error bars and residuals, against scikit-learn and against retraining."""

import pickle
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plssvm_c import LSSVC, LSSVR, LibraryWarning, residuals
from sklearn import metrics
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

EXACT = {"C": 5.0, "gamma": 0.5, "tol": 1e-10}


def waves(count, seed=0):
    random = np.random.default_rng(seed)
    rows = random.uniform(-2, 2, (count, 2))
    signal = np.column_stack(
        [np.sin(rows[:, 0]), 100 * np.cos(rows.sum(axis=1)), rows.prod(axis=1)]
    )
    return rows, signal + random.normal(size=signal.shape) * [0.1, 10, 0.3]


def write_table(path, rows, targets):
    frame = pd.DataFrame(np.hstack([rows, targets]), columns=["x", "z", "a", "b <i>", "c"])
    frame.to_csv(path, index=False)
    return frame


def process(rows, targets, noise):
    """A constant of large variance stands for the intercept."""
    kernel = RBF(1, "fixed") + ConstantKernel(1e6, "fixed")
    return GaussianProcessRegressor(kernel, alpha=noise).fit(rows, targets)


def test_several_targets_are_the_means_of_gaussian_processes(tmp_path):
    (rows, targets), (new, _) = waves(80), waves(20, 1)
    model = LSSVR(**EXACT).fit(rows, targets)
    assert_allclose(model.predict(new), process(rows, targets, 0.2).predict(new), atol=1e-3)
    model.save(tmp_path / "model")
    assert len((tmp_path / "model").read_text().splitlines()) < 100
    assert_array_equal(LSSVR.load(tmp_path / "model").predict(new), model.predict(new))


def test_several_labels_are_each_a_classifier():
    rows, targets = waves(80)
    labels = targets > 0
    model = LSSVC(**EXACT).fit(rows, labels)
    expected = process(rows, 2.0 * labels - 1, 0.2).predict(rows)
    assert_allclose(model.decision_function(rows), expected, atol=1e-5)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(rows), expected > 0)


@pytest.mark.parametrize("probability", [False, True])
def test_the_deviation_is_the_gaussian_processs(probability):
    (rows, targets), new = waves(60), 2 * waves(30, 1)[0]
    weights = np.linspace(0, 2, 60)
    model = LSSVR(probability=probability, **EXACT).fit(rows, targets[:, 0], weights)
    peer = process(rows[1:], targets[1:, 0], 0.2 / weights[1:])
    # scikit-learn's process has the amplitude 1; ours is that of the greatest likelihood.
    amplitude = np.sqrt(peer.alpha_ @ targets[1:, 0] / 58)
    mean, deviation = pickle.loads(pickle.dumps(model)).predict(new, return_std=True)
    assert_allclose(mean, peer.predict(new), atol=1e-5)
    assert_allclose(deviation, amplitude * peer.predict(new, return_std=True)[1], rtol=1e-4)


@pytest.mark.parametrize("flags", [{}, {"loss": "huber"}, {"epsilon": 0.05}, {"landmarks": 40}])
def test_intervals_hold_their_share_and_widen_away_from_the_rows(flags):
    (rows, targets), (new, truth) = waves(1000), waves(5000, 1)
    model = LSSVR(C=5, gamma=0.5, probability=True, **flags).fit(rows, targets[:, 0])
    for level in 0.5, 0.9:
        lower, upper = model.predict_interval(new, level)
        covered = np.mean((lower <= truth[:, 0]) & (truth[:, 0] <= upper))
        assert covered == pytest.approx(level, abs=3 * np.sqrt(level * (1 - level) / 800))
    lower, upper = model.predict_interval([[0, 0], [9, 9]])
    assert upper[1] - lower[1] > 1.5 * (upper[0] - lower[0])


def test_intervals_hold_their_share_at_a_cost_that_is_far_too_high():
    shares = []
    for seed in range(1, 21):
        (rows, targets), (new, truth) = waves(200, seed), waves(500)
        model = LSSVR(C=1e4, gamma=1, landmarks=20, probability=True).fit(rows, targets[:, 0])
        lower, upper = model.predict_interval(new)
        shares.append(np.mean((lower <= truth[:, 0]) & (truth[:, 0] <= upper)))
    assert np.mean(shares) == pytest.approx(0.9, abs=0.03)


def test_intervals_need_their_training():
    rows, targets = waves(30)
    with pytest.raises(ValueError, match="probability=True"):
        LSSVR().fit(rows, targets).predict_interval(rows)
    with pytest.raises(ValueError, match="probability=True"):
        LSSVR(epsilon=0.1).fit(rows, targets[:, 0]).predict(rows, return_std=True)


def test_residuals_are_those_of_retraining_without_each_row(program):
    rows, targets = waves(25)
    expected = [
        targets[i] - process(np.delete(rows, i, 0), np.delete(targets, i, 0), 0.2).predict([row])[0]
        for i, row in enumerate(rows)
    ]
    assert_allclose(residuals(LSSVR(**EXACT), rows, targets), expected, atol=1e-3)
    write_table("rows.csv", rows, targets)
    flags = "-s 3 -g 0.5 -c 5 --scale none --label 3,4,5 --residuals out rows.csv"
    program("svm-train", *flags.split())
    assert_allclose(np.loadtxt("out"), expected, atol=1e-3)


def test_a_wrong_label_has_the_largest_residual():
    rows = waves(100)[0]
    labels = np.digitize(rows[:, 0], [-0.7, 0.7])
    wrong = np.argmax(rows[:, 0])
    labels[wrong] = 0
    found = residuals(LSSVC(), rows, labels)
    assert np.argmax(found) == wrong
    assert found[wrong] > 1
    labels[wrong] = 7  # a class of its own, which no fold can predict
    with pytest.warns(LibraryWarning, match="folds"):
        assert np.argmax(np.nan_to_num(residuals(LSSVC(landmarks=30), rows, labels))) == wrong


def test_svm_predict_writes_each_targets_interval_errors_and_chart(program):
    write_table("train.csv", *waves(400))
    truth = write_table("new.csv", *waves(2000, 1))
    program("svm-train", "-s", "3", "-c", "10", "-b", "1", "--label", "a,b <i>,c", "train.csv", "m")
    flags = "--interval 0.9 --deviation --metrics --html page new.csv m out.csv"
    program("svm-predict", *flags.split())
    printed = program("svm-predict", *flags.split())  # it replaces its own outputs
    out, page = pd.read_csv("out.csv"), Path("page").read_text()
    for name, line in zip(truth.columns[2:], printed.splitlines()[-3:], strict=True):
        pair = truth[name], out[f"prediction {name}"]
        errors = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score
        expected = [error(*pair) for error in errors]
        assert_allclose(np.array(line.split()[:3], float), expected, rtol=1e-3)
        covered = truth[name].between(out[f"lower {name}"], out[f"upper {name}"]).mean()
        assert covered == pytest.approx(0.9, abs=0.05)
        assert f"hold {100 * covered:.1f}%" in page
    lower, _ = LSSVR.load("m").predict_interval(truth)
    assert_allclose(lower[:, 2], out["lower c"], atol=1e-3)
    assert "<i>" not in page


def test_svm_predict_writes_several_labels_as_0_and_1(program):
    rows, targets = waves(300)
    truth = write_table("rows.csv", rows, targets > 0).iloc[:, 2:]
    program("svm-train", "-c", "10", "--label", "3,4,5", "rows.csv", "m")
    printed = program("svm-predict", "--html", "page", "rows.csv", "m", "out")
    right = (np.loadtxt("out") == truth).all(axis=1).sum()
    assert right > 220
    assert f"({right}/300)" in printed
    assert "ROC" in Path("page").read_text()


def test_the_page_of_classes_has_scikit_learns_confusion_matrix(program, source):
    table = source / "data/penguins.csv"
    program("svm-train", "-b", "1", "--label", "island", table, "m")
    program("svm-predict", "-b", "1", "--html", "page", table, "m", "out.csv")
    truth, out = pd.read_csv(table)["island"], pd.read_csv("out.csv")
    order = [column.removeprefix("probability ") for column in out.columns[1:]]
    counts = metrics.confusion_matrix(truth, out["prediction"], labels=order)
    page = Path("page").read_text()
    cells = [int(cell.split(">")[1].split("<")[0]) for cell in page.split("<td style=")[1:]]
    assert cells == counts.ravel().tolist()
    assert "Calibration" in page


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--interval 0.9", "train it with -b 1"),
        ("--interval 90", "between 0 and 1"),
        ("--html rows.csv", "rows.csv"),
    ],
)
def test_svm_predict_refuses_what_it_cannot_give(program, flags, words):
    write_table("rows.csv", *waves(30))
    program("svm-train", "-s", "3", "rows.csv", "m")
    with pytest.raises(subprocess.CalledProcessError) as failure:
        program("svm-predict", *flags.split(), "rows.csv", "m", "out")
    assert words in failure.value.stderr
    assert not Path("out").exists()


def test_a_stored_model_keeps_its_targets_and_error_bars(source):
    """It was fitted to waves(12) with EXACT."""
    (rows, targets), new = waves(12), waves(5, 1)[0]
    model = LSSVR.load(source / "tests/fixtures/0.2/targets.model")
    peer = process(rows, targets, 0.2)
    amplitudes = np.sqrt((peer.alpha_ * targets).sum(axis=0) / 11)
    mean, deviation = model.predict(new, return_std=True)
    assert_allclose(mean, peer.predict(new), atol=1e-3)
    assert_allclose(deviation, amplitudes * peer.predict(new, return_std=True)[1], rtol=1e-4)
