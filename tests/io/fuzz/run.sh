#!/usr/bin/env bash
# Fuzzes the readers, and the server's arrays, under the address and undefined-behaviour sanitizers.
# Usage: pixi run tests/io/fuzz/run.sh [SECONDS [FORMAT...]]. Corpora and findings stay in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/../../.."

seconds=${1:-60}
formats=("${@:2}")
((${#formats[@]} > 0)) || formats=(nifti nrrd metaimage tiff mrc mgh minc picture dicom seg rtstruct table array)

CXX="clang-22 --driver-mode=g++" CXXFLAGS="-O1 -isystem $CONDA_PREFIX/include -fsanitize=fuzzer-no-link" \
    cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DLIMN_CUDA=OFF \
    -DLIMN_SANITIZE=address,undefined
cmake --build build/fuzz --target "${formats[@]/#/fuzz_}"
export LSAN_OPTIONS=suppressions=tests/io/fuzz/known_leaks.txt
for format in "${formats[@]}"; do
    mkdir -p "build/fuzz/corpus/$format"
    "build/fuzz/bin/fuzz_$format" -max_total_time="$seconds" -timeout=20 -max_len=16384 -verbosity=0 \
        -print_funcs=0 -print_final_stats=1 -close_fd_mask=2 -artifact_prefix="build/fuzz/$format-" "build/fuzz/corpus/$format"
done
