"""Times nn-train's epochs on Fashion-MNIST beside eager PyTorch, in one run.

Both train the same network with Adam, in float, on all 60,000 rows, shuffled and kept on the
device. Runs alternate. Each drops its first epoch, and the median of all the others counts.
"""

import argparse
import re
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from compare import Bench, markdown_row, print_table, timed
from make_sets import read_idx

SIDE, CLASSES = 28, 10
ROUNDS, EPOCHS = 2, 3


def dense() -> torch.nn.Module:
    return torch.nn.Sequential(
        torch.nn.Linear(SIDE * SIDE, 256), torch.nn.ReLU(), torch.nn.Linear(256, CLASSES)
    )


class LastOfLstm(torch.nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.lstm = torch.nn.LSTM(SIDE, 128, batch_first=True)
        self.output = torch.nn.Linear(128, CLASSES)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.output(self.lstm(rows.view(-1, SIDE, SIDE))[0][:, -1])


NETWORKS: dict[str, Callable[[], torch.nn.Module]] = {
    "dense:256,relu": dense,
    "lstm:128 --steps 28": LastOfLstm,
}


class Peer:
    def __init__(self, device: str) -> None:
        pixels = np.frombuffer(read_idx("train-images-idx3-ubyte.gz", 16), np.uint8)
        labels = np.frombuffer(read_idx("train-labels-idx1-ubyte.gz", 8), np.uint8)
        self.rows = torch.tensor(pixels, device=device).view(-1, SIDE * SIDE) / 255
        self.labels = torch.tensor(labels, device=device).long()
        self.device = device

    def epochs(self, layers: str, batch: int, fused: bool) -> Iterator[float]:
        network = NETWORKS[layers]().to(self.device)
        optimizer = torch.optim.Adam(network.parameters(), fused=fused or None)
        for epoch in range(EPOCHS):
            began = time.perf_counter()
            for chosen in torch.randperm(len(self.rows), device=self.device).split(batch):
                optimizer.zero_grad()
                outputs = network(self.rows[chosen])
                loss = torch.nn.functional.cross_entropy(outputs, self.labels[chosen])
                loss.backward()
                optimizer.step()
            loss.item()  # waits for the device
            if epoch > 0:
                yield time.perf_counter() - began


def our_epochs(bench: Bench, flags: str) -> list[float]:
    options = f"{flags} --validation 0 --epochs {EPOCHS}".split()
    printed = timed(bench.programs / "nn-train", *options, bench.files("fashion")[0], "/dev/null")
    ends = map(float, re.findall(r"^Epoch .*, (\S+) s$", printed[1], re.MULTILINE))
    return [later - earlier for earlier, later in pairwise(ends)]


def speed_rows(bench: Bench, backend: str) -> Iterator[str]:
    torch.set_flush_denormal(True)  # as ours does; Adam's averages would slow PyTorch down
    peer = Peer("cpu" if backend == "openmp" else "cuda")
    for layers in NETWORKS:
        for batch in (32, 128):
            seconds: list[list[float]] = [[], [], []]
            for _ in range(ROUNDS):
                flags = f"--layers {layers} --batch {batch} --backend {backend}"
                seconds[0] += our_epochs(bench, flags)
                seconds[1] += peer.epochs(layers, batch, fused=False)
                seconds[2] += peer.epochs(layers, batch, fused=True)
            ours, *theirs = map(statistics.median, seconds)
            against = (f"{own:.3f} ({own / ours:.1f}x)" for own in theirs)
            yield markdown_row(f"`{layers}`", batch, f"{ours:.3f}", *against)


def accuracy_rows(bench: Bench, backend: str) -> Iterator[str]:
    train, test = bench.files("fashion")
    network = bench.work / "network"
    for layers in NETWORKS:
        flags = f"--layers {layers} --backend {backend}".split()
        seconds, printed = timed(bench.programs / "nn-train", *flags, train, network)
        score = timed(bench.programs / "nn-predict", test, network, "/dev/null")[1]
        kept = re.findall(r"epoch (\d+ of \d+) kept", printed)[0]
        yield markdown_row(f"`{layers}`", kept, f"{seconds:.1f}", score.split()[2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="this project's programs")
    parser.add_argument("--backend", choices=("cuda", "hip", "openmp"), default="openmp")
    arguments = parser.parse_args()
    bench = Bench(arguments.bin, Path(), Path(), Path("build/bench"))
    bench.work.mkdir(parents=True, exist_ok=True)
    heading = f"Layers|Batch|Seconds an epoch|PyTorch {torch.__version__}|With its fused Adam"
    print_table(heading, speed_rows(bench, arguments.backend))
    print_table("Layers|Epoch kept|Seconds|Test accuracy", accuracy_rows(bench, arguments.backend))


if __name__ == "__main__":
    main()
