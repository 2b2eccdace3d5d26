#!/usr/bin/env bash
# Runs tercet-conformance on everything that a machine without a GPU can stand in for.
# Usage: tests/conformance.sh BUILD_FOLDER
set -euo pipefail
conformance=$1/bin/tercet-conformance

check() {
    printf '\n-- %s\n' "$1"
    "$conformance" "${@:2}" | grep -v 'not asked for'
}

on_processor() {
    check "Every SIMD level of this processor, and POCL in its own shape" --require simd,opencl
    check "POCL at 4 lanes" --device opencl --lanes 4 --quick
    check "POCL at 8 lanes" --device opencl --lanes 8 --quick
}

# Oclgrind exits with 0 whatever it finds, so its log is the verdict.
on_oclgrind() {
    local log
    log=$(mktemp)
    OCL_ICD_VENDORS=$(find /usr/lib -name liboclgrind-rt-icd.so -print -quit) \
        OCLGRIND_DATA_RACES=1 OCLGRIND_CHECK_API=1 OCLGRIND_LOCAL_MEM_SIZE=49152 OCLGRIND_LOG=$log \
        check "Oclgrind, for races and stray reads" --device opencl --small --no-guards
    head -n 60 "$log"
    [[ ! -s $log ]]
    rm "$log"
}

as_gpu() {
    export POCL_WORK_GROUP_SPECIALIZATION=0 # or it compiles a kernel again for each size of group
    check "POCL in the GPU shape" --device opencl --lanes 32
    check "POCL as a small GPU" --device opencl --lanes 32 --gangs 3 --local-memory 32000 --quick
    on_oclgrind
}

# Building kernels takes one core, so the two halves run side by side, each with its own cache.
build=$(realpath "$1")
XDG_CACHE_HOME=$build/cache-cpu on_processor &
processor=$!
XDG_CACHE_HOME=$build/cache-gpu as_gpu >"$build/conformance-gpu.log" 2>&1 &
gpu=$!
status=0
wait $processor || status=1
wait $gpu || status=1
cat "$build/conformance-gpu.log"
exit $status
