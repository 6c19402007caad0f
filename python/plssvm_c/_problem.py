"""The input of a training or a tuning."""

import ctypes
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array

from ._checks import check_choice
from ._context import Context, Handle, address_of
from ._library import NO_GROUPING, TrainOptions
from ._model import Floats, Rows, make_dataset

Groups = ArrayLike | None


def _number_groups(groups: ArrayLike, count: int) -> NDArray[np.int64]:
    given = check_array(groups, ensure_2d=False, dtype=None, input_name="groups")
    if given.shape != (count,):
        raise ValueError(f"groups has the shape {given.shape}, and there are {count} rows")
    return np.unique(given, return_inverse=True)[1].astype(np.int64)


class Problem(NamedTuple):
    """What the library needs to train or to tune."""

    rows: Rows
    labels: ArrayLike
    weights: Floats | None
    options: TrainOptions
    class_factors: Floats | None = None  # by label, if the labels are classes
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

    def costs(self, chosen: NDArray[np.int32]) -> Floats:
        """C times the weights of those rows and of their classes."""
        costs = np.full(len(chosen), self.options.cost)
        if self.weights is not None:
            costs *= self.weights[chosen]
        if self.class_factors is not None:
            costs *= self.class_factors[np.asarray(self.labels)[chosen]]
        return costs
