/* reduce.c: reductions of any rank. The axis's bits in registers take a loop, those in lanes take shuffles, and
 * those in warps take shared memory. Every thread that held part of a row ends with its result.
 */
#include "lower/reduce.h"

#include "lower/arithmetic.h"
#include "lower/combine.h"
#include "lower/element.h"
#include "lower/point.h"
#include "lower/region.h"
#include "lower/storage.h"
#include "lower/write.h"

typedef struct Reducer {
    Lowering *lowering;
    const Op *op;
    uint32_t axis;
    Layout layout; /* the operands', with only the registers that remain */
    Variable **totals;
    BitList warps;
    Tile **tiles;          /* of each warp's totals */
    const Op *end_of_wait; /* the warps meet before this op, so that loads overlap the wait and reductions share it */
} Reducer;

static Expression **operand_elements(Lowering *lowering, const Op *op, const Point *point)
{
    Value *unscaled = lowering->form->reductions[op->id].unscaled;
    Expression **elements = NEW_ARRAY(lowering->arena, Expression *, op->operands.count);
    for (int i = 0; i < op->operands.count; i++)
        elements[i] = element(lowering, unscaled ? unscaled : operand(op, i), point);
    return elements;
}

static void reduce_registers(Reducer *reducer, const BitList *along)
{
    Lowering *lowering = reducer->lowering;
    const Op *op = reducer->op, *simple = simple_combiner(op);
    const BitList *kept = &reducer->layout.registers;
    const Layout result_layout = layout_without_axis(&reducer->layout, operand(op, 0)->type.shape, op->as.fold.axis);
    const bool from_zero = simple && simple->kind == OP_ADD && along->count;
    const bool starts_declared = from_zero || !kept->count;
    Point point = thread_point(lowering, &reducer->layout);
    Expression **first = starts_declared && !from_zero ? operand_elements(lowering, op, &point) : NULL;
    for (int i = 0; i < op->results.count; i++) {
        Value *total = op->results.items[i];
        Expression *initial = from_zero ? zero_of(lowering, total) : first ? first[i] : NULL;
        reducer->totals[i] = declare_storage(lowering, total, &result_layout, initial)->variable;
    }
    iterate(lowering, &point, kept, GROUP_COUNTER);
    Expression **totals = fold_places(lowering, op, reducer->totals, &point, kept);
    if (!starts_declared)
        assign_all(lowering, op, totals, operand_elements(lowering, op, &point));
    if (!along->count)
        return;
    Variable *counter = counter_create(lowering, ELEMENT_COUNTER, along->count);
    open_counter(lowering, counter, !from_zero);
    bind_bits(&point, along, counter);
    combine(lowering, op, totals, totals, operand_elements(lowering, op, &point));
}

/* The test comes first, so that the reduction and what follows share a basic block, where ptxas overlaps them. */
void lower_scaling(Lowering *lowering, const Op *multiply)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    const ReductionForm *plan = &lowering->form->reductions[multiply->id];
    Lowered *scaled = lowered(lowering, result(multiply));
    scaled->size = scaled->full_size = 1;
    scaled->factor = scalar_value(lowering, plan->factor);
    if (!plan->tests_factor)
        return;
    Variable *variable = declare(lowering, C_FLOAT, "factor|late_factor", 0, scaled->factor);
    variable->is_reassigned = true;
    annotate(outer->last, "the products are scaled where they are used");
    Expression *factor = scaled->factor = use(lowering, variable);
    Expression *keeps_order = make_binary(arena, make_binary(arena, factor, ">", number(lowering, 0)), "&&",
                                          make_binary(arena, factor, "<", make_literal(arena, "INFINITY")));
    Expression *is_odd = MAKE_CALL(arena, "__builtin_expect", make_unary(arena, "!", keeps_order), number(lowering, 0));
    annotate(open_if(lowering, is_odd), "this one would change their order");
    Body *arm = lowering->body;
    const Layout *layout = lowering->layouts->homes[plan->unscaled->id];
    Point point = thread_point(lowering, layout);
    iterate(lowering, &point, &layout->registers, ELEMENT_COUNTER);
    Expression *sum = element(lowering, plan->unscaled, &point);
    write_assignment(lowering, sum, make_binary(arena, sum, "*", factor));
    lowering->body = arm;
    write_assignment(lowering, factor, number(lowering, 1));
    lowering->body = outer;
}

static void scale_extremes(const Reducer *reducer)
{
    Lowering *lowering = reducer->lowering;
    Body *outer = lowering->body;
    write_comment(lowering, "A positive factor keeps the order, so one multiply serves a row.");
    Point point = {0};
    iterate(lowering, &point, &reducer->layout.registers, GROUP_COUNTER);
    Expression *total = *fold_places(lowering, reducer->op, reducer->totals, &point, &reducer->layout.registers);
    Expression *factor = lowered(lowering, operand(reducer->op, 0))->factor;
    write_assignment(lowering, total, make_binary(lowering->arena, total, "*", factor));
    lowering->body = outer;
}

/* The low bits of a thread's number, in which threads that exchange totals in pairs may differ. */
static int paired_bits(const Lowering *lowering)
{
    return lowering->form->techniques.has_register_tiles ? LANE_BITS : lowering->layouts->num_thread_bits;
}

static Expression **partner_totals(const Reducer *reducer, Expression **totals, Expression *distance,
                                   Expression *source)
{
    Lowering *lowering = reducer->lowering;
    if (lowering->form->techniques.has_register_tiles)
        return shuffled_values(lowering, reducer->op, totals, source ? HELPER_SHUFFLE : HELPER_SHUFFLE_XOR,
                               source ? source : distance);
    Expression *thread = use(lowering, lowering->out->thread);
    return values_of_thread(lowering, reducer->op, totals,
                            source ? source : make_binary(lowering->arena, thread, "^", distance));
}

/* With `source` NULL, combines with the thread whose number differs by `distance`; else copies from `source`. */
static void exchange(const Reducer *reducer, Expression *distance, Expression *source)
{
    Lowering *lowering = reducer->lowering;
    const Op *op = reducer->op;
    Point point = {0};
    iterate(lowering, &point, &reducer->layout.registers, GROUP_COUNTER);
    Expression **totals = fold_places(lowering, op, reducer->totals, &point, &reducer->layout.registers);
    Expression **others = partner_totals(reducer, totals, distance, source);
    if (source)
        assign_all(lowering, op, totals, others);
    else if (type_is(result(op)->type, SCALAR_I1) && simple_combiner(op)) /* && and || would skip the shuffle */
        combine(
            lowering, op, totals, totals,
            fold_places(lowering, op, declare_fold_arrays(lowering, op, "other", 0, others), &point, &(BitList){0}));
    else
        combine(lowering, op, totals, totals, others);
}

static void reduce_lanes(const Reducer *reducer)
{
    Lowering *lowering = reducer->lowering;
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    const bool has_shuffles = lowering->form->techniques.has_register_tiles;
    const uint32_t all = bit_range(0, paired_bits(lowering));
    const uint32_t lanes = ~layout_copies(&reducer->layout, reducer->axis) & all;
    for (int low = 0, high = 0; has_bit(all, low); low = high + 1) {
        for (high = low; has_bit(lanes, high);)
            high++;
        Expression *distance = number(lowering, 1 << low);
        if (high - low > 1) {
            Statement loop = {.kind = STATEMENT_LOOP, .is_unrolled = has_shuffles, .start = distance};
            loop.comment = string_format(arena, "%s combine their results in pairs, until all hold the same.",
                                         has_shuffles ? "Lanes" : "Threads");
            loop.variable = variable_create(arena, C_INT, "distance|apart", 0);
            distance = use(lowering, loop.variable);
            loop.value = make_binary(arena, distance, "<", number(lowering, 1 << high));
            loop.step = make_binary(arena, distance, "*=", number(lowering, 2));
            lowering->body = &write_statement(lowering, loop)->body;
        }
        if (high > low)
            exchange(reducer, distance, NULL);
        lowering->body = outer;
    }
    /* The lanes combined in different orders, so only a commutative op leaves them equal. */
    if (lanes && !simple_combiner(reducer->op)) {
        Expression *first =
            make_binary(arena, use(lowering, lowering->out->thread), "&", number(lowering, ~lanes & all));
        exchange(reducer, NULL, lanes == all ? number(lowering, 0) : first);
        lowering->body = outer;
    }
}

static void share_with_warps(Reducer *reducer)
{
    const int first_bit = paired_bits(reducer->lowering);
    list_add_set(&reducer->warps, reducer->axis & layout_thread_set(&reducer->layout, first_bit, MAX_THREAD_BITS));
    if (!reducer->warps.count)
        return;
    /* A thread's totals lie side by side, so that they move as vectors; a single one lies beside the other warps'. */
    const Layout *layout = &reducer->layout;
    const uint32_t kept = all_bits(operand(reducer->op, 0)) & ~reducer->axis;
    const int vector_bits = trailing_zeros((uint64_t)(VECTOR_BYTES / type_bytes(result(reducer->op)->type)));
    BitList order = layout->registers.count ? list_slice(&layout->registers, 0, vector_bits) : reducer->warps;
    for (int bit = 0; bit < layout->num_thread_bits; bit++)
        list_add_set(&order, layout->thread[bit] == COPIES ? 0 : kept & 1U << layout->thread[bit]);
    list_add_set(&order, kept);
    list_add_set(&order, list_set(&reducer->warps));
    reducer->tiles = share_partials(reducer->lowering, reducer->op, reducer->totals, &reducer->layout, &order);
    PUSH(reducer->lowering->arena, reducer->lowering->reducers, reducer);
}

static void reduce_warps(const Reducer *reducer)
{
    Lowering *lowering = reducer->lowering;
    const Op *op = reducer->op;
    const BitList warps = reducer->warps;
    Tile **tiles = reducer->tiles;
    note_partials_read(lowering, op, tiles);
    Point point = thread_point(lowering, &reducer->layout);
    iterate(lowering, &point, &reducer->layout.registers, GROUP_COUNTER);
    Variable *warp = counter_create(lowering, "warp|w", warps.count);
    bind_bits(&point, &warps, warp);
    const Point first = point_at(point, warp, 0);
    Expression **totals = fold_places(lowering, op, reducer->totals, &point, &reducer->layout.registers);
    assign_all(lowering, op, totals, tile_places(lowering, op, tiles, &first));
    open_counter(lowering, warp, 1);
    combine(lowering, op, totals, totals, tile_places(lowering, op, tiles, &point));
}

void lower_reduce(Lowering *lowering, const Op *op)
{
    Body *outer = lowering->body;
    const Layout *layout = lowering->layouts->of_ops[op->id];
    Reducer *reducer = NEW(lowering->arena, Reducer);
    *reducer = (Reducer){lowering, op, axis_bits(operand(op, 0)->type.shape, op->as.fold.axis), *layout,
                         .totals = NEW_ARRAY(lowering->arena, Variable *, op->operands.count)};
    reducer->layout.registers = list_filter(&layout->registers, ~reducer->axis);
    const BitList along = list_filter(&layout->registers, reducer->axis);
    reduce_registers(reducer, &along);
    lowering->body = outer;
    if (lowering->form->reductions[op->id].unscaled)
        scale_extremes(reducer);
    const Value *total = lowering->form->reductions[op->id].running_total;
    if (total) {
        write_comment(lowering, "Each thread keeps to its own elements until the loop ends.");
        lowered(lowering, total)->unfinished = reducer;
        return;
    }
    reduce_lanes(reducer);
    share_with_warps(reducer);
}

void finish_running_totals(Lowering *lowering, const Op *loop)
{
    for (int i = 0; i < loop->results.count; i++) {
        const Lowered *total = lowered(lowering, loop->results.items[i]);
        if (!total->unfinished)
            continue;
        total->unfinished->totals[0] = total->storages->variable;
        reduce_lanes(total->unfinished);
        share_with_warps(total->unfinished);
    }
    finish_reductions(lowering, NULL);
}

static bool can_wait_past(const Lowering *lowering, const Op *op)
{
    if (!op || op_has_effect(op) || op_has(op, TERMINATOR) || (op->regions[0] && op->kind != OP_REDUCE))
        return false;
    for (int i = 0; i < op->operands.count; i++)
        for (int j = 0; operand(op, i) && j < lowering->reducers.count; j++)
            if (operand(op, i)->op == lowering->reducers.items[j]->op)
                return false;
    return true;
}

/* The first op that the reductions cannot wait past, or that no load or other reduction follows within that reach. */
static const Op *find_end_of_wait(const Lowering *lowering, const Op *reduction)
{
    const Op *end = reduction->next;
    for (const Op *op = end; lowering->form->techniques.is_tuned && can_wait_past(lowering, op); op = op->next)
        if (op->kind == OP_LOAD || op->kind == OP_REDUCE)
            end = op->next;
    return end;
}

void finish_reductions(Lowering *lowering, const Op *next)
{
    if (lowering->in_combiner || !lowering->reducers.count)
        return;
    Reducer *last = lowering->reducers.items[lowering->reducers.count - 1];
    last->end_of_wait = last->end_of_wait || !next ? last->end_of_wait : find_end_of_wait(lowering, last->op);
    if (next != last->end_of_wait && can_wait_past(lowering, next))
        return;
    Body *outer = lowering->body;
    for (int i = 0; i < lowering->reducers.count; i++) {
        const Reducer *reducer = lowering->reducers.items[i];
        quote_statement(lowering, reducer->op);
        lowering->body = open_site(lowering, &reducer->op->results);
        reduce_warps(reducer);
        lowering->body = outer;
    }
    lowering->reducers.count = 0;
}
