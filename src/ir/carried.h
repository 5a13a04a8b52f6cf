/* carried.h: one view of the values that flow through FOR, WHILE, IF and PIPELINE, so that passes need no cases. */
#ifndef B2CU_IR_CARRIED_H
#define B2CU_IR_CARRIED_H

#include "ir/ir.h"

/* One variable of a loop or branch. Every source flows to every target. A loop's initial value is its first source. */
typedef struct Carried {
    Value **sources[2];
    Value *targets[3]; /* region arguments, then the result if there is one */
    int num_sources, num_targets;
} Carried;

/* Zero for other ops. */
int carried_count(const Op *op);
Carried carried_at(const Op *op, int index);
void carried_remove(Op *op, int index);
/* The operands before the initial values: all of them, for an op that carries nothing. */
int num_control_operands(const Op *op);
/* Whether a yield's operands are the sources of carried values, rather than a condition or a combiner's results. */
bool yields_carried(const Op *yield);

#endif
