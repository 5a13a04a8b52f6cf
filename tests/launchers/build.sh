#!/bin/sh
# Usage: build.sh B2CU FOLDER cpu|gpu
#
# Builds the programs around stress.blk in FOLDER, with warnings as errors. The kernels are compiled once for all.
set -eu
b2cu=$1 folder=$2 device=$3
here=$(dirname -- "$0")
kernels=$folder/stress_kernels
mkdir -p "$folder"
"$b2cu" "$here/stress.blk" --arch sm_90,sm_90a -o "$kernels.cu" --header "$kernels.h"

c_flags="-std=c11 -D_XOPEN_SOURCE=700 -O1 -Wall -Wextra -Werror"

if [ "$device" = cpu ]; then
    eval "set -- $("$b2cu" --cpu-flags)"
    "${CXX:-c++}" -std=c++17 -O1 -Wno-unknown-pragmas -fno-strict-aliasing "$1" -c -x c++ "$kernels.cu" -o "$kernels.o"
    for program in stress devices; do
        # shellcheck disable=SC2086
        "${CC:-cc}" $c_flags -I "$folder" "$1" -c "$here/$program.c" -o "$folder/$program.o"
        "${CXX:-c++}" "$folder/$program.o" "$kernels.o" "$@" -o "$folder/$program"
    done
else
    nvcc=${NVCC:-nvcc}
    "$nvcc" -O2 -Werror all-warnings -gencode arch=compute_90a,code=sm_90a -gencode arch=compute_75,code=compute_75 \
        -c "$kernels.cu" -o "$kernels.o"
    for program in stress launch_cost pretend_devices; do
        # Only nvcc knows where its headers are.
        "$nvcc" -arch=sm_90 -Xcompiler "$c_flags" -I "$folder" -c "$here/$program.c" -o "$folder/$program.o"
        wrapped=$(sed -n 's/^PRETEND(\([A-Za-z]*\)).*/-Xlinker=--wrap=\1/p' "$here/$program.c")
        # shellcheck disable=SC2086
        "$nvcc" -arch=sm_90 --no-device-link $wrapped "$folder/$program.o" "$kernels.o" -o "$folder/$program"
    done
fi
