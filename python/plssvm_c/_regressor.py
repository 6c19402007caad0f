"""Regression."""

import numbers

from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils import check_scalar

from ._estimator import Devices, Estimator, Problem, Seed, check_choice, check_weights
from ._library import LOSSES, REGRESSION, TrainOptions, library
from ._model import Floats


class LSSVR(RegressorMixin, Estimator):
    """A least-squares support vector regression: kernel ridge regression with an intercept.

    Its parameters and attributes are those of `LSSVC` that do not concern classes, and these.

    Parameters
    ----------
    loss : {"squared", "epsilon", "huber"}
        "epsilon" keeps only the rows that miss by more than `epsilon`; "huber" resists outliers.
    epsilon : float or None
        The error that costs nothing. A number also chooses its loss.
    huber_threshold : float or None
        The error beyond which a row pulls no harder. None finds it from held-out errors.

    Attributes
    ----------
    huber_threshold_ : as given or found; 0 for another loss
    """

    _task = REGRESSION
    # These values are for estimators that were pickled without one.
    epsilon: float | None = None
    huber_threshold: float | None = None

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        scale: str = "none",
        loss: str = "squared",
        epsilon: float | None = None,
        huber_threshold: float | None = None,
        tol: float = 1e-3,
        max_iter: int = -1,
        landmarks: int | None = None,
        random_state: Seed = None,
        backend: str = "auto",
        device: Devices = 0,
        precision: str = "auto",
        verify: str = "sample",
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.scale = scale
        self.loss = loss
        self.epsilon = epsilon
        self.huber_threshold = huber_threshold
        self.tol = tol
        self.max_iter = max_iter
        self.landmarks = landmarks
        self.random_state = random_state
        self.backend = backend
        self.device = device
        self.precision = precision
        self.verify = verify

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> "LSSVR":
        """A row's weight multiplies its C; a row of weight 0 is left out."""
        model = self._train(self._problem(X, y, sample_weight))
        self.huber_threshold_ = library.plssvm_model_report(model.handle).contents.huber_threshold
        return self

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

    def predict(self, X: ArrayLike) -> Floats:
        return self._compute("labels", X).ravel()
