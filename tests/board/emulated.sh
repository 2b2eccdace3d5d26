#!/usr/bin/env bash
# Checks a cross build under QEMU. The answers of the host's build, in build/, are the standard.
# Usage: tests/board/emulated.sh aarch64|armhf TRIPLET [TARBALL]
set -euo pipefail
architecture=$1 triplet=$2 tarball=${3:+$(realpath "$3")}
source=$PWD build=$PWD/build-$1
PATH=$PWD/build/bin:$PATH
if [[ $architecture == aarch64 ]]; then
    qemu=qemu-aarch64 cores=(cortex-a53:neon cortex-a76:neondot)
else
    qemu=qemu-arm cores=(cortex-a7:neon)
fi
cd "$(mktemp -d)"
trap 'rm -rf "$PWD"' EXIT

say() { printf '\n-- %s\n' "$*"; }

# Without a tarball this is a part of ./run test, and has to be quick.
check_conformance() {
    local core jobs=() size=--quick
    [[ -z $tarball ]] || size=--small
    say "Conformance on ${cores[*]}"
    for core in "${cores[@]}"; do
        $qemu -L "$build/sysroot" -cpu "${core%:*}" "$build/bin/tercet-conformance" \
            --device "simd:${core#*:}" --threads 2 $size --no-guards >"$core.log" 2>&1 &
        jobs+=($!)
    done
    local job status=0
    for job in "${jobs[@]}"; do wait "$job" || status=1; done
    grep -hv 'not asked for' ./*.log
    return $status
}

make_model() {
    tercet draw xray films --count 16
    tercet-xray train films -o float.model --epochs 2 --device simd
    tercet-xray quantize float.model films -o int8.model --device simd
    cat films/*/*.png >bytes
    head -c $((3 * 100 * 80)) bytes >frames # any bytes will do as pixels
}

# link COMPILER BUILD_FOLDER OUTPUT [OPTION...]
link() {
    $1 -O2 -s -I"$source/include" "$source/examples/board/predict.c" "${@:4}" \
        "$2/lib/libtercet.a" -ljansson -fopenmp -lm -Wl,--gc-sections -o "$3" 2>link.txt ||
        { cat link.txt && false; }
}

check_static_predictor() {
    say "A static program that only predicts"
    local core size static=(-static --sysroot="$build/sysroot")
    link cc "$source/build" on-host
    link "$triplet-gcc" "$build" predict "${static[@]}"
    link "$triplet-gcc" "$build" guarded "${static[@]}" "$source/tests/board/no_allocation.c" \
        -Wl,--wrap={tc_pixels_fit,malloc,calloc,realloc,memalign,aligned_alloc,posix_memalign}
    size=$(stat -c %s predict)
    echo "It has $size bytes."
    ((size < 2000000))
    ./on-host int8.model 100 80 <frames | tee expected
    for core in "${cores[@]}"; do
        $qemu -cpu "${core%:*}" guarded int8.model 100 80 <frames | diff expected -
    done
    echo "It allocates nothing while predicting, and its int8 answers are the host's."
}

# A film of 100 x 80 bytes, in DICOM's explicit little-endian syntax.
write_dicom() {
    head -c 128 /dev/zero
    printf 'DICM\2\0\0\0UL\4\0\34\0\0\0\2\0\20\0UI\24\0%s\0' 1.2.840.10008.1.2.1
    printf '\50\0\2\0US\2\0\1\0\50\0\4\0CS\14\0%s' 'MONOCHROME2 '
    printf '\50\0\20\0US\2\0\120\0\50\0\21\0US\2\0\144\0'
    printf '\50\0\0\1US\2\0\10\0\50\0\1\1US\2\0\10\0\50\0\2\1US\2\0\7\0\50\0\3\1US\2\0\0\0'
    printf '\340\177\20\0OB\0\0\100\37\0\0'
    head -c 8000 frames
}

on_board() { $qemu -L root -cpu "${cores[0]%:*}" "root/opt/bin/$1" "${@:2}"; }

check_tarball() {
    say "The tarball, in a root that has nothing but glibc"
    mkdir -p root/{lib,opt}
    cp -L "$build/sysroot/usr/lib/$triplet"/{ld-linux*,libc.so.6,libm.so.6} root/lib
    tar -xzf "$tarball" -C root/opt --strip-components=1
    local program
    for program in root/opt/bin/*; do on_board "${program##*/}" --version; done
    for program in root/opt/lib/tercet/*.so; do
        $qemu -L root root/lib/ld-linux* --library-path root/opt/lib --list "$program" >/dev/null
    done
    write_dicom >film.dcm
    tercet-xray predict int8.model films film.dcm >expected
    on_board tercet-xray predict int8.model films film.dcm | tee found | sed -n '1,2p;$p'
    diff expected found
    on_board tercet-xray export float.model -o board.onnx
    tercet-xray import board.onnx -o back.model
    on_board tercet-xray train films -o board.model --init back.model --epochs 1
    echo "From PNG and DICOM films, its int8 answers are the host's."
}

check_conformance
make_model >/dev/null
check_static_predictor
[[ -z $tarball ]] || check_tarball
