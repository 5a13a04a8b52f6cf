/* convert.c: moves a value to other threads, through shared memory. */
#include "lower/lowering.h"

/* Logarithms, in bytes. A larger block goes through its tile a part at a time. */
enum { MAX_TILE_BITS = 15, CHUNK_BITS = 4, BANK_ROW_BITS = 7 };

/* The index bits of the lanes that shared memory serves in one cycle, when each moves 2^size_bits bytes. */
static BitList lanes_served_together(const Layout *layout, int size_bits, uint32_t bits)
{
    BitList lanes = {0};
    for (int bit = 0; bit < minimum(LANE_BITS, BANK_ROW_BITS - size_bits); bit++)
        if (layout->thread[bit] != COPIES && has_bit(bits, layout->thread[bit]))
            list_add(&lanes, layout->thread[bit]);
    return lanes;
}

/* The reader gets whole vectors, side by side in the banks. A swizzle then spreads the writer's lanes too. */
static Tile *conversion_tile(Lowering *lowering, Value *value, const Layout *from, const Layout *to, uint32_t bits)
{
    const int element_bits = trailing_zeros((uint64_t)type_bytes(value->type));
    const BitList registers = list_filter(&to->registers, bits);
    BitList order = list_slice(&registers, 0, lowering->plan->is_plain ? 0 : CHUNK_BITS - element_bits);
    const BitList lanes = lanes_served_together(to, element_bits + order.count, bits);
    order = list_with_prefix(&lanes, &order);
    list_add_set(&order, bits);
    Tile *tile = tile_create(lowering, value, "tile", &order);
    const int written_bits = tile_vector(lowering, tile, list_set(&from->registers)).count;
    const BitList writers = lanes_served_together(from, element_bits + written_bits, bits);
    if (!lowering->plan->is_plain)
        tile_swizzle(tile, &writers);
    return tile;
}

static void read_back(Lowering *lowering, const Tile *tile, Point point, const BitList *registers,
                      const Storage *storage)
{
    tile_effect(lowering, tile, false);
    read_tile(lowering, tile, tile_origin(lowering, tile, &point), point, registers, storage);
}

Storage *convert_layout(Lowering *lowering, Value *value, const Layout *layout)
{
    const Tile *resident = lowered(lowering, value)->resident;
    if (resident) {
        Layout to = *layout;
        const BitList vector = tile_vector(lowering, resident, list_set(&to.registers));
        to.registers = list_with_prefix(&to.registers, &vector);
        Storage *storage = declare_storage(lowering, value, &to, NULL);
        read_back(lowering, resident, thread_point(lowering, &to), &to.registers, storage);
        return storage;
    }

    const Layout *home = lowering->layouts->homes[value->id];
    const uint32_t varying = varying_bits(lowering, value);
    const int excess = count_ones(varying) + trailing_zeros((uint64_t)type_bytes(value->type)) - MAX_TILE_BITS;
    const BitList common = list_filter(&layout->registers, list_set(&home->registers));
    const BitList parts = list_slice(&common, maximum(common.count - excess, 0), common.count);
    const BitList registers = list_filter(&layout->registers, ~list_set(&parts));

    write_comment(lowering, string_format(lowering->arena, "Other threads need %s, so it goes through shared memory.",
                                          value->name ? value->name : "this value"));
    const Tile *tile = conversion_tile(lowering, value, home, layout, varying & ~list_set(&parts));
    Storage *storage = declare_storage(lowering, value, layout, NULL);
    storage->variable->is_from_source = false;
    storage->variable->wanted = derived_name(lowering, value, "moved");
    Point from = thread_point(lowering, home), to = thread_point(lowering, layout);
    bind_bits(&to, &parts, iterate(lowering, &from, &parts, "part|piece"));
    write_tile(lowering, tile, value, from, home);
    read_back(lowering, tile, to, &registers, storage);
    return storage;
}
