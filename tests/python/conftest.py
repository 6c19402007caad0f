import os
import subprocess
from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def source():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Runs one of the project's programs in the test's folder, which becomes the current one."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        command = [Path(os.environ["PROGRAMS"], name), *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture
def blobs():
    """Rows, and four overlapping classes that first appear in the order 2, 0, 3, 1."""
    random = np.random.default_rng(0)
    classes = np.tile([2, 0, 3, 1], 30)
    rows = random.normal(size=(120, 5)) + 1.5 * random.normal(size=(4, 5))[classes]
    rows[random.random(rows.shape) < 0.2] = 0
    return rows.astype(np.float32).astype(float), classes
