#include "plan/kept_operands.h"

#include "ir/carried.h"
#include "ir/view.h"

static bool reads_registers(const Form *form, const Op *op)
{
    const DotForm *dot = form->dots[op->id];
    return dot && dot->unit->reads_shared_memory && dot->sides[0].source != FROM_DESCRIPTOR;
}

static bool has_rival(const Form *form, const OpList *ops, const Op *dot)
{
    for (int i = 0; i < ops->count; i++)
        if (ops->items[i] != dot && reads_registers(form, ops->items[i]))
            return true;
    return false;
}

static bool is_constant_block(Value *value)
{
    return is_made_by(without_views(value), OP_CONSTANT);
}

static bool renews_results(const Op *op, const bool *is_renewed)
{
    if (op_has(op, READS_MEMORY) || op->kind == OP_FETCHED || op->kind == OP_DOT || is_loop(op))
        return true;
    if (op->kind == OP_IF)
        return false;
    /* nvcc may know which arm an element takes. ptxas writes a constant anew wherever it is needed. */
    const int first = op->kind == OP_SELECT;
    bool any = false, all = true;
    for (int i = first; i < op->operands.count; i++) {
        Value *source = operand(op, i);
        any |= source && is_renewed[source->id];
        all &= !source || is_renewed[source->id] || is_constant_block(source);
    }
    return any && (all || op->kind != OP_SELECT);
}

static void mark_values(const ValueList *values, bool mark, bool *is_renewed)
{
    for (int i = 0; i < values->count; i++)
        is_renewed[values->items[i]->id] = mark;
}

static void mark_ops(const OpList *ops, bool *is_renewed)
{
    for (int i = 0; i < ops->count; i++) {
        const Op *op = ops->items[i];
        mark_values(&op->results, renews_results(op, is_renewed), is_renewed);
        for (int side = 0; is_loop(op) && side < COUNT_OF(op->regions) && op->regions[side]; side++)
            mark_values(&op->regions[side]->arguments, true, is_renewed);
    }
}

/* Whether no compiler can carry any element of the value from one run of the body to the next. */
static bool is_renewed_in(const Kernel *kernel, const Region *body, const OpList *ops, const Value *value)
{
    bool *is_renewed = NEW_ARRAY(kernel->arena, bool, kernel->num_values);
    const Op *loop = body->parent;
    if (loop && is_counted_loop(loop))
        is_renewed[body->arguments.items[0]->id] = true;
    mark_ops(ops, is_renewed);
    for (int i = 0; loop && i < carried_count(loop); i++) {
        const Carried carried = carried_at(loop, i);
        for (int j = 0; j < carried.num_targets; j++)
            is_renewed[carried.targets[j]->id] = is_renewed[(*carried.sources[carried.num_sources - 1])->id];
    }
    mark_ops(ops, is_renewed);
    return is_renewed[value->id];
}

static bool is_at_risk_in(const Form *form, const Region *body, const Op *dot)
{
    const Kernel *kernel = form->survey->kernel;
    const OpList ops = region_ops(kernel->arena, body);
    const Op *loop = body->parent;
    /* The condition of a `while` is part of the same loop. */
    const bool has_two_parts = loop && loop->kind == OP_WHILE;
    const OpList other =
        has_two_parts ? region_ops(kernel->arena, loop->regions[body == loop->regions[0]]) : (OpList){0};
    return (has_rival(form, &ops, dot) || has_rival(form, &other, dot)) &&
           !is_renewed_in(kernel, body, &ops, operand(dot, 0));
}

bool may_lose_left_operand(const Form *form, const Op *dot)
{
    if (!reads_registers(form, dot) || form->dots[dot->id]->sides[0].source != FROM_REGISTERS)
        return false;
    /* With a producer, the kernel's body may itself be in a loop over programs. */
    for (const Region *body = dot->parent; body; body = body->parent ? body->parent->parent : NULL)
        if ((body->parent ? is_loop(body->parent) : form->roles != NULL) && is_at_risk_in(form, body, dot))
            return true;
    return false;
}
