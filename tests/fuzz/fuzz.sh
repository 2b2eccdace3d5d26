#!/usr/bin/env bash
# Usage: tests/fuzz/fuzz.sh BUILD [SECONDS [TARGET...]]
#
# Builds the fuzzers in BUILD-fuzz/, seeds them with the files that the tests in BUILD make, and
# runs each for so many seconds. Without SECONDS, each tries a few thousand inputs, from a fixed
# seed. An input that finds something is left in BUILD-fuzz/TARGET/.
set -euo pipefail

tests=$(realpath "$(dirname "$0")/..")
build=$(realpath "$1")
work=$build-fuzz
targets=("${@:3}")
((${#targets[@]})) || targets=(model npy fcs table onnx layers picture)
# Without the last two, addresses and the clock would steer the short run.
length=(-seed=1 -runs=10000 -reload=0 -use_cmp=0)
(($# < 2)) || length=("-max_total_time=$2")

# sow TARGET FILE...
sow() {
    mkdir -p "$work/$1/corpus"
    local file
    for file in "${@:2}"; do
        cp "$file" "$work/$1/corpus/$(cksum <"$file" | tr ' ' -)"
    done
}

make_seeds() {
    local made=$work/made files
    rm -rf "$made"
    mkdir "$made"
    TERCET_KEEP_TEST_FILES=$made "$build/tests/test-io" --quiet
    TERCET_KEEP_TEST_FILES=$made "$build/tests/test-records" --quiet
    find "$made" -type f -size +16k -delete
    shopt -s globstar
    sow model "$tests"/*/*.model
    sow npy "$made"/**/*.npy
    sow fcs "$made"/**/*.fcs
    sow table "$made"/**/*.{csv,tsv,txt,lrn,wts}
    sow onnx "$tests"/onnx/*.onnx
    cp "$tests"/onnx/*.data "$work/onnx"
    mapfile -t files < <(find "$made" -type f -size +0 -regextype egrep \
        ! -regex '.*\.(npy|fcs|csv|tsv|txt|lrn|wts)')
    sow picture "${files[@]}"
    echo 'conv 4 size=3 stride=1 pad=1, batchnorm, relu; maxpool 2 stride=2, avgpool 2
          globalpool, dense 8, hardtanh, tanh, dropout 0.5, dense 1' >"$made/layers"
    sow layers "$made/layers"
}

# An allocation past the cap fails, which is a finding wherever a file's own size should bound it.
try() {
    cd "$work/$1"
    if ! ASAN_OPTIONS=allocator_may_return_null=1:max_allocation_size_mb=64 \
        "../fuzz-$1" corpus -max_len=16384 -timeout=30 "${length[@]}" 2>log; then
        tail -n 60 log >&2
        return 1
    fi
    echo "$1: $(tail -n 1 log)"
}

[[ -f $work/build.ninja ]] ||
    cmake -B "$work" -S "$tests/fuzz" -G Ninja -DCMAKE_C_COMPILER=clang --log-level=WARNING
cmake --build "$work"
(($# > 1)) || rm -rf "$work"/*/corpus
make_seeds
for target in "${targets[@]}"; do
    (try "$target")
done
