/* reals.h: `%` and `//` of floats, as Python and NumPy have them. */
#ifndef B2CU_BASE_REALS_H
#define B2CU_BASE_REALS_H

#include <math.h>

/* It has the divisor's sign. */
static inline double floored_remainder(double left, double right)
{
    const double rest = fmod(left, right);
    return rest != 0 && (rest < 0) != (right < 0) ? rest + right : rest;
}

/* The plain quotient may round up to a whole number, as 1 / 0.1 does. The remainder is exact. */
static inline double floored_quotient(double left, double right)
{
    const double rest = fmod(left, right);
    return right == 0 ? left / right : round((left - rest) / right) - (rest != 0 && (rest < 0) != (right < 0));
}

#endif
