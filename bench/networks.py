"""Times nn-train's epochs on Fashion-MNIST and TREC beside eager PyTorch, in one run.

Both train the same network with Adam, in float, on all the rows, shuffled and kept on the device.
Runs alternate. Each drops its first epoch, and the median of all the others counts.
"""

import argparse
import re
import statistics
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from compare import Bench, markdown_row, print_table, timed
from make_sets import read_idx
from torch import nn

SIDE, CLASSES = 28, 10
ROUNDS, EPOCHS = 2, 3
Examples = tuple[torch.Tensor, torch.Tensor]


def dense() -> nn.Module:
    return nn.Sequential(nn.Linear(SIDE * SIDE, 256), nn.ReLU(), nn.Linear(256, CLASSES))


class LastOfLstm(nn.Module):  # type: ignore[misc, unused-ignore]
    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(SIDE, 128, batch_first=True)
        self.output = nn.Linear(128, CLASSES)

    def forward(self, rows: torch.Tensor) -> torch.Tensor:
        return self.output(self.lstm(rows.view(-1, SIDE, SIDE))[0][:, -1])


def two_convolutions() -> nn.Module:
    """With its channels last, which is PyTorch's faster layout here."""
    return nn.Sequential(
        nn.Unflatten(1, (1, SIDE, SIDE)),
        *(nn.Conv2d(1, 32, 3), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Conv2d(32, 64, 3), nn.MaxPool2d(2), nn.ReLU()),
        *(nn.Flatten(), nn.Dropout(0.25), nn.Linear(5 * 5 * 64, 128), nn.ReLU()),
        *(nn.Dropout(0.25), nn.Linear(128, CLASSES)),
    ).to(memory_format=torch.channels_last)


class WordConvolution(nn.Module):  # type: ignore[misc, unused-ignore]
    """Each batch is cut to its longest question. Its padding is not masked, which saves time."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding = nn.Embedding(3480, 64)
        self.filters = nn.Conv1d(64, 128, 3)
        self.output = nn.Sequential(nn.Dropout(0.5), nn.Linear(128, 6))

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        vectors = self.embedding(words[:, : int(words.count_nonzero(1).max())])
        return self.output(self.filters(vectors.mT).relu().amax(2))


class Network(NamedTuple):
    data: str
    flags: str
    peer: Callable[[], nn.Module]
    batches: tuple[int, ...] = (32, 128)
    features: str = ""  # the layer that an LS-SVM is then trained on


NETWORKS = {
    "dense": Network("fashion", "--layers dense:256,relu", dense, features="2"),
    "lstm": Network("fashion", "--steps 28 --layers lstm:128", LastOfLstm),
    "images": Network(
        "fashion",
        "--shape 28x28 --layers conv:32:3,maxpool:2,relu,conv:64:3,maxpool:2,relu,"
        "dropout:0.25,dense:128,relu,dropout:0.25",
        two_convolutions,
        (32,),
        features="9",
    ),
    "words": Network(
        "trec",
        "--steps auto --layers embedding:3480:64,conv:128:3,relu,max,dropout:0.5",
        WordConvolution,
        (32,),
    ),
}


def read_examples(bench: Bench, name: str) -> Examples:
    if name == "fashion":
        pixels = np.frombuffer(read_idx("train-images-idx3-ubyte.gz", 16), np.uint8)
        labels = np.frombuffer(read_idx("train-labels-idx1-ubyte.gz", 8), np.uint8)
        return torch.tensor(pixels).view(-1, SIDE * SIDE) / 255, torch.tensor(labels).long()
    lines = [line.split() for line in bench.files(name)[0].read_text().splitlines()]
    words = [torch.tensor([int(pair.split(":")[1]) for pair in line[1:]]) for line in lines]
    classes = np.unique([line[0] for line in lines], return_inverse=True)[1]
    return nn.utils.rnn.pad_sequence(words, batch_first=True), torch.tensor(classes)


def peer_epochs(network: Network, examples: Examples, batch: int, fused: bool) -> Iterator[float]:
    rows, labels = examples
    module = network.peer().to(rows.device)
    optimizer = torch.optim.Adam(module.parameters(), fused=fused or None)
    for epoch in range(EPOCHS):
        began = time.perf_counter()
        for chosen in torch.randperm(len(rows), device=rows.device).split(batch):
            optimizer.zero_grad()
            loss = nn.functional.cross_entropy(module(rows[chosen]), labels[chosen])
            loss.backward()
            optimizer.step()
        loss.item()  # waits for the device
        if epoch > 0:
            yield time.perf_counter() - began


def our_epochs(bench: Bench, network: Network, flags: str) -> list[float]:
    options = f"{network.flags} {flags} --validation 0 --epochs {EPOCHS}".split()
    data = bench.files(network.data)[0]
    printed = timed(bench.programs / "nn-train", *options, data, "/dev/null")[1]
    ends = map(float, re.findall(r"^Epoch .*, (\S+) s$", printed, re.MULTILINE))
    return [later - earlier for earlier, later in pairwise(ends)]


def speed_rows(bench: Bench, names: list[str], backend: str) -> Iterator[str]:
    torch.set_flush_denormal(True)  # as ours does; Adam's averages would slow PyTorch down
    device = "cpu" if backend == "openmp" else "cuda"
    for name in names:
        network = NETWORKS[name]
        rows, labels = (part.to(device) for part in read_examples(bench, network.data))
        for batch in network.batches:
            seconds: list[list[float]] = [[], [], []]
            for _ in range(ROUNDS):
                seconds[0] += our_epochs(bench, network, f"--batch {batch} --backend {backend}")
                seconds[1] += peer_epochs(network, (rows, labels), batch, fused=False)
                seconds[2] += peer_epochs(network, (rows, labels), batch, fused=True)
            ours, *theirs = map(statistics.median, seconds)
            against = (f"{own:.3f} ({own / ours:.1f}x)" for own in theirs)
            yield markdown_row(name, batch, f"{ours:.3f}", *against)


def with_svm(bench: Bench, network: Network, saved: Path) -> str:
    features = [bench.work / f"features.{part}" for part in ("train", "test")]
    for rows, output in zip(bench.files(network.data), features, strict=True):
        flags = "--force", "--features", network.features
        timed(bench.programs / "nn-predict", *flags, rows, saved, output)
    return f"{bench.run_ours('-g scale -c 10', features)[0].score:.2f}%"


def accuracy_rows(bench: Bench, names: list[str], backend: str) -> Iterator[str]:
    saved = bench.work / "network"
    for name in names:
        network = NETWORKS[name]
        train, test = bench.files(network.data)
        flags = f"{network.flags} --backend {backend}".split()
        seconds, printed = timed(bench.programs / "nn-train", *flags, train, saved)
        score = timed(bench.programs / "nn-predict", test, saved, "/dev/null")[1].split()[2]
        kept = re.findall(r"epoch (\d+ of \d+) kept", printed)[0]
        svm = with_svm(bench, network, saved) if network.features else ""
        yield markdown_row(name, kept, f"{seconds:.1f}", score, svm)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", type=Path, required=True, help="this project's programs")
    parser.add_argument("--backend", choices=("cuda", "hip", "openmp"), default="openmp")
    parser.add_argument("--data", type=Path, default="../shared/data", help="trec.train.xz, ...")
    parser.add_argument("names", nargs="*", help=", ".join(NETWORKS))
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NETWORKS):
        parser.error(f"there is no network named {', '.join(sorted(unknown))}")
    bench = Bench(arguments.bin, Path(), arguments.data, Path("build/bench"))
    bench.work.mkdir(parents=True, exist_ok=True)
    names = [name for name in arguments.names or NETWORKS if bench.files(NETWORKS[name].data)]
    heading = f"Network|Batch|Seconds an epoch|PyTorch {torch.__version__}|With its fused Adam"
    print_table(heading, speed_rows(bench, names, arguments.backend))
    heading = "Network|Epoch kept|Seconds|Test accuracy|With an LS-SVM as the last layer"
    print_table(heading, accuracy_rows(bench, names, arguments.backend))


if __name__ == "__main__":
    main()
