"""The parameters of the network estimators, and the library's options that they stand for."""

import ctypes
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_array

from ._base import DeviceEstimator, Devices, Seed
from ._checks import check_choice, check_flag, check_real, check_whole
from ._context import defaults
from ._library import PRECISIONS, library
from ._network_library import METHODS, STEPS_AUTO, FitOptions, Optimizer, TrainOptions

_MOST_VALUES = 2**24


class NetworkOptions(DeviceEstimator):
    """The library checks the ranges that are not checked here."""

    def __init__(
        self,
        layers: str = "dense:64,relu",
        *,
        steps: int | str | None = None,
        step_features: int | None = None,
        shape: Sequence[int] | None = None,
        vectors: ArrayLike | None = None,
        standardize: bool = True,
        epochs: int = 60,
        batch_size: int = 32,
        validation_fraction: float = 0.1,
        patience: int = 10,
        average: bool = True,
        optimizer: str = "adam",
        learning_rate: float | None = None,
        momentum: float | None = None,
        rate_decay: float = 1.0,
        weight_decay: float = 0.0,
        clip_norm: float | None = None,
        feature_layer: str | int | None = None,
        verbose: bool = False,
        random_state: Seed = None,
        backend: str = "auto",
        device: Devices = 0,
        precision: str = "auto",
        verify: str = "sample",
    ) -> None:
        self.layers = layers
        self.steps = steps
        self.step_features = step_features
        self.shape = shape
        self.vectors = vectors
        self.standardize = standardize
        self.epochs = epochs
        self.batch_size = batch_size
        self.validation_fraction = validation_fraction
        self.patience = patience
        self.average = average
        self.optimizer = optimizer
        self.learning_rate = learning_rate
        self.momentum = momentum
        self.rate_decay = rate_decay
        self.weight_decay = weight_decay
        self.clip_norm = clip_norm
        self.feature_layer = feature_layer
        self.verbose = verbose
        self.random_state = random_state
        self.backend = backend
        self.device = device
        self.precision = precision
        self.verify = verify

    def _set_inputs(self, options: FitOptions) -> None:
        if isinstance(self.steps, str):
            check_choice(self.steps, "steps, if it is text,", ("auto",))
            options.steps = STEPS_AUTO
        elif self.steps is not None:
            options.steps = check_whole(self.steps, "steps", 1, _MOST_VALUES)
        if self.step_features is not None:
            options.step_features = check_whole(self.step_features, "step_features", 1)
        if self.shape is None:
            return
        if np.shape(self.shape) not in ((2,), (3,)):
            raise ValueError(f"shape must be (height, width[, channels]), not {self.shape!r}")
        for name, size in zip(("height", "width", "channels"), self.shape, strict=False):
            setattr(options, name, check_whole(size, f"shape's {name}", 1))

    def _fit_options(self) -> FitOptions:
        if not isinstance(self.layers, str) or "\0" in self.layers:
            raise ValueError(f"layers must be text such as 'dense:64,relu', not {self.layers!r}")
        options = defaults(FitOptions, "nn_fit")
        options.layers = b"" if self.layers == "none" else self.layers.encode()
        options.standardize = check_flag(self.standardize, "standardize")
        options.validation = check_real(self.validation_fraction, "validation_fraction")
        self._set_inputs(options)
        if self.vectors is not None:
            vectors = check_array(self.vectors, dtype=np.float64, order="C", input_name="vectors")
            options.vectors = vectors.ctypes.data_as(ctypes.POINTER(ctypes.c_double))
            options.vector_count, options.vector_length = vectors.shape
            options.owner = vectors  # the pointer alone would not keep it alive
        return options

    def _optimizer(self) -> Optimizer:
        optimizer = Optimizer()
        library.plssvm_nn_optimizer_init(ctypes.byref(optimizer), ctypes.sizeof(optimizer))
        optimizer.method = METHODS.index(check_choice(self.optimizer, "optimizer", METHODS))
        optimizer.weight_decay = check_real(self.weight_decay, "weight_decay")
        if self.learning_rate is not None:
            optimizer.rate = check_real(self.learning_rate, "learning_rate")
        if self.momentum is not None:
            optimizer.momentum = check_real(self.momentum, "momentum")
        return optimizer

    def _train_options(self) -> TrainOptions:
        options = defaults(TrainOptions, "nn_train")
        options.precision = PRECISIONS[self._precision()]
        options.epochs = check_whole(self.epochs, "epochs", 1)
        options.batch = check_whole(self.batch_size, "batch_size", 1)
        options.patience = check_whole(self.patience, "patience", 0)
        options.average = check_flag(self.average, "average")
        options.seed = self._seed()
        options.optimizer = ctypes.pointer(self._optimizer())
        options.rate_decay = check_real(self.rate_decay, "rate_decay")
        options.clip_norm = 0 if self.clip_norm is None else check_real(self.clip_norm, "clip_norm")
        return options
