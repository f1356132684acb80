#!/bin/bash
# Usage: test_shells.sh PREFIX/bin
# The installed man pages, and completion in bash, zsh and fish.
# shellcheck source=../cli/harness.sh
source "$(dirname "$0")/../cli/harness.sh"

share=$(realpath "$1/../share")
typist=$(realpath "$(dirname "$0")/typist.py")
export XDG_DATA_DIRS=$share:/usr/share MANPATH=$share/man

test_every_program_has_a_clean_page() {
    for program in "$share"/../bin/calo*; do
        same "$(MANWIDTH=80 man --warnings=w "${program##*/}" 2>&1 >page)" ""
        holds "$(cat page)" "${program##*/} - "
    done
}

test_a_page_has_the_options_and_examples_as_they_are_typed() {
    local page
    page=$(LC_ALL=C.UTF-8 MANWIDTH=200 man calo-eval)
    while read -r line; do
        holds "$page" "$line"
    done < <(calo help eval | sed -nE '/^Examples:/,${//!p}; s/^  (-., )?(--[a-z0-9-]+).*/\2/p')
}

# completes SHELL...: each line is typed as far as its "|", then Tab, and must become the whole.
completes() {
    mkdir shoot
    touch shoot/first.jpg 'with space.png'
    local lines=(
        'calo tonem|ap'
        'calo help deno|ise'
        'calo tonemap --satur|ation'
        'calo tonemap --method dra|go'
        'calo tonemap --method=dra|go'
        'calo-tonemap --method dra|go'
        'calo tonemap --accept png,jp|eg'
        'calo merge shoot/fi|rst.jpg'
        'calo merge with|\ space.png'
        'calo merge -o shoot/fi|rst.jpg'
        'calo merge --ghost-map=shoot/fi|rst.jpg'
        'calo merge --reference sho|'
        'true; calo eval deno|ise'
    )
    diff <(printf '%s\n' "${lines[@]/|/}") \
        <(printf '%s\n' "${lines[@]%|*}" | HOME=$PWD python3 "$typist" "$@") >&2
}

test_bash_completes() {
    cat >.bashrc <<'BASH'
source /usr/share/bash-completion/bash_completion
bind -x '"\C-t": printf "<<%s>>" "$READLINE_LINE"; READLINE_LINE='
BASH
    completes bash
}

test_zsh_completes() {
    cat >.zshrc <<ZSH
fpath+=($share/zsh/*)
autoload compinit && compinit -u
show() { printf '<<%s>>' \$BUFFER; BUFFER= }
zle -N show && bindkey -e && bindkey '^T' show
ZSH
    completes zsh
}

test_fish_completes() {
    mkdir -p .config/fish .local/share/fish/generated_completions
    cat >.config/fish/config.fish <<'FISH'
bind \ct 'printf "<<%s>>" (commandline); commandline ""'
FISH
    completes fish
}

run_tests
