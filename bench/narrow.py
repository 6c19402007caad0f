"""Times a narrow kernel on points in a plane, whose density stays the same as they grow."""

import json
from pathlib import Path

import numpy as np
from compare import bench_from_arguments, markdown_row, print_table, timed

FLAGS = "-s 3 -g 3000 -c 100"
POINTS_PER_SQUARE = 5000
TEST_SHARE = 10


def write_points(folder: Path, count: int) -> list[Path]:
    """A wavy surface with noise. Returns the training file and the test file."""
    random = np.random.default_rng(0)
    paths = [folder / f"plane-{count}.{part}" for part in ("train", "test")]
    for path, rows in zip(paths, (count, count // TEST_SHARE), strict=True):
        x, y = random.uniform(0, np.sqrt(count / POINTS_PER_SQUARE), (2, rows))
        heights = np.sin(25 * x) * np.cos(19 * y) + 0.1 * random.normal(size=rows)
        np.savetxt(path, np.c_[heights, x, y], fmt="%.6g 1:%.8g 2:%.8g")
    return paths


def main() -> None:
    bench, _ = bench_from_arguments(__doc__, [])
    rows = []
    for count in (20_000, 200_000, 1_000_000):
        files = write_points(bench.work, count)
        runs = sorted(
            (bench.run_ours(FLAGS, files) for _ in range(3)), key=lambda run: run[0].train
        )
        timing, report = runs[1]
        # GNU time starts it afresh, so its peak is not that of this process.
        flags = [*FLAGS.split(), "-q", "--report", "-"]
        output = timed(
            "time", "-o", "/dev/null", bench.programs / "svm-train", *flags, files[0], "/dev/null"
        )[1]
        peak = json.loads(output)["peak_memory_bytes"]
        cells = (
            f"{timing.train:.2f}",
            report["iterations"],
            f"{peak / 1e6:.0f}",
            f"{timing.predict:.2f}",
        )
        rows.append(markdown_row(f"{count:,}", *cells, f"{timing.score:.3g}"))
    print_table("Rows|Train, s|Iterations|Peak MB|Predict a tenth as many, s|Squared error", rows)


if __name__ == "__main__":
    main()
