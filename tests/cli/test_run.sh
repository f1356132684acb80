#!/usr/bin/env bash
# calo run: chains and recipes.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

renderer=$(cd "$1/../samples" && pwd)/calo-samples

# like_pipe CHAIN OUTPUT INPUT...: the file is the one that a pipe of those tools makes.
like_pipe() {
    local chain=$1 output=$2 first=${1%% ! *} rest=${1#* ! }
    shift 2
    eval "calo $first $* | calo ${rest// ! / | calo } -fo piped-$output"
    calo run "$chain" "$@" -fo "run-$output" --quiet
    cmp "piped-$output" "run-$output" || fail "'$chain' on $* differs from its pipe"
}

# translucent: a 16-bit picture with alpha.
translucent() {
    printf 'P7\nWIDTH 24\nHEIGHT 18\nDEPTH 4\nMAXVAL 65535\nTUPLTYPE RGB_ALPHA\nENDHDR\n'
    head -c $((24 * 18 * 8)) <(seq 1 7 100000)
}

test_every_kind_of_picture_comes_out_as_from_the_pipe() {
    "$renderer" . 48
    translucent >alpha.pam
    calo color2gray room-3.jpg -o grey.png
    calo convert room-3.jpg --colorspace p3 -o p3.jpg
    calo convert room-3.jpg --colorspace adobe-rgb --bits 32 -o float.tif
    local input output
    for input in room-3.jpg alpha.pam grey.png p3.jpg float.tif radiance.pfm; do
        for output in a.jpg a.tif a.pfm; do
            like_pipe 'warp --rotate 3 ! adjust --exposure 0.5 ! resize --width 20' $output $input
        done
        like_pipe 'convert ! warp --crop 2,2,15,9 ! convert' a.png $input
        like_pipe 'resize --scale 0.7 ! denoise --method fast ! mask - --grow 1' a.png $input
    done
}

test_frames_come_out_as_from_the_pipe() {
    "$renderer" . 64
    like_pipe 'merge ! tonemap ! resize --width 30' a.jpg room-?.jpg
    like_pipe 'merge ! resize --width 30' a.png room-?.jpg
    like_pipe 'align ! fuse ! undistort --coeffs -0.1 ! warp --crop 1,1,40,30' a.tif room-?.jpg
    like_pipe 'resize --scale 0.5 ! fuse' a.tif room-?.jpg
    like_pipe 'degrade --bracket -2,0,2 ! adjust --exposure 0.1 ! merge' a.pfm radiance.pfm
    like_pipe 'degrade --burst 3 --noise 9 ! denoise --burst' a.png room-3.jpg
}

test_a_step_takes_the_options_for_pictures_that_its_tool_takes() {
    "$renderer" . 48
    like_pipe 'resize --scale 0.5 --assume linear ! adjust --exposure 1' a.pfm room-3.jpg
    like_pipe 'resize --scale 0.5 ! warp --rotate 9 --assume linear' a.png room-3.jpg
    like_pipe 'convert --colorspace rec2020 ! adjust --exposure 1 --colorspace p3' a.png room-3.jpg
    like_pipe 'resize --scale 0.5 --bits 8 --strip all ! adjust --exposure 2' a.tif room-3.jpg
    like_pipe 'convert --format jpeg --quality 20 ! resize --scale 2 --quality 70' a.jpg room-3.jpg
    like_pipe 'degrade --noise 40 --clip off ! resize --scale 0.5' a.tif room-3.jpg
}

test_the_command_line_speaks_to_the_first_and_last_steps_and_overrules_them() {
    picture 24 18 >in.ppm
    calo resize in.ppm --scale 0.5 --assume linear | calo warp --rotate 5 --bits 16 -o piped.png
    calo run 'resize --scale 0.5 --assume srgb ! warp --rotate 5 --bits 8 -o own.png' in.ppm \
        --assume linear --bits 16 -o run.png
    cmp piped.png run.png
    [[ ! -e own.png ]]
    calo-run 'convert ! convert --format ppm -o own/' in.ppm
    cmp in.ppm own/in.ppm
}

test_one_step_is_its_tool() {
    picture 24 18 >in.ppm
    cmp <(calo resize in.ppm --width 9) <(calo run 'resize --width 9' in.ppm)
}

test_a_batch_goes_on_past_a_bad_file_and_resumes() {
    local chain='resize --width 4 ! warp --rotate 90'
    picture 8 6 1 >a.ppm
    picture 8 6 2 >c.ppm
    echo junk >b.ppm
    same "$(calo run "$chain" a.ppm c.ppm -o out/ --dry-run | xargs)" "a.ppm -> out/a.ppm c.ppm -> out/c.ppm"
    expect 1 "2 done, 0 skipped, 1 failed" calo run "$chain" ./?.ppm -o out/ --log log.jsonl
    same "$(grep -c '"done"' log.jsonl) $(fact width out/c.ppm)" "2 3"
    picture 8 6 3 >b.ppm
    ls ./?.ppm >list
    expect 0 "1 done, 2 skipped" calo run "$chain" --files-from list -o out/ --skip-existing
    calo run "$chain" ./?.ppm -o shard/ --shard 2/3
    same "$(listing shard)" b.ppm
}

test_streams_and_groups() {
    for level in 1 2 3 4; do
        flat 16 12 $((level * 40)) | tee $level.ppm
    done >all.ppm
    same "$(calo run 'resize --width 8 ! warp --rotate 90' <all.ppm | fact width | xargs)" "6 6 6 6"
    same "$(calo run 'resize --width 8 ! fuse' --group 2 <all.ppm | fact width | xargs)" "8 8"
    calo run 'align --group 2 ! fuse --group 2 ! resize --width 8' ./?.ppm -o pairs/ --quiet
    calo run 'denoise --burst ! resize --width 8' --group 2 ./?.ppm -o bursts/ --quiet
    calo run 'align ! resize --width 8' ./?.ppm -o each/ --quiet
    same "$(listing pairs), $(listing bursts)" "1.ppm 3.ppm, 1.ppm 3.ppm"
    same "$(listing each)" "1.ppm 2.ppm 3.ppm 4.ppm"
}

test_brackets_on_a_card_are_found() {
    "$renderer" . 96
    calo run 'fuse ! resize --width 40' --group auto room-?.jpg -o out/
    calo fuse room-?.jpg | calo resize --width 40 -o piped.jpg
    cmp out/room-1.jpg piped.jpg
}

test_frames_that_the_chain_makes_stay_with_their_input() {
    picture 16 12 1 >a.ppm
    picture 16 12 2 >b.ppm
    calo run 'degrade --bracket -1,1 ! resize --width 8' a.ppm b.ppm -o frames/
    calo run 'degrade --bracket -1,1 ! fuse' a.ppm b.ppm -o fused/ --quiet
    same "$(listing frames), $(listing fused)" "a-1.ppm a-2.ppm b-1.ppm b-2.ppm, a.ppm b.ppm"
}

test_each_run_of_a_step_has_its_extras() {
    picture 16 12 1 >a.ppm
    picture 16 12 2 >b.ppm
    calo run 'degrade --burst 2 --motion x/{name}.txt ! degrade --reduce 5 --truth x/{name}.png' \
        a.ppm b.ppm -o out/
    same "$(listing x)" "a-1.png a-2.png a.txt b-1.png b-2.png b.txt"
    same "$(fact width x/b-2.png) $(fact width out/b-2.ppm)" "15 3"
    expect 2 "named for two outputs" calo run 'degrade --truth t.png ! degrade --truth t.png' a.ppm -o o.png
}

test_a_chain_may_start_from_nothing_or_end_in_a_text() {
    like_pipe 'mask --size 20x10 --shape circle:9,5,4 ! resize --scale 2' a.png
    flat 64 48 180 | calo degrade --vignette -0.3 -o wall.png
    cmp <(calo run 'resize --width 48 ! vignetting' wall.png) \
        <(calo resize wall.png --width 48 | calo vignetting)
}

test_a_chain_is_checked_before_any_input_is_read() {
    refused() {
        expect "${3:-2}" "$2" calo run "$1" absent.ppm -o out/ "${@:4}"
    }
    refused 'denoise ! resise' "step 2: there is no operation 'resise'; did you mean 'resize'?"
    refused 'denoise ! resize --widht 8' "step 2 (resize): there is no option --widht; did you mean --width?"
    refused 'denoise ! resize --zzz' "see 'calo resize --help'"
    refused 'denoise --method bm4d' "step 1 (denoise): --method: there is no 'bm4d'"
    refused 'denoise ! hybrid' "step 2 (hybrid): --near is needed"
    refused 'denoise ! hybrid --near gone.png' "step 2 (hybrid): gone.png" 1
    refused 'denoise ! resize' "step 2 (resize): give --width"
    refused 'denoise ! adjust --exposure lots' "step 2 (adjust): --exposure takes"
    refused 'denoise ! mask --shape cirle:1,1,1' "step 2 (mask): "
    refused 'denoise ! shadow --whiten --mask circle:1,1,1' "step 2 (shadow): --whiten is for"
    refused 'denoise ! degrade --clip off' "would clip the values" 2 --format png
    refused 'resize' "a step's options go in the chain" 2 --width 8
    refused 'denoise ! info' "info cannot be a step"
    refused 'denoise resize --method fast' "put ! before it"
    refused 'denoise resize --width 8' "put ! before it"
    refused 'adjust --exposure -1 -> resize --width 8' "put ! before it"
    refused 'denoise; resize --width 8' "put ! between steps"
    refused 'denoise ! sharpen' "--sharpen is an option of adjust"
    refused 'denoise in.jpg' "name inputs and -o on the command line"
    refused 'denoise ! ! convert' "a step is missing"
    refused ' # nothing' "has no steps"
    refused 'calibrate ! convert' "step 1 (calibrate): it makes a text"
    refused 'calibrate' "leave out the options for pictures" 2 --quality 80
    refused 'merge ! tonemap ! fuse' "step 3 (fuse): it takes several frames, but merge leaves one"
    refused 'convert ! develop' "must be the first step"
    refused 'degrade --burst 1000 ! degrade --burst 1000' "one picture would become 1000000"
    refused 'convert -o a.png ! convert' "--output belongs to the last step"
    refused 'convert --quality 50 ! convert' "--quality belongs to the last step"
    refused 'convert ! convert --force' "--force is for the whole run"
    refused 'convert ! convert' "--group needs a step" 2 --group 2
    refused 'degrade --burst 4 ! fuse --group 2' "step 2 (fuse): --group belongs to the first step"
    refused 'convert ! degrade --truth {nam}.png' "step 2 (degrade): --truth: there is no {nam}"
    refused 'convert' "one pair of quotes" 2 '!' convert
    refused 'look.calo' "--recipe FILE"
    expect 2 "only one file" calo run 'convert ! hybrid --near -' -o a.png
    expect 2 "give a chain" calo run
    [[ ! -e out ]]
}

test_a_failure_names_the_input_and_the_step_and_leaves_nothing() {
    picture >in.ppm
    expect 1 "step 2 (degrade): in.ppm is 8x6" \
        calo run 'degrade --truth t.png ! degrade --reduce 9' in.ppm -o out.png
    same "$(listing .)" in.ppm
}

test_estimates_are_printed_as_a_chain_that_gives_the_same_look() {
    "$renderer" . 64
    local chain='merge ! tonemap ! adjust --exposure auto --white-balance auto ! resize --width 30' locked
    calo run "$chain" room-?.jpg -o first.png -v --log log.jsonl 2>messages
    holds "$(cat messages)" "step 2 (tonemap): estimated: --grey"
    locked=$(sed -n 's/^calo run: estimated: //p' messages)
    [[ $locked == "merge --times "*" ! tonemap --grey "*" ! resize --width 30" && $locked != *auto* ]]
    holds "$(cat log.jsonl)" "$locked"
    calo run "$locked" room-?.jpg -o second.png
    [[ $(calo compare first.png second.png --json) =~ \"psnr\":\ (null|\"inf|[4-9][0-9]) ]]
}

test_a_recipe_is_read_as_people_save_and_paste_it() {
    picture 24 18 >in.ppm
    calo run "warp --rotate -3 ! shadow --mask 'circle:9,9,4 + rect:0,0,3,3' ! resize --width 9" in.ppm >wanted
    cat >plain <<'END'
recipe 1
# a comment's apostrophe
warp --rotate -3  # another

shadow
    # --mask old.png
    --mask "circle:9,9,4 + rect:0,0,3,3"
resize --width \
    9
END
    sed 's/$/ \r/; s/^ */\t/' plain >crlf
    tr '\n' '\r' <plain >cr
    printf '\xef\xbb\xbf%s' "$(cat plain)" >marked
    iconv -t UTF-16 plain >wide
    printf '%b' 'Warp \xe2\x80\x93rotate\xc2\xa0\xe2\x88\x923\nShadow \xe2\x80\x94mask ' \
        '\xe2\x80\x9ccircle:9,9,4 + rect:0,0,3,3\xe2\x80\x9d\nResize --width=9' >typeset
    printf '%s\n' "calo warp --rotate -3 |" "calo-shadow - --mask circle:9,9,4\\ +\\ rect:0,0,3,3 \\" \
        "| /usr/bin/calo resize --width 9" >pasted
    for recipe in plain crlf cr marked wide typeset pasted; do
        cmp wanted <(calo run --recipe $recipe in.ppm)
    done
    cmp wanted <(calo run --recipe - in.ppm <plain)
}

test_a_recipe_names_the_line_at_fault() {
    refused() {
        printf '%b' "$1" >r.calo
        expect 2 "r.calo$2" calo run --recipe r.calo absent.ppm -o out/
    }
    refused '# a\r\n\r\ndenoise \\\r\n  --sigma 3\r\nresize --width x' ": line 5 (resize): --width takes"
    refused "denoise\nshadow --mask 'a\nconvert'" ": line 2: a quote is never closed"
    refused 'denoise\nconvert > out.jpg' ": line 2 (convert): '>' is not an option"
    refused '\nrecipe 2\nit "is new' ": line 2: this release reads only 'recipe 1'"
    refused '# only this' " has no steps"
    picture >photo.ppm
    printf '\0' >>photo.ppm
    expect 1 "not a text file" calo run --recipe photo.ppm absent.ppm -o out/
}

test_nothing_in_a_recipe_is_expanded() {
    picture >in.ppm
    # shellcheck disable=SC2016
    echo 'degrade --truth $HOME*`id`\d#.png ! background --mask circle:4,3,2 --colour #ff8800 # end' >r.calo
    calo run --recipe r.calo in.ppm -o out.png
    # shellcheck disable=SC2016
    same "$(listing .)" '$HOME*`id`\d#.png in.ppm out.png r.calo'
}

test_a_recipe_finds_its_companions_and_runs_as_a_program() {
    mkdir looks bin
    picture 24 18 >in.ppm
    picture 24 18 5 >'looks/my near.ppm'
    printf '1 2 1\n' >looks/kernel
    printf '%s\n' '#!/usr/bin/env -S calo run --recipe' "hybrid --near 'my near.ppm'" \
        'degrade --blur kernel' 'degrade --blur gaussian:0.5 --truth t.png' >looks/look
    chmod +x looks/look
    ln -s ../looks/look bin/look
    calo hybrid in.ppm --near looks/my* | calo degrade --blur looks/kernel |
        calo degrade --blur gaussian:0.5 -o piped.png
    bin/look in.ppm -o run.png
    cmp piped.png run.png
    [[ -e t.png ]]
    mv looks/kernel .
    expect 1 "line 3 (degrade): looks/kernel" looks/look in.ppm -fo run.png
}

run_tests
