#!/usr/bin/env bash
# Options that read and write blur kernels.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

test_a_kernel_is_a_formula_a_text_or_a_picture() {
    picture 40 30 >in.ppm
    calo deblur in.ppm --kernel motion:4,0 --save-kernel k.txt -o formula.ppm
    same "$(cat k.txt)" '0.125 0.25 0.25 0.25 0.125'
    calo deblur in.ppm --kernel k.txt --save-kernel k.tif -o text.ppm
    calo deblur in.ppm --kernel k.tif -o picture.ppm
    printf '\xef\xbb\xbf1;2;2;2;1\r\n' | calo deblur in.ppm --kernel - -o piped.ppm
    cmp formula.ppm text.ppm
    cmp formula.ppm picture.ppm
    cmp formula.ppm piped.ppm
}

# The noise falls with brightness, and the profile is one that a change of curve would spoil.
test_the_estimates_and_the_saved_kernel_give_the_same_picture() {
    printf 'P6 13 13 255\n' >squares.ppm
    seq 37 37 5300 | tr -d '\n' | tr 0-9 '\60\340\100\300\40\360\200\70\320\240' >>squares.ppm
    calo resize squares.ppm --scale 12 --filter nearest | calo degrade --blur shake:11,3 |
        calo degrade --noise 1 --linear | calo convert --colorspace p3 -o in.png
    calo deblur in.png --cause shake --save-kernel k.txt -v -o first.png 2>log
    local estimates
    read -ra estimates < <(sed -n 's/.*estimated: //p' log)
    holds "${estimates[*]}" '--cause shake --stored --sigma'
    calo deblur in.png --kernel k.txt "${estimates[@]}" -o again.png
    cmp first.png again.png
    expect 2 'give that as well' calo deblur in.png --noise-curve 1,1,1,1,1,1,1,1,1 -o out.png
}

test_a_faulty_kernel_is_named() {
    picture >in.ppm
    printf '1 2\n3 x\n' >k.txt
    expect 1 "k.txt: line 2: 'x' is not a number" calo deblur in.ppm --kernel k.txt -o out.ppm
    expect 1 'lost.txt: cannot open' calo deblur in.ppm --kernel lost.txt -o out.ppm
    expect 2 "did you mean 'motion'?" calo deblur in.ppm --kernel moton:9,0 -o out.ppm
}

run_tests
