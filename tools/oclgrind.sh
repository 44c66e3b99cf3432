#!/usr/bin/env bash
# Runs a program under Oclgrind, and fails if that has any complaint, which on its own it would only print.
set -euo pipefail
log=$(mktemp)
trap 'rm -f "$log"' EXIT
oclgrind --check-api --log "$log" "$@"
! grep . "$log"
