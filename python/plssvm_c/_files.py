"""Data files."""

import bz2
import ctypes
import gzip
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import IO, Any, Literal, cast

import numpy as np
import scipy.sparse
from numpy.typing import DTypeLike, NDArray

from ._checks import check_binary_file, check_whole
from ._context import Context, File, FilePath, Handle, defaults, run, text_of
from ._library import ReaderOptions, library
from ._lines import RowHeads, lines_of_part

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
    indices -= first  # in place, since nothing else uses the data set
    matrix = scipy.sparse.csr_matrix((values, indices, starts), shape=(rows, columns or needed))
    return matrix, _labels_of(dataset, rows)


@contextmanager
def _open(f: File | int) -> Iterator[tuple[IO[bytes], str]]:
    """The file's text, and its name for messages."""
    if not isinstance(f, int | str | bytes | os.PathLike):
        check_binary_file(f, "read")
        yield f, str(getattr(f, "name", "the file"))
        return
    name = "the file" if isinstance(f, int) else os.fsdecode(f)
    with open(f, "rb", closefd=not isinstance(f, int)) as file:
        is_gzip = file.peek(2).startswith(b"\x1f\x8b")
        unpack = gzip.open if is_gzip else bz2.open if name.endswith(".bz2") else nullcontext
        with unpack(file) as text:
            yield cast(IO[bytes], text), name


def _read_copy(copy: IO[bytes], name: str, columns: int | None, zero_based: bool | str) -> Loaded:
    copy.flush()
    copy.seek(0)
    if columns is not None and not any(line.partition(b"#")[0].strip() for line in copy):
        return scipy.sparse.csr_matrix((0, columns)), np.empty(0)  # a part may have no rows
    try:
        return run(lambda context: _read(context, copy.name, columns, zero_based))
    except ValueError as error:
        raise ValueError(str(error).replace(copy.name, name)) from None


def load_svmlight_file(
    f: File | int,
    *,
    n_features: int | None = None,
    dtype: DTypeLike = np.float64,
    multilabel: bool = False,
    zero_based: bool | Literal["auto"] = "auto",
    query_id: bool = False,
    offset: int = 0,
    length: int = -1,
) -> tuple[Any, ...]:
    """Reads a LIBSVM file, or a table of numbers, and returns its rows and labels.

    The arguments are those of scikit-learn's function. Labels are floats, or strings if they are
    words, or None if the rows have none.

    Parameters
    ----------
    f : a path, a file that is open in binary mode, or a file descriptor
    multilabel : bool
        Whether each row has a list of labels, such as 1,3, which becomes a sorted tuple.
    zero_based : bool or "auto"
        Column j is index j if this is true, and otherwise index j + 1. "auto" is true if any row
        has index 0; and for a part of a file, which cannot tell, it always is.
    query_id : bool
        Whether to return each row's qid too. That array is empty if the file has none.
    offset, length : int
        Read only the lines that begin after byte `offset`, or from the start if that is 0, and
        no later than `length` bytes on, if that is positive. This needs `n_features`.
    """
    if zero_based not in (True, False, "auto"):
        raise ValueError(f"zero_based must be True, False or 'auto', not {zero_based!r}")
    offset = check_whole(offset, "offset", 0, 2**63 - 1)
    length = check_whole(length, "length", -1, 2**63 - 1)
    is_part = offset > 0 or length > 0
    if is_part and n_features is None:
        raise ValueError("n_features is required with offset or length: a part may lack columns")
    if is_part and zero_based == "auto":
        zero_based = True
    by_lines = is_part or multilabel or query_id
    if isinstance(f, str | bytes | os.PathLike) and not (
        by_lines or os.fsdecode(f).endswith(".bz2")
    ):
        matrix, labels = run(lambda context: _read(context, f, n_features, zero_based))
        return matrix.astype(dtype, copy=False), labels

    with _open(f) as (source, name), tempfile.NamedTemporaryFile() as copy:
        name = f"{name} after byte {offset}" if offset > 0 else name
        heads = RowHeads(name, multilabel, query_id)
        if by_lines:
            lines = lines_of_part(source, offset, length)
            copy.writelines(heads.take(lines) if multilabel or query_id else lines)
        else:
            shutil.copyfileobj(source, copy)
        matrix, labels = _read_copy(copy, name, n_features, zero_based)
    loaded = matrix.astype(dtype, copy=False), heads.labels if multilabel else labels
    return (*loaded, heads.query_ids(matrix.shape[0])) if query_id else loaded
