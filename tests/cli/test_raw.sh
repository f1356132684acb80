#!/usr/bin/env bash
# Raw files on the command line.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

# bytes COUNT VALUE: an integer, low byte first.
bytes() {
    local i
    for ((i = 0; i < $1; i++)); do
        printf '%b' "\\x$(printf %02x $(($2 >> 8 * i & 255)))"
    done
}

# dng LEVEL: a 32x24 RGGB mosaic of one 8-bit level. Each field is a tag, type, count and value.
dng() {
    local field tag type count value fields=(
        '256 4 1 32' '257 4 1 24' '258 3 1 16' '259 3 1 1' '262 3 1 32803' '271 2 2 65'
        '272 2 2 66' '273 4 1 170' '277 3 1 1' '279 4 1 1536' '33421 3 2 0x20002'
        '33422 1 4 0x2010100' '50706 1 4 0x401'
    )
    printf 'II*\0\10\0\0\0\15\0'
    for field in "${fields[@]}"; do
        read -r tag type count value <<<"$field"
        bytes 2 "$tag" && bytes 2 "$type" && bytes 4 "$count" && bytes 4 "$value"
    done
    bytes 4 0
    head -c 1536 /dev/zero | tr '\0' "\\$(printf %03o "$1")"
}

test_a_raw_file_becomes_a_jpeg_in_a_batch_and_deep_in_tiff() {
    dng 40 >a.DNG
    dng 60 >b.NEF
    calo develop a.DNG b.NEF -o developed/ --quiet
    calo convert a.DNG b.NEF -o converted/ --quiet
    same "$(listing developed) $(listing converted)" "a.jpg b.jpg a.jpg b.jpg"
    calo develop -o piped.tif --quiet <a.DNG
    calo convert a.DNG -o converted.tif --quiet
    cmp piped.tif converted.tif
    same "$(fact bits piped.tif) $(fact format a.DNG) $(fact width a.DNG)" "16 raw 32"
}

test_it_is_developed_into_the_colour_space_asked_for() {
    dng 40 >a.dng
    holds "$(calo develop a.dng --colorspace p3 --quiet | fact colorspace)" P3
    same "$(calo develop a.dng --look linear --quiet | fact kind)" radiance
}

test_brackets_are_merged_fused_aligned_and_grouped() {
    dng 8 >1.dng
    dng 32 >2.dng
    dng 128 >3.dng
    holds "$(calo merge ./?.dng --times 1,4,16 | calo info)" "0.126 to 0.126"
    calo fuse ./?.dng -o fused.png
    calo align ./?.dng -o aligned/
    same "$(listing aligned)" "1.jpg 2.jpg 3.jpg"
    calo fuse --group auto ./?.dng -o grouped/
    holds "$(listing grouped)" 1.jpg
}

test_what_is_not_raw_or_not_accepted_is_named() {
    picture 8 6 >plain.ppm
    dng 40 >a.dng
    expect 1 "plain.ppm is not a camera's raw file" calo develop plain.ppm -o out.png
    expect 1 "a.dng: its format is raw" calo convert a.dng --accept tiff,jpeg -o out.png
    expect 2 "raw cannot be written" calo convert plain.ppm -o out.dng
}

test_a_chain_loads_it_as_its_first_step_would() {
    dng 40 >a.dng
    dng 80 >b.dng
    cmp <(calo run 'develop --colorspace p3 ! resize --width 9' a.dng --quiet) \
        <(calo develop a.dng --colorspace p3 --quiet | calo resize --width 9)
    cmp <(calo run 'resize --width 9 ! convert' a.dng --colorspace p3 --quiet) \
        <(calo resize a.dng --width 9 --quiet | calo convert --colorspace p3)
    cmp <(calo run 'merge --times 1,2 ! resize --width 9' ./?.dng --quiet) \
        <(calo merge ./?.dng --times 1,2 --quiet | calo resize --width 9)
}

run_tests
