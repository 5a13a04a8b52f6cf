#!/bin/sh
# Usage: nesting.sh PRINT_TREE
# Very deep input of each kind must give an error, not a crash, and the next statement must still be read.
set -eu
print_tree=$1

# Usage: check BEFORE REPEATED AFTER MESSAGE
check() {
    tree=$(awk -v before="$1" -v repeated="$2" -v after="$3" 'BEGIN {
        printf "%s", before
        for (i = 0; i < 50000; i++) printf "%s", repeated
        print after "\ndef next(): pass"
    }' | "$print_tree" -)
    case $tree in
    "error "*"$4"*"def @"*" next"*) ;;
    *)
        echo "repeating '$2' gave: $tree" | cut -c 1-200
        exit 1
        ;;
    esac
}

check 'x = ' '(' '' 'too many brackets'
check 'x = ' 'f"{' '' 'too many brackets'
check 'x = ' '-' '1' 'nested too deeply'
check 'x = ' '1 + ' '1' 'nested too deeply'
check 'x = ' 'lambda: ' '1' 'nested too deeply'
check 'x = a' '.b()' '' 'nested too deeply'
check 'x = [a' ' for a in b' ']' 'nested too deeply'
check 'if a: pass' '\nelif a: pass' '' 'nested too deeply'
