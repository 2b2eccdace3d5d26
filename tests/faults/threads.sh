#!/usr/bin/env bash
# Usage: tests/faults/threads.sh
#
# Builds two-threads in build-threads/ with clang and ThreadSanitizer, and runs it. Archer, which
# libomp loads by itself, tells the sanitizer how OpenMP orders its threads.
set -euo pipefail
cd "$(dirname "$0")/../.."

level=portable
[[ $(uname -m) != x86_64 ]] || level=sse2
[[ -f build-threads/build.ninja ]] ||
    cmake -B build-threads -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=clang \
        -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_FLAGS_DEBUG="-g1 -w" -DTERCET_SANITIZE=thread \
        -DTERCET_SIMD_LEVELS=$level -DTERCET_TESTS=ON -DTERCET_APPS=OFF -DTERCET_CUDA=OFF
cmake --build build-threads --target two-threads

export TSAN_OPTIONS=ignore_noninstrumented_modules=1 OMP_WAIT_POLICY=passive
build-threads/tests/two-threads simd
build-threads/tests/two-threads opencl map # the job with the fewest kernels to build
