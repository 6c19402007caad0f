# shellcheck shell=bash
# What the scripts share. Sourcing this moves to the root of the checkout.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

# Installs those of the named Debian or Ubuntu packages that are missing, and says which.
need_packages() {
    local missing=() package sudo=()
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu. Assuming that the likes of these are installed: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing: ${missing[*]}"
    ((EUID == 0)) || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Makes a Python environment in build/, with the packages that a requirements file lists.
need_python() {
    local folder=$1 requirements=$2
    cmp -s "$requirements" "$folder/installed.txt" && return
    need_packages python3 python3-venv
    echo "Installing into $folder: $(xargs <"$requirements")"
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet -r "$requirements"
    cp "$requirements" "$folder/installed.txt"
}

# Has later builds share their objects, also with a clone that is laid out like this checkout.
use_ccache() {
    need_packages ccache
    export CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
    export CCACHE_DIR=$PWD/build/ccache CCACHE_BASEDIR=$PWD
}

# The preset for the card in this machine, if there is one.
best_preset() {
    if command -v nvcc >/dev/null && nvidia-smi -L >/dev/null 2>&1; then
        echo cuda
    elif [[ -e /dev/kfd ]] && command -v hipconfig >/dev/null; then
        echo hip
    else
        echo openmp
    fi
}

# Usage: usage ARGUMENT. Prints the calling script's heading and exits, with 0 only for --help.
usage() {
    sed -n '2,3s/^# //p' "scripts/$(basename "$0")"
    [[ $1 == --help ]] && exit 0
    exit 1
}

check_preset() {
    [[ $1 =~ ^(openmp|cuda|hip|hip-nvidia|mpi|sanitize)$ ]] || usage "$1"
}

need_build_packages() {
    need_packages build-essential cmake ninja-build pkg-config \
        libopenblas-openmp-dev zlib1g-dev libcsv-dev libjansson-dev
}

need_test_packages() {
    need_packages groff-base libcmocka-dev libsvm-dev libsvm-tools locales python3 xz-utils
    command -v python >/dev/null || need_packages python-is-python3 # for LIBSVM's svm-grid
}

# Usage: build PRESET [CMAKE_OPTION...]
build() {
    need_build_packages
    if [[ $1 == hip* && ! -d ${ROCM_PATH:-/opt/rocm} ]]; then
        need_packages hipcc
    fi
    if [[ $1 == mpi ]]; then
        need_packages libopenmpi-dev openmpi-bin
        set -- "$@" -DPLSSVM_BACKEND="$(best_preset)"
    fi
    echo "Building in build/$1"
    cmake --preset "$@" --log-level=WARNING >/dev/null
    cmake --build --preset "$1"
}

# Usage: build_with_tests PRESET. In CI, warnings are errors.
build_with_tests() {
    need_test_packages
    build "$1" -DPLSSVM_BUILD_TESTS=ON -DPLSSVM_WERROR="${CI:-OFF}"
}

# Prints the codename of this system's release, and the mirror from which apt takes that.
system_archive() {
    local id codename mirror
    id=$(sed -n 's/^ID=//p' /etc/os-release)
    codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    # shellcheck disable=SC2016 # apt expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' "Origin: ${id^}" "Codename: $codename" | sed -n 1p)
    if [[ -z $mirror ]]; then
        echo "apt knows no mirror of $id $codename. Run apt-get update." >&2
        return 1
    fi
    echo "$codename $mirror"
}
