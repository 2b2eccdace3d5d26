#!/usr/bin/env bash
# Uses Tercet as other projects do, outside the checkout: from its packages, and through FetchContent.
# Usage: tests/installed.sh BUILD_FOLDER [packages|fetched]
set -Eeuo pipefail
source=$(realpath "$(dirname "$0")/..") build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "installed.sh: line $LINENO failed" >&2' ERR
cd "$scratch"
export XDG_CACHE_HOME=$build/cache-cpu

say() { printf '\n-- %s\n' "$*"; }

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || { printf '%s failed:\n%s\n' "$*" "$(tail -n 40 <<<"$output")" && false; }
}

# has PATTERN: some line of the input matches. lacks PATTERN: none does.
has() {
    local input
    input=$(cat)
    grep -qE -- "$1" <<<"$input" || { printf 'No "%s" in:\n%s\n' "$1" "$input" && false; }
}
lacks() { ! grep -E -- "$1" || { echo "These lines should not match \"$1\"." && false; }; }

# Films to train on, and more to label. One more is a TIFF, which takes a plugin to read.
make_films() {
    quietly "$build/bin/tercet" draw xray films --count 400
    quietly "$build/bin/tercet" draw xray new --count 40 --seed 2
    local field
    {
        printf 'II*\0\10\0\0\0\6\0'
        for field in '\0\1 \100' '\1\1 \100' '\2\1 \10' '\6\1 \1' '\21\1 \126'; do
            printf '%b\3\0\1\0\0\0%b\0\0\0' "${field% *}" "${field#* }"
        done
        printf '\27\1\3\0\1\0\0\0\0\20\0\0\0\0\0\0'
        head -c 4096 "$build/bin/tercet"
    } >film.tif
}

# try_examples FOLDER CMAKE_OPTION...
try_examples() {
    local folder=$1 right
    quietly cmake -S "$scratch/examples" -B "$folder" -G Ninja -DCMAKE_EXPORT_COMPILE_COMMANDS=ON "${@:2}"
    quietly cmake --build "$folder"
    "$folder/classify"
    "$folder/pictures" films "$folder/model" new/*/* film.tif >"$folder/labels"
    right=$(grep -cE '^new/([^/]+)/.*: \1,' "$folder/labels")
    echo "Of 40 new films, $right are labelled rightly."
    ((right >= 30))
    head -c 4096 film.tif | "$folder/predict" "$folder/model" 64 64 | has .
    { "$folder/pictures" absent "$folder/model" 2>&1 || true; } | has '^pictures: absent'
    "$folder/queue" | has '^7 10 15 22$'
    "$folder/check-swish" --require simd,opencl --junit "$folder/results.xml"
    has '<testcase classname="opencl:0" name="swish" time="[0-9.]+"></' <"$folder/results.xml"
}

# ---- From the packages ----

check_deb() {
    say "The .deb"
    dpkg-deb --field tercet_*.deb Depends | tee depends
    has 'libjansson4.*libpng16' <depends
    lacks 'opencl|cuda|tercet' <depends
    dpkg-deb --extract tercet_*.deb deb
    quietly deb/usr/bin/tercet-xray train films -o deb/model --epochs 2
    deb/usr/bin/tercet-xray predict deb/model film.tif | has '^film.tif,'
}

check_names() {
    say "The libraries' names"
    grep -ohE 'tc_[a-z0-9_]+' "$prefix"/include/tercet/*.h | sort -u >public
    nm --dynamic --defined-only --just-symbols "$libraries"/*.so | grep '^[^/]' | sort -u >exported
    comm -13 public exported | lacks .
    grep -hv '^typedef\|^static' "$prefix"/include/tercet/*.h | grep -oP '^\w.*?\K\btc_\w+(?=\()' | sort -u |
        comm -23 - exported | lacks .
    nm --extern-only --defined-only --just-symbols "$libraries"/*.a | sed '/^tc_/d' | lacks '[^:]$'
    readelf --dynamic "$libraries/libtercet.so" | has 'soname: \[libtercet.so.[0-9]+.[0-9]+\]'
}

check_headers() {
    say "Each header alone, as C11 and C++11"
    local strict=(-fsyntax-only -I"$prefix/include" -Wall -Wextra -pedantic -Werror)
    cc -std=c11 "${strict[@]}" -x c "$prefix"/include/tercet/*.h
    c++ -std=c++11 "${strict[@]}" -x c++ "$prefix"/include/tercet/*.h
    # A function that lacked C linkage would not be found.
    {
        echo '#include <tercet/tercet.h>'
        echo '#include <tercet/check.h>'
        sed 's/.*/const void *volatile at_& = (const void *)\&&;/' exported
        echo 'int main() {}'
    } >all.cpp
    # shellcheck disable=SC2046 # the flags are words
    c++ all.cpp $(pkg-config --cflags --libs tercet-io tercet-check) -o all
}

check_pkg_config() {
    say "pkg-config, statically, beside a name that Tercet uses within"
    echo 'int file_read, memory_free, filter_kernel;' >own.c
    # shellcheck disable=SC2046
    cc examples/pictures/pictures.c own.c -o static $(pkg-config --cflags --libs --static tercet-io |
        sed -E 's/-l(tercet[^ ]*)/-l:lib\1.a/g')
    readelf --dynamic static | lacks libtercet
    TERCET_PLUGINS=$libraries/tercet ./static new static.model film.tif | has '^film.tif: '
    # shellcheck disable=SC2046
    quietly cc -static examples/pictures/pictures.c -o alone $(pkg-config --cflags --libs --static tercet-io)
    { TERCET_PLUGINS=$libraries/tercet ./alone new alone.model film.tif 2>&1 || true; } |
        has 'film.tif: TIFF needs a plugin, which .* -static cannot load'
    if command -v nvcc >/dev/null; then
        # shellcheck disable=SC2046
        nvcc examples/queue/cuda.cu $(pkg-config --cflags --libs tercet) -o stream
    fi
}

# One target takes kernels from two directories, and one of them is written as C allows.
check_kernel_sources() {
    say "Kernels from two directories, with comments and nested headers"
    mkdir -p two/more/util
    cp examples/kernel/* two
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(Two C)' 'find_package(Tercet REQUIRED)' \
        'add_executable(check check.c)' 'target_link_libraries(check PRIVATE Tercet::check m)' \
        'tercet_add_kernels(check other.cl)' 'add_subdirectory(more)' >two/CMakeLists.txt
    echo 'tercet_add_kernels(check swish.cl)' >two/more/CMakeLists.txt
    sed s/swish/other/g two/swish.h >two/other.h
    sed s/swish/other/g two/swish.cl >two/other.cl
    echo '#include "../swish.h"' >two/more/swish.h
    echo '#include "b.h"' >two/more/util/a.h
    echo '#define ONE 1.F' >two/more/util/b.h
    {
        printf '%s\n' '// #include "old.h"' '// reads images/*.png' '#include "util/a.h"'
        sed 's/1[.]F/ONE/' two/swish.cl
        echo '/* The end. */'
    } >two/more/swish.cl
    quietly cmake -S two -B two/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix" -DTERCET_CUDA_ARCHITECTURE=sm_90
    quietly cmake --build two/build
    two/build/check --device opencl --quick | has '^1 passed'
}

# complete_line WORD...: what bash offers for the last word.
complete_line() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY
    # shellcheck source=/dev/null
    source "$prefix/share/bash-completion/completions/$1"
    "_$1" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
    echo "${COMPREPLY[*]}"
}

check_manuals() {
    say "Man pages and completion"
    local program name
    for program in "$prefix"/bin/*; do
        name=${program##*/}
        mandoc -T lint -W error "$prefix/share/man/man1/$name.1"
        zsh -n "$prefix/share/zsh/site-functions/_$name"
        complete_line "$name" --he | has '^--help$'
    done
    mandoc -T ascii "$prefix/share/man/man1/tercet-xray.1" | sed 's/.\x08//g' | has '--epochs=N'
    complete_line tercet-xray pre | has '^predict$'
    complete_line tercet-xray train --epo | has '^--epochs$'
    complete_line tercet-xray train --optimizer = '' | has '^adam sgd$'
    complete_line tercet-som train --rule '' | has '^batch online ring$'
    "$prefix/bin/tercet" --help | has '--generate man'
    complete_line tercet-conformance --device op | has '^opencl$'
}

packages() {
    local generators=TGZ
    command -v dpkg-shlibdeps >/dev/null && generators+=';DEB'
    quietly cpack --config "$build/CPackConfig.cmake" -G "$generators" -B "$scratch"
    [[ $generators == TGZ ]] || check_deb

    say "The tarball, through find_package"
    prefix=$scratch/moved
    mkdir "$prefix"
    tar -xzf tercet-*.tar.gz -C "$prefix" --strip-components=1
    libraries=$(dirname "$(find "$prefix" -name libtercet.a)")
    export PKG_CONFIG_PATH=$libraries/pkgconfig
    { grep -rlIF -e "$source" -e "$build" "$prefix" || true; } | lacks .
    try_examples found -DCMAKE_PREFIX_PATH="$prefix" -DTERCET_CUDA_ARCHITECTURE=sm_90
    found/check-swish --device opencl --lanes 32 | has '^2 passed'
    check_names
    check_headers
    check_pkg_config
    check_kernel_sources
    check_manuals
}

# ---- Through FetchContent ----

fetched() {
    say "FetchContent"
    local git=(git --git-dir=repository.git --work-tree="$source" -c user.name=test -c user.email=)
    git init --quiet --bare --initial-branch=main repository.git
    "${git[@]}" add "$source"/{CMakeLists.txt,apps,cl,cmake,conformance,cuda,include,simd,src}
    "${git[@]}" -c commit.gpgsign=false commit --quiet --no-verify --message Snapshot

    # One level and one plugin keep this quick.
    local level=portable
    [[ $(uname -m) != x86_64 ]] || level=sse2
    try_examples fetched -DREPOSITORY="file://$scratch/repository.git" -DCMAKE_C_FLAGS_DEBUG= \
        -DCMAKE_BUILD_TYPE=Debug -DTERCET_SIMD_LEVELS=$level -DTERCET_{CUDA,DICOM,MPI,NIFTI,ONNX}=OFF

    # The project gets none of Tercet's flags, private headers, programs, tests or installed files.
    grep '"command".*/classify/classify.c' fetched/compile_commands.json | tee compiled | has include
    lacks ' -[WDOf]|-std|-src/src' <compiled
    ninja -C fetched -t targets all | lacks '^(test|bench|tercet-xray|package)'
    find fetched -name tercet-conformance -type f | lacks .
    quietly cmake --install fetched --prefix fetched/installed
    [[ ! -e fetched/installed ]]
}

# ---- The manual ----

# Each block of C or CMake on these pages is a part of an example, and so has just been built.
check_quotations() {
    local examples block
    examples=$(find examples -type f -exec sed 's/^ *//' {} +)
    while IFS= read -r -d '' block; do
        [[ $examples == *"$block"* ]] || { printf 'No example has:\n%s\n' "$block" && false; }
    done < <(sed 's/^ *//' "$source"/docs/{library,kernels}.md |
        awk '/^```$/ && on { printf "%c", 0; on = 0 } on { print } /^```(c|cpp|cmake)$/ { on = 1 }')
}

cp -r "$source/examples" .
check_quotations
make_films
if (($# > 1)); then
    "$2"
    exit
fi
fetched >fetched.log 2>&1 &
fetching=$!
packages &
status=0
wait $! || status=1
wait $fetching || status=1
cat fetched.log
exit $status
