#!/usr/bin/env bash
# Vector code gets its instruction set only by being inlined. Where that fails, the results stay right, but each
# instruction becomes a call to a function of `core_arch`, at many times the cost.
set -euo pipefail
library=$2/libopenvx.so
[[ $(uname -m) == x86_64 ]] || exit 0

functions=$(nm --demangle --defined-only --format=just-symbols "$library")
for level in avx2 avx512; do
    grep -q "vectorize_$level" <<<"$functions" || { echo "there is no code for $level"; exit 1; }
done
if grep core_arch <<<"$functions" | grep -v _xgetbv; then
    echo "these are called out of line: a function or closure that handles vectors lacks #[inline(always)]"
    exit 1
fi
