#!/usr/bin/env bash
# Runs a program on Oclgrind's device, and fails if that has any complaint, which on its own it would only print.
set -euo pipefail
OCLGRIND_LOG=$(mktemp)
trap 'rm -f "$OCLGRIND_LOG"' EXIT
# The library opens the OpenCL loader itself, so Oclgrind must be one of the loader's drivers and cannot be preloaded.
export OCL_ICD_VENDORS=/usr/lib/oclgrind/liboclgrind-rt-icd.so
# Oclgrind cannot interpret all that its own optimiser emits.
export OCLGRIND_LOG OCLGRIND_CHECK_API=1 OCLGRIND_BUILD_OPTIONS=-cl-opt-disable
"$@"
! grep . "$OCLGRIND_LOG"
