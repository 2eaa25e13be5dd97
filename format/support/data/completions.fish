# Completions for PROGRAM, from `PROGRAM completions fish`.
function __PROGRAM_words
    switch $argv[1]
    # CASES
    end
end

function __PROGRAM_offers
    set -l typed ''
    set -l before (commandline -opc)
    for word in $before[2..]
        if count (__PROGRAM_words "$typed/$word") >/dev/null
            set typed "$typed/$word"
        end
    end
    set -l offers (__PROGRAM_words "$typed")
    if contains -- "$before[-1]=" (string split -f 1 \t -- $offers)
        return 1
    end
    if not string match -q -- '-*' (commandline -ct)
        set offers (string match -v -- '-*' $offers)
    end
    set -q offers[1]; and printf '%s\n' (string replace -r -- '=\t' \t $offers)
end

complete -c PROGRAM -n '__PROGRAM_offers >/dev/null' -f -a '(__PROGRAM_offers)'
