"""Regression."""

import numbers
from typing import Literal, overload

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import Tags, check_scalar

from ._base import Devices, Seed
from ._checks import check_choice, check_weights
from ._estimator import Estimator
from ._kernel_function import Kernel
from ._library import LOSSES, REGRESSION, TrainOptions
from ._model import Floats, Model, Rows
from ._problem import Problem


class LSSVR(RegressorMixin, Estimator):
    """A least-squares support vector regression: kernel ridge regression with an intercept.

    Its parameters and attributes are those of `LSSVC` that do not concern classes, and these.
    A two-dimensional `y` has several targets, which share one kernel matrix and one model.

    Parameters
    ----------
    loss : {"squared", "epsilon", "huber"}
        "epsilon" keeps only the rows that miss by more than `epsilon`; "huber" resists outliers.
    epsilon : float or None
        The error that costs nothing. A number also chooses its loss.
    huber_threshold : float or None
        The error beyond which a row pulls no harder. None finds it from held-out errors.
    probability : bool
        Whether to keep what `predict_interval` needs.

    Attributes
    ----------
    huber_threshold_ : as given or found; 0 for another loss
    n_iter_ : the most iterations of any target
    """

    _task = REGRESSION
    # These values are for estimators that were pickled without one.
    epsilon: float | None = None
    huber_threshold: float | None = None
    _costs: Floats | None = None  # of the vectors, if they are all the rows that have a weight

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: Kernel = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        scale: str = "none",
        feature_scales: ArrayLike | None = None,
        loss: str = "squared",
        epsilon: float | None = None,
        huber_threshold: float | None = None,
        tol: float = 1e-3,
        probability: bool = False,
        max_iter: int = -1,
        landmarks: int | None = None,
        random_state: Seed = None,
        backend: str = "auto",
        device: Devices = 0,
        precision: str = "auto",
        verify: str = "sample",
        cache_size: float | None = None,
        shrinking: bool = True,
        verbose: bool | int = False,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.scale = scale
        self.feature_scales = feature_scales
        self.loss = loss
        self.epsilon = epsilon
        self.huber_threshold = huber_threshold
        self.tol = tol
        self.probability = probability
        self.max_iter = max_iter
        self.landmarks = landmarks
        self.random_state = random_state
        self.backend = backend
        self.device = device
        self.precision = precision
        self.verify = verify
        self.cache_size = cache_size
        self.shrinking = shrinking
        self.verbose = verbose

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = self.loss != "huber" or self.huber_threshold is not None
        return tags

    def _note_fit(self, model: Model, problem: Problem) -> None:
        self.huber_threshold_ = model.report.huber_threshold
        self.n_iter_ = int(model.report.iterations)
        options = problem.options
        weights = np.ones(problem.rows.shape[0]) if problem.weights is None else problem.weights
        is_plain = options.loss == LOSSES["squared"] and not options.landmarks
        keeps_rows = is_plain and self.kernel != "linear"
        self._costs = options.cost * weights[weights > 0] if keeps_rows else None

    def _set_loss(self, options: TrainOptions) -> None:
        loss = check_choice(self.loss, "loss", ("squared", "epsilon", "huber"))
        if self.epsilon is not None:
            if loss == "huber":
                raise ValueError("loss='huber' has no epsilon; its parameter is huber_threshold")
            options.epsilon = check_scalar(self.epsilon, "epsilon", numbers.Real, min_val=0)
            loss = "epsilon"
        elif loss == "epsilon":
            raise ValueError("loss='epsilon' needs epsilon, the largest error that costs nothing")
        if self.huber_threshold is not None:
            if loss != "huber":
                raise ValueError("huber_threshold needs loss='huber'")
            options.huber_threshold = check_scalar(
                self.huber_threshold,
                "huber_threshold",
                numbers.Real,
                min_val=0,
                include_boundaries="neither",
            )
        options.loss = LOSSES[loss]

    def _problem(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Problem:
        options = self._options()
        self._set_loss(options)
        rows, targets = self._check_training_rows(X, y, numeric=True)
        return Problem(rows, targets, check_weights(sample_weight, len(targets)), options)

    def _shaped(self, values: Floats) -> Floats:
        return values if self._model.has_targets else values.ravel()

    def _values(self, rows: Rows) -> Floats:
        return self._shaped(self._compute_checked("scores", rows))

    @overload
    def predict(self, X: ArrayLike, return_std: Literal[False] = False) -> Floats: ...

    @overload
    def predict(self, X: ArrayLike, return_std: Literal[True]) -> tuple[Floats, Floats]: ...

    def predict(self, X: ArrayLike, return_std: bool = False) -> Floats | tuple[Floats, Floats]:
        """With `return_std`, also the deviation of the Gaussian process whose mean this is,
        without its noise. That is exact for up to 4,096 training rows."""
        rows = self._check_rows(X)
        if not return_std:
            return self._values(rows)
        if self._kernel_name() == "precomputed":
            raise ValueError("a precomputed kernel or a function has no deviations for return_std")
        costs = None if self._model.info.error_bars else self._costs
        if costs is None and not self._model.info.error_bars:
            raise ValueError("return_std needs this model to be fitted with probability=True")
        deviations = self._model.spreads(rows, self._place(), costs, None)
        return self._values(rows), self._shaped(deviations)

    def predict_interval(self, X: ArrayLike, level: float = 0.9) -> tuple[Floats, Floats]:
        """The lower and upper ends of conformal intervals, which hold the share `level` of new
        rows' targets, and widen away from the training rows."""
        rows = self._check_rows(X)
        check_scalar(
            level, "level", numbers.Real, min_val=0, max_val=1, include_boundaries="neither"
        )
        if not self._model.info.error_bars:
            raise ValueError("predict_interval needs a model that was fitted with probability=True")
        half_widths = self._shaped(self._model.spreads(rows, self._place(), None, float(level)))
        values = self._values(rows)
        return values - half_widths, values + half_widths
