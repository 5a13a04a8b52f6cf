/* lookup.c: gather and histogram, which index shared memory by values known only at run time. */
#include "lower/lookup.h"

#include "lower/access.h"
#include "lower/element.h"
#include "lower/point.h"
#include "lower/storage.h"
#include "lower/tile.h"
#include "lower/write.h"

ValueList write_tables(Lowering *lowering, const Op *loop)
{
    ValueList tables = {0};
    if (!lowering->form->keeps_tables)
        return tables;
    const OpList ops = region_ops(lowering->arena, loop->regions[0]);
    for (int i = 0; i < ops.count; i++) {
        const Op *op = ops.items[i];
        if (op->kind != OP_GATHER || (lowering->live && !lowering->live->ops[op->id]))
            continue;
        Value *source = operand(op, 0);
        if (region_defines(loop->regions[0], source) || lowered(lowering, source)->table)
            continue;
        lowered(lowering, source)->table = plain_tile(lowering, source);
        PUSH(lowering->arena, tables, source);
    }
    return tables;
}

void forget_tables(const Lowering *lowering, const ValueList *tables)
{
    for (int i = 0; i < tables->count; i++)
        lowered(lowering, tables->items[i])->table = NULL;
}

void lower_gather(Lowering *lowering, const Op *op)
{
    const Tile *table = lowered(lowering, operand(op, 0))->table;
    lowered(lowering, result(op))->source = table ? table : plain_tile(lowering, operand(op, 0));
    const Layout *home = lowering->layouts->homes[result(op)->id];
    if (home)
        gather_into(lowering, op, home);
}

Storage *gather_into(Lowering *lowering, const Op *op, const Layout *layout)
{
    Arena *arena = lowering->arena;
    const Shape source = operand(op, 0)->type.shape, shape = result(op)->type.shape;
    const Tile *tile = lowered(lowering, result(op))->source;
    int8_t weights[MAX_INDEX_BITS] = {0};
    for (int axis = 0; axis < shape.rank; axis++)
        for (int bit = 0; bit < shape.bits[axis]; bit++)
            weights[axis_first_bit(shape, axis) + bit] =
                (int8_t)(axis == op->as.axis ? -1 : axis_first_bit(source, axis) + bit);

    Storage *storage = declare_storage(lowering, result(op), layout, NULL);
    tile_effect(lowering, tile, false);
    Point point = thread_point(lowering, layout);
    iterate(lowering, &point, &layout->registers, ELEMENT_COUNTER);
    /* An index out of range gives some element, never a fault. */
    Expression *index = make_binary(arena, element(lowering, operand(op, 1), &point), "&",
                                    number(lowering, shape_extent(source, op->as.axis) - 1));
    Expression *offset = make_sum(arena, weighted_sum(lowering, &point, weights, all_bits(result(op))),
                                  make_scaled(arena, index, 1 << axis_first_bit(source, op->as.axis)));
    write_assignment(lowering, storage_place(lowering, storage, &point),
                     make_index(arena, use(lowering, tile->pointer), offset));
    return storage;
}

void lower_histogram(Lowering *lowering, const Op *op)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    BitList order = {0};
    list_add_set(&order, all_bits(result(op)));
    Tile *bins = lowered(lowering, result(op))->resident =
        tile_create(lowering, result(op), TILE_OF_ONE_THREAD, &order);
    const Layout clearing = layout_blocked(&order, 0, lowering->layouts->num_thread_bits);
    Point point = thread_point(lowering, &clearing);
    tile_effect(lowering, bins, true);
    open_if(lowering, first_thread_test(lowering, layout_copies(&clearing, list_set(&order))));
    iterate(lowering, &point, &clearing.registers, ELEMENT_COUNTER);
    write_assignment(lowering, make_index(arena, use(lowering, bins->pointer), bits_number(lowering, &point, &order)),
                     number(lowering, 0));
    lowering->body = outer;

    const Layout *layout = lowering->layouts->of_ops[op->id];
    point = thread_point(lowering, layout);
    tile_effect(lowering, bins, true);
    open_if(lowering, first_thread_test(lowering, layout_copies(layout, all_bits(operand(op, 0)))));
    iterate(lowering, &point, &layout->registers, ELEMENT_COUNTER);
    Expression *bin = use(lowering, declare(lowering, C_INT, "bin", 0, element(lowering, operand(op, 0), &point)));
    Expression *counts = make_binary(arena, make_cast(arena, C_UINT32, bin), "<", number(lowering, 1 << order.count));
    open_if(lowering, make_and(arena, access_mask(lowering, op, &point), counts));
    write_call(lowering, CALL_HELPER(arena, HELPER_ATOMIC, "add",
                                     make_address(arena, make_index(arena, use(lowering, bins->pointer), bin)),
                                     number(lowering, 1)));
}
