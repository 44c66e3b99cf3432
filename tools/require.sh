#!/usr/bin/env bash
# Makes sure that the named prerequisites are there, installing the Debian packages of those that are not.
# usage: require.sh NAME...    where a name is a command, `stb`, `venv`, `pocl`, `opencl` or `hip-headers`
set -euo pipefail

present() {
    case $1 in
    stb) cc -E -xc - <<<'#include <stb/stb_image.h>' ;;
    venv) python3 -c 'import ensurepip, venv' ;;
    pocl) test -e /etc/OpenCL/vendors/pocl.icd ;;
    opencl) test -e /usr/include/CL/cl.h && test -e "$(cc -print-file-name=libOpenCL.so)" ;;
    hip-headers) test -e /usr/include/hip/hip_runtime_api.h ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

declare -A package=([cc]=build-essential [c++]=build-essential [stb]=libstb-dev [venv]=python3-venv
    [pocl]=pocl-opencl-icd [opencl]=ocl-icd-opencl-dev [hip-headers]=libamdhip64-dev)
missing=()
for name in "$@"; do
    present "$name" && continue
    if [ "$name" = cargo ]; then
        echo "Rust 1.94 or later is needed, and distributions ship older ones: see https://rustup.rs" >&2
        exit 1
    fi
    if [ "$name" = micromamba ]; then
        echo "micromamba is needed to install ROCm from conda-forge: see https://mamba.readthedocs.io" >&2
        exit 1
    fi
    missing+=("${package[$name]:-$name}")
done
[ ${#missing[@]} -gt 0 ] || exit 0

if ! present apt-get; then
    echo "Please install this system's equivalents of these Debian packages: ${missing[*]}" >&2
    exit 1
fi
echo "Installing missing system packages: ${missing[*]}"
as_root=(env DEBIAN_FRONTEND=noninteractive)
[ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --no-install-recommends "${missing[@]}"
