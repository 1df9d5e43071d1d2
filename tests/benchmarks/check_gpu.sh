#!/usr/bin/env bash
# Everything that needs a real GPU: the tests, compute-sanitizer, refinement beside a program that holds the
# card's memory, and the benchmarks. Usage: check_gpu.sh FOLDER_OF_PROGRAMS [SOAK_SECONDS]
set -euo pipefail
bin=$1
seconds=${2:-20}
export LIMN_REQUIRE_GPU=1

echo "== tests"
for program in test_engine test_network test_crops test_prediction; do
    "$bin/$program" --minimal
done

echo "== benchmarks"
"$bin/bench_refine" --runs 40
"$bin/bench_crops" --device cuda

sanitize() {
    compute-sanitizer --error-exitcode 1 --print-limit 3 --tool "$@" --minimal
}
echo "== compute-sanitizer"
sanitize memcheck --leak-check full "$bin/test_engine" --test-case='*every device*'
sanitize memcheck "$bin/test_network" --test-case='*PyTorch*,*one stroke*'
sanitize memcheck "$bin/test_crops" --test-case='*every device*,*wild*'
sanitize memcheck "$bin/test_prediction" --test-case='*every device*'
sanitize synccheck "$bin/test_engine" --test-case='a layer gives*'
sanitize racecheck "$bin/test_engine" --test-case='the CRF matches*'
sanitize synccheck "$bin/test_engine" --test-case='the CRF matches*'

for pressure in "4G" "1G" "300M" "1500M churn"; do
    echo "== beside a program that leaves $pressure"
    # shellcheck disable=SC2086  # the words are its arguments
    coproc HOG { exec "$bin/gpu_hog" $pressure; }
    hog=$HOG_PID
    trap 'kill "$hog" 2>/dev/null || true' EXIT
    head -n 1 <&"${HOG[0]}"
    "$bin/soak_refine" "$seconds"
    kill "$hog"
    wait "$hog" || true
done
echo "== all passed"
