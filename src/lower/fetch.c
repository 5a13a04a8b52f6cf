/* fetch.c: copies a tile into its stage of a ring, by cp.async. */
#include "lower/lowering.h"

enum { MIN_ASYNC_BYTES = 4, PRODUCER_UNROLL_BITS = 2 };

void place_tiles(Lowering *lowering, const Op *loop, Variable *ring, Buffer *buffer, Expression *start)
{
    Arena *arena = lowering->arena;
    int offset = 0;
    FOR_EACH_OP (fetch, loop->regions[1]) {
        if (fetch->kind != OP_FETCH)
            continue;
        const BitList order = memory_order(lowering->layouts, operand(fetch, ACCESS_POINTER));
        Tile *tile = lowered(lowering, result(fetch))->resident = operand_tile(lowering, result(fetch), &order);
        tile->buffer = buffer;
        Expression *place = make_index(arena, use(lowering, ring), make_sum(arena, start, number(lowering, offset)));
        point_tile(lowering, tile, result(fetch), "tile", make_address(arena, place));
        offset += staged_bytes(fetch);
    }
    FOR_EACH_OP (op, loop->regions[0])
        if (op->kind == OP_FETCHED)
            lowered(lowering, result(op))->resident = lowered(lowering, result(op->as.fetch))->resident;
}

/* Whether an element can be computed along these bits without an array, which only an unrolled loop could index. */
static bool needs_no_array(const Lowering *lowering, const Op *op, uint32_t bits)
{
    for (int i = 0; i < op->operands.count; i++) {
        const ValueSurvey *known = operand(op, i) ? surveyed(lowering->survey, operand(op, i)) : NULL;
        if (known && known->is_data && (bits & ~known->affine))
            return false;
    }
    return true;
}

/* In the tuned variant single elements are a rare way out, so their loop stays small and keeps no registers. */
static void roll_up(Lowering *lowering, Statement *loop)
{
    Variable *aligned = lowering->out->aligned;
    loop->variable->is_rolled = true;
    loop->unroll_count = aligned ? make_select(lowering->arena, use(lowering, aligned), number(lowering, 1),
                                               number(lowering, 1 << loop->variable->range_bits))
                                 : number(lowering, 1);
}

static void fetch_elements(Lowering *lowering, const Op *op, Expression *origin, const Point *point, Variable *counter,
                           bool is_rare)
{
    open_if(lowering, lowering->fetch_guard);
    Statement *loop = open_counter(lowering, counter, 0);
    if (loop && is_rare)
        roll_up(lowering, loop);
    Expression *place = tile_place(lowering, lowered(lowering, result(op))->resident, origin, point);
    write_assignment(lowering, place, masked_load(lowering, op, point));
}

/* A producer has few registers, so it steps through evenly spaced rows instead of keeping an address for each. */
static void spare_registers(Lowering *lowering, const Op *op, const Point *point, Statement *loop)
{
    const uint32_t bits = bits_from(point, loop->variable);
    const bool is_even = !(bits & ~surveyed(lowering->survey, operand(op, ACCESS_POINTER))->affine);
    if (is_even && needs_no_array(lowering, op, bits) && loop->variable->range_bits > PRODUCER_UNROLL_BITS) {
        loop->variable->is_rolled = true;
        loop->unroll_count = number(lowering, 1 << PRODUCER_UNROLL_BITS);
    }
}

/* A branch round the copies would keep ptxas from mixing them with the multiplies. Leaves the rare case open. */
static void copy_then_mend(Lowering *lowering, Body copies, Expression *condition)
{
    Body *outer = lowering->body;
    open_if(lowering, lowering->out->aligned ? use(lowering, lowering->out->aligned) : NULL);
    write_statement(lowering, (Statement){.kind = STATEMENT_GROUP, .body = copies});
    lowering->body = outer;
    open_if(lowering, make_unary(lowering->arena, "!", condition));
    write_comment(lowering, "These elements are not consecutive. They replace whatever zeros the copies leave.");
    write_action(lowering, "async_commit");
    write_action(lowering, "async_wait<0>");
}

/* wgmma sees ordinary stores only after a fence. That is costly among copies, so only their path has one. */
static void fence_stores(Lowering *lowering, Body *path)
{
    lowering->body = path;
    if (lowering->ring)
        write_action(lowering, "fence_async_proxy");
}

/* Addresses may be consecutive across axes, in an order that the tile does not keep. */
static BitList fetch_vector(const Lowering *lowering, const Op *op, const Tile *tile)
{
    const BitList vector = access_vector(lowering->layouts, op, lowering->layouts->of_ops[op->id]);
    int count = 0;
    while (count < vector.count && tile->position[vector.bits[count]] == count)
        count++;
    return list_slice(&vector, 0, count);
}

bool fills_with_zero(const Op *fetch)
{
    return !operand(fetch, ACCESS_VALUE) || is_zero_constant(operand(fetch, ACCESS_VALUE));
}

void lower_fetch(Lowering *lowering, const Op *op)
{
    Arena *arena = lowering->arena;
    const Layout *layout = lowering->layouts->of_ops[op->id];
    const Tile *tile = lowered(lowering, result(op))->resident;
    const BitList vector = fetch_vector(lowering, op, tile);
    const int bytes = tile->element_bytes << vector.count;
    Point point = thread_point(lowering, layout);
    write_effect(lowering, begin_access(lowering, op, layout, vector.count));
    tile_effect(lowering, tile, true);
    Expression *origin = tile_origin(lowering, tile, &point, true);
    open_if(lowering, first_thread_test(lowering, layout_copies(layout, all_bits(result(op)))));
    Body *outer = lowering->body, vectors = {0};
    lowering->body = bytes < MIN_ASYNC_BYTES ? outer : &vectors;
    Variable *counter = open_vectors(lowering, &point, &layout->registers, &vector);
    Statement *loop = layout->registers.count > vector.count ? (vectors.last ? vectors.last : outer->last) : NULL;
    if (lowering->ring && loop)
        spare_registers(lowering, op, &point, loop);
    if (bytes < MIN_ASYNC_BYTES) {
        fetch_elements(lowering, op, origin, &point, counter, false);
        fence_stores(lowering, outer);
        return;
    }

    /* A test that is the same for all of a thread's vectors is made once, which leaves the copies without branches. */
    const VectorTest test = vector_test(lowering, op, &point, counter, fills_with_zero(op));
    const bool is_tested_once = loop && test.condition && !expression_mentions(test.condition, loop->variable);
    Statement *branch = is_tested_once ? NULL : open_if(lowering, test.condition);
    const Point first = point_at(point, counter, 0);
    Expression *to = make_address(arena, tile_place(lowering, tile, origin, &first));
    Expression *from = make_address(arena, access_place(lowering, op, &first));
    write_call(lowering, MAKE_CALL(arena, string_format(arena, "copy%d_async", bytes), to, from, test.bytes));
    lowering->body = outer;
    if (is_tested_once && test.copies_unasked) {
        copy_then_mend(lowering, vectors, test.condition);
    } else {
        branch = is_tested_once ? open_if(lowering, test.condition) : branch;
        write_statement(lowering, (Statement){.kind = STATEMENT_GROUP, .body = vectors});
        if (!branch)
            return;
        lowering->body = &branch->otherwise;
    }
    Body *singles = lowering->body;
    if (is_tested_once) {
        point = thread_point(lowering, layout);
        counter = open_vectors(lowering, &point, &layout->registers, &vector);
        loop = singles->last;
        if (test.is_dynamic && needs_no_array(lowering, op, bits_from(&point, loop->variable)))
            roll_up(lowering, loop);
    }
    fetch_elements(lowering, op, origin, &point, counter, test.is_dynamic);
    fence_stores(lowering, singles);
}
