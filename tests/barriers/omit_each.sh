#!/bin/sh
# Usage: omit_each.sh B2CU NAME.blk FOLDER [B2CU OPTIONS]
#
# Runs a kernel test or an example once for each barrier in its generated file, without that barrier. Fails if a
# barrier is reached and not missed: either it is needless, or the CPU runtime's checks have a hole.
set -eu
b2cu=$1 source=$2 folder=$3
shift 3
here=$(dirname -- "$0")
CXXFLAGS="-include $here/omit.h" sh "$here/../kernels/check.sh" "$b2cu" "$source" "$folder" cpu "$@" >/dev/null
generated=$folder/$(basename -- "$source" .blk)_kernels.cu

missed=0 unreached=0 needless=0
for line in $(grep -nE '^ *(__syncthreads|__syncwarp|named_barrier_sync|fence_async_proxy)\(' "$generated" | cut -d: -f1); do
    if ! OMITTED_LINE=$line B2CU_SEED=0 "$folder/program" >"$folder/log" 2>&1 ||
        ! OMITTED_LINE=$line B2CU_SEED=7 "$folder/program" >"$folder/log" 2>&1; then
        missed=$((missed + 1))
    elif grep -q 'reached the barrier' "$folder/log"; then
        needless=$((needless + 1))
        echo "$generated:$line: nothing fails without $(sed -n "${line}s/^ *//p" "$generated")"
    else
        unreached=$((unreached + 1))
    fi
done
echo "$missed barriers were missed, $needless were not, and $unreached were never reached"
[ "$needless" = 0 ] && [ "$missed" -gt 0 ]
