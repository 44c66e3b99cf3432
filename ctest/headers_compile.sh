#!/usr/bin/env bash
# Every header compiles without a warning as C99 and C++11: alone, and before or after all the others.
set -euo pipefail
include=$1
headers=("$include"/*/*.h)

compiles() {
    local source
    source=$(printf '#include "%s"\n' "$@")
    for compiler in "${CC:-cc} -xc -std=c99" "${CXX:-c++} -xc++ -std=c++11"; do
        $compiler -Wall -Wextra -Wundef -pedantic -Werror -fsyntax-only -DCL_TARGET_OPENCL_VERSION=120 -I"$include" - <<<"$source"
    done
}

for header in "${headers[@]}"; do
    mapfile -t others < <(printf '%s\n' "${headers[@]}" | grep -vxF "$header")
    compiles "$header"
    compiles "$header" "${others[@]}"
    compiles "${others[@]}" "$header"
done
