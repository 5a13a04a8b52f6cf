/* family.h: the functions of one kernel, and the search that finds them among the candidates. */
#ifndef B2CU_PLAN_FAMILY_H
#define B2CU_PLAN_FAMILY_H

#include "plan/schedule.h"

/* A form that was asked for and not got. */
typedef struct Rejection {
    const char *what; /* "a producer on sm_90a" */
    Refusal refusal;
} Rejection;

/* The portable functions come first, and the first of them serves any arguments unless there is a fallback. Packed
 * ones follow, or else those of a target. */
typedef struct Family {
    FunctionList functions;
    VECTOR(Rejection) rejections;
    bool has_spare; /* the portable function is only for GPUs that --arch does not name */
    /* With --level there is one function, which serves only the arguments that it assumes. */
    Level asked_level;
    const char *idle_reason; /* why that level adds nothing, so that the function is of a lower one; or NULL */
} Family;

/* Reports an error, and does not return, if nothing fits any GPU. */
Family plan_family(const Planner *planner, const Kernel *kernel);

#endif
