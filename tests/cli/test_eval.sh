#!/usr/bin/env bash
# calo eval: protocols, contestants, tables and joins. test_report.py looks at the report.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

tools=$(cd "$1" && pwd)

# photos NAME...: in the folder set, each with content of its own.
photos() {
    local name seed=0
    mkdir -p set
    for name; do
        picture 12 9 $((++seed * 1000)) | calo resize --scale 4 -o "set/$name"
    done
}

# score METHOD ARGUMENT...: its first score under each condition, which must have no commas. A score
# that is missing equals nothing, not even another that is.
score() {
    calo eval "${@:2}" --format csv --quiet | awk -F, -v method="$1" '$3 == method { print $4 }' |
        grep . || echo "none $BASHPID"
}

# scores ARGUMENT...: each picture's names and first score.
scores() {
    calo eval "$@" --format csv --per-picture --quiet | cut -d, -f1-5
}

# near ACTUAL WANTED TOLERANCE
near() {
    awk -v a="$1" -v b="$2" -v t="$3" 'BEGIN { exit !(a ~ /^[0-9]/ && a - b < t && b - a < t) }' ||
        fail "got '$1', not $2"
}

# program NAME LINE: a shell script to compete.
program() {
    printf '#!/bin/sh\n%s\n' "$2" >"$1"
    chmod +x "$1"
}

test_noise_has_the_sigma_asked_for_and_clipping_lessens_it() {
    mkdir set
    flat 128 128 0 >set/black.ppm
    # 20 log10(255 / 25.5) is 20 dB, and clipping at black takes away half of the noise's power.
    near "$(score input denoise set --noise 25.5 --methods none --clip off --quantise off)" 20 0.1
    near "$(score input denoise set --noise 25.5 --methods none)" 23.01 0.1
}

test_noise_follows_the_name_and_the_seed() {
    photos a.png b.png
    mkdir other
    cp set/b.png other/b.png
    cp set/b.png other/c.png
    scores denoise set other --methods none >rows
    same "$(grep -c "$(grep '^set,.*b.png' rows | cut -d, -f3-)" rows)" 2
    same "$(grep ^other rows | cut -d, -f5 | sort -u | wc -l)" 2
    [[ $(scores denoise set other --methods none --seed 1) != "$(cat rows)" ]]
}

test_a_score_is_what_the_tools_give_one_by_one() {
    mkdir set
    picture 50 47 >set/a.ppm
    calo degrade set/a.ppm --reduce 3 --truth truth.png -o small.png
    calo superres small.png --scale 3 --method bicubic -o large.png
    local wanted
    wanted=$(calo compare truth.png large.png --channels y --border 3 --json)
    holds "$wanted" "\"psnr\": $(score bicubic superres set --scale 3 --methods bicubic)"
}

test_every_method_of_the_table_runs_and_no_alias() {
    photos a.png
    same "$(scores demosaic set | cut -d, -f4 | tail -n +2)" \
        "$(COLUMNS=100 calo help demosaic | sed -n '/^  --method/,/^  --pattern/p' |
            grep -v 'the same as' | awk '/^      [a-z]/ { print $1 }')"
}

test_each_operation_is_scored() {
    photos a.png
    local operation
    for operation in denoise deblur demosaic superres devignette merge tonemap color2gray; do
        calo eval "$operation" set --methods fast --format json --quiet >results
        holds "$(cat results)" '"method": "fast"'
        same "$(grep -c '"error": "' results)" 0
    done
}

# shellcheck disable=SC2016
test_frames_reach_a_program_as_words() {
    photos a.png
    program record 'echo "$#" "$2" >words'
    calo eval merge set --methods none --bracket -1,0,2 --quiet \
        --external 'x=./record {out} {times} {in}' >/dev/null
    same "$(cat words)" "5 0.5,1,4"
}

test_only_the_burst_row_of_superres_gets_every_frame() {
    photos a.png
    local run=(superres set --burst 3 --noise 5 --methods 'bicubic,burst'
        --external 'all=calo superres --burst {in} -o {out}')
    same "$(score burst "${run[@]}")" "$(score all "${run[@]}")"
    [[ $(score bicubic "${run[@]}") != "$(score burst "${run[@]}")" ]]
}

test_degradations_combine_and_lists_multiply() {
    photos a.png
    same "$(scores demosaic set --methods bilinear --noise 0,5 --mosaic RGGB --mosaic BGGR |
        tail -n +2 | cut -d, -f2 | paste -sd '|')" \
        "mosaic=RGGB noise=0|mosaic=RGGB noise=5|mosaic=BGGR noise=0|mosaic=BGGR noise=5"
}

test_an_external_program_competes_on_equal_terms() {
    photos a.png
    local copies=(--external 'file=cp {in} {out}' --external 'float=cp {in.pfm} {out.pfm}'
        --external stream=cat)
    same "$(scores denoise set --methods none "${copies[@]}" | cut -d, -f5 | sort -u | wc -l)" 2
    same "$(score file denoise set --methods none --clip off "${copies[@]}")" \
        "$(score input denoise set --methods none --clip off)"
    same "$(score twin deblur set --blur gaussian:1 --methods none \
        --external 'twin=calo deblur {in} --kernel {kernel} --sigma {sigma} --method wiener
            --assume linear -o {out}')" \
        "$(score wiener deblur set --blur gaussian:1 --methods wiener)"
}

test_other_primaries_cost_an_external_program_nothing() {
    photos a.png
    calo resize set/a.png --scale 5 --colorspace rec2020 -o wide.png
    calo convert wide.png -o wide.hdr
    same "$(score copy denoise wide.png --methods none --external 'copy=cp {in} {out}')" \
        "$(score input denoise wide.png --methods none)"
    local scores=(tonemap wide.hdr --methods drago --external 'x=calo tonemap {in} --method drago -o {out}')
    near "$(score x "${scores[@]}")" "$(score drago "${scores[@]}")" 0.002
}

test_a_mosaic_keeps_its_primaries() {
    photos a.png
    calo convert set/a.png --colorspace p3 -o wide.png
    local run=(demosaic wide.png --methods bilinear --external 'x=calo demosaic {in} --pattern RGGB --method bilinear -o {out}')
    same "$(score bilinear "${run[@]}")" "$(score x "${run[@]}")"
}

test_a_condition_has_one_name_however_it_is_typed() {
    photos a.png
    same "$(scores deblur set --methods none --noise 2.55)" "$(scores deblur set --methods none)"
    same "$(scores denoise set --methods none --degrade shot-noise=90 --degrade linear=on)" \
        "$(scores denoise set --methods none --degrade linear=on --degrade shot-noise=90)"
}

test_files_of_one_name_are_told_apart() {
    photos a.png
    mkdir one two
    echo 1 >one/k.txt
    echo 1 1 1 | tee two/k.txt >two/other.txt
    same "$(scores deblur set --methods none --blur one/k.txt --blur two/k.txt --blur two/other.txt |
        tail -n +2 | cut -d, -f2 | cut -d' ' -f1 | paste -sd ' ')" \
        "blur=one/k.txt blur=two/k.txt blur=other.txt"
    holds "$(scores denoise set --methods none --sweep w=one/k.txt,two/k.txt --external 'x=true {w}')" \
        "x w=two/k.txt"
}

# shellcheck disable=SC2016
test_a_command_may_start_with_variables_and_use_the_home_folder() {
    photos a.png
    program record 'echo "$GPU" "$@" >words'
    HOME=$PWD calo eval denoise set --methods none --quiet \
        --external 'x=GPU=1 ~/record ~/a "~/b" c=d' >/dev/null
    same "$(cat words)" "1 $PWD/a ~/b c=d"
}

test_a_missing_score_is_explained() {
    photos a.png
    expect 0 "set/a.png is too small for TMQI" calo eval tonemap set --methods drago
}

test_a_picture_that_outgrows_memory_ends_no_run() {
    photos a.png
    flat 3000 2000 9 | calo convert -o set/b.png
    expect 1 "set/b.png" calo eval denoise set --methods none --max-memory 12M --per-picture -j 1 \
        --external 'x=cp set/b.png {out}' >table
    holds "$(cat table)" "its result"
    holds "$(cat table)" "without 1 unusable picture"
}

test_a_program_cannot_spoil_the_input_of_the_next() {
    photos a.png
    same "$(score next denoise set --methods none --external 'first=rm {in}' \
        --external 'next=cp {in} {out}')" "$(score input denoise set --methods none)"
}

# shellcheck disable=SC2016
test_no_shell_reads_a_command() {
    photos a.png
    program record 'printf "[%s]" "$@" >>words'
    calo eval denoise set --methods none --noise 7 --quiet --sweep 'k=a b;,$(c)' \
        --external 'x=./record "$HOME *" s={sigma} {{k}} {k}' >/dev/null
    same "$(cat words)" '[$HOME *][s=7][{k}][a b;][$HOME *][s=7][{k}][$(c)]'
    expect 2 "no shell" calo eval denoise set --external 'x=cat {in} > {out}'
    expect 2 "never closed" calo eval denoise set --external 'x=cat "{in}'
    expect 2 "there is no {sgima}" calo eval denoise set --external 'x=cat {sgima}'
    expect 2 "there is no {sigma}" calo eval denoise set --blind --external 'x=cat {sigma}'
}

test_a_failure_is_a_cell() {
    photos a.png b.png
    program complains 'echo starting; echo "no licence" >&2; exit 7'
    program crashes 'kill -SEGV $$'
    program second 'test -e seen || { touch seen; exit 1; }; cat'
    picture 3 3 >small.ppm
    calo eval denoise set --methods none --per-picture --quiet --external a=./complains \
        --external b=./crashes --external c=./absent --external 'd=true {out}' \
        --external 'e=cp small.ppm {out}' --external 'f=echo words' --external g=./second >table
    local cell
    for cell in "status 7: no licence" "Segmentation fault" "cannot start ./absent" \
        "wrote nothing" "its result: is not a picture" "3x3, not 48x36" "failed on 2 of 2" "failed on 1 of 2"; do
        holds "$(cat table)" "$cell"
    done
    holds "$(rm seen && score g denoise set --methods none --external g=./second)" none
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

is_empty() {
    [[ -z $(ls -A "$1") ]]
}

test_a_time_out_stops_a_program_and_its_children() {
    photos a.png
    program hangs 'sleep 100 & echo $! >child; wait'
    holds "$(calo eval denoise set --methods none --external x=./hangs --timeout 1 --per-picture)" \
        "timed out after 1 s"
    [[ ! -s child ]] || await has_ended "$(cat child)"
}

test_nothing_is_left_behind_however_it_ends() {
    photos a.png
    mkdir scratch
    program hangs 'echo $$ >child; exec sleep 100'
    TMPDIR=scratch calo eval denoise set --methods fast >/dev/null
    is_empty scratch
    TMPDIR=scratch calo eval denoise set --methods none --external x=./hangs &
    await test -s child
    kill -KILL $!
    await has_ended "$(cat child)"
    await is_empty scratch
}

test_memory_is_the_programs_own() {
    mkdir set
    flat 2000 2000 100 >set/large.ppm
    calo eval denoise set --methods none --metrics psnr --clip off --external 'x=cp {in} {out}' \
        --format csv >table
    # eval itself holds over 100 MB of this picture. Sanitisers make even a small process large.
    near "$(awk -F, '$3 == "x" { print $6 }' table)" 40 40
}

test_a_sweep_overrides_what_is_told() {
    photos a.png
    same "$(score 'fast sigma=20' denoise set --noise 20 --methods fast --sweep sigma=5,20)" \
        "$(score fast denoise set --noise 20 --methods fast)"
    [[ $(score 'fast sigma=5' denoise set --noise 20 --methods fast --sweep sigma=5,20) != \
        "$(score fast denoise set --noise 20 --methods fast)" ]]
    expect 2 "did you mean 'sigma'" calo eval denoise set --sweep sigam=1,2
    expect 2 "out of range" calo eval denoise set --sweep sigma=-1
}

test_saved_pictures_serve_as_pairs_and_as_results() {
    photos a.png b.jpg
    local wanted
    wanted=$(score fast denoise set --noise 10,30 --methods fast --save kept)
    same "$(score old denoise set --noise 10,30 --methods none \
        --results 'old=kept/set/{condition}/fast')" "$wanted"
    same "$(score fast denoise set --noise 10,30 --methods fast \
        --pairs 'kept/set/noise={noise}/input/{name}.png')" "$wanted"
    expect 2 "cannot serve both" calo eval denoise set --noise 10,30 --results old=kept
    expect 2 "results.json exists" calo eval denoise set --save kept
}

test_pairs_in_one_folder() {
    mkdir set
    flat 16 16 100 >set/a_clean.ppm
    flat 16 16 110 | calo convert -o set/a_noisy.PNG
    # 20 log10(255 / 10)
    near "$(score input denoise set --methods none --pairs _clean=_noisy)" 28.131 0.001
}

test_shards_join_into_the_whole() {
    photos 1.png 2.png 10.png
    local run=(demosaic set --methods bilinear --noise '0,5') shard
    for shard in 4 2 1; do
        calo eval "${run[@]}" --shard $shard/4 --save kept >/dev/null
    done
    expect 1 "shard 3/4 is missing" calo eval join kept >table
    holds "$(cat table)" "only some shards"
    calo eval "${run[@]}" --shard 3/4 -o third.json
    scores "${run[@]}" >whole
    same "$(scores join kept third.json)" "$(cat whole)"
    expect 2 "I from 1 to N" calo eval "${run[@]}" --shard 0/4
}

test_shards_agree_whatever_the_order_of_the_sets() {
    photos a.png
    cp -r set Other
    calo eval denoise set Other --methods none --shard 1/2 -o first.json
    calo eval denoise Other set --methods none --shard 2/2 -o second.json
    same "$(calo eval join first.json second.json --format csv | grep -c input)" 2
}

test_a_run_resumes_until_its_results_are_there() {
    photos a.png b.png
    local run=(calo eval denoise set --methods none --noise 5 --skip-existing) before
    "${run[@]}" --save whole >/dev/null
    cp -r whole cut
    rm cut/set/*/input/b.png
    truncate --size 0 cut/results.json cut/set/*/truth/b.png
    before=$(stat -c %y cut/set/*/*/a.png)
    "${run[@]}" --save cut >/dev/null
    diff -r whole/set cut/set
    same "$(stat -c %y cut/set/*/*/a.png)" "$before"
    same "$(scores join cut)" "$(scores join whole)"
    expect 0 "nothing is left" "${run[@]}" --save cut

    echo damaged >set/c.png
    expect 1 "c.png" "${run[@]}" -o part.json
    expect 1 "unusable" "${run[@]}" -o part.json
    expect 2 "one output" "${run[@]}" --save other --report page.html
    expect 2 "one output" "${run[@]}" -o table.csv
    expect 2 "one output" "${run[@]}"
}

test_shards_of_different_runs_make_no_whole() {
    photos a.png b.png
    cp -r set other
    local run=(calo eval denoise --methods none)
    "${run[@]}" set --noise 5,9 --shard 1/2 -o first.json
    "${run[@]}" set --noise 5 --shard 2/2 -o five.json
    "${run[@]}" set --noise 9 --shard 2/2 -o nine.json
    "${run[@]}" other --noise 5,9 --shard 2/2 -o other.json
    expect 1 "shard 2/2 is missing" calo eval join first.json five.json
    expect 1 "is missing" calo eval join first.json other.json
    calo eval join first.json five.json nine.json
}

test_a_metric_may_have_any_key() {
    cat >odd.json <<'JSON'
{"format": "calotype-eval", "version": 1, "operation": "denoise", "protocol": {},
 "metrics": [{"key": "picture", "title": "P", "decimals": 2, "higher_is_better": true}],
 "runs": [{"calotype": "0.1.0"}],
 "rows": [{"set": "s", "condition": "", "picture": "inf", "method": "m"},
          {"set": "s", "condition": "", "picture": "inf", "method": "n", "error": "no"}]}
JSON
    holds "$(calo eval join odd.json)" "failed on 1 of 1"
}

test_only_like_results_are_joined() {
    photos a.png
    calo eval denoise set --methods none --external x=cat -o a.json
    calo eval denoise set --methods none --external 'x=cp set/a.png {out}' -o b.json
    calo eval denoise set --methods none --seed 5 -o c.json
    expect 1 "in its seed" calo eval join a.json c.json
    expect 1 "two different scores" calo eval join a.json b.json
    same "$(score 'new x' join old=a.json new=b.json)" inf
    sed 's/"version": 1/"version": 2/' a.json >future.json
    expect 1 "needs a newer Calotype" calo eval join future.json
    sed 's/"picture": "a.png"/"picture": 5/' a.json >damaged.json
    expect 1 "damaged" calo eval join damaged.json
    expect 2 "is for a run" calo eval join a.json --noise 5
}

test_results_of_the_first_version_can_be_joined() {
    cat >old.json <<'JSON'
{"format": "calotype-eval", "version": 1, "operation": "denoise", "protocol": {"seed": 3},
 "metrics": [{"key": "psnr", "title": "PSNR", "decimals": 2, "higher_is_better": true}],
 "runs": [{"calotype": "0.1.0"}],
 "rows": [{"set": "s", "condition": "", "picture": "a", "method": "m", "psnr": 30, "seconds": 1},
          {"set": "s", "condition": "", "picture": "b", "method": "m", "psnr": 31, "seconds": 2},
          {"set": "s", "condition": "", "picture": "b", "method": "n", "psnr": 40}]}
JSON
    same "$(calo eval join old.json)" "\
Set  Method   PSNR  Time (s)  Memory (MB)  Error
s    m       30.50     1.500            -
s    n           -         -            -  run on only 1 of 2

denoise: seed 3; Calotype 0.1.0"
}

# shellcheck disable=SC2016
test_odd_names_stay_text_in_every_format() {
    photos $'=a|b_$x$"<i>\e\xff.png'
    local run=(calo eval denoise set --methods none --per-picture)
    holds "$("${run[@]}")" '=a|b_$x$"<i>\x1b\xff.png'
    holds "$("${run[@]}" --format csv)" ",\"'=a|b_\$x\$\"\"<i>\\x1b\\xff.png\","
    holds "$("${run[@]}" --format markdown)" '=a\|b\_\$x\$"\<i\>\\x1b\\xff.png'
    holds "$("${run[@]}" --format latex)" '=a\textbar{}b\_\$x\$"\textless{}i\textgreater{}'
    holds "$("${run[@]}" --format json)" '"=a|b_$x$\"<i>\u001B\\xff.png"'
}

test_crops_are_the_pictures_own_pixels_also_after_a_join() {
    photos a.png b.png
    calo eval demosaic set --methods bilinear --crop 4,6,10,8 --zoom 2 --crops all.png \
        --save kept --quiet >/dev/null
    same "$(fact width all.png) $(fact height all.png)" "64 34"
    calo eval join kept --crop 4,6,10,8 --zoom 2 --crops 'each/{name}.ppm' --quiet >/dev/null
    cmp <(calo warp all.png --crop 0,18,64,16 --format ppm) each/b.ppm
    cmp <(calo warp each/b.ppm --crop 0,0,20,16 --format ppm) \
        <(calo warp set/b.png --crop 4,6,10,8 --scale 2 --filter nearest --format ppm)
}

test_captions_lie_under_the_crops() {
    photos a.png
    local crops=(--crop '0,0,30,20' --zoom 4 --quiet)
    calo eval denoise set --methods none --external 'é=cat' --external long-name-that-must-shrink=false \
        "${crops[@]}" --captions --crops run/ --save kept >/dev/null
    calo eval join kept "${crops[@]}" --captions --crops joined.png >/dev/null
    calo eval join kept "${crops[@]}" --crops plain.png >/dev/null
    cmp run/a.png joined.png
    calo warp joined.png --crop 0,0,492,80 | calo compare plain.png --max-worst-error 0
    flat 120 12 255 >paper.ppm
    # The truth has a name but no score; the input has both.
    calo warp joined.png --crop 0,92,120,12 | calo compare paper.ppm --max-worst-error 0
    calo warp joined.png --crop 0,80,120,12 | expect 1 fails calo compare paper.ppm --max-worst-error 128
    calo warp joined.png --crop 124,92,120,12 | expect 1 fails calo compare paper.ppm --max-worst-error 128
}

test_a_bad_picture_is_told_and_the_rest_go_on() {
    photos a.png
    echo broken >set/b.png
    echo notes >set/README.txt
    picture 1 1 >set/c.ppm
    expect 1 "set/b.png" calo eval superres set --methods bicubic --per-picture >table
    holds "$(cat table)" "a.png"
    holds "$(cat table)" "without 2 unusable pictures"
}

test_mistakes_are_found_before_any_work() {
    photos a.png
    touch taken.html
    local run=(calo eval denoise set --external 'x=touch ran')
    expect 2 "taken.html exists" "${run[@]}" --report taken.html
    expect 2 "give --report page.html" "${run[@]}" -o page.html
    expect 2 "no name for a picture" "${run[@]}" --crops crops.txt
    same "$("${run[@]}" --crops set/a.png 2>&1)" "calo eval: set/a.png exists; give --force to replace it"
    expect 2 "--methods: there is no" "${run[@]}" --methods gausian
    expect 2 "--noise takes a number" "${run[@]}" --noise 5,much
    expect 2 "'x' is taken" "${run[@]}" --external x=cat
    expect 1 "absent.txt" "${run[@]}" --blur absent.txt
    expect 2 "did you mean 'denoise'" calo eval denoize set
    expect 2 "its own input" calo eval color2gray set --noise 5
    cp set/a.png set/a.tif
    expect 2 "one name" "${run[@]}"
    [[ ! -e ran ]]
}

test_an_installed_program_renders_its_samples() {
    mkdir bin
    cp "$tools/calo" "$tools/../samples/calo-samples" bin
    LD_LIBRARY_PATH=$tools/../lib bin/calo eval color2gray --methods luma --per-picture >table
    same "$(grep -c '^samples .* luma' table)" 5
}

run_tests
