/* passes.h: the passes that improve the block IR without knowing of threads. */
#ifndef B2CU_OPT_PASSES_H
#define B2CU_OPT_PASSES_H

#include "ir/builder.h"

void pass_simplify(Kernel *kernel);
void pass_remove_dead(Kernel *kernel);
void pass_advance(Kernel *kernel);
/* Has the kernel report each load, store and atomic before making it, and adds copies of those ops to `sites`. */
void pass_watch(Kernel *kernel, OpList *sites);

/* For pass_simplify: a simpler value equal to the op's only result, built before the op, or NULL. */
Value *fold_op(Builder *builder, const Op *op);

#endif
