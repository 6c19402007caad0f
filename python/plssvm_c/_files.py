"""Data files."""

import bz2
import ctypes
import io
import os
import shutil
import tempfile
from collections.abc import Iterator
from typing import IO, Any, Literal

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray

from ._context import Context, FilePath, Handle, defaults, run, text_of
from ._library import ReaderOptions, library

Loaded = tuple[scipy.sparse.csr_matrix, NDArray[Any] | None]


def _labels_of(dataset: Handle, rows: int) -> NDArray[Any] | None:
    address = library.plssvm_dataset_labels(dataset)
    if not address:
        return None
    labels: NDArray[Any] = np.ctypeslib.as_array(address, (rows,)).copy()
    if library.plssvm_dataset_label_name(dataset, 0) is None:
        return labels
    names = (
        library.plssvm_dataset_label_name(dataset, code) for code in range(int(labels.max()) + 1)
    )
    return np.take(list(map(text_of, names)), labels.astype(int))


def _arrays_of(dataset: Handle, rows: int) -> Iterator[NDArray[Any]]:
    """Views of the data set's starts, indices and values, each of which keeps it alive."""
    addresses = [ctypes.c_void_p() for _ in range(3)]
    library.plssvm_dataset_view_csr(dataset, *map(ctypes.byref, addresses))
    count = library.plssvm_dataset_nonzeros(dataset)
    kinds = (ctypes.c_int64 * (rows + 1), ctypes.c_int32 * count, ctypes.c_double * count)
    for kind, address in zip(kinds, addresses, strict=True):
        memory = kind.from_address(address.value or 0)
        vars(memory)["owner"] = dataset
        yield np.ctypeslib.as_array(memory)


def _read(context: Context, path: FilePath, columns: int | None, zero_based: bool | str) -> Loaded:
    options = defaults(ReaderOptions, "reader")
    options.piece_rows = 2**62  # so a table gets no schema, which only a model could keep
    reader = context.read("reader", "reader_open", path, ctypes.byref(options))
    dataset = context.make("dataset", "reader_next", reader)
    rows = library.plssvm_dataset_rows(dataset)
    if zero_based == "auto":
        zero_based = library.plssvm_reader_met_index_zero(reader)
    first = 0 if zero_based else 1
    needed = max(library.plssvm_dataset_features(dataset) + 1 - first, 1)
    if columns is not None and columns < needed:
        raise ValueError(f"n_features is {columns}, and the file has {needed} features")
    if first > library.plssvm_dataset_first_index(dataset):
        raise ValueError(f"the indices of {os.fsdecode(path)} cannot be counted from 1")
    starts, indices, values = _arrays_of(dataset, rows)
    indices -= first  # the data set serves nothing else
    matrix = scipy.sparse.csr_matrix((values, indices, starts), shape=(rows, columns or needed))
    return matrix, _labels_of(dataset, rows)


def load_svmlight_file(
    f: FilePath | IO[bytes],
    *,
    n_features: int | None = None,
    dtype: DTypeLike = np.float64,
    zero_based: bool | Literal["auto"] = "auto",
) -> Loaded:
    """Reads a LIBSVM file, or a table of numbers, and returns its rows and labels.

    The arguments are those of scikit-learn's function. Column j is index j + 1; or index j if
    `zero_based`, which "auto" decides by whether any row has index 0. Labels are floats,
    or strings if they are words, or None if the rows have none.
    """
    if zero_based not in (True, False, "auto"):
        raise ValueError(f"zero_based must be True, False or 'auto', not {zero_based!r}")
    if isinstance(f, io.TextIOBase):
        raise TypeError("the file must be open in binary mode")

    def read(path: FilePath) -> Loaded:
        matrix, labels = run(lambda context: _read(context, path, n_features, zero_based))
        return matrix.astype(dtype, copy=False), labels

    def read_copy(source: IO[bytes], name: object) -> Loaded:
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(source, copy)
            copy.flush()
            try:
                return read(copy.name)
            except ValueError as error:
                raise ValueError(str(error).replace(copy.name, str(name))) from None

    if not isinstance(f, str | bytes | os.PathLike):
        return read_copy(f, getattr(f, "name", "the file"))
    if os.fsdecode(f).endswith(".bz2"):
        with bz2.open(f) as unpacked:
            return read_copy(unpacked, os.fsdecode(f))
    return read(f)
