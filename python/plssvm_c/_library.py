"""The C API, as ctypes sees it. The headers in include/plssvm_c give each function's contract."""

import ctypes
from collections.abc import Iterator
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int32, c_int64, c_size_t, c_uint64
from ctypes import c_void_p as pointer
from importlib import resources
from typing import Any

library = ctypes.CDLL(str(resources.files(__package__) / "libplssvm_c.so"))

BACKENDS = {"auto": 0, "openmp": 1, "cuda": 2, "hip": 3}
PRECISIONS = {"auto": 0, "float": 1, "double": 2}
VERIFY_MODES = {"sample": 0, "full": 1}
KERNELS = {
    "linear": 0,
    "poly": 1,
    "rbf": 2,
    "sigmoid": 3,
    "precomputed": 4,
    "laplacian": 5,
    "chi2": 6,
    "exponential": 7,
    "matern32": 8,
    "matern52": 9,
}
GAMMA_RULES = {"auto": 0, "scale": 1}
LOSSES = {"squared": 0, "squared_hinge": 1, "epsilon": 2, "huber": 3}
SCALINGS = {"none": 1, "standard": 2, "range": 3}
METRICS = {
    "accuracy": 1,
    "balanced_accuracy": 2,
    "roc_auc": 3,
    "roc_auc_ovo": 3,
    "neg_mean_squared_error": 4,
    "neg_mean_absolute_error": 5,
}
CLASSIFICATION, REGRESSION, NOVELTY, MULTILABEL = range(4)
ONE_VS_ONE, TARGETS = 1, 3
NO_GROUPING = 1
HEADER_ABSENT, HEADER_PRESENT = 1, 2
PYTHON_WORDING = 1


def fields(*groups: tuple[Any, str]) -> list[tuple[str, Any]]:
    """Each group is a type, and the names of consecutive fields that have it."""
    return [(name, kind) for kind, names in groups for name in names.split()]


class Progress(ctypes.Structure):
    _fields_ = fields(
        (c_int32, "phase"), (c_double, "fraction"), (c_int64, "iteration"), (c_double, "residual")
    )


ProgressCallback = ctypes.CFUNCTYPE(c_bool, POINTER(Progress), pointer)
WarningCallback = ctypes.CFUNCTYPE(None, c_char_p, pointer)


class ContextOptions(ctypes.Structure):
    _fields_ = fields(
        (c_uint64, "size"),
        (c_int32, "backend simd device threads"),
        (c_int64, "memory_limit"),
        (ProgressCallback, "progress"),
        (WarningCallback, "warning"),
        (pointer, "user_data"),
        (c_int32, "tile reserved"),
        (pointer, "devices"),
        (c_int64, "device_count"),
        (c_int32, "verify reserved_too wording reserved_third"),
    )


class ClassWeight(ctypes.Structure):
    _fields_ = fields((c_double, "label"), (c_char_p, "name"), (c_double, "weight"))


class FeatureScale(ctypes.Structure):
    _fields_ = fields((c_int64, "index"), (c_double, "scale"))


class TrainOptions(ctypes.Structure):
    _fields_ = fields(
        (c_uint64, "size"),
        (c_int32, "task kernel precision gamma_rule"),
        (c_double, "gamma coef0"),
        (c_int64, "degree"),
        (c_double, "cost tolerance"),
        (c_int64, "max_iterations"),
        (c_uint64, "seed"),
        (c_int32, "multiclass probabilities"),
        (POINTER(ClassWeight), "class_weights"),
        (c_int64, "class_weight_count landmarks sorted_classes"),
        (c_double, "epsilon huber_threshold"),
        (c_int32, "loss reserved scaling grouping"),
        (c_int64, "ordered"),
        (POINTER(FeatureScale), "feature_scales"),
        (c_int64, "feature_scale_count"),
    )


class TuneOptions(ctypes.Structure):
    _fields_ = fields((c_uint64, "size"), (c_int64, "tries_scaling"), (c_int32, "metric thorough"))


class ReaderOptions(ctypes.Structure):
    _fields_ = fields(
        (c_uint64, "size"),
        (c_int64, "piece_rows piece_nonzeros"),
        (c_int32, "labels reserved"),
        (c_int64, "prompt"),
        (c_char_p, "label ignored"),
        (pointer, "schema"),
        (c_int32, "header for_training"),
        (c_char_p, "groups"),
        (c_int32, "columns reserved_too"),
    )


class PredictOptions(ctypes.Structure):
    _fields_ = fields((c_uint64, "size"), (c_int32, "precision reserved"))


class ModelInfo(ctypes.Structure):
    _fields_ = fields(
        (c_int32, "task kernel scheme"),
        (c_int64, "degree"),
        (c_double, "gamma coef0"),
        (c_int64, "vectors classes"),
        (POINTER(c_double), "labels"),
        (c_int64, "scores"),
        (POINTER(c_double), "rho"),
        (POINTER(c_char_p), "names"),
        (c_bool, "probabilities"),
        (c_double, "error_scale"),
        (c_int32, "scaling"),
        (c_bool, "prepares error_bars"),
    )


class TrainReport(ctypes.Structure):
    _fields_ = fields(
        (c_int32, "backend precision"),
        (c_char_p, "device strategy layout"),
        (c_int32, "threads"),
        (c_int64, "systems rank iterations refinements"),
        (c_double, "residual"),
        (c_bool, "residual_sampled converged"),
        (c_double, "stored_fraction"),
        (c_int64, "working_bytes"),
        (c_double, "seconds_preparing seconds_preconditioning seconds_solving seconds_checking"),
        (c_int64, "landmarks devices stored_bytes most_stored_bytes"),
        (c_char_p, "verified"),
        (c_int64, "verified_rows"),
        (c_double, "seconds_verifying"),
        (c_int64, "rows_kept newton_steps"),
        (c_double, "huber_threshold"),
        (POINTER(c_int64), "score_iterations"),
    )


class TuningInfo(ctypes.Structure):
    _fields_ = fields(
        (c_double, "gamma cost error"),
        (c_bool, "at_limit"),
        (c_int64, "rows all_rows rank"),
        (c_double, "unexplained"),
        (c_int64, "gamma_count cost_count"),
        (POINTER(c_double), "gammas costs errors"),
        (c_bool, "flipped"),
        (c_int32, "scaling"),
        (c_bool, "chose_scaling"),
        (c_int32, "metric"),
        (c_int64, "groups folds validated_rows trainings"),
        (c_int32, "kernel"),
        (POINTER(FeatureScale), "feature_scales"),
        (c_int64, "feature_scale_count"),
        (POINTER(FeatureScale), "importances"),
        (c_int64, "importance_count"),
    )


def _signatures() -> Iterator[tuple[str, Any, list[Any]]]:
    """Names, their result, and their arguments. A status is a c_int32."""
    yield "version", c_char_p, []
    yield "context_options_init train_options_init predict_options_init", None, [pointer, c_size_t]
    yield "context_create", c_int32, [pointer, pointer]
    yield "context_cancel context_free dataset_free model_free tuning_free", None, [pointer]
    yield "last_error", c_char_p, [pointer]
    yield "phase_name", c_char_p, [c_int32]
    yield "device_name", c_bool, [c_int32, c_int32, c_char_p, c_size_t]
    yield "dataset_read model_load", c_int32, [pointer, c_char_p, pointer]
    yield "reader_open", c_int32, [pointer, c_char_p, pointer, pointer]
    yield "reader_options_init tune_options_init", None, [pointer, c_size_t]
    yield "reader_open_bytes", c_int32, [pointer, c_char_p, c_size_t, pointer, pointer]
    yield "model_schema", pointer, [pointer]
    yield "schema_columns", c_int64, [pointer]
    yield "schema_name", c_char_p, [pointer, c_int64]
    yield "schema_features", c_int64, [pointer, c_int64]
    yield "reader_next", c_int32, 3 * [pointer]
    yield "reader_met_index_zero", c_bool, [pointer]
    yield "reader_free", None, [pointer]
    yield "dataset_from_dense", c_int32, [pointer, c_int64, c_int64, *3 * [pointer]]
    yield "dataset_from_csr", c_int32, [pointer, c_int64, c_int64, *5 * [pointer]]
    yield "dataset_view_csr", None, 4 * [pointer]
    yield "dataset_set_weights dataset_set_groups", c_int32, 3 * [pointer]
    yield "dataset_set_targets", c_int32, [pointer, pointer, c_int64, pointer]
    yield "dataset_rows dataset_features dataset_nonzeros", c_int64, [pointer]
    yield "dataset_first_index", c_int32, [pointer]
    yield "dataset_labels", POINTER(c_double), [pointer]
    yield "dataset_label_name", c_char_p, [pointer, c_double]
    yield "train residuals error_bars_create error_bars_deviations", c_int32, 4 * [pointer]
    yield "tune_with", c_int32, 5 * [pointer]
    yield "error_bars_intervals", c_int32, [*3 * [pointer], c_double, pointer]
    yield "predict_all", c_int32, 7 * [pointer]
    yield "model_describe", POINTER(ModelInfo), [pointer]
    yield "model_report", POINTER(TrainReport), [pointer]
    yield "model_to_bytes", c_int32, 4 * [pointer]
    yield "model_to_bytes_as", c_int32, 5 * [pointer]
    yield "model_features", c_int64, [pointer]
    yield "model_class_vectors", c_int64, [pointer, c_int64]
    yield "model_view_vectors", None, 4 * [pointer]
    yield "model_view_coefficients model_view_sigmoids", None, 3 * [pointer]
    yield "model_view_support", c_int64, 3 * [pointer]
    yield "model_from_bytes", c_int32, [pointer, c_char_p, c_size_t, pointer]
    yield "bytes_free predictor_free error_bars_free", None, [pointer]
    yield "predictor_create", c_int32, 4 * [pointer]
    yield "predictor_share", c_int32, 3 * [pointer]
    yield "predictor_dense", c_int32, [pointer, c_int64, c_int64, *4 * [pointer]]
    yield "predictor_csr", c_int32, [pointer, c_int64, c_int64, *6 * [pointer]]
    yield "model_save", c_int32, [pointer, pointer, c_char_p]
    yield "model_save_as", c_int32, [pointer, pointer, pointer, c_char_p]


def declare(signatures: Iterator[tuple[str, Any, list[Any]]]) -> None:
    for names, result, arguments in signatures:
        for name in names.split():
            function = getattr(library, f"plssvm_{name}")
            function.restype, function.argtypes = result, arguments


declare(_signatures())
