"""Networks for classes and for a regression. docs/python.md gives their parameters."""

import ctypes
from abc import abstractmethod
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin, TransformerMixin
from sklearn.utils import Tags, check_array, check_X_y
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ._context import Context, Handle, run, text_of
from ._estimator import ROW_CHECKS
from ._library import REGRESSION
from ._model import Floats, Rows, make_dataset
from ._network import Network
from ._network_library import TRAINING, VALIDATION, EpochCallback, FitOptions, Report, TrainOptions
from ._network_options import NetworkOptions

Self = TypeVar("Self", bound="NetworkEstimator")
Labelled = tuple[Rows, Floats]


class NetworkEstimator(TransformerMixin, NetworkOptions):
    _network: Network
    _private_results = ("_network",)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_network")

    @abstractmethod
    def _labelled(self, X: ArrayLike, y: ArrayLike, reset: bool) -> Labelled:
        """Checks the rows, and makes the labels numbers."""

    @abstractmethod
    def _set_task(self, options: FitOptions) -> None: ...

    def _check_pair(self, X: ArrayLike, y: ArrayLike, reset: bool, numeric: bool) -> Labelled:
        if self.steps == "auto" and not reset:
            self._check_order_of_steps(X)
            rows, labels = check_X_y(X, y, y_numeric=numeric, **ROW_CHECKS)
        else:
            rows, labels = validate_data(self, X, y, reset=reset, y_numeric=numeric, **ROW_CHECKS)
        return rows, labels

    def _check_order_of_steps(self, X: ArrayLike) -> None:
        """With any number of steps, rows may have any width, but no known column may move."""
        places = {name: place for place, name in enumerate(getattr(self, "feature_names_in_", ()))}
        for place, name in enumerate(getattr(X, "columns", ())):
            if places.get(name, place) != place:
                raise ValueError(
                    f"the columns are steps, so their order matters; {name!r} is column {place}, "
                    f"and was column {places[name]} in training"
                )

    def _train(
        self, rows: Labelled, held_out: Labelled | None, fit: FitOptions, training: TrainOptions
    ) -> None:
        curves: dict[int, list[float]] = {TRAINING: [], VALIDATION: []}

        def end_epoch(report: "ctypes._Pointer[Report]", _: object) -> bool:
            for mask, curve in curves.items():
                if (score := report.contents.latest[mask]).count > 0:
                    curve.append(score.sum / score.count)
            if self.verbose:
                losses = (f"{curve[-1]:.4g}" for curve in curves.values() if curve)
                print(f"Epoch {report.contents.epochs}: loss", ", validation ".join(losses))
            return True

        def train(context: Context) -> Handle:
            validation = held_out and make_dataset(context, *held_out)
            fit.validation_set = validation._as_parameter_ if validation else None
            arguments = make_dataset(context, *rows), ctypes.byref(fit), ctypes.byref(training)
            if not self.__sklearn_is_fitted__():
                return context.make("nn", "nn_fit", *arguments)
            context.call("nn_refit", self._network.handle, *arguments)
            return self._network.handle

        self._set_task(fit)
        training.on_epoch = EpochCallback(end_epoch)
        self._network = Network(run(train, self._place()))
        report = self._network.report
        before = getattr(self, "n_iter_", 0)
        self.n_iter_: int = before + report.epochs
        self.best_epoch_ = before + report.best_epoch
        self.loss_curve_: list[float] = getattr(self, "loss_curve_", [])
        self.loss_curve_.extend(curves[TRAINING])
        self.validation_curve_: list[float] = getattr(self, "validation_curve_", [])
        self.validation_curve_.extend(curves[VALIDATION])
        self.device_ = text_of(report.device)

    def fit(
        self: Self,
        X: ArrayLike,
        y: ArrayLike,
        *,
        X_val: ArrayLike | None = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Trains a new network. `X_val` and `y_val` take the place of `validation_fraction`."""
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val go together")
        self._forget()
        rows = self._labelled(X, y, reset=True)
        held_out = None if X_val is None or y_val is None else self._labelled(X_val, y_val, False)
        self._train(rows, held_out, self._fit_options(), self._train_options())
        return self

    def _train_once(self, rows: Labelled) -> None:
        fit, training = self._fit_options(), self._train_options()
        fit.validation, fit.incremental = 0, True
        training.epochs, training.average, training.resumes = 1, False, True
        training.seed += getattr(self, "n_iter_", 0)
        self._train(rows, None, fit, training)

    def _check_rows(self, X: ArrayLike) -> Rows:
        check_is_fitted(self)
        if self.steps == "auto":
            self._check_order_of_steps(X)
            return check_array(X, **ROW_CHECKS)
        return validate_data(self, X, reset=False, **ROW_CHECKS)

    def _compute(self, wanted: str, X: ArrayLike) -> Floats:
        rows = self._check_rows(X)
        return self._network.compute(wanted, rows, self._place(), self._precision())

    def transform(self, X: ArrayLike) -> Floats:
        """The outputs of `feature_layer`; for a sequence, step after step."""
        rows = self._check_rows(X)
        return self._network.features(self.feature_layer, rows, self._place(), self._precision())


class NetworkClassifier(ClassifierMixin, NetworkEstimator):
    """A neural network for classes, as nn-train builds it: `layers`, and then an output layer."""

    classes_: NDArray[Any]

    def _set_task(self, options: FitOptions) -> None:
        options.classes = len(self.classes_)

    def _labelled(self, X: ArrayLike, y: ArrayLike, reset: bool) -> Labelled:
        rows, labels = self._check_pair(X, y, reset, numeric=False)
        check_classification_targets(labels)
        if not hasattr(self, "classes_"):
            self.classes_ = np.unique(labels)
        known = np.isin(labels, self.classes_)
        if not known.all():
            raise ValueError(f"the label {labels[~known][0]} is not among {self.classes_}")
        return rows, np.searchsorted(self.classes_, labels).astype(np.float64)

    def partial_fit(
        self, X: ArrayLike, y: ArrayLike, classes: ArrayLike | None = None
    ) -> "NetworkClassifier":
        """Goes on for one epoch over these rows. The first call needs all the `classes`, and its
        rows fix the scaling."""
        first = not self.__sklearn_is_fitted__()
        if first and classes is None:
            raise ValueError("the first call of partial_fit needs classes")
        if first and classes is not None:
            self._forget()
            self.classes_ = np.unique(classes)
        elif classes is not None and not np.array_equal(np.unique(classes), self.classes_):
            raise ValueError(f"classes is {classes}, and was {self.classes_} before")
        self._train_once(self._labelled(X, y, reset=first))
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        chosen = self._compute("labels", X).ravel().astype(int)
        predicted: NDArray[Any] = self.classes_[chosen]
        return predicted

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self._compute("probabilities", X)


class NetworkRegressor(RegressorMixin, NetworkEstimator):
    """A neural network for one target, as nn-train builds it: `layers`, and an output layer."""

    def _set_task(self, options: FitOptions) -> None:
        options.task = REGRESSION

    def _labelled(self, X: ArrayLike, y: ArrayLike, reset: bool) -> Labelled:
        return self._check_pair(X, y, reset, numeric=True)

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> "NetworkRegressor":
        """Goes on for one epoch over these rows. Those of the first call fix the scaling."""
        self._train_once(self._labelled(X, y, reset=not self.__sklearn_is_fitted__()))
        return self

    def predict(self, X: ArrayLike) -> Floats:
        return self._compute("labels", X).ravel()
