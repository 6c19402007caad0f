"""Times the sparse losses beside LIBSVM, scikit-learn-intelex and our squared loss, in one run.

Training is a whole command, except Intel's. Prediction is on arrays in float, for Intel and for us.
"""

import json
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from compare import CASES, USUAL_SETS, Bench, bench_from_arguments, markdown_row, print_table, timed

WIDEST_DENSE = 2000  # as for the peer


def time_prediction(model: Path, files: list[Path], regression: bool) -> float:
    """The median of three first calls, since the peer's only call is its first."""
    # Imported here, to keep the parent small.
    import numpy as np
    from plssvm_c import LSSVC, LSSVR
    from sklearn.datasets import load_svmlight_files

    rows = load_svmlight_files(list(map(str, files)), dtype=np.float32)[2]
    rows = rows.toarray() if rows.shape[1] <= WIDEST_DENSE else rows
    seconds = []
    for _ in range(3):
        estimator = (LSSVR if regression else LSSVC).load(model)
        began = time.perf_counter()
        estimator.predict(rows)
        seconds.append(time.perf_counter() - began)
    return statistics.median(seconds)


def compare(bench: Bench, name: str, files: list[Path]) -> tuple[str, str]:
    """Returns a row of each table."""
    case = CASES[name]
    regression = "-s 3" in case.flags
    flags = case.flags + (" --loss epsilon -p 0.1" if regression else " --loss squared-hinge")
    runs = [bench.run_ours(flags, files)]
    plain = bench.run_ours(case.flags, files)[0]
    libsvm = (
        bench.run_programs(bench.libsvm, case.flags, files, "-m", "8000") if case.libsvm else None
    )
    runs.append(bench.run_ours(flags, files))
    peer = Path(__file__).with_name("intel_peer.py")
    intel = json.loads(timed(sys.executable, peer, *case.flags.split(), *files)[1])
    runs.append(bench.run_ours(flags, files))
    # In a process of its own, since a program's peak memory starts at that of its parent.
    with ProcessPoolExecutor(1) as process:
        predict = process.submit(time_prediction, bench.work / "model", files, regression).result()
    ours, report = sorted(runs, key=lambda run: run[0].train)[1]

    def beside(seconds: float | None, own: float) -> str:
        return f"{seconds:.3g} ({seconds / own:.1f}×)" if seconds else ""  # noqa: RUF001

    others = (plain.train, libsvm.train if libsvm else None, intel["train"])
    speeds = [f"{ours.train:.2f}", *(beside(seconds, ours.train) for seconds in others)]
    scores = (ours.score, plain.score, libsvm.score if libsvm else intel["score"])
    return (
        markdown_row(name, *speeds, f"{predict:.3g}", beside(intel["predict"], predict)),
        markdown_row(
            name,
            *(f"{report[key]:,}" for key in ("rows", "rows_kept")),
            *(f"{score:.4g}" for score in scores),
            f"{report['peak_memory_bytes'] / 1e6:.0f}",
        ),
    )


def main() -> None:
    bench, sets = bench_from_arguments(__doc__, USUAL_SETS)
    rows = []
    for name in sets:
        files = bench.files(name)
        print(name if files else f"Skipped: {name}, which {bench.data} lacks", file=sys.stderr)
        if files:
            rows.append(compare(bench, name, files))
    print_table("Data|Train, s|Squared loss|LIBSVM|Intel|Predict, s|Intel", (r[0] for r in rows))
    print_table("Data|Rows|Kept|Result|Squared loss|Hinge-loss SVM|Peak MB", (r[1] for r in rows))


if __name__ == "__main__":
    main()
