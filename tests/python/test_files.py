"""Data files and model files, against scikit-learn's reader and the programs."""

import bz2
import gc
import gzip
import io
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
import sklearn.datasets
from numpy.testing import assert_allclose, assert_array_equal
from plssvm_c import LSSVC, LSSVR, load_svmlight_file


def write_rows(path, rows, labels):
    lines = (
        f"{label} " + " ".join(f"{j}:{value!r}" for j, value in enumerate(row.tolist(), 1)) + "\n"
        for label, row in zip(labels, rows, strict=True)
    )
    Path(path).write_text("".join(lines))


@pytest.mark.parametrize(
    "text",
    [
        b"1 1:0.5 3:-2e3\n-1.5 2:7 # note\n3\n",
        b"1 0:4 2:1\n2 1:1\n",
        b"1 0:0 1:2 2:3\n2 0:0 1:4 2:5\n",
    ],
)
@pytest.mark.parametrize(
    "options", [{}, {"n_features": 9, "dtype": np.float32}, {"zero_based": True}]
)
def test_a_file_loads_as_in_scikit_learn(tmp_path, text, options):
    rows, labels = sklearn.datasets.load_svmlight_file(io.BytesIO(text), **options)
    paths = [tmp_path / name for name in ("plain", "packed.gz", "packed.bz2")]
    for path, pack in zip(paths, (bytes, gzip.compress, bz2.compress), strict=True):
        path.write_bytes(pack(text))
    for file in (*paths, str(paths[0]), io.BytesIO(text)):
        own_rows, own_labels = load_svmlight_file(file, **options)
        assert_array_equal(own_rows.toarray(), rows.toarray(), strict=True)
        assert_array_equal(own_labels, labels, strict=True)


def test_labels_may_be_words_or_absent():
    assert load_svmlight_file(io.BytesIO(b"dog 1:1\ncat 1:2\ndog 1:3\n"))[1].tolist() == [
        "dog",
        "cat",
        "dog",
    ]
    assert load_svmlight_file(io.BytesIO(b"1:1\n"))[1] is None


def test_a_bad_file_raises_with_the_librarys_message(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        load_svmlight_file(tmp_path / "missing")
    with pytest.raises(ValueError, match="line 2: '1:x': the value is not a number"):
        load_svmlight_file(io.BytesIO(b"1 1:1\n1 1:x\n"))
    with pytest.raises(ValueError, match="line 1: '1,2': the label looks like a list"):
        load_svmlight_file(io.BytesIO(b"1,2 1:1\n2,3 2:1\n3 1:2\n"))
    with pytest.raises(ValueError, match="the file has 3 features"):
        load_svmlight_file(io.BytesIO(b"1 3:1\n"), n_features=2)
    with pytest.raises(ValueError, match="cannot be counted from 1"):
        load_svmlight_file(io.BytesIO(b"1 0:1\n"), zero_based=False)


@pytest.mark.parametrize("names", [[7, -1, 30, 4], [7.0, -1.0, 30.0, 4.0], ["b", "C#", "3", "é"]])
def test_a_classifier_saved_here_predicts_alike_in_svm_predict(program, blobs, names):
    rows, labels = blobs[0], np.array(names)[blobs[1]]
    fitted = LSSVC(probability=True).fit(rows, labels)
    fitted.save("model")
    write_rows("rows", rows, labels)
    score = program("svm-predict", "rows", "model", "out")
    assert f"({sum(fitted.predict(rows) == labels)}/120)" in score
    assert_array_equal(
        np.array(Path("out").read_text().split()).astype(labels.dtype), fitted.predict(rows)
    )
    program("svm-predict", "-b", "1", "rows", "model", "out")
    heading, *lines = (line.split()[1:] for line in Path("out").read_text().splitlines())
    order = np.argsort(np.array(heading).astype(labels.dtype))
    assert_allclose(np.array(lines, float)[:, order], fitted.predict_proba(rows), rtol=1e-5)


@pytest.mark.parametrize("flags", [[], ["--one-vs-all"], ["-t", "0"], ["--use_strings_as_labels"]])
@pytest.mark.parametrize("count", [2, 4])
def test_a_classifier_of_svm_train_predicts_alike_here(program, blobs, flags, count):
    rows, classes = blobs[0], (blobs[1] + 1) % count
    write_rows("rows", rows, classes)
    program("svm-train", *flags, "rows", "model")
    program("svm-predict", "rows", "model", "out")
    loaded = LSSVC.load("model")
    assert_array_equal(loaded.predict(rows).astype(int), np.loadtxt("out"))
    scores = loaded.decision_function(rows)
    chosen = (scores > 0).astype(int) if count == 2 else scores.argmax(1)
    assert np.mean(chosen == np.loadtxt("out")) > 0.97  # but for ties of votes


def test_a_regression_goes_both_ways(program, source):
    rows, targets = load_svmlight_file(source / "data/diabetes.train")
    fitted = LSSVR(gamma=0.1, C=3).fit(rows, targets)
    fitted.save("ours")
    program(
        "svm-train", "-s", "3", "-g", "0.1", "-c", "3", source / "data/diabetes.train", "theirs"
    )
    assert Path("ours").read_bytes() == Path("theirs").read_bytes()
    program("svm-predict", source / "data/diabetes.train", "ours", "out")
    assert_array_equal(LSSVR.load("theirs").predict(rows), np.loadtxt("out"))
    with pytest.raises(ValueError, match="a regression, which LSSVC cannot use"):
        LSSVC.load("theirs")


@pytest.mark.parametrize("label", ["a b", "a:b", "#a", "01", "1.5", "a\nb", "5%", str(2**40)])
def test_a_label_comes_back_from_a_file_as_it_was(label, tmp_path):
    LSSVC().fit([[0], [1]], ["fine", label]).save(tmp_path / "model")
    assert LSSVC.load(tmp_path / "model").predict([[0], [1]]).tolist() == ["fine", label]


@pytest.mark.parametrize("label", ["", "a\0b"])
def test_a_label_that_a_file_cannot_hold_is_refused_and_the_old_file_stays(tmp_path, label):
    (path := tmp_path / "model").write_text("old")
    with pytest.raises(ValueError, match="cannot hold the label"):
        LSSVC().fit([[0], [1]], ["fine", label]).save(path)
    assert path.read_text() == "old"


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
def test_a_fault_in_an_open_file_names_that_file(tmp_path):
    path = tmp_path / "rows"
    path.write_text("1 1:x\n")
    with path.open("rb") as file, pytest.raises(ValueError, match=f"^{path}"):
        load_svmlight_file(file)
    with path.open() as file, pytest.raises(TypeError, match="binary mode"):
        load_svmlight_file(file)


def test_the_first_releases_pickle_still_opens(source):
    """Of LSSVC(kernel="linear") on x = 2 and 0, where ridge regression gives 2 (1 - x) / 3."""
    fitted = pickle.loads((source / "tests/fixtures/0.1/classifier.pickle").read_bytes())
    assert fitted.predict([[0], [2]]).tolist() == ["yes please", "no"]
    assert_allclose(fitted.decision_function([[-2]]), [2])
    assert fitted.get_params() == LSSVC(kernel="linear").get_params()
    assert_allclose(fitted.coef_, [[-2 / 3]])


def test_the_rows_outlive_their_reader_and_can_be_changed(tmp_path):
    path = tmp_path / "rows"
    path.write_text("1 1:2 3:4\n-1 2:8\n")
    values = load_svmlight_file(path)[0].data
    gc.collect()
    path.write_text("1 1:7 3:7\n-1 2:7\n")
    others = [load_svmlight_file(path) for _ in range(20)]
    values /= 2
    assert values.tolist() == [1, 2, 4]
    assert others[0][0].data.tolist() == [7, 7, 7]


RANKED = (
    b"# a comment\n2,1 qid:7 0:1 2:3\n\n qid:-9 1:2 # no label\n3 qid:4611686018427387905 2:5\n"
)


@pytest.mark.parametrize("ending", [b"\n", b"\r\n"])
def test_lists_of_labels_and_query_ids_load_as_in_scikit_learn(tmp_path, ending):
    text = RANKED.replace(b"\n", ending)
    options = {"multilabel": True, "query_id": True}
    rows, labels, ids = sklearn.datasets.load_svmlight_file(io.BytesIO(text), **options)
    (path := tmp_path / "rows.gz").write_bytes(gzip.compress(text))
    descriptor = os.open(path, os.O_RDONLY)
    for file in (io.BytesIO(text), path, descriptor):
        own_rows, own_labels, own_ids = load_svmlight_file(file, **options)
        assert_array_equal(own_rows.toarray(), rows.toarray(), strict=True)
        assert own_labels == labels
        assert_array_equal(own_ids, ids, strict=True)
    os.close(descriptor)


@pytest.mark.filterwarnings("ignore:.*has only labels")
def test_a_part_of_a_file_has_the_lines_that_begin_in_it(tmp_path):
    text = b"1 0:1 2:3\n2\n3 1:2\n4 1:5 2:6\n"
    (path := tmp_path / "rows").write_bytes(text)
    whole_rows, whole_labels = sklearn.datasets.load_svmlight_file(path)
    starts = np.array([0, 10, 12, 18])
    for offset in range(len(text) + 2):
        for length in (-1, 1, 12):
            rows, labels = load_svmlight_file(path, n_features=3, offset=offset, length=length)
            end = offset + length if length > 0 else len(text)
            inside = ((offset == 0) | (starts > offset)) & (starts <= end)
            assert_array_equal(rows.toarray(), whole_rows.toarray()[inside])
            assert_array_equal(labels, whole_labels[inside])


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (b"1 1:1\n1,x 1:1\n", {"multilabel": True}, "line 2: '1,x': the labels must be numbers"),
        (b"1 1:1\n1,2 1:x\n", {"multilabel": True}, "line 2: '1:x': the value is not a number"),
        (b"1,2,3 1:1\n", {}, "needs multilabel=True"),
        (b"1 qid:a 1:1\n", {"query_id": True}, "line 1: 'a': a qid must be a whole number"),
        (b"1 qid:1 1:1\n2 1:1\n", {"query_id": True}, "only 1 of its 2 rows have a qid"),
        (b"1 1:1\n", {"offset": 2}, "n_features is required"),
        (b"1 1:1\n", {"offset": -1}, "offset"),
        (b"1 1:1\n1 1:x\n", {"offset": 2, "n_features": 2}, "the file after byte 2: line 1"),
        (b"a 1:1\n1 1:1\n", {}, "labels must be all numbers or all words"),
    ],
)
def test_bad_labels_ids_and_parts_are_refused(text, options, words):
    with pytest.raises(ValueError, match=words):
        load_svmlight_file(io.BytesIO(text), **options)


def test_a_model_goes_through_file_objects_as_through_paths(blobs, tmp_path):
    rows, labels = blobs[0], np.array(list("abcd"))[blobs[1]]
    fitted = LSSVC().fit(rows, labels)
    fitted.save(tmp_path / "model")
    fitted.save(memory := io.BytesIO())
    assert memory.getvalue() == (tmp_path / "model").read_bytes()
    with gzip.open(tmp_path / "packed", "wb") as file:
        fitted.save(file)
    with gzip.open(tmp_path / "packed") as file:
        assert_array_equal(LSSVC.load(file).predict(rows), fitted.predict(rows))
    for method in (fitted.save, fitted.load):
        with pytest.raises(TypeError, match="binary mode"):
            method(io.StringIO())
        with pytest.raises(TypeError, match="a path or an open file"):
            method(0.5)


def test_load_on_an_estimator_replaces_its_model_unless_it_fails(blobs, tmp_path):
    rows, classes = blobs
    saved = LSSVC(kernel="poly", degree=2).fit(rows, classes)
    saved.save(tmp_path / "model")
    other = LSSVC(precision="double").fit(rows[:, :2], classes % 2)
    with pytest.raises(FileNotFoundError):
        other.load(tmp_path / "missing")
    assert other.n_features_in_ == 2
    assert other.load(tmp_path / "model") is other
    assert_array_equal(other.predict(rows), saved.predict(rows))
    assert (other.kernel, other.degree, other.precision) == ("poly", 2, "double")
    assert not hasattr(other, "n_iter_")


@pytest.mark.parametrize("kind", [LSSVC, LSSVR])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_the_weights_survive_a_file_even_where_the_last_columns_are_empty(blobs, kind, scale):
    rows = np.pad(blobs[0], ((0, 0), (0, 2)))
    fitted = kind(kernel="linear", scale=scale).fit(rows, blobs[1])
    fitted.save(memory := io.BytesIO())
    loaded = kind.load(io.BytesIO(memory.getvalue()))
    assert loaded.coef_.shape[1] == 7
    assert_array_equal(loaded.coef_, fitted.coef_, strict=True)
    assert_array_equal(loaded.intercept_, fitted.intercept_)
