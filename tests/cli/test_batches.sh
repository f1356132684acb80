#!/usr/bin/env bash
# Many inputs: names, lists, resuming, logs and refusals.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

test_a_folder_keeps_names_and_formats() {
    picture >'a b.PPM'
    calo convert 'a b.PPM' -o v1.2.png
    cp v1.2.png download
    printf 'BM:\0\0\0\0\0\0\0006\0\0\0(\0\0\0\1\0\0\0\1\0\0\0\1\0\30\0' >old.bmp
    head -c 28 /dev/zero >>old.bmp
    calo convert 'a b.PPM' v1.2.png download old.bmp -o new/deep/
    same "$(listing new)" "deep/a b.PPM deep/download.png deep/old.jpg deep/v1.2.png"
    mkdir there
    calo convert 'a b.PPM' v1.2.png --format jpeg -o there
    same "$(listing there)" "a b.jpg v1.2.jpg"
}

test_dir_stays_inside_the_output_folder() {
    mkdir -p work/day
    picture | tee a.ppm work/b.ppm work/day/c.ppm >d.ppm
    cd work
    calo convert ../a.ppm ./b.ppm day/c.ppm "$OLDPWD/d.ppm" -o 'out/{dir}/{name}-small.{ext}'
    for file in a b day/c "$OLDPWD/d"; do test -f "out/$file-small.ppm"; done
    same "$(listing out | wc -w)" 4
}

test_a_leading_dir_is_the_inputs_own() {
    mkdir work
    picture | tee a.ppm >work/b.ppm
    (cd work && calo convert ../a.ppm b.ppm -o '{dir}/{name}.png')
    same "$(listing .)" "a.png a.ppm work/b.png work/b.ppm"
}

test_lists_as_people_save_them() {
    picture | tee a.ppm >'b c.ppm'
    printf 'a.ppm\nb c.ppm' >plain
    printf '\xef\xbb\xbfa.ppm\r\n\r\nb c.ppm\r\n' >windows
    printf 'a.ppm\0b c.ppm\0' >zeros
    iconv -f UTF-8 -t UTF-16LE windows >wide
    printf '  a.ppm \n \t\n"b c.ppm"\n' >typed
    for list in plain windows zeros wide typed; do
        calo convert --files-from $list -o "from-$list/"
        same "$(listing "from-$list")" "a.ppm b c.ppm"
    done
    echo 'b c.ppm' | calo convert a.ppm --files-from - -o both/
    same "$(listing both)" "a.ppm b c.ppm"
    expect 0 "empty" calo convert --files-from /dev/null -o none/
    expect 1 "absent" calo convert --files-from absent -o none/
}

test_bad_files_are_reported_while_the_rest_go_on() {
    for n in 1 2 3 4; do picture 8 6 $n >$n.ppm; done
    echo text >2.ppm
    expect 1 "3 done, 0 skipped, 2 failed" calo convert ./*.ppm absent.ppm -j 3 -o out/
    same "$(listing out)" "1.ppm 3.ppm 4.ppm"
    for n in 1 3 4; do cmp $n.ppm out/$n.ppm; done
    expect 1 "2.ppm" calo convert ./*.ppm --skip-existing -o out/
}

test_resuming_makes_only_what_is_missing() {
    picture | tee a.ppm >b.ppm
    mkdir out
    echo kept >out/b.ppm
    expect 2 "--skip-existing" calo convert a.ppm b.ppm -o out/
    same "$(listing out)" b.ppm
    expect 0 "1 done, 1 skipped" calo convert a.ppm b.ppm --skip-existing -o out/
    same "$(listing out) $(cat out/b.ppm)" "a.ppm b.ppm kept"
}

test_clashes_are_refused_before_any_work() {
    mkdir x y
    ln -s x link
    picture | tee x/a.ppm x/a-2.ppm x/z.ppm >y/a.ppm
    before=$(listing .)
    expect 2 "x/a.ppm and y/a.ppm would both" calo convert x/z.ppm x/a.ppm y/a.ppm -f -o out/
    expect 2 "would both" calo convert x/a.ppm x/z.ppm -o out.png
    expect 2 "would both" calo convert x/a.ppm link/a.ppm -o '{dir}/new/{name}.png'
    expect 2 "x/a-2.ppm is an input" calo convert x/*.ppm -f -o 'link/{name}-2.ppm'
    expect 2 "is an input" calo convert x/*.ppm -o out/ --log x/a.ppm
    expect 2 "not a log" calo convert x/*.ppm -o out/ --log y/a.ppm
    same "$(listing .)" "$before"
}

test_a_dry_run_touches_nothing() {
    picture | tee a.ppm >b.ppm
    same "$(calo convert a.ppm b.ppm --dry-run --log log -o 'out/{dir}/{name}.png')" \
        $'a.ppm -> out/a.png\nb.ppm -> out/b.png'
    same "$(echo *)" "a.ppm b.ppm"
}

test_the_log_has_a_line_for_each_file_and_names_stay_text() {
    odd=$'"q"\\\n\xff.ppm'
    picture >"$odd"
    expect 1 "absent" calo convert "$odd" absent.ppm -j 1 --log log -o out/
    calo convert "$odd" --skip-existing --log log -o out/
    same "$(grep -o '"status": "[a-z]*' log | cut -d '"' -f 4 | paste -sd ' ')" "done failed skipped"
    holds "$(head -n 1 log)" '{"input": "\"q\"\\\n\\xff.ppm", "output": "out/\"q\"'
    holds "$(sed -n 2p log)" '"error": "absent.ppm'
    test -f "out/$odd"
}

test_files_that_fit_the_memory_only_alone_all_succeed() {
    picture 1000 700 >1.ppm
    for n in 2 3 4 5 6; do ln 1.ppm $n.ppm; done
    calo convert ./*.ppm -j 6 --max-memory 5M -o out/
    same "$(listing out | wc -w)" 6
    expect 3 "6 failed" calo convert ./*.ppm -j 6 --max-memory 1M -o none/
}

test_a_long_batch_shows_progress_only_on_a_terminal() {
    picture >a.ppm
    mkfifo slow.ppm
    feed() { sleep 1.2 && picture; }
    feed >slow.ppm &
    TERM=xterm expect 0 "left" on_terminal 'calo convert slow.ppm a.ppm -j 1 -o one/'
    feed >slow.ppm &
    same "$(calo convert slow.ppm a.ppm -j 1 -o two/ 2>&1)" ""
}

test_naming_an_output_runs_no_decoder_that_is_not_accepted() {
    picture | calo convert --format png >upload
    same "$(calo convert upload --dry-run -o out/)" "upload -> out/upload.png"
    same "$(calo convert upload --accept jpeg --dry-run -o out/)" "upload -> out/upload.jpg"
}

test_the_log_may_lie_in_the_new_output_folder() {
    picture >a.ppm
    calo convert a.ppm -o out/ --log out/log.jsonl
    same "$(listing out)" "a.ppm log.jsonl"
}

test_a_bracket_that_has_replaced_a_frame_is_not_tried_again() {
    picture 200 150 | tee a2.ppm b2.ppm | calo convert --quality 1 -o a1.jpg
    cp a1.jpg b1.jpg
    ulimit -f 20 # room for the JPEGs alone
    expect 3 "a2.ppm: cannot write" calo run 'align ! resize --width 100' --group 2 -j 2 \
        a1.jpg a2.ppm b1.jpg b2.ppm -o ./ --force
}

run_tests
