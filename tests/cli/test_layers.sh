#!/usr/bin/env bash
# matte, background and the other darkroom tools, as their pages use them.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

# scene COLOUR: a grey square in the middle of that colour, as a PPM.
scene() {
    flat 60 60 200 | calo background --mask rect:15,15,30,30 --colour "$1" --format ppm
}

test_the_file_keeps_nothing_of_the_removed_background() {
    scene 00b140 >green.ppm
    scene 0047bb >blue.ppm
    calo matte green.ppm --key auto -o green.png
    calo matte blue.ppm --key auto -o blue.png
    flat 60 60 200 | calo matte --trimap rect:15,15,30,30 --quiet -o plain.png
    cmp green.png plain.png
    cmp blue.png plain.png
}

test_a_cutout_is_piped_to_its_new_background() {
    scene 00b140 | calo matte --key green | calo background --colour 336699 --format ppm >new.ppm
    scene 336699 | cmp - new.ppm
}

test_a_saved_trimap_gives_the_same_alpha() {
    scene 336699 >photo.ppm
    calo matte photo.ppm --mask circle:31,30,16 --emit alpha --save-trimap trimap.png -o first.png
    calo matte photo.ppm --trimap trimap.png --emit alpha -o second.png
    cmp first.png second.png
    same "$(fact channels first.png) $(fact bits first.png)" "1 8"
}

test_an_option_that_does_nothing_is_named() {
    scene 00b140 >in.ppm
    expect 0 "--spill does nothing" calo matte in.ppm --mask circle:30,30,16 --spill 0 -o 1.png
    expect 0 "--passes does nothing without --target" calo quilt in.ppm --passes 2 -o 2.png
    expect 0 "--severity does nothing" calo adjust in.ppm --severity 0.5 -o 3.png
    expect 0 "--sensitivity does" calo deinterlace in.ppm --everywhere --sensitivity 2 -o 4.png
    same "$(calo adjust in.ppm --simulate protan --severity 0.5 -o 5.png 2>&1)" ""
}

test_a_damaged_table_is_named() {
    printf 'LUT_1D_SIZE 2\n0 0 0\n1 1\n' >film.cube
    flat 4 4 100 >in.ppm
    expect 1 "film.cube: line 3 needs 3 numbers" calo adjust in.ppm --lut film.cube -o out.png
}

run_tests
