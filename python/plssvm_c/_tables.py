"""Data frames for a model that was trained on a table. The library reads them as it reads CSV."""

import csv
import ctypes
import io
import re
from collections.abc import Iterable
from functools import partial
from itertools import accumulate, takewhile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._context import Context, Handle, defaults
from ._library import HEADER_ABSENT, HEADER_PRESENT, ReaderOptions, library


def _spell(cell: object) -> object:
    """A cell as the library cannot misread it, whichever decimal mark training had."""
    if isinstance(cell, (bool, np.bool_)):
        return int(cell)  # which also matches the categories TRUE and FALSE
    if not isinstance(cell, (float, np.floating)):
        return cell
    text = str(cell).removesuffix(".0")
    return text + "e0" if text[-4:-3] == "." else text  # 6.125 might be 6125


def _columns(schema: int) -> dict[str, bool]:
    """The names of a model's columns, and whether each gives features."""
    return {
        library.plssvm_schema_name(schema, column).decode(errors="surrogateescape"): (
            library.plssvm_schema_features(schema, column) > 0
        )
        for column in range(library.plssvm_schema_columns(schema))
    }


def _row_at(line: int, cells: NDArray[np.object_], names: list[str]) -> int:
    """The row that a line of the CSV text belongs to, where cells may hold line ends."""

    def lines(row: Iterable[object]) -> int:
        return 1 + sum(len(re.findall(r"\r\n?|\n", cell)) for cell in row if isinstance(cell, str))

    ends = accumulate(map(lines, cells), initial=lines(names) if names else 0)
    return sum(1 for _ in takewhile(lambda end: end < line, ends)) - 1


def _reword(cells: NDArray[np.object_], names: list[str], message: str) -> str:
    """The library speaks of the CSV text that it was given, and the caller knows only X."""
    place = re.match(r"the data in memory(?:: (line|row) (\d+)(?:, column '(\d+)')?)?", message)
    if place is None:
        return message
    unit, number, column = place.groups()
    words = "X"
    if unit is not None:
        row = _row_at(int(number), cells, names) if unit == "line" else int(number) - 1
        words += f": row {row}"
    if column is not None:
        words += f", column '{column}'" if names else f", column {int(column) - 2}"
    return words + message[place.end() :].replace("it has '(unnamed)', ", "it has ")


class Table:
    """Columns are matched by name if they have names, and otherwise by their order."""

    def __init__(self, X: ArrayLike) -> None:
        self._cells = np.asarray(X, dtype=object)
        self.shape = self._cells.shape
        if len(self.shape) != 2:
            raise ValueError(f"X must have rows and columns, and its shape is {self.shape}")
        self._names = list(getattr(X, "columns", []))

    def _match(self, columns: dict[str, bool]) -> tuple[list[str], list[bool]]:
        """The header, if there is to be one, and for each column whether the model may use it."""
        names = [str(name) for name in self._names]
        needed = {name for name, used in columns.items() if used}
        numbered = list(columns) == [str(number + 1) for number in range(len(columns))]
        # Numbers are names only if the model knows some of them.
        if needed.isdisjoint(names) and not all(isinstance(name, str) for name in self._names):
            names = []
        if names and not numbered and needed.issubset(names):
            return names, [name in needed for name in names]
        if not names and self.shape[1] == len(columns):
            return names, list(columns.values())
        return names, [True] * self.shape[1]

    def read(self, context: Context, model: Handle) -> Handle:
        options = defaults(ReaderOptions, "reader")
        options.schema = library.plssvm_model_schema(model)
        names, used = self._match(_columns(options.schema))
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_ALL)
        if names:
            writer.writerow(["", *names])
        # Each row begins with its number, so that it has a separator and a filled cell. Columns
        # that are not used stay empty, so that they cannot affect the choice of decimal mark.
        cells = np.where(used, self._cells, "")
        writer.writerows([number, *map(_spell, row)] for number, row in enumerate(cells))
        context.reword = partial(_reword, cells, names)
        data = text.getvalue().encode(errors="surrogateescape")
        options.header = HEADER_PRESENT if names else HEADER_ABSENT
        options.ignored = None if names else b"1"
        options.label = b"none" if names else None
        reader = context.make("reader", "reader_open_bytes", data, len(data), ctypes.byref(options))
        return context.make("dataset", "reader_next", reader)
