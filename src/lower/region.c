#include "lower/region.h"

#include "lower/access.h"
#include "lower/ampere/copy_ring.h"
#include "lower/assembly.h"
#include "lower/atomic.h"
#include "lower/control.h"
#include "lower/debug.h"
#include "lower/dot.h"
#include "lower/element.h"
#include "lower/fetch.h"
#include "lower/hopper/boxes.h"
#include "lower/lookup.h"
#include "lower/reduce.h"
#include "lower/scan.h"
#include "lower/store.h"
#include "lower/write.h"

void quote_statement(Lowering *lowering, const Op *op)
{
    const Span statement = op->statement;
    const bool is_new =
        statement.source != lowering->last_quoted.source || statement.begin != lowering->last_quoted.begin;
    if (!statement.source || !is_new || lowering->in_combiner || op->kind == OP_CONSTANT)
        return;
    lowering->last_quoted = statement;
    write_statement(lowering, (Statement){.kind = STATEMENT_SOURCE, .source = statement});
}

Body *open_site(Lowering *lowering, const ValueList *values)
{
    Body *site = write_group(lowering);
    for (int i = 0; i < values->count; i++)
        lowered(lowering, values->items[i])->site = site;
    return site;
}

void write_return(Lowering *lowering)
{
    write_statement(lowering, (Statement){.kind = lowering->form->roles ? STATEMENT_CONTINUE : STATEMENT_RETURN});
}

static void lower_op(Lowering *lowering, const Op *op)
{
    static void (*const lowerers[NUM_OP_KINDS])(Lowering *, const Op *) = {
        [OP_LOAD] = lower_load,         [OP_STORE] = lower_store,         [OP_ATOMIC] = lower_atomic,
        [OP_REDUCE] = lower_reduce,     [OP_SCAN] = lower_scan,           [OP_DOT] = lower_dot,
        [OP_GATHER] = lower_gather,     [OP_HISTOGRAM] = lower_histogram, [OP_PRINT] = lower_print,
        [OP_ASSEMBLY] = lower_assembly, [OP_ASSERT] = lower_assert,       [OP_WATCH] = lower_watch,
    };
    if (lowerers[op->kind])
        lowerers[op->kind](lowering, op);
    else if (op->kind == OP_BARRIER)
        write_statement(lowering, (Statement){.kind = STATEMENT_BARRIER});
    else if (op->kind == OP_IN_COMMON)
        lower_in_common(lowering, op);
    else if (op->kind == OP_RETURN)
        write_return(lowering);
    else if (op->kind == OP_FETCH && lowering->form->roles)
        lower_producer_fetch(lowering, op);
    else if (op->kind == OP_FETCH && lowering->product)
        fetch_for_product(lowering, op);
    else if (op->kind == OP_FETCH)
        lower_fetch(lowering, op);
    else if (lowering->form->reductions[op->id].unscaled)
        lower_scaling(lowering, op);
    else if (op->kind != OP_FETCHED)
        plan_value(lowering, result(op));
}

/* A load moves to other threads only where it is first used, so that the loads between are under way by then. */
static void mark_first_uses(Lowering *lowering, const Op *op)
{
    for (int i = 0; i < op->operands.count; i++) {
        const Value *value = operand(op, i);
        const bool is_loaded = value && (is_made_by(value, OP_LOAD) || is_made_by(value, OP_FETCHED));
        if (is_loaded && value->op->parent == op->parent && !lowered(lowering, value)->first_use)
            lowered(lowering, value)->first_use = write_group(lowering);
    }
}

void lower_region(Lowering *lowering, const Region *region)
{
    lower_ops(lowering, region->first, NULL);
}

void lower_ops(Lowering *lowering, const Op *first, const Op *end)
{
    Body *body = lowering->body;
    for (const Op *op = first; op != end && !(op_has(op, TERMINATOR) && op->parent->parent); op = op->next) {
        if (lowering->live && !lowering->live->ops[op->id])
            continue;
        finish_reductions(lowering, op);
        mark_first_uses(lowering, op);
        if (op->regions[0] && !op_has(op, PURE)) {
            lower_control(lowering, op);
            continue;
        }
        quote_statement(lowering, op);
        lowering->body = open_site(lowering, &op->results);
        lower_op(lowering, op);
        lowering->body = body;
    }
    finish_reductions(lowering, NULL);
}

void declare_thread(Lowering *lowering, bool starts_at_zero)
{
    const int bits = lowering->layouts->num_thread_bits;
    const bool states_range = starts_at_zero && lowering->form->bounds_thread;
    Expression *own = make_literal(lowering->arena, "threadIdx.x");
    if (states_range || !starts_at_zero)
        own = make_binary(lowering->arena, own, "%", number(lowering, 1 << bits));
    Variable *thread = lowering->out->thread = declare(lowering, C_INT, "t|thread", 0, own);
    annotate(states_range ? lowering->body->last : NULL, "the % changes nothing, but tells nvcc the range");
    thread->range_bits = bits;
    thread->is_pinned = true;
}

Variable *declare_group_number(Lowering *lowering, const char *name, int thread_bits)
{
    Arena *arena = lowering->arena;
    Expression *own = make_binary(arena, use(lowering, lowering->out->thread), "/", number(lowering, 1 << thread_bits));
    Variable *group =
        declare(lowering, C_INT, name, 0, CALL_HELPER(arena, HELPER_SHUFFLE, "_int", own, number(lowering, 0)));
    group->range_bits = lowering->layouts->num_thread_bits - thread_bits;
    group->is_pinned = true;
    return group;
}

void declare_warpgroup(Lowering *lowering)
{
    lowering->out->warpgroup = declare_group_number(lowering, "warpgroup", WARPGROUP_BITS);
}
