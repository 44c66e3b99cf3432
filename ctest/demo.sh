#!/usr/bin/env bash
# The demo finds an edge where there is one, keeps any size of picture, and explains a bad file.
set -euo pipefail
include=$1 lib=$2
examples=$(realpath "$(dirname "$0")/../examples")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

"${CC:-cc}" -Wall -Wextra -Werror -I"$include" "$examples/edges.c" -o edges -L"$lib" -lopenvx -lstb
"${CC:-cc}" -o draw -xc - -lstb <<'C'
#include <stdio.h>
#include <stb/stb_image.h>
int main(void) {
    int width, height;
    unsigned char *pixels = stbi_load("out.png", &width, &height, NULL, 1);
    for (int i = 0; pixels && i < width * height; i++)
        printf("%c%s", pixels[i] ? '#' : '.', (i + 1) % width ? "" : "\n");
}
C

# expect WIDTH PIXELS PICTURE: the grey pixels, given as characters, have the edges drawn in the picture.
expect() {
    printf 'P5 %d %d 255\n%s' "$1" $((${#2} / $1)) "$2" >in.pgm
    ./edges in.pgm out.png
    diff <(./draw) <(echo "$3")
}
expect 1 z .
row='    zzzzz' edge='..####...'
expect 9 "$row$row$row" "$edge"$'\n'"$edge"$'\n'"$edge"

./edges "$examples/coffee.jpg" out.png | grep '600 x 400 pixels, .* ms per frame'

for bad in missing.png "$examples/edges.c"; do
    if ./edges "$bad" out.png 2>message; then exit 1; fi
    grep -F "cannot read the picture $bad" message
done
