#!/usr/bin/env bash
# Runs the Python tests on the package in python/, with a build's library and programs.
# Usage: python_test.sh PYTHON BUILD_FOLDER [PYTEST_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/.."
package=$2/python/plssvm_c
rm -rf "$package"
mkdir -p "$package"
cp python/plssvm_c/*.py "$2/lib/libplssvm_c.so" "$package"
# With this variable, scikit-learn runs the one check that it would skip.
SCIPY_ARRAY_API=1 PYTHONPATH=$2/python PROGRAMS=$2/bin exec "$1" -m pytest -q -p no:cacheprovider "${@:3}"
