"""Kernels that are Python functions. The library gets their matrices, as precomputed kernels."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike

from ._model import Floats

Function = Callable[[Any, Any], ArrayLike]
Kernel = str | Function


def _count(rows: Any) -> int:  # noqa: ANN401
    return int(rows.shape[0]) if hasattr(rows, "shape") else len(rows)


class KernelFunction:
    """A function with the training rows, which are of any kind that it takes."""

    def __init__(self, function: Function, rows: ArrayLike) -> None:
        self._function = function
        # A shallow copy of a sparse matrix would share its arrays.
        self._rows = copy.deepcopy(rows) if scipy.sparse.issparse(rows) else copy.copy(rows)
        self.count = _count(rows)

    def matrix(self, rows: ArrayLike) -> Floats:
        """Has a column for each training row."""
        given: Any = self._function(rows, self._rows)
        matrix = np.asarray(given.toarray() if scipy.sparse.issparse(given) else given, np.float64)
        shape = _count(rows), self.count
        if matrix.shape != shape:
            raise ValueError(
                f"the kernel function must return a matrix of the shape {shape}, not {matrix.shape}"
            )
        if not np.isfinite(matrix).all():
            row, column = np.argwhere(~np.isfinite(matrix))[0]
            raise ValueError(
                f"the kernel function returned {matrix[row, column]} at row {row}, column {column}"
            )
        return matrix
