#!/usr/bin/env bash
# The example of queues finds the spot of every frame, in order.
set -euo pipefail
include=$1 lib=$2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

"${CC:-cc}" -Wall -Wextra -Werror -I"$include" "$(dirname "$0")/../examples/stream.c" -o "$work/stream" -L"$lib" -lopenvx
"$work/stream" | diff - <(for frame in {0..99}; do echo "frame $frame: the spot is at $((10 + 12 * frame))"; done)
