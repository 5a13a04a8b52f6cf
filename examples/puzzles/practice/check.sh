#!/bin/sh
# Usage: check.sh [FILE] [NUMBER...]
#
# Checks the answers in FILE, by default blanks.blk, for the puzzles with these numbers, by default all. An answer runs
# under `b2cu run --check`, and must give what the solution gives. The first wrong one ends the check.
# B2CU names the translator; by default it is the one in build/, or else the one on PATH.
set -euf
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
b2cu=${B2CU:-$here/../../../build/b2cu}
[ -n "${B2CU:-}" ] || [ -x "$b2cu" ] || b2cu=b2cu

refuse() {
    echo "check.sh: $1" >&2
    exit 2
}

answers=$(dirname -- "$0")/blanks.blk
case ${1:-1} in *[!0-9]*) answers=$1 && shift ;; esac
[ -f "$answers" ] || refuse "there is no file '$answers'. Usage: check.sh [FILE] [NUMBER...]"
command -v "$b2cu" >/dev/null || refuse "there is no '$b2cu': build it, or name it in B2CU"
for number in "$@"; do
    case $number in [1-9] | 1[0-2]) ;; *) refuse "the puzzles have the numbers 1 to 12, not '$number'" ;; esac
done
chosen=" $* "
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
status=0

# Usage: puzzle NUMBER KERNEL OUTPUT SHAPE NAME=VALUE...
puzzle() {
    case $chosen in '  ' | *" $1 "*) ;; *) return ;; esac
    title=$(printf '%2d. %s' "$1" "$2") kernel=$2 output=$3 shape=$4
    shift 4
    if "$b2cu" -k "$kernel" -- "$answers" 2>&1 >/dev/null | grep -q "'___' is not defined"; then
        echo "$title: to do"
        status=1
        return
    fi
    # An element that is never stored shows as -999.
    set -- -k "$kernel" --device cpu "$output=zeros($shape) - 999" "$@"
    "$b2cu" run "$here/../puzzles.blk" "$@" --save "$output=$scratch/expected.npy"
    if ! "$b2cu" run "$answers" "$@" --check --expect "$output=$scratch/expected.npy" --rtol 1e-4 --atol 1e-4; then
        echo "$title: wrong"
        exit 1
    fi
    echo "$title: right"
}

# Where a kernel takes sizes, they are no multiples of its blocks, so that every mask matters.
puzzle 1 constant_add z_ptr 32 'x_ptr=randn(32)'
puzzle 2 constant_add_blocks z_ptr 200 'x_ptr=randn(200)' n=200
puzzle 3 outer_add z_ptr 32,32 'x_ptr=randn(32)' 'y_ptr=randn(32)'
puzzle 4 outer_add_blocks z_ptr 90,100 'x_ptr=randn(100)' 'y_ptr=randn(90)' width=100 height=90
puzzle 5 outer_relu z_ptr 90,100 'x_ptr=randn(100)' 'y_ptr=randn(90)' width=100 height=90
puzzle 6 relu_backward dx_ptr 90,100 'x_ptr=randn(90,100)' 'y_ptr=randn(90)' 'dz_ptr=randn(90,100)' width=100 height=90
puzzle 7 long_sum z_ptr 5 'x_ptr=randn(5,200)' height=5 width=200
puzzle 8 long_softmax z_ptr 4,200 'x_ptr=randn(4,200)' height=4 width=200
puzzle 9 scalar_attention z_ptr 200 'q_ptr=randn(200)' 'k_ptr=randn(200)' 'v_ptr=randn(200)' n=200
puzzle 10 convolution z_ptr 5,8,8 'image_ptr=randn(5,8,8)' 'k_ptr=randn(4,4)' count=5
puzzle 11 batched_matmul z_ptr 4,30,35 'x_ptr=randn(4,30,60)' 'y_ptr=randn(4,60,35)' batches=4 m=30 n=35 depth=60
puzzle 12 quantised_matmul z_ptr 24,40 'scale_ptr=randn(24,7)' 'shift_ptr=randint(-2**31,2**31,21)' \
    'weight_ptr=randint(-2**31,2**31,(24,7))' 'x_ptr=randn(56,40)' m=24 n=40 depth=56
exit "$status"
