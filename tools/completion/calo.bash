# shellcheck shell=bash
# Completion for Calotype's tools, which read what fits from their parameter tables.

_calo() {
    local word earlier=() lines
    # bash has split --option=value into three words.
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ $word == = ]] || earlier+=("$word")
    done
    mapfile -t lines < <("${1/#\~/$HOME}" --complete "${earlier[@]}" "$2" 2>/dev/null)
    COMPREPLY=("${lines[@]:1}")
    COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
    if [[ ${lines[0]-} == files ]]; then
        compopt -o default
    fi
}

complete -F _calo @PROGRAMS@
