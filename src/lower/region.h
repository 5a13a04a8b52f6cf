/* region.h: walks the ops in order. */
#ifndef B2CU_LOWER_REGION_H
#define B2CU_LOWER_REGION_H

#include "lower/lowering.h"

/* All but the terminator. The region's arguments must have their storage. */
void lower_region(Lowering *lowering, const Region *region);
/* From `first` up to `end`, which may be NULL, or to the terminator. */
void lower_ops(Lowering *lowering, const Op *first, const Op *end);
/* The number of a thread among those that run this code; `starts_at_zero` if they are the first of their CUDA block. */
void declare_thread(Lowering *lowering, bool starts_at_zero);
/* The number of the thread's warp or warpgroup. Coming from a shuffle, it is known to be the same in a whole warp, as
 * what goes into wgmma and TMA must be. */
Variable *declare_group_number(Lowering *lowering, const char *name, int thread_bits);
void declare_warpgroup(Lowering *lowering);
void write_return(Lowering *lowering);
void quote_statement(Lowering *lowering, const Op *op);
/* Makes this the place where what is later wanted of the values is computed. */
Body *open_site(Lowering *lowering, const ValueList *values);

#endif
