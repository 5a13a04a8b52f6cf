/* trip_step.h: how far a loop moves a value from one trip to the next. */
#ifndef B2CU_OPT_TRIP_STEP_H
#define B2CU_OPT_TRIP_STEP_H

#include "ir/ir.h"

/* What each trip of a FOR adds to every element of an address; for a pointer, in elements. 0 if that is not a known
 * positive constant. */
int64_t trip_step(const Op *loop, Value *value);

#endif
