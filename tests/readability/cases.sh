#!/bin/sh
# Usage: cases.sh B2CU CASE SCRATCH
# What must hold of generated text however it changes. tests/golden pins the text itself.
set -eu
b2cu=$1 case=$2 scratch=$3
here=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)
examples=$here/../../examples
rm -rf "$scratch"
mkdir -p "$scratch"
cd "$scratch"

fail() {
    echo "FAILED: $*"
    exit 1
}

# Usage: never FAULT PATTERN FILE
never() {
    ! grep -nE "$2" "$3" || fail "$source $options: $1"
}

habits() {
    for source in "$examples"/*/*.blk; do
        for options in --plain '' '--arch sm_90a'; do
            # shellcheck disable=SC2086
            "$b2cu" "$source" $options -o whole.cu
            sed -n '/^static __global__/,/^}/p' whole.cu >kernels.cu
            grep -v '^ *//' kernels.cu >code.cu || fail "$source has no kernel"
            never 'a long line' '.{121}' whole.cu
            never 'a numbered name' '[a-z]_[2-9]( =|\[[0-9]+\];)' code.cu
            never 'a copy to itself' '^ *([a-z_]+\[[a-z]\]) = \1;' code.cu
            never 'a base that is added and taken away' '= ([a-z_]+) \+ .* - \1;' code.cu
            never 'a size without a name' 'ring\[.*[0-9]{3}|expect_bytes.* [0-9]+\)' code.cu
            never 'a dot that spells out its swizzle' '(load_matrices|_async).*_tile\[.*\^' code.cu
            never 'a sum that is indexed' '\)\[' code.cu
            never 'a needless step' '\+ 0[^.x]|\* 1[^.0-9e]|&\*' code.cu
            # A barrier's reason is beside it, or above it.
            awk '/(__sync(threads|warp)|named_barrier_sync|mbarrier_wait)\(.*;$/ && above !~ /^ *\/\// { print; found = 1 }
                 { above = $0 } END { exit found }' kernels.cu || fail "$source $options: a barrier without a reason"
            # Each function after the general one, and each template, says when it is chosen.
            functions=$(grep -c '^static __global__' whole.cu)
            general=$(grep -c '^// The kernel ' whole.cu)
            [ "$(grep -c '^// Chosen instead of ' whole.cu)" -eq $((functions - general)) ] &&
                [ "$(grep -c '^// ALIGNED is chosen if ' whole.cu)" -eq "$(grep -c '^template <bool ALIGNED' whole.cu)" ] ||
                fail "$source $options: a variant does not say when it is chosen"
        done
    done
}

length() {
    [ "$("$b2cu" "$examples/vector_add/vector_add.blk" | wc -l)" -le 132 ] || fail "vector add has grown"
    [ "$("$b2cu" "$examples/vector_add/vector_add.blk" --plain | wc -l)" -le 51 ] || fail "plain vector add has grown"
}

order() {
    "$b2cu" "$here/order.blk" -o order.cu
    [ "$(grep -n -m 1 '^static __global__' order.cu | cut -d: -f1)" -le 110 ] || fail "printing comes before the kernel"
    sed -n '/^static __global__/,/^}/p' order.cu >kernels.cu
    grep -q 'float _mean\[' kernels.cu || fail "_mean has lost its name"
    ! sed -n '/tl.store/,/^}/p' kernels.cu | grep _of_warp || fail "the reduction ends under the store"
}

# The preprocessor says where it takes each statement to be.
lines() {
    cp "$examples/softmax/softmax.blk" .
    "$b2cu" softmax.blk --plain --line-directives -o directed.cu
    "$b2cu" softmax.blk --plain -o usual.cu
    grep -v '^#line ' directed.cu | cmp - usual.cu
    grep -v '^#include' directed.cu | sed '/^ *\/\//!{/^ *#/!s/.$/& AT __FILE__ __LINE__/}; s|// .* AT| AT|' |
        ${CXX:-c++} -E -P -x c++ - >placed.txt
    for pair in 'x_ptr\[=tl.load' 'float powers=tl.exp' 'y_ptr\[=tl.store' 'cudaLaunchKernelEx=^def '; do
        line=$(grep -n "${pair#*=}" softmax.blk | cut -d: -f1)
        grep -q "${pair%=*}.* AT \"softmax.blk\" $line\$" placed.txt || fail "${pair%=*} is not at line $line"
    done
}

# Hopper's part is skipped for other GPUs, with the directives in it.
nvcc_lines() {
    command -v nvcc >/dev/null || {
        echo "SKIPPED: there is no nvcc"
        exit 77
    }
    cp "$here/product.blk" .
    "$b2cu" product.blk --arch sm_90a --line-directives -o product.cu
    for target in 80 90a; do
        nvcc -arch=compute_$target -lineinfo -Werror all-warnings -ptx product.cu -o product.ptx
        file=$(awk '$1 == ".file" && /product\.blk"/ { print $2 }' product.ptx)
        awk -v file="$file" '$1 == ".loc" && $2 == file && $3 > 0 { print $3 }' product.ptx | sort -nu >found.txt
        for text in tl.load tl.dot tl.store; do
            grep -qx "$(grep -n "$text" product.blk | head -n 1 | cut -d: -f1)" found.txt || fail "no code is at $text"
        done
        [ "$(tail -n 1 found.txt)" -le "$(wc -l <product.blk)" ] || fail "some code is past the end of the source"
    done
}

"$case"
