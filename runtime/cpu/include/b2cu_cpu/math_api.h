// math_api.h: CUDA's math functions and intrinsics. The C library supplies those that it has.
#pragma once

#include <stdint.h>

// With libstdc++, <math.h> and <stdlib.h> bring in <cmath>, which takes longer to compile than a whole kernel. This
// switch of theirs selects the C headers. The templates below then stand in for the overloads, and give way to the
// real ones in a file that includes those too.
#if __has_include(<bits/c++config.h>) && !defined(_GLIBCXX_INCLUDE_NEXT_C_HEADERS)
#include <bits/c++config.h>
#define _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#include <math.h>
#include <stdlib.h>
#undef _GLIBCXX_INCLUDE_NEXT_C_HEADERS
#undef isfinite
#undef isinf
#undef isnan
#undef signbit

namespace b2cu_cpu
{
template <typename T> struct IfFloat {
};
template <> struct IfFloat<float> {
    using Float = float;
};
} // namespace b2cu_cpu

#define B2CU_TEST(name)                                                                                                \
    template <typename T> static bool name(T x)                                                                        \
    {                                                                                                                  \
        return __builtin_##name(x);                                                                                    \
    }
#define B2CU_UNARY(name)                                                                                               \
    template <typename T> static typename b2cu_cpu::IfFloat<T>::Float name(T x)                                        \
    {                                                                                                                  \
        return name##f(x);                                                                                             \
    }
#define B2CU_BINARY(name)                                                                                              \
    template <typename T> static typename b2cu_cpu::IfFloat<T>::Float name(T x, T y)                                   \
    {                                                                                                                  \
        return name##f(x, y);                                                                                          \
    }
// clang-format off
B2CU_TEST(isfinite) B2CU_TEST(isinf) B2CU_TEST(isnan) B2CU_TEST(signbit)
B2CU_UNARY(acos) B2CU_UNARY(acosh) B2CU_UNARY(asin) B2CU_UNARY(asinh)
B2CU_UNARY(atan) B2CU_UNARY(atanh) B2CU_UNARY(cbrt) B2CU_UNARY(ceil)
B2CU_UNARY(cos) B2CU_UNARY(cosh) B2CU_UNARY(erf) B2CU_UNARY(erfc)
B2CU_UNARY(exp) B2CU_UNARY(exp2) B2CU_UNARY(expm1) B2CU_UNARY(fabs)
B2CU_UNARY(floor) B2CU_UNARY(lgamma) B2CU_UNARY(log) B2CU_UNARY(log10)
B2CU_UNARY(log1p) B2CU_UNARY(log2) B2CU_UNARY(logb) B2CU_UNARY(nearbyint)
B2CU_UNARY(rint) B2CU_UNARY(round) B2CU_UNARY(sin) B2CU_UNARY(sinh)
B2CU_UNARY(sqrt) B2CU_UNARY(tan) B2CU_UNARY(tanh) B2CU_UNARY(tgamma)
B2CU_UNARY(trunc)
B2CU_BINARY(atan2) B2CU_BINARY(copysign) B2CU_BINARY(fdim) B2CU_BINARY(fmax)
B2CU_BINARY(fmin) B2CU_BINARY(fmod) B2CU_BINARY(hypot) B2CU_BINARY(nextafter)
B2CU_BINARY(pow) B2CU_BINARY(remainder)
// clang-format on
#undef B2CU_TEST
#undef B2CU_UNARY
#undef B2CU_BINARY

                                    template <typename T>
                                    static typename b2cu_cpu::IfFloat<T>::Float fma(T x, T y, T z)
{
    return fmaf(x, y, z);
}

template <typename T> static auto abs(T x) -> decltype(+x)
{
    return x > 0 ? x : 0 - x;
}
#else
#include <math.h>
#include <stdlib.h>
#endif

// Newer C libraries declare some of these too, in just this way.
extern "C" {
double cospi(double x) noexcept;
float cospif(float x) noexcept;
double sinpi(double x) noexcept;
float sinpif(float x) noexcept;
double rsqrt(double x) noexcept;
float rsqrtf(float x) noexcept;
double rcbrt(double x) noexcept;
float rcbrtf(float x) noexcept;
double erfinv(double x) noexcept;
float erfinvf(float x) noexcept;
double erfcinv(double x) noexcept;
float erfcinvf(float x) noexcept;
double erfcx(double x) noexcept;
float erfcxf(float x) noexcept;
double normcdf(double x) noexcept;
float normcdff(float x) noexcept;
double normcdfinv(double x) noexcept;
float normcdfinvf(float x) noexcept;
double cyl_bessel_i0(double x) noexcept;
float cyl_bessel_i0f(float x) noexcept;
double cyl_bessel_i1(double x) noexcept;
float cyl_bessel_i1f(float x) noexcept;
double rhypot(double x, double y) noexcept;
float rhypotf(float x, float y) noexcept;
double norm3d(double x, double y, double z) noexcept;
float norm3df(float x, float y, float z) noexcept;
double rnorm3d(double x, double y, double z) noexcept;
float rnorm3df(float x, float y, float z) noexcept;
double norm4d(double x, double y, double z, double w) noexcept;
float norm4df(float x, float y, float z, float w) noexcept;
double rnorm4d(double x, double y, double z, double w) noexcept;
float rnorm4df(float x, float y, float z, float w) noexcept;
}

// The fast intrinsics are the exact functions here. They are macros because glibc declares most of these names.
#define __cosf cosf
#define __sinf sinf
#define __tanf tanf
#define __tanhf tanhf
#define __expf expf
#define __exp10f exp10f
#define __logf logf
#define __log2f log2f
#define __log10f log10f
#define __powf powf

#pragma GCC visibility push(hidden)

#define B2CU_ROUNDED(Result, name, parameters, value)                                                                  \
    Result name##_rn parameters;                                                                                       \
    Result name##_rz parameters;                                                                                       \
    Result name##_ru parameters;                                                                                       \
    Result name##_rd parameters;
#include "rounded.def"
#undef B2CU_ROUNDED

float __fdividef(float x, float y);
float fdividef(float x, float y);
float __frsqrt_rn(float x);
float __saturatef(float x);
double __int2double_rn(int x);
double __uint2double_rn(unsigned x);

int __float_as_int(float x);
unsigned __float_as_uint(float x);
float __int_as_float(int x);
float __uint_as_float(unsigned x);
long long __double_as_longlong(double x);
double __longlong_as_double(long long x);
int __double2hiint(double x);
int __double2loint(double x);
double __hiloint2double(int high, int low);

unsigned __brev(unsigned x);
unsigned long long __brevll(unsigned long long x);
unsigned __byte_perm(unsigned x, unsigned y, unsigned selector);
int __clz(int x);
int __clzll(long long x);
int __ffs(int x);
int __ffsll(long long x);
int __popc(unsigned x);
int __popcll(unsigned long long x);
int __hadd(int x, int y);
int __rhadd(int x, int y);
unsigned __uhadd(unsigned x, unsigned y);
unsigned __urhadd(unsigned x, unsigned y);
int __mul24(int x, int y);
unsigned __umul24(unsigned x, unsigned y);
int __mulhi(int x, int y);
unsigned __umulhi(unsigned x, unsigned y);
long long __mul64hi(long long x, long long y);
unsigned long long __umul64hi(unsigned long long x, unsigned long long y);
unsigned __sad(int x, int y, unsigned z);
unsigned __usad(unsigned x, unsigned y, unsigned z);

#pragma GCC visibility pop

// The operands meet as they do in a sum. As in fmin and fmax, a NaN loses.
template <typename A, typename B> static auto min(A a, B b) -> decltype(a + b)
{
    const decltype(a + b) x = a, y = b;
    return y < x || __builtin_isnan((double)x) ? y : x;
}

template <typename A, typename B> static auto max(A a, B b) -> decltype(a + b)
{
    const decltype(a + b) x = a, y = b;
    return y > x || __builtin_isnan((double)x) ? y : x;
}
