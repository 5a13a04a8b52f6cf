#include "layout/layout.h"

#include <string.h>

#include "ir/view.h"

void list_add(BitList *list, int bit)
{
    list->bits[list->count++] = (int8_t)bit;
}

void list_add_set(BitList *list, uint32_t set)
{
    set &= ~list_set(list);
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        if (has_bit(set, bit))
            list_add(list, bit);
}

uint32_t list_set(const BitList *list)
{
    uint32_t set = 0;
    for (int i = 0; i < list->count; i++)
        set |= 1U << list->bits[i];
    return set;
}

BitList list_slice(const BitList *list, int first, int end)
{
    BitList slice = {0};
    for (int i = first; i < minimum(end, list->count); i++)
        list_add(&slice, list->bits[i]);
    return slice;
}

BitList list_filter(const BitList *list, uint32_t set)
{
    BitList kept = {0};
    for (int i = 0; i < list->count; i++)
        if (has_bit(set, list->bits[i]))
            list_add(&kept, list->bits[i]);
    return kept;
}

BitList list_with_prefix(const BitList *list, const BitList *first)
{
    BitList both = *first;
    for (int i = 0; i < list->count; i++)
        list_add_set(&both, 1U << list->bits[i]);
    return both;
}

Layout layout_blocked(const BitList *order, int vector_bits, int num_thread_bits)
{
    Layout layout = {.num_thread_bits = num_thread_bits, .registers = list_slice(order, 0, vector_bits)};
    int next = layout.registers.count;
    for (int bit = 0; bit < num_thread_bits; bit++)
        layout.thread[bit] = (int8_t)(next < order->count ? order->bits[next++] : COPIES);
    while (next < order->count)
        list_add(&layout.registers, order->bits[next++]);
    return layout;
}

Layout layout_mapped(const Layout *layout, const int8_t *map, uint32_t all)
{
    Layout mapped = {.num_thread_bits = layout->num_thread_bits, .is_from_dot = layout->is_from_dot};
    for (int bit = 0; bit < layout->num_thread_bits; bit++)
        mapped.thread[bit] =
            (int8_t)(layout->thread[bit] == COPIES ? COPIES : maximum(map[layout->thread[bit]], COPIES));
    for (int i = 0; i < layout->registers.count; i++)
        if (map[layout->registers.bits[i]] >= 0)
            list_add(&mapped.registers, map[layout->registers.bits[i]]);
    uint32_t rest = all & ~list_set(&mapped.registers) & ~layout_thread_set(&mapped, 0, MAX_THREAD_BITS);
    for (int bit = 0; rest && bit < layout->num_thread_bits; bit++) {
        if (mapped.thread[bit] == COPIES) {
            mapped.thread[bit] = (int8_t)trailing_zeros(rest);
            rest &= rest - 1;
        }
    }
    list_add_set(&mapped.registers, rest);
    return mapped;
}

Layout layout_without_axis(const Layout *layout, Shape shape, int axis)
{
    int8_t map[MAX_INDEX_BITS] = {0};
    for (int bit = 0, next = 0; bit < shape_bits(shape); bit++)
        map[bit] = (int8_t)(has_bit(axis_bits(shape, axis), bit) ? COPIES : next++);
    return layout_mapped(layout, map, 0);
}

uint32_t layout_thread_set(const Layout *layout, int first, int end)
{
    uint32_t set = 0;
    for (int bit = first; bit < minimum(end, layout->num_thread_bits); bit++)
        if (layout->thread[bit] != COPIES)
            set |= 1U << layout->thread[bit];
    return set;
}

uint32_t layout_copies(const Layout *layout, uint32_t bits)
{
    uint32_t copies = 0;
    for (int bit = 0; bit < layout->num_thread_bits; bit++)
        if (layout->thread[bit] == COPIES || !has_bit(bits, layout->thread[bit]))
            copies |= 1U << bit;
    return copies;
}

bool layout_same_threads(const Layout *left, const Layout *right)
{
    return memcmp(left->thread, right->thread, (size_t)left->num_thread_bits) == 0;
}

bool layout_same_warps(const Layout *left, const Layout *right, uint32_t bits)
{
    return !(layout_copies(left, bits) >> LANE_BITS) && memcmp(left->thread + LANE_BITS, right->thread + LANE_BITS,
                                                               (size_t)(left->num_thread_bits - LANE_BITS)) == 0;
}

bool layout_equal(const Layout *left, const Layout *right)
{
    return layout_same_threads(left, right) && left->registers.count == right->registers.count &&
           memcmp(left->registers.bits, right->registers.bits, (size_t)left->registers.count) == 0;
}

Layout layout_before_view(const Op *view, const Layout *layout)
{
    int8_t backward[MAX_INDEX_BITS];
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        backward[bit] = (int8_t)(view_backward(view, 1U << bit) ? trailing_zeros(view_backward(view, 1U << bit)) : -1);
    return layout_mapped(layout, backward, all_bits(operand(view, 0)));
}
