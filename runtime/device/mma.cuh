// mma.cuh: one warp multiplies a 16xK tile by a Kx8 tile on the tensor cores. A row of K elements is eight 32-bit
// words.
//
// With g = lane / 4 and q = lane % 4, a lane holds
//   a[0], a[1]: word q of rows g and g + 8      a[2], a[3]: word q + 4 of the same rows
//   b[0], b[1]: words q and q + 4 of column g
//   c[0], c[1]: row g, columns 2q and 2q + 1    c[2], c[3]: the same columns of row g + 8
//
// The asm is volatile so that it is not moved into a branch that only some lanes take.
#pragma once

// modelled helper: mma_f16
// The warp computes C[16x8] += A[16x16] * B[16x8] on the tensor cores, from pairs of fp16.
// Lane l holds C's rows l/4 and l/4 + 8, columns 2*(l%4) and the next.
[[maybe_unused]] static __device__ __forceinline__ void mma_f16(float *c, const uint32_t *a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    for (int k = 0; k < 2; k++)
        asm volatile(
            "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
            : "r"(a[2 * k]), "r"(a[2 * k + 1]), "r"(b[k]));
#endif
}

// modelled helper: mma_by_shuffles
// For GPUs whose tensor cores lack bf16 and tf32: each lane fetches its rows and columns from the lanes that hold them.
template <bool BF16>
static __device__ __forceinline__ void mma_by_shuffles(float *c, const uint32_t *a, const uint32_t *b)
{
    const int lane = threadIdx.x % 32;
    const uint32_t high = BF16 ? 0xffff0000 : 0xffffe000;
#pragma unroll 1
    for (int k = 0; k < 4; k++) {
#pragma unroll
        for (int i = 0; i < 8; i++) {
            const uint32_t x = __shfl_sync(0xffffffff, a[i / 2], lane / 4 * 4 + k);
            const uint32_t y = __shfl_sync(0xffffffff, b[i / 4], lane % 4 * 8 + i % 2 * 4 + k);
            c[i % 4] += __uint_as_float(x & high) * __uint_as_float(y & high);
            if (BF16)
                c[i % 4] += __uint_as_float(x << 16) * __uint_as_float(y << 16);
        }
    }
}

// modelled helper: mma_bf16
// The warp computes C[16x8] += A[16x16] * B[16x8] on the tensor cores, from pairs of bf16.
// Lane l holds C's rows l/4 and l/4 + 8, columns 2*(l%4) and the next.
static __device__ __forceinline__ void mma_bf16(float *c, const uint32_t *a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    mma_by_shuffles<true>(c, a, b);
#endif
}

// modelled helper: mma_tf32
// The warp computes C[16x8] += A[16x8] * B[8x8] on the tensor cores, from floats whose low 13 bits are ignored.
// Lane l holds C's rows l/4 and l/4 + 8, columns 2*(l%4) and the next.
static __device__ __forceinline__ void mma_tf32(float *c, const uint32_t *a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 800
    const uint32_t kept = 0xffffe000; // the manual does not say what the instruction makes of the other bits
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0] & kept), "r"(a[1] & kept), "r"(a[2] & kept), "r"(a[3] & kept), "r"(b[0] & kept),
                   "r"(b[1] & kept));
#else
    mma_by_shuffles<false>(c, a, b);
#endif
}

// helper: mma_tf32x3
// mma_tf32 with nearly fp32's accuracy. Each float is split into a near tf32 and a rest, and of the four products
// only that of the two rests is left out.
static __device__ __forceinline__ void mma_tf32x3(float *c, const uint32_t *a, const uint32_t *b)
{
    uint32_t large[6], rest[6];
#pragma unroll
    for (int i = 0; i < 6; i++) {
        const float x = __uint_as_float(i < 4 ? a[i] : b[i - 4]);
        large[i] = __float_as_uint(x * 1.00035f) & 0xffffe000; // adds about half of tf32's step, and keeps a NaN
        rest[i] = __float_as_uint(x - __uint_as_float(large[i]));
    }
    float small[4] = {};
    mma_tf32(small, rest, large + 4);
    mma_tf32(small, large, rest + 4);
#pragma unroll
    for (int i = 0; i < 4; i++)
        if (small[i] == small[i]) // the rest of an infinity is a NaN, which is no part of the product
            c[i] += small[i];
    mma_tf32(c, large, large + 4);
}

// modelled helper: mma_s8
// The warp computes C[16x8] += A[16x32] * B[32x8] on the tensor cores, from int8 in fours. The sums saturate.
// Lane l holds C's rows l/4 and l/4 + 8, columns 2*(l%4) and the next.
static __device__ __forceinline__ void mma_s8(int *c, const uint32_t *a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k32.row.col.satfinite.s32.s8.s8.s32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    for (int i = 0; i < 4; i++)
        asm volatile("mma.sync.aligned.m8n8k16.row.col.satfinite.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
                     : "+r"(c[i % 2 * 2]), "+r"(c[i % 2 * 2 + 1])
                     : "r"(a[i]), "r"(b[i / 2]));
#endif
}

// modelled helper: mma_widened
// For tensor cores that lack fp8: every fp8 is also an fp16. A and B are split alike, so the order along K is free.
template <__nv_fp8_interpretation_t A, __nv_fp8_interpretation_t B>
static __device__ __forceinline__ void mma_widened(float *c, const uint32_t *a, const uint32_t *b)
{
#pragma unroll
    for (int shift = 0; shift < 32; shift += 16) {
        uint32_t wide[6];
#pragma unroll
        for (int i = 0; i < 6; i++) {
            const __nv_fp8x2_storage_t pair = (i < 4 ? a[i] : b[i - 4]) >> shift;
            const __half2_raw halves = __nv_cvt_fp8x2_to_halfraw2(pair, i < 4 ? A : B);
            wide[i] = halves.x | (uint32_t)halves.y << 16;
        }
        mma_f16(c, wide, wide + 4);
    }
}

// modelled helper: mma_e4m3_e4m3
// The warp computes C[16x8] += A[16x32] * B[32x8] on the tensor cores, from fp8 in fours: e4m3 in A, e4m3 in B.
// Lane l holds C's rows l/4 and l/4 + 8, columns 2*(l%4) and the next.
static __device__ __forceinline__ void mma_e4m3_e4m3(float *c, const uint32_t *a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
    asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    mma_widened<__NV_E4M3, __NV_E4M3>(c, a, b);
#endif
}

// modelled helper: mma_e4m3_e5m2
// The warp computes C[16x8] += A[16x32] * B[32x8] on the tensor cores, from fp8 in fours: e4m3 in A, e5m2 in B.
// Lane l holds C's rows l/4 and l/4 + 8, columns 2*(l%4) and the next.
static __device__ __forceinline__ void mma_e4m3_e5m2(float *c, const uint32_t *a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
    asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e5m2.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    mma_widened<__NV_E4M3, __NV_E5M2>(c, a, b);
#endif
}

// modelled helper: mma_e5m2_e4m3
// The warp computes C[16x8] += A[16x32] * B[32x8] on the tensor cores, from fp8 in fours: e5m2 in A, e4m3 in B.
// Lane l holds C's rows l/4 and l/4 + 8, columns 2*(l%4) and the next.
static __device__ __forceinline__ void mma_e5m2_e4m3(float *c, const uint32_t *a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
    asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e5m2.e4m3.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    mma_widened<__NV_E5M2, __NV_E4M3>(c, a, b);
#endif
}

// modelled helper: mma_e5m2_e5m2
// The warp computes C[16x8] += A[16x32] * B[32x8] on the tensor cores, from fp8 in fours: e5m2 in A, e5m2 in B.
// Lane l holds C's rows l/4 and l/4 + 8, columns 2*(l%4) and the next.
static __device__ __forceinline__ void mma_e5m2_e5m2(float *c, const uint32_t *a, const uint32_t *b)
{
#if __CUDA_ARCH__ >= 890 && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
    asm volatile("mma.sync.aligned.m16n8k32.row.col.f32.e5m2.e5m2.f32 "
                 "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
    mma_widened<__NV_E5M2, __NV_E5M2>(c, a, b);
#endif
}
