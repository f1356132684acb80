#!/usr/bin/env bash
# Usage, as root: tests/cluster/on_cluster.sh tests/cluster/test_cluster.sh build/tools
# The scripts in examples/cluster, on real Slurm and ssh. Each run loses a task half-way.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/../cli/harness.sh"
examples=$(realpath "$(dirname "$0")/../../examples/cluster")

# Each engine runs calo with the arguments as three shards, and fails if any of them does.

queue_is_empty() {
    sleep 0.1
    [[ -z $(squeue --noheader) ]]
}

on_slurm() {
    local job
    job=$(sbatch --parsable --array=1-3 --cpus-per-task=1 "$examples/slurm-array.sh" "$@")
    await queue_is_empty
    cat calo-"$job"-*.out >&2
    [[ $(squeue --noheader --array --jobs "$job" --states COMPLETED | wc -l) == 3 ]]
}

over_ssh() {
    "$examples/parallel-ssh.sh" node1,node2 3 "$@" --threads 1
}

# Twelve pictures, with names that a shell or parallel might act on.
photos() {
    local seed=0 name
    mkdir in
    for name in 01 02 03 04 05 06 07 08 09 10 "11 it's \$HOME; \"a\" \\" '12 {} {=1=} {.}'; do
        picture 64 48 $((++seed * 1000)) >"in/$name.ppm"
    done
}

# Kills the process that has the file open for reading, as the kernel does when memory runs out.
kill_reader() {
    local descriptor
    descriptor=$(find /proc/[0-9]*/fd -lname "$PWD/$1" -perm -u=r -print -quit 2>/dev/null || true)
    [[ $descriptor =~ [0-9]+ ]] && kill -KILL "${BASH_REMATCH[0]}"
}

# interrupt_and_rerun ENGINE ARGUMENT...: the first run gets only half of a picture that is not its
# shard's first, and is killed as it waits for the rest. The second must remake nothing in out/.
interrupt_and_rerun() {
    local victim=in/09.ppm first feeder
    mv "$victim" victim.ppm
    mkfifo "$victim"
    { head -c 4000 victim.ppm && touch fed && exec sleep infinity; } >"$victim" &
    feeder=$!
    "$@" &
    first=$!
    await test -e fed
    await kill_reader "$victim"
    kill "$feeder"
    if wait "$first"; then fail "the killed task went unnoticed"; fi
    mv victim.ppm "$victim"

    find out -type f -printf '%i %T@ %p\n' | sort >before
    "$@"
    find out -type f -printf '%i %T@ %p\n' | sort >after
    same "$(comm -23 before after)" ""
    (($(wc -l <before) < $(wc -l <after))) || fail "the first run left nothing to do"
}

# check_batch ENGINE ARGUMENT...
check_batch() {
    calo "${@:2}" -o local/
    interrupt_and_rerun "$@" -o out/ --log log
    diff -r local out >&2
    same "$(grep -c '^{.*"status": "done".*}$' log)" "$(find local -type f | wc -l)"
}

scores() {
    calo eval "$@" --per-picture --format csv | cut -d, -f1-6
}

check_eval() {
    local run=(denoise in --noise 10 --methods fast)
    scores "${run[@]}" --save local >local.csv
    interrupt_and_rerun "$1" eval "${run[@]}" --save out
    diff -r local/in out/in >&2
    scores join out | diff local.csv - >&2
}

test_a_batch_on_slurm() {
    photos
    check_batch on_slurm denoise in/*.ppm --method fast
}

test_a_batch_over_ssh() {
    photos
    check_batch over_ssh denoise in/*.ppm --method fast
}

test_a_chain_of_brackets_on_slurm() {
    photos
    check_batch on_slurm run 'fuse --align off ! resize --width 40' --group 2 in/*.ppm
}

test_a_chain_of_brackets_over_ssh() {
    photos
    check_batch over_ssh run 'fuse --align off ! resize --width 40' --group 2 in/*.ppm
}

test_an_evaluation_on_slurm() {
    photos
    check_eval on_slurm
}

test_an_evaluation_over_ssh() {
    photos
    check_eval over_ssh
}

test_an_array_may_start_at_zero_but_not_be_a_part() {
    photos
    sbatch --quiet --array=0-1 "$examples/slurm-array.sh" convert in/*.ppm -o out/
    sbatch --quiet --array=3 --output refusal "$examples/slurm-array.sh" convert in/*.ppm -o part/
    await queue_is_empty
    diff -r in out
    holds "$(cat refusal)" "whole array"
}

test_slurm_joins_an_evaluation_when_its_tasks_are_done() {
    photos
    local job
    job=$(sbatch --parsable --array=1-2 "$examples/slurm-array.sh" eval denoise in --methods fast \
        --save run/)
    sbatch --quiet --dependency="afterok:$job" --wrap 'calo eval join run/ -o table.csv --per-picture'
    await queue_is_empty
    same "$(grep -c ,fast, table.csv)" 12
}

test_parallel_serves_without_the_script_and_this_machine_as_a_host() {
    photos
    find in -name '*.ppm' >list
    parallel --sshlogin node1,node2 --jobs 1 --workdir "$PWD" "$(command -v calo)" convert \
        --files-from list -o plain/ --skip-existing --shard '{}/2' ::: {1..2}
    "$examples/parallel-ssh.sh" node1,: 2 convert --files-from list -o mixed/
    diff -r in plain
    diff -r in mixed
}

run_tests | awk '{ print } /^not ok/ { failed = 1 } END { exit failed }'
