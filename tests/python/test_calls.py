"""Errors, warnings, threads, signals and forks."""

import multiprocessing
import os
import pickle
import re
import signal
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import plssvm_c
import pytest
import scipy.sparse
from plssvm_c import LSSVC, LSSVR, LibraryWarning
from sklearn.exceptions import ConvergenceWarning, NotFittedError


def test_the_cpu_is_found_and_the_version_is_the_headers(source, blobs):
    assert f'"{plssvm_c.__version__}"' in (source / "include/plssvm_c/base.h").read_text()
    assert LSSVC().fit(*blobs).device_ == plssvm_c.devices()["openmp"][0]


def test_only_a_gpus_results_are_checked(blobs):
    assert LSSVR(backend="openmp", verify="full").fit(*blobs).verified_rows_ == 0
    for backend in plssvm_c.devices().keys() - {"openmp"}:
        assert LSSVR(backend=backend, verify="full").fit(*blobs).verified_rows_ >= len(blobs[0])


@pytest.mark.parametrize("name", ["ContextOptions", "TrainOptions", "TrainReport"])
def test_the_bindings_fields_are_the_headers_first_ones(source, name):
    struct = "plssvm" + re.sub("([A-Z])", r"_\1", name).lower()
    recorded = re.findall(rf"field {struct} \d+ (\w+):", (source / "tests/abi.txt").read_text())
    bound = [field for field, _ in getattr(plssvm_c._library, name)._fields_]
    assert bound == recorded[: len(bound)]


def test_listed_devices_share_a_fit_and_its_predictions(blobs):
    one = LSSVR(backend="openmp", device="all", tol=1e-9).fit(*blobs)
    two = LSSVR(backend="openmp", device=(0, 0), tol=1e-9).fit(*blobs)
    assert two.device_ == f"2 x {one.device_}"
    np.testing.assert_allclose(two.predict(blobs[0]), one.predict(blobs[0]), atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"C": -1}, ValueError, "^C must be from"),
        ({"tol": 1e-30}, ArithmeticError, "not tol=1e-30.* or raise tol$"),
        ({"tol": 0}, ValueError, "^tol must be"),
        ({"cache_size": 0}, ValueError, "cache_size must be positive"),
        ({"cache_size": 1e-3}, MemoryError, "and cache_size, or what is free, is 1049"),
        ({"shrinking": "no"}, TypeError, "shrinking must be True or False"),
        ({"verbose": "all"}, TypeError, "verbose must be True or False"),
        ({"kernel": "cubic"}, ValueError, "kernel must be one of 'linear'"),
        ({"gamma": "large"}, ValueError, "gamma must be one of"),
        ({"degree": 2.5}, TypeError, "degree"),
        ({"max_iter": 0}, ValueError, "max_iter"),
        ({"device": [0, 99]}, RuntimeError, "there is no device 99"),
        ({"device": "both"}, ValueError, "device must be a number, a list of them or 'all'"),
        ({"device": []}, ValueError, "device must be"),
        ({"device": -1}, ValueError, "device == -1"),
        ({"precision": "half"}, ValueError, "precision must be one of"),
        ({"verify": True}, ValueError, "verify must be one of 'sample', 'full'"),
    ],
)
def test_a_bad_setting_raises(blobs, settings, error, words):
    with pytest.raises(error, match=words):
        LSSVR(**settings).fit(*blobs)


@pytest.mark.parametrize("backend", ["cuda", "hip"])
def test_a_backend_that_is_named_and_absent_raises(blobs, backend):
    if backend in plssvm_c.devices():
        pytest.skip("this machine has that backend")
    with pytest.raises(RuntimeError, match=f"{backend} backend"):
        LSSVC(backend=backend).fit(*blobs)


def test_the_librarys_advice_is_a_warning(blobs):
    with pytest.warns(LibraryWarning, match="most rows resemble no other") as caught:
        LSSVC(gamma=1e4).fit(*blobs)
    assert caught[0].filename == __file__


def test_advice_names_parameters_and_counts_columns_from_zero(blobs):
    rows, classes = blobs
    with pytest.warns(LibraryWarning, match=r"^column 3 spans .* \(scale='standard'\)$"):
        LSSVC().fit(rows * [1, 1, 1, 1e4, 1], classes)
    with pytest.warns(LibraryWarning, match="try gamma='scale'"):
        LSSVC(gamma=1e4).fit(rows, classes)
    matrix = np.eye(3)
    matrix[0, 2] = 0.5
    with pytest.raises(ValueError, match=r"row 0 has 0.5 in column 2, but row 2 has 0 in column 0"):
        LSSVR(kernel="precomputed").fit(matrix, [1, 2, 3])


def test_a_fit_that_stops_at_max_iter_warns_as_in_scikit_learn():
    rows = np.random.default_rng(0).normal(size=(3000, 8))
    with pytest.warns(ConvergenceWarning, match="max_iter=2 .* tol is 1e-09") as caught:
        stopped = LSSVR(C=100, tol=1e-9, max_iter=2).fit(rows, rows[:, 0] ** 2)
    assert (stopped.fit_status_, stopped.n_iter_) == (1, 2)
    assert [issubclass(one.category, LibraryWarning) for one in caught] == [True]
    assert stopped.fit(rows[:20], rows[:20, 0]).fit_status_ == 0


def test_only_a_verbose_fit_prints(blobs, capfd, monkeypatch):
    monkeypatch.setattr(plssvm_c._context, "_SECONDS_BETWEEN_LINES", 0)
    LSSVC().fit(*blobs)
    assert capfd.readouterr() == ("", "")
    LSSVC(verbose=True).fit(*blobs)
    *progress, summary = capfd.readouterr().out.splitlines()
    assert any(line.startswith("solving ") for line in progress)
    assert re.fullmatch("cholesky on .*: systems 6, .* rows kept 120", summary)


def test_ctrl_c_stops_a_fit_while_other_threads_run(blobs):
    """The fit would take minutes. Another thread can send the signal only if the GIL is free."""
    rows = np.random.default_rng(0).normal(size=(400_000, 8))
    estimator = LSSVR(C=1000, backend="openmp").fit(*blobs)

    def interrupt():
        while not any(thread.name == "plssvm_c" for thread in threading.enumerate()):
            threading.Event().wait(0.01)
        threading.Event().wait(0.3)
        os.kill(os.getpid(), signal.SIGINT)

    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        estimator.fit(rows, rows[:, 0] ** 2)
    signal.signal(signal.SIGINT, earlier)
    assert not any(thread.name == "plssvm_c" for thread in threading.enumerate())
    with pytest.raises(NotFittedError):
        estimator.predict(rows)
    assert estimator.fit(*blobs).score(*blobs) > 0.9


@pytest.mark.parametrize("layout", [np.asarray, scipy.sparse.csr_array])
def test_threads_that_predict_single_rows_get_the_values_of_a_dense_solve(layout):
    rows, others = np.random.default_rng(0).normal(size=(2, 200, 3))
    targets = np.sin(rows[:, 0])

    def kernel(left):
        return np.exp(-0.5 * ((left[:, None] - rows) ** 2).sum(axis=2))

    ones = np.ones((len(rows), 1))
    system = np.block([[kernel(rows) + np.eye(len(rows)), ones], [ones.T, 0]])
    solution = np.linalg.solve(system, [*targets, 0])
    fitted = LSSVR(gamma=0.5, tol=1e-10).fit(rows, targets)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda row: fitted.predict(layout(row[None]))[0], others))
    np.testing.assert_allclose(found, kernel(others) @ solution[:-1] + solution[-1], atol=1e-8)


def test_a_single_row_starts_no_thread_and_its_errors_are_raised(blobs, monkeypatch):
    rows, classes = np.abs(blobs[0]), blobs[1]
    fitted = LSSVC(kernel="chi2", backend="openmp").fit(rows, classes)
    expected = fitted.predict(rows)
    monkeypatch.delattr(threading, "Thread")
    with pytest.raises(ValueError, match=r"row 0: column 0 is negative.*scale='range'"):
        fitted.predict(-1 - rows[:1])
    assert [fitted.predict(row[None])[0] for row in rows] == list(expected)


def test_a_single_row_is_checked_as_scikit_learn_checks_any(blobs):
    row = blobs[0][:1]
    with pytest.raises(NotFittedError):
        LSSVC().predict(row)
    fitted = LSSVC().fit(*blobs)
    for wrong, words in (
        (row[:, 1:], "is expecting"),
        (row[0], "Expected 2D array"),
        (row * np.nan, "contains NaN"),
        (row * 1j, "Complex data"),
    ):
        with pytest.raises(ValueError, match=words):
            fitted.predict(wrong)
    fitted.feature_names_in_ = np.arange(row.size).astype(str).astype(object)
    with pytest.warns(UserWarning, match="does not have valid feature names"):
        fitted.predict(row)


def test_a_pickle_needs_no_temporary_folder(blobs, monkeypatch):
    fitted = LSSVC().fit(*blobs)
    expected = fitted.decision_function(blobs[0][:1])
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    loaded = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(loaded.decision_function(blobs[0][:1]), expected)


def fit_and_sum(seed):
    rows = np.random.default_rng(seed).normal(size=(1500, 30))
    return LSSVR(backend="openmp").fit(rows, rows[:, 0]).predict(rows).sum()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_the_child_of_a_fork_can_fit_after_its_parent_has():
    expected = fit_and_sum(1)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(fit_and_sum, (1,)).get(timeout=120) == expected


def test_no_thread_outlives_a_call_that_failed(tmp_path):
    path = tmp_path / "data"
    path.write_text("1 1:0.5 2:1\n" * 100_000 + "1 1:oops\n")
    before = set(os.listdir("/proc/self/task"))
    with pytest.raises(ValueError, match="oops") as kept:
        plssvm_c.load_svmlight_file(path)
    deadline = time.monotonic() + 30  # OpenMP's threads leave a moment after their region
    while set(os.listdir("/proc/self/task")) - before and time.monotonic() < deadline:
        time.sleep(0.01)
    assert kept.value
    assert not set(os.listdir("/proc/self/task")) - before
