/* dots.h: which matrix unit runs each dot, and where its operands lie. */
#ifndef B2CU_PLAN_DOTS_H
#define B2CU_PLAN_DOTS_H

#include "plan/form.h"

/* What a thread needs beside the sums of its multiplies, at the least. */
enum { REGISTERS_BESIDE_SUMS = 32 };

/* After the accesses, which arrange the fetched tiles. */
void plan_dots(Form *form);
/* Why the first dot is not on the target's own unit. */
Refusal first_dot_refusal(const Form *form);
/* ptxas refuses a wgmma whose sums do not fit in the registers that a thread has at launch. */
bool instructions_fit(const Form *form, int registers);

/* Which bit of the tile's offset an index bit of the side sets, or -1. */
int tile_position(const DotSide *side, int bit);
/* Whether `count` index bits from `first` on set consecutive bits of the offset, from `position` on. */
bool lies_at(const DotSide *side, int first, int count, int position);

#endif
