#!/usr/bin/env python3
"""A wheel installs this file under the name of each program, and it becomes that program.

It finds the package without importing it, since scikit-learn takes a second to load.
"""

import os
import signal
import sys
from importlib.util import find_spec


def main() -> None:
    name = os.path.basename(os.path.realpath(__file__))
    package = find_spec("plssvm_c")
    if package is None or package.origin is None:
        sys.exit(f"{name}: {sys.executable} does not find the package plssvm_c")
    program = os.path.join(os.path.dirname(package.origin), "bin", name)

    # Python ignores these signals, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    try:
        os.execv(program, sys.argv)
    except OSError as error:
        sys.exit(f"{name}: cannot run {program}: {error.strerror}")


if __name__ == "__main__":
    main()
