#!/bin/sh
# Tests of what b2cu chooses under options that tests/kernels does not vary. ../cli/harness.sh says how they run.
. "$(dirname -- "$0")/../cli/harness.sh"

product=$here/product.blk
strided=$here/strided.blk
sm_89_bytes=101376

lacks() {
    ! grep -qF -- "$2" "$1" || fail "$1 holds '$2'"
}

# The least shared memory on which any function in the JSON description runs.
least_bytes() {
    sed -n 's/.*"least_shared_bytes": *\([0-9]*\).*/\1/p' stdout | sort -n | head -n 1
}

fits_named_gpu() {
    expect 0 "$product" --emit json
    [ "$(least_bytes)" -gt $sm_89_bytes ] || fail "the tiles are too small to test anything"
    expect 0 "$product" --emit json --arch sm_89
    [ "$(least_bytes)" -le $sm_89_bytes ] || fail "it needs $(least_bytes) bytes"
    lacks stderr warning
    expect 0 "$product" --arch sm_89 --remarks
    holds stderr "a pipelined loop on sm_89: two stages need 128 KiB"
}

# The larger GPU keeps its pipelined loop.
fits_two_gpus() {
    expect 0 "$product" --emit json --arch sm_89,sm_90
    [ "$(least_bytes)" -le $sm_89_bytes ] || fail "it needs $(least_bytes) bytes"
    expect 0 "$product" --arch sm_89,sm_90
    holds stdout copy16_async
    lacks stderr warning
}

too_large_for_named_gpu() {
    expect 0 "$product" -D STEP=256 --arch sm_89
    holds stderr "warning: 'product' needs 128 KiB of shared memory, and sm_89 has 99"
    expect 0 "$product" -D STEP=256 --arch sm_90
    lacks stderr warning
}

# With Hopper alone named, other GPUs get one short function.
spare_function() {
    expect 0 "$strided" --dtype fp16 -D BM=64 -D BN=64 -D BK=64 --arch sm_90a
    holds stdout 'strided_kernel_stride_bk_1_hopper ='
    holds stdout 'For GPUs other than Hopper.'
    lacks stdout 'strided_kernel_stride_bk_1 ='
    lacks stdout 'strided_kernel<true>'
    lacks stdout "stage_ahead"
    expect 0 "$strided" --dtype fp16 -D BM=64 -D BN=64 -D BK=64 --arch sm_80,sm_90a
    holds stdout 'strided_kernel_stride_bk_1 ='
    holds stdout "stage_ahead"
}

# The benchmark's matmul, with all four orders of its operands.
orders_share_text() {
    expect 0 "$here/../bench/kernels.py" --kernel matmul --dtype fp16 --num-warps 8 -D "PRECISION='tf32'" \
        -D BM=128 -D BN=256 -D BK=64 --arch sm_90a
    holds stdout 'matmul_kernel_stride_am_1_stride_bk_1_hopper = matmul_kernel_hopper<true, true, true>;'
    holds stdout 'wrapped_cols[STRIDE_BK_IS_1 ? 16 : 8];'
    holds stdout 'other_rows_for_a = rows_start + t;'
    holds stdout 'the mask leaves this tile whole'
    [ "$(wc -l < stdout)" -le 1500 ] || fail "it has $(wc -l < stdout) lines"
}

# Translates two_sums.blk for Hopper with 8 warps.
two_sums() {
    expect 0 "$here/two_sums.blk" --dtype fp16 --num-warps 8 --arch sm_90a "$@"
}

# The estimate alone would let two blocks share a multiprocessor in the first case, and keep the producer in the second.
sums_keep_their_registers() {
    two_sums -D BM=64 -D BN=128 -D BK=32
    holds stdout '__launch_bounds__(HOPPER_THREADS(384), 1)'
    two_sums -D BM=256 -D BN=64 -D BK=64 -D CHAINED=1 --remarks
    holds stderr 'the consumers need the registers that a producer would take'
}

# Columns wrap, but a batch runs down the rows. So the last tiles need no slower way than the rest.
edge_tiles_come_in_batches() {
    two_sums -D BM=64 -D BN=256 -D BK=32
    holds stdout 'batch * 128) % nonzero(N)'
    lacks stdout 'if (255 < N)'
}

unpacked_tile_is_written_by_vectors() {
    expect 0 "$here/bits.blk" --arch sm_90a
    holds stdout 'copy16(&b_tile['
}

sixteen_warps() {
    expect 0 "$product" --arch sm_90a --num-warps 16 --remarks
    holds stderr "no function with a producer on sm_90a: 16 warps"
    holds stdout wgmma_commit
    expect 0 "$product" --arch sm_90a --num-warps 8 --remarks
    lacks stderr "no function with"
}

# One warp would hold 512 sums in each thread. An author who bounds the registers has counted on the number of warps.
warps_grow() {
    expect 0 "$product" --num-warps 1 --remarks
    holds stderr "would not fit its registers"
    grep -qE '__launch_bounds__\((128|256)[,)]' stdout || fail "the kernel has neither 4 nor 8 warps"
    expect 0 "$product" --num-warps 8 --remarks
    lacks stderr "would not fit its registers"
    holds stdout "__launch_bounds__(256"
    expect 0 "$product" --num-warps 1 -D maxnreg=128
    holds stdout "REGISTER_BOUNDS(32, 128)"
}

warps_grow_without_dot() {
    expect 0 "$here/rows.blk" -D BLOCK=4096 --remarks
    holds stderr "would not fit its registers"
    lacks stdout "__launch_bounds__(128"
    expect 0 "$here/rows.blk" -D BLOCK=512
    holds stdout "__launch_bounds__(128"
}

# Usage: has_threads COUNT KERNEL OPTION...
has_threads() {
    threads=$1
    shift
    expect 0 "$here/warps.blk" --dump-after plan -k "$@"
    sed -n 2p stdout >first
    holds first "  $threads threads"
}

warps_suit_the_work() {
    has_threads 32 long_code -D ROUNDS=4 --num-warps 1
    has_threads 128 long_code -D ROUNDS=100 --num-warps 1
    has_threads 32 small_loads --dtype fp16
    has_threads 32 staged -D STAGES=2 --num-warps 1
    has_threads 64 staged -D STAGES=6 --num-warps 1
}

# wgmma cannot read a right operand of fp32 whose rows are whole in memory, so the dot is turned round.
tf32_reaches_wgmma() {
    expect 0 "$strided" --dtype fp32 -D BM=64 -D BN=64 -D BK=32 --arch sm_90a --dump-after plan
    sed -n '/^function strided_kernel_hopper/,/^function/p' stdout >usual
    holds usual "dot: wgmma"
}

# Where no vector fits, a producer gathers many elements at once, with registers that the consumers do not need.
odd_strides_are_gathered() {
    expect 0 "$strided" --dtype fp16 -D BM=64 -D BN=64 -D BK=64 --arch sm_90a
    holds stdout "array lies the other way round, and the lanes follow it"
    expect 0 "$strided" --dtype fp16 -D BM=64 -D BN=128 -D BK=64 --arch sm_90a
    holds stdout "__half gathered[32];"
    holds stdout " : 128>();"
    holds stdout "= whole_address("
    holds stdout "store_matrices<true>(&b_tile["
    lacks stdout "] = gathered[i];"
    # Where the consumers need them all, it keeps no steps between the addresses.
    expect 0 "$strided" --dtype fp16 -D BM=128 -D BN=128 -D BK=64 --arch sm_90a
    lacks stdout whole_address
}

# ptxas runs the multiplies one by one where the consumers lack registers.
consumers_have_room() {
    expect 0 "$here/../kernels/attention.blk" --arch sm_90a
    tr -s ' \n' ' ' < stdout | grep -q 'ALIGNED ? 3 : 2) single_kernel_hopper' || fail "the blocks do not differ"
    expect 0 "$here/../bench/kernels.py" --kernel matmul --num-warps 4 -D "PRECISION='tf32'" -D BM=128 -D BN=128 \
        -D BK=32 --arch sm_90a --dump-after plan
    holds stdout '56 registers, and 200 for a consumer'
}

# The instance that gathers would else take the registers of a whole block.
gathers_leave_room() {
    expect 0 "$here/../kernels/operands.blk" --kernel gathered --arch sm_90a
    tr -s ' \n' ' ' < stdout | grep -q 'ALIGNED ? [0-9] : [2-9]) gathered_kernel_hopper' || fail "it has no bound"
}

# PTX does not say what mma makes of the low 13 bits. The CPU runtime has a model in place of this helper.
tf32_is_masked() {
    expect 0 "$product" -D STEP=16 -T 'a_ptr=*fp32' -T 'b_ptr=*fp32'
    sed -n '/void mma_tf32(/,/^}/p' stdout >helper
    holds helper "kept = 0xffffe000"
    for operand in 'a[0]' 'a[1]' 'a[2]' 'a[3]' 'b[0]' 'b[1]'; do
        holds helper "\"r\"($operand & kept)"
    done
}

"$case"
