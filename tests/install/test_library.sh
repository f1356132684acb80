#!/bin/bash
# Usage: test_library.sh PREFIX/bin
# The installed example, built against the installed library with pkg-config alone.
# shellcheck source=../cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

prefix=$(realpath "$1/..")
example=$prefix/share/doc/calotype/examples/bracket.c
PKG_CONFIG_PATH=$(dirname "$(find "$prefix"/lib* -name calotype.pc)")
export PKG_CONFIG_PATH

# build FLAGS [SOURCE...]
build() {
    local flags
    read -ra flags <<<"$1"
    cc "$example" "${@:2}" "${flags[@]}" -o bracket
}

# The frames are OpenEXR, which the library reads through a module that it has to find.
works() {
    calo-samples room 90
    calo convert room/*.jpg -o 'frames/{name}.exr'
    ./bracket room.png frames/*.exr
    same "$(fact width room.png)" 90
}

test_it_links_dynamically() {
    build "$(pkg-config --cflags --libs calotype) -Wl,-rpath,$(pkg-config --variable libdir calotype)"
    holds "$(ldd bracket)" libcalotype.so
    works
}

static_flags() {
    pkg-config --cflags --static --libs calotype | sed 's/-lcalotype/-l:libcalotype.a/'
}

test_it_links_statically_beside_names_that_the_library_uses_inside() {
    echo 'int calo_alloc, calo_fail, calo_tiles;' >clash.c
    build "$(static_flags)" clash.c
    [[ $(ldd bracket) != *libcalotype* ]]
    works
}

if ((EUID == 0)); then # who alone can give a file away
    test_a_module_nearby_counts_only_if_it_has_the_same_owner() {
        build "$(static_flags)"
        mkdir calotype
        touch "calotype/$(ls "$(pkg-config --variable libdir calotype)/calotype")"
        chown nobody calotype/*
        works
        chown root calotype/*
        expect 3 "$PWD/calotype/" ./bracket again.png frames/*.exr
    }
fi

run_tests
