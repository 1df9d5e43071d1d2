#!/usr/bin/env bash
# Installs the library of the build tree $1, then builds the example $2 against it and checks what that finds.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake --install "$1" --component Library --prefix "$work/prefix" >/dev/null
cmake -S "$2" -B "$work/build" -G Ninja -DCMAKE_PREFIX_PATH="$work/prefix"
cmake --build "$work/build"
answer=$("$work/build/refine")
echo "$answer"
# The ball has about 7,200 voxels.
((${answer% *} > 6000 && ${answer% *} < 8500))
