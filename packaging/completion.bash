# shellcheck shell=bash
# Completion of b2cu for Bash. Commands and options come from its help text, so they are never out of date.

_b2cu() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 help commands
    help=$("$program" --help 2>/dev/null) || return
    commands=$(sed -nE 's/^(Usage:| {6}) b2cu ([a-z]+).*/\2/p' <<<"$help")
    # Bash splits --option=value into three words.
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    # A line for each option: its spellings, then the name of its value.
    local options value choices=
    options=$(sed -nE 's/^  (-[^ ]+( [^ ]+)*).*/\1/p' <<<"$help" | sed 's/, -/ -/')
    value=$(awk -v option="$previous" '($1 == option || $2 == option) && $NF !~ /^-/ { print $NF; exit }' <<<"$options")
    case $value in
    *FILE | *VALUE) ;;
    DIR) compopt +o default -o dirnames 2>/dev/null ;;
    '')
        if [[ $word == -* ]]; then
            choices=$(tr ' ' '\n' <<<"$options" | grep -e '^-' | sort -u)
        elif ((COMP_CWORD == 1)); then
            choices=$commands
        fi
        ;;
    *)
        [[ $value == *\|* ]] && choices=${value//|/ }
        compopt +o default 2>/dev/null
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
    # A first word that may start a command may also start a file's name.
    if ((COMP_CWORD == 1 && ${#COMPREPLY[@]} > 0)) && [[ $word != -* ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    fi
}

complete -o default -F _b2cu b2cu
