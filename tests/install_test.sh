#!/usr/bin/env bash
# Installs a build into an empty folder, and builds the README's C example against it in every way.
# Usage: install_test.sh BUILD_FOLDER
set -euo pipefail
source_folder=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cmake --install "$1" --prefix "$work/prefix" >/dev/null
cd "$work"
libraries=$(dirname "$(find "$work/prefix" -name libplssvm_c.a)")

exported=$(nm -D --defined-only "$libraries/libplssvm_c.so" && nm -g --defined-only "$libraries/libplssvm_c.a")
if grep -E '^[0-9a-f]+ . ' <<<"$exported" | grep -v ' plssvm_'; then
    echo "the libraries export names that do not begin with plssvm_" >&2
    exit 1
fi

if readelf -d "$1/bin/svm-train" "$1/lib/libplssvm_c.so" | grep -E 'R(UN)?PATH.*(\[:|::|:\])'; then
    echo "a run path has an empty entry, which means the current folder" >&2
    exit 1
fi
blas_of() {
    ldd "$1" | awk '/blas/ { print $3 }'
}
[[ $(blas_of prefix/bin/svm-train) == "$(blas_of "$1/bin/svm-train")" ]]

example_in() {
    awk '/^```/ { inside = $0 == "```c"; next } inside' "$source_folder/$1"
}
example_in README.md >example.c
example_in docs/networks.md >network.c
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.22)
project(example C)
find_package(plssvm_c REQUIRED COMPONENTS static)
add_executable(with_shared example.c)
add_executable(with_static example.c)
target_link_libraries(with_shared plssvm_c::plssvm_c)
target_link_libraries(with_static plssvm_c::static)
END
cmake -G Ninja -B . -DCMAKE_PREFIX_PATH="$work/prefix" >/dev/null
cmake --build . >/dev/null

export PKG_CONFIG_PATH=$libraries/pkgconfig
read -ra flags <<<"$(pkg-config --cflags --libs plssvm_c)"
read -ra static_flags <<<"$(pkg-config --cflags --libs --static plssvm_c)"
cc -std=c11 -Wall -Wextra -Wpedantic -Werror example.c "${flags[@]}" -Wl,-rpath,"$libraries" -o from_c
c++ -Wall -Wextra -Werror -x c++ example.c "${flags[@]}" -Wl,-rpath,"$libraries" -o from_cpp
cc example.c "${static_flags[@]/#-lplssvm_c/-l:libplssvm_c.a}" -o from_c_static

for program in with_shared with_static from_c from_cpp from_c_static; do
    printed=$("./$program")
    echo "$program: $printed"
    [[ $printed == "-1 1 1 -1" ]]
done
cc -std=c11 -Wall -Wextra -Wpedantic -Werror network.c "${flags[@]}" -Wl,-rpath,"$libraries" -o network
[[ $(./network) == "0.00 0.00 1.00 0.00" ]]
prefix/bin/svm-train "$source_folder/data/digits.train"
