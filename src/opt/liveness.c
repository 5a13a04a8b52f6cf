#include "opt/liveness.h"

#include "ir/carried.h"

static void need_value(Liveness *liveness, Value *value)
{
    if (!value || liveness->values[value->id])
        return;
    liveness->values[value->id] = true;
    PUSH(liveness->arena, liveness->pending, value);
}

static void need_op(Liveness *liveness, const Op *op)
{
    if (!op || liveness->ops[op->id])
        return;
    liveness->ops[op->id] = true;
    for (int i = 0; i < num_control_operands(op); i++)
        need_value(liveness, operand(op, i));
    for (int i = 0; i < 2 && op->regions[i]; i++)
        need_op(liveness, op->regions[i]->last);
    need_op(liveness, op->parent->parent);
}

static void need_definition(Liveness *liveness, const Value *value)
{
    const Op *op = value->op ? value->op : value->region->parent;
    need_op(liveness, op);
    for (int i = 0; op && i < carried_count(op); i++) {
        const Carried carried = carried_at(op, i);
        bool is_target = false;
        for (int target = 0; target < carried.num_targets; target++)
            is_target |= carried.targets[target] == value;
        for (int target = 0; is_target && target < carried.num_targets; target++)
            need_value(liveness, carried.targets[target]);
        for (int source = 0; is_target && source < carried.num_sources; source++)
            need_value(liveness, *carried.sources[source]);
    }
}

Liveness find_liveness(const Kernel *kernel, bool (*is_needed)(const Op *op))
{
    Arena *arena = kernel->arena;
    Liveness liveness = {
        arena, NEW_ARRAY(arena, bool, kernel->num_values), NEW_ARRAY(arena, bool, kernel->num_ops), {0}};
    const OpList ops = region_ops(arena, kernel->body);
    for (int i = 0; i < ops.count; i++)
        if (is_needed(ops.items[i]))
            need_op(&liveness, ops.items[i]);
    while (liveness.pending.count)
        need_definition(&liveness, liveness.pending.items[--liveness.pending.count]);
    return liveness;
}
