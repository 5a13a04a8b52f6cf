/* layouts.c: the layout algebra, against a table of which thread holds which element. */
#include <string.h>

#include "base/bits.h"
#include "ir/builder.h"
#include "layout/dot_layout.h"
#include "property.h"

enum { MAX_BITS = 9 };

/* held[thread][element] counts the thread's registers that hold it. */
typedef struct Table {
    int threads, elements;
    uint8_t **held;
} Table;

static int deposit(int number, const int8_t *bits, int count)
{
    int index = 0;
    for (int i = 0; i < count; i++)
        index += bits[i] >= 0 && number >> i & 1 ? 1 << bits[i] : 0;
    return index;
}

static Table tabulate(Arena *arena, const Layout *layout, int bits)
{
    Table table = {1 << layout->num_thread_bits, 1 << bits, NEW_ARRAY(arena, uint8_t *, 1 << layout->num_thread_bits)};
    for (int thread = 0; thread < table.threads; thread++) {
        table.held[thread] = NEW_ARRAY(arena, uint8_t, table.elements);
        for (int slot = 0; slot < 1 << layout->registers.count; slot++) {
            const int index = deposit(thread, layout->thread, layout->num_thread_bits) +
                              deposit(slot, layout->registers.bits, layout->registers.count);
            if (index >= table.elements)
                abort();
            table.held[thread][index]++;
        }
    }
    return table;
}

/* Of the threads that are no copies, exactly one holds each element, and once. */
static bool is_complete(Arena *arena, const Layout *layout, int bits)
{
    const Table table = tabulate(arena, layout, bits);
    const uint32_t copies = layout_copies(layout, bit_range(0, bits));
    int *holders = NEW_ARRAY(arena, int, table.elements);
    for (int thread = 0; thread < table.threads; thread++) {
        HOLDS(memcmp(table.held[thread], table.held[thread & ~copies], (size_t)table.elements) == 0);
        for (int index = 0; !(thread & copies) && index < table.elements; index++)
            holders[index] += table.held[thread][index];
    }
    for (int index = 0; index < table.elements; index++)
        HOLDS(holders[index] == 1);
    return true;
}

static BitList random_order(Dice *dice, int bits)
{
    BitList order = {.count = bits};
    for (int i = 0; i < bits; i++) {
        const int place = between(dice, 0, i);
        order.bits[i] = order.bits[place];
        order.bits[place] = (int8_t)i;
    }
    return order;
}

static bool lists_are_ordered_sets(Dice *dice, int bits)
{
    const BitList order = random_order(dice, bits);
    const uint32_t set = (uint32_t)random_bits(dice) & bit_range(0, bits);
    const BitList inside = list_filter(&order, set), outside = list_filter(&order, ~set);
    const BitList both = list_with_prefix(&order, &inside), rest = list_slice(&both, inside.count, MAX_INDEX_BITS);
    HOLDS(list_set(&inside) == set && inside.count == count_ones(set) && both.count == bits);
    HOLDS(memcmp(both.bits, inside.bits, (size_t)inside.count) == 0);
    HOLDS(rest.count == outside.count && memcmp(rest.bits, outside.bits, (size_t)rest.count) == 0);
    return true;
}

/* In the order given, a thread's vector comes first, and its neighbour's follows. */
static bool is_coalesced(Arena *arena, const Layout *layout, const BitList *order, int vector_bits)
{
    const Table table = tabulate(arena, layout, order->count);
    for (int place = 0; place < table.elements; place++)
        HOLDS(table.held[(place >> vector_bits) % table.threads][deposit(place, order->bits, order->count)]);
    return true;
}

/* A view that permutes and drops bits moves no element to another thread. */
static bool stays_in_its_threads(Arena *arena, const Table *before, const Layout *mapped, const int8_t *map, int bits,
                                 int new_bits)
{
    HOLDS(is_complete(arena, mapped, new_bits));
    const Table after = tabulate(arena, mapped, new_bits);
    for (int thread = 0; thread < before->threads; thread++)
        for (int index = 0; index < before->elements; index++)
            HOLDS(!before->held[thread][index] || after.held[thread][deposit(index, map, bits)]);
    return true;
}

static bool views_keep_threads(Arena *arena, Dice *dice, const Layout *layout, int bits)
{
    const Table table = tabulate(arena, layout, bits);
    const int kept = between(dice, 0, bits), wider = between(dice, bits, MAX_BITS);
    BitList map = random_order(dice, bits);
    for (int bit = 0; bit < bits; bit++)
        map.bits[bit] = (int8_t)(map.bits[bit] < kept ? map.bits[bit] : between(dice, VIEW_ONE, VIEW_ZERO));
    const Layout narrowed = layout_mapped(layout, map.bits, bit_range(0, kept));
    HOLDS(stays_in_its_threads(arena, &table, &narrowed, map.bits, bits, kept));

    map = random_order(dice, wider);
    const Layout broadcast = layout_mapped(layout, map.bits, bit_range(0, wider));
    HOLDS(is_complete(arena, &broadcast, wider));
    const Table after = tabulate(arena, &broadcast, wider);
    for (int thread = 0; thread < table.threads; thread++) {
        for (int index = 0; index < after.elements; index++) {
            int source = 0;
            for (int bit = 0; bit < bits; bit++)
                source |= (index >> map.bits[bit] & 1) << bit;
            HOLDS(!after.held[thread][index] || table.held[thread][source]);
        }
    }

    const Shape shape = random_shape(dice, between(dice, 1, 4), bits);
    const int axis = between(dice, 0, shape.rank - 1), first = axis_first_bit(shape, axis), width = shape.bits[axis];
    for (int bit = 0; bit < bits; bit++)
        map.bits[bit] = (int8_t)(bit < first ? bit : bit < first + width ? COPIES : bit - width);
    const Layout reduced = layout_without_axis(layout, shape, axis);
    return stays_in_its_threads(arena, &table, &reduced, map.bits, bits, bits - width);
}

/* The one warp that holds the element, or -1. */
static int only_warp(const Table *table, int index)
{
    int warp = -1;
    for (int thread = 0; thread < table->threads; thread++) {
        if (table->held[thread][index] && warp >= 0 && warp != thread / WARP_THREADS)
            return -1;
        warp = table->held[thread][index] ? thread / WARP_THREADS : warp;
    }
    return warp;
}

/* The other layout swaps two of the places that hold index bits. */
static bool comparisons_are_exact(Arena *arena, Dice *dice, const Layout *layout, int bits)
{
    Layout other = *layout;
    int8_t *places[2];
    for (int i = 0; i < 2; i++) {
        const int place = between(dice, -other.registers.count, other.num_thread_bits - 1);
        places[i] = place < 0 ? &other.registers.bits[-1 - place] : &other.thread[place];
    }
    const int8_t first = *places[0];
    *places[0] = *places[1];
    *places[1] = first;
    for (int i = 0; i < other.registers.count; i++)
        if (other.registers.bits[i] == COPIES)
            return true;
    const Table left = tabulate(arena, layout, bits), right = tabulate(arena, &other, bits);
    bool same_threads = true, same_warps = true;
    for (int thread = 0; thread < left.threads; thread++)
        same_threads &= memcmp(left.held[thread], right.held[thread], (size_t)left.elements) == 0;
    for (int index = 0; index < left.elements; index++)
        same_warps &= only_warp(&left, index) >= 0 && only_warp(&left, index) == only_warp(&right, index);
    HOLDS(layout_same_threads(layout, &other) == same_threads);
    HOLDS(layout_same_warps(layout, &other, bit_range(0, bits)) == same_warps);
    return true;
}

/* Each lane holds what the PTX manual gives it of an m16n8 accumulator. */
static bool dots_are_complete(Arena *arena, Dice *dice, int thread_bits)
{
    const int batch = between(dice, 0, 1), m = between(dice, 0, 6), n = between(dice, 0, 5), k = between(dice, 3, 5);
    const Shape shapes[] = {{3, {batch, m, k}}, {3, {batch, k, n}}, {3, {batch, m, n}}};
    Kernel *kernel = kernel_create(arena, (Span){0});
    Value *operands[3];
    for (int i = 0; i < 3; i++)
        operands[i] = region_add_argument(kernel, kernel->body,
                                          with_shape(scalar_type(i < 2 ? SCALAR_FP16 : SCALAR_FP32), shapes[i]), NULL);
    const Op *dot = build_dot(&(Builder){kernel, .region = kernel->body}, operands[0], operands[1], operands[2],
                              (DotPrecision){true, .imprecise_depth = ANY_DEPTH})
                        ->op;
    const bool uses_tensor_cores = dot_suits_tensor_cores(dot) && chance(dice, 75);
    const Layout layout = uses_tensor_cores
                              ? tensor_core_layout(dot, thread_bits, chance(dice, 50))
                              : register_tile_layout(dot, thread_bits, chance(dice, 50), chance(dice, 50));
    HOLDS(is_complete(arena, &layout, batch + m + n));
    const Table table = tabulate(arena, &layout, batch + m + n);
    for (int thread = 0; uses_tensor_cores && thread < table.threads; thread++)
        for (int index = 0; index < table.elements; index++)
            HOLDS(!table.held[thread][index] || thread % WARP_THREADS == (index >> n) % 8 * 4 + index % 8 / 2);
    return true;
}

static bool property(Arena *arena, Dice *dice)
{
    const int bits = between(dice, 0, MAX_BITS), thread_bits = between(dice, LANE_BITS, LANE_BITS + 3);
    const int vector_bits = between(dice, 0, 3);
    const BitList order = random_order(dice, bits);
    const Layout layout = layout_blocked(&order, vector_bits, thread_bits);
    return lists_are_ordered_sets(dice, bits) && is_complete(arena, &layout, bits) &&
           is_coalesced(arena, &layout, &order, vector_bits) && views_keep_threads(arena, dice, &layout, bits) &&
           comparisons_are_exact(arena, dice, &layout, bits) && dots_are_complete(arena, dice, thread_bits);
}

int main(int count, char **words)
{
    return check_seeds(property, 1000, count, words);
}
