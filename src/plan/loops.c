#include "plan/loops.h"

#include "ir/view.h"
#include "plan/accesses.h"
#include "plan/pipeline.h"
#include "plan/warps.h"

enum { LARGE_TOTAL_BITS = 7 };

/* A few rounds of arithmetic, as in a hash. nvcc leaves them rolled, and so cannot drop the first and last rounds' idle
 * work. */
static bool is_worth_unrolling(const Form *form, const Op *loop)
{
    enum { MAX_TRIPS = 16, MAX_OPS = 32 };
    int64_t trips = 0;
    int ops = 0;
    FOR_EACH_OP (op, loop->regions[0])
        if (++ops > MAX_OPS || !(op_is_formula(op) || op->kind == OP_YIELD))
            return false;
    return form->techniques.is_tuned && has_constant_trips(loop, &trips) && trips > 0 && trips <= MAX_TRIPS;
}

/* A loop that only adds up small loads has too few in flight. Returns how many trips to overlap, or 0. */
static int overlapped_trips(const Form *form, const Op *loop)
{
    enum { BYTES_IN_FLIGHT = 160, MAX_ELEMENTS = 64, MIN_TRIPS = 4, MAX_TRIPS = 8 };
    if (!only_gathers(loop))
        return 0;
    int bytes = 0, elements = 0;
    bool is_masked = false;
    FOR_EACH_OP (op, loop->regions[0]) {
        if (op->results.count)
            elements = maximum(elements, 1 << value_bits(result(op)) >> form->layouts->num_thread_bits);
        if (op->kind != OP_LOAD)
            continue;
        bytes += type_bytes(result(op)->type) << maximum(value_bits(result(op)) - form->layouts->num_thread_bits, 0);
        is_masked |= access_form(form, op)->predicates_elements;
    }
    /* nvcc unrolls by itself where no load has a predicate. */
    int trips = is_masked ? MAX_TRIPS : 0;
    /* Small loads may feed much arithmetic, whose copies would outgrow the instruction cache. */
    while (trips * bytes > BYTES_IN_FLIGHT || trips * elements > MAX_ELEMENTS)
        trips /= 2;
    return trips >= MIN_TRIPS ? trips : 0;
}

static bool may_count_past_limit(const Form *form, const Op *loop)
{
    /* A quotient by a constant, such as cdiv(K, BLOCK), leaves room for a few more steps of 1. */
    const Value *stop = operand(loop, LOOP_STOP);
    int64_t step = 0, divisor = 0;
    const bool is_quotient = is_made_by(stop, OP_DIVIDE) && is_integer_constant(operand(stop->op, 1), &divisor);
    const bool is_small = surveyed(form->survey, stop)->magnitude < 31 || (is_quotient && divisor > 1);
    return !is_small || !is_integer_constant(operand(loop, LOOP_STEP), &step) || step < 0 || step > UINT16_MAX;
}

static bool is_own_tile(const Form *form, const Op *dot, int index)
{
    const Value *value = operand(dot, index);
    while (has_one_user(form->survey, value) && is_made_by(value, OP_VIEW))
        value = operand(value->op, 0);
    return has_one_user(form->survey, value) && is_made_by(value, OP_FETCHED) && value->op->parent == dot->parent;
}

/* The dot of a loop that does nothing but add up products of its tiles; else NULL. Such a loop's fetching region may
 * run past the end, since it reads nothing but the tiles. */
static const Op *sole_product(const Form *form, const Op *loop)
{
    const Op *dot = NULL;
    int tiles = 0;
    for (int i = 0; i < 2; i++) {
        FOR_EACH_OP (op, loop->regions[i]) {
            const bool is_simple = op_is_formula(op) || op_has(op, TERMINATOR) || op->kind == OP_FETCHED ||
                                   (op->kind == OP_FETCH && fills_with_zero(op));
            if (op->kind == OP_DOT ? dot != NULL : !is_simple)
                return NULL;
            dot = op->kind == OP_DOT ? op : dot;
            tiles += op->kind == OP_FETCH;
        }
    }
    if (!dot || tiles != 2 || !is_own_tile(form, dot, 0) || !is_own_tile(form, dot, 1))
        return NULL;
    const DotForm *plan = form->dots[dot->id];
    const Value *total = operand(dot, 2);
    const bool has_slices = plan->unit->kind == MATRIX_MMA && plan->sides[0].k_bits.count > 0;
    const bool only_accumulates = is_only_updated(form->survey, total, dot) &&
                                  layout_equal(natural_layout(form->layouts, total), form->layouts->of_ops[dot->id]);
    return has_slices && only_accumulates ? dot : NULL;
}

/* Who reads a fetched tile. */
enum { READ_BY_THREADS = 1, READ_BY_UNIT = 2 };

static unsigned find_readers(const Form *form, const Value *value)
{
    const OpList *users = &surveyed(form->survey, value)->users;
    unsigned readers = 0;
    for (int i = 0; i < users->count; i++) {
        const Op *user = users->items[i];
        if (user->kind == OP_VIEW) {
            readers |= find_readers(form, result(user));
            continue;
        }
        for (int j = 0; j < user->operands.count; j++) {
            const bool is_described =
                user->kind == OP_DOT && j < 2 && form->dots[user->id]->sides[j].source == FROM_DESCRIPTOR;
            if (operand(user, j) == value)
                readers |= is_described ? READ_BY_UNIT : READ_BY_THREADS;
        }
    }
    return readers;
}

static bool others_have_boxes(const Form *form, const Op *loop)
{
    for (int i = 0; i < form->survey->ops.count; i++) {
        const Op *op = form->survey->ops.items[i];
        if (op->kind == OP_FETCH && op->parent != loop->regions[1] && access_form(form, op)->box)
            return true;
    }
    return false;
}

static void plan_fences(const Form *form, const Op *loop, LoopForm *plan)
{
    FOR_EACH_OP (op, loop->regions[0]) {
        if (op->kind != OP_FETCHED)
            continue;
        const unsigned readers = find_readers(form, result(op));
        const Box *box = access_form(form, op->as.fetch)->box;
        plan->has_async_readers |= (readers & READ_BY_UNIT) != 0;
        /* Another loop's TMA may be the next to write these bytes. */
        plan->fences_reads |= (readers & READ_BY_THREADS) && (box || others_have_boxes(form, loop));
        plan->reads_copies |= (readers & READ_BY_THREADS) && !box;
        plan->fences_copies |= (readers & READ_BY_UNIT) && !(box && box->is_nearly_sure);
    }
}

/* Small operands need no tile's alignment, so they are packed together. */
static void place_fetches(const Form *form, const Op *loop, LoopForm *plan, bool are_small)
{
    FOR_EACH_OP (op, loop->regions[1]) {
        if (op->kind != OP_FETCH || is_small_operand(form->survey, result(op)) != are_small)
            continue;
        const int bytes = value_bytes(result(op));
        form->accesses[op->id]->stage_offset = plan->stage_bytes;
        plan->stage_bytes += maximum(bytes, are_small ? VECTOR_BYTES : TILE_ALIGNMENT);
    }
}

static void plan_ring(const Form *form, const Op *loop, LoopForm *plan)
{
    place_fetches(form, loop, plan, false);
    place_fetches(form, loop, plan, true);
    plan->stage_bytes = (plan->stage_bytes + TILE_ALIGNMENT - 1) / TILE_ALIGNMENT * TILE_ALIGNMENT;
    plan_fences(form, loop, plan);
    if (form->roles)
        return;
    const int stages = loop->as.loop.num_stages;
    plan->is_elastic = stages > MIN_STAGES && stages * plan->stage_bytes > DEFAULT_SHARED_BYTES;
    plan->product = form->techniques.is_tuned ? sole_product(form, loop) : NULL;
    /* A second set costs registers, which smaller tiles need for running more blocks at once. */
    plan->has_two_sets = plan->product && form->layouts->of_ops[plan->product->id]->registers.count >= LARGE_TOTAL_BITS;
    plan->guards_count = plan->product && may_count_past_limit(form, loop);
}

void plan_loops(Form *form)
{
    const Survey *survey = form->survey;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (!is_counted_loop(op))
            continue;
        LoopForm *plan = form->loops[op->id] = NEW(survey->kernel->arena, LoopForm);
        if (op->kind == OP_PIPELINE) {
            plan_ring(form, op, plan);
            continue;
        }
        plan->unroll_count = overlapped_trips(form, op);
        plan->asks_to_unroll = plan->unroll_count || is_worth_unrolling(form, op);
    }
}
