#include "lower/store.h"

#include "lower/access.h"
#include "lower/atomic.h"
#include "lower/convert.h"
#include "lower/element.h"
#include "lower/hopper/boxes.h"
#include "lower/point.h"
#include "lower/storage.h"
#include "lower/tile.h"
#include "lower/vector_test.h"
#include "lower/write.h"

enum { NARROW_STORE_UNROLL_BITS = 3 };

static void write_one(Lowering *lowering, const Op *op, const Point *point, Expression *value, const VectorTest *test)
{
    open_if(lowering, single_mask(lowering, op, point, test));
    if (op->kind == OP_ATOMIC) {
        write_call(lowering, atomic_call(lowering, op, point, value));
        return;
    }
    Expression *place = access_place(lowering, op, point);
    if (op->as.cache == CACHE_DEFAULT)
        write_assignment(lowering, place, value);
    else
        write_move(
            lowering, op, 1, place,
            use(lowering, declare(lowering, value_type(lowering, operand(op, ACCESS_VALUE)), "value", 0, value)));
}

static void write_vector(Lowering *lowering, const Op *op, int count, Expression *to, Expression *from)
{
    Arena *arena = lowering->arena;
    if (op->kind == OP_STORE) {
        write_move(lowering, op, count, to, from);
        return;
    }
    const Type type = result(op)->type;
    const char *suffix = type_bytes(type) == 4
                             ? string_format(arena, "add_vector<%d>", count)
                             : string_format(arena, "add_pairs<%d, %s2>", count, scalar_info[type.scalar].c_name);
    Expression *add = CALL_HELPER(arena, HELPER_ATOMIC, suffix, make_address(arena, to), make_address(arena, from));
    write_call(lowering, with_width(add, count));
}

/* A counter may have only one loop, so a second loop over the same bits takes a twin. */
static Variable *twin_counter(Lowering *lowering, Point *point, const BitList *vector)
{
    Variable *twin = counter_create(lowering, ELEMENT_COUNTER, vector->count);
    for (int i = 0; i < vector->count; i++)
        point->bits[vector->bits[i]].source = twin;
    return twin;
}

/* With `is_checked`, the code is already under the access's check. */
static void write_registers(Lowering *lowering, const Op *op, Point point, const BitList *registers, bool is_checked)
{
    Arena *arena = lowering->arena;
    const Layout *layout = lowering->layouts->of_ops[op->id];
    const BitList vector = vector_of(lowering, op, layout);
    Variable *counter = open_vectors(lowering, &point, registers, &vector);
    if (!counter) {
        write_one(lowering, op, &point, element(lowering, operand(op, ACCESS_VALUE), &point), &(VectorTest){0});
        return;
    }
    Expression *values = consecutive_elements(lowering, operand(op, ACCESS_VALUE), &point, counter);
    const Point first = point_at(point, counter, 0);
    VectorTest test = vector_test(lowering, op, &point, counter, false);
    if (is_checked)
        test = (VectorTest){
            .condition = test.dynamic, .dynamic = test.dynamic, .is_all_or_nothing = test.is_all_or_nothing};
    Statement *branch = open_if(lowering, test.condition);
    write_vector(lowering, op, 1 << vector.count, access_place(lowering, op, &first), values);
    if (!branch || leaves_no_elements(&test))
        return;
    lowering->body = &branch->otherwise;
    counter = twin_counter(lowering, &point, &vector);
    open_counter(lowering, counter, 0);
    write_one(lowering, op, &point,
              make_index(arena, values->operands[0], make_sum(arena, values->operands[1], use(lowering, counter))),
              &test);
}

/* Neighbouring lanes take neighbouring elements of the part, straight from its tile. */
static void write_narrow_part(Lowering *lowering, const Op *op, const Tile *tile, Point point, const Layout *layout,
                              const BitList *vector)
{
    BitList order = *vector;
    for (int bit = 0; bit < LANE_BITS; bit++)
        list_add(&order, layout->thread[bit]);
    order = list_with_prefix(&layout->registers, &order);
    for (int bit = 0; bit < order.count; bit++)
        point.bits[order.bits[bit]] = bit < LANE_BITS ? (Bit){lowering->out->thread, (int8_t)bit, 0} : (Bit){0};
    const BitList rest = list_slice(&order, LANE_BITS, order.count);
    const TileOrigin origin = tile_origin(lowering, tile, &point, false);
    Body *outer = lowering->body;
    Variable *counter = iterate(lowering, &point, &rest, ELEMENT_COUNTER);
    /* In a rolled loop nvcc would repeat an address's divisions for each element. A thread can keep two addresses. */
    const uint32_t uneven = list_set(&rest) & ~surveyed(lowering->survey, operand(op, ACCESS_POINTER))->affine;
    if (counter && count_ones(uneven) != 1) {
        counter->is_rolled = true;
        outer->last->unroll_count = number(lowering, 1 << minimum(rest.count, NARROW_STORE_UNROLL_BITS));
    }
    write_one(lowering, op, &point, tile_place(lowering, tile, origin, &point), &(VectorTest){0});
}

static void write_in_parts(Lowering *lowering, const Op *op, Effect effect)
{
    Value *value = operand(op, ACCESS_VALUE);
    Layout layout = *lowering->layouts->of_ops[op->id];
    const BitList vector = vector_of(lowering, op, &layout);
    Point point = thread_point(lowering, &layout);
    const AccessForm *access = access_form(lowering->form, op);
    BitList parts = access->box_parts;
    const Tile *tile = access->box ? send_boxes(lowering, op, &point)
                                   : send_in_parts(lowering, value, &layout, list_set(&vector), &point, &parts);
    layout.registers = list_filter(&layout.registers, ~list_set(&parts));
    effect.is_repeated = true;
    write_effect(lowering, effect);
    if (access->box)
        try_box_store(lowering, op, tile, &point);
    const bool has_narrow_parts = access->has_narrow_parts && vector.count;
    Statement *branch = open_if(lowering, has_narrow_parts ? access_check(lowering, op) : NULL);

    Lowered *known = lowered(lowering, value);
    Storage *part = receive_part(lowering, value, tile, layout, &point);
    part->next = known->storages;
    known->storages = part;
    write_registers(lowering, op, point, &layout.registers, has_narrow_parts);
    known->storages = part->next;
    if (!branch)
        return;
    lowering->body = &branch->otherwise;
    write_comment(lowering, "No vector fits these addresses, so neighbouring lanes store neighbouring elements.");
    tile_effect(lowering, tile, false);
    write_narrow_part(lowering, op, tile, point, &layout, &vector);
}

void write_elements(Lowering *lowering, const Op *op, Effect effect)
{
    const Layout *layout = lowering->layouts->of_ops[op->id];
    if (access_form(lowering->form, op)->is_in_parts)
        write_in_parts(lowering, op, effect);
    else
        write_registers(lowering, op, thread_point(lowering, layout), &layout->registers, false);
}

void lower_store(Lowering *lowering, const Op *op)
{
    const Layout *layout = lowering->layouts->of_ops[op->id];
    const Effect effect = begin_access(lowering, op, layout, vector_of(lowering, op, layout).count);
    write_effect(lowering, effect);
    Expression *is_first = first_thread_test(lowering, layout_copies(layout, all_bits(operand(op, ACCESS_POINTER))));
    annotate(open_if(lowering, is_first), "the other threads hold copies");
    write_elements(lowering, op, effect);
}
