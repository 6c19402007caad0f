"""Times the Python package beside scikit-learn's reader and beside the C library's own call.

The C call is plssvm_train inside svm-train, by its report. Python's `fit` also checks its arrays
and copies them into a data set. Runs alternate, and medians count.
"""

import statistics
import time
from collections.abc import Callable, Iterator

import numpy as np
import plssvm_c
import sklearn.cluster
import sklearn.datasets
from compare import CASES, Bench, bench_from_arguments, markdown_row, print_table

ROUNDS = 5


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def wake_other_pools() -> None:
    """NumPy's BLAS threads and scikit-learn's OpenMP threads spin for a while after this."""
    square = np.random.default_rng(0).random((1000, 1000))
    sklearn.cluster.KMeans(8, n_init=1, max_iter=2).fit(square @ square)
    square @ square


def fit_row(bench: Bench, name: str) -> str:
    files = bench.files(name)
    flags = dict(zip(*2 * [iter(CASES[name].flags.split())], strict=True))
    kind = plssvm_c.LSSVR if "-s" in flags else plssvm_c.LSSVC
    estimator = kind(gamma=float(flags["-g"]), C=float(flags.get("-c", 1)))
    rows, labels = plssvm_c.load_svmlight_file(files[0])
    rows = rows.toarray() if rows.shape[1] < 1000 else rows
    seconds: list[list[float]] = [[], [], []]
    for _ in range(ROUNDS):
        phases = bench.run_ours(CASES[name].flags, files)[1]["seconds"]
        seconds[0].append(
            sum(phases[key] for key in ("preparing", "preconditioning", "solving", "checking"))
        )
        seconds[1].append(seconds_of(estimator.fit, rows, labels))
        wake_other_pools()
        seconds[2].append(seconds_of(estimator.fit, rows, labels))
    call, *fits = map(statistics.median, seconds)
    return markdown_row(
        name, f"{call:.3f}", *(f"{fit:.3f} ({fit / call - 1:+.0%})" for fit in fits)
    )


def reader_rows(bench: Bench) -> Iterator[str]:
    path = str(bench.files("fashion")[0])
    readers = (plssvm_c.load_svmlight_file, sklearn.datasets.load_svmlight_file)
    rounds = [[seconds_of(reader, path) for reader in readers] for _ in range(3)]
    ours, theirs = np.median(rounds, axis=0)
    yield markdown_row("fashion", f"{ours:.2f}", f"{theirs:.2f} ({theirs / ours:.1f}x)")


def main() -> None:
    bench, sets = bench_from_arguments(__doc__, ["a9a", "diamonds", "letter", "reuters-moneyfx"])
    print_table("Data|`load_svmlight_file`, s|scikit-learn's", reader_rows(bench))
    rows = (fit_row(bench, name) for name in sets if bench.files(name))
    print_table("Data|`plssvm_train`, s|`fit`|`fit`, with other thread pools awake", rows)


if __name__ == "__main__":
    main()
