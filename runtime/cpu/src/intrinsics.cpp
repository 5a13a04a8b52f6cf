// intrinsics.cpp: CUDA's rounding, conversion and integer intrinsics, and the models of the fast math helpers.
#include "../include/cuda_runtime.h"
#include "widen.h"

#include <fenv.h>
#include <limits>

using b2cu_cpu::flush_to_zero;
using b2cu_cpu::same_bits;

namespace
{
// Hides a value from the optimiser, which would otherwise move arithmetic across a change of the rounding mode.
template <typename T> T opaque(T value)
{
    const volatile T hidden = value;
    return hidden;
}

template <int MODE, typename Compute> auto rounded(Compute compute)
{
    if constexpr (MODE == FE_TONEAREST)
        return compute();
    fesetround(MODE);
    const auto result = opaque(compute());
    fesetround(FE_TONEAREST);
    return result;
}

// As PTX's cvt: saturating, and a NaN gives zero from fp32 to 32 bits and the top bit alone otherwise.
template <typename Integer, typename Real> Integer to_integer(Real value)
{
    using Limits = std::numeric_limits<Integer>;
    if (isnan(value))
        return sizeof(Integer) == 4 && sizeof(Real) == 4 ? 0 : static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
    const double whole = nearbyint(static_cast<double>(value));
    if (whole <= static_cast<double>(Limits::min()))
        return Limits::min();
    return whole >= static_cast<double>(Limits::max()) ? Limits::max() : static_cast<Integer>(whole);
}

int64_t sign_extend_24(int x)
{
    return ((x & 0xffffff) ^ 0x800000) - 0x800000;
}
} // namespace

#define IN_MODE(MODE, Result, name, parameters, value)                                                                 \
    Result name parameters                                                                                             \
    {                                                                                                                  \
        return rounded<MODE>([&] { return value; });                                                                   \
    }
#define B2CU_ROUNDED(Result, name, parameters, value)                                                                  \
    IN_MODE(FE_TONEAREST, Result, name##_rn, parameters, value)                                                        \
    IN_MODE(FE_TOWARDZERO, Result, name##_rz, parameters, value)                                                       \
    IN_MODE(FE_UPWARD, Result, name##_ru, parameters, value)                                                           \
    IN_MODE(FE_DOWNWARD, Result, name##_rd, parameters, value)
#include "../include/b2cu_cpu/rounded.def"

float fast_divide(float a, float b)
{
    return a / b;
}

float fast_exp2(float x)
{
    return flush_to_zero(exp2f(x));
}

float fast_sqrt(float x)
{
    return sqrtf(flush_to_zero(x));
}

float fast_rsqrt(float x)
{
    return rsqrtf(flush_to_zero(x));
}

float fast_tanh(float x)
{
    return tanhf(x);
}

float __fdividef(float x, float y)
{
    return fabsf(y) > 0x1p126F ? x * copysignf(0, y) : x / y;
}

float fdividef(float x, float y)
{
    return x / y;
}

float __frsqrt_rn(float x)
{
    return rsqrtf(x);
}

float __saturatef(float x)
{
    return x > 0 ? fminf(x, 1) : 0;
}

double __int2double_rn(int x)
{
    return x;
}

double __uint2double_rn(unsigned x)
{
    return x;
}

int __float_as_int(float x)
{
    return same_bits<int>(x);
}

unsigned __float_as_uint(float x)
{
    return same_bits<unsigned>(x);
}

float __int_as_float(int x)
{
    return same_bits<float>(x);
}

float __uint_as_float(unsigned x)
{
    return same_bits<float>(x);
}

long long __double_as_longlong(double x)
{
    return same_bits<long long>(x);
}

double __longlong_as_double(long long x)
{
    return same_bits<double>(x);
}

int __double2hiint(double x)
{
    return static_cast<int>(same_bits<uint64_t>(x) >> 32);
}

int __double2loint(double x)
{
    return static_cast<int>(same_bits<uint64_t>(x));
}

double __hiloint2double(int high, int low)
{
    return same_bits<double>(static_cast<uint64_t>(high) << 32 | static_cast<uint32_t>(low));
}

unsigned __brev(unsigned x)
{
    return static_cast<unsigned>(__brevll(x) >> 32);
}

unsigned long long __brevll(unsigned long long x)
{
    unsigned long long reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed = reversed << 1 | (x >> bit & 1);
    return reversed;
}

unsigned __byte_perm(unsigned x, unsigned y, unsigned selector)
{
    const uint64_t bytes = static_cast<uint64_t>(y) << 32 | x;
    unsigned result = 0;
    for (int i = 0; i < 4; i++)
        result |= static_cast<unsigned>(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return result;
}

int __clz(int x)
{
    return x ? __builtin_clz(x) : 32;
}

int __clzll(long long x)
{
    return x ? __builtin_clzll(x) : 64;
}

int __ffs(int x)
{
    return __builtin_ffs(x);
}

int __ffsll(long long x)
{
    return __builtin_ffsll(x);
}

int __popc(unsigned x)
{
    return __builtin_popcount(x);
}

int __popcll(unsigned long long x)
{
    return __builtin_popcountll(x);
}

int __hadd(int x, int y)
{
    return static_cast<int>((int64_t{x} + y) >> 1);
}

int __rhadd(int x, int y)
{
    return static_cast<int>((int64_t{x} + y + 1) >> 1);
}

unsigned __uhadd(unsigned x, unsigned y)
{
    return static_cast<unsigned>((uint64_t{x} + y) >> 1);
}

unsigned __urhadd(unsigned x, unsigned y)
{
    return static_cast<unsigned>((uint64_t{x} + y + 1) >> 1);
}

int __mul24(int x, int y)
{
    return static_cast<int>(sign_extend_24(x) * sign_extend_24(y));
}

unsigned __umul24(unsigned x, unsigned y)
{
    return (x & 0xffffff) * (y & 0xffffff);
}

int __mulhi(int x, int y)
{
    return static_cast<int>(int64_t{x} * y >> 32);
}

unsigned __umulhi(unsigned x, unsigned y)
{
    return static_cast<unsigned>(uint64_t{x} * y >> 32);
}

long long __mul64hi(long long x, long long y)
{
    return static_cast<long long>(static_cast<__int128_t>(x) * y >> 64);
}

unsigned long long __umul64hi(unsigned long long x, unsigned long long y)
{
    return static_cast<unsigned long long>(static_cast<__uint128_t>(x) * y >> 64);
}

unsigned __sad(int x, int y, unsigned z)
{
    return static_cast<unsigned>(max(x, y)) - static_cast<unsigned>(min(x, y)) + z;
}

unsigned __usad(unsigned x, unsigned y, unsigned z)
{
    return max(x, y) - min(x, y) + z;
}
