#!/bin/bash
# Usage: tests/install/aarch64.sh [SUITE...]
# Builds for 64-bit Arm in build-aarch64/, with warnings as errors, and runs the suites of core
# and math, or those named, under qemu-user. It installs nothing on the machine.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
build=$PWD/build-aarch64
sysroot=$build/sysroot

# Debian's libraries for arm64, fetched by an apt that keeps its own records.
fetch_libraries() {
    local state=$build/apt package link
    mkdir -p "$state"/{lists,archives}/partial "$sysroot"
    touch "$state/status"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state"
        -o APT::Sandbox::User="$(id -un)")
    "${apt[@]}" update || true # a source may have nothing for Arm
    "${apt[@]}" install --download-only --yes --no-install-recommends check libdeflate-dev \
        libexpat1-dev libfftw3-dev libisal-dev libjansson-dev libjpeg-dev liblcms2-dev libpng-dev \
        libtiff-dev zlib1g-dev
    for package in "$state"/archives/*.deb; do
        dpkg-deb --extract "$package" "$sysroot"
    done
    find "$sysroot" -lname '/*' | while read -r link; do
        ln -sfn "$sysroot$(readlink "$link")" "$link"
    done
    rm -r "$state"
}

configure() {
    cat >"$build/cross.ini" <<INI
[binaries]
c = 'aarch64-linux-gnu-gcc'
ar = 'aarch64-linux-gnu-ar'
objcopy = 'aarch64-linux-gnu-objcopy'
objdump = 'aarch64-linux-gnu-objdump'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
exe_wrapper = ['qemu-aarch64', '-L', '$sysroot']

[built-in options]
c_args = ['--sysroot=$sysroot']
c_link_args = ['--sysroot=$sysroot']

[properties]
sys_root = '$sysroot'
pkg_config_libdir = ['$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
INI
    meson setup "$build" --cross-file "$build/cross.ini" -Dauto_features=disabled -Dwerror=true \
        >/dev/null
}

[[ -d $sysroot && ! -d $build/apt ]] || fetch_libraries
[[ -f $build/build.ninja ]] || configure
(($#)) || set -- core math
ninja -C "$build" product | { grep -v '^\[' || true; }
meson test -C "$build" --print-errorlogs --quiet --timeout-multiplier 10 "${@/#/--suite=}"
