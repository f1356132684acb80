#!/usr/bin/env bash
# --burst, which turns a batch into the frames of one scene.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

four_frames() {
    for name in a b c d; do
        picture 8 6 >"$name.ppm"
    done
}

test_the_flag_decides_between_a_batch_and_one_result() {
    four_frames
    for tool in superres denoise; do
        calo "$tool" ./?.ppm -o "$tool/batch/"
        calo "$tool" --burst ./?.ppm -o "$tool/one/"
        calo "$tool" --burst --group 2 ./?.ppm -o "$tool/pairs/"
        same "$(listing "$tool/batch")" "a.ppm b.ppm c.ppm d.ppm"
        same "$(listing "$tool/one")" "a.ppm"
        same "$(listing "$tool/pairs")" "a.ppm c.ppm"
    done
}

test_frames_may_come_down_a_pipe() {
    four_frames
    same "$(cat ./?.ppm | calo superres --burst --scale 3 | fact width)" 24
    same "$(cat ./?.ppm | calo superres | fact width | paste -sd ' ')" "16 16 16 16"
}

test_mistakes_are_named() {
    four_frames
    picture 9 6 >wide.ppm
    expect 2 "--group needs --burst" calo superres --group 2 ./?.ppm -o out/
    expect 2 "number of frames" calo denoise --burst --group auto ./?.ppm -o out/
    expect 2 "--blur needs --burst" calo superres --blur 0.5 a.ppm -o out.png
    expect 2 "--method is for one picture" calo superres --burst --method bicubic ./?.ppm -o out.png
    expect 0 "only one frame" calo superres --burst --method best a.ppm -o one.png
    expect 1 "wide.ppm is 9x6" calo superres --burst a.ppm wide.ppm -o out.png
}

run_tests
