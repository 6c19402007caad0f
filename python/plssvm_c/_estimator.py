"""What the classifier and the regressor share."""

import ctypes
import numbers
from abc import abstractmethod
from collections.abc import Collection, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_array, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ._context import Context, FilePath, Handle, Place, address_of, defaults, run, text_of
from ._library import (
    BACKENDS,
    CLASSIFICATION,
    GAMMA_RULES,
    KERNELS,
    MULTILABEL,
    NO_GROUPING,
    PRECISIONS,
    SCALINGS,
    VERIFY_MODES,
    FeatureScale,
    TrainOptions,
    library,
)
from ._model import Floats, Model, Rows, make_dataset
from ._tables import Table

Seed = int | np.random.RandomState | None
Devices = int | Sequence[int] | str
Groups = ArrayLike | None
Self = TypeVar("Self", bound="Estimator")

# Rows in float are widened only once, on their way to the library.
ROW_CHECKS: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}


def check_choice(value: object, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def check_weights(weights: ArrayLike | None, count: int) -> Floats | None:
    if weights is None:
        return None
    if isinstance(weights, numbers.Real):
        weights = np.full(count, weights)
    checked: Floats = check_array(
        weights, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight"
    )
    if checked.shape != (count,):
        raise ValueError(f"sample_weight has the shape {checked.shape}, and there are {count} rows")
    if not checked.any():
        raise ValueError("sample_weight must hold at least one weight that is not zero")
    return checked


def _number_groups(groups: ArrayLike, count: int) -> NDArray[np.int64]:
    given = check_array(groups, ensure_2d=False, dtype=None, input_name="groups")
    if given.shape != (count,):
        raise ValueError(f"groups has the shape {given.shape}, and there are {count} rows")
    return np.unique(given, return_inverse=True)[1].astype(np.int64)


def _real(value: object, name: str) -> float:
    return float(check_scalar(value, name, numbers.Real))


def _whole(value: object, name: str, least: int, most: int = 2**31 - 1) -> int:
    return int(check_scalar(value, name, numbers.Integral, min_val=least, max_val=most))


class Problem(NamedTuple):
    """What the library needs to train or to tune."""

    rows: Rows
    labels: ArrayLike
    weights: Floats | None
    options: TrainOptions

    groups: NDArray[np.int64] | None = None

    def holding_out(self, groups: Groups, ordered: bool) -> "Problem":
        self.options.ordered = bool(ordered)
        if isinstance(groups, str):
            check_choice(groups, "groups, if it is text,", ("none",))
            self.options.grouping = NO_GROUPING
        elif groups is not None:
            return self._replace(groups=_number_groups(groups, self.rows.shape[0]))
        return self

    def arguments(self, context: Context) -> tuple[Handle, object]:
        """The data set and the options."""
        dataset = make_dataset(context, self.rows, self.labels)
        context.call("dataset_set_weights", dataset, address_of(self.weights))
        context.call("dataset_set_groups", dataset, address_of(self.groups))
        return dataset, ctypes.byref(self.options)


class Estimator(BaseEstimator):
    _task: ClassVar[int]

    C: float
    kernel: str
    degree: int
    gamma: float | str
    coef0: float
    tol: float
    max_iter: int
    landmarks: int | None
    random_state: Seed
    backend: str
    precision: str
    # These values are for estimators that were pickled without one.
    device: Devices = 0
    verify: str = "sample"
    loss: str = "squared"
    scale: str = "none"
    feature_scales: ArrayLike | None = None
    probability: bool = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.positive_only = self.kernel == "chi2" and self.scale == "none"
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _seed(self) -> int:
        if self.random_state is None:
            return 0  # as in svm-train, so that a fit repeats
        if isinstance(self.random_state, numbers.Integral):
            return _whole(self.random_state, "random_state", 0, 2**64 - 1)
        return int(check_random_state(self.random_state).randint(2**31))

    def _options(self) -> TrainOptions:
        """The library checks their ranges."""
        options = defaults(TrainOptions, "train")
        options.task = self._task
        options.kernel = KERNELS[check_choice(self.kernel, "kernel", KERNELS)]
        options.precision = PRECISIONS[check_choice(self.precision, "precision", PRECISIONS)]
        if isinstance(self.gamma, str):
            options.gamma_rule = GAMMA_RULES[check_choice(self.gamma, "gamma", GAMMA_RULES)]
        else:
            options.gamma = _real(self.gamma, "gamma") or 1e-300  # to the library, 0 means "auto"
        options.scaling = SCALINGS[check_choice(self.scale, "scale", SCALINGS)]
        options.degree = _whole(self.degree, "degree", 0)
        options.coef0 = _real(self.coef0, "coef0")
        options.cost = _real(self.C, "C")
        options.tolerance = _real(self.tol, "tol")
        options.max_iterations = 0 if self.max_iter == -1 else _whole(self.max_iter, "max_iter", 1)
        options.landmarks = 0 if self.landmarks is None else _whole(self.landmarks, "landmarks", 1)
        options.seed = self._seed()
        options.probabilities = bool(self.probability)
        if self.feature_scales is not None:
            scales = check_array(self.feature_scales, ensure_2d=False, input_name="feature_scales")
            entries = [FeatureScale(*entry) for entry in enumerate(scales.ravel().tolist(), 1)]
            options.feature_scales = (FeatureScale * len(entries))(*entries)
            options.feature_scale_count = len(entries)
        return options

    def _check_training_rows(self, X: ArrayLike, y: ArrayLike, numeric: bool) -> tuple[Rows, Any]:
        # A fit that fails must not leave an old model with new facts.
        self.__dict__.pop("_model", None)
        y = y.toarray() if scipy.sparse.issparse(y) else y  # type: ignore[union-attr]
        several = np.asarray(y).ndim == 2 and np.asarray(y).shape[1] > 1
        rows, y = validate_data(self, X, y, y_numeric=numeric, multi_output=several, **ROW_CHECKS)
        if self.feature_scales is not None and np.shape(self.feature_scales) != rows.shape[1:]:
            raise ValueError(
                f"feature_scales has the shape {np.shape(self.feature_scales)}, "
                f"and there are {rows.shape[1]} features"
            )
        if self.kernel == "precomputed" and rows.shape[0] != rows.shape[1]:
            raise ValueError(f"a precomputed kernel must be square, and its shape is {rows.shape}")
        if self.kernel == "chi2" and self.scale == "none":
            check_non_negative(rows, "the chi-squared kernel")
        return rows, y

    @abstractmethod
    def _problem(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Problem: ...

    def _place(self) -> Place:
        backend = check_choice(self.backend, "backend", BACKENDS)
        verify = check_choice(self.verify, "verify", VERIFY_MODES)
        if isinstance(self.device, str) and self.device == "all":
            return Place(backend, None, verify)
        if isinstance(self.device, str) or np.size(self.device) == 0:
            raise ValueError(
                f"device must be a number, a list of them or 'all', not {self.device!r}"
            )
        devices = tuple(_whole(one, "device", 0) for one in np.ravel(self.device))
        return Place(backend, devices, verify)

    def _run(self, problem: Problem, kind: str, function: str, *more: object) -> Handle:
        def call(context: Context) -> Handle:
            return context.make(kind, function, *problem.arguments(context), *more)

        return run(call, self._place())

    def _train(self, problem: Problem) -> Model:
        model = Model(self._run(problem, "model", "train"))
        report = library.plssvm_model_report(model.handle).contents
        self.n_iter_ = int(report.iterations)
        self.residual_ = float(report.residual)
        self.device_ = text_of(report.device)
        self.verified_rows_ = int(report.verified_rows)
        self.rows_kept_ = int(report.rows_kept)
        self._model = model
        return model

    def _is_valid_row(self, X: ArrayLike) -> bool:
        """Whether X is one row that scikit-learn's checks would pass unchanged and in silence.
        They take longer than a prediction."""
        return (
            type(X) is np.ndarray
            and X.dtype in ROW_CHECKS["dtype"]
            and X.shape == (1, getattr(self, "n_features_in_", X.size or 1))
            and not hasattr(self, "feature_names_in_")
            and bool(np.isfinite(X).all())
        )

    def _check_rows(self, X: ArrayLike) -> Rows:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        if self._model.has_columns and not scipy.sparse.issparse(X):
            return Table(X)
        return X if self._is_valid_row(X) else validate_data(self, X, reset=False, **ROW_CHECKS)

    def _compute(self, wanted: str, X: ArrayLike) -> Floats:
        return self._compute_checked(wanted, self._check_rows(X))

    def _compute_checked(self, wanted: str, rows: Rows) -> Floats:
        precision = check_choice(self.precision, "precision", PRECISIONS)
        return self._model.compute(wanted, rows, self._place(), precision)

    def _arrange(self, scores: Floats) -> Floats:
        """Puts the model's scores in scikit-learn's order."""
        return scores

    def _constants(self) -> Floats:
        info = self._model.info
        is_linear = info.kernel == KERNELS["linear"] and hasattr(self, "n_features_in_")
        if not is_linear or info.scaling == SCALINGS["none"]:
            return self._model.biases[None]
        return self._compute_checked("scores", np.zeros((1, self.n_features_in_)))

    @property
    def intercept_(self) -> Floats:
        """The constant of each score. With `coef_`, it is for the rows as they are given."""
        check_is_fitted(self)
        return self._arrange(self._constants()).ravel()

    @property
    def coef_(self) -> Floats:
        """For the linear kernel, the features' weights in each score."""
        check_is_fitted(self)
        if self._model.info.kernel != KERNELS["linear"]:
            raise AttributeError("coef_ is only available with the linear kernel")
        if not hasattr(self, "n_features_in_"):
            raise AttributeError("a loaded model has no coef_, as its file does not give the width")
        units = scipy.sparse.identity(self.n_features_in_, format="csr")
        return self._arrange(self._compute_checked("scores", units) - self._constants()).T

    @classmethod
    def load(cls: type[Self], path: FilePath) -> Self:
        """Reads a model file of svm-train's, LIBSVM's or PLSSVM's. Index j + 1 is column j.

        The file does not say how wide the rows were, nor C; so any width is accepted.
        """
        model = Model.load(path)
        info = model.info
        task = CLASSIFICATION if info.task == MULTILABEL else info.task
        if task != cls._task:
            kind = ("a classifier", "a regression", "a one-class model")[task]
            raise ValueError(f"{path!r} is {kind}, which {cls.__name__} cannot use")
        estimator = cls()
        estimator.kernel = list(KERNELS)[info.kernel]
        estimator.gamma = info.gamma or estimator.gamma
        estimator.degree = info.degree if estimator.kernel == "poly" else estimator.degree
        estimator.coef0 = info.coef0
        estimator.scale = {kind: name for name, kind in SCALINGS.items()}.get(info.scaling, "none")
        estimator._adopt(model)
        return estimator

    def _adopt(self, model: Model) -> None:
        self._model = model
        self.probability = bool(model.info.probabilities)

    def save(self, path: FilePath) -> None:
        """Writes a model file for svm-predict, atomically. Column j is index j + 1."""
        check_is_fitted(self)
        self._model.save(path, self._file_labels())

    def _file_labels(self) -> list[str] | None:
        return None
