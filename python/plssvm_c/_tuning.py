"""What is found by holding rows out: the best parameters, and each row's residual."""

import ctypes
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ._checks import check_choice
from ._context import Context, address_of, defaults, run
from ._estimator import Estimator
from ._library import KERNELS, METRICS, FeatureScale, TuneOptions, TuningInfo
from ._model import Floats
from ._problem import Groups

Tuned = TypeVar("Tuned", bound=Estimator | Pipeline)


@dataclass(frozen=True, kw_only=True, eq=False)
class Tuning(Generic[Tuned]):
    """An error is the mean squared or absolute one, or else 1 less the score."""

    estimator: Tuned  # a copy with the best parameters, fitted
    params: dict[str, Any]
    error: float
    at_limit: bool  # the best lies at the edge of the widest search
    importances: Floats | None = None  # after a thorough search, each feature's share

    # The errors are exact if all the rows were used, and the rank and the folds are 0.
    rows: int
    all_rows: int
    rank: int
    unexplained: float
    folds: int = 0  # of the real trainings that confirmed the choice
    groups: int = 0  # that were held out together; 0 in a pickle that does not say

    gammas: Floats
    costs: Floats
    errors: Floats  # a row for each gamma


def _last_step(
    model: Estimator | Pipeline, X: ArrayLike, y: ArrayLike
) -> tuple[str, Estimator, ArrayLike]:
    """Fits a pipeline's earlier steps. Returns the last one's prefix, itself, and its rows."""
    if isinstance(model, Estimator):
        return "", model, X
    if not isinstance(model, Pipeline):
        raise TypeError(
            f"an LSSVC, an LSSVR or a pipeline that ends in one is needed, "
            f"not a {type(model).__name__}"
        )
    if len(model) > 1:
        earlier = model[:-1]
        X = earlier.fit_transform(X, y)
        model.steps[:-1] = earlier.steps  # which are copies, if the pipeline has a memory
    name, last = model.steps[-1]
    prefix, estimator, rows = _last_step(last, X, y)
    return f"{name}__{prefix}", estimator, rows


def _by_column(entries: list[FeatureScale], columns: int, otherwise: float) -> Floats:
    values = np.full(columns, otherwise)
    values[[entry.index - 1 for entry in entries]] = [entry.scale for entry in entries]
    return values


def _chosen(found: TuningInfo, estimator: Estimator) -> dict[str, Any]:
    params: dict[str, Any] = {"C": found.cost} | ({"gamma": found.gamma} if found.gamma else {})
    if found.kernel != KERNELS[estimator._kernel_name()]:
        params["kernel"] = list(KERNELS)[found.kernel]
    if found.feature_scale_count:
        entries = found.feature_scales[: found.feature_scale_count]
        params["feature_scales"] = _by_column(entries, estimator.n_features_in_, 1.0)
    return params


def tune(
    estimator: Tuned,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    scoring: str | None = None,
    groups: Groups = None,
    ordered: bool = False,
    thorough: bool = False,
) -> Tuning[Tuned]:
    """Chooses C and gamma for an LSSVC or LSSVR by their leave-one-out error, as svm-tune does.

    A gamma that is a number is kept. The estimator itself is not changed. It may be the last step
    of a pipeline, whose other steps are fitted once, to all the rows.

    Parameters
    ----------
    scoring : {"accuracy", "balanced_accuracy", "roc_auc", "roc_auc_ovo", \
            "neg_mean_squared_error", "neg_mean_absolute_error"} or None
    groups : array, "none" or None
        Rows with the same value are held out together. None finds copies and tight clumps.
    ordered : bool
        Whether rows are predicted only from earlier ones.
    thorough : bool
        Whether to learn `feature_scales` too, and try the Matern kernels in place of "rbf".
    """
    search = defaults(TuneOptions, "tune")
    search.metric = 0 if scoring is None else METRICS[check_choice(scoring, "scoring", METRICS)]
    search.thorough = bool(thorough)
    best = clone(estimator)
    prefix, last, rows = _last_step(best, X, y)
    problem = last._problem(rows, y, sample_weight).holding_out(groups, ordered)
    handle = last._run(problem, "tuning", "tune_with", ctypes.byref(search))
    found = ctypes.cast(handle._as_parameter_, ctypes.POINTER(TuningInfo)).contents
    params = _chosen(found, last)
    shape = found.gamma_count, found.cost_count
    try:
        last.set_params(**params).fit(rows, y, sample_weight, groups=groups, ordered=ordered)
    except (ArithmeticError, MemoryError) as error:
        raise type(error)(f"the search chose {params}, but with those: {error}") from None
    importances = found.importances[: found.importance_count]
    return Tuning(
        estimator=best,
        params={prefix + name: value for name, value in params.items()},
        error=found.error,
        at_limit=found.at_limit,
        importances=_by_column(importances, last.n_features_in_, 0.0) if thorough else None,
        rows=found.rows,
        all_rows=found.all_rows,
        rank=found.rank,
        unexplained=found.unexplained,
        folds=found.folds,
        groups=found.groups,
        gammas=np.array(found.gammas[: shape[0]]),
        costs=np.array(found.costs[: shape[1]]),
        errors=np.ctypeslib.as_array(found.errors, shape).copy(),
    )


def residuals(
    estimator: Estimator | Pipeline,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    groups: Groups = None,
    ordered: bool = False,
) -> Floats:
    """What each row would be missed by, had `fit` left it out, as svm-train --residuals has it.

    For classes that is 1 less its least margin, so a row from 1 on would be predicted wrongly.
    The arguments are as for `tune`.
    """
    _, last, rows = _last_step(clone(estimator), X, y)
    problem = last._problem(rows, y, sample_weight).holding_out(groups, ordered)
    result = np.empty(np.shape(problem.labels))

    def compute(context: Context) -> None:
        context.call("residuals", *problem.arguments(context), address_of(result))

    run(compute, last._training_place())
    return result
