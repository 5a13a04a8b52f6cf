/* dead.c: remove the ops and carried values on which no effect depends. */
#include "ir/carried.h"
#include "opt/liveness.h"
#include "opt/passes.h"

void pass_remove_dead(Kernel *kernel)
{
    const Liveness liveness = find_liveness(kernel, op_has_effect);
    const OpList ops = region_ops(kernel->arena, kernel->body);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.items[i];
        if (!liveness.ops[op->id]) {
            op_remove(op);
            continue;
        }
        for (int index = carried_count(op) - 1; index >= 0; index--)
            if (!liveness.values[carried_at(op, index).targets[0]->id])
                carried_remove(op, index);
    }
}
