#!/usr/bin/env bash
# Times a wheel's fit, NumPy's product and scikit-learn's k-means: alone, and taking turns in one
# process, where each has its own OpenBLAS or OpenMP.
# Usage: wheel_neighbours.sh PYTHON SCRIPTS_FOLDER, with the folder where pip put the programs.
set -euo pipefail
exec "$1" - "$2" <<'END'
import subprocess
import sys
import tempfile
import time

import numpy as np
from sklearn.cluster import KMeans
from sklearn.datasets import dump_svmlight_file, make_classification

ROUNDS = 5

rows, labels = make_classification(8000, 30, n_informative=10, random_state=0)
square = np.random.default_rng(0).normal(size=(1200, 1200))
neighbours = {
    "NumPy's product": lambda: square @ square,
    "scikit-learn's k-means": lambda: KMeans(50, init=rows[:50], max_iter=20).fit(rows),
}


def seconds(job):
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def usual_seconds(job):
    return np.median([seconds(job) for _ in range(ROUNDS)])


alone = {name: usual_seconds(job) for name, job in neighbours.items()}
with tempfile.TemporaryDirectory() as folder:
    dump_svmlight_file(rows, labels, f"{folder}/data", zero_based=False)
    command = [f"{sys.argv[1]}/svm-train", "-q", "-g", "0.01", "-c", "10", "data", "model"]
    alone["plssvm_c's fit"] = usual_seconds(lambda: subprocess.run(command, cwd=folder, check=True))

from plssvm_c import LSSVC

# Each job starts while the threads of the one before may still be spinning.
jobs = {**neighbours, "plssvm_c's fit": lambda: LSSVC(gamma=0.01, C=10).fit(rows, labels)}
together = {name: [] for name in jobs}
for _ in range(ROUNDS):
    for neighbour in neighbours:
        for name in [neighbour, "plssvm_c's fit"]:
            together[name].append(seconds(jobs[name]))

for name, times in together.items():
    print(f"{name}: {alone[name]:.3f} s alone, {np.median(times):.3f} s in turns")
END
