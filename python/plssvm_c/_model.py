"""The library's data sets, predictors and models."""

import ctypes
import os
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._checks import check_binary_file
from ._context import (
    HOST,
    Context,
    File,
    Handle,
    Place,
    address_of,
    defaults,
    path_of,
    received_bytes,
    run,
    text_of,
)
from ._library import (
    KERNELS,
    PRECISIONS,
    SCALINGS,
    TARGETS,
    ModelInfo,
    PredictOptions,
    TrainReport,
    library,
)
from ._tables import Table

Floats = NDArray[np.float64]
Rows = Any  # a two-dimensional array or a CSR matrix, which scikit-learn has checked; or a Table

# A call for so few rows takes less time than starting a thread and preparing the model would.
_FEW_ROWS = 8


def _array(values: ArrayLike | None, kind: type[np.generic] = np.float64) -> ctypes.c_void_p | None:
    return None if values is None else address_of(np.ascontiguousarray(values, kind))


def _describe(rows: Rows) -> tuple[str, tuple[object, ...]]:
    """The rows' layout, "dense" or "csr", and the arguments by which the library takes them."""
    if isinstance(rows, np.ndarray):
        return "dense", (*rows.shape, _array(rows))
    if not rows.has_canonical_format:  # SciPy's repeated entries add up
        rows = rows.copy()
        rows.sum_duplicates()
    arrays = _array(rows.indptr, np.int64), _array(rows.indices, np.int32), _array(rows.data)
    return "csr", (*rows.shape, *arrays)


def make_dataset(context: Context, rows: Rows, labels: ArrayLike | None = None) -> Handle:
    layout, arguments = _describe(rows)
    several = labels is not None and np.ndim(labels) == 2
    single = None if several else _array(labels)
    dataset = context.make("dataset", f"dataset_from_{layout}", *arguments, single)
    if labels is not None and several:
        context.call("dataset_set_targets", dataset, np.shape(labels)[1], _array(labels))
    return dataset


def _predict_options(precision: str) -> object:
    options = defaults(PredictOptions, "predict")
    options.precision = PRECISIONS[precision]
    return ctypes.byref(options)


class Predictor:
    """Scores a few rows in double on the calling thread. It starts no thread, so it survives a
    fork. It serves one call at a time."""

    def __init__(self, model: Handle, original: "Predictor | None" = None) -> None:
        self._context = Context(HOST, threads=1)
        address = ctypes.c_void_p()
        if original is None:
            options = _predict_options("double")
            self._context.call("predictor_create", model, options, ctypes.byref(address))
        else:
            self._context.call("predictor_share", original.handle, ctypes.byref(address))

        def free(address: ctypes.c_void_p, _kept: object = (model, self._context)) -> None:
            """Its default argument keeps the model and the context alive until it has run."""
            library.plssvm_predictor_free(address)

        self.handle: Handle = Handle(address, free)

    def predict(self, rows: Rows, outputs: list[ctypes.c_void_p | None]) -> None:
        layout, arguments = _describe(rows)
        function = getattr(library, f"plssvm_predictor_{layout}")
        self._context.check(function(self.handle, *arguments, *outputs))


def _parse(text: bytes) -> Handle:
    return run(lambda context: context.make("model", "model_from_bytes", text, len(text)))


class Model:
    """It never changes. A pickle holds its model file, which every later release can read."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self._idle_predictors: list[Predictor] = []
        self._error_bars: Handle | None = None

    @classmethod
    def load(cls, file: File) -> "Model":
        if isinstance(file, str | bytes | os.PathLike):
            return cls(run(lambda context: context.read("model", "model_load", file)))
        check_binary_file(file, "read")
        return cls(_parse(file.read()))

    def save(self, file: File, labels: list[str] | None = None) -> None:
        if isinstance(file, str | bytes | os.PathLike):
            run(lambda context: self._write(context, "model_save", labels, path_of(file)))
            return
        check_binary_file(file, "write")
        left = memoryview(self._to_bytes(labels))
        while left:  # an unbuffered file may take only a part
            written = file.write(left)
            left = left[len(left) if written is None else written :]

    def _write(self, context: Context, name: str, labels: list[str] | None, *to: object) -> None:
        """Calls that function, or with labels its variant that takes them."""
        if labels is None:
            context.call(name, self.handle, *to)
            return
        if any("\0" in label for label in labels):
            raise ValueError("a model file cannot hold the label, since it has a null byte")
        spelled = (label.encode(errors="surrogateescape") for label in labels)
        context.call(f"{name}_as", self.handle, (ctypes.c_char_p * len(labels))(*spelled), *to)

    def _to_bytes(self, labels: list[str] | None = None) -> bytes:
        return received_bytes(
            lambda context, *to: self._write(context, "model_to_bytes", labels, *to)
        )

    def __getstate__(self) -> bytes:
        return self._to_bytes()

    def __setstate__(self, text: bytes) -> None:
        Model.__init__(self, _parse(text))

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    @property
    def info(self) -> ModelInfo:
        info: ModelInfo = library.plssvm_model_describe(self.handle).contents
        return info

    @property
    def report(self) -> TrainReport:
        """Only a model that was trained in this process has one."""
        report: TrainReport = library.plssvm_model_report(self.handle).contents
        return report

    @property
    def features(self) -> int:
        return max(int(library.plssvm_model_features(self.handle)), 1)

    @property
    def is_linear(self) -> bool:
        return bool(self.info.kernel == KERNELS["linear"])

    @property
    def scales_rows(self) -> bool:
        return bool(self.info.scaling != SCALINGS["none"])

    @cached_property
    def labels(self) -> NDArray[np.int64]:
        return np.array(self.info.labels[: self.info.classes], np.int64)

    @property
    def names(self) -> list[str] | None:
        info = self.info
        return list(map(text_of, info.names[: info.classes])) if info.names else None

    @cached_property
    def has_columns(self) -> bool:
        """Whether it was trained on a table."""
        return bool(library.plssvm_schema_columns(library.plssvm_model_schema(self.handle)))

    @property
    def has_targets(self) -> bool:
        """Whether it predicts several targets, or several labels."""
        return bool(self.info.scheme == TARGETS)

    @property
    def biases(self) -> Floats:
        return -np.array(self.info.rho[: self.info.scores])

    def _take_predictor(self) -> Predictor:
        """One that no other thread is using. They all share one copy of the vectors."""
        try:
            return self._idle_predictors.pop()
        except IndexError:
            if "_original" not in vars(self):  # if threads race here, the first result is kept
                vars(self).setdefault("_original", Predictor(self.handle))
            return Predictor(self.handle, vars(self)["_original"])

    def compute(self, wanted: str, rows: Rows, place: Place, precision: str) -> Floats:
        """For each row, its "labels", "scores" or "probabilities", in the model's order."""
        info = self.info
        widths = {"labels": 1, "scores": info.scores, "probabilities": info.classes}
        result = np.empty((rows.shape[0], widths[wanted]))
        outputs = [address_of(result) if name == wanted else None for name in widths]
        on_host = place.backend in ("auto", "openmp") and place.devices == HOST.devices
        is_table = isinstance(rows, Table)
        if len(result) <= _FEW_ROWS and on_host and precision != "float" and not is_table:
            predictor = self._take_predictor()
            try:
                predictor.predict(rows, outputs)
            finally:
                self._idle_predictors.append(predictor)
            return result

        def predict(context: Context) -> None:
            dataset = self._dataset(context, rows)
            context.call("predict_all", self.handle, dataset, _predict_options(precision), *outputs)

        run(predict, place)
        return result

    def _dataset(self, context: Context, rows: Rows) -> Handle:
        is_table = isinstance(rows, Table)
        return rows.read(context, self.handle) if is_table else make_dataset(context, rows)

    def spreads(
        self, rows: Rows, place: Place, costs: Floats | None, level: float | None
    ) -> Floats:
        """For each row and target, its interval's half width, or without a level its deviation.
        `costs` are those of the vectors, for a model that has no error bars of its own."""
        result = np.empty((rows.shape[0], self.info.scores))

        def compute(context: Context) -> None:
            if self._error_bars is None:
                given = self.handle, address_of(costs)
                self._error_bars = context.make("error_bars", "error_bars_create", *given)
            arguments = self._error_bars, self._dataset(context, rows)
            if level is None:
                context.call("error_bars_deviations", *arguments, address_of(result))
            else:
                context.call("error_bars_intervals", *arguments, level, address_of(result))

        run(compute, place)
        return result
