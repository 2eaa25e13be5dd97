#compdef PROGRAM
# Completions for PROGRAM, from `PROGRAM completions zsh`.
_PROGRAM_words() {
    case $1 in
    # CASES
    esac
}

_PROGRAM() {
    local typed='' word help
    local -a offers
    for word in "${(@)words[2,CURRENT-1]}"; do
        [[ -z $(_PROGRAM_words "$typed/$word") ]] || typed+=/$word
    done
    _PROGRAM_words "$typed" | while IFS=$'\t' read -r word help; do
        if [[ $word == "${words[CURRENT-1]}=" ]]; then
            offers=()
            break
        fi
        [[ $word == -* && $PREFIX != -* ]] || offers+=("${word%=}:$help")
    done
    _describe PROGRAM offers || _files
}

if [[ ${funcstack[1]} == _PROGRAM ]]; then _PROGRAM "$@"; else compdef _PROGRAM PROGRAM; fi
