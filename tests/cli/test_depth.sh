#!/usr/bin/env bash
# Depth and normal maps reach defocus and relight as the numbers that their files hold.
# shellcheck source-path=SCRIPTDIR
. "$(dirname "$0")/harness.sh"

test_distances_beyond_one_are_kept() {
    flat 4 1 255 >photo.ppm
    printf 'Pf\n4 1\n-1\n\0\0\0\100\0\0\0\100\0\0\0\101\0\0\0\101' >metres.pfm # 2, 2, 8 and 8
    calo relight photo.ppm --depth metres.pfm --near dark --fog linear --fog-amount 1 \
        --fog-colour black --format ppm | tail -c 12 >pixels
    # The two in the middle are on an outline, and get some of each other's fog.
    printf '\377\377\377' | cmp -n 3 - pixels
    printf '\0\0\0' | cmp -i 0:9 - pixels
}

test_a_normal_map_keeps_its_three_channels() {
    flat 1 1 255 >photo.ppm
    printf 'P6\n1 1\n255\n\377\200\200' >right.ppm
    calo relight photo.ppm --normals right.ppm --lights 'directional from=180,0' --ambient 0 \
        --format ppm | tail -c 3 >pixels
    printf '\0\0\0' | cmp - pixels
    calo relight photo.ppm --normals right.ppm --lights 'directional from=0,0' --ambient 0.1 \
        --format ppm | tail -c 3 >pixels
    printf '\377\377\377' | cmp - pixels
}

test_lights_that_are_overridden_get_a_notice() {
    flat 2 2 128 >photo.ppm
    calo relight photo.ppm --depth photo.ppm --lights spot -o one.ppm 2>said
    test ! -s said
    calo relight photo.ppm --depth photo.ppm --lights point --lights spot -o two.ppm 2>said
    grep -q -e '--lights is given more than once' said
    cmp one.ppm two.ppm
}

run_tests
