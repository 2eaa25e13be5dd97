/* Stands in for libm, and loads it at the first call. Few commands calculate, and loading it is a tenth of a short one.
 * Most of these are for SQLite. A function that is not listed here brings libm back at every start. */
#include "format/support/lazy.h"
#include "format/support/platform.h"
#include <gnu/lib-names.h>
#include <math.h>
#include <stdio.h>

#define CIRCULAR(F) F(acos) F(asin) F(atan) F(cos) F(sin) F(tan)
#define HYPERBOLIC(F) F(acosh) F(asinh) F(atanh) F(cosh) F(sinh) F(tanh)
#define OF_ONE_NUMBER(F) CIRCULAR(F) HYPERBOLIC(F) F(exp) F(log) F(round) F(sqrt) F(trunc)
#define OF_TWO_NUMBERS(F) F(atan2) F(fmax) F(fmod) F(pow)
#define MATH_FUNCTIONS(F) OF_ONE_NUMBER(F) OF_TWO_NUMBERS(F) F(sqrtf) F(fminf)
SW_LAZY_DECLARE(sw_math, MATH_FUNCTIONS)
SW_LAZY_DEFINE(sw_math, MATH_FUNCTIONS, LIBM_SO, (void))

static const sw_math *library(void)
{
    sw_error *err = NULL;
    const sw_math *loaded = sw_math_load(&err);
    if (!loaded) {
        fprintf(stderr, "swpm: %s\n", sw_error_text(err));
        sw_platform_exit(SW_FAILED);
    }
    return loaded;
}

#define FORWARD_ONE(function)                                                                                          \
    double function(double x)                                                                                          \
    {                                                                                                                  \
        return library()->function(x);                                                                                 \
    }
#define FORWARD_TWO(function)                                                                                          \
    double function(double x, double y)                                                                                \
    {                                                                                                                  \
        return library()->function(x, y);                                                                              \
    }
OF_ONE_NUMBER(FORWARD_ONE)
OF_TWO_NUMBERS(FORWARD_TWO)

float sqrtf(float x)
{
    return library()->sqrtf(x);
}

float fminf(float x, float y)
{
    return library()->fminf(x, y);
}
