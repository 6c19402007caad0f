"""Makes benchmark sets as LIBSVM files: NAME.train and NAME.test in a folder."""

import argparse
import gzip
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from r_sets import RECIPES, make_r_set

HELD_OUT = 20_000
FASHION_PACKAGE = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Replaces the file only once it is whole, so an interrupted run leaves no short set."""
    unfinished = path.with_name(path.name + ".partial")
    with unfinished.open("w") as file:
        file.writelines(lines)
    unfinished.replace(path)


def read_idx(name: str, header_bytes: int) -> bytes:
    return gzip.decompress((FASHION_PACKAGE / name).read_bytes())[header_bytes:]


def make_fashion(folder: Path) -> None:
    """Fashion-MNIST (Zalando, MIT licence), from Debian's package, with pixels divided by 255."""
    shades = [f"{shade / 255:.4g}" for shade in range(256)]
    pixels = 28 * 28
    for part, prefix in (("train", "train"), ("test", "t10k")):
        images = read_idx(f"{prefix}-images-idx3-ubyte.gz", 16)
        labels = read_idx(f"{prefix}-labels-idx1-ubyte.gz", 8)
        rows = (images[start : start + pixels] for start in range(0, len(images), pixels))
        features = (
            "".join(f" {index}:{shades[shade]}" for index, shade in enumerate(row, 1) if shade)
            for row in rows
        )
        lines = (f"{label}{row}\n" for label, row in zip(labels, features, strict=True))
        write_lines(folder / f"fashion.{part}", lines)


def million_recipe(count: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Rows of 32 features, which a smooth function of 8 hidden ones labels."""
    random = np.random.default_rng(0)
    hidden = random.standard_normal((count, 8))
    mixing = random.standard_normal((8, 32))
    waves = random.standard_normal((8, 6))
    rows = np.tanh(hidden @ mixing / 3 + 0.1 * random.standard_normal((count, 32)))
    return rows, np.sign(np.sin(0.6 * hidden @ waves).sum(1) + 0.3 * random.standard_normal(count))


def make_million(folder: Path) -> None:
    training_rows = 2**20
    count = training_rows + HELD_OUT
    rows, labels = million_recipe(count)
    line = "%d" + "".join(f" {index}:%.6g" for index in range(1, 33)) + "\n"
    for part, chosen in (("train", range(training_rows)), ("test", range(training_rows, count))):
        write_lines(folder / f"million.{part}", (line % (labels[i], *rows[i]) for i in chosen))


MAKERS: dict[str, Callable[[Path], None]] = {"fashion": make_fashion, "million": make_million}
MAKERS |= {name: partial(make_r_set, name) for name in RECIPES}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=MAKERS)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    MAKERS[arguments.name](arguments.folder)


if __name__ == "__main__":
    main()
