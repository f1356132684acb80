#!/bin/bash
# Usage: test_minimal.sh TOOLS
# A build with every optional feature off says what it lacks.
# shellcheck source=../cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

test_a_format_that_cannot_be_read_is_named() {
    printf 'v/1\1%64s' '' >in.exr
    printf 'RIFF\100\0\0\0WEBPVP8 %64s' '' >in.webp
    printf '\0\0\0\30ftypheic\0\0\0\0mif1heic%64s' '' >in.heic
    printf 'FUJIFILMCCD-RAW %200s' '' >in.raw
    for format in exr webp heic raw; do
        expect 1 "this build cannot read $format" calo convert "in.$format" -o out.png
    done
}

test_a_format_that_cannot_be_written_is_refused() {
    picture 8 6 >in.ppm
    for format in exr webp; do
        expect 2 "$format cannot be written" calo convert in.ppm -o "out.$format"
    done
}

test_lenses_cannot_be_looked_up() {
    picture 8 6 >in.ppm
    expect 1 "-Dlensfun=enabled" calo undistort in.ppm --lens "Canon EF 50mm" -o out.png
}

run_tests
