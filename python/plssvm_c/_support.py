"""A model's support vectors and their coefficients, in the model's own order of the classes."""

import ctypes
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ._context import Place
from ._library import MULTILABEL, ONE_VS_ONE, library
from ._model import Floats, Model, Rows
from ._problem import Problem

Integers = NDArray[np.intp]

# Relative: about a score's error in double, and what that may do to the coefficients.
_SCORE_ROUNDING = 1e-15
_MOST_ROUNDING = 1e-3


def _view(model: Model, name: str, count: int) -> tuple[Any, list[ctypes.c_void_p]]:
    """Calls plssvm_model_view_<name>. Returns its result, and the `count` pointers that it sets."""
    addresses = [ctypes.c_void_p() for _ in range(count)]
    function = getattr(library, f"plssvm_model_view_{name}")
    return function(model.handle, *map(ctypes.byref, addresses)), addresses


def _copy(address: ctypes.c_void_p, kind: Any, count: int) -> NDArray[Any]:  # noqa: ANN401
    if count == 0 or address.value is None:
        return np.empty(0, kind)
    return np.array((kind * count).from_address(address.value))


def pair_index(classes: int, one: Integers, other: Integers) -> Integers:
    """Where the score of two classes stands among a model's scores."""
    first, second = np.minimum(one, other), np.maximum(one, other)
    index: Integers = first * (2 * classes - first - 1) // 2 + second - first - 1
    return index


def sigmoids_of(model: Model) -> tuple[Floats, Floats]:
    """The slopes and the offsets, which are empty without probabilities."""
    slopes, offsets = _view(model, "sigmoids", 2)[1]
    count = model.info.scores
    return _copy(slopes, ctypes.c_double, count), _copy(offsets, ctypes.c_double, count)


def training_rows_of(model: Model) -> NDArray[np.int32]:
    """The numbers of the rows that a model which was just trained is made of."""
    count, (rows, _) = _view(model, "support", 2)
    return _copy(rows, ctypes.c_int64, count).astype(np.int32)


def groups_of(model: Model) -> Integers:
    """The class of each of the model's vectors, or 0 if it has no classes."""
    classes = range(model.info.classes)
    counts = [library.plssvm_model_class_vectors(model.handle, index) for index in classes]
    return np.repeat(classes or [0], counts or [model.info.vectors])


def vectors_of(model: Model) -> scipy.sparse.csr_matrix:
    count = model.info.vectors
    addresses = _view(model, "vectors", 3)[1]
    starts = _copy(addresses[0], ctypes.c_int64, count + 1) if count else np.zeros(1, np.int64)
    indices = _copy(addresses[1], ctypes.c_int32, starts[-1])
    values = _copy(addresses[2], ctypes.c_double, starts[-1])
    if (indices == 0).any():
        raise AttributeError("the model's vectors have the index 0, for which there is no column")
    columns = max(model.features, indices.max(initial=0))
    return scipy.sparse.csr_matrix((values, indices - 1, starts), shape=(count, columns))


def _stored_coefficients(model: Model) -> tuple[ctypes.c_void_p, int]:
    """Their address, and how many each vector has."""
    address, width = ctypes.c_void_p(), ctypes.c_int64()
    library.plssvm_model_view_coefficients(model.handle, ctypes.byref(address), ctypes.byref(width))
    return address, width.value


class Support(NamedTuple):
    groups: Integers  # the class of each vector, or 0
    coefficients: Floats  # a row for each vector, as in model.h

    @classmethod
    def of(cls, model: Model) -> "Support":
        address, width = _stored_coefficients(model)
        count = model.info.vectors
        values = _copy(address, ctypes.c_double, count * width)
        return cls(groups_of(model), values.reshape(count, width))

    def pairs(self) -> tuple[Integers, Integers]:
        """For each coefficient of a one-vs-one model, its vector's class and the other one."""
        own, columns = self.groups[:, None], np.arange(self.coefficients.shape[1])
        return own, columns + (columns >= own)


class KeptRows:
    """A copy of the support as `fit` was given it, for a model that holds only its sum, or holds it
    scaled. A pickle has None in its place, so that a linear model's stays small."""

    def __init__(self, model: Model, problem: Problem, numbers: NDArray[np.int32]) -> None:
        self._model = model
        self.numbers = numbers
        self.rows: Rows = problem.rows[numbers]
        self._labels = np.asarray(problem.labels)[numbers]
        self._costs = problem.costs(numbers)

    def __reduce__(self) -> tuple[type[None], tuple[()]]:
        return type(None), ()

    def __deepcopy__(self, memo: object) -> "KeptRows":
        return self

    def groups(self) -> Integers:
        if self._model.info.classes == 0:
            return np.zeros(len(self.numbers), np.intp)
        return np.searchsorted(self._model.labels, self._labels)

    def support(self, place: Place) -> Support:
        model = self._model
        count, (_, address) = _view(model, "support", 2)
        shape = count, _stored_coefficients(model)[1]
        support = Support(self.groups(), np.empty(shape))
        if address.value is not None:
            values = _copy(address, ctypes.c_double, count * shape[1])
            return support._replace(coefficients=values.reshape(shape))
        # With the squared loss, a coefficient is its row's cost times its error.
        scores = model.compute("scores", self.rows, place, "double")
        if model.info.scheme == ONE_VS_ONE:
            own, others = support.pairs()
            scores = np.take_along_axis(scores, pair_index(model.info.classes, own, others), axis=1)
            targets = np.where(own < others, 1.0, -1.0)
        elif model.info.task == MULTILABEL:
            targets = np.where(self._labels > 0, 1.0, -1.0)
        else:
            targets = self._labels.reshape(shape)
        coefficients = self._costs[:, None] * (targets - scores)
        rounding = _SCORE_ROUNDING * self._costs.max() * np.abs(targets).max()
        if rounding > _MOST_ROUNDING * max(np.abs(coefficients).max(), np.abs(targets).max()):
            raise AttributeError("at so large a C, a linear model's dual_coef_ is lost to rounding")
        return support._replace(coefficients=coefficients)
