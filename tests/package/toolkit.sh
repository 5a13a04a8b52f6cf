#!/bin/sh
# Usage: toolkit.sh B2CU NVCC [FILE.blk ...]
#
# Compiles generated files for every architecture that b2cu supports and this nvcc knows; a warning is a failure.
# The default files are the examples and the kernel tests, which take some minutes.
set -eu
b2cu=$1 nvcc=$2
shift 2
root=$(dirname -- "$0")/../..
[ $# -gt 0 ] || set -- "$root"/examples/*/*.blk "$root"/tests/kernels/*.blk
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

numbers=$("$nvcc" --list-gpu-code | sed -nE 's/^sm_(75|80|86|89|90|100|120)$/\1/p' | sed 's/^90$/90 90a/' | xargs)
[ -n "$numbers" ]
targets=
for number in $numbers; do
    targets="$targets -gencode arch=compute_$number,code=sm_$number"
done
echo "$("$nvcc" --version | grep release): $numbers"

status=0
for source; do
    # shellcheck disable=SC2086
    if "$b2cu" "$source" --arch sm_90a -o "$folder/kernels.cu" &&
        "$nvcc" $targets -Werror all-warnings -Xcompiler -Wall,-Wextra,-Werror -c "$folder/kernels.cu" \
            -o "$folder/kernels.o"; then
        echo "ok: $source"
    else
        echo "FAILED: $source"
        status=1
    fi
done
exit $status
