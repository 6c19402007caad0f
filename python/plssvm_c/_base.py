"""What every estimator has, whatever its model: a seed, and a place to compute."""

import numbers
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state

from ._checks import check_choice, check_whole
from ._context import Place
from ._library import BACKENDS, PRECISIONS, VERIFY_MODES

Seed = int | np.random.RandomState | None
Devices = int | Sequence[int] | str


class DeviceEstimator(BaseEstimator):
    _private_results: ClassVar[tuple[str, ...]]  # the private attributes that a fit sets

    random_state: Seed
    backend: str
    precision: str
    # These values are for estimators that were pickled without one.
    device: Devices = 0
    verify: str = "sample"

    def _forget(self) -> None:
        """Removes what a fit has left, so that no attribute of an old model outlives it."""
        for name in list(vars(self)):
            if name in self._private_results or (name.endswith("_") and not name.startswith("_")):
                delattr(self, name)

    def _seed(self) -> int:
        if self.random_state is None:
            return 0  # as in svm-train, so that a fit repeats
        if isinstance(self.random_state, numbers.Integral):
            return check_whole(self.random_state, "random_state", 0, 2**64 - 1)
        return int(check_random_state(self.random_state).randint(2**31))

    def _place(self) -> Place:
        backend = check_choice(self.backend, "backend", BACKENDS)
        verify = check_choice(self.verify, "verify", VERIFY_MODES)
        if isinstance(self.device, str) and self.device == "all":
            return Place(backend, None, verify)
        if isinstance(self.device, str) or np.size(self.device) == 0:
            raise ValueError(
                f"device must be a number, a list of them or 'all', not {self.device!r}"
            )
        devices = tuple(check_whole(one, "device", 0) for one in np.ravel(self.device))
        return Place(backend, devices, verify)

    def _precision(self) -> str:
        return check_choice(self.precision, "precision", PRECISIONS)
