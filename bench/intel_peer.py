"""Times scikit-learn-intelex's fit and predict on float32 arrays, and prints them as JSON."""

import argparse
import json
import time

import numpy as np
from sklearn.datasets import load_svmlight_files
from sklearnex.svm import SVC, SVR

WIDEST_DENSE = 2000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-s", type=int, default=0)
    parser.add_argument("-g", type=float, required=True)
    parser.add_argument("-c", type=float, default=1)
    parser.add_argument("files", nargs=2, help="training rows, and test rows")
    arguments = parser.parse_args()
    rows, labels, test_rows, truth = load_svmlight_files(arguments.files, dtype=np.float32)
    if rows.shape[1] <= WIDEST_DENSE:
        rows, test_rows = rows.toarray(), test_rows.toarray()

    regression = arguments.s == 3
    model = (SVR if regression else SVC)(gamma=arguments.g, C=arguments.c, cache_size=8000)
    began = time.perf_counter()
    model.fit(rows, labels)
    fitted = time.perf_counter()
    predicted = model.predict(test_rows)
    ended = time.perf_counter()
    score = np.mean((predicted - truth) ** 2) if regression else 100 * np.mean(predicted == truth)
    print(json.dumps({"train": fitted - began, "predict": ended - fitted, "score": float(score)}))


if __name__ == "__main__":
    main()
