"""Times svm-tune beside LIBSVM's grid search, and landmarks beside LIBSVM's training, in one run.

The grid is the default of LIBSVM's grid.py, by 5 folds, with a worker on each core. Both searches
end with a training. Times are whole commands, and ours are the median of three.
"""

import os
import re
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from compare import CASES, Bench, bench_from_arguments, markdown_row, print_table, timed

GRID = [f"-c {2.0**c} -g {2.0**g}" for c in range(-5, 16, 2) for g in range(3, -16, -2)]


def first_number(printed: str) -> float:
    return float(re.findall(r"= ([^ %\n]+)", printed)[0])


def scaled(bench: Bench, files: list[Path]) -> list[Path]:
    ranges, results = bench.work / "ranges", [path.with_stem("scaled") for path in files]
    for flag, source, result in zip(("-s", "-r"), files, results, strict=True):
        timed(bench.programs / "svm-scale", "-q", "--force", flag, ranges, source, result)
    return results


def tuned(bench: Bench, task: str, files: list[Path]) -> tuple[float, str, float]:
    model = bench.work / "model"
    runs = [timed(bench.programs / "svm-tune", "-q", "-s", task, files[0], model) for _ in range(3)]
    score = first_number(timed(bench.programs / "svm-predict", files[1], model, "/dev/null")[1])
    return statistics.median(run[0] for run in runs), runs[0][1].strip(), score


def searched(bench: Bench, task: str, files: list[Path]) -> tuple[float, float]:
    def validate(flags: str) -> float:
        words = f"-q -s {task} -v 5 {flags}".split()
        printed = timed(bench.libsvm / "svm-train", *words, files[0])[1]
        return first_number(printed) * (1 if task == "3" else -1)

    began = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        best = min(zip(workers.map(validate, GRID), range(len(GRID)), strict=True))[1]
    seconds = time.perf_counter() - began
    final = bench.run_programs(bench.libsvm, f"-s {task} {GRID[best]}", files)
    return seconds + final.train, final.score


def tuning_rows(bench: Bench) -> Iterator[str]:
    for name, task in (("dna", "0"), ("svmguide1", "0"), ("abalone", "3"), ("a9a", "0")):
        if not (files := bench.files(name)):
            continue
        files = scaled(bench, files) if name == "svmguide1" else files
        seconds, flags, score = tuned(bench, task, files)
        peer = ["not run", ""]
        if name not in ("abalone", "a9a"):  # LIBSVM's grid would take hours, or days
            theirs, their_score = searched(bench, task, files)
            peer = [f"{theirs:.0f} ({theirs / seconds:.0f}x)", f"{their_score:.4g}"]
        yield markdown_row(name, f"`{flags}`", f"{seconds:.2f}", peer[0], f"{score:.4g}", peer[1])


def landmark_rows(bench: Bench) -> Iterator[str]:
    for name, count in (("shuttle", 512), ("ijcnn1", 2048), ("million", 1024)):
        if not (files := bench.files(name)):
            continue
        case = CASES[name]
        runs = [bench.run_ours(f"{case.flags} --landmarks {count}", files)[0] for _ in range(3)]
        seconds = statistics.median(run.train for run in runs)
        peers = ["not run", "not run"]
        if case.libsvm:
            exact = bench.run_ours(case.flags, files)[0]
            theirs = bench.run_programs(bench.libsvm, case.flags, files, "-m", "8000")
            peers = [f"{peer.train / seconds:.1f}x" for peer in (exact, theirs)]
        yield markdown_row(name, count, f"{seconds:.2f}", *peers, f"{runs[0].score:.4g}")


def main() -> None:
    bench, _ = bench_from_arguments(__doc__, [])
    heading = "Data|Landmarks|Train, s|Speed over our exact fit|Over LIBSVM|Accuracy in %"
    print_table(heading, landmark_rows(bench))
    heading = "Data|Flags found|Seconds|LIBSVM's grid|Accuracy in %, or squared error|LIBSVM's grid"
    print_table(heading, tuning_rows(bench))


if __name__ == "__main__":
    main()
