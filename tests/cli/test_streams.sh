#!/usr/bin/env bash
# Pictures that follow one another on standard input and output.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

video() {
    picture 8 6 1
    picture 8 6 2
    picture 5 4 3
}

test_video_frames_stay_pnm() {
    video | calo convert | calo convert | cmp - <(video)
}

test_a_lone_pnm_goes_on_in_the_pipe_format() {
    same "$(picture | calo convert | fact format)" pipe
}

test_each_frame_is_written_before_the_next_arrives() {
    picture >a.ppm
    mkfifo frames
    calo convert --format ppm <frames >out &
    exec 4>frames
    cat a.ppm >&4
    await cmp -s a.ppm out
    exec 4>&-
    wait $!
}

test_one_file_refuses_several_pictures() {
    video >video.ppm
    expect 2 "several pictures" calo convert -o a.png <video.ppm
    same "$(listing .)" video.ppm
    expect 2 "several pictures" calo convert <video.ppm >a.jpg
    expect 2 "only one picture" calo convert video.ppm video.ppm >a.jpg
    expect 1 "several pictures" calo convert video.ppm - -o out/ < <(video)
}

test_frames_are_numbered_in_a_folder() {
    video | calo convert -o 'out/{name}.png'
    same "$(listing out)" "000001.png 000002.png 000003.png"
    same "$(fact width out/000003.png)" 5
}

test_several_files_make_a_stream_in_order() {
    for width in 30 2 11; do picture $width >$width.ppm; done
    same "$(calo convert 30.ppm 2.ppm 11.ppm -j 3 | fact width | paste -sd ' ')" "30 2 11"
    expect 1 "absent.ppm" calo convert 30.ppm absent.ppm 11.ppm >stream
    same "$(fact width <stream)" 30
}

test_a_cut_or_empty_stream_is_bad_input() {
    video | head -c -10 >cut.ppm
    expect 1 "standard input" calo convert <cut.ppm >out
    same "$(fact width <out | wc -l)" 2
    expect 1 "standard input" calo convert -o a.png
}

test_jpeg_and_png_frames_are_all_processed() {
    for format in jpeg png; do
        (picture 300 200 && video) | calo convert --format $format >frames
        same "$(calo convert <frames | fact width | paste -sd ' ')" "300 8 8 5"
        expect 2 "several pictures" calo convert -o a.png < <(cat frames)
    done
    same "$(calo convert <frames | fact format | uniq)" png
}

test_what_trails_a_photo_is_no_frame() {
    picture | calo convert --format jpeg >bare.jpg
    (printf '\xff\xd8\xff\xe2\0\6MPF\0' && tail -c +3 bare.jpg && cat bare.jpg) >photo.jpg
    same "$(fact width <photo.jpg)" 8
    same "$( (cat bare.jpg && echo trailer) | fact width)" 8
}

# photo FILE SECOND: the JPEG, with EXIF that says when it was taken.
photo() {
    printf '\xff\xd8\xff\xe1\0\x48Exif\0\0MM\0*\0\0\0\x08\0\1\x87\x69\0\4\0\0\0\1\0\0\0\x1a\0\0\0\0'
    printf '\0\1\x90\3\0\2\0\0\0\x14\0\0\0\x2c\0\0\0\0002024:06:01 12:00:0%d\0' "$2"
    tail -c +3 "$1"
}

widths() {
    fact width 2>messages | paste -sd ' '
}

test_photos_follow_one_another() {
    for width in 5 6 7; do picture $width 4 | calo convert -o $width.jpg; done
    picture 300 200 | calo convert --quality 100 -o 300.jpg
    same "$( (photo 300.jpg 1 && photo 5.jpg 1 && photo 300.jpg 1) | widths)" "300 5 300"
    same "$( (photo 5.jpg 1 && printf '\0\0\xff' && photo 6.jpg 1) | widths)" "5 6"
    calo convert 6.jpg -o 6.png
    same "$( (photo 5.jpg 1 && cat 6.png 7.jpg 5.jpg) | widths)" "5 6 7 5"
    same "$(cat messages)" ""
    expect 1 "cut short" calo convert < <(photo 5.jpg 1 && photo 300.jpg 2 | head -c -99) >out
}

test_any_format_may_follow_a_jpeg_or_a_png() {
    for format in jpg png; do picture 5 4 | calo convert -o 5.$format; done
    for format in ppm tif hdr; do
        picture 6 4 | calo convert -o 6.$format
        same "$(cat 5.jpg 6.$format | widths), $(cat 5.png 6.$format | widths)" "5 6, 5 6"
    done
    cat 5.jpg 5.png 6.ppm | calo convert -o out/
    same "$(listing out)" "000001.jpg 000002.png 000003.ppm"
}

test_tiff_and_radiance_files_follow_one_another() {
    for format in tif hdr; do
        picture 300 200 | calo convert -o 300.$format
        picture 5 4 | calo convert -o 5.$format
    done
    same "$(cat 300.tif 5.tif 300.hdr 5.hdr 300.tif | widths)$(cat messages)" "300 5 300 5 300"
    expect 2 "several pictures" calo convert -o a.png < <(cat 5.tif 5.tif)
    expect 1 "--accept" calo convert --accept tiff < <(cat 5.tif 5.hdr) >out
    expect 1 "standard input" calo convert < <(cat 5.tif 300.tif | head -c -99) >out
}

test_what_could_hide_a_picture_gets_a_notice() {
    picture 5 4 | calo convert -o 5.tif
    same "$( (cat 5.tif && echo trailer && cat 5.tif) | widths)" 5
    holds "$(cat messages)" "could be missed"
}

test_photos_keep_their_metadata_from_tool_to_tool() {
    picture | calo convert -o a.jpg
    same "$( (photo a.jpg 1 && photo a.jpg 2) | calo convert | fact time | paste -sd ' ')" \
        "2024-06-01T12:00:01 2024-06-01T12:00:02"
}

test_a_makers_trailer_is_passed_over_with_a_notice() {
    for width in 5 6 7; do picture $width 4 | calo convert -o $width.jpg; done
    same "$( (photo 5.jpg 1 && cat 6.jpg && photo 7.jpg 1) | widths)" "5 7"
    holds "$(cat messages)" "for its preview"
    same "$( (photo 5.jpg 1 && echo Original && photo 6.jpg 1 && echo SEFT && photo 7.jpg 2) |
        widths)" "5 7"
}

test_gain_maps_are_no_frames() {
    picture 40 30 | calo tonemap --gain-map -o a.jpg
    same "$(cat a.jpg a.jpg | widths)$(cat messages)" "40 40"
}

test_piped_pictures_keep_their_names_in_a_folder() {
    mkdir day
    picture | tee a.ppm >day/a.ppm
    calo convert a.ppm -o day/b.png
    calo convert a.ppm day/b.png day/a.ppm | calo convert --force -o out/
    same "$(listing out)" "000003-a.ppm a.ppm b.png"
    calo convert out/000003-a.ppm out/a.ppm a.ppm | calo convert --force -o again/
    same "$(listing again)" "000003-000003-a.ppm 000003-a.ppm a.ppm"
}

run_tests
