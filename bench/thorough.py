"""Scores svm-tune, plain and thorough, beside scikit-learn's boosted trees and a grid-searched SVM.

The trees have their defaults. The grid is over C, gamma and whether to standardize, by 3 folds of
at most 2,000 rows; its best setting is then fitted to all rows. Each search runs once.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from compare import Bench, bench_from_arguments, markdown_row, print_table, timed
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.datasets import load_svmlight_files
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from tuning import first_number

SETS = "heart pima svmguide1 abalone dna letter shuttle diamonds ijcnn1 a9a reuters-moneyfx"
REGRESSIONS = {"abalone", "diamonds"}
Rows = Any  # an array, or a sparse matrix
GRID_ROWS = 2000
TREE_FEATURES = 2000  # the trees need dense rows, so they get the most frequent features


def tuned(bench: Bench, files: list[Path], *flags: str) -> tuple[float, float]:
    model = bench.work / "tuned.model"
    seconds = timed(bench.programs / "svm-tune", "-q", *flags, files[0], model)[0]
    printed = timed(bench.programs / "svm-predict", files[1], model, "/dev/null")[1]
    return seconds, first_number(printed)


def searched(regression: bool, rows: Rows, labels: NDArray[np.float64]) -> Pipeline:
    """Gamma is a multiple of scikit-learn's "scale"."""
    sample = np.random.default_rng(0).permutation(len(labels))[:GRID_ROWS]
    is_sparse = not isinstance(rows, np.ndarray)
    grids = []
    for scaler in ["passthrough"] if is_sparse else ["passthrough", StandardScaler()]:
        scaled = rows if isinstance(scaler, str) else clone(scaler).fit_transform(rows)
        variance = scaled.power(2).mean() - scaled.mean() ** 2 if is_sparse else scaled.var()
        gammas = 4.0 ** np.arange(-2, 3) / (rows.shape[1] * variance)
        grids.append({"scale": [scaler], "svm__C": 4.0 ** np.arange(4), "svm__gamma": gammas})
    pipeline = Pipeline([("scale", "passthrough"), ("svm", SVR() if regression else SVC())])
    search = GridSearchCV(pipeline, grids, cv=KFold(3), n_jobs=-1, refit=False)
    search.fit(rows[sample], labels[sample])
    return pipeline.set_params(**search.best_params_).fit(rows, labels)


def peer_scores(regression: bool, files: list[Path]) -> list[float]:
    rows, labels, test_rows, truth = load_svmlight_files(files)
    for matrix in rows, test_rows:  # SVC refuses 64-bit indices
        matrix.indices, matrix.indptr = np.int32(matrix.indices), np.int32(matrix.indptr)
    kept = np.sort(np.argsort(-rows.getnnz(axis=0))[:TREE_FEATURES])
    dense, dense_test = rows[:, kept].toarray(), test_rows[:, kept].toarray()
    if len(kept) == rows.shape[1]:
        rows, test_rows = dense, dense_test
    trees = HistGradientBoostingRegressor if regression else HistGradientBoostingClassifier
    predictions = (
        trees(random_state=0).fit(dense, labels).predict(dense_test),
        searched(regression, rows, labels).predict(test_rows),
    )
    return [
        float(np.mean((found - truth) ** 2 if regression else 100 * (found == truth)))
        for found in predictions
    ]


def table_rows(bench: Bench, sets: list[str]) -> Iterator[str]:
    for name in sets:
        if not (files := bench.files(name)):
            continue
        task = "-s", "3" if name in REGRESSIONS else "0"
        plain, thorough = tuned(bench, files, *task), tuned(bench, files, *task, "--thorough")
        scores = plain[1], thorough[1], *peer_scores(name in REGRESSIONS, files)
        times = f"{plain[0]:.2f}", f"{thorough[0] / plain[0]:.1f}"
        yield markdown_row(name, *(f"{score:.4g}" for score in scores), *times)


def main() -> None:
    bench, sets = bench_from_arguments(__doc__, SETS.split())
    heading = "Data|Plain|Thorough|Boosted trees|Grid SVM|Plain search, s|Thorough over plain"
    print_table(heading, table_rows(bench, sets))


if __name__ == "__main__":
    main()
