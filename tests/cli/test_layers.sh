#!/usr/bin/env bash
# matte and background, as their pages use them.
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

run_tests
