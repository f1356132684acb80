#!/bin/bash
# Usage: test_interface.sh TOOLS SHARED STATIC EXAMPLE
# The headers, and what the two libraries export. CC and CXX name the compilers.
# shellcheck source=../cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

shared=$(realpath "$2") static=$(realpath "$3") example=$(realpath "$4")
headers=$(realpath "$(dirname "$0")/../../lib/include")
sizes=$(realpath "$(dirname "$0")/sizes.txt")
includes=(-I"$headers" -I"$(dirname "$shared")/include")
strict=(-pedantic-errors -Wall -Wextra -Wundef -Wshadow -Werror "${includes[@]}")
read -ra cc <<<"${CC:-cc}"
read -ra cxx <<<"${CXX:-c++}"

# The name in each declaration that starts with CALO_API.
declared() {
    sed -nE 's/^CALO_API [^([;]*\b(calo_[a-z0-9_]+)[([;].*/\1/p' "$headers"/calotype/*.h | sort
}

# A sanitiser adds symbols of its own.
defined() {
    nm --defined-only --extern-only --format=just-symbols "$@" | grep -vE '^$|:$|^__' | sort
}

# Writes a file for each header that includes it alone, and twice.
write_includers() {
    for header in "$headers"/calotype/*.h version.h; do
        header=${header##*/}
        printf '#include <calotype/%s>\n' "$header" "$header" >"${header%.h}.$1"
        echo 'extern int not_empty;' >>"${header%.h}.$1"
    done
}

test_each_header_compiles_alone_as_c() {
    write_includers c
    "${cc[@]}" -std=c11 -Wstrict-prototypes "${strict[@]}" -fsyntax-only ./*.c
}

test_each_header_compiles_alone_as_cxx() {
    write_includers cpp
    "${cxx[@]}" -std=c++11 "${strict[@]}" -fsyntax-only ./*.cpp
}

test_the_umbrella_includes_every_header() {
    write_includers c
    for file in *.c; do
        [[ $file == calotype.c ]] || holds "$(cat "$headers/calotype/calotype.h")" "/${file%.c}.h>"
    done
}

test_cxx_sees_the_names_of_c() {
    {
        echo '#include <calotype/calotype.h>'
        declared | sed 's/.*/auto *use_& = \&&;/'
    } >all.cpp
    "${cxx[@]}" "${includes[@]}" -c all.cpp
    diff <(declared) <(nm --undefined-only --format=just-symbols all.o | sort) >&2
}

test_the_shared_library_exports_exactly_the_api() {
    holds "$(declared)" calo_merge_op
    diff <(declared) <(defined --dynamic "$shared") >&2
}

test_the_static_library_exports_exactly_the_api() {
    diff <(declared) <(defined "$static") >&2
}

# Saving does all that convert does.
test_every_operation_has_a_typed_function_and_defaults() {
    local all
    all=$'\n'$(declared)$'\n'
    for name in $(declared | sed -n '/^calo_convert_op$/d; s/_op$//p'); do
        holds "$all" $'\n'"$name"$'\n'
        holds "$all" $'\n'"${name}_defaults"$'\n'
    done
}

test_the_version_macros_agree_with_the_library() {
    local major minor patch
    IFS=. read -r major minor patch < <(calo --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+')
    "${cc[@]}" "${strict[@]}" -std=c11 -fsyntax-only -x c - <<C
#include <calotype/version.h>
_Static_assert(CALO_VERSION_AT_LEAST($major, $minor, $patch), "this one");
_Static_assert(CALO_VERSION_AT_LEAST(0, 1, 999), "an earlier one");
_Static_assert(!CALO_VERSION_AT_LEAST($major, $minor, $patch + 1), "a later one");
C
}

test_the_structs_keep_their_sizes_under_one_soname() {
    holds "$(readelf --dynamic "$shared")" "[$(sed -n 's/^soname //p' "$sizes")]"
    {
        echo '#include <calotype/calotype.h>'
        grep '^calo_' "$sizes" | while read -r name size; do
            echo "_Static_assert(sizeof(void *) != 8 || sizeof($name) == $size, \"see $sizes\");"
        done
    } >sizes.c
    "${cc[@]}" "${strict[@]}" -std=c11 -fsyntax-only sizes.c
}

test_the_example_does_what_the_tools_do() {
    "$(dirname "$shared")/../samples/calo-samples" room 90
    "$example" example.ppm room/*.jpg
    calo merge room/*.jpg | calo tonemap --bits 8 -o tools.ppm
    same "$(fact width example.ppm)" 90
    cmp <(calo convert example.ppm --format ppm --bits 8) tools.ppm
    expect 1 "absent.jpg" "$example" out.jpg absent.jpg
}

run_tests
