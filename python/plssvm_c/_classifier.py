"""Classification.

A model file has its classes in any order, and scikit-learn sorts them. `_places` has, for each
of the model's classes, its place in `classes_`.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from ._base import Devices, Seed
from ._checks import check_choice, check_flag, check_weights
from ._estimator import Estimator
from ._kernel_function import Kernel
from ._library import CLASSIFICATION, LOSSES, ONE_VS_ONE, ClassWeight
from ._model import Floats, Model
from ._problem import Problem
from ._support import Support, pair_index, sigmoids_of


def _has_probabilities(estimator: "LSSVC") -> bool:
    if not estimator._wants_probabilities():
        raise AttributeError("probabilities are not available unless probability=True")
    return True


def _votes(pairs: Floats, classes: int) -> Floats:
    """Each class's votes, plus less than a third of a vote for its scores' sum, as SVC has it."""
    votes = np.zeros((len(pairs), classes))
    sums = np.zeros_like(votes)
    for scores, first, second in zip(pairs.T, *np.triu_indices(classes, 1), strict=True):
        votes[:, first] += scores > 0
        votes[:, second] += scores <= 0
        sums[:, first] += scores
        sums[:, second] -= scores
    result: Floats = votes + sums / (3 * (np.abs(sums) + 1))
    return result


class LSSVC(ClassifierMixin, Estimator):
    """A least-squares support vector classifier, one against one, in place of scikit-learn's SVC.

    A two-dimensional `y` of 0 and 1 gives each row several labels, which share one model.

    Parameters
    ----------
    C : float
        The cost of a squared error; the ridge is 1 / C.
    kernel : {"rbf", "linear", "poly", "sigmoid", "precomputed", "laplacian", "chi2", \
            "exponential", "matern32", "matern52"} or a function
        A function takes two sets of rows, and returns their kernel matrix.
    degree, gamma, coef0
        As in SVC. Here "scale" weights the rows by `sample_weight`.
    scale : {"none", "standard", "range"}
        How features are scaled before the kernel sees them. The model keeps it, as does its file.
    feature_scales : array or None
        Multiplies each feature after that, as `tune(thorough=True)` learns it.
    loss : {"squared", "squared_hinge"}
        "squared_hinge" keeps only the rows inside the margin, and so predicts sooner.
    tol : float
        The true relative residual to reach. Where it cannot be, `fit` raises ArithmeticError.
    probability : bool
        Whether to fit probabilities, which takes five more trainings.
    class_weight : dict, "balanced" or None
        Multiplies C for each class.
    max_iter : int
        Where to stop with a ConvergenceWarning; -1 is no limit.
    landmarks : int or None
        If given, the model is approximate: it keeps at most so many rows, and is fitted to all.
    decision_function_shape, break_ties
        As in SVC.
    random_state : int, RandomState or None
        Of the preconditioner and the probabilities' folds. None is 0.
    backend : {"auto", "openmp", "cuda", "hip"}
        "auto" takes a GPU if there is one, and the job repays its start-up.
    device : which GPU; or a list of several, or "all", that share the work
    precision : {"auto", "float", "double"}
        "auto" computes in float, and in double where the answer needs it.
    verify : {"sample", "full"}
        The rows of a GPU's results that the CPU computes again, in `fit` and in every prediction.
    cache_size : float or None
        The cap on all working memory of `fit`, in MiB. None is most of what is free.
    shrinking : bool
        It has no effect, since this solver is not SMO.
    verbose : bool or int
        Whether `fit` prints its progress each second, and a summary.

    Attributes
    ----------
    classes_ : the classes, sorted, without any whose rows all have the weight 0
    support_, support_vectors_, n_support_, dual_coef_, coef_, intercept_ : as in SVC
    class_weight_, probA_, probB_, n_iter_, fit_status_ : as in SVC
    shape_fit_, n_features_in_, feature_names_in_ : as in SVC
    residual_ : the largest residual of any pair
    rows_kept_ : how many training rows have a coefficient
    device_ : where it was trained
    verified_rows_ : how many rows the CPU checked in a training on a GPU
    """

    _task = CLASSIFICATION
    _label_type = np.dtype(np.int64)  # of the predictions of several labels
    break_ties = False  # for estimators that were pickled without it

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
        tol: float = 1e-3,
        probability: bool = False,
        class_weight: dict[Any, float] | str | None = None,
        max_iter: int = -1,
        landmarks: int | None = None,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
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
        self.tol = tol
        self.probability = probability
        self.class_weight = class_weight
        self.max_iter = max_iter
        self.landmarks = landmarks
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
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
        tags.classifier_tags.multi_label = (
            self.loss == "squared" and not self._wants_probabilities()
        )
        return tags

    def _note_fit(self, model: Model, problem: Problem) -> None:
        self.n_iter_ = np.array(model.report.score_iterations[: model.info.scores], np.int32)
        if problem.class_factors is None:
            self.class_weight_ = np.ones(len(self.classes_))
            return
        kept, self._places = np.unique(model.labels, return_inverse=True)
        self.classes_: NDArray[Any] = self.classes_[kept]
        self.class_weight_ = problem.class_factors[kept]

    def _problem(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Problem:
        """Its labels are places in `classes_`, which it sets."""
        options = self._options()
        loss = "squared_hinge" if self.loss == "squared-hinge" else self.loss  # as svm-train has it
        options.loss = LOSSES[check_choice(loss, "loss", ("squared", "squared_hinge"))]
        options.sorted_classes = True
        check_flag(self.break_ties, "break_ties")
        rows, labels = self._check_training_rows(X, y, numeric=False)
        check_classification_targets(labels)
        weights = check_weights(sample_weight, len(labels))
        if labels.ndim == 2:
            if self.class_weight is not None:
                raise ValueError("class_weight does not apply to rows with several labels")
            self.classes_, self._label_type = np.arange(labels.shape[1]), labels.dtype
            return Problem(rows, labels, weights, options)
        classes, codes = np.unique(labels, return_inverse=True)
        counted = slice(None) if weights is None else weights != 0
        present = np.unique(codes[counted])
        factors = compute_class_weight(
            self.class_weight,
            classes=classes[present],
            y=labels[counted],
            sample_weight=None if weights is None else weights[counted],
        )
        for label, factor in zip(classes[present], factors, strict=True):
            if not 0 <= factor < np.inf:
                raise ValueError(f"the weight of class {label} must be finite and not negative")
        if np.count_nonzero(factors) < 2:
            raise ValueError(
                "a classifier needs more than one class, and only one class has weight"
            )
        entries = [
            ClassWeight(code, None, factor)
            for code, factor in zip(present, factors, strict=True)
            if factor != 1
        ]
        options.class_weights = (ClassWeight * len(entries))(*entries)
        options.class_weight_count = len(entries)
        self.classes_ = classes
        class_factors = np.zeros(len(classes))
        class_factors[present] = factors
        return Problem(rows, codes, weights, options, class_factors)

    def _adopt(self, model: Model) -> None:
        super()._adopt(model)
        if model.has_targets:
            self.classes_ = np.arange(model.info.scores)
            return
        self.classes_, self._places = np.unique(model.names or model.labels, return_inverse=True)

    def _file_labels(self) -> list[str] | None:
        if self._model.has_targets:
            return None
        labels = self.classes_[self._places].tolist()
        return [str(int(label) if isinstance(label, int | float) else label) for label in labels]

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """By the pairs' votes. As in SVC, a tie goes to the earliest of `classes_`, or with
        `break_ties` by the scores. A loaded model keeps its file's order, as svm-predict does."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError(
                "break_ties must be False with decision_function_shape='ovo', "
                "which gives the classes no scores to break ties by"
            )
        rows = self._check_rows(X)
        if self._model.has_targets:
            return (self._compute_checked("scores", rows) > 0).astype(self._label_type)
        count = len(self.classes_)
        if self.break_ties and count > 2 and self._model.info.scheme == ONE_VS_ONE:
            votes = _votes(self._arrange(self._compute_checked("scores", rows)), count)
            return np.asarray(self.classes_[votes.argmax(axis=1)])
        found = self._compute_checked("labels", rows).ravel()
        labels = self._model.labels
        ascending = np.argsort(labels)
        chosen = ascending[np.searchsorted(labels, found, sorter=ascending)]
        predicted: NDArray[Any] = self.classes_[self._places[chosen]]
        return predicted

    def _arrange(self, scores: Floats) -> Floats:
        if self._model.has_targets:
            return scores
        order = np.argsort(self._places)
        count = len(order)
        if self._model.info.scheme != ONE_VS_ONE:
            return (
                scores[:, order]
                if count != 2
                else (scores[:, order[1:]] - scores[:, order[:1]]) / 2
            )
        columns, signs = self._pairs()
        # With two classes, a positive score means the second; with more, the first of its pair.
        arranged: Floats = scores[:, columns] * (-signs if count == 2 else signs)
        return arranged

    def _pairs(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """For each pair of `classes_`, the model's score, and -1 if it has the two swapped."""
        order = np.argsort(self._places)
        first, second = order[np.array(np.triu_indices(len(order), 1))]
        return pair_index(len(order), first, second), np.where(first < second, 1, -1)

    def _arrange_coefficients(self, support: Support) -> Floats:
        if self._model.info.scheme != ONE_VS_ONE:
            return self._arrange(support.coefficients)
        own, others = support.pairs()
        new_own, new_others = self._places[own], self._places[others]
        signs = np.where((own < others) == (new_own < new_others), 1, -1)
        signs *= -1 if len(self._places) == 2 else 1
        arranged = np.empty_like(support.coefficients)
        columns = new_others - (new_others > new_own)
        np.put_along_axis(arranged, columns, signs * support.coefficients, axis=1)
        return arranged

    def _group_places(self) -> NDArray[np.intp]:
        return super()._group_places() if self._model.has_targets else self._places

    def _sigmoids(self) -> tuple[Floats, Floats]:
        check_is_fitted(self)
        slopes, offsets = sigmoids_of(self._model)
        if len(slopes) == 0:
            return slopes, offsets
        if self._model.info.scheme != ONE_VS_ONE:
            return slopes[np.argsort(self._places)], offsets[np.argsort(self._places)]
        columns, signs = self._pairs()
        return slopes[columns], signs * offsets[columns]

    @property
    def probA_(self) -> Floats:
        """The slope of each pair's sigmoid, or none without probabilities. A score s that favours
        the pair's first class gives that the probability 1 / (1 + exp(probA_ s + probB_))."""
        return self._sigmoids()[0]

    @property
    def probB_(self) -> Floats:
        """The offset of each pair's sigmoid."""
        return self._sigmoids()[1]

    def decision_function(self, X: ArrayLike) -> Floats:
        """With two classes, one score a row, positive for the second. With more, a score for each
        class, or with `decision_function_shape="ovo"` for each pair."""
        shape = check_choice(
            self.decision_function_shape, "decision_function_shape", ("ovr", "ovo")
        )
        scores = self._arrange(self._compute("scores", X))
        if len(self.classes_) == 2 and not self._model.has_targets:
            return scores.ravel()
        by_pairs = self._model.info.scheme == ONE_VS_ONE
        return _votes(scores, len(self.classes_)) if by_pairs and shape == "ovr" else scores

    @available_if(_has_probabilities)
    def predict_proba(self, X: ArrayLike) -> Floats:
        """The most probable class is not always that of `predict`."""
        rows = self._check_rows(X)
        if not self._model.info.probabilities:
            raise NotFittedError("this model was fitted without probability=True; fit it again")
        return self._compute_checked("probabilities", rows)[:, np.argsort(self._places)]

    @available_if(_has_probabilities)
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        logs: Floats = np.log(self.predict_proba(X))
        return logs
