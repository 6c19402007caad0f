"""Tables and stored scalings, against scikit-learn's own preparation."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plssvm_c import LSSVC, LSSVR
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.svm import SVC

SCALERS = {"standard": StandardScaler, "range": MinMaxScaler}


def preparation(frame):
    numbers = list(frame.select_dtypes("number"))
    return make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), numbers),
        (OneHotEncoder(handle_unknown="ignore"), [name for name in frame if name not in numbers]),
    )


@pytest.fixture
def penguins(source):
    return [pd.read_csv(source / f"data/{name}.csv") for name in ("penguins", "new-penguins")]


def test_a_model_of_a_table_is_that_of_its_prepared_columns(program, source, penguins):
    old, new = penguins
    species = old.pop("species")
    program("svm-train", "--label", "species", "-e", "1e-9", source / "data/penguins.csv", "model")
    expected = make_pipeline(preparation(old), LSSVC(gamma=1 / 7, tol=1e-9)).fit(old, species)
    loaded = pickle.loads(pickle.dumps(LSSVC.load("model")))
    unnamed = new[list(old)].to_numpy()
    for rows in (new, new.iloc[:, ::-1], unnamed):
        assert_allclose(loaded.decision_function(rows), expected.decision_function(new), atol=1e-4)
    with pytest.raises(ValueError, match="lacks the column 'sex'"):
        loaded.predict(new.drop(columns="sex"))
    wrong = new.astype(object)
    wrong.iloc[0, 0], wrong.iloc[3, 2] = "two\nlines", "abc"
    with pytest.raises(ValueError, match=r"^X: row 3, column 'bill_length_mm': 'abc'"):
        loaded.predict(wrong)
    with pytest.raises(ValueError, match=r"^X: row 3, column 2: 'abc'"):
        loaded.predict(wrong.to_numpy())
    assert (
        len(loaded.predict(new.iloc[:3].assign(**dict.fromkeys(new.select_dtypes("number"))))) == 3
    )


@pytest.mark.parametrize("label", ["species", "island"])
def test_default_training_is_as_accurate_as_svc_behind_a_pipeline(program, source, penguins, label):
    old, new = penguins
    labels = old.pop(label)
    program("svm-train", "--label", label, source / "data/penguins.csv", "model")
    program("svm-predict", source / "data/new-penguins.csv", "model", "out.csv")
    ours = np.mean(pd.read_csv("out.csv")["prediction"] == new[label])
    assert (
        ours
        >= make_pipeline(preparation(old), SVC()).fit(old, labels).score(new, new[label]) - 0.03
    )


@pytest.mark.parametrize("scale", SCALERS)
@pytest.mark.parametrize("kernel", ["rbf", "poly", "linear"])
def test_a_stored_scaling_is_scikit_learns(blobs, scale, kernel, tmp_path):
    rows = blobs[0] * 10.0 ** np.arange(blobs[0].shape[1]) + 50
    targets = np.sin(blobs[0][:, 0])
    settings = {"kernel": kernel, "tol": 1e-9, "precision": "double"}
    expected = make_pipeline(SCALERS[scale](), LSSVR(**settings)).fit(rows, targets).predict(rows)
    fitted = LSSVR(scale=scale, **settings).fit(rows, targets)
    assert_allclose(fitted.predict(rows), expected, atol=1e-7)
    assert_allclose(fitted.predict(rows[:1]), expected[:1], atol=1e-7)
    fitted.save(tmp_path / "model")
    assert_allclose(LSSVR.load(tmp_path / "model").predict(rows), expected, atol=1e-3)
    if kernel == "linear":
        assert_allclose(rows @ fitted.coef_.ravel() + fitted.intercept_, expected, atol=1e-7)


def test_a_weight_counts_in_the_scaling_as_copies_do(blobs):
    rows, classes = blobs
    weights = np.arange(len(rows)) % 3
    copies = LSSVC(scale="standard").fit(rows.repeat(weights, 0), classes.repeat(weights))
    weighted = LSSVC(scale="standard").fit(rows, classes, weights)
    assert_allclose(weighted.decision_function(rows), copies.decision_function(rows), atol=1e-3)


def test_each_fold_fits_its_own_scaling(program):
    rows = np.random.default_rng(0).normal(size=(12, 2))
    rows[0, 0] = 30
    targets = rows[:, 0].clip(-2, 2)
    np.savetxt("table", np.c_[rows, targets], delimiter=",", header="a,b,y")
    printed = program("svm-train", "-s", "3", "-e", "1e-9", "-v", "12", "table")
    pipeline = make_pipeline(StandardScaler(), LSSVR(gamma=0.5, tol=1e-9))
    errors = cross_val_predict(pipeline, rows, targets, cv=LeaveOneOut()) - targets
    assert float(printed.split()[6]) == pytest.approx(np.mean(errors**2), rel=1e-3)


def test_the_chi_squared_kernel_takes_values_below_the_training_range():
    fitted = LSSVC(kernel="chi2", scale="range").fit([[-1.0], [0], [5], [6]], [0, 0, 1, 1])
    assert_array_equal(fitted.predict([[-50], [7]]), [0, 1])


@pytest.fixture
def plane(program):
    def fit(table):
        Path("table").write_text(table)
        program("svm-train", "-s", "3", "-t", "0", "-c", "1e9", "-e", "1e-12", "table", "model")
        return LSSVR.load("model")

    return fit


def test_truth_values_match_categories_and_numbers(plane):
    words = plane("x,y\nTRUE,5\nFALSE,1\nTRUE,5\n")
    assert_allclose(words.predict(pd.read_csv("table")), [5, 1, 5], atol=1e-4)
    assert_allclose(words.predict([["True"], ["False"]]), [5, 1], atol=1e-4)
    numbers = plane("x,y\n1,5\n0,1\n")
    assert_allclose(numbers.predict(np.array([[True], [False]])), [5, 1], atol=1e-4)


def test_whole_numbers_name_columns_if_the_model_knows_them(plane):
    model = plane(",0,1,2\n0,0,0,0\n1,1,0,1\n2,0,1,10\n")
    assert_allclose(model.predict(pd.DataFrame({1: [3], 0: [2]})), [32], atol=1e-4)
    model = plane("a,b,y\n0,0,0\n1,0,1\n0,1,10\n")
    assert_allclose(model.predict(pd.DataFrame([[2, 3]])), [32], atol=1e-4)


def test_a_frames_numbers_do_not_depend_on_a_decimal_mark(plane):
    model = plane("x;y\n0,5;0,5\n2;2\n")
    assert_allclose(model.predict([[6.125]]), [6.125], atol=1e-4)
    assert_allclose(model.predict(pd.DataFrame({"x": ["1,250"], "z": [0.5]})), [1.25], atol=1e-4)
    model = plane("x,y\n0.5,0.5\n2,2\n")
    assert_allclose(model.predict(pd.DataFrame({"x": [6.125], "z": ["0,5"]})), [6.125], atol=1e-4)


def test_a_frame_with_times_of_day_is_a_table(plane):
    model = plane("t,y\n1/13/2024 0:00,13\n1/20/2024 0:00,20\n")
    assert_allclose(model.predict([["1/2/2024 12:00"]]), [2.5], atol=1e-4)
    model = plane("t,y\nat 10:30 or 11:30 sharp,1\nlate,2\nlate,2\n")
    assert_allclose(model.predict([["at 10:30 or 11:30 sharp"]] * 2), [1, 1], atol=1e-4)


def test_a_spreadsheets_empty_last_row_is_no_row_to_scale(program, tmp_path):
    (tmp_path / "rows.csv").write_text("x,z,y\n0,4,1\n2,8,-1\n,,\n")
    scaled = program("svm-scale", "-s", "ranges", "rows.csv")
    assert scaled.split() == ["1", "1:-1", "2:-1", "-1", "1:1", "2:1"]
    assert program("svm-scale", "-r", "ranges", "rows.csv") == scaled
