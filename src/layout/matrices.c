#include "layout/matrices.h"

#include "base/bits.h"

enum { PAIR_LANE_BITS = LANE_BITS - MATRIX_ROW_BITS, MATRIX_ELEMENT_BYTES = 2 };

/* Whether these thread bits select the offset's bits from `position` on. */
static bool lanes_lie_at(const Arrangement *tile, const Layout *layout, int first, int count, int position)
{
    for (int i = 0; i < count; i++)
        if (tile->position[layout->thread[first + i]] != position + i)
            return false;
    return true;
}

/* What an index bit changes in the number of a vector's group of banks. */
static unsigned bank_step(const Arrangement *tile, int bit)
{
    const unsigned offset = 1U << tile->position[bit] ^ (tile->swizzle[bit] < 0 ? 0 : 1U << tile->swizzle[bit]);
    return offset >> MATRIX_ROW_BITS & bit_range(0, MATRIX_ROW_BITS);
}

/* Any two elements can be a pair. The best bit spreads a matrix's eight vectors over all the banks. */
static int transposed_pair_bit(const Arrangement *tile, const Layout *layout, const BitList *registers)
{
    const unsigned first = bank_step(tile, layout->thread[0]), second = bank_step(tile, layout->thread[1]);
    for (int i = 0; i < registers->count; i++) {
        const unsigned step = bank_step(tile, registers->bits[i]);
        if (step && step != first && step != second && step != (first ^ second))
            return registers->bits[i];
    }
    return registers->bits[0];
}

static int plain_pair_bit(const Arrangement *tile, const Layout *layout, const BitList *registers)
{
    for (int i = 0; i < registers->count && lanes_lie_at(tile, layout, 0, PAIR_LANE_BITS, 1); i++)
        if (tile->position[registers->bits[i]] == 0)
            return registers->bits[i];
    return -1;
}

MatrixStore find_matrix_store(const Arrangement *tile, const Layout *layout, const BitList *registers)
{
    MatrixStore store = {0};
    if (tile->element_bytes != MATRIX_ELEMENT_BYTES || registers->count < MATRIX_ROW_BITS ||
        layout_copies(layout, arranged_bits(tile)))
        return store;
    store.transposes = lanes_lie_at(tile, layout, PAIR_LANE_BITS, MATRIX_ROW_BITS, 0);
    const int pair = (store.transposes ? transposed_pair_bit : plain_pair_bit)(tile, layout, registers);
    if (pair < 0)
        return store;
    const BitList others = list_filter(registers, ~(1U << pair));
    store.elements = (BitList){{(int8_t)pair, others.bits[0], others.bits[1]}, MATRIX_ROW_BITS};
    const int8_t *lanes = layout->thread;
    store.rows = (BitList){{lanes[2], lanes[3], lanes[4], others.bits[0], others.bits[1]}, LANE_BITS};
    if (store.transposes)
        store.rows = (BitList){{(int8_t)pair, lanes[0], lanes[1], others.bits[0], others.bits[1]}, LANE_BITS};
    return store;
}

Layout lanes_for_transposing(const Arrangement *tile, Layout layout)
{
    if (layout_copies(&layout, arranged_bits(tile)) || !lanes_lie_at(tile, &layout, 0, MATRIX_ROW_BITS, 0))
        return layout;
    const Layout before = layout;
    for (int bit = 0; bit < LANE_BITS; bit++)
        layout.thread[bit] = before.thread[(bit + MATRIX_ROW_BITS) % LANE_BITS];
    return layout;
}
