"""What the classifier and the regressor share: training, the checks of rows, and model files."""

import math
from abc import abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import Any, ClassVar, TypeVar

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.utils import Tags, check_array, check_X_y
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ._attributes import ModelAttributes
from ._checks import check_choice, check_flag, check_real, check_whole
from ._context import Context, File, Handle, Place, defaults, run, text_of
from ._kernel_function import Kernel, KernelFunction
from ._library import (
    CLASSIFICATION,
    GAMMA_RULES,
    KERNELS,
    MULTILABEL,
    PRECISIONS,
    SCALINGS,
    FeatureScale,
    TrainOptions,
    TrainReport,
)
from ._model import Floats, Model, Rows
from ._problem import Groups, Problem
from ._tables import Table

Self = TypeVar("Self", bound="Estimator")

# Rows in float are widened only once, on their way to the library.
ROW_CHECKS: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}

# Stands for C = inf: 1 / C is negligible beside any kernel value, and C times a weight is finite.
_INFINITE_COST = 1e50


class _OnClassOrInstance:
    """Makes a method that, if it is called on the class, works on a new instance."""

    def __init__(self, method: Callable[[Any, File], object]) -> None:
        self._method = method

    def __get__(self, instance: Self | None, owner: type[Self]) -> Callable[[File], Self]:
        @wraps(self._method, assigned=("__name__", "__qualname__", "__doc__"))
        def bound(path: File) -> Self:
            estimator = owner() if instance is None else instance
            self._method(estimator, path)
            return estimator

        del bound.__wrapped__  # so that its signature has no self
        return bound


def _summary(report: TrainReport) -> str:
    return (
        f"{text_of(report.strategy)} on {text_of(report.device)}: systems {report.systems}, "
        f"iterations {report.iterations}, residual {report.residual:.2g}, "
        f"rows kept {report.rows_kept}"
    )


class Estimator(ModelAttributes):
    _task: ClassVar[int]
    _private_results = ("_model", "_function", "_costs", "_support_rows", "_kept", "_sparse")

    C: float
    kernel: Kernel
    degree: int
    gamma: float | str
    coef0: float
    tol: float
    max_iter: int
    landmarks: int | None
    # These values are for estimators that were pickled without one.
    loss: str = "squared"
    scale: str = "none"
    feature_scales: ArrayLike | None = None
    probability: bool | str = False
    cache_size: float | None = None
    shrinking: bool = True
    verbose: bool | int = False
    _function: KernelFunction | None = None

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.positive_only = self.kernel == "chi2" and self.scale == "none"
        return tags

    def _wants_probabilities(self) -> bool:
        """From scikit-learn 1.9 on, `SVC().get_params()` spells False as "deprecated"."""
        return bool(self.probability) and self.probability != "deprecated"

    def _kernel_name(self) -> str:
        if callable(self.kernel):
            return "precomputed"
        return check_choice(self.kernel, "kernel", KERNELS)

    def _options(self) -> TrainOptions:
        """The library checks their ranges."""
        options = defaults(TrainOptions, "train")
        options.task = self._task
        options.kernel = KERNELS[self._kernel_name()]
        options.precision = PRECISIONS[self._precision()]
        if isinstance(self.gamma, str):
            options.gamma_rule = GAMMA_RULES[check_choice(self.gamma, "gamma", GAMMA_RULES)]
        else:
            # To the library, 0 means "auto".
            options.gamma = check_real(self.gamma, "gamma") or 1e-300
        options.scaling = SCALINGS[check_choice(self.scale, "scale", SCALINGS)]
        options.degree = check_whole(self.degree, "degree", 0)
        options.coef0 = check_real(self.coef0, "coef0")
        cost = check_real(self.C, "C")
        options.cost = _INFINITE_COST if cost == math.inf else cost
        options.tolerance = check_real(self.tol, "tol")
        options.max_iterations = (
            0 if self.max_iter == -1 else check_whole(self.max_iter, "max_iter", 1)
        )
        options.landmarks = (
            0 if self.landmarks is None else check_whole(self.landmarks, "landmarks", 1)
        )
        options.seed = self._seed()
        options.probabilities = self._wants_probabilities()
        check_flag(self.shrinking, "shrinking")
        if self.feature_scales is not None:
            scales = check_array(self.feature_scales, ensure_2d=False, input_name="feature_scales")
            entries = [FeatureScale(*entry) for entry in enumerate(scales.ravel().tolist(), 1)]
            options.feature_scales = (FeatureScale * len(entries))(*entries)
            options.feature_scale_count = len(entries)
        return options

    def _training_place(self) -> Place:
        place = self._place()._replace(verbose=check_flag(self.verbose, "verbose"))
        if self.cache_size is None:
            return place
        if not check_real(self.cache_size, "cache_size") > 0:
            raise ValueError(f"cache_size must be positive or None, not {self.cache_size}")
        return place._replace(memory_limit=math.ceil(min(self.cache_size * 2**20, 2**62)))

    def _check_training_rows(self, X: ArrayLike, y: ArrayLike, numeric: bool) -> tuple[Rows, Any]:
        """With a function as the kernel, the rows that it returns are those of its matrix."""
        self._forget()
        y = y.toarray() if scipy.sparse.issparse(y) else y  # type: ignore[union-attr]
        several = np.asarray(y).ndim == 2 and np.asarray(y).shape[1] > 1
        checks = ROW_CHECKS | {"y_numeric": numeric, "multi_output": several}
        if callable(self.kernel):
            self._check_columns(X, reset=True)
            self._function = KernelFunction(self.kernel, X)
            self.shape_fit_ = getattr(X, "shape", (self._function.count,))
            rows, y = check_X_y(self._function.matrix(X), y, estimator=self, **checks)
            return rows, y
        rows, y = validate_data(self, X, y, **checks)
        self.shape_fit_ = rows.shape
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

    def _check_columns(self, X: ArrayLike, reset: bool) -> None:
        """A function may take rows of any kind, such as strings, so only a table is checked."""
        if len(getattr(X, "shape", ())) == 2:
            validate_data(self, X, reset=reset, skip_check_array=True)

    def _run(self, problem: Problem, kind: str, function: str, *more: object) -> Handle:
        def call(context: Context) -> Handle:
            return context.make(kind, function, *problem.arguments(context), *more)

        return run(call, self._training_place())

    def _train(self, problem: Problem) -> Model:
        model = Model(self._run(problem, "model", "train"))
        report = model.report
        self.fit_status_ = int(not report.converged)
        self.residual_ = float(report.residual)
        self.device_ = text_of(report.device)
        self.verified_rows_ = int(report.verified_rows)
        self.rows_kept_ = int(report.rows_kept)
        self._note_support(model, problem)
        self._model = model
        if self.verbose:
            print(_summary(report), flush=True)
        return model

    @abstractmethod
    def _note_fit(self, model: Model, problem: Problem) -> None:
        """Sets the attributes that only a classifier, or only a regressor, has."""

    def fit(
        self: Self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups: Groups = None,
        ordered: bool = False,
    ) -> Self:
        """A row's weight multiplies its C; a row of weight 0 is left out. `groups` and `ordered`
        are as for `tune`, and matter where rows are held out, as for `probability`."""
        problem = self._problem(X, y, sample_weight).holding_out(groups, ordered)
        self._note_fit(self._train(problem), problem)
        return self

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
        if self._function is not None:
            self._check_columns(X, reset=False)
            return self._function.matrix(X)
        if self._model.has_columns and not scipy.sparse.issparse(X):
            return Table(X)
        return X if self._is_valid_row(X) else validate_data(self, X, reset=False, **ROW_CHECKS)

    def _compute(self, wanted: str, X: ArrayLike) -> Floats:
        return self._compute_checked(wanted, self._check_rows(X))

    @_OnClassOrInstance
    def load(self, path: File) -> None:
        """Reads a model file of svm-train's, LIBSVM's or PLSSVM's, by its path or open in binary
        mode. Index j + 1 is column j, and rows of any width are accepted.

        On the class, this returns a new estimator. On an estimator, it replaces the model and the
        parameters that the file has, and returns that estimator. The file has no C.
        """
        model = Model.load(path)
        info = model.info
        task = CLASSIFICATION if info.task == MULTILABEL else info.task
        if task != self._task:
            kind = ("a classifier", "a regression", "a one-class model")[task]
            raise ValueError(f"{path!r} is {kind}, which {type(self).__name__} cannot use")
        self._forget()
        self.kernel = list(KERNELS)[info.kernel]
        self.gamma = info.gamma or self.gamma
        self.degree = info.degree if self.kernel == "poly" else self.degree
        self.coef0 = info.coef0
        self.scale = {kind: name for name, kind in SCALINGS.items()}.get(info.scaling, "none")
        self.feature_scales = None
        self._adopt(model)

    def _adopt(self, model: Model) -> None:
        self._model = model
        self.probability = bool(model.info.probabilities)

    def save(self, path: File) -> None:
        """Writes a model file for svm-predict: to a path, atomically, or to a file that is open in
        binary mode. Column j is index j + 1."""
        check_is_fitted(self)
        self._model.save(path, self._file_labels())

    def _file_labels(self) -> list[str] | None:
        return None
