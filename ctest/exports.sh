#!/usr/bin/env bash
# The library exports exactly the functions that the headers declare, under its versioned name.
set -euo pipefail
include=$1 lib=$2

declared=$(printf '#include "%s"\n' "$include"/*/*.h | "${CC:-cc}" -E -P -I"$include" -DVX_API_ENTRY=@ -DCL_TARGET_OPENCL_VERSION=120 -xc - |
    tr '\n' ' ' | grep -oP '@[^(]*?\K\w+(?=\()' | sort -u)
exported=$(nm -D --defined-only --format=just-symbols "$lib/libopenvx.so" | sort)
diff --label declared --label exported -u <(echo "$declared") <(echo "$exported")

for name in libopenvx libvxu; do
    diff <(objdump -p "$lib/$name.so" | awk '$1 == "SONAME" { print $2 }') <(echo "$name.so.1")
done
