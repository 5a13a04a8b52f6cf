#!/bin/sh
# Usage: cases.sh B2CU CASE FOLDER
# Every count here is worked out from the kernel's source, as the comment above it shows.
. "$(dirname -- "$0")/../cli/harness.sh"
set -f

# Usage: count FILE ARGUMENT...
count() {
    file=$1
    expect 0 run --stats "$@"
}

# Usage: costs TEXT|total COLUMN=COUNT...   The row of the source line that holds TEXT has these counts.
costs() {
    row=total
    [ "$1" = total ] || row=$(grep -nF -- "$1" "$file" | cut -d: -f1)
    shift
    for pair in "$@"; do
        found=$(awk -v row="$row" -v heading="${pair%=*}" '
            $1 == "line" { for (i = 2; i <= NF; i++) if ($i == heading) column = i }
            $1 == row && column { gsub(",", "", $column); print $column }' stdout)
        [ "$found" = $((${pair#*=})) ] || { cat stdout && fail "row $row has '$found', not $pair"; }
    done
}

# 2500 floats are 10,000 bytes, or 312.5 sectors. A warp's request takes 128 floats in vectors, and 32 without. Each of
# the 3 programs adds a whole block of 1024.
vector_add() {
    set -- "$root/examples/vector_add/vector_add.blk" 'x_ptr=ones(2500)' 'y_ptr=ones(2500)' 'z_ptr=zeros(2500)' n=2500
    count "$@" --expect z_ptr=2
    holds stdout 'vector_add_kernel<true>, counted for the H100 SXM'
    holds stdout '3 CUDA blocks of 128 threads'
    costs 'x = tl.load' requests=20 bytes=10000 sectors=313
    costs 'tl.store' requests=20 bytes=10000 sectors=313 flops=3072
    # 3 * 313 * 32 bytes at 3350 GB/s.
    grep -q '^device memory *30,048 bytes *3.35 T/s *8.97 ns  <- the bound$' stdout || fail "the roofline is wrong"
    holds stdout 'Intensity: 0.102 flops a byte, where the fp32 cores need 20.0'
    # The same bytes at 320 GB/s, on a GPU that holds 32 warps.
    count "$@" --gpu t4
    grep -q '^device memory .* 93.9 ns' stdout || fail "the T4's roofline is wrong"
    holds stdout "Occupancy: 32 of a multiprocessor's 32 warps (100%), in 8 CUDA blocks; limited by the multiprocessor's warps"
    count "$@" --plain
    costs total requests=3*79 bytes=30000 sectors=3*313 flops=2500
}

# One build serves all three, and its launcher picks. Floats 32 bytes apart have a sector each; a stride of 0 makes the
# lanes of a request share one float.
strides() {
    set -- "$here/kernels.blk" -k strided 'x_ptr=ones(8192)' 'y_ptr=zeros(1024)'
    count "$@" stride=1
    costs '# strided load' requests=1024/128 bytes=4096 sectors=4096/32
    count "$@" stride=8
    costs '# strided load' requests=1024/32 bytes=4096 sectors=1024
    count "$@" stride=0
    costs '# strided load' requests=32 bytes=32*4 sectors=32
    holds stdout 'Without them, device memory would need'
}

# Thread t has elements t, t + 128, and so on. Even lanes load on even trips and odd lanes on odd ones, so no two
# neighbours are ever in one request, though each lane makes 4 loads.
divergence() {
    count "$here/kernels.blk" -k chequered --plain 'x_ptr=ones(1024)' 'y_ptr=zeros(1024)'
    costs '# chequered load' requests=32 bytes=2048 sectors=32*4
    costs '# hinted store' requests=32 bytes=4096 sectors=32*4
}

# 4 tiles of 32 x 32 floats. A row is written in one wavefront. Unswizzled, a column lies in one bank and takes 32.
transpose() {
    set -- "$here/../explain/transpose.blk" 'x_ptr=ones(64,64)' 'y_ptr=zeros(64,64)' M=64 N=64 --expect y_ptr=1
    count "$@" --plain
    costs total requests=2*128 bytes=2*16384 sectors=2*512 wavefronts=128+128*32 conflicts=128*31 barriers=4
    grep -q '^shared memory .*<- the bound$' stdout || fail "the conflicts are not the bound"
    count "$@"
    costs total requests=2*32 bytes=2*16384 sectors=2*512 wavefronts=2*128 conflicts=0 barriers=4
}

# One warp with a float in each lane. A sum takes 5 rounds, and all 32 lanes of the histogram meet at one bin.
reduction() {
    count "$here/kernels.blk" -k tally --num-warps 1 'x_ptr=zeros(32)' 'scale_ptr=ones(1)' 'total_ptr=zeros(1)' \
        'bins_ptr=zeros(32,dtype=i32)' --expect total_ptr=32
    costs '# scalar load' requests=1 bytes=4 sectors=1
    costs '# math' flops=32*3
    costs '# sum' shuffles=5 flops=5*32
    costs '# atomic' requests=1 bytes=4 sectors=1
    costs '# histogram' conflicts=31
}

fma_dot() {
    count "$here/kernels.blk" -k square 'x_ptr=ones(32,32,dtype=fp64)' 'y_ptr=zeros(32,32,dtype=fp64)' --expect y_ptr=32
    costs '# dot' flops=2*32*32*32
    grep -q '^fp64 cores *65,536 flops *33.5 T/s' stdout || fail "the flops are not those of fp64"
}

# 4 programs make 4 trips each. A tile of 128 x 32 halves has 8192 bytes: 256 sectors, and 64 wavefronts. Each program
# reads half of A and of B, so that every sector is asked for twice and moves once.
count_matmul() {
    count "$root/examples/matmul/matmul.blk" 'a_ptr=ones(256,128,dtype=fp16)' 'b_ptr=ones(128,256,dtype=fp16)' \
        'c_ptr=zeros(256,256,dtype=fp16)' M=256 N=256 K=128 stride_am=128 stride_bk=256 stride_cm=256 \
        -D stride_ak=1 -D stride_bn=1 -D stride_cn=1 --expect c_ptr=128 "$@"
    costs 'a = tl.load' bytes=16*8192 sectors=16*256
    costs 'b = tl.load' bytes=16*8192 sectors=16*256
    grep -q '^device memory *262,144 bytes' stdout || fail "the bytes of A, B and C are not each counted once"
}

# The result passes through shared memory once.
moves_whole_vectors() {
    costs 'a = tl.load' wavefronts=16*64 conflicts=0
    costs 'b = tl.load' wavefronts=16*64 conflicts=0
    costs 'tl.store' requests=131072/512 bytes=131072 sectors=4096 wavefronts=2*131072/128 conflicts=0
}

# A cp.async of a warp moves 512 bytes. The 4 warps lie 2 by 2, so ldmatrix reads each tile twice. The loop multiplies a
# slice behind its reads, and starts with one slice of zeros: 9 slices of 16 where K is 128.
matmul() {
    count_matmul
    moves_whole_vectors
    holds stdout 'matmul_kernel<true>'
    costs 'a = tl.load' requests=16*8192/512
    costs 'tl.dot' wavefronts=16*2*2*64 conflicts=0 tensor-flops=2*256*256*9*16
    costs 'for k in' barriers=16
}

# At level 1, a warp reads two wavefronts for each 32 multiply-adds, from tiles that are declared __shared__.
levels() {
    count_matmul --level 1
    holds stdout '16,384 bytes of shared memory a block'
    costs 'tl.dot' requests=0 wavefronts=2*256*256*128/32 conflicts=0 flops=2*256*256*128
}

# TMA brings a tile of A as one box, and one of B as two. Each wgmma of 64 x 128 x 16 reads 64 + 128 rows of 32 bytes,
# and a trip has 4. The producer and the consumers each wait once a trip.
hopper() {
    count_matmul --arch sm_90a
    moves_whole_vectors
    holds stdout 'matmul_kernel_hopper<true>'
    holds stdout '4 CUDA blocks of 256 threads'
    costs 'a = tl.load' requests=16
    costs 'b = tl.load' requests=32
    costs 'tl.dot' wavefronts=16*4*192*32/128 tensor-flops=2*256*256*128
    costs 'for k in' barriers=2*16
    count_matmul --arch sm_90a --gpu A100
    holds stdout 'matmul_kernel, counted for the A100'
}

host_function() {
    count "$here/kernels.blk" --function quadruple 'x=ones(1024)' --expect z=4
    holds stdout '2 launches, with 4 CUDA blocks'
    costs total bytes=2*2*4096 flops=2*1024
}

usage() {
    set -- run "$here/kernels.blk" -k double
    expect 2 "$@" --stats --gpu Z80
    holds stderr "--gpu takes T4, A100,"
    expect 2 "$@" --gpu H100
    holds stderr "--device gpu"
    expect 2 "$@" --stats --arch sm_87
    holds stderr "no peak rates"
    for option in --time --check --device=gpu; do
        expect 2 "$@" --stats $option
    done
}

"$case"
