#!/usr/bin/env bash
# Uses an installed wheel of scripts/wheel from Python and through its programs. It needs no compiler.
# Usage: wheel_test.sh PYTHON SCRIPTS_FOLDER BACKEND, with the folder where pip put the programs.
set -euo pipefail
python=$(realpath --no-symlinks "$1")
scripts=$(realpath "$2")
backend=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "Failed at line $LINENO of $0" >&2' ERR
cp "$(dirname "$0")"/../data/{digits.*,*penguins.csv} "$work"
cd "$work"

echo "the programs"
"$scripts/svm-train" -q -g 0.001 -c 10 digits.train model
[[ $("$scripts/svm-predict" digits.test model by-program) == 'Accuracy = 97.1'* ]]
"$scripts/svm-tune" --label species penguins.csv penguins.model >/dev/null 2>&1
"$scripts/svm-predict" new-penguins.csv penguins.model penguins.out >/dev/null
grep -q Gentoo penguins.out
"$scripts/nn-train" -q --epochs 1 digits.train network
[[ $("$scripts/nn-predict" digits.test network /dev/null) == Accuracy* ]]
[[ $("$scripts/svm-bench" --help) == *--compare* ]]

# A launcher keeps its program's exit status, works through a link, and leaves SIGPIPE as it was.
ln -s "$scripts/svm-scale" renamed
[[ $(./renamed digits.train 2>/dev/null | wc -l) == "$(wc -l <digits.train)" ]]
status=0
./renamed absent 2>/dev/null || status=$?
((status == 1))
mkfifo pipe
./renamed pipe >/dev/null 2>&1 &
exec 3>pipe # which returns once the program itself has opened the other end
ignored=0x$(sed -n 's/^SigIgn:\s*//p' "/proc/$!/status")
ignored_here=0x$(sed -n 's/^SigIgn:\s*//p' /proc/$$/status)
exec 3>&-
wait $! || true
((((ignored ^ ignored_here) >> ($(kill -l PIPE) - 1) & 1) == 0))

if [[ $backend == cuda && ! -e /dev/nvidiactl ]]; then
    said=$("$scripts/svm-train" --backend cuda digits.train unwritten 2>&1) && false
    echo "$said"
    [[ $said == *driver* ]]
fi

echo "what the wheel carries"
"$python" - "$backend" <<'END'
import sys
from importlib.metadata import distribution
from pathlib import Path

import plssvm_c
from threadpoolctl import threadpool_info, threadpool_limits

site = Path(plssvm_c.__file__).resolve().parents[1]
carried = [str(path) for path in (site / "plssvm_c.libs").iterdir()]
mapped = {line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines()}
for name in ["libopenblas", "libgomp", "libgfortran", "libcsv"]:
    assert any(name in path and path in mapped for path in carried), f"{name} is not the wheel's"

with threadpool_limits(1):
    pools = {pool["internal_api"]: pool for pool in threadpool_info() if pool["filepath"] in carried}
assert pools["openblas"]["threading_layer"] == "openmp", pools
assert pools["openmp"]["num_threads"] == 1, pools

wheel = distribution("plssvm_c")
licences = {
    name: wheel.read_text(f"licenses/{name}") for name in wheel.metadata.get_all("License-File")
}
needed = [Path(path).name.split("-")[0].replace("openblasp", "openblas") for path in carried]
for name in needed + ["cuda-runtime"] * (sys.argv[1] == "cuda"):
    assert any(name in file and "opyright" in text for file, text in licences.items()), name
assert "GNU LESSER GENERAL PUBLIC LICENSE" in licences["bundled/LGPL-2.1.txt"]
END

# plssvm_c imports NumPy before it loads its library, so only ctypes can load that first.
load_library='import ctypes, importlib.util as u, os
ctypes.CDLL(os.path.dirname(u.find_spec("plssvm_c").origin) + "/libplssvm_c.so")'
for first in "$load_library" 'import plssvm_c' 'import numpy, scipy.linalg, sklearn.cluster'; do
    echo "beside NumPy and scikit-learn, after: ${first##*$'\n'}"
    "$python" - <<END >by-python
$first
import numpy as np
import scipy.linalg
from sklearn.cluster import KMeans
from sklearn.metrics.pairwise import rbf_kernel

import plssvm_c

rows, labels = plssvm_c.load_svmlight_file("digits.train")
rows = rows.toarray()


def check_a_regression():
    """Against the same system, as NumPy's and SciPy's OpenBLAS solve it."""
    kernel = rbf_kernel(rows, gamma=0.001)
    ones = np.ones((len(rows), 1))
    system = np.block([[kernel + np.eye(len(rows)) / 10, ones], [ones.T, 0]])
    solution = scipy.linalg.solve(system, np.append(labels, 0))
    fitted = plssvm_c.LSSVR(gamma=0.001, C=10, tol=1e-9).fit(rows, labels)
    np.testing.assert_allclose(fitted.predict(rows), kernel @ solution[:-1] + solution[-1], atol=1e-3)


def check_clusters():
    """They run on scikit-learn's OpenMP."""
    means = KMeans(10, n_init=1, random_state=0).fit(rows)
    distances = np.linalg.norm(rows[:, None] - means.cluster_centers_, axis=2)
    np.testing.assert_allclose(means.inertia_, np.sum(distances.min(axis=1) ** 2))


for _ in range(2):
    check_a_regression()
    check_clusters()
fitted = plssvm_c.LSSVC(gamma=0.001, C=10).fit(rows, labels)
test_rows = plssvm_c.load_svmlight_file("digits.test", n_features=rows.shape[1])[0]
print(*fitted.predict(test_rows).astype(int), sep="\n")
END
    cmp by-python by-program
done
