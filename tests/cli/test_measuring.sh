#!/usr/bin/env bash
# compare's pairs, reports and limits, and degrade's frames.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

# score KEY ARGUMENT...: one field from calo compare, a line for each pair.
score() {
    calo compare --json "${@:2}" | sed -E "s/.*\"$1\": ([^,}]*).*/\\1/"
}

test_one_pair_as_text_json_and_csv() {
    flat 16 16 100 >a.ppm
    flat 16 16 151 >b.ppm
    holds "$(calo compare a.ppm b.ppm | tr -s ' ')" $'PSNR (RGB) 13.98 dB\nSSIM (RGB) 0.9207'
    holds "$(calo compare a.ppm b.ppm)" "too small"
    same "$(score psnr a.ppm <b.ppm)" 13.9794
    same "$(score psnr a.ppm a.ppm)" '"inf"'
    same "$(score ms_ssim a.ppm b.ppm)" null
    calo compare a.ppm b.ppm --metrics worst-error --channels y --border 2 -o scores.csv
    same "$(<scores.csv)" $'reference,picture,channels,border,worst_error\na.ppm,b.ppm,Y,2,43.8'
    expect 2 "--force" calo compare a.ppm b.ppm -o scores.csv
    expect 2 "--heat-map" calo compare a.ppm b.ppm -o map.png
    expect 2 "no folder absent" calo compare a.ppm b.ppm -o absent/scores.csv --heat-map map.png
    [[ ! -e map.png ]]
    expect 2 "a reference and a picture" calo compare <a.ppm
}

test_limits_set_the_status() {
    flat 16 16 100 >a.ppm
    flat 16 16 101 >b.ppm
    same "$(calo compare a.ppm b.ppm --min-psnr 48 --max-worst-error 1 --quiet)" ""
    picture 200 170 >c.ppm
    calo compare c.ppm c.ppm --min-psnr 1000 --min-ms-ssim 1 --min-ssim 1 --max-ciede2000 0
    expect 1 "b.ppm: PSNR is 48.13" calo compare a.ppm b.ppm --min-psnr 49
    expect 1 "fails --max-sad" calo compare a.ppm b.ppm --max-sad 0 --metrics psnr
    expect 1 "too small for MS-SSIM" calo compare a.ppm a.ppm --min-ms-ssim 0.5
}

test_folders_are_paired_by_name() {
    mkdir truth got
    flat 4 4 0 | tee truth/a.ppm 'truth/=b,"c.ppm' >truth/d.ppm
    flat 4 4 10 | calo convert -o got/a.PNG
    flat 4 4 30 >'got/=b,"c.ppm'
    echo note >got/readme.txt
    same "$(score worst_error truth got/a.PNG)" 10.0
    expect 1 "truth/d.ppm has no picture" calo compare truth got -o some.csv
    holds "$(<some.csv)" '"got/=b,""c.ppm"'
    flat 4 4 20 >got/d.ppm
    holds "$(calo compare truth got --metrics worst_error | tr -s ' ')" "mean 20.00"
    flat 5 4 20 >got/d.ppm
    expect 1 "one size" calo compare truth got -o rest.json
    same "$(wc -l <rest.json)" 2
    cp truth/a.ppm truth/a.pnm
    expect 1 "could be" calo compare truth got/a.PNG
    expect 1 "has no reference" calo compare got truth/missing.ppm
}

test_heat_maps() {
    picture | tee a.ppm >b.ppm
    picture 8 6 2 >c.ppm
    calo compare a.ppm b.ppm c.ppm --heat-map maps/
    same "$(listing maps)" "b.png c.png"
    flat 8 6 0 | calo compare maps/b.png --max-worst-error 0
    expect 2 "--force" calo compare a.ppm c.ppm --heat-map maps/
    expect 2 "two maps" calo compare a.ppm b.ppm c.ppm --heat-map map.png --force
    expect 2 "is being compared" calo compare a.ppm c.ppm --heat-map ./c.ppm --force
}

test_frames_are_numbered() {
    picture >a.ppm
    calo degrade a.ppm --burst 10 -o out/ --motion moves.txt
    same "$(listing out)" "$(printf 'a-%02d.ppm\n' {1..10} | paste -sd ' ')"
    same "$(wc -l <moves.txt)" 10
    cmp a.ppm out/a-01.ppm
    calo degrade --bracket -1,1 -o b.jpg <a.ppm
    same "$(fact seconds b-1.jpg b-2.jpg | paste -sd ' ')" "0.5 2.0"
    expect 2 "b-1.jpg exists" calo degrade a.ppm --bracket -1,1 -o b.jpg
    expect 2 "only one picture" calo degrade a.ppm --burst 2 >c.png
}

test_a_pipe_and_a_file_get_the_same_noise() {
    picture 32 32 >a.ppm
    calo degrade a.ppm --noise 20 -o noisy.png
    calo degrade --noise 20 <a.ppm | calo compare noisy.png --max-worst-error 0
}

test_unclipped_noise_lasts_in_a_tiff() {
    flat 200 200 0 >black.ppm
    calo degrade black.ppm --noise 25.5 --clip off -o noisy.tif
    calo compare black.ppm noisy.tif --min-psnr 19.9
    expect 1 "fails" calo compare black.ppm noisy.tif --min-psnr 20.1
}

test_no_file_clips_unclipped_noise() {
    flat 200 200 0 >black.ppm
    local run=(calo degrade --noise 25.5 --clip off)
    "${run[@]}" black.ppm -o noisy/
    expect 1 "fails" calo compare black.ppm noisy/black.tif --min-psnr 20.1
    "${run[@]}" black.ppm -o light.pfm
    calo convert noisy/black.tif --colorspace linear | calo compare light.pfm --min-psnr 80
    same "$(cat black.ppm black.ppm | "${run[@]}" | fact bits | paste -sd ' ')" "32 32"
    expect 2 "would clip" "${run[@]}" black.ppm -o noisy.png
    expect 2 "would clip" "${run[@]}" black.ppm -o '{name}.hdr'
    expect 2 "would clip" "${run[@]}" black.ppm >noisy.jpg
    expect 2 "would clip" "${run[@]}" black.ppm --format png -o noisy/
    expect 2 "would clip" "${run[@]}" black.ppm --bits 16 -o noisy.tif
}

test_merge_recovers_what_a_bracket_was_made_of() {
    picture 64 48 | calo resize --scale 4 -o scene.pfm
    calo degrade scene.pfm --bracket -2,0,2 --exposure 1 | calo merge --method srgb -o merged.pfm
    calo compare scene.pfm merged.pfm --min-psnr 60
}

run_tests
