#!/bin/sh
# Builds b2cu, translates the vector add and runs it: on the GPU if there is one, else on the CPU runtime.
set -eu
root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$root/cmake/require-tools.sh"

example=$root/examples/vector_add/vector_add
out=$build/quickstart
kernels=$out/vector_add_kernels

show() {
    echo "+ $*"
    "$@"
}

build_for_gpu() {
    show nvcc -arch=native -O2 -I"$out" "$example.c" "$kernels.cu" -o "$out/vector_add"
}

build_for_cpu() {
    # The flags are quoted for a shell, in case a path holds a space. The first is the include path.
    flags=$("$build/b2cu" --cpu-flags)
    eval "set -- $flags"
    show cc -O2 "$1" -I"$out" -c "$example.c" -o "$out/main.o"
    show c++ -std=c++17 -O2 -x c++ "$kernels.cu" -x none "$out/main.o" "$@" -o "$out/vector_add"
}

echo "== Building b2cu"
configure_build
cmake --build "$build" --parallel "$jobs" --target b2cu b2cu_cpu

echo "== Translating the kernel"
mkdir -p "$out"
show "$build/b2cu" "$example.blk" -o "$kernels.cu" --header "$kernels.h"

if ! nvidia-smi -L 2>/dev/null | grep -q '^GPU'; then
    echo "== Running it on the CPU runtime, since there is no GPU"
    build_for_cpu
elif ! has nvcc; then
    echo "== Running it on the CPU runtime; to use the GPU, install the CUDA toolkit and put nvcc on the PATH"
    build_for_cpu
else
    echo "== Running it on the GPU"
    build_for_gpu
fi
show "$out/vector_add"

echo
echo "The kernel:         $example.blk"
echo "The generated CUDA: $kernels.cu"
echo "The translator:     $build/b2cu"
