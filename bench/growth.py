"""Times jobs at a usual size and with ten times the rows, columns, classes and so on.

Times are whole commands, the least of three, and memory is the peak resident size.
"""

import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from compare import Bench, bench_from_arguments, markdown_row, print_table
from make_sets import write_lines
from numpy.typing import NDArray


class Shape(NamedTuple):
    rows: int = 8000
    features: int = 32
    classes: int = 4
    test_rows: int = 50_000
    categories: int = 0  # of one more column, which makes the file a table
    targets: int = 0  # of a regression, likewise


# The command, its usual shape, what grows, and how many times the work that is.
JOBS = (
    ("svm-train -g scale", Shape(), "rows", 100),
    ("svm-train -g scale", Shape(), "features", 10),
    ("svm-train -g scale", Shape(), "classes", 13),
    ("svm-train -t 0", Shape(rows=50_000), "rows", 10),
    ("svm-train -t 0", Shape(), "features", 100),
    ("svm-train -g scale --landmarks 256", Shape(rows=50_000), "rows", 10),
    ("svm-train --label y0", Shape(categories=50), "categories", 1),
    ("svm-train -s 3 --label TARGETS", Shape(targets=4), "targets", 10),
    ("svm-predict", Shape(), "test_rows", 10),
    ("svm-predict", Shape(), "classes", 13),
    ("nn-train --layers dense:64,relu --epochs 2", Shape(rows=50_000), "rows", 10),
    ("nn-train --steps auto --layers conv:32:3,max --epochs 2", Shape(), "features", 10),
)


def table_lines(shape: Shape, rows: NDArray[np.float64], labels: NDArray[Any]) -> Iterator[str]:
    names = [f"y{i}" for i in range(shape.targets or 1)] + [f"x{i}" for i in range(shape.features)]
    yield ",".join(names + ["kind"] * bool(shape.categories)) + "\n"
    for number, cells in enumerate(np.column_stack([labels, rows])):
        kind = f",kind{number % shape.categories}" if shape.categories else ""
        yield ",".join(f"{cell:.4g}" for cell in cells) + kind + "\n"


def make_file(bench: Bench, shape: Shape, count: int) -> Path:
    """Rows that depend on eight hidden values, and classes that are the cells of those."""
    path = bench.work / f"growth-{count}-{'-'.join(map(str, shape[1:3] + shape[4:]))}"
    if not path.exists():
        random = np.random.default_rng(0)
        mixing = random.standard_normal((8, shape.features))
        centres = random.standard_normal((8, shape.classes))
        hidden = random.standard_normal((count, 8))
        labels = (hidden @ (centres / np.linalg.norm(centres, axis=0))).argmax(1)
        line = "%d" + "".join(f" {i + 1}:%.4f" for i in range(shape.features)) + "\n"
        rows = np.tanh(hidden @ mixing / 3)
        if shape.categories or shape.targets:
            targets = np.sin(hidden @ random.standard_normal((8, shape.targets)) / 3)
            write_lines(path, table_lines(shape, rows, targets if shape.targets else labels))
        else:
            write_lines(path, (line % (labels[i], *rows[i]) for i in range(count)))
    return path


def cost_of(bench: Bench, command: str, *files: Path | str) -> tuple[float, float]:
    """Seconds, and megabytes. A child of this process would start with this one's peak."""
    program, *flags = command.split()
    began = time.perf_counter()
    words = ("/usr/bin/time", "-f", "%M", bench.programs / program, "-q", *flags, *files)
    printed = subprocess.run(words, check=True, stderr=subprocess.PIPE, text=True).stderr
    return time.perf_counter() - began, int(printed.split()[-1]) * 1024 / 1e6


def measure(bench: Bench, command: str, shape: Shape) -> tuple[float, float]:
    files = [make_file(bench, shape, shape.rows)]
    command = command.replace("TARGETS", ",".join(f"y{i}" for i in range(shape.targets)))
    if command == "svm-predict":
        cost_of(bench, "svm-train -g scale", files[0], bench.work / "model")
        files = [make_file(bench, shape, shape.test_rows), bench.work / "model"]
    return min(cost_of(bench, command, *files, "/dev/null") for _ in range(3))


def rows_of(bench: Bench) -> Iterator[str]:
    for command, usual, grown, work in JOBS:
        count = getattr(usual, grown)
        shapes = (usual, usual._replace(**{grown: 10 * count}))
        costs = zip(*(measure(bench, command, shape) for shape in shapes), strict=True)
        cells = (f"{small:.3g} to {large:.3g} ({large / small:.1f}x)" for small, large in costs)
        yield markdown_row(f"`{command}`", f"{count} {grown.replace('_', ' ')}", f"{work}x", *cells)


def main() -> None:
    bench, _ = bench_from_arguments(__doc__, [])
    print_table("Command|Ten times|Work|Seconds|MB", rows_of(bench))


if __name__ == "__main__":
    main()
