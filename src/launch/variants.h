/* variants.h: what is worth assuming of a kernel's arguments, for the launcher to test. */
#ifndef B2CU_LAUNCH_VARIANTS_H
#define B2CU_LAUNCH_VARIANTS_H

#include "opt/facts.h"

enum { MAX_VARIANTS = 4, VECTOR_BYTES = 16 };

/* Each variant is a list of assumptions, one for each parameter. The text of the first also serves, without them,
 * for any arguments at all. The others are for the other orders in which a dot's operands may lie in memory. */
typedef struct Variants {
    const Assumption *assumptions[MAX_VARIANTS];
    int count;
    const Assumption *whole; /* the first, and more, so that masks cut no vector of a load; NULL if that does not pay */
} Variants;

/* `given` holds what the caller has promised; `is_open` marks the parameters of which more may be assumed. */
Variants choose_variants(const Survey *survey, const Assumption *given, const bool *is_open);

#endif
