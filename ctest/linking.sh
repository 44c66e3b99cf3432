#!/usr/bin/env bash
# A program that makes an immediate call links and runs with each of the link lines that clients use.
set -euo pipefail
include=$1 lib=$2
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

"${CC:-cc}" -I"$include" -c -o "$work/client.o" -xc - <<'C'
#include <VX/vx.h>
#include <VX/vxu.h>
int main(void) {
    vx_context context = vxCreateContext();
    vx_image input = vxCreateImage(context, 16, 16, VX_DF_IMAGE_U8);
    vx_image output = vxCreateImage(context, 16, 16, VX_DF_IMAGE_U8);
    return vxuNot(context, input, output) != VX_SUCCESS || vxReleaseContext(&context) != VX_SUCCESS;
}
C

for mode in --as-needed --no-as-needed; do
    for libraries in "-lopenvx" "-lopenvx -lvxu" "-lvxu -lopenvx"; do
        read -ra flags <<<"$libraries"
        echo "$mode $libraries"
        "${CC:-cc}" "$work/client.o" -o "$work/client" -L"$lib" -Wl,"$mode" "${flags[@]}"
        "$work/client"
    done
done
