#include "lower/dot.h"

#include "lower/ampere/mma.h"
#include "lower/element.h"
#include "lower/hopper/wgmma.h"
#include "lower/point.h"
#include "lower/storage.h"
#include "lower/tile.h"
#include "lower/write.h"

static const Tile *find_tile(Lowering *lowering, const DotSide *side)
{
    Value *value = without_views(side->value);
    Lowered *known = lowered(lowering, value);
    if (is_made_by(value, OP_FETCHED))
        return known->resident;
    if (known->operand)
        return known->operand;
    Body *outer = lowering->body;
    lowering->body = known->site;
    known->operand = tile_of_shape(lowering, side->tile);
    tile_allocate(lowering, known->operand, value, TILE_OF_BLOCK);
    write_tile(lowering, known->operand, value, thread_point(lowering, side->writers), side->writers);
    if (lowering->form->has_async_multiplies)
        write_action(lowering, HELPER_FENCE_ASYNC_PROXY);
    lowering->body = outer;
    return known->operand;
}

Operand begin_operand(Lowering *lowering, const Op *dot, int index)
{
    const DotSide *side = &lowering->form->dots[dot->id]->sides[index];
    return (Operand){*side, .tile = side->tile ? find_tile(lowering, side) : NULL};
}

void aim_operand(Lowering *lowering, Operand *operand, Point point)
{
    operand->point = point;
    look_through_views(operand->side.value, &point);
    operand->origin = operand->tile ? tile_origin(lowering, operand->tile, &point, false) : (TileOrigin){0};
}

Expression *operand_element(Lowering *lowering, const Operand *operand, Point point)
{
    if (!operand->tile)
        return element(lowering, operand->side.value, &point);
    look_through_views(operand->side.value, &point);
    return tile_place(lowering, operand->tile, operand->origin, &point);
}

void note_reads(Lowering *lowering, const Operand operands[2])
{
    for (int i = 0; i < 2; i++)
        if (operands[i].tile)
            tile_effect(lowering, operands[i].tile, false);
}

Point side_point(const DotSide *side, const Point *result_point, int result_bits)
{
    Point point = {0};
    for (int bit = 0; bit < result_bits; bit++)
        if (side->from_result[bit] >= 0)
            point.bits[side->from_result[bit]] = result_point->bits[bit];
    return point;
}

void iterate_tiles(Lowering *lowering, Point *point, const BitList *registers, uint32_t bits, const char *name)
{
    const BitList chosen = list_filter(registers, bits);
    iterate(lowering, point, &chosen, name);
}

Storage *start_total(Lowering *lowering, const Op *dot)
{
    const Layout *layout = lowering->layouts->of_ops[dot->id];
    Variable *start = whole_array(lowering, operand(dot, 2), layout);
    Storage *total = declare_storage(lowering, result(dot), layout, NULL);
    write_assignment(lowering, use(lowering, total->variable), use(lowering, start));
    return total;
}

void add_partial_sum(Lowering *lowering, const Storage *total, Point point, Variable *partial, int count)
{
    Body *outer = lowering->body;
    const BitList bits = list_slice(&total->layout.registers, 0, count);
    iterate(lowering, &point, &bits, ELEMENT_COUNTER);
    Expression *place = storage_place(lowering, total, &point);
    write_assignment(lowering, place,
                     make_binary(lowering->arena, place, "+", array_place(lowering, partial, &point, &bits)));
    lowering->body = outer;
}

void lower_dot(Lowering *lowering, const Op *op)
{
    static void (*const multipliers[NUM_MATRIX_KINDS])(Lowering *, const Op *) = {
        [MATRIX_FMA] = multiply_with_fmas, [MATRIX_MMA] = multiply_with_mma, [MATRIX_WGMMA] = multiply_with_wgmma};
    multipliers[lowering->form->dots[op->id]->unit->kind](lowering, op);
}
