"""Data frames for a model that was trained on a table. The library reads them as it reads CSV."""

import csv
import ctypes
import io

import numpy as np
from numpy.typing import ArrayLike

from ._context import Context, Handle, defaults
from ._library import HEADER_ABSENT, HEADER_PRESENT, ReaderOptions, library


class Table:
    """Columns are matched by name if they have names, and otherwise by their order."""

    def __init__(self, X: ArrayLike) -> None:
        cells = np.asarray(X, dtype=object)
        if cells.ndim != 2:
            raise ValueError(f"X must have rows and columns, and its shape is {cells.shape}")
        self.shape = cells.shape
        names = list(getattr(X, "columns", []))
        self._named = bool(names) and all(isinstance(name, str) for name in names)
        text = io.StringIO()
        writer = csv.writer(text, quoting=csv.QUOTE_ALL)
        if self._named:
            writer.writerow(["", *names])
        # Each row begins with its number, since one with only empty cells would be skipped.
        writer.writerows([number, *row] for number, row in enumerate(cells))
        self._bytes = text.getvalue().encode(errors="surrogateescape")

    def read(self, context: Context, model: Handle) -> Handle:
        options = defaults(ReaderOptions, "reader")
        options.schema = library.plssvm_model_schema(model)
        options.header = HEADER_PRESENT if self._named else HEADER_ABSENT
        options.ignored = None if self._named else b"1"
        options.label = b"none" if self._named else None
        arguments = self._bytes, len(self._bytes), ctypes.byref(options)
        reader = context.make("reader", "reader_open_bytes", *arguments)
        return context.make("dataset", "reader_next", reader)
