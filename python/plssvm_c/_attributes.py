"""The attributes of SVC and SVR that are read from the model when they are asked for."""

import numpy as np
import scipy.sparse
import sklearn
from numpy.typing import NDArray
from sklearn.utils.validation import check_is_fitted

from ._base import DeviceEstimator
from ._library import KERNELS
from ._model import Floats, Model, Rows
from ._problem import Problem
from ._support import Integers, KeptRows, Support, groups_of, training_rows_of, vectors_of


class ModelAttributes(DeviceEstimator):
    """Each is a new copy, so a change to one does not reach the model."""

    _model: Model
    # A model that was loaded from a file has these values.
    _sparse = False  # whether the training rows were sparse
    _support_rows: NDArray[np.int32] | None = None
    _kept: KeptRows | None = None

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _note_support(self, model: Model, problem: Problem) -> None:
        numbers = training_rows_of(model)
        self._sparse = scipy.sparse.issparse(problem.rows)
        if not model.is_linear:
            self._support_rows = numbers
        if model.is_linear or model.scales_rows:
            self._kept = KeptRows(model, problem, numbers)

    def _compute_checked(self, wanted: str, rows: Rows) -> Floats:
        return self._model.compute(wanted, rows, self._place(), self._precision())

    def _arrange(self, scores: Floats) -> Floats:
        """Puts the model's scores in scikit-learn's order."""
        return scores

    def _arrange_coefficients(self, support: Support) -> Floats:
        """Puts each vector's coefficients in scikit-learn's order."""
        return support.coefficients

    def _group_places(self) -> Integers:
        """For each of the model's groups of vectors, its place in scikit-learn's order."""
        return np.zeros(1, np.intp)

    def _present(self, matrix: Rows) -> Rows:
        """Makes a matrix sparse if the training rows were, and otherwise dense."""
        if not self._sparse:
            return matrix.toarray() if scipy.sparse.issparse(matrix) else matrix
        as_array = sklearn.get_config().get("sparse_interface") == "sparray"
        return (scipy.sparse.csr_array if as_array else scipy.sparse.csr_matrix)(matrix)

    def _check_support(self, name: str) -> None:
        check_is_fitted(self)
        if self._model.is_linear and self._kept is None:
            raise AttributeError(
                f"there is no {name}: a linear model's file or pickle holds only its weights, coef_"
            )

    def _groups(self) -> Integers:
        """Each support vector's class in scikit-learn's order, or 0."""
        groups = groups_of(self._model) if self._kept is None else self._kept.groups()
        return self._group_places()[groups]

    def _order(self) -> Integers:
        return np.argsort(self._groups(), kind="stable")

    @property
    def support_(self) -> NDArray[np.int32]:
        """The numbers of the training rows that are support vectors, class after class."""
        self._check_support("support_")
        numbers = self._support_rows if self._kept is None else self._kept.numbers
        if numbers is None:
            raise AttributeError("there is no support_: a model's file has no numbers of rows")
        return numbers[self._order()]

    @property
    def n_support_(self) -> NDArray[np.int32]:
        """How many support vectors each class has; or without classes, their one count."""
        self._check_support("n_support_")
        return np.bincount(self._groups(), minlength=len(self._group_places())).astype(np.int32)

    @property
    def support_vectors_(self) -> Rows:
        """Those rows, as they were given. A precomputed kernel or a function has none."""
        self._check_support("support_vectors_")
        if self._model.info.kernel == KERNELS["precomputed"]:
            return np.empty((0, 0))
        if self._kept is not None:
            return self._present(self._kept.rows[self._order()].astype(np.float64, copy=False))
        if self._model.scales_rows:
            raise AttributeError("there is no support_vectors_: a file or pickle holds them scaled")
        vectors = vectors_of(self._model)[self._order()]
        vectors.resize(vectors.shape[0], getattr(self, "n_features_in_", vectors.shape[1]))
        return self._present(vectors)

    @property
    def dual_coef_(self) -> Rows:
        """The support vectors' coefficients, in a column each. The rows are SVC's, or one for each
        target."""
        self._check_support("dual_coef_")
        kept = self._kept
        support = Support.of(self._model) if kept is None else kept.support(self._place())
        return self._present(self._arrange_coefficients(support)[self._order()].T)

    def _features(self) -> int:
        return int(getattr(self, "n_features_in_", self._model.features))

    def _constants(self) -> Floats:
        if not (self._model.is_linear and self._model.scales_rows):
            return self._model.biases[None]
        return self._compute_checked("scores", np.zeros((1, self._features())))

    @property
    def intercept_(self) -> Floats:
        """The constant of each score. With `coef_`, it is for the rows as they are given."""
        check_is_fitted(self)
        return self._arrange(self._constants()).ravel()

    @property
    def coef_(self) -> Rows:
        """For the linear kernel, the features' weights in each score."""
        check_is_fitted(self)
        if not self._model.is_linear:
            raise AttributeError("coef_ is only available with the linear kernel")
        # A step of 1 along a feature whose values are large would be lost beside the intercept.
        step = 2.0**100
        steps = step * scipy.sparse.identity(self._features(), format="csr")
        scores = self._model.compute("scores", steps, self._place(), "double")
        weights = (scores - self._constants()) / step
        return self._present(self._arrange(weights).T)
