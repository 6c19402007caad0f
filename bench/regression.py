"""Times a fit of many targets beside scikit-learn's KernelRidge, and counts intervals' coverage.

The fits alternate, and their times are medians.
"""

import statistics
import time
from collections.abc import Iterator

import numpy as np
from compare import CASES, Bench, bench_from_arguments, markdown_row, print_table, timed
from plssvm_c import LSSVR
from sklearn.datasets import load_svmlight_file
from sklearn.kernel_ridge import KernelRidge

LEVELS = 0.5, 0.9, 0.99


def target_rows() -> Iterator[str]:
    random = np.random.default_rng(0)
    rows = random.normal(size=(2000, 20))
    targets = np.sin(rows @ random.normal(size=(20, 40)) / 4)
    models = LSSVR(C=10, gamma=0.05), KernelRidge(alpha=0.1, kernel="rbf", gamma=0.05)
    seconds: tuple[list[float], list[float]] = [], []
    for _ in range(9):
        for model, times in zip(models, seconds, strict=True):
            time.sleep(0.2)  # for the other's threads to stop spinning
            began = time.perf_counter()
            model.fit(rows, targets)
            times.append(time.perf_counter() - began)
    ours, theirs = map(statistics.median, seconds)
    yield markdown_row(*targets.shape, f"{ours:.3f}", f"{theirs:.3f} ({theirs / ours:.1f}x)")


def coverage_rows(bench: Bench) -> Iterator[str]:
    model, output = bench.work / "intervals.model", bench.work / "intervals"
    for name, flags in ("abalone", "-s 3 -g 0.25 -c 8"), ("diamonds", CASES["diamonds"].flags):
        if not (files := bench.files(name)):
            continue
        timed(bench.programs / "svm-train", "-q", "-b", "1", *flags.split(), files[0], model)
        truth = load_svmlight_file(files[1])[1]
        shares = []
        for level in LEVELS:
            output.unlink(missing_ok=True)
            timed(bench.programs / "svm-predict", f"--interval={level}", files[1], model, output)
            _, lower, upper = np.loadtxt(output).T
            shares.append(f"{100 * np.mean((lower <= truth) & (truth <= upper)):.1f}")
        yield markdown_row(name, *shares)


def main() -> None:
    bench, _ = bench_from_arguments(__doc__, [])
    print_table("Rows|Targets|Fit, s|KernelRidge", target_rows())
    print_table("|".join(["Data", *(f"{level:.0%}" for level in LEVELS)]), coverage_rows(bench))


if __name__ == "__main__":
    main()
