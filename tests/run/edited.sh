#!/bin/sh
# Tests of `b2cu run FILE.cu`.
. "$(dirname -- "$0")/common.sh"

edited_file() {
    expect 0 add.blk -D BLOCK=256 --plain --line-directives -o plain.cu
    sed 's/x\[i\] + y\[i\]/x[i] - y[i]/' plain.cu >add.cu
    # The words that ran the source, constant and grid included.
    expect 0 run add.cu $add_values $add_options --expect 'z_ptr=x_ptr - y_ptr' --save z_ptr=z.npy
    is_quiet
    expect 0 run add.cu $add_values n=1000 --grid 'n // BLOCK + 1' --expect z_ptr=z.npy
    expect 0 run add.cu 'x_ptr=[3, 5]' 'y_ptr=ones(2)' 'z_ptr=zeros(2)' n=2 --print z_ptr
    prints '[2. 4.]'
    holds stderr 'warning: the kernel reads blockIdx but has no grid'
    sed 's/x\[i\] + y\[i\]/x[i] + why[i]/' plain.cu >broken.cu
    expect 1 run broken.cu $add_values $add_options
    holds stderr "/broken.cu:$(grep -n why broken.cu | cut -d: -f1):"
}

edited_mistakes() {
    expect 0 add.blk -D BLOCK=256 --plain -o add.cu
    while IFS=';' read -r status words message; do
        expect "$status" run add.cu $add_values $words
        holds stderr "$message"
    done <<'END'
1;n=9 BLOCK=128;'BLOCK' is fixed to 256 in this file
1;n=9 m=9;it takes (x_ptr, y_ptr, z_ptr, n)
1;--grid 1;needs a value for 'n'
1;n=0.5;cannot hold 0.5
1;n=many;'n' needs a number
1;n=9 --grid -n;cannot have the extent -9
1;n=9 --grid m;there is no array or number 'm'
1;n=9 --name subtract;choose one with --name: add
2;n=9 --plain;--plain needs the Triton source
2;n=9 --stats;--stats needs the Triton source
2;n=9 --free BLOCK;--free needs the Triton source
2;n=9 --save z_ptr=add.cu;would overwrite the input
END
    while IFS='|' read -r text message; do
        printf '%s\n' "$text" >other.cu
        expect 1 run other.cu
        holds stderr "$message"
    done <<'END'
__global__ void f() {}|there is no launcher
cudaError_t f_run(cudaStream_t s, int x|there is no launcher
cudaError_t f_run() {}|expected a parameter of the type cudaStream_t
cudaError_t f_launch(cudaStream_t s) {}|expected a parameter of the type dim3
cudaError_t f_run(cudaStream_t s, float4 *x) {}|other.cu:1:35: error: b2cu cannot give this parameter a value
cudaError_t f_run(cudaStream_t s, int) {}|cannot give this parameter a value
cudaError_t f_run(cudaStream_t s,) {}|cannot give this parameter a value
cudaError_t f_run(cudaStream_t) {} cudaError_t g_run(cudaStream_t) {}|choose one with --name: f, g
END
    expect 1 add.cu
    holds stderr "only 'b2cu run' takes"
    [ -z "$(ls cache)" ] || fail "something was compiled for a bad command"
}

# A chosen type, a pointer that may be None, and a name that C does not allow.
edited_signature() {
    cat >shift.blk <<'END'
# b2cu: --choose dtype=fp16,fp32 --choose bias=None --grid 1 -T int=fp32
@triton.jit
def shift(x, bias, int):
    total = tl.load(x) + int
    if bias is not None:
        total += tl.load(bias)
    tl.store(x, total)
END
    expect 0 shift.blk --plain -o shift.cu
    expect 0 run shift.cu dtype=fp16 'x=[2048]' bias=None int=3 --print x
    prints '[2.052e+03]'
    expect 0 run shift.cu dtype=fp32 'x=[2048]' 'bias=[10]' int=3 --print x
    prints '[2061.]'
}

by_hand() {
    cp "$here/by_hand.cu" .
    set -- 'x=randn(5, 50)' 'sums=zeros(5)' width=50 --check
    expect 0 run by_hand.cu "$@" --grid 5 --expect 'sums=x.sum(1)'
    is_quiet
    expect 0 run by_hand.cu "$@" --grid 3
    holds stderr 'warning: nothing was stored in 2 of the 5 elements of sums'
    expect 1 run by_hand.cu "$@" --grid 6
    holds stderr 'program (5, 0, 0), thread 0: reads x[250], but x has 250 elements'
    holds stderr "by_hand.cu:$(grep -n '// load' by_hand.cu | cut -d: -f1): note: in this line"
    sed '/\/\/ barrier/s/.*//' by_hand.cu >racing.cu
    expect 1 run racing.cu "$@" --grid 5
    holds stderr 'thread 63: reads a __shared__ variable'
    holds stderr "racing.cu:$(grep -n '// total' by_hand.cu | cut -d: -f1): note: in this line"
}

# --check on a host function, from its source and from its translation.
checked_function() {
    cat >double.py <<'END'
import torch
@triton.jit
def copy(x, y, n):
    i = tl.arange(0, 8)
    tl.store(y + i, 2 * tl.load(x + i), mask=i < n)
def quadruple(x):
    middle, y = torch.empty(8, device=x.device), torch.empty_like(x)
    copy[(1,)](x, middle, 8)
    copy[(1,)](middle, y, x.numel())
    return y
END
    set -- double.py --function quadruple -T 'x=fp32[n]'
    expect 0 run "$@" 'x=randn(8)' --check --expect 'y=4 * x'
    is_quiet
    expect 1 run "$@" 'x=randn(7)' --check
    holds stderr 'x[7], but x has 7 elements'
    holds stderr 'double.py:5: note: in this statement'
    expect 0 "$@" -o double.cu
    expect 0 run double.cu 'x=randn(8)' 'y=zeros(8)' n=8 --expect 'y=4 * x'
}

"$case"
