"""Fits the million set's recipe with landmarks, for card.py. Usage: ten_million.py BACKEND ROWS"""

import sys
import time

from make_sets import HELD_OUT, million_recipe
from plssvm_c import LSSVC

backend, count = sys.argv[1], int(sys.argv[2])
rows, labels = million_recipe(count + HELD_OUT)
for landmarks, aim in ((1024, ""), (4096, "20 s, and more accurate")):
    began = time.perf_counter()
    fitted = LSSVC(landmarks=landmarks, backend=backend).fit(rows[:count], labels[:count])
    seconds = time.perf_counter() - began
    accuracy = fitted.score(rows[count:], labels[count:])
    print(f"{count} rows, {landmarks} landmarks: fit|{seconds:.1f} s, {accuracy:.2%}|{aim}")
