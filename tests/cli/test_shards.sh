#!/usr/bin/env bash
# --shard, and the number of threads. tests/cluster tries them under real schedulers.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

pictures() {
    local name seed=0
    for name; do picture 16 12 $((++seed * 1000)) >"$name"; done
}

# planned ARGUMENT...: the inputs of each job, in a fixed order.
planned() {
    calo "$@" --dry-run -o out/ | sed 's/ ->.*//' | sort | paste -sd '|'
}

test_shards_make_each_output_once_whatever_the_order() {
    pictures a.ppm B.ppm c2.ppm c10.ppm D.ppm
    same "$(planned convert a.ppm B.ppm c10.ppm c2.ppm D.ppm --shard 1/3)" "B.ppm|c2.ppm"
    calo convert a.ppm B.ppm c10.ppm c2.ppm D.ppm --shard 1/3 -o out/
    calo convert B.ppm D.ppm a.ppm c10.ppm c2.ppm --shard 2/3 -o out/
    calo convert D.ppm c2.ppm c10.ppm B.ppm a.ppm --shard 3/3 -o out/
    same "$(listing out)" "B.ppm D.ppm a.ppm c10.ppm c2.ppm"
    expect 2 "exists" calo convert ./*.ppm --shard 3/3 -o out/
}

test_a_shard_keeps_its_jobs_when_outputs_exist() {
    pictures 1.ppm 2.ppm 3.ppm 4.ppm 5.ppm
    calo convert 1.ppm 2.ppm -o out/
    same "$(planned convert {1..5}.ppm --shard 1/2 --skip-existing)" "3.ppm|5.ppm"
    same "$(planned convert {1..5}.ppm --shard 2/2 --skip-existing)" "4.ppm"
}

test_brackets_and_bursts_stay_whole() {
    pictures a1.ppm a2.ppm B1.ppm B2.ppm c1.ppm c2.ppm
    same "$(planned fuse a?.ppm B?.ppm c?.ppm --group 2 --shard 2/2)" "a1.ppm, a2.ppm"
    same "$(planned denoise --burst B?.ppm a?.ppm c?.ppm --group 2 --shard 1/2)" \
        "B1.ppm, B2.ppm|c1.ppm, c2.ppm"
}

test_clashes_are_found_across_shards() {
    mkdir x y
    pictures x/a.ppm y/a.ppm x/a-2.ppm
    for shard in 1 2 3; do
        expect 2 "would both" calo convert x/a.ppm y/a.ppm --shard $shard/3 -o out/
        expect 2 "is an input" calo convert x/*.ppm --shard $shard/3 -f -o 'x/{name}-2.ppm'
    done
}

test_an_empty_shard_is_no_error_but_a_wrong_one_is() {
    pictures a.ppm
    expect 0 "nothing falls to shard 2/2" calo convert a.ppm --shard 2/2 -o out/
    test ! -e out
    for shard in 0/2 3/2 1 1/ /2 1/2x -1/2 1/99999999999; do
        expect 2 "I from 1 to N" calo convert a.ppm --shard "$shard" -o out/
    done
    expect 2 "not a stream" calo convert --shard 1/2 -o out/ <a.ppm
}

test_an_empty_file_is_not_taken_for_done() {
    pictures a.ppm
    mkdir out
    touch out/a.ppm
    expect 2 "exists" calo convert a.ppm -o out/
    calo convert a.ppm --skip-existing -o out/
    cmp a.ppm out/a.ppm
}

test_tasks_share_a_log_even_after_one_was_killed_mid_line() {
    pictures {1..24}.ppm
    printf '{"input": "cut sho' >log
    for shard in 1 2 3 4; do calo convert ./*.ppm --shard $shard/4 --log log -o out/ & done
    wait
    same "$(grep -c '^{"input": "[./0-9]*ppm".*"done".*}$' log) $(wc -l <log)" "24 25"
}

test_the_lines_of_compare_and_info_add_up_to_the_whole() {
    mkdir true made
    pictures {true,made}/{a,b,c}.ppm
    for tool in "compare true made" "info true/a.ppm true/c.ppm made/b.ppm"; do
        read -ra words <<<"$tool"
        for shard in 1 2 3 4; do calo "${words[@]}" --json --shard $shard/4; done | sort >parts
        calo "${words[@]}" --json | sort | diff parts -
    done
    for shard in 1 2; do calo compare true made --heat-map maps/ --quiet --shard $shard/2; done
    same "$(listing maps)" "a.png b.png c.png"
}

threads() {
    "$@" calo eval denoise a.ppm --methods none --format json | grep -oE '"threads": *[0-9]+' |
        tr -dc 0-9
}

test_threads_follow_the_affinity_and_the_scheduler() {
    pictures a.ppm
    local processor
    processor=$(grep -oP 'Cpus_allowed_list:\s*\K[0-9]+' /proc/self/status)
    same "$(threads env -u OMP_NUM_THREADS taskset --cpu-list "$processor")" 1
    same "$(threads env OMP_NUM_THREADS=3 taskset --cpu-list "$processor")" 3
}

run_tests
