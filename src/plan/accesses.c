#include "plan/accesses.h"

#include "ir/view.h"
#include "plan/boxes.h"
#include "plan/prefetch.h"

enum { PRODUCER_UNROLL_BITS = 2 };

bool fills_with_zero(const Op *fetch)
{
    return !operand(fetch, ACCESS_VALUE) || is_zero_constant(operand(fetch, ACCESS_VALUE));
}

/* Such a tile's rows are short, so they often end within a cache line, and the next program wants the rest. */
static bool is_being_transposed(const Form *form, const Value *pointer)
{
    if (!has_bit(form->layouts->transposed_sizes, value_bits(pointer)))
        return false;
    int8_t run[MAX_INDEX_BITS];
    const int row_bits = contiguous_bits(&form->layouts->facts[pointer->id], pointer, run);
    return row_bits < value_bits(pointer) && scalar_info[pointer->type.scalar].bytes << row_bits >= 1 << LINE_BYTE_BITS;
}

/* nvcc splits a plain store in a loop over programs, as it merges the code of two stores, after a tile's reads, and
 * where it computes narrow elements in pairs. */
static bool may_be_split(const Form *form, const Op *store)
{
    int stores = 0;
    for (int i = 0; i < form->survey->ops.count && stores < 2; i++)
        stores += form->survey->ops.items[i]->kind == OP_STORE;
    const Value *value = operand(store, ACCESS_VALUE);
    const Layout *home = form->layouts->homes[value->id];
    const bool is_paired = form->techniques.is_tuned && type_bytes(value->type) < WORD_BYTES;
    return form->roles || stores > 1 || is_paired ||
           (home && !layout_same_threads(home, form->layouts->of_ops[store->id]));
}

static VectorWay vector_way(const Form *form, const Op *op)
{
    if (is_being_transposed(form, operand(op, ACCESS_POINTER)))
        return VECTOR_TRANSPOSING;
    return op->kind == OP_STORE && may_be_split(form, op) ? VECTOR_UNSPLIT : VECTOR_PLAIN;
}

bool needs_no_array(const Form *form, const Op *op, int count, uint32_t bits)
{
    for (int i = 0; i < count; i++) {
        const ValueSurvey *known = operand(op, i) ? surveyed(form->survey, operand(op, i)) : NULL;
        if (known && known->varies_with_data & bits)
            return false;
    }
    return true;
}

static bool is_only_factor(const Survey *survey, const Value *value)
{
    const OpList *users = &surveyed(survey, value)->users;
    for (int i = 0; i < users->count; i++) {
        const Op *user = users->items[i];
        const bool is_factor = user->kind == OP_DOT && operand(user, 2) != value;
        if (user->kind == OP_VIEW ? !is_only_factor(survey, result(user)) : !is_factor)
            return false;
    }
    return users->count > 0;
}

/* Inside a branch, nvcc widens or unpacks what a load brought, and so waits for it before the next load starts. */
static void plan_load(const Form *form, const Op *op, AccessForm *access)
{
    Value *other = operand(op, ACCESS_VALUE);
    const bool may_predicate = operand(op, ACCESS_MASK) && op->as.cache == CACHE_DEFAULT && form->techniques.is_tuned;
    access->predicates_elements = may_predicate && is_block(result(op));
    access->predicates_vectors = access->predicates_elements && access->vector_way == VECTOR_PLAIN &&
                                 !(other && surveyed(form->survey, other)->varying);
    access->fills_tile = !form->techniques.has_swizzled_operands && op->as.cache == CACHE_DEFAULT &&
                         form->layouts->homes[result(op)->id] && is_only_factor(form->survey, result(op));
    plan_prefetch(form, op, access);
}

/* A value that only has to change lanes is written a part at a time, so that the first stores leave early. */
static void plan_store(const Form *form, const Op *op, AccessForm *access)
{
    const Value *value = operand(op, ACCESS_VALUE);
    const Layout *home = form->layouts->homes[value->id], *layout = form->layouts->of_ops[op->id];
    const bool may_lie_in_tile =
        is_made_by(value, OP_FETCHED) || is_made_by(value, OP_HISTOGRAM) || is_made_by(value, OP_ATOMIC);
    const bool is_in_registers = home && !may_lie_in_tile && !is_made_by(value, OP_VIEW);
    const uint32_t bits = all_bits(value);
    access->is_in_parts = is_in_registers && surveyed(form->survey, value)->varying == bits &&
                          !layout_same_threads(home, layout) && layout_same_warps(home, layout, bits) &&
                          !layout_copies(layout, bits);
    access->has_narrow_parts = access->is_in_parts && access->check && access->check->access &&
                               needs_no_array(form, op, ACCESS_MASK + 1, bits);
}

static void plan_fetch(const Form *form, const Op *op, AccessForm *access)
{
    Arena *arena = form->survey->kernel->arena;
    const Layouts *layouts = fetching_layouts(form);
    const Layout *layout = layouts->of_ops[op->id];
    const Value *pointer = operand(op, ACCESS_POINTER);
    const BitList order = memory_order(layouts, pointer);
    const Arrangement tile = arrange_operand(result(op), &order, form->target->matrix->reads_shared_memory);
    form->tiles[result(op)->id] = arena_copy(arena, &tile, sizeof tile);

    /* Addresses may be consecutive across axes, in an order that the tile does not keep. */
    const BitList vector = access_vector(layouts, access->facts, op, layout);
    while (access->vector.count < vector.count &&
           tile.position[vector.bits[access->vector.count]] == access->vector.count)
        list_add(&access->vector, vector.bits[access->vector.count]);

    const uint32_t stepped = list_set(&layout->registers) & ~list_set(&access->vector);
    access->may_roll = needs_no_array(form, op, op->operands.count, stepped);
    access->may_roll_vector = needs_no_array(form, op, op->operands.count, list_set(&access->vector));
    /* A producer has few registers, so it steps through evenly spaced rows instead of keeping an address for each. */
    const bool is_even = !(stepped & ~surveyed(form->survey, pointer)->affine);
    access->unrolled_bits = count_ones(stepped);
    if (form->roles && access->may_roll && is_even)
        access->unrolled_bits = minimum(access->unrolled_bits, PRODUCER_UNROLL_BITS);
    access->box = form->roles && has_vector_form(form->survey, op) ? find_box(form, op, &tile) : NULL;
    const int aligned_bits = alignment_apart_from(&access->facts[pointer->id], list_set(&access->vector));
    access->is_often_unaligned = form->techniques.is_tuned && !surveyed(form->survey, pointer)->is_data &&
                                 1 << aligned_bits < type_bytes(result(op)->type) << access->vector.count;
}

void plan_accesses(Form *form)
{
    const OpList *ops = &form->survey->ops;
    for (int i = 0; i < ops->count; i++) {
        const Op *op = ops->items[i];
        AccessForm *access = form->accesses[op->id];
        if (!access)
            continue;
        access->vector_way = vector_way(form, op);
        if (op->kind == OP_FETCH)
            plan_fetch(form, op, access);
        else if (op->kind == OP_LOAD)
            plan_load(form, op, access);
        else
            plan_store(form, op, access);
    }
    for (int i = 0; i < ops->count; i++)
        if (ops->items[i]->kind == OP_FETCHED)
            form->tiles[result(ops->items[i])->id] = form->tiles[result(ops->items[i]->as.fetch)->id];
}
