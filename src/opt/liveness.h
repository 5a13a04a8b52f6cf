/* liveness.h: the ops and values on which some chosen ops depend. */
#ifndef B2CU_OPT_LIVENESS_H
#define B2CU_OPT_LIVENESS_H

#include "ir/ir.h"

typedef struct Liveness {
    Arena *arena;
    bool *values, *ops; /* by id */
    ValueList pending;
} Liveness;

Liveness find_liveness(const Kernel *kernel, bool (*is_needed)(const Op *op));

#endif
