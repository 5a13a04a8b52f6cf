/* distinct.h: a dot's operand is often made from a load whose elements share addresses, as packed weights and their
 * scales do. Such a load becomes a smaller one of the distinct elements, and a view that repeats them.
 */
#ifndef B2CU_PLAN_DISTINCT_H
#define B2CU_PLAN_DISTINCT_H

#include "opt/facts.h"

/* The kernel itself if it has no such load; else a copy. */
const Kernel *load_distinct_elements(const Kernel *kernel, const Assumption *promised);

#endif
