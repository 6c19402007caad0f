"""Makes the benchmark sets that Debian's r-cran-mlbench and r-cran-ggplot2 hold."""

import io
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Table = NDArray[np.float64]


class Recipe(NamedTuple):
    package: str
    table: str
    training_rows: int
    label_column: int = -1
    label: Callable[[Table], Table] = np.asarray
    shuffled: bool = False
    binary: bool = False  # its features are factors of two levels, and are not scaled


RECIPES = {
    "pima": Recipe("mlbench", "PimaIndiansDiabetes", 512, -1, lambda level: 2 * level - 3, True),
    "dna": Recipe("mlbench", "DNA", 2000, binary=True),
    "letter": Recipe("mlbench", "LetterRecognition", 15_000, 0),
    "shuttle": Recipe("mlbench", "Shuttle", 43_500),
    "diamonds": Recipe("ggplot2", "diamonds", 43_152, 6, np.log, True),
}


def read_table(recipe: Recipe) -> Table:
    """A factor becomes the number of its level, from 1."""
    script = (
        f"data({recipe.table}, package='{recipe.package}');"
        f"write.table(data.matrix({recipe.table}), row.names=FALSE, col.names=FALSE)"
    )
    return np.loadtxt(io.BytesIO(subprocess.check_output(["Rscript", "-e", script])))


def spell(label: float, row: Table) -> str:
    entries = (f" {index}:{value:.6g}" for index, value in enumerate(row, 1) if value)
    return f"{label:.6g}{''.join(entries)}\n"


def make_r_set(name: str, folder: Path) -> None:
    """Does nothing without R. Features are scaled to [-1, 1] by their range in training."""
    if not shutil.which("Rscript"):
        return
    recipe = RECIPES[name]
    table = read_table(recipe)
    if recipe.shuffled:
        table = table[np.random.default_rng(0).permutation(len(table))]
    labels = recipe.label(table[:, recipe.label_column])
    rows = np.delete(table, recipe.label_column, axis=1)
    low, high = rows[: recipe.training_rows].min(0), rows[: recipe.training_rows].max(0)
    rows = rows - 1 if recipe.binary else -1 + 2 * (rows - low) / (high - low)
    lines = list(map(spell, labels, rows))
    (folder / f"{name}.train").write_text("".join(lines[: recipe.training_rows]))
    (folder / f"{name}.test").write_text("".join(lines[recipe.training_rows :]))
