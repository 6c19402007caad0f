"""The part of the C API that is in nn.h, as ctypes sees it."""

import ctypes
from collections.abc import Iterator
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint64
from ctypes import c_void_p as pointer
from typing import Any

from ._library import ClassWeight, declare, fields

METHODS = ("adam", "sgd", "momentum", "nesterov", "adagrad", "rmsprop", "adadelta")
STEPS_AUTO = -1
TRAINING, VALIDATION = 0, 1


class Optimizer(ctypes.Structure):
    _fields_ = fields(
        (c_uint64, "size"),
        (c_int32, "method reserved"),
        (c_double, "rate momentum smoothing epsilon weight_decay"),
    )


class Score(ctypes.Structure):
    _fields_ = fields((c_double, "sum"), (c_int64, "count"))


class Report(ctypes.Structure):
    _fields_ = fields(
        (c_int32, "backend precision"),
        (c_char_p, "device"),
        (c_int64, "epochs best_epoch"),
        (Score * 3, "latest best"),
        (c_double, "seconds"),
        (c_int64, "verified_examples"),
    )


EpochCallback = ctypes.CFUNCTYPE(c_bool, POINTER(Report), pointer)


class TrainOptions(ctypes.Structure):
    _fields_ = fields(
        (c_uint64, "size"),
        (c_int32, "precision shuffle"),
        (c_int64, "epochs batch patience"),
        (c_uint64, "seed"),
        (POINTER(Optimizer), "optimizer"),
        (EpochCallback, "on_epoch"),
        (pointer, "user_data"),
        (c_int32, "average reserved"),
        (c_double, "rate_decay clip_norm"),
        (c_int64, "resumes"),
    )


class FitOptions(ctypes.Structure):
    _fields_ = fields(
        (c_uint64, "size"),
        (c_int32, "task standardize"),
        (c_char_p, "layers"),
        (c_int64, "steps step_features first_index"),
        (c_double, "validation"),
        (pointer, "validation_set"),
        (POINTER(ClassWeight), "class_weights"),
        (c_int64, "class_weight_count height width channels"),
        (POINTER(c_double), "vectors"),
        (c_int64, "vector_count vector_length"),
        (c_char_p, "vectors_path"),
        (c_int64, "incremental classes"),
    )


class PassOptions(ctypes.Structure):
    _fields_ = fields(
        (c_uint64, "size"), (c_int32, "precision dropout"), (c_uint64, "seed"), (c_int64, "layers")
    )


class NetworkInfo(ctypes.Structure):
    """Only its first fields."""

    _fields_ = fields((c_int64, "inputs outputs layers parameters"))


def _signatures() -> Iterator[tuple[str, Any, list[Any]]]:
    yield "nn_fit_options_init nn_train_options_init", None, [pointer, c_size_t]
    yield "nn_pass_options_init nn_optimizer_init", None, [pointer, c_size_t]
    yield "nn_fit nn_refit nn_features", c_int32, 5 * [pointer]
    yield "nn_predict", c_int32, 7 * [pointer]
    yield "nn_find", c_int32, [pointer, pointer, c_char_p, pointer]
    yield "nn_to_bytes", c_int32, 4 * [pointer]
    yield "nn_from_bytes", c_int32, [pointer, c_char_p, c_size_t, pointer]
    yield "nn_describe", POINTER(NetworkInfo), [pointer]
    yield "nn_last_report", POINTER(Report), [pointer]
    yield "nn_free", None, [pointer]
    yield "dataset_to_csr", c_int32, [pointer, pointer, c_int32, *3 * [pointer]]


declare(_signatures())
