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

test_a_faulty_kernel_is_named() {
    picture >in.ppm
    printf '1 2\n3 x\n' >k.txt
    expect 1 "k.txt: line 2: 'x' is not a number" calo deblur in.ppm --kernel k.txt -o out.ppm
    expect 1 'lost.txt: cannot open' calo deblur in.ppm --kernel lost.txt -o out.ppm
    expect 2 "did you mean 'motion'?" calo deblur in.ppm --kernel moton:9,0 -o out.ppm
}

run_tests
