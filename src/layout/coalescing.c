#include "layout/coalescing.h"

#include "ir/view.h"

enum { MIN_COALESCED_LANE_BITS = 3, MAX_SCAN_SEARCH = 32, MAX_REPEATED_BITS = 4, MANY_WORD_BITS = 5 };

static int pointee_bits(const Value *pointer)
{
    return trailing_zeros((uint64_t)scalar_info[pointer->type.scalar].bytes);
}

static BitList contiguous_run(const Layouts *layouts, const Value *pointer)
{
    BitList run = {0};
    run.count = contiguous_bits(&layouts->facts[pointer->id], pointer, run.bits);
    return run;
}

BitList memory_order(const Layouts *layouts, const Value *pointer)
{
    const Shape shape = pointer->type.shape;
    const uint32_t moving = all_bits(pointer) & ~constant_bits(&layouts->facts[pointer->id]);
    BitList order = contiguous_run(layouts, pointer);
    if (order.count)
        list_add_set(&order, axis_around(shape, order.bits[order.count - 1]) & moving);
    list_add_set(&order, moving);
    list_add_set(&order, all_bits(pointer));
    return order;
}

static BitList vector_within(const Layouts *layouts, BitList run, const Value *pointer, const Layout *layout)
{
    const int limit = layouts->uses_vectors ? minimum(run.count, VECTOR_BYTE_BITS - pointee_bits(pointer)) : 0;
    int count = 0;
    while (count < limit && has_bit(list_set(&layout->registers), run.bits[count]))
        count++;
    return list_slice(&run, 0, count);
}

/* The register bits of `layout` that step through at most 16 consecutive bytes. */
static BitList vector_bits(const Layouts *layouts, const Value *pointer, const Layout *layout)
{
    return vector_within(layouts, contiguous_run(layouts, pointer), pointer, layout);
}

BitList access_vector(const Layouts *layouts, const Facts *facts, const Op *op, const Layout *layout)
{
    const Value *pointer = operand(op, ACCESS_POINTER);
    BitList run = {0};
    run.count = has_vector_form(layouts->survey, op) ? contiguous_bits(&facts[pointer->id], pointer, run.bits) : 0;
    const BitList vector = vector_within(layouts, run, pointer, layout);
    const bool is_aligned =
        alignment_apart_from(&facts[pointer->id], list_set(&vector)) >= vector.count + pointee_bits(pointer);
    /* Testing an address takes a branch, which keeps loads from overlapping. A small block does not repay that. */
    const bool is_small = op->kind != OP_FETCH && value_bits(pointer) <= layouts->num_thread_bits + 1;
    return is_aligned || !is_small ? vector : (BitList){0};
}

static int widest_vector(const Layouts *layouts, const Value *pointer)
{
    return layouts->uses_vectors
               ? minimum(contiguous_run(layouts, pointer).count, VECTOR_BYTE_BITS - pointee_bits(pointer))
               : 0;
}

/* Each vector would need a branch on its address. Many single words in flight use the memory as well, with none. */
static bool prefers_words(const Layouts *layouts, const Value *pointer, int width)
{
    const BitList run = contiguous_run(layouts, pointer), vector = list_slice(&run, 0, width);
    return pointee_bits(pointer) >= 2 && value_bits(pointer) - layouts->num_thread_bits >= MANY_WORD_BITS &&
           alignment_apart_from(&layouts->facts[pointer->id], list_set(&vector)) < width + pointee_bits(pointer);
}

/* The widest vector among them, but no thread's share of one is over 32 bytes. */
void find_widths(Layouts *layouts)
{
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < layouts->survey->ops.count; i++) {
            const Op *op = layouts->survey->ops.items[i];
            if (op->kind == OP_FETCH || !has_vector_form(layouts->survey, op))
                continue;
            const Value *pointer = operand(op, ACCESS_POINTER);
            const int bits = value_bits(pointer), widest = widest_vector(layouts, pointer);
            int8_t *width = &layouts->widths[bits][memory_order(layouts, pointer).bits[0]];
            if (round == 0 && !prefers_words(layouts, pointer, widest))
                *width = (int8_t)maximum(*width, minimum(widest, bits - layouts->num_thread_bits));
            else if (round == 1 && widest)
                *width = (int8_t)minimum(*width, SECTOR_BYTE_BITS - pointee_bits(pointer));
        }
    }
}

/* If a block of this size is also accessed along another axis, a thread gets a patch that has vectors along both. It
 * can then be transposed through shared memory by whole vectors. */
static BitList with_patches(const Layouts *layouts, BitList order, int width)
{
    BitList wanted = {0};
    for (int first = 0; first < order.count && !wanted.count; first++)
        if (width && first != order.bits[0])
            list_add_set(&wanted, bit_range(first, maximum(layouts->widths[order.count][first], 0)));
    wanted = list_slice(&wanted, 0, minimum(wanted.count, maximum(order.count - width - layouts->num_thread_bits, 0)));
    const BitList coalesced = list_slice(&order, 0, minimum(order.count, width + MIN_COALESCED_LANE_BITS));
    if (list_set(&wanted) & list_set(&coalesced))
        return order;
    const BitList rest = list_filter(&order, ~list_set(&wanted));
    return list_with_prefix(&order, &rest);
}

/* The bits of an axis along which something computed from the value is scanned; else none. */
static uint32_t scanned_bits(const Survey *survey, const Value *value, int *budget)
{
    const OpList *users = &surveyed(survey, value)->users;
    uint32_t bits = 0;
    for (int i = 0; i < users->count && !bits && --*budget > 0; i++) {
        const Op *user = users->items[i];
        if (user->kind == OP_SCAN)
            bits = axis_bits(value->type.shape, user->as.fold.axis);
        else if (op_has(user, ELEMENTWISE))
            bits = scanned_bits(survey, result(user), budget);
    }
    return bits;
}

/* For a scan down the rows, a thread gets neighbouring rows, so that only their total has to travel. */
static BitList with_scanned_rows(const Layouts *layouts, const Op *load, BitList order, int width)
{
    int budget = MAX_SCAN_SEARCH;
    const uint32_t scanned = scanned_bits(layouts->survey, result(load), &budget);
    if (!order.count || has_bit(scanned, order.bits[0]))
        return order;
    BitList own = list_filter(&order, scanned);
    own = list_slice(&own, 0, minimum(own.count, maximum(order.count - width - layouts->num_thread_bits, 0)));
    const BitList rest = list_filter(&order, ~list_set(&own));
    return list_with_prefix(&order, &rest);
}

void find_reduced_rows(Layouts *layouts)
{
    const Survey *survey = layouts->survey;
    if (has_op(survey, OP_DOT))
        return;
    uint32_t loaded_sizes = 0, sizes_in_doubt = 0;
    for (int i = 0; i < survey->ops.count; i++)
        if (survey->ops.items[i]->kind == OP_LOAD)
            loaded_sizes |= 1U << count_ones(surveyed(survey, result(survey->ops.items[i]))->varying);
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        /* What a loop has carried is reduced only once, so it has no say. */
        if ((op->kind != OP_REDUCE && op->kind != OP_SCAN) || is_made_by(operand(op, 0), OP_FOR))
            continue;
        const int bits = value_bits(operand(op, 0));
        const uint32_t along = axis_bits(operand(op, 0)->type.shape, op->as.fold.axis),
                       rows = bit_range(0, bits) & ~along & ~(along - 1);
        /* A thread would need as much of a row of weights as of the block. */
        const bool is_crowded =
            has_bit(loaded_sizes, count_ones(along)) && bits - layouts->num_thread_bits > MAX_REPEATED_BITS;
        uint32_t *known = &layouts->row_bits[bits];
        const uint32_t common = *known ? *known & rows : rows;
        sizes_in_doubt |= (uint32_t)(!common || is_crowded) << bits;
        *known = has_bit(sizes_in_doubt, bits) ? 0 : common;
    }
}

Layout dealt_layout(const Layouts *layouts, const BitList *order, int width)
{
    BitList first = list_slice(order, 0, minimum(order->count, width + LANE_BITS));
    const BitList rows = list_filter(
        order, has_bit(layouts->row_bits[order->count], order->bits[0]) ? 0 : layouts->row_bits[order->count]);
    first = list_with_prefix(&rows, &first);
    first = list_slice(&first, 0, minimum(first.count, width + layouts->num_thread_bits));
    const BitList dealt = list_with_prefix(order, &first);
    return layout_blocked(&dealt, width, layouts->num_thread_bits);
}

const Layout *coalesced_layout(const Layouts *layouts, const Op *op)
{
    const Value *pointer = operand(op, ACCESS_POINTER);
    const BitList order = memory_order(layouts, pointer);
    const int fetched_width = has_vector_form(layouts->survey, op) ? widest_vector(layouts, pointer) : 0;
    const int width = op->kind == OP_FETCH ? fetched_width : layouts->widths[order.count][order.bits[0]];
    const BitList dealt =
        op->kind == OP_LOAD ? with_scanned_rows(layouts, op, with_patches(layouts, order, width), width) : order;
    return keep_layout(layouts, dealt_layout(layouts, &dealt, width));
}

/* The contiguous run, continued along its axis to a sector. One that is known to be only as long as a vector, as in
 * `pixel % width`, mostly goes on. */
static BitList likely_run(const Layouts *layouts, const Value *pointer)
{
    const BitList run = contiguous_run(layouts, pointer), order = memory_order(layouts, pointer);
    const bool may_go_on = run.count + pointee_bits(pointer) == VECTOR_BYTE_BITS && order.count > run.count &&
                           has_bit(axis_around(pointer->type.shape, run.bits[run.count - 1]), order.bits[run.count]);
    return list_slice(&order, 0, run.count + may_go_on);
}

/* Whether each instruction of a warp would use runs of 2^byte_bits bytes, or as long as the addresses allow. */
static bool fills_runs(const Layouts *layouts, const Value *pointer, const Layout *layout, int byte_bits)
{
    const BitList run = layout->is_from_dot ? likely_run(layouts, pointer) : contiguous_run(layouts, pointer);
    int count = vector_bits(layouts, pointer, layout).count;
    while (count < run.count && has_bit(layout_thread_set(layout, 0, LANE_BITS), run.bits[count]))
        count++;
    return count == run.count || count + pointee_bits(pointer) >= byte_bits;
}

/* Whether a thread has vectors here, but its neighbours lie along another axis. Stored as it is, such a block reaches
 * memory a sector at a time, which is slower than a trip through shared memory. */
static bool is_patch(const Layouts *layouts, const Value *pointer, const Layout *layout)
{
    const BitList run = contiguous_run(layouts, pointer);
    const int width = vector_bits(layouts, pointer, layout).count;
    return !layout->is_from_dot && width && width < run.count && layout->thread[0] != COPIES &&
           !has_bit(list_set(&run), layout->thread[0]);
}

/* Each warp keeps its part of `home`, and deals it to its lanes a cache line at a time. NULL if its runs are short. */
static const Layout *within_warps(const Layouts *layouts, const Value *pointer, const Layout *home)
{
    const BitList run = likely_run(layouts, pointer), by_address = memory_order(layouts, pointer);
    const uint32_t own = all_bits(pointer) & ~layout_thread_set(home, LANE_BITS, MAX_THREAD_BITS);
    int count = 0;
    while (count < minimum(run.count, LINE_BYTE_BITS - pointee_bits(pointer)) && has_bit(own, run.bits[count]))
        count++;
    if (!layouts->uses_vectors || layout_copies(home, all_bits(pointer)) ||
        count < minimum(run.count, LINE_BYTE_BITS - 1 - pointee_bits(pointer)))
        return NULL;
    BitList order = list_slice(&run, 0, count);
    const BitList rest = list_filter(&by_address, own);
    list_add_set(&order, layout_thread_set(home, 0, LANE_BITS));
    order = list_with_prefix(&rest, &order);
    Layout layout =
        layout_blocked(&order, minimum(widest_vector(layouts, pointer), order.count - LANE_BITS), LANE_BITS);
    for (; layout.num_thread_bits < home->num_thread_bits; layout.num_thread_bits++)
        layout.thread[layout.num_thread_bits] = home->thread[layout.num_thread_bits];
    return keep_layout(layouts, layout);
}

const Layout *layout_near(Layouts *layouts, const Op *op, const Layout *home)
{
    const Value *pointer = operand(op, ACCESS_POINTER);
    if (!home || op->kind == OP_FETCH)
        return coalesced_layout(layouts, op);
    const bool transposes = op->kind == OP_STORE && is_patch(layouts, pointer, home);
    layouts->transposed_sizes |= transposes ? 1U << value_bits(pointer) : 0;
    const Layout *nearby = op->kind == OP_LOAD ? NULL : within_warps(layouts, pointer, home);
    /* A dot's sums fill only a sector of each line. That costs more than a change of lanes, but less than a barrier. */
    const bool wants_lines = nearby && op->kind == OP_STORE && home->is_from_dot;
    if (fills_runs(layouts, pointer, home, wants_lines ? LINE_BYTE_BITS - 1 : SECTOR_BYTE_BITS) && !transposes)
        return home;
    return nearby ? nearby : coalesced_layout(layouts, op);
}
