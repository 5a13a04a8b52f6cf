// cuda_fp8.h: CUDA's fp8 types, for a host C++ compiler.
#pragma once

#include "cuda_bf16.h"

#ifdef __cplusplus
struct __nv_fp8_e4m3 : b2cu_cpu::Float8<b2cu_cpu::Format::E4M3> {
    using Float8::Float8;
};

struct __nv_fp8_e5m2 : b2cu_cpu::Float8<b2cu_cpu::Format::E5M2> {
    using Float8::Float8;
};
#endif
