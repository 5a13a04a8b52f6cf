#!/bin/sh
# Tests of what --free builds, and what it refuses. ../cli/harness.sh says how they run.
. "$(dirname -- "$0")/../cli/harness.sh"

kernels=$root/tests/bench/kernels.py
add=$root/docs/tutorial/add.blk
matmul=$root/docs/tutorial/matmul.blk

# Writes the values of each case, such as "128 256 64", to the file cases.
list_cases() {
    expect 0 "$@" --emit json
    sed -n 's/.*"choices": {\([^}]*\)}.*/\1/p' stdout | sed 's/"[A-Z_]*": //g; s/,//g' >cases
    [ -s cases ] && [ "$(wc -l <cases)" -le 6 ] || fail "there are $(wc -l <cases) cases"
}

has_case() {
    grep -qx -- "$1" cases || fail "no case matches '$1' among: $(cat cases)"
}

lacks_case() {
    ! grep -qx -- "$1" cases || fail "a case matches '$1' among: $(cat cases)"
}

# These are among the benchmark's tiles for large, middling and skinny products on an H100.
matmul() {
    list_cases "$kernels" -k matmul --dtype bf16 -D "PRECISION='tf32'" --free BM,BN --free BK --arch sm_90a \
        --grid 'cdiv(M, BM) * cdiv(N, BN)'
    has_case '128 256 64'
    has_case '64 128 .*'
    has_case '16 .*'
    grep -q '"BM": 128, "BN": 256.*"threads": 256' stdout || fail "the largest tile lacks its 8 warps"
}

attention() {
    list_cases "$kernels" -k attention --dtype fp16 -D D=128 -D CAUSAL=False --free BM,BN --arch sm_90a \
        --arg heads=i32 --grid 'cdiv(length, BM), heads'
    has_case '128 128'
}

# For a single row, fewer than 16 rows to a tile would be quicker. Other constants may go lower.
keeps_promise() {
    list_cases "$matmul" --free BLOCK,STEP --require 'M == 1 and N <= 8 and K <= 8'
    has_case '16 16'
    lacks_case '\([1248] .*\|.* [1248]\)'
    expect 1 "$matmul" --free BLOCK --require 'BLOCK <= 8'
    list_cases "$add" --free BLOCK --require 'BLOCK <= 8'
    has_case 8
}

fits_every_gpu() {
    list_cases "$matmul" --free BLOCK,STEP --arch sm_75,sm_90a --require 'M >= 4096 and N >= 4096 and K >= 4096'
    least=$(sed -n 's/.*"choices".*"least_shared_bytes": \([0-9]*\).*/\1/p' stdout | sort -n | head -n 1)
    [ "$least" -le 65536 ] || fail "the smallest needs $least bytes"
}

follows_requirements() {
    list_cases "$matmul" --free BLOCK,STEP
    has_case '128 .*'
    list_cases "$matmul" --free BLOCK,STEP --require 'M <= 32 and N <= 32'
    lacks_case '128 .*'
    list_cases "$add" --free BLOCK --require 'BLOCK >= 8192' --num-warps 16
    holds stdout '"threads": 512'
}

# Bounds that are loaded, that depend on the program, or that count down.
odd_loops() {
    cat >loops.blk <<'END'
# b2cu: --free BLOCK --arg rows=i32 --grid rows -T starts_ptr=*i32
@triton.jit
def loops(x_ptr, starts_ptr, n, step, BLOCK: tl.constexpr):
    row, i = tl.program_id(0), tl.arange(0, BLOCK)
    end = tl.load(starts_ptr + row + 1)
    for start in range(tl.load(starts_ptr + row), end, BLOCK):
        tl.store(x_ptr + start + i, tl.load(x_ptr + start + i, mask=start + i < end) + 1, mask=start + i < end)
    for start in range(n - BLOCK, -BLOCK, -BLOCK):
        for other in range(row, n // step, tl.num_programs(0)):
            tl.store(x_ptr + other * n + start + i, 2.0, mask=start + i >= 0)
    while tl.load(starts_ptr) < 0:
        tl.atomic_add(starts_ptr, 1)
END
    list_cases loops.blk
    expect 0 loops.blk
    holds stdout 'quickest_estimate({'
    holds stdout 'floor_divide(n, step > 1 ? step : 1)'
}

interface() {
    expect 0 "$add" --free BLOCK -o add.cu --header - --remarks
    holds stdout 'add_run(cudaStream_t stream, const float *x_ptr, const float *y_ptr, float *z_ptr, int n);'
    holds stdout 'add_run chooses BLOCK'
    ! grep -q 'add_launch\|add_call_grid\|add_BLOCK' stdout || fail "the header shows what was chosen"
    holds stderr "'add_run' chooses the free constants"
    list_cases "$add" --free BLOCK --plain
    [ "$(wc -l <cases)" = 1 ] || fail "--plain has several cases"
    sed 's/-D BLOCK=1024/--free BLOCK/' "$add" >free.blk
    expect 0 free.blk -D BLOCK=32 -o add.cu --header -
    holds stdout '#define add_BLOCK 32'
}

refuses() {
    message=$1
    shift
    expect 1 "$@"
    holds stderr "$message"
}

mistakes() {
    refuses 'matches no constexpr parameter' "$add" --free BLOK
    refuses 'matches no constexpr parameter' "$add" --free n
    refuses 'also has -D' "$add" --free BLOCK -D BLOCK=4
    refuses 'exclude each other' "$add" --free BLOCK --autotune
    refuses 'needs --grid' "$kernels" -k add --free BLOCK
    refuses 'ties a free constant' "$add" --free BLOCK --require 'n <= BLOCK'
    refuses 'ties a free constant' "$matmul" --free BLOCK -D 'STEP=BLOCK // 2' --require 'K % STEP == 0'
    refuses 'on a free constant' "$matmul" --free BLOCK -D 'STEP=16 if K < BLOCK else 32'
    refuses 'no arguments can meet' "$add" --free BLOCK --require 'BLOCK == 3'
    refuses 'at most 6 constants' "$add" --free A,B,C,D,E,F,G
    refuses 'serves at most 85' "$add" --free BLOCK --choose "n=$(seq -s, 86)"
    expect 0 "$root/docs/tutorial/softmax.blk" --free BLOCK
    holds stderr 'a small value may leave work undone'
    expect 0 "$add" --free BLOCK
    [ ! -s stderr ] || fail "it warns of a kernel that is right"
}

single_launch() {
    sed 's/^    offsets = /    tl.static_print("chosen", BLOCK)\n&/' "$add" >loud.blk
    for n in 100 2000000; do
        expect 0 run loud.blk --device cpu --free BLOCK "x_ptr=ones($n)" "y_ptr=ones($n)" "z_ptr=zeros($n)" n=$n \
            --expect z_ptr=2
        sed -n 's/.*note: chosen //p' stderr >>chosen
    done
    [ "$(wc -l <chosen)" = 2 ] && [ "$(head -n 1 chosen)" -lt "$(tail -n 1 chosen)" ] || fail "it chose $(cat chosen)"
}

"$case"
