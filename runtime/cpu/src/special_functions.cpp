// special_functions.cpp: the functions of CUDA's math library that the C library lacks.
// They are computed in long double by the plainest method that converges, and rounded once.
#include "../include/cuda_runtime.h"

namespace
{
using Real = long double;
constexpr Real PI = 3.14159265358979323846264338327950288L;
constexpr int NEWTON_STEPS = 8; // each doubles the correct digits

Real sine_of_half_turns(Real x)
{
    const Real whole = rintl(x);
    if (x == whole && isfinite(x))
        return copysignl(0, x);
    const Real sine = sinl(PI * (x - whole));
    return fmodl(whole, 2) == 0 ? sine : -sine;
}

Real cosine_of_half_turns(Real x)
{
    return sine_of_half_turns(0.5L - fabsl(remainderl(x, 2)));
}

// exp(x^2) erfc(x). For large x, where those overflow and underflow, it has an asymptotic series.
Real scaled_erfc(Real x)
{
    if (x < 20)
        return expl(x * x) * erfcl(x);
    Real sum = 0, term = 1;
    for (int k = 1; k < 32; k += 2) {
        sum += term;
        term *= -k / (2 * x * x);
    }
    return sum / (x * sqrtl(PI));
}

// For |y| <= 1/2.
Real inverse_erf_near_zero(Real y)
{
    Real x = y;
    for (int step = 0; step < NEWTON_STEPS && y != 0; step++)
        x -= (erfl(x) - y) * expl(x * x) * sqrtl(PI) / 2;
    return x;
}

// For y <= 1/2. Newton's method runs on log erfc, which is concave, and so converges from any start.
Real inverse_erfc_in_tail(Real y)
{
    if (y == 0)
        return HUGE_VALL;
    Real x = sqrtl(-logl(y));
    for (int step = 0; step < NEWTON_STEPS; step++) {
        const Real scaled = scaled_erfc(x);
        x += (logl(scaled) - x * x - logl(y)) * scaled * sqrtl(PI) / 2;
    }
    return x;
}

Real inverse_erf(Real y)
{
    return fabsl(y) <= 0.5L ? inverse_erf_near_zero(y) : copysignl(inverse_erfc_in_tail(1 - fabsl(y)), y);
}

Real inverse_erfc(Real y)
{
    return y <= 0.5L ? inverse_erfc_in_tail(y) : inverse_erf(1 - y);
}

// The modified Bessel function of order 0 or 1, by its power series, whose terms all have one sign.
Real bessel_i(int order, Real x)
{
    Real term = order == 0 ? 1 : x / 2, sum = term;
    for (int k = 1; k == 1 || (fabsl(term) > fabsl(sum) * 0x1p-70L && isfinite(sum)); k++) {
        term *= x * x / (4.0L * k * (k + order));
        sum += term;
    }
    return sum;
}

Real length(Real x, Real y, Real z, Real w)
{
    return hypotl(hypotl(x, y), hypotl(z, w));
}
} // namespace

// The double and the float function. Their parameters have the type T.
#define DEFINE_FOR(Type, name, parameters, value)                                                                      \
    namespace for_##Type                                                                                               \
    {                                                                                                                  \
        using T = Type;                                                                                                \
        extern "C" T name parameters noexcept                                                                          \
        {                                                                                                              \
            return static_cast<T>(value);                                                                              \
        }                                                                                                              \
    }
#define DEFINE(name, parameters, value)                                                                                \
    DEFINE_FOR(double, name, parameters, value) DEFINE_FOR(float, name##f, parameters, value)

DEFINE(sinpi, (T x), sine_of_half_turns(x))
DEFINE(cospi, (T x), cosine_of_half_turns(x))
DEFINE(rsqrt, (T x), 1 / sqrtl(x))
DEFINE(rcbrt, (T x), 1 / cbrtl(x))
DEFINE(erfinv, (T x), inverse_erf(x))
DEFINE(erfcinv, (T x), inverse_erfc(x))
DEFINE(erfcx, (T x), scaled_erfc(x))
DEFINE(normcdf, (T x), erfcl(-x / sqrtl(2)) / 2)
DEFINE(normcdfinv, (T x), 0 - sqrtl(2) * inverse_erfc(2.0L * x))
DEFINE(cyl_bessel_i0, (T x), bessel_i(0, x))
DEFINE(cyl_bessel_i1, (T x), bessel_i(1, x))
DEFINE(rhypot, (T x, T y), 1 / hypotl(x, y))
DEFINE(norm3d, (T x, T y, T z), length(x, y, z, 0))
DEFINE(rnorm3d, (T x, T y, T z), 1 / length(x, y, z, 0))
DEFINE(norm4d, (T x, T y, T z, T w), length(x, y, z, w))
DEFINE(rnorm4d, (T x, T y, T z, T w), 1 / length(x, y, z, w))
