/* variance.h: what differs from one program to the next. */
#ifndef B2CU_PLAN_VARIANCE_H
#define B2CU_PLAN_VARIANCE_H

#include "ir/ir.h"

typedef struct ProgramVariance {
    bool *values; /* by id */
    bool *ops;    /* likewise. An access counts if only some programs make it, and a branch if they may part ways */
    /* The first op that programs cannot run in step, such as a loop whose trips may differ; or NULL. */
    const Op *obstacle;
} ProgramVariance;

ProgramVariance find_variance(const Kernel *kernel);

#endif
