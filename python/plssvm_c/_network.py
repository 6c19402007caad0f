"""The library's networks."""

import ctypes

import numpy as np
import scipy.sparse

from ._context import Context, Handle, Place, address_of, defaults, received_bytes, run
from ._library import PRECISIONS, library
from ._model import Floats, Rows, make_dataset
from ._network_library import NetworkInfo, PassOptions, Report


def _pass_options(precision: str, layers: int = 0) -> object:
    options = defaults(PassOptions, "nn_pass")
    options.precision = PRECISIONS[precision]
    options.layers = layers
    return ctypes.byref(options)


def _as_array(context: Context, dataset: Handle) -> Floats:
    shape = library.plssvm_dataset_rows(dataset), library.plssvm_dataset_features(dataset)
    values = np.empty(library.plssvm_dataset_nonzeros(dataset))
    indices, starts = np.empty(len(values), np.int32), np.empty(shape[0] + 1, np.int64)
    context.call("dataset_to_csr", dataset, 1, *map(address_of, (starts, indices, values)))
    array: Floats = scipy.sparse.csr_array((values, indices, starts), shape).toarray()
    return array


class Network:
    """A pickle holds its network file, which every later release can read."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle

    def __getstate__(self) -> bytes:
        return received_bytes(lambda context, *to: context.call("nn_to_bytes", self.handle, *to))

    def __setstate__(self, text: bytes) -> None:
        self.handle = run(lambda context: context.make("nn", "nn_from_bytes", text, len(text)))

    @property
    def info(self) -> NetworkInfo:
        info: NetworkInfo = library.plssvm_nn_describe(self.handle).contents
        return info

    @property
    def report(self) -> Report:
        """Only a network that was trained in this process has one."""
        report: Report = library.plssvm_nn_last_report(self.handle).contents
        return report

    def compute(self, wanted: str, rows: Rows, place: Place, precision: str) -> Floats:
        """For each row, its "labels", "scores" or "probabilities"."""
        result = np.empty((rows.shape[0], 1 if wanted == "labels" else self.info.outputs))
        kinds = "labels", "scores", "probabilities"
        outputs = [address_of(result) if kind == wanted else None for kind in kinds]

        def predict(context: Context) -> None:
            dataset = make_dataset(context, rows)
            context.call("nn_predict", self.handle, dataset, _pass_options(precision), *outputs)

        run(predict, place)
        return result

    def features(self, layer: str | int | None, rows: Rows, place: Place, precision: str) -> Floats:
        """The outputs of a layer; without one, of that before the output layer."""

        def find(context: Context) -> Floats:
            index = ctypes.c_int64(max(self.info.layers - 2, 0))
            if layer is not None:
                context.call("nn_find", self.handle, str(layer).encode(), ctypes.byref(index))
            given = make_dataset(context, rows), _pass_options(precision, index.value + 1)
            return _as_array(context, context.make("dataset", "nn_features", self.handle, *given))

        return run(find, place)
