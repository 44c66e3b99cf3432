#!/usr/bin/env bash
# Installs the libraries and the headers, the latter also as MIVisionX lays them out.
# usage: install.sh LIBRARY_FOLDER opencl|hip|all|cpu PREFIX
set -euo pipefail
lib=$1 backend=$2 prefix=$3
include=$(dirname "$0")/../include

install -d "$prefix/lib"
cp -P --remove-destination "$lib"/*.so* "$prefix/lib"
for folder in include include/mivisionx; do
    install -D -m 644 -t "$prefix/$folder/VX" "$include"/VX/*.h
done
install -m 644 "$include"/mivisionx/*.h "$prefix/include/mivisionx"

# Clients expect at most one back end, and their build scripts search this text. With both, HIP's devices come first.
case $backend in
opencl) opencl=1 hip=0 ;;
hip | all) opencl=0 hip=1 ;;
*) opencl=0 hip=0 ;;
esac
install -m 644 /dev/stdin "$prefix/include/mivisionx/openvx_backend.h" <<HEADER
// openvx_backend.h: the GPU back end of this installation of FerroVX.
#ifndef OPENVX_BACKEND_H
#define OPENVX_BACKEND_H

#define ENABLE_OPENCL $opencl
#define ENABLE_HIP $hip

#endif
HEADER
