/* access.c: loads, stores and fetches. Each moves whole vectors where vector_test allows, and else single elements
 * under their masks.
 */
#include "lower/lowering.h"

enum { MIN_ASYNC_BYTES = 4 };

static Effect access_effect(const Lowering *lowering, const Op *op, const Layout *layout)
{
    const Value *pointer = operand(op, ACCESS_POINTER);
    const ValueSurvey *known = surveyed(lowering->survey, pointer);
    Effect effect = {.roots = known->roots, .writes = op_has(op, WRITES_MEMORY)};
    effect.is_by_first_thread = effect.writes && value_bits(pointer) == 0;
    /* A strided block names no element twice. Every copy of a thread reads, but only one writes. */
    const bool is_strided = known->affine == all_bits(pointer) && known->varying == all_bits(pointer);
    if (is_strided && (effect.writes || !layout_copies(layout, known->varying))) {
        effect.address = pointer;
        effect.layout = arena_copy(lowering->arena, layout, sizeof *layout);
    }
    return effect;
}

Effect begin_access(Lowering *lowering, const Op *op, const Layout *layout, int vector_bits)
{
    const int bytes = scalar_info[operand(op, ACCESS_POINTER)->type.scalar].bytes << vector_bits;
    const Tile *tile = op->kind == OP_FETCH ? lowered(lowering, result(op))->resident : NULL;
    note_access(lowering, (Access){op, tile, *layout, bytes, op_has(op, WRITES_MEMORY)});
    return access_effect(lowering, op, layout);
}

Expression *access_place(Lowering *lowering, const Op *op, const Point *point)
{
    return make_dereference(lowering->arena, element(lowering, operand(op, ACCESS_POINTER), point));
}

Expression *access_mask(Lowering *lowering, const Op *op, const Point *point)
{
    return operand(op, ACCESS_MASK) ? element(lowering, operand(op, ACCESS_MASK), point) : NULL;
}

static Expression *load_fallback(Lowering *lowering, const Op *op, const Point *point)
{
    return operand(op, ACCESS_VALUE) ? element(lowering, operand(op, ACCESS_VALUE), point)
                                     : zero_of(lowering, result(op));
}

static Expression *masked_load(Lowering *lowering, const Op *op, const Point *point)
{
    Expression *mask = access_mask(lowering, op, point), *place = access_place(lowering, op, point);
    return mask ? make_select(lowering->arena, mask, place, load_fallback(lowering, op, point)) : place;
}

/* Moves `count` elements between two places, with the op's cache hint. */
static void write_move(Lowering *lowering, const Op *op, int count, Expression *to, Expression *from)
{
    static const char *const hints[] = {NULL, "ca", "cg",          "cs",         "cv",
                                        "wb", "wt", "evict_first", "evict_last", "volatile"};
    Arena *arena = lowering->arena;
    const int bytes = count * scalar_info[operand(op, ACCESS_POINTER)->type.scalar].bytes;
    to = make_address(arena, to);
    from = make_address(arena, from);
    if (op->as.cache == CACHE_DEFAULT) {
        write_call(lowering, copy_call(lowering, bytes, to, from));
        return;
    }
    const char *function =
        string_format(arena, "%s_%s<%d>", op->kind == OP_STORE ? "store" : "load", hints[op->as.cache], bytes);
    write_call(lowering, MAKE_CALL(arena, function, to, from));
}

static void load_one(Lowering *lowering, const Op *op, const Point *point, Expression *to)
{
    if (op->as.cache == CACHE_DEFAULT) {
        write_assignment(lowering, to, masked_load(lowering, op, point));
        return;
    }
    Statement *branch = open_if(lowering, access_mask(lowering, op, point));
    write_move(lowering, op, 1, to, access_place(lowering, op, point));
    if (branch) {
        lowering->body = &branch->otherwise;
        write_assignment(lowering, to, load_fallback(lowering, op, point));
    }
}

/* Opens the loop over a thread's vectors, and returns the counter within one, which has no loop yet. */
static Variable *open_vectors(Lowering *lowering, Point *point, const BitList *registers, const BitList *vector)
{
    const BitList rest = list_filter(registers, ~list_set(vector));
    iterate(lowering, point, &rest, vector->count ? VECTOR_COUNTER : ELEMENT_COUNTER);
    Variable *counter = counter_create(lowering, ELEMENT_COUNTER, vector->count);
    bind_bits(point, vector, counter);
    return counter;
}

/* A counter may have only one loop, so a second loop over the same bits takes a twin. */
static Variable *twin_counter(Lowering *lowering, Point *point, const BitList *vector)
{
    Variable *twin = counter_create(lowering, ELEMENT_COUNTER, vector->count);
    for (int i = 0; i < vector->count; i++)
        point->bits[vector->bits[i]].source = twin;
    return twin;
}

Storage *load_into(Lowering *lowering, const Op *op, const Layout *wanted)
{
    Body *outer = lowering->body;
    Layout layout = *wanted;
    const BitList vector = vector_bits(lowering->layouts, operand(op, ACCESS_POINTER), &layout);
    layout.registers = list_with_prefix(&layout.registers, &vector);
    Point point = thread_point(lowering, &layout);
    write_effect(lowering, begin_access(lowering, op, &layout, vector.count));
    if (!layout.registers.count && op->as.cache == CACHE_DEFAULT)
        return declare_storage(lowering, result(op), &layout, masked_load(lowering, op, &point));

    Storage *storage = declare_storage(lowering, result(op), &layout, NULL);
    Variable *counter = open_vectors(lowering, &point, &layout.registers, &vector);
    Statement *branch = NULL;
    if (counter) {
        const Point first = point_at(point, counter, 0);
        branch = open_if(lowering, vector_test(lowering, op, &point, counter, false).condition);
        storage->variable->is_aligned = true;
        write_move(lowering, op, 1 << vector.count, storage_place(lowering, storage, &first),
                   access_place(lowering, op, &first));
        lowering->body = branch ? &branch->otherwise : NULL;
    }
    if (branch || !counter) {
        open_counter(lowering, counter, 0);
        load_one(lowering, op, &point, storage_place(lowering, storage, &point));
    }
    lowering->body = outer;
    return storage;
}

/* Another program may write the scalar at any time. One thread reads it, so that all take one path afterwards. */
static void load_volatile_scalar(Lowering *lowering, const Op *op)
{
    Body *outer = lowering->body;
    Tile *tile = lowered(lowering, result(op))->resident = tile_create(lowering, result(op), "shared", &(BitList){0});
    write_effect(lowering, begin_access(lowering, op, lowering->layouts->of_ops[op->id], 0));
    tile_effect(lowering, tile, true);
    open_if(lowering, first_thread_test(lowering, bit_range(0, lowering->layouts->num_thread_bits)));
    Body *guarded = lowering->body;
    Expression *seen = use(lowering, declare(lowering, value_type(lowering, result(op)), "seen", 0, NULL));
    load_one(lowering, op, &(Point){0}, seen);
    lowering->body = guarded;
    write_assignment(lowering, tile_place(lowering, tile, NULL, &(Point){0}), seen);
    lowering->body = outer;
}

void lower_load(Lowering *lowering, const Op *op)
{
    if (op_has_effect(op) && value_bits(result(op)) == 0)
        load_volatile_scalar(lowering, op);
    else
        plan_value(lowering, result(op));
}

static void store_one(Lowering *lowering, const Op *op, const Point *point, Expression *value)
{
    open_if(lowering, access_mask(lowering, op, point));
    Expression *place = access_place(lowering, op, point);
    if (op->as.cache == CACHE_DEFAULT)
        write_assignment(lowering, place, value);
    else
        write_move(
            lowering, op, 1, place,
            use(lowering, declare(lowering, value_type(lowering, operand(op, ACCESS_VALUE)), "value", 0, value)));
}

void lower_store(Lowering *lowering, const Op *op)
{
    Arena *arena = lowering->arena;
    const Layout *layout = lowering->layouts->of_ops[op->id];
    const Value *pointer = operand(op, ACCESS_POINTER);
    const BitList vector = vector_bits(lowering->layouts, pointer, layout);
    Point point = thread_point(lowering, layout);
    write_effect(lowering, begin_access(lowering, op, layout, vector.count));
    open_if(lowering, first_thread_test(lowering, layout_copies(layout, all_bits(pointer))));
    Variable *counter = open_vectors(lowering, &point, &layout->registers, &vector);
    if (!counter) {
        store_one(lowering, op, &point, element(lowering, operand(op, ACCESS_VALUE), &point));
        return;
    }
    Expression *values = consecutive_elements(lowering, operand(op, ACCESS_VALUE), &point, counter);
    const Point first = point_at(point, counter, 0);
    Statement *branch = open_if(lowering, vector_test(lowering, op, &point, counter, false).condition);
    write_move(lowering, op, 1 << vector.count, access_place(lowering, op, &first), values);
    if (!branch)
        return;
    lowering->body = &branch->otherwise;
    counter = twin_counter(lowering, &point, &vector);
    open_counter(lowering, counter, 0);
    store_one(lowering, op, &point,
              make_index(arena, values->operands[0], make_sum(arena, values->operands[1], use(lowering, counter))));
}

/* In the tuned variant the loop over single elements is a rare way out, so it stays small and keeps no registers. */
static void fetch_elements(Lowering *lowering, const Op *op, Expression *origin, const Point *point, Variable *counter,
                           bool is_rare)
{
    Statement *loop = open_counter(lowering, counter, 0);
    if (loop && is_rare) {
        Variable *aligned = lowering->out->aligned;
        counter->is_rolled = true;
        loop->unroll_count = aligned ? make_select(lowering->arena, use(lowering, aligned), number(lowering, 1),
                                                   number(lowering, 1 << counter->range_bits))
                                     : number(lowering, 1);
    }
    Expression *place = tile_place(lowering, lowered(lowering, result(op))->resident, origin, point);
    write_assignment(lowering, place, masked_load(lowering, op, point));
}

/* A producer has few registers, so it steps through evenly spaced rows instead of keeping an address for each. */
static void spare_registers(Lowering *lowering, const Op *op, const Point *point, Statement *loop)
{
    enum { UNROLL_BITS = 2 };
    const uint32_t bits = bits_from(point, loop->variable);
    bool is_even = !(bits & ~surveyed(lowering->survey, operand(op, ACCESS_POINTER))->affine);
    for (int i = ACCESS_MASK; i < op->operands.count; i++) {
        const ValueSurvey *known = operand(op, i) ? surveyed(lowering->survey, operand(op, i)) : NULL;
        is_even &= !known || !known->is_data || !(known->varying & bits);
    }
    if (is_even && loop->variable->range_bits > UNROLL_BITS) {
        loop->variable->is_rolled = true;
        loop->unroll_count = number(lowering, 1 << UNROLL_BITS);
    }
}

bool lower_fetch(Lowering *lowering, const Op *op)
{
    Arena *arena = lowering->arena;
    const Layout *layout = lowering->layouts->of_ops[op->id];
    const Tile *tile = lowered(lowering, result(op))->resident;
    const BitList vector = vector_bits(lowering->layouts, operand(op, ACCESS_POINTER), layout);
    const int bytes = tile->element_bytes << vector.count;
    Point point = thread_point(lowering, layout);
    write_effect(lowering, begin_access(lowering, op, layout, vector.count));
    tile_effect(lowering, tile, true);
    Expression *origin = tile_origin(lowering, tile, &point);
    open_if(lowering, first_thread_test(lowering, layout_copies(layout, all_bits(result(op)))));
    Body *outer = lowering->body;
    Variable *counter = open_vectors(lowering, &point, &layout->registers, &vector);
    if (lowering->ring && lowering->body != outer)
        spare_registers(lowering, op, &point, outer->last);
    if (bytes < MIN_ASYNC_BYTES) {
        fetch_elements(lowering, op, origin, &point, counter, false);
        return true;
    }
    const bool fills_with_zero = !operand(op, ACCESS_VALUE) || is_zero_constant(operand(op, ACCESS_VALUE));
    const VectorTest test = vector_test(lowering, op, &point, counter, fills_with_zero);
    const Point first = point_at(point, counter, 0);
    Statement *branch = open_if(lowering, test.condition);
    Expression *to = make_address(arena, tile_place(lowering, tile, origin, &first));
    Expression *from = make_address(arena, access_place(lowering, op, &first));
    write_call(lowering, MAKE_CALL(arena, string_format(arena, "copy%d_async", bytes), to, from, test.bytes));
    if (branch) {
        lowering->body = &branch->otherwise;
        fetch_elements(lowering, op, origin, &point, counter, test.is_dynamic);
    }
    return branch != NULL;
}
