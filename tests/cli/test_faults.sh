#!/usr/bin/env bash
# Memory runs out, the disk fills or a signal arrives, at one moment after another: see
# tests/faults/inject.c. Each kind of fault is tried at MOMENTS evenly spread moments of each command;
# set that to a million for all of them.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

PATH=$(cd "$1/../tests" && pwd):$PATH
: "${MOMENTS:=12}"
shopt -s dotglob nullglob globstar

# What a file says, but for times and sizes in memory.
gist() {
    case $1 in
    *.html) tail -n 1 "$1" ;;
    *.json | *.log) sed -E 's/"(seconds|megabytes)": [^,}]*//g' "$1" | sort ;;
    *.csv) cut -d , -f 1-6 "$1" ;;
    esac
}

# Every file in out/ is whole, and is one that the command makes when nothing goes wrong.
only_whole_files() {
    local file
    for file in out/**; do
        [[ -d $file || $file == *.log ]] || cmp -s "$file" "good/${file#out/}" ||
            [[ $file =~ \.(html|json|csv)$ && $(gist "$file") == "$(gist "good/${file#out/}")" ]] ||
            fail "$file is stray or wrong" || return
    done
    for file in out/*.log; do
        ! grep -qv '^{.*}$' "$file" || fail "$file has a broken line" || return
    done
}

no_scratch() {
    local left=(scratch/*)
    ((${#left[@]} == 0))
}

# judge FAULT MOMENT STATUS: of the run that has just ended. Threads may make it miss a late moment.
judge() {
    local fault=$1 at=$2 status=$3 said made=(out/**) wanted=(good/**)
    said=$(<messages)
    await no_scratch
    # To eval, a method that runs out of memory or is killed is a result like any other, and a
    # picture that there is no memory to load is an unusable one.
    [[ $status == 0 && $said == *"failed on"* ]] && return
    [[ $status == 1 && $said == "calo eval: a.ppm: out of memory"* ]] && status=3
    only_whole_files || return
    if [[ $status == 0 && ($fault != signal || $(<count) -lt $at) ]]; then
        same ${#made[@]} ${#wanted[@]} && cmp stdout good.stdout
        return
    fi
    case $fault in
    disk) same "$status" 3 && holds "$said" "o space left" ;;
    signal) holds "130 143" "$status" && holds "$said" "stopped by SIG$(kill -l "$status")" ;;
    *) same "$status" 3 && holds "$said" memory ;;
    esac
}

run_faulty() {
    rm -rf out
    mkdir -p out scratch
    FAULT_COUNT=count TMPDIR=$PWD/scratch env --default-signal=INT \
        faulty-calo "$@" <stdin >stdout 2>messages
}

# survives ARGUMENT...: a command that may read the file stdin, and writes into out/.
survives() {
    local fault count at status
    touch stdin
    for fault in library tool disk signal; do
        FAULT=$fault run_faulty "$@" || fail "$(<messages)"
        rm -rf good
        mv out good
        mv stdout good.stdout
        count=$(<count)
        for ((at = count; at > 0; at -= count / MOMENTS | 1)); do
            status=0
            FAULT=$fault FAULT_AT=$at run_faulty "$@" || status=$?
            judge "$fault" "$at" "$status" || fail "FAULT=$fault FAULT_AT=$at calo $*: $(<messages)"
        done
    done
}

test_a_single_job_with_a_companion_and_a_notice() {
    picture 24 16 >a.ppm
    calo warp a.ppm --rotate 9 -o clear.png
    survives poisson clear.png --source a.ppm --mask circle:9,9,5 -j 1 -o out/a.jpg
}

test_a_job_with_a_text_and_extras() {
    for n in 1 2; do picture 24 16 $n >$n.ppm; done
    printf '1.ppm 1\n2.ppm 2\n' >exposures
    survives merge 1.ppm 2.ppm --times exposures --align off -j 2 -o out/a.hdr \
        --save-response out/response.txt --ghost-map out/ghosts.png
}

test_a_batch_with_a_list_and_a_log() {
    picture 24 16 | calo convert --format png >nameless
    picture 9 9 | tee a.ppm >b.ppm
    printf 'a.ppm\nb.ppm\nnameless\n' >list
    survives resize --files-from list --width 5 -j 2 -o out/ --log out/a.log
}

test_brackets_that_are_found() {
    picture 48 32 | calo degrade --bracket -2,0 -o shot.png
    survives fuse --group auto shot-1.png shot-2.png -j 1 -o out/
}

test_a_pipe() {
    { picture 24 16 && picture 9 9; } >stdin
    survives resize --width 5 -j 1
}

test_a_chain() {
    picture 24 16 | tee a.ppm >b.ppm
    printf 'degrade --bracket -2,0\nfuse --align off\nresize --width 5\n' >recipe
    survives run --recipe recipe a.ppm b.ppm -j 2 -o out/
}

test_compare() {
    picture 24 16 1 >a.ppm
    picture 24 16 2 | tee b.ppm >stdin
    survives compare a.ppm - --json -j 1 --heat-map out/heat.png -o out/scores.json
}

test_info() {
    picture 24 16 | tee stdin | calo convert -o a.pfm
    survives info --json a.pfm -
}

test_eval() {
    picture 24 16 >a.ppm
    survives eval demosaic a.ppm --border 0 --methods bilinear --external 'copy=cp {in} {out}' -j 1 \
        --save out/saved --report out/report.html --crops out/crops.png -o out/table.csv
}

test_a_join() {
    picture 24 16 >a.ppm
    calo eval demosaic a.ppm --border 0 --methods bilinear --save saved >/dev/null
    survives eval join saved --report out/report.html -o out/table.csv
}

run_tests
