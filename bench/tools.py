"""Runs the jobs that people move over from LIBSVM beside LIBSVM's own programs, in one run.

These are prediction with its models, scaling, and probabilities. Times are whole commands.
"""

import filecmp
import math
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from compare import CASES, Bench, bench_from_arguments, markdown_row, print_table, timed


def speed_row(job: str, seconds: list[float], same: bool) -> str:
    """`seconds` are ours, LIBSVM's, and ours twice more."""
    theirs = seconds.pop(1)
    ours = statistics.median(seconds)
    against = f"{theirs:.2f} ({theirs / ours:.1f}x)"
    return markdown_row(job, f"{ours:.2f}", against, "the same" if same else "DIFFERENT")


def side_by_side(bench: Bench, job: str, program: str, *arguments: str | Path) -> str:
    """The program writes to standard output, which goes to a file."""
    outputs = {bench.programs: bench.work / "ours", bench.libsvm: bench.work / "theirs"}
    seconds = []
    for folder in (bench.programs, bench.libsvm, bench.programs, bench.programs):
        outputs[folder].unlink(missing_ok=True)
        with outputs[folder].open("wb") as output:
            began = time.perf_counter()
            subprocess.run([folder / program, *arguments], check=True, stdout=output)
            seconds.append(time.perf_counter() - began)
    same = filecmp.cmp(outputs[bench.programs], outputs[bench.libsvm], shallow=False)
    return speed_row(job, seconds, same)


def speed_rows(bench: Bench) -> Iterator[str]:
    model = bench.work / "model"
    for name in ("a9a", "ijcnn1"):
        if files := bench.files(name):
            flags = CASES[name].flags.split()
            timed(bench.libsvm / "svm-train", "-q", "-m", "8000", *flags, files[0], model)
            job = f"`svm-predict` with LIBSVM's model of {name}"
            yield side_by_side(bench, job, "svm-predict", "-q", files[1], model, "/dev/stdout")
    yield side_by_side(bench, "`svm-scale` of fashion", "svm-scale", bench.files("fashion")[0])


def log_loss(bench: Bench, folder: Path, flags: str, files: list[Path]) -> float:
    model, output = bench.work / "model", bench.work / "predictions"
    timed(folder / "svm-train", "-q", "-b", "1", "-m", "8000", *flags.split(), files[0], model)
    timed(folder / "svm-predict", "-b", "1", files[1], model, output)
    heading, *lines = (line.split() for line in output.read_text().splitlines())
    labels = (str(int(line.split()[0])) for line in files[1].read_text().splitlines())
    return -statistics.fmean(
        math.log(float(line[heading.index(label)]))
        for line, label in zip(lines, labels, strict=True)
    )


def loss_rows(bench: Bench) -> Iterator[str]:
    for name, flags in (("dna", "-c 10"), ("a9a", CASES["a9a"].flags)):
        if files := bench.files(name):
            losses = (log_loss(bench, own, flags, files) for own in (bench.programs, bench.libsvm))
            yield markdown_row(name, f"`{flags}`", *(f"{loss:.4f}" for loss in losses))


def main() -> None:
    bench, _ = bench_from_arguments(__doc__, [])
    print_table("Job|Seconds|LIBSVM|Output", speed_rows(bench))
    print_table("Data|Flags|Log-loss with `-b 1`|LIBSVM", loss_rows(bench))


if __name__ == "__main__":
    main()
