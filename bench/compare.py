"""Times svm-train and svm-predict beside LIBSVM and scikit-learn-intelex, in one run.

Ours and LIBSVM's times are whole commands; Intel's are fit and predict alone. Our commands run
before, between and after the peers', and the median counts, so that a busy spell slows all alike.
"""

import argparse
import json
import lzma
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from make_sets import MAKERS


@dataclass(frozen=True)
class Case:
    flags: str
    libsvm: bool = True  # False where the peer would take hours
    intel: bool = True


CASES = {
    "a9a": Case("-g 0.05"),
    "diamonds": Case("-s 3 -g 1 -c 10"),
    "letter": Case("-g 2 -c 16"),
    "reuters-moneyfx": Case("-g 1 -c 10"),
    "fashion": Case("-g 0.01 -c 10", libsvm=False),
    "ijcnn1": Case("-g 2 -c 32"),
    "shuttle": Case("-g 8 -c 1000"),
    "million": Case("-g scale -c 1", libsvm=False, intel=False),
}
USUAL_SETS = [name for name in CASES if name != "million"]


@dataclass
class Timing:
    train: float
    predict: float
    score: float


def timed(*command: str | Path) -> tuple[float, str]:
    began = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return time.perf_counter() - began, output


def markdown_row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def print_table(heading: str, rows: Iterable[str]) -> None:
    columns = heading.split("|")
    print("", markdown_row(*columns), "|" + "---|" * len(columns), sep="\n")
    for row in rows:
        print(row, flush=True)


@dataclass
class Bench:
    programs: Path
    libsvm: Path
    data: Path
    work: Path
    simd: str = "auto"

    def files(self, name: str) -> list[Path]:
        """The training and test files, unpacked or made at first need; or none."""
        paths = [self.work / f"{name}.{part}" for part in ("train", "test")]
        for path in paths:
            packed = self.data / f"{path.name}.xz"
            if packed.exists():
                path.write_bytes(lzma.decompress(packed.read_bytes()))
        if name in MAKERS and not paths[1].exists():
            MAKERS[name](self.work)
        return paths if all(path.exists() for path in paths) else []

    def run_programs(self, folder: Path, flags: str, files: list[Path], *more: str) -> Timing:
        model, output = self.work / "model", self.work / "predictions"
        model.unlink(missing_ok=True)
        output.unlink(missing_ok=True)
        train, _ = timed(folder / "svm-train", "-q", *flags.split(), *more, files[0], model)
        backend = re.findall(r"--(?:backend|simd)=\w+", flags)
        predict, printed = timed(folder / "svm-predict", *backend, files[1], model, output)
        return Timing(train, predict, float(re.findall(r"= ([^ %]+)", printed)[0]))

    def run_ours(self, flags: str, files: list[Path]) -> tuple[Timing, dict[str, Any]]:
        report = self.work / "report.json"
        timing = self.run_programs(
            self.programs, f"{flags} --simd={self.simd}", files, "--report", str(report)
        )
        return timing, json.loads(report.read_text())

    def compare(self, case: Case, files: list[Path]) -> tuple[list[Timing | None], dict[str, Any]]:
        """Returns our timing, LIBSVM's and Intel's, and the report of our median run."""
        libsvm = intel = None
        runs = [self.run_ours(case.flags, files)]
        if case.libsvm:
            libsvm = self.run_programs(self.libsvm, case.flags, files, "-m", "8000")
        runs.append(self.run_ours(case.flags, files))
        if case.intel:
            peer = Path(__file__).with_name("intel_peer.py")
            intel = Timing(
                **json.loads(timed(sys.executable, peer, *case.flags.split(), *files)[1])
            )
        runs.append(self.run_ours(case.flags, files))
        ours, report = sorted(runs, key=lambda run: run[0].train)[1]
        predict = statistics.median(run[0].predict for run in runs)
        return [Timing(ours.train, predict, ours.score), libsvm, intel], report

    def print_small_figures(self) -> None:
        rows = []
        small = self.work / "small.train"
        lines = Path("data/digits.train").read_text().splitlines(keepends=True)
        small.write_text("".join(lines[:200]))
        command = (self.programs / "svm-train", "-q", str(small), "/dev/null")
        seconds = statistics.median(timed(*command)[0] for _ in range(21))
        rows.append(markdown_row("svm-train on 200 rows of digits", f"{1000 * seconds:.0f} ms"))
        if files := self.files("a9a"):
            timing, report = self.run_ours(CASES["a9a"].flags + " -m 100", files)
            peak = f"{report['peak_memory_bytes'] / 1e6:.0f} MB in {timing.train:.1f} s"
            rows.append(markdown_row("peak memory of a9a with `-m 100`", peak))
        rate = timed(self.programs / "read-rate", self.files("fashion")[0])[1].strip()
        rows.append(markdown_row("reading fashion", rate))
        print_table("Measure|Result", rows)


def speed_cells(timings: list[Timing | None], step: str) -> list[str]:
    ours = getattr(timings[0], step)
    peers = (getattr(timing, step) if timing else None for timing in timings[1:])
    return [f"{ours:.2f}", *(f"{peer:.2f} ({peer / ours:.1f}x)" if peer else "" for peer in peers)]


def solve_cells(report: dict[str, Any]) -> list[object]:
    return [
        *(report[key] for key in ("precision", "rank", "iterations")),
        f"{100 * report['stored_fraction']:.0f}%",
        *(f"{report['seconds'][key]:.2f}" for key in ("reading", "preconditioning", "solving")),
        *(f"{report['seconds'][key]:.2f}" for key in ("checking", "writing")),
        f"{report['peak_memory_bytes'] / 1e6:.0f}",
    ]


def bench_from_arguments(description: str, usual_sets: list[str]) -> tuple[Bench, list[str]]:
    parser = argparse.ArgumentParser(description=description)
    parser.set_defaults(sets=usual_sets)
    if usual_sets:
        parser.add_argument("sets", nargs="*", help=", ".join(CASES))
    parser.add_argument("--data", type=Path, default="../shared/data", help="NAME.train.xz, ...")
    parser.add_argument("--libsvm", type=Path, default="/usr/bin", help="LIBSVM's programs")
    parser.add_argument("--bin", type=Path, required=True, help="this project's programs")
    parser.add_argument("--simd", default="auto", help="avx2 limits our code and OpenBLAS to that")
    arguments = parser.parse_args()
    if arguments.simd == "avx2":
        os.environ["OPENBLAS_CORETYPE"] = "Haswell"
    if unknown := set(arguments.sets) - {*CASES, *usual_sets}:
        parser.error(f"there is no set named {', '.join(sorted(unknown))}")
    bench = Bench(
        arguments.bin, arguments.libsvm, arguments.data, Path("build/bench"), arguments.simd
    )
    bench.work.mkdir(parents=True, exist_ok=True)
    return bench, arguments.sets


def main() -> None:
    bench, sets = bench_from_arguments(__doc__, USUAL_SETS)
    speeds, scores, solves = [], [], []
    for name in sets:
        files = bench.files(name)
        print(name if files else f"Skipped: {name}, which {bench.data} lacks", file=sys.stderr)
        if not files:
            continue
        timings, report = bench.compare(CASES[name], files)
        cells = speed_cells(timings, "train") + speed_cells(timings, "predict")
        speeds.append(markdown_row(name, *cells))
        results = (f"{timing.score:.4g}" if timing else "" for timing in timings)
        scores.append(markdown_row(name, f"`{CASES[name].flags}`", *results))
        solves.append(markdown_row(name, *solve_cells(report)))
        print(speeds[-1], "on", report["device"], file=sys.stderr)
    print_table("Data|Train, s|LIBSVM|Intel|Predict, s|LIBSVM|Intel", speeds)
    print_table("Data|Flags|Accuracy in %, or squared error|LIBSVM|Intel", scores)
    print_table(
        "Data|Precision|Rank|Iterations|Stored|Read, s|Factor|Solve|Check|Write|Peak MB", solves
    )
    bench.print_small_figures()


if __name__ == "__main__":
    main()
