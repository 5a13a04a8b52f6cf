#!/bin/sh
# Usage: transcript.sh B2CU > mistakes.err, in this folder. Prints what b2cu says of each kernel of mistakes.blk, and
# then of files that have mistakes in several kernels.
set -eu
b2cu=$1

say() {
    status=0
    echo "== $*"
    "$b2cu" "$@" 2>&1 >/dev/null || status=$?
    [ "$status" = 1 ] || echo "(exit status $status)"
}

for kernel in $(sed -n 's/^def \([a-z_0-9]*\)(x_ptr.*/\1/p' mistakes.blk); do
    say mistakes.blk --kernel "$kernel"
done
say several_kernels.blk
say several_syntax_errors.blk
