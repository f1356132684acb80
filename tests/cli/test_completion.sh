#!/bin/bash
# What the shells' completion scripts are told. tests/install tries them in the shells themselves.
# shellcheck source=harness.sh
source "$(dirname "$0")/harness.sh"

# offers PROGRAM WORD...: the answer on one line, without the meanings.
offers() {
    "$1" --complete "${@:2}" | cut -f1 | paste -sd ' '
}

test_tools_are_offered_first() {
    same "$(offers calo ton)" "words tonemap"
    same "$(offers calo he)" "words help"
    same "$(offers calo help ton)" "words tonemap"
    same "$(offers calo help tonemap '')" words
    same "$(offers calo --v)" "words --version"
    same "$(offers calo nonesuch '')" words
}

test_every_option_in_help_is_offered() {
    for tool in $(calo help | sed -nE 's/^  ([a-z0-9]+) .*/\1/p'); do
        holds " $(offers calo '') " " $tool "
        same "$(offers "calo-$tool" --)" \
            "words $(calo help "$tool" | sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p' | paste -sd ' ')"
    done
}

test_values_are_offered_after_a_space_or_an_equals_sign() {
    same "$(offers calo tonemap a.exr --method dr)" "words drago"
    same "$(offers calo tonemap --method=dr)" "words --method=drago"
    same "$(offers calo convert --bits '')" "words 8 16 32"
    same "$(offers calo convert --format j)" "words jpeg"
    same "$(offers calo convert --format he)" words
    same "$(offers calo convert --accept=png,he)" "words --accept=png,heic"
    same "$(offers calo convert --colorspace ad)" "files adobe-rgb"
    same "$(offers calo compare --metrics ssim,ps)" "words ssim,psnr"
    same "$(offers calo denoise --sigma '')" "words auto"
    same "$(offers calo undistort --ca '')" "words auto lens off"
    same "$(offers calo resize --width '')" words
}

test_files_are_offered_where_they_fit() {
    same "$(offers calo merge '')" files
    same "$(offers calo merge --force '')" files
    same "$(offers calo merge --method=srgb '')" files
    same "$(offers calo merge -fo '')" files
    same "$(offers calo merge --ghost-map=)" files
    same "$(offers calo poisson --mask '')" files
    same "$(offers calo merge -- --me)" files
}

test_eval_takes_an_operation_and_then_files() {
    same "$(offers calo eval --seed 3 den)" "words denoise"
    same "$(offers calo eval res)" words
    same "$(offers calo eval denoise '')" files
}

test_each_word_comes_with_its_meaning() {
    same "$(calo --complete merge --forc | tail -n 1)" $'--force\treplace existing files'
    expect 2 "needs the words" calo --complete
}

run_tests
