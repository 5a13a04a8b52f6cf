#!/bin/sh
# Tests of the command line. harness.sh says how they run.
. "$(dirname -- "$0")/harness.sh"

# Builds and runs a C program with the generated files that follow it.
run_on_cpu() {
    "${CC:-cc}" -std=c99 -pedantic -Wall -Wextra -Werror -I . -I "$root/runtime/cpu/include" -c "$here/$1" -o main.o
    shift
    eval "set -- \"\$@\" -x none main.o $("$b2cu" --cpu-flags)"
    "${CXX:-c++}" -std=c++17 -x c++ "$@" -o program
    ./program >printed || fail "the program ends with status $?"
}

usage() {
    expect 0 --help
    holds stdout --num-warps
    expect 0 --version
    holds stdout b2cu
    expect 0 add.blk --list
    holds stdout add
    expect 2
    expect 2 add.blk --no-such-option
    expect 2 add.blk add.blk
    expect 2 add.blk -o
    expect 2 add.blk -D BLOCK
    expect 2 add.blk --num-warps 3
    expect 2 add.blk --arch pentium
    expect 2 add.blk --dump-after lunch
    expect 2 add.blk -D BLOCK=64 -o add.blk
    cmp add.blk "$here/add.blk"
}

failure_writes_nothing() {
    mkdir out
    echo precious >out/old.cu
    expect 1 add.blk -D BLOCK=100 -o out/old.cu --header out/new.h --depfile out/new.d
    expect 1 add.blk -D BLOCK=64 -o out/old.cu --header missing/new.h
    expect 1 add.blk -D BLOCK=64 --header missing/new.h
    [ "$(ls -A out)" = old.cu ] || fail "out/ holds $(ls -A out)"
    [ "$(cat out/old.cu)" = precious ] || fail "the old output was changed"
}

inputs_stay() {
    for option in -o --header --depfile; do
        set -- -D BLOCK=64 "$option" add.blk
        [ "$option" = -o ] || set -- "$@" -o add.cu
        expect 2 - "$@" <add.blk
        holds stderr "the output 'add.blk' would overwrite"
        expect 2 /dev/fd/3 "$@" 3<add.blk
    done
    ln -s add.blk link
    expect 2 - -D BLOCK=64 -o link <add.blk
    expect 2 add.blk -D BLOCK=64 -o /dev/fd/3 3>>add.blk
    expect 2 explain - -D BLOCK=64 -o add.blk <add.blk
    expect 2 run - --save z_ptr=add.blk <add.blk
    expect 2 - -o add.blk -D BLOCK=64 <<'END'
from add import add
@triton.jit
def outer(x: tl.pointer_type(tl.float32), BLOCK: tl.constexpr):
    add(x, x, x, 1, BLOCK)
END
    holds stderr 'would overwrite'
    cmp add.blk "$here/add.blk"
    expect 0 - -D BLOCK=64 -o add.cu <add.blk
}

input_faults() {
    expect 1 absent.blk
    holds stderr absent.blk
    expect 1 .
    : >empty.blk
    expect 1 empty.blk
    # Only the start: further on, the translator holds the text of jit functions.
    head -c 4096 "$b2cu" >binary
    expect 1 binary
    expect 1 add.blk -D BLOCK=64 --kernel subtract
    holds stderr subtract
    expect 1 add.blk
    holds stderr '-D BLOCK='
    # However the file is cut short, the result is a translation or a message, never a crash.
    size=$(wc -c <add.blk)
    while [ "$size" -gt 0 ]; do
        size=$((size - 1))
        status=0
        head -c "$size" add.blk | "$b2cu" - -D BLOCK=64 >stdout 2>stderr || status=$?
        [ "$status" -le 1 ] || fail "the first $size bytes give status $status"
    done
}

standard_input() {
    expect 0 - -D BLOCK=64 <add.blk
    grep -v '//' stdout >piped
    expect 0 add.blk -D BLOCK=64
    holds piped add_launch
    grep -v '//' stdout | cmp - piped
}

same_bytes() {
    for source in "$root"/examples/*/*.blk; do
        expect 0 "$source" --header first.h
        mv stdout first.cu
        # Other addresses and other leftovers in memory must not show.
        MALLOC_PERTURB_=165 LC_ALL=C.UTF-8 "$b2cu" "$source" -o second.cu --header second.h
        cmp first.cu second.cu
        cmp first.h second.h
    done
}

header_languages() {
    expect 0 add.blk -D BLOCK=64 -T 'x_ptr=*fp16' -T 'y_ptr=*bf16' -T 'z_ptr=*fp8e5' -T n=i64 --grid 1 --header add.h
    cat >use.c <<'END'
#include "add.h"
#include "add.h"
typedef char block_is_defined[add_BLOCK == 64 ? 1 : -1];
cudaError_t use(const struct __half *x, const struct __nv_bfloat16 *y, struct __nv_fp8_e5m2 *z, int64_t n)
{
    return add_run(0, x, y, z, n);
}
END
    set -- -pedantic -Wall -Wextra -Werror -I "$root/runtime/cpu/include" -c use.c
    "${CC:-cc}" -std=c99 "$@" -o as_c.o
    "${CXX:-c++}" -std=c++11 -x c++ "$@" -o as_cxx.o
    nm as_cxx.o | grep -Eq 'U _?add_run$' || fail "the launcher has no C linkage in C++"
}

several_files() {
    for block in 64 256; do
        expect 0 add.blk --name "add_$block" -D "BLOCK=$block" --grid 'cdiv(n, BLOCK)' \
            -o "$block.cu" --header "$block.h"
    done
    run_on_cpu several_files.c 64.cu 256.cu
}

promises() {
    expect 0 add.blk --signature '*fp32:16, *fp32:16, *fp32:16, i32:16, 64' --grid 'cdiv(n, BLOCK)' \
        -o add.cu --header add.h
    run_on_cpu promises.c add.cu
}

# A backslash at the end of a quoted line, `*/` or a trigraph must not change the code around it.
source_text_stays_text() {
    mkdir 'a*' && cp "$here/awkward_text.blk" 'a*/ "b\.blk'
    expect 0 'a*/ "b\.blk' -o awkward.cu --header awkward.h
    run_on_cpu awkward_text.c awkward.cu
    [ "$(cat printed)" = '%s %n "\ */ ??/' ] || fail "the kernel printed $(cat printed)"
}

depfile() {
    mkdir 'my library'
    printf '@triton.jit\ndef twice(x):\n    return 2 * x\n' >'my library/helpers.py'
    printf 'from helpers import twice\n@triton.jit\ndef kernel(x_ptr):\n    tl.store(x_ptr, twice(1.0))\n' >kernel.blk
    expect 1 kernel.blk
    expect 0 kernel.blk -I 'my library' -o kernel.cu --depfile kernel.d
    holds kernel.d 'kernel.cu:'
    holds kernel.d kernel.blk
    holds kernel.d 'my\ library/helpers.py'
}

# The output grows with the source, not with the block.
short_output() {
    for block in 1024 16384; do
        expect 0 add.blk -D "BLOCK=$block"
        [ "$(wc -l <stdout)" -le 135 ] || fail "BLOCK=$block gives $(wc -l <stdout) lines"
        expect 0 add.blk -D "BLOCK=$block" --plain
        [ "$(wc -l <stdout)" -le 50 ] || fail "BLOCK=$block gives $(wc -l <stdout) plain lines"
    done
}

remarks() {
    expect 0 add.blk -D BLOCK=64
    mv stdout quiet.cu
    expect 0 add.blk -D BLOCK=64 --remarks
    cmp stdout quiet.cu
    holds stderr "add.blk:5:5: remark: load from 'x_ptr'"
    expect 2 add.blk -D BLOCK=64 --remarks --list
}

json() {
    expect 0 add.blk -D BLOCK=64 --emit json
    holds stdout '"add_launch"'
    expect 2 add.blk -D BLOCK=64 --emit ptx
    name=$(printf '"\\<\n\t\303\251\360\237\231\202\377')
    cp add.blk "$name"
    expect 0 "$name" -D BLOCK=64 --emit json
    holds stdout '  "source": "\"\\\u003c\n\u0009\u00e9\ud83d\ude42\ufffd",'
}

explain() {
    # Constants alone launch nothing, so they need no compiler.
    (export CXX=absent && expect 0 explain add.blk BLOCK=64 -o constant.html)
    expect 0 explain add.blk -D BLOCK=64 -o page.html
    holds page.html 'add_kernel'
    cmp constant.html page.html
    expect 1 explain add.blk -D BLOCK=100 -o page.html
    cmp constant.html page.html
    expect 2 explain add.blk -D BLOCK=64 -o add.blk
    expect 1 explain add.blk BLOCK=64 n=9 -o traced.html
    holds stderr "needs a value for 'x_ptr', 'y_ptr', 'z_ptr'"
    expect 0 explain add.blk BLOCK=64 n=9 'x_ptr=ones(9)' 'y_ptr=ones(9)' 'z_ptr=zeros(9)' -o traced.html
    [ "$(wc -c <traced.html)" -gt "$(wc -c <page.html)" ] || fail "the launch adds nothing to the page"
}

parts() {
    expect 2 add.blk -D BLOCK=64 --parts each
    expect 2 add.blk -D BLOCK=64 --parts 0 -o add.cu
    expect 2 add.blk -D BLOCK=64 --parts 1 -o add.cu --header add.1.cu
    expect 0 add.blk --choose BLOCK=64,128 --parts each -o add.cu --header add.h --depfile add.d
    printf '%s\n' add.cu add.add_BLOCK_64.cu add.add_BLOCK_128.cu | cmp - add.parts
    holds add.d 'add.parts: '
    touch -t 200001010000 add.cu add.add_BLOCK_64.cu add.add_BLOCK_128.cu old
    expect 0 add.blk --choose BLOCK=32,64,128 --parts each -o add.cu --header add.h
    [ "$(find . -name '*.cu' -newer old | sort | xargs)" = './add.add_BLOCK_32.cu ./add.cu' ] ||
        fail "other parts than the new case and the first were written"

    expect 0 add.blk --choose BLOCK=64,128 --parts 3 -o add.cu --header add.h
    cat >main.cpp <<'END'
#include "add.h"
int main()
{
    float x[100] = {}, y[100] = {}, z[100] = {};
    x[99] = 2, y[99] = 3;
    add_args args = {x, y, z, 100, 128};
    const bool adds = add_call_grid(nullptr, dim3(1), &args) == cudaSuccess && z[99] == 5;
    args.BLOCK = 32;
    return !adds || add_call_grid(nullptr, dim3(1), &args) != cudaErrorInvalidValue;
}
END
    eval "\"\${CXX:-c++}\" -std=c++17 -x c++ $(xargs <add.parts) main.cpp -x none $("$b2cu" --cpu-flags) -o program"
    ./program || fail "the parts do not work together"

    expect 0 "$root/tests/functions/launch_in_example.blk" --function summed -T 'x=fp32[m,n]' --require '2 <= n <= 4' \
        --parts each -o sums.cu --header sums.h
    [ "$(wc -l <sums.parts)" -eq 3 ] || fail "the cases of a function's kernel are not parts"
    cat >main.cpp <<'END'
#include "sums.h"
int main()
{
    float x[3] = {1, 2, 4}, sum = 0;
    return summed_run(nullptr, nullptr, x, &sum, 1, 3) != cudaSuccess || sum != 7;
}
END
    eval "\"\${CXX:-c++}\" -std=c++17 -x c++ $(xargs <sums.parts) main.cpp -x none $("$b2cu" --cpu-flags) -o program"
    ./program || fail "the parts of a function do not work together"
}

one_case() {
    cp "$root/tests/launchers/choices.blk" .
    set -- run choices.blk --device cpu
    expect 0 "$@" -k total 'x_ptr=arange(100)' 'z_ptr=zeros(2,dtype=i32)' n=100 stride=1 --expect 'z_ptr=[4950,64]'
    expect 1 "$@" -k total 'x_ptr=arange(300)' 'z_ptr=zeros(2,dtype=i32)' n=300 stride=1
    holds stderr "do not meet the instance's requirements"
    expect 0 "$@" -k described_product 'a=ones(2,8)' 'b=ones(8,2)' 'c=zeros(2,2)' --expect 'c=[[8,8],[8,8]]'
    set -- "$@" -k affine 'x_ptr=ones(4)' bias_ptr=None 'z_ptr=zeros(4)' n=2 factor=3.0 rows=2
    expect 0 "$@" dtype=fp16 TWICE=True --expect 'z_ptr=[3,3,3,3]'
    expect 1 "$@" TWICE=2
    holds stderr 'not among the choices'
    expect 1 "$@"
    holds stderr "needs a value for 'TWICE'"
    expect 0 explain choices.blk -k affine -o page.html
    holds page.html affine_fp32_bias_ptr_TWICE_kernel
}

cp "$here/add.blk" .
"$case"
