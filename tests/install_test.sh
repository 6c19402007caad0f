#!/usr/bin/env bash
# Installs a build into an empty folder, and builds the examples and the README's against it in every way.
# Usage: install_test.sh BUILD_FOLDER
set -euo pipefail
source_folder=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "Failed at line $LINENO: $BASH_COMMAND" >&2' ERR
cmake --install "$1" --prefix "$work/prefix" >/dev/null
cd "$work"
libraries=$(dirname "$(find "$work/prefix" -name libplssvm_c.a)")

exported=$(nm -D --defined-only "$libraries/libplssvm_c.so" && nm -g --defined-only "$libraries/libplssvm_c.a")
if grep -E '^[0-9a-f]+ . ' <<<"$exported" | grep -v ' plssvm_'; then
    echo "the libraries export names that do not begin with plssvm_" >&2
    exit 1
fi
[[ $(readelf -d "$libraries/libplssvm_c.so") == *'soname: [libplssvm_c.so.0]'* ]]

if readelf -d "$1/bin/svm-train" "$1/lib/libplssvm_c.so" | grep -E 'R(UN)?PATH.*(\[:|::|:\])'; then
    echo "a run path has an empty entry, which means the current folder" >&2
    exit 1
fi
blas_of() {
    ldd "$1" | awk '/blas/ { print $3 }'
}
[[ $(blas_of prefix/bin/svm-train) == "$(blas_of "$1/bin/svm-train")" ]]

cp -r prefix/share/doc/plssvm_c/examples .
awk '/^```/ { inside = $0 == "```c"; next } inside' "$source_folder/README.md" >examples/readme.c
export PKG_CONFIG_PATH=$libraries/pkgconfig
read -ra shared <<<"$(pkg-config --cflags --libs plssvm_c) -Wl,-rpath,$libraries"
read -ra static <<<"$(pkg-config --cflags --libs --static plssvm_c | sed 's/-lplssvm_c/-l:libplssvm_c.a/')"
declare -A compilers=([C]='cc -std=c11' [CXX]='c++ -x c++')
declare -A expected=([readme]='-1 1 1 -1' [network]='0.00 0.00 1.00 0.00'
    [arrays]="plssvm_c $(pkg-config --modversion plssvm_c) predicts 1 2 1")

for language in C CXX; do
    cmake -G Ninja -S examples -B $language -DLANGUAGE=$language -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
    cmake --build $language >/dev/null
    for example in "${!expected[@]}"; do
        read -ra compile <<<"${compilers[$language]} -Wall -Wextra -Wpedantic -Werror -c -o example.o"
        "${compile[@]}" "examples/$example.c" -Iprefix/include
        "${compile[0]}" example.o "${shared[@]}" -o "$language/${example}_by_pkg_config_shared"
        "${compile[0]}" example.o "${static[@]}" -o "$language/${example}_by_pkg_config_static"
        for program in "$language/$example"_*; do
            printed=$("$program")
            echo "$program: $printed"
            [[ $printed == "${expected[$example]}" ]]
            [[ $program == *_shared ]] || [[ $(readelf -d "$program") != *libplssvm_c* ]]
        done
    done
done

if grep -qx PLSSVM_MPI:BOOL=ON "$1/CMakeCache.txt"; then
    mpicc examples/ranks.c "${shared[@]}" -o ranks
    [[ $(./ranks "$source_folder/data/digits.train" model) == 'Trained on 1 devices' ]]
else
    [[ ! -e prefix/include/plssvm_c/mpi.h && $(nm -D "$libraries/libplssvm_c.so") != *MPI_* ]]
fi

# Usage: completions PROGRAM WORD_BEFORE WORD
completions() {
    # shellcheck source=/dev/null
    source "prefix/share/bash-completion/completions/$1"
    _plssvm_c "prefix/bin/$1" "$3" "$2"
    echo "${COMPREPLY[*]}"
}
[[ $(completions svm-train svm-train --max) == '--max-iter --max_iter' ]]
[[ $(completions nn-train --optimizer ad) == 'adam adagrad adadelta' ]]
[[ $(completions svm-bench --backend '') == 'openmp cuda hip' ]]
[[ $(completions svm-predict -q dig) == '' ]]

for program in prefix/bin/*; do
    page=$(groff -man -Tascii -ww -P-cbou "prefix/share/man/man1/${program##*/}.1" 2>warnings)
    [[ ! -s warnings && $page == *"${program##*/} - "* ]]
    for flag in $(completions "${program##*/}" "" -); do
        [[ $page == *"$flag"* ]]
    done
done
