#!/usr/bin/env bash
# A client builds against an installation as it does against MIVisionX's, and AMD's variables steer it.
set -euo pipefail
lib=$2
install=$(realpath "$(dirname "$0")/../tools/install.sh")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

for case in "cpu 0 0" "hip 0 1" "opencl 1 0"; do
    read -r backend opencl hip <<<"$case"
    "$install" "$lib" "$backend" "the prefix"
    diff <(grep -o 'ENABLE_.*' "the prefix/include/mivisionx/openvx_backend.h") \
        <(printf 'ENABLE_OPENCL %s\nENABLE_HIP %s\n' "$opencl" "$hip")
done

"${CC:-cc}" -I"the prefix/include/mivisionx" -o client -xc - -L"the prefix/lib" -lopenvx -lvxu <<'C'
#include <stdio.h>
#include <openvx_backend.h>
#include <vx_ext_amd.h>
int main(void) {
    vx_context context = vxCreateContext();
    vx_graph graph = vxCreateGraph(context);
    vx_image from = vxCreateImage(context, 32, 32, VX_DF_IMAGE_U8);
    vx_node node;
    for (int step = 0; step < 6; step++) {
        vx_image to = step < 5 ? vxCreateVirtualImage(graph, 32, 32, VX_DF_IMAGE_U8)
                               : vxCreateImage(context, 32, 32, VX_DF_IMAGE_U8);
        node = vxEqualizeHistNode(graph, from, to);
        from = to;
    }
    AgoTargetAffinityInfo affinity;
    if (vxProcessGraph(graph) || vxQueryNode(node, VX_NODE_ATTRIBUTE_AMD_AFFINITY, &affinity, sizeof affinity)) return 1;
    puts(affinity.device_type == AGO_TARGET_AFFINITY_GPU ? "GPU" : "CPU");
}
C
run() { env -u FERROVX_TARGET -u FERROVX_DEVICE LD_LIBRARY_PATH="$work/the prefix/lib" "$@" ./client; }
# PoCL alone, so that it is platform 0.
mkdir vendors && cp /etc/OpenCL/vendors/pocl.icd vendors
export OCL_ICD_VENDORS=$work/vendors/
test "$(run AGO_DEFAULT_TARGET=GPU AGO_OPENCL_PLATFORM=0)" = GPU
test "$(run AGO_DEFAULT_TARGET=GPU AGO_OPENCL_PLATFORM=1)" = CPU
test "$(run AGO_DEFAULT_TARGET=GPU AGO_OPENCL_PLATFORM=0 FERROVX_TARGET=cpu)" = CPU

buffers() { run FERROVX_LOG=debug "$@" 2>&1 | grep -oP 'steps \d+, buffers \K\d+'; }
test "$(buffers AGO_BUFFER_MERGE_FLAGS=1)" -gt "$(buffers AGO_BUFFER_MERGE_FLAGS=0)"
