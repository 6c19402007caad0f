"""Least-squares support vector machines and small networks, as scikit-learn estimators."""

from ._classifier import LSSVC
from ._context import LibraryWarning, devices
from ._files import load_svmlight_file
from ._library import library
from ._network_estimators import NetworkClassifier, NetworkRegressor
from ._regressor import LSSVR
from ._tuning import Tuning, residuals, tune

__version__: str = library.plssvm_version().decode()
__all__ = [
    "LSSVC",
    "LSSVR",
    "LibraryWarning",
    "NetworkClassifier",
    "NetworkRegressor",
    "Tuning",
    "devices",
    "load_svmlight_file",
    "residuals",
    "tune",
]
