# Completions for PROGRAM, from `PROGRAM completions bash`.
_PROGRAM_words() {
    case $1 in
    # CASES
    esac
}

_PROGRAM() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} typed='' word
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -z $(_PROGRAM_words "$typed/$word") ]] || typed+=/$word
    done
    COMPREPLY=()
    while read -r word _; do
        if [[ $word == "$previous=" ]]; then
            COMPREPLY=()
            return
        fi
        [[ $word != "$current"* || ($word == -* && $current != -*) ]] || COMPREPLY+=("${word%=}")
    done < <(_PROGRAM_words "$typed")
}

complete -o default -F _PROGRAM PROGRAM
