# shellcheck shell=bash
# Sourced by each suite, whose first argument is the folder of the tools. A suite defines functions
# named test_*, and ends with run_tests. Each runs in an empty folder, and fails at its first failing
# command.

PATH=$(cd "$1" && pwd):$PATH
export LC_ALL=C
unset COLUMNS

fail() {
    echo "$*" >&2
    return 1
}

# expect STATUS TEXT COMMAND...: it ends with that status, and its messages hold that text.
expect() {
    local wanted=$1 text=$2 status=0 messages
    shift 2
    { messages=$("$@" 2>&1 >&3) || status=$?; } 3>&1
    [[ $status == "$wanted" && $messages == *"$text"* ]] ||
        fail "$*: status $status and '$messages', not $wanted and '$text'"
}

# same ACTUAL WANTED
same() {
    [[ $1 == "$2" ]] || fail "got '$1', not '$2'"
}

# holds TEXT PART
holds() {
    [[ $1 == *"$2"* ]] || fail "'$2' is not in '$1'"
}

# listing FOLDER: all its files, hidden ones too, on one line.
listing() {
    (cd "$1" && find . ! -type d -printf '%P\n' | sort | paste -sd ' ')
}

# picture [WIDTH HEIGHT [SEED [MAXIMUM]]]: a PPM whose samples are the digits of a long count.
picture() {
    local width=${1:-8} height=${2:-6} seed=${3:-1} maximum=${4:-255}
    printf 'P6\n%d %d\n%d\n' "$width" "$height" "$maximum"
    head -c $((width * height * (maximum > 255 ? 6 : 3))) <(seq "$seed" 7 1000000000)
}

# flat WIDTH HEIGHT LEVEL: a PPM of one grey.
flat() {
    printf 'P6\n%d %d\n255\n' "$1" "$2"
    head -c $(($1 * $2 * 3)) /dev/zero | tr '\0' "\\$(printf %03o "$3")"
}

# fact KEY [FILE]: one field from calo info, a line for each picture.
fact() {
    calo info --json "${@:2}" | sed -E "s/.*\"$1\": \"?([^\",}]*).*/\\1/"
}

# on_terminal LINE: runs a shell line on a terminal, and prints the screen as its messages.
on_terminal() {
    script --quiet --return --command "$1" /dev/null >&2
}

# await COMMAND...: until it succeeds, for at most a minute.
await() {
    for _ in $(seq 6000); do
        "$@" && return
        sleep 0.01
    done
    fail "never: $*"
}

run_tests() {
    local names name root number=0 status
    mapfile -t names < <(compgen -A function test_)
    root=$(mktemp -d)
    echo "1..${#names[@]}"
    for name in "${names[@]}"; do
        mkdir "$root/$name"
        (
            set -eEu -o pipefail
            trap 'echo "line $LINENO: $BASH_COMMAND" >&2' ERR
            cd "$root/$name"
            "$name"
        ) </dev/null >"$root/stdout" 2>"$root/stderr"
        status=$?
        ((status == 0)) || printf 'not '
        echo "ok $((++number)) $name"
        ((status == 0)) || sed "s/^/$name: /" "$root/stderr" >&2 # meson shows no TAP comments
    done
    rm -rf "$root"
}
