/* lookup.h: gathers and histograms, which index a tile at run time. */
#ifndef B2CU_LOWER_LOOKUP_H
#define B2CU_LOWER_LOOKUP_H

#include "lower/lowering.h"

void lower_gather(Lowering *lowering, const Op *op);
Storage *gather_into(Lowering *lowering, const Op *op, const Layout *layout);
/* Copies to shared memory, once for all trips, what the loop gathers from and does not change. The copies serve until
 * they are forgotten, after the loop. */
ValueList write_tables(Lowering *lowering, const Op *loop);
void forget_tables(const Lowering *lowering, const ValueList *tables);
void lower_histogram(Lowering *lowering, const Op *op);

#endif
