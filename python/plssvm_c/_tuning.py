"""The search for C and gamma."""

import ctypes
from dataclasses import dataclass
from typing import Generic

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone

from ._estimator import Estimator, Self
from ._library import TuningInfo
from ._model import Floats


@dataclass(frozen=True, kw_only=True, eq=False)
class Tuning(Generic[Self]):
    """An error is the mean squared one, or the share of rows that lose against any other class."""

    estimator: Self  # a copy with the best parameters, fitted
    params: dict[str, float]
    error: float
    at_limit: bool  # the best lies at the edge of the widest search

    # The errors are exact if all the rows were used, and the rank is 0.
    rows: int
    all_rows: int
    rank: int
    unexplained: float

    gammas: Floats
    costs: Floats
    errors: Floats  # a row for each gamma


def tune(
    estimator: Self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> Tuning[Self]:
    """Chooses C and gamma for an LSSVC or LSSVR by their leave-one-out error, as svm-tune does.

    A gamma that is a number is kept. The estimator itself is not changed.
    """
    if not isinstance(estimator, Estimator):
        raise TypeError(f"tune needs an LSSVC or an LSSVR, not a {type(estimator).__name__}")
    best = clone(estimator)
    handle = best._run(best._problem(X, y, sample_weight), "tuning", "tune")
    found = ctypes.cast(handle, ctypes.POINTER(TuningInfo)).contents
    params = {"C": found.cost} | ({"gamma": found.gamma} if found.gamma else {})
    shape = found.gamma_count, found.cost_count
    try:
        best.set_params(**params).fit(X, y, sample_weight)
    except (ArithmeticError, MemoryError) as error:
        raise type(error)(f"the search chose {params}, but with those: {error}") from None
    return Tuning(
        estimator=best,
        params=params,
        error=found.error,
        at_limit=found.at_limit,
        rows=found.rows,
        all_rows=found.all_rows,
        rank=found.rank,
        unexplained=found.unexplained,
        gammas=np.array(found.gammas[: shape[0]]),
        costs=np.array(found.costs[: shape[1]]),
        errors=np.ctypeslib.as_array(found.errors, shape).copy(),
    )
