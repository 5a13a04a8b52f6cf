// arithmetic.cuh: operations whose meaning in Triton is not that of the C operator.
#pragma once

// helper: wrapping_add
// a + b, wrapping on overflow. C leaves signed overflow undefined, so the work is done unsigned.
template <typename T> static __device__ __forceinline__ T wrapping_add(T a, T b)
{
    return sizeof(T) == 8 ? (T)((uint64_t)a + (uint64_t)b) : (T)((uint32_t)a + (uint32_t)b);
}

// helper: wrapping_subtract
// a - b, wrapping on overflow. C leaves signed overflow undefined, so the work is done unsigned.
template <typename T> static __device__ __forceinline__ T wrapping_subtract(T a, T b)
{
    return sizeof(T) == 8 ? (T)((uint64_t)a - (uint64_t)b) : (T)((uint32_t)a - (uint32_t)b);
}

// helper: negate
// -x, wrapping on overflow. ptxas can lose a plain negation when it fuses it with two integer min or max.
static __device__ __forceinline__ int negate(int x)
{
#ifdef __CUDA_ARCH__
    asm("add.s32 %0, %0, -1; not.b32 %0, %0;" : "+r"(x));
    return x;
#else
    return (int)(0 - (uint32_t)x);
#endif
}

// helper: hide_wrap
// The index itself. nvcc finds one address from another by a constant step, even where the index between them wraps.
template <typename T> static __device__ __forceinline__ T hide_wrap(T index)
{
    int word = index;
#ifdef __CUDA_ARCH__
    asm("" : "+r"(word));
#endif
    return (T)word;
}

// helper: hide_counter
// The counter itself, which is below `end`, a power of two. If nvcc saw it, it would step the address of shared memory
// in its place, and ptxas can then use the stepped address for the other tiles too.
static __device__ __forceinline__ int hide_counter(int counter, int end)
{
#ifdef __CUDA_ARCH__
    asm volatile("" : "+r"(counter));
#endif
    return counter & (end - 1);
}

// helper: wrapping_multiply
// a * b, wrapping on overflow. C leaves signed overflow undefined, so the work is done unsigned.
template <typename T> static __device__ __forceinline__ T wrapping_multiply(T a, T b)
{
    return sizeof(T) == 8 ? (T)((uint64_t)a * (uint64_t)b) : (T)((uint32_t)a * (uint32_t)b);
}

// helper: wrapping_shift_left
// a << b, wrapping on overflow. C leaves signed overflow undefined, so the work is done unsigned.
template <typename T> static __device__ __forceinline__ T wrapping_shift_left(T a, T b)
{
    return sizeof(T) == 8 ? (T)((uint64_t)a << (uint64_t)b) : (T)((uint32_t)a << (uint32_t)b);
}

// modelled helper: nonzero
// A divisor. In Triton a zero gives some quotient and is no fault, but nvcc may drop the code round such a division.
template <typename T> static __device__ __forceinline__ T nonzero(T divisor) { return divisor ? divisor : T(1); }

// helper: bit_cast
// The same bits as another type. It costs no instruction.
template <typename To, typename From> static __device__ __forceinline__ To bit_cast(From from)
{
    static_assert(sizeof(To) == sizeof(From), "bit_cast needs types of one size");
    To to;
    memcpy((void *)&to, &from, sizeof(To));
    return to;
}

// helper: count_below
// How many of first, first + 1, ... are below the bound, up to `most`. The two may be 2^32 apart.
static __device__ __forceinline__ int count_below(int first, int bound, int most)
{
    return (int)min((uint32_t)bound - (uint32_t)min(first, bound), (uint32_t)most);
}

// helper: count_up_to
// How many of first, first + 1, ... are not above the bound, up to `most`.
static __device__ __forceinline__ int count_up_to(int first, int bound, int most)
{
    return first <= bound ? min(count_below(first, bound, most) + 1, most) : 0;
}

// helper: is_in_range
// Whether Python's range goes on at `count`. It counts down if the step is negative.
static __device__ __forceinline__ bool is_in_range(int64_t count, int64_t stop, int64_t step)
{
    return step > 0 ? count < stop : step < 0 && count > stop;
}

// helper: float_remainder
// Triton's a % b for floats. It has the sign of a, like fmod, but rounds the quotient and so is not exact.
template <typename T> static __device__ __forceinline__ T float_remainder(T a, T b)
{
    return isinf(b) ? a : fma(-trunc(a / b), b, a);
}

// helper: float_for_bfloat16
// The integer as a float that rounds to the same bf16. The nearest float may lie on a tie that the integer does not,
// so the last bit that is kept also records whether any were dropped.
template <typename T> static __device__ __forceinline__ float float_for_bfloat16(T x)
{
    if constexpr (sizeof(T) == 4) {
        const bool is_exact = (uint64_t)((int64_t)x + (1 << 24)) < (2 << 24) || (x & 255) == 0;
        return (float)(is_exact ? x : (x & ~(T)255) | 256);
    } else {
        const float below = T(-1) > 0 ? __ull2float_rd(x) : __ll2float_rd(x);
        const float above = T(-1) > 0 ? __ull2float_ru(x) : __ll2float_ru(x);
        return __float_as_int(below) & 1 ? below : above;
    }
}

// modelled helper: fast_divide
// a / b within 2 ulp, as Triton divides. C's correctly rounded division takes several times as many instructions.
static __device__ __forceinline__ float fast_divide(float a, float b)
{
    float quotient;
    asm("div.full.f32 %0, %1, %2;" : "=f"(quotient) : "f"(a), "f"(b));
    return quotient;
}

// modelled helper: divide_by_large
// The same where b is at least 1, in half the instructions. A quarter of any float has a reciprocal that is normal.
static __device__ __forceinline__ float divide_by_large(float a, float b)
{
    float reciprocal;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(0.25f * b));
    return a * (0.25f * reciprocal);
}

// modelled helper: fast_exp2
// 2 to the power x, in one instruction of the special function unit. Subnormals count as zero.
static __device__ __forceinline__ float fast_exp2(float x)
{
    float result;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

// helper: fast_exp
// e to the power x. Squaring the root keeps subnormal results, in fewer instructions than __expf takes to.
static __device__ __forceinline__ float fast_exp(float x)
{
    const float root = fast_exp2(x * 0.72134752f); // half of log2(e)
    return root * root;
}

// modelled helper: fast_sqrt
// The square root, in one instruction of the special function unit. Subnormals count as zero.
static __device__ __forceinline__ float fast_sqrt(float x)
{
    float result;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

// modelled helper: fast_rsqrt
// 1 / sqrt(x), in one instruction of the special function unit. Subnormals count as zero.
static __device__ __forceinline__ float fast_rsqrt(float x)
{
    float result;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

// modelled helper: fast_tanh
// tanh(x) to about 11 bits, in one instruction of the special function unit.
static __device__ __forceinline__ float fast_tanh(float x)
{
    float result;
    asm("tanh.approx.f32 %0, %1;" : "=f"(result) : "f"(x));
    return result;
}

// modelled helper: __hfma
// CUDA has no a * b + c for bf16 before sm_80. Where it has its own, that one is chosen over this template.
template <typename T> static __device__ __forceinline__ T __hfma(T a, T b, T c)
{
    // Rounding to odd first keeps the second rounding from seeing a tie that is none.
    const float below = __fmaf_rd(a, b, c), above = __fmaf_ru(a, b, c);
    return T(__float_as_int(below) & 1 ? below : above);
}
