#!/usr/bin/env bash
# Where a result goes, and that nothing is lost on the way.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

test_an_existing_file_is_found_before_any_work() {
    echo precious >out.png
    expect 2 "--force" calo convert absent.ppm -o out.png
    expect 2 "--force" calo convert -o out.png
    same "$(cat out.png)" precious
    picture | calo convert -f -o out.png
    same "$(fact format out.png)" png
}

test_unsuitable_names_are_found_before_any_work() {
    expect 2 "shows no format" calo convert absent.ppm -o out.xyz
    expect 2 "cannot be written" calo convert absent.ppm -o out.heic
    expect 2 "cannot be written" calo convert absent.ppm --format heic
    expect 2 "no folder" calo convert absent.ppm -o absent/out.png
}

test_a_file_replaces_itself_only_by_force() {
    picture >a.ppm
    expect 2 "exists" calo convert a.ppm --bits 16 -o ./
    calo convert a.ppm --bits 16 -o ./ --force
    same "$(listing .) $(fact bits a.ppm)" "a.ppm 16"
}

test_a_redirect_gets_the_format_that_it_names() {
    picture >a.ppm
    calo convert a.ppm >a.JPG
    calo convert a.ppm >a.bin
    calo convert a.ppm --format png >a.tif
    same "$(fact format a.JPG a.bin a.tif | paste -sd ' ')" "jpeg pipe png"
}

test_a_pipe_loses_nothing() {
    picture 9 7 1 65535 >a.ppm
    calo convert <a.ppm | calo convert | calo convert -o b.ppm
    cmp a.ppm b.ppm
}

test_the_terminal_gets_no_picture_and_gives_none() {
    picture >a.ppm
    expect 2 "cannot go to the terminal" on_terminal 'calo convert a.ppm'
    expect 2 "no input" on_terminal 'calo convert -o b.png'
}

test_a_failed_write_leaves_nothing() {
    picture 200 200 >a.ppm
    expect 3 "b.ppm" bash -c 'ulimit -f 16; calo convert a.ppm -o b.ppm'
    expect 3 "standard output" bash -c 'calo convert a.ppm >/dev/full'
    expect 3 "standard output" bash -c 'calo convert --help >/dev/full'
    same "$(listing .)" a.ppm
}

test_messages_stay_out_of_files_when_standard_error_is_closed() {
    calo convert absent.ppm --log log -o a.png 2>&- || true
    same "$(cut -c 1 log)" "{"
}

test_a_closed_pipe_ends_the_tool_silently() {
    picture 600 600 >a.ppm
    { env --default-signal=PIPE calo convert a.ppm 2>messages || echo $? >status; } | true
    same "$(cat status messages)" 141
}

test_a_signal_ends_a_batch_and_leaves_only_whole_files() {
    picture 300 300 >a.ppm
    mkfifo endless.ppm
    for n in $(seq 40); do ln a.ppm "$n.ppm"; done
    for signal in INT TERM KILL; do
        env --default-signal=INT calo convert [0-9]*.ppm endless.ppm -j 3 -o $signal/ &
        await test -e $signal/11.ppm
        kill -$signal $!
        wait $! || status=$?
        same "$(kill -l "$status")" $signal
        for file in $(listing $signal); do cmp a.ppm "$signal/$file"; done
        calo convert [0-9]*.ppm --skip-existing -o $signal/
        same "$(listing $signal | wc -w)" 40
    done
}

test_colour_options_reach_the_file() {
    picture >a.ppm
    calo convert a.ppm --colorspace Display-P3 --bits 16 -o a.png
    holds "$(fact colorspace a.png) $(fact bits a.png)" "P3 16"
    calo convert a.png --strip all -o b.png
    same "$(fact colorspace b.png)" sRGB
    expect 1 "absent.icc" calo convert a.ppm --colorspace absent.icc -o c.png
}

test_a_redirect_to_a_foreign_format_is_refused() {
    picture >a.ppm
    expect 2 ".GIF cannot be written" calo convert a.ppm >a.GIF
    calo convert a.ppm >a.tmp
    same "$(fact format a.tmp)" pipe
}

test_a_containers_first_process_ends_on_a_signal() {
    local contain=(unshare --user --map-root-user --pid --fork --kill-child) status=0
    "${contain[@]}" true || return 0 # the system allows no such namespaces
    mkfifo input
    # shellcheck disable=SC2016
    timeout -s KILL 20 "${contain[@]}" sh -c \
        '(exec >input && kill -TERM $$ && sleep 20) & exec calo convert input -o a.png' || status=$?
    same $status 143
}

run_tests
