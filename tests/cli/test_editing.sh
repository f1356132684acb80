#!/usr/bin/env bash
# mask, poisson, hybrid and color2gray, as their pages use them.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

# levels COUNT: the last samples of an 8-bit PGM or PPM on standard input.
levels() {
    tail -c "$1" | od -An -v -tu1 | xargs
}

test_a_mask_holds_the_share_that_is_covered() {
    same "$(calo mask --size 4x1 --shape rect:1,0,1.25,1 --format pgm | levels 4)" "0 255 64 0"
}

test_a_mask_changes_alike_in_a_file_a_pipe_or_one_shape() {
    calo mask --size 40x30 --shape 'rect:9,9,9,9 grow:3 invert' -o wanted.pgm
    calo mask --size 40x30 --shape rect:9,9,9,9 -o plain.png
    calo mask --size 40x30 --mask rect:9,9,9,9 --grow 3 --invert --format pgm | cmp - wanted.pgm
    calo mask plain.png --grow 3 --invert --format pgm | cmp - wanted.pgm
    calo mask --mask plain.png --shape 'grow:3 invert' --format pgm | cmp - wanted.pgm
    calo mask plain.png --grow 3 | calo mask - --invert --format pgm | cmp - wanted.pgm
}

test_a_mask_selects_from_each_picture_of_a_batch() {
    flat 2 1 20 >dark.ppm
    flat 3 1 230 >light.ppm
    calo mask dark.ppm light.ppm --shape brightness:0,50 -o '{name}.pgm'
    same "$(levels 2 <dark.pgm) $(levels 3 <light.pgm)" "255 255 0 0 0"
}

test_a_mistaken_shape_is_named() {
    expect 2 "ellipse" calo mask --size 9x9 --shape elipse:4,4,2,2 -o out.png
    expect 2 "--size" calo mask --shape circle:4,4,2 -o out.png
    same "$(listing .)" ""
}

test_a_flat_source_clones_to_the_tone_of_its_target() {
    flat 30 20 100 >target.ppm
    flat 9 9 200 >source.ppm
    calo poisson target.ppm --source source.ppm --at 25,-3 --format ppm | cmp - target.ppm
    expect 1 "check --at" calo poisson target.ppm --source source.ppm --at 30,0 -o out.ppm
}

test_a_speck_is_filled_from_its_surroundings() {
    calo mask --size 30x20 --shape 'rect:9,9,3,3 invert' -o speck.pgm
    calo mask --size 30x20 --shape rect:0,0,100%,100% -o clean.pgm
    calo poisson speck.pgm --mask circle:10,10,5 --format pgm | cmp - clean.pgm
}

test_what_flattening_estimated_gives_the_same_look() {
    picture 60 40 >in.ppm
    calo poisson in.ppm --method flatten -v -o first.ppm 2>log
    read -ra estimates < <(grep -oE -- '--(shading|sigma|threshold) [0-9.]+' log | xargs)
    same "${#estimates[@]}" 6
    calo poisson in.ppm --method flatten "${estimates[@]}" --format ppm | cmp - first.ppm
}

test_a_picture_is_its_own_hybrid() {
    picture 60 40 >in.ppm
    calo hybrid in.ppm --near in.ppm --sigma-far 3 --sigma-near 3 --format ppm | cmp - in.ppm
}

test_a_hybrid_has_the_far_size_and_writes_its_sheets() {
    picture 25 70 >near.ppm
    picture 60 40 | calo hybrid --near near.ppm --preview sizes.png --spectrum waves.png -o out.png
    same "$(fact height out.png sizes.png waves.png | xargs)" "40 40 60"
    expect 2 "--points-near" calo hybrid out.png --near near.ppm --points-far 1,1,9,9 -o bad.png
    expect 2 "--near" calo hybrid out.png -o bad.png
}

test_grey_passes_through_color2gray() {
    calo mask --size 30x20 --shape 'circle:9,9,6 feather:3' -o grey.pgm
    calo convert grey.pgm --format ppm | calo color2gray --format pgm | cmp - grey.pgm
}

test_printed_weights_give_a_series_one_look() {
    picture 60 40 | tee a.ppm >b.ppm
    calo color2gray a.ppm -v -o first.pgm 2>log
    calo color2gray a.ppm b.ppm --seed 9 "$(grep -oE -- '--weights=[^ ]+' log)" -o '{name}.pgm'
    cmp first.pgm b.pgm
}

run_tests
