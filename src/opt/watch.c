/* watch.c: lets a checker see every access to global memory, as the source wrote it. */

#include "opt/passes.h"

void pass_watch(Kernel *kernel, OpList *sites)
{
    const OpList ops = region_ops(kernel->arena, kernel->body);
    /* Later passes rewrite ops in place, and advice should speak of what the source wrote. */
    const OpList originals = region_ops(kernel->arena, kernel_clone(kernel)->body);
    for (int i = 0; i < ops.count; i++) {
        Op *access = ops.items[i];
        if (!op_has(access, READS_MEMORY | WRITES_MEMORY))
            continue;
        Builder builder = builder_before(kernel, access);
        build_op(&builder, OP_WATCH, access->operands.items, operand(access, ACCESS_MASK) ? 2 : 1)->as.site =
            sites->count;
        /* No thread may make the access before all of it has been seen. */
        build_op(&builder, OP_BARRIER, NULL, 0);
        PUSH(kernel->arena, *sites, originals.items[i]);
    }
}
