"""Checks of parameters and arguments, whose errors name them."""

import io
import numbers
from collections.abc import Collection

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import check_array, check_scalar


def check_choice(value: object, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value


def check_weights(weights: ArrayLike | None, count: int) -> NDArray[np.float64] | None:
    if weights is None:
        return None
    if isinstance(weights, numbers.Real):
        weights = np.full(count, weights)
    checked: NDArray[np.float64] = check_array(
        weights, ensure_2d=False, dtype=np.float64, order="C", input_name="sample_weight"
    )
    if checked.shape != (count,):
        raise ValueError(f"sample_weight has the shape {checked.shape}, and there are {count} rows")
    if not checked.any():
        raise ValueError("sample_weight must hold at least one weight that is not zero")
    return checked


def check_real(value: object, name: str) -> float:
    return float(check_scalar(value, name, numbers.Real))


def check_whole(value: object, name: str, least: int, most: int = 2**31 - 1) -> int:
    return int(check_scalar(value, name, numbers.Integral, min_val=least, max_val=most))


def check_flag(value: object, name: str) -> bool:
    if not isinstance(value, numbers.Integral | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def check_binary_file(file: object, method: str) -> None:
    """`method` is "read" or "write"."""
    if isinstance(file, io.TextIOBase):
        raise TypeError("the file must be open in binary mode")
    if not hasattr(file, method):
        raise TypeError(f"a path or an open file is needed, not {file!r}")
