#include "lower/hopper/boxes.h"

#include "lower/access.h"
#include "lower/box_tests.h"
#include "lower/element.h"
#include "lower/fetch.h"
#include "lower/hopper/ring.h"
#include "lower/point.h"
#include "lower/storage.h"
#include "lower/tile.h"
#include "lower/write.h"

/* nvcc would divide again in every trip, and the producer could not keep up with small tiles. */
static Expression *first_address(Lowering *lowering, Value *pointer)
{
    return element(lowering, pointer, &(Point){.is_lone = true, .is_unwrapped = true});
}

static bool is_sum_from(const Expression *address, const Variable *base)
{
    return address->variable == base || (is_binary(address, "+") && is_sum_from(address->operands[0], base));
}

/* The terms that the address adds to its base. Their sum may need 64 bits. */
static Expression *sum_of_offsets(Arena *arena, const Expression *address)
{
    const Expression *before = address->operands[0];
    if (before->variable)
        return address->operands[1];
    Expression *sum = sum_of_offsets(arena, before);
    return make_binary(arena, before->operands[0]->variable ? make_cast(arena, C_INT64, sum) : sum, "+",
                       address->operands[1]);
}

static Expression *offset_from(Lowering *lowering, Variable *base, Expression *address)
{
    if (!is_sum_from(address, base))
        return make_binary(lowering->arena, address, "-", use(lowering, base));
    return address->variable ? number(lowering, 0) : sum_of_offsets(lowering->arena, address);
}

static bool same_stride(const HostExpression *left, const HostExpression *right)
{
    if (!left || !right)
        return left == right;
    return left->kind == right->kind && left->integer == right->integer &&
           same_stride(left->operands[0], right->operands[0]) && same_stride(left->operands[1], right->operands[1]);
}

static Expression *tensor_map(Lowering *lowering, const Op *op, const Tile *tile, int row_bits, int column_bits)
{
    ThreadKernel *out = lowering->out;
    Arena *arena = lowering->arena;
    const AccessForm *access = access_form(lowering->form, op);
    const Box *box = access->box;
    TensorMap map = {box->base,     box->row_stride,  tile->shape.element_bytes,
                     1 << row_bits, 1 << column_bits, access->check ? access->check->assumptions : NULL,
                     NULL};
    for (int i = 0; i < out->maps.count; i++) {
        const TensorMap *known = &out->maps.items[i];
        if (known->base == map.base && known->box_rows == map.box_rows && known->box_columns == map.box_columns &&
            known->assumptions == map.assumptions && same_stride(known->row_stride, map.row_stride))
            return make_address(arena, use(lowering, known->variable));
    }
    const char *name = string_format(arena, "%s_map", out->parameters.items[box->base]->wanted);
    map.variable = variable_create(arena, c_other(C_BASE_MAP_PARAMETER), name, 0);
    map.variable->is_pinned = map.variable->is_from_source = true;
    PUSH(arena, out->parameters, map.variable);
    PUSH(arena, out->maps, map);
    Expression *address = make_address(arena, use(lowering, map.variable));
    Body *outer = lowering->body;
    lowering->body = lowering->ring->prologue;
    open_if(lowering, access_check(lowering, op));
    write_call(lowering, CALL_HELPER(arena, HELPER_PREFETCH_MAP, NULL, address));
    lowering->body = outer;
    return address;
}

/* Under a test of the thread's number, each copy takes a loop of its own, and small tiles would come too slowly. */
static Expression *is_issuer(Lowering *lowering)
{
    Arena *arena = lowering->arena;
    return make_and(arena, make_binary(arena, use(lowering, lowering->ring->warp), "==", number(lowering, 0)),
                    make_helper_call(arena, HELPER_ELECT_LANE, NULL, NULL, 0));
}

static void copy_boxes(Lowering *lowering, const Op *op, const Box *box, Expression *offset, Expression *barrier)
{
    Arena *arena = lowering->arena;
    const Tile *tile = lowered(lowering, result(op))->resident;
    const Shape shape = result(op)->type.shape;
    const int row_bits = minimum(shape.bits[box->row_axis], MAX_BOX_ROW_BITS);
    const int column_bits = trailing_zeros((uint64_t)(tile->shape.row_bytes / tile->shape.element_bytes));
    BitList rows = {0}, columns = {0}, boxes = {0};
    list_add_set(&rows, axis_bits(shape, box->row_axis));
    list_add_set(&columns, axis_bits(shape, box->column_axis));
    list_add_set(&boxes,
                 all_bits(result(op)) & ~bit_range(rows.bits[0], row_bits) & ~bit_range(columns.bits[0], column_bits));
    open_if(lowering, is_issuer(lowering));
    write_call(lowering, CALL_HELPER(arena, HELPER_MBARRIER_EXPECT_BYTES, NULL, barrier, fetched_bytes(lowering, op)));
    Point point = {0};
    iterate(lowering, &point, &boxes, "box|b");
    Expression *to = make_address(arena, tile_place(lowering, tile, (TileOrigin){0}, &point)),
               *row = bits_number(lowering, &point, &rows);
    Expression *column = make_sum(arena, make_cast(arena, C_INT, offset), bits_number(lowering, &point, &columns));
    Expression *map = tensor_map(lowering, op, tile, row_bits, column_bits);
    row = row ? row : number(lowering, 0);
    Value *in_common = access_form(lowering->form, op)->in_common;
    write_call(lowering, in_common
                             ? CALL_HELPER(arena, HELPER_TMA_LOAD_FOR_PAIR, NULL, to, map, row, column, barrier,
                                           scalar_value(lowering, in_common), use(lowering, lowering->ring->stage))
                             : CALL_HELPER(arena, HELPER_TMA_LOAD, NULL, to, map, row, column, barrier));
}

void lower_in_common(Lowering *lowering, const Op *op)
{
    if (!lowering->ring->paired)
        return;
    Expression *test = make_and(lowering->arena, lowering->ring->paired, scalar_value(lowering, operand(op, 0)));
    Variable *answer = declare(lowering, C_BOOL, derived_name(lowering, result(op->as.fetch), "is_in_common"), 0, test);
    annotate(lowering->body->last, "the other block of the pair wants the same tiles");
    answer->is_pinned = true;
    lowered(lowering, result(op))->bound = use(lowering, answer);
}

/* Declares the offset of the tile's first element, and returns the test of whether TMA can move the tile. */
static Expression *test_box(Lowering *lowering, const Op *op, const char *offset_name, Expression **offset)
{
    Arena *arena = lowering->arena;
    const Box *box = access_form(lowering->form, op)->box;
    Value *pointer = operand(op, ACCESS_POINTER);
    Expression *condition = make_and(arena, access_check(lowering, op), box_tests(lowering, &box->tests));
    Variable *base = lowering->out->parameters.items[box->base];
    *offset = use(lowering, declare(lowering, C_UINT64, offset_name, 0,
                                    offset_from(lowering, base, first_address(lowering, pointer))));
    condition = make_and(arena, condition, make_binary(arena, *offset, "<", make_literal(arena, "TMA_REACH")));
    if (box->is_aligned)
        return condition;
    Expression *rest =
        make_binary(arena, *offset, "%", number(lowering, VECTOR_BYTES / scalar_info[pointer->type.scalar].bytes));
    return make_and(arena, condition, make_binary(arena, rest, "==", number(lowering, 0)));
}

/* Returns the branch, whose other arm must copy the tile. */
static Statement *try_box(Lowering *lowering, const Op *op, const Box *box)
{
    Expression *offset = NULL;
    Statement *branch =
        open_if(lowering, test_box(lowering, op, derived_name(lowering, result(op), "offset"), &offset));
    annotate(branch, "TMA takes a tile that its mask leaves whole");
    copy_boxes(lowering, op, box, offset, lowering->ring->filled);
    return branch;
}

void lower_producer_fetch(Lowering *lowering, const Op *op)
{
    const Box *box = access_form(lowering->form, op)->box;
    Body *copying = lowering->body = box ? &try_box(lowering, op, box)->otherwise : lowering->body;
    lower_fetch(lowering, op);
    lowering->body = copying;

    /* Copies need a proxy fence once they have landed. If they are rare, waiting here spares the consumers theirs. */
    if (box && box->is_nearly_sure) {
        write_action(lowering, HELPER_ASYNC_COMMIT);
        write_counted_action(lowering, HELPER_ASYNC_WAIT, 0);
        write_action(lowering, HELPER_FENCE_ASYNC_PROXY);
    } else {
        write_call(lowering, CALL_HELPER(lowering->arena, HELPER_MBARRIER_TRACK_COPIES, NULL, lowering->ring->filled));
    }
}

const Tile *send_boxes(Lowering *lowering, const Op *store, Point *point)
{
    const AccessForm *access = access_form(lowering->form, store);
    Value *value = operand(store, ACCESS_VALUE);
    Ring *ring = lowering->ring;
    Expression *test = test_box(lowering, store, "box_offset", &ring->stored_offset);
    ring->stores_box = use(lowering, declare(lowering, C_BOOL, "is_whole_box", 0, test));
    write_comment(
        lowering,
        "The result goes through shared memory. A warp fills one of its two boxes there while the other leaves.");
    Tile *tile = tile_of_shape(lowering, &access->box_tile);
    tile_allocate(lowering, tile, value, TILE_OF_BLOCK);
    tile->buffer->is_within_warps = true;
    keep_to_end(tile->buffer);

    Layout home = *lowering->layouts->homes[value->id];
    Point from = thread_point(lowering, &home);
    bind_bits(point, &access->box_parts, iterate(lowering, &from, &access->box_parts, "part|piece"));
    home.registers = list_filter(&home.registers, ~list_set(&access->box_parts));
    write_counted_action(lowering, HELPER_TMA_STORE_WAIT, 1);
    write_tile(lowering, tile, value, from, &home);
    write_action(lowering, HELPER_FENCE_ASYNC_PROXY);
    write_warp_barrier(lowering, "all lanes have written their parts");
    return tile;
}

void try_box_store(Lowering *lowering, const Op *store, const Tile *tile, const Point *point)
{
    Arena *arena = lowering->arena;
    const Box *box = access_form(lowering->form, store)->box;
    const Shape shape = operand(store, ACCESS_POINTER)->type.shape;
    const int column_bits = trailing_zeros((uint64_t)(tile->shape.row_bytes / tile->shape.element_bytes));
    BitList rows = {0}, columns = {0};
    list_add_set(&rows, axis_bits(shape, box->row_axis));
    list_add_set(&columns, axis_bits(shape, box->column_axis));
    Point corner = *point;
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        if (has_bit(bit_range(rows.bits[0], STORED_ROW_BITS) | bit_range(columns.bits[0], column_bits), bit))
            corner.bits[bit] = (Bit){0};

    Body *outer = lowering->body;
    tile_effect(lowering, tile, false);
    Statement *branch = open_if(lowering, lowering->ring->stores_box);
    annotate(branch, "TMA takes a tile that its mask leaves whole");
    Expression *from =
        make_address(arena, tile_place(lowering, tile, tile_origin(lowering, tile, &corner, false), &corner));
    Expression *column = make_sum(arena, make_cast(arena, C_INT, lowering->ring->stored_offset),
                                  bits_number(lowering, &corner, &columns));
    Expression *row = bits_number(lowering, &corner, &rows),
               *map = tensor_map(lowering, store, tile, STORED_ROW_BITS, column_bits);
    open_if(lowering, first_thread_test(lowering, bit_range(0, LANE_BITS)));
    write_call(lowering,
               CALL_HELPER(arena, HELPER_TMA_STORE, NULL, map, row ? row : number(lowering, 0), column, from));
    lowering->body = outer;
    write_action(lowering, HELPER_TMA_STORE_COMMIT);
    lowering->body = &branch->otherwise;
}
