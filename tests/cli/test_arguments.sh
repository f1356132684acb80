#!/usr/bin/env bash
# Options, help and messages.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

tool_names() {
    calo help | sed -nE 's/^  ([a-z0-9]+) .*/\1/p'
}

test_every_tool_has_a_program_and_help() {
    holds "$(tool_names)" convert
    for tool in $(tool_names); do
        help=$("calo-$tool" --help)
        holds "$help" "Usage: calo $tool "
        holds "${help#*Examples:}" "calo $tool"
        same "$(calo help "$tool")" "$help"
        holds "$(calo "$tool" --version)" "calo $tool (Calotype) "
    done
}

test_no_option_hides_another() {
    for tool in $(tool_names); do
        same "$(calo help "$tool" | grep -oE '^  (-., )?--[a-z0-9-]+' | sed 's/.*--//' | sort | uniq -d)" ""
    done
}

test_help_fits_the_terminal() {
    for tool in $(tool_names); do
        same "$(COLUMNS=60 calo help "$tool" | sed '/^Usage/d; 1,/^O[a-z]*:/{/^ /d}; /^Examples:/,$d' | grep -E '.{61}')" ""
    done
}

test_typos_get_the_nearest_word() {
    expect 2 "did you mean 'convert'?" calo covnert
    expect 2 "--rotate is an option of warp" calo rotate
    expect 2 "did you mean 'info'?" calo help inof
    expect 2 "did you mean --quality?" calo convert --qualtiy 3
    expect 2 "did you mean --quality?" calo convert --qual 3
    expect 2 "did you mean --output?" calo convert -output a.png
    expect 2 "did you mean 'private'?" calo convert --strip privat
    expect 2 "did you mean 'rec2020'?" calo convert --colorspace rec-2020
    expect 2 "did you mean 'jpeg'?" calo convert --accept png,jpge
    expect 2 "did you mean {name}?" calo convert a.png -o '{nmae}.png'
}

test_every_way_of_writing_options_agrees() {
    picture >a.ppm
    calo convert a.ppm --quality 50 --threads 2 --output wanted.jpg
    calo convert --quality=50 -j2 -o1.jpg a.ppm
    calo convert -fo 2.jpg a.ppm -j 2 --quality 10 --quality 50
    cp a.ppm ./-a.ppm
    calo convert --output=3.jpg --quality 50 -- -a.ppm
    calo-convert - --quality 50 -o 4.jpg <a.ppm
    for n in 1 2 3 4; do cmp wanted.jpg $n.jpg; done
}

test_wrong_values_are_refused_before_the_input_is_read() {
    expect 2 "give 1 to 100" calo convert absent.png --quality -5 -o out.jpg
    expect 2 "--quality needs a value" calo convert absent.png --quality
    expect 2 "--output needs a value" calo convert absent.png -o --force
    expect 2 "--output needs a value" calo convert absent.png -o ''
    expect 2 "--force takes no value" calo convert absent.png --force=no
    expect 2 "choose from 8, 16, 32" calo convert absent.png --bits 999
    expect 2 "takes an amount" calo convert absent.png --max-memory 5x
    expect 2 "takes an amount" calo convert absent.png --max-pixels nan
    expect 2 "not both" calo convert absent.png --force --skip-existing
    expect 2 "only one file" calo convert - --files-from - -o out/
    same "$(listing .)" ""
}

test_limits_take_prefixes() {
    picture 40 25 >a.ppm
    calo convert a.ppm --max-pixels 1k --max-memory 1GiB --accept png,ppm -o a.png
    expect 1 "--max-pixels" calo convert a.ppm --max-pixels 0.999k -o b.png
    expect 3 "--max-memory" calo convert a.ppm --max-memory 2kB -o b.png
    expect 1 "a.png" calo convert a.png --accept jpeg -o b.png
    same "$(listing .)" "a.png a.ppm"
}

test_control_characters_do_not_reach_the_terminal() {
    expect 1 'calo convert: a\x1b[2J\x0a\xc2\x9b\xffé.png' \
        calo convert $'a\e[2J\n\xc2\x9b\xff\xc3\xa9.png' -o out.png
}

test_verbose_and_quiet() {
    printf 'P7\nWIDTH 1\nHEIGHT 1\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\nabcd' >a.pam
    expect 0 "white" calo convert a.pam -o 1.jpg
    same "$(calo convert a.pam --quiet -o 2.jpg 2>&1)" ""
    same "$(calo convert a.pam -o 3.png 2>&1)" ""
    expect 0 "save: " calo convert a.pam -v -o 4.png
    expect 1 "absent.png" calo convert absent.png --quiet -o 5.png
}

run_tests
