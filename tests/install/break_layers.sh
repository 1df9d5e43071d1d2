#!/usr/bin/env bash
# Builds a small project with Limn's layer rules, breaking each of them in turn.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Takes a file, a line to add to it, and the error that must follow (none if empty).
try() {
    rm -rf "$work/tree" && mkdir -p "$work/tree"/{core/low,core/high,widgets} && cd "$work/tree"
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(Trial NONE)
include("$root/resources/cmake/Layers.cmake")
add_subdirectory(core/low)
add_subdirectory(core/high)
add_subdirectory(widgets)
limn_check_layers()
END
    echo 'add_library(low INTERFACE a.h)' >core/low/CMakeLists.txt
    printf 'add_library(high INTERFACE a.h)\ntarget_link_libraries(high INTERFACE low)\n' >core/high/CMakeLists.txt
    echo 'add_library(view INTERFACE)' >widgets/CMakeLists.txt
    touch core/{low,high}/a.h
    echo "$2" >>"$1"
    if { cmake -B build -G Ninja && cmake --build build; } >log 2>&1; then
        [ -z "$3" ] && return
    elif [ -n "$3" ] && tr -s ' \n' ' ' <log | grep -qF "$3"; then
        return
    fi
    cat log
    echo "error: With '$2' in $1, expected: ${3:-success}" >&2
    exit 1
}

try core/high/a.h '#include "core/low/a.h"' ''
try core/low/a.h '#include "core/high/a.h"' 'links no target of core/high/'
try core/low/a.h '#include "../high/a.h"' 'may not use'
try core/low/a.h '#include <QString>' 'may not use'
try core/low/a.h '#include <vtkRenderer.h>' 'may not use'
try core/low/a.h '#include <cuda_runtime.h>' 'may not use'
try core/low/CMakeLists.txt 'target_link_libraries(low INTERFACE view)' 'may not depend on'
try core/low/CMakeLists.txt 'target_link_libraries(low INTERFACE high)' 'depends on itself'
