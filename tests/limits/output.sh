#!/bin/sh
# Usage: output.sh B2CU FILE.blk
# A full disk or a closed pipe is an error, and leaves the old output whole. FILE.blk must give more than 8 KiB.
set -eu
b2cu=$1 input=$2
rm -rf writing && mkdir -p writing/out && cd writing

# Usage: check WHAT. The files `status` and `messages` hold the outcome.
check() {
    [ "$(cat status)" = 1 ] && grep -q 'error: cannot write' messages && [ "$(ls -A out)" = old.cu ] &&
        [ "$(cat out/old.cu)" = precious ] && return
    echo "$1 gave status $(cat status) and left $(ls -A out); b2cu said: $(cat messages)"
    exit 1
}

run() {
    status=0
    "$b2cu" "$input" "$@" 2>messages || status=$?
    echo $status >status
}

echo precious >out/old.cu
(ulimit -f 8 && run -o out/old.cu)
check "a limit on the size of files"
if [ -c /dev/full ]; then
    run --header out/old.cu >/dev/full
    check "a full disk under standard output"
else
    echo "Skipped the full disk: there is no /dev/full."
fi
run --header out/old.cu >&-
check "a closed standard output"

# The reader closes its end before it lets b2cu start.
rm -f gone && mkfifo gone
{ read -r _ <gone && run --header out/old.cu; } | { exec <&- && echo >gone; }
check "a closed pipe"
