#!/bin/bash
# Usage: test_tools.sh PREFIX/bin
# The installed tools, which need nothing but what they depend on.
# shellcheck source=../cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

prefix=$(realpath "$1/..")

test_the_main_job_runs() {
    calo-samples room 300
    calo merge room/*.jpg | calo tonemap | calo resize --width 150 -o room.jpg
    same "$(fact width room.jpg)" 150
    calo-merge room/*.jpg | calo-tonemap | calo-resize --width 150 -o again.jpg
    cmp room.jpg again.jpg
}

test_the_installed_library_is_the_one_in_use() {
    local library
    library=$(ldd "$prefix/bin/calo" | sed -n 's/.*libcalotype.* => \(.*\) (.*/\1/p')
    holds "$(realpath "$library")" "$prefix/lib"
}

test_every_tool_is_a_program() {
    for tool in $(calo help | sed -nE 's/^  ([a-z0-9]+) .*/\1/p'); do
        holds "$("$prefix/bin/calo-$tool" --help)" "Usage: calo $tool "
    done
}

test_what_is_loaded_on_demand_is_found() {
    picture 8 6 >in.ppm
    for extension in exr tif webp; do
        calo convert in.ppm -o "out.$extension"
        same "$(calo convert "out.$extension" | fact width)" 8
    done
    # A library that refuses a file has been loaded. Its absence would be status 3.
    printf '\0\0\0\30ftypheic\0\0\0\0mif1heic%64s' '' >empty.heic
    expect 1 empty.heic calo convert empty.heic -o heic.png
    printf 'FUJIFILMCCD-RAW %200s' '' >empty.raf
    expect 1 empty.raf calo convert empty.raf -o raw.png
    expect 2 "the nearest" calo undistort in.ppm --lens Nonesuch -o lens.png
}

test_eval_finds_the_renderer() {
    holds "$(calo eval color2gray --methods luma)" samples
}

test_the_manual_and_the_example_are_there() {
    ls "$prefix"/share/doc/calotype/{README.md,docs/library.md,examples/bracket.c}
}

run_tests
