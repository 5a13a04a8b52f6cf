/* access.c: loads, and what they share with stores and fetches. Each moves whole vectors where vector_test allows,
 * and else single elements under their masks.
 */
#include "lower/access.h"

#include "lower/arithmetic.h"
#include "lower/element.h"
#include "lower/point.h"
#include "lower/prefetch.h"
#include "lower/storage.h"
#include "lower/tile.h"
#include "lower/vector_test.h"
#include "lower/write.h"

Effect begin_access(Lowering *lowering, const Op *op, const Layout *layout, int vector_bits)
{
    const int bytes = scalar_info[operand(op, ACCESS_POINTER)->type.scalar].bytes << vector_bits;
    const Tile *tile = op->kind == OP_FETCH ? lowered(lowering, result(op))->resident : NULL;
    note_access(lowering, (Access){op, tile, *layout, bytes, op_has(op, WRITES_MEMORY)});
    const Value *pointer = operand(op, ACCESS_POINTER);
    const bool writes = op_has(op, WRITES_MEMORY);
    return (Effect){.roots = surveyed(lowering->survey, pointer)->roots,
                    .writes = writes,
                    .is_fetch = op->kind == OP_FETCH,
                    .footprint = find_footprint(lowering->form->addresses, op, layout),
                    .is_by_first_thread = writes && value_bits(pointer) == 0};
}

Expression *access_check(const Lowering *lowering, const Op *op)
{
    const Check *check = access_form(lowering->form, op)->check;
    return check ? lowering->out->checks[check->index] : NULL;
}

BitList vector_of(const Lowering *lowering, const Op *op, const Layout *layout)
{
    return access_vector(lowering->layouts, access_form(lowering->form, op)->facts, op, layout);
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

static Expression *load_under(Lowering *lowering, const Op *op, const Point *point, Expression *mask)
{
    Expression *place = access_place(lowering, op, point);
    return mask ? make_select(lowering->arena, mask, place, load_fallback(lowering, op, point)) : place;
}

Expression *masked_load(Lowering *lowering, const Op *op, const Point *point)
{
    return load_under(lowering, op, point, access_mask(lowering, op, point));
}

static bool counts_elements(const Expression *term)
{
    if (term->kind == EXPRESSION_BINARY)
        return counts_elements(term->operands[0]) && counts_elements(term->operands[1]);
    return term->kind == EXPRESSION_INTEGER || (term->kind == EXPRESSION_VARIABLE && term->variable->range_bits);
}

static Expression *add_term_by_term(Arena *arena, Expression *pointer, Expression *offset)
{
    if (is_binary(offset, "+") && counts_elements(offset->operands[1]))
        return make_binary(arena, add_term_by_term(arena, pointer, offset->operands[0]), "+", offset->operands[1]);
    return make_binary(arena, pointer, "+", offset);
}

/* For an instruction in assembly, nvcc finds the constant in `p + a + 8` but not in `&p[a + 8]`. The two are the same
 * unless the sum is unsigned, and may wrap. */
static Expression *foldable_address(Lowering *lowering, const Op *op, Expression *place)
{
    const Value *pointer = without_views(operand(op, ACCESS_POINTER));
    const bool is_signed =
        is_made_by(pointer, OP_ADD_POINTER) && scalar_info[operand(pointer->op, 1)->type.scalar].is_signed;
    if (!is_signed || place->kind != EXPRESSION_INDEX || !is_binary(place->operands[1], "+"))
        return make_address(lowering->arena, place);
    return add_term_by_term(lowering->arena, place->operands[0], place->operands[1]);
}

Expression *predicated_load_of(Lowering *lowering, const Op *op, const Point *point, Expression *place,
                               Expression *mask)
{
    if (!mask)
        return place;
    return CALL_HELPER(lowering->arena, HELPER_LOAD_OR, NULL, foldable_address(lowering, op, place), mask,
                       load_fallback(lowering, op, point));
}

Expression *predicated_load(Lowering *lowering, const Op *op, const Point *point)
{
    Expression *mask = access_mask(lowering, op, point);
    return predicated_load_of(lowering, op, point, access_place(lowering, op, point), mask);
}

/* What moves a whole vector that has no hint of the author's, if copy16 will not do; else none. */
static HelperKind vector_helper(const Lowering *lowering, const Op *op)
{
    const VectorWay way = access_form(lowering->form, op)->vector_way;
    if (way == VECTOR_TRANSPOSING)
        return op->kind == OP_STORE ? HELPER_STORE16_PAST_L1 : HELPER_LOAD16_WITH_NEIGHBOURS;
    return way == VECTOR_UNSPLIT ? HELPER_STORE16 : HELPER_NONE;
}

void write_move(Lowering *lowering, const Op *op, int count, Expression *to, Expression *from)
{
    static const char *const hints[] = {NULL, "ca", "cg",          "cs",         "cv",
                                        "wb", "wt", "evict_first", "evict_last", "volatile"};
    Arena *arena = lowering->arena;
    const int bytes = count * scalar_info[operand(op, ACCESS_POINTER)->type.scalar].bytes;
    to = op->kind == OP_STORE ? foldable_address(lowering, op, to) : make_address(arena, to);
    from = make_address(arena, from);
    if (op->as.cache == CACHE_DEFAULT) {
        const HelperKind helper = bytes == VECTOR_BYTES ? vector_helper(lowering, op) : HELPER_NONE;
        write_call(lowering,
                   helper ? CALL_HELPER(arena, helper, NULL, to, from) : copy_call(lowering, bytes, to, from));
        return;
    }
    const char *suffix = string_format(arena, "%s<%d>", hints[op->as.cache], bytes);
    const HelperKind helper = op->kind == OP_STORE ? HELPER_HINTED_STORE : HELPER_HINTED_LOAD;
    write_call(lowering, with_width(CALL_HELPER(arena, helper, suffix, to, from), bytes));
}

bool leaves_no_elements(const VectorTest *test)
{
    return test->is_all_or_nothing && !test->check;
}

Expression *single_mask(Lowering *lowering, const Op *op, const Point *point, const VectorTest *test)
{
    Expression *mask = access_mask(lowering, op, point);
    if (!test->is_all_or_nothing || !test->dynamic)
        return mask;
    return make_and(lowering->arena, make_unary(lowering->arena, "!", test->check), mask);
}

static void load_one(Lowering *lowering, const Op *op, const Point *point, Expression *to, const VectorTest *test)
{
    if (leaves_no_elements(test)) {
        write_assignment(lowering, to, load_fallback(lowering, op, point));
        return;
    }
    Expression *mask = single_mask(lowering, op, point, test);
    if (op->as.cache == CACHE_DEFAULT) {
        write_assignment(lowering, to, load_under(lowering, op, point, mask));
        return;
    }
    Statement *branch = open_if(lowering, mask);
    write_move(lowering, op, 1, to, access_place(lowering, op, point));
    if (branch) {
        lowering->body = &branch->otherwise;
        write_assignment(lowering, to, load_fallback(lowering, op, point));
    }
}

Variable *open_vectors(Lowering *lowering, Point *point, const BitList *registers, const BitList *vector)
{
    const BitList rest = list_filter(registers, ~list_set(vector));
    iterate(lowering, point, &rest, vector->count ? VECTOR_COUNTER : ELEMENT_COUNTER);
    Variable *counter = counter_create(lowering, ELEMENT_COUNTER, vector->count);
    bind_bits(point, vector, counter);
    return counter;
}

static Expression *single_load(Lowering *lowering, const Op *op, const Point *point)
{
    return access_form(lowering->form, op)->predicates_elements ? predicated_load(lowering, op, point)
                                                                : masked_load(lowering, op, point);
}

/* The mask holds for all of the vector or for none of it, so only the access's check is left to branch on. */
static void load_predicated_vector(Lowering *lowering, const Op *op, const Storage *storage, const Point *point,
                                   Variable *counter, const VectorTest *test)
{
    Arena *arena = lowering->arena;
    const Point first = point_at(*point, counter, 0);
    Statement *branch = open_if(lowering, test->check);
    const int count = 1 << counter->range_bits;
    const bool takes_neighbours =
        access_form(lowering->form, op)->walks_short_rows && count * type_bytes(result(op)->type) == VECTOR_BYTES;
    Expression *load = CALL_HELPER(arena, takes_neighbours ? HELPER_LOAD16_WITH_NEIGHBOURS_OR : HELPER_LOAD_VECTOR_OR,
                                   takes_neighbours ? NULL : string_format(arena, "<%d>", count),
                                   make_address(arena, storage_place(lowering, storage, &first)),
                                   foldable_address(lowering, op, access_place(lowering, op, &first)), test->dynamic,
                                   load_fallback(lowering, op, &first));
    write_call(lowering, with_width(load, count));
    if (!branch)
        return;
    lowering->body = &branch->otherwise;
    open_counter(lowering, counter, 0);
    write_assignment(lowering, storage_place(lowering, storage, point), single_load(lowering, op, point));
}

static void load_vector(Lowering *lowering, const Op *op, const Storage *storage, const Point *point, Variable *counter)
{
    const Point first = point_at(*point, counter, 0);
    const VectorTest test = vector_test(lowering, op, point, counter, false);
    storage->variable->is_aligned = true;
    if (access_form(lowering->form, op)->predicates_vectors && test.dynamic && test.is_all_or_nothing) {
        load_predicated_vector(lowering, op, storage, point, counter, &test);
        return;
    }
    Statement *branch = open_if(lowering, test.condition);
    annotate(test.dynamic ? branch : NULL, "the elements can move as one vector");
    write_move(lowering, op, 1 << counter->range_bits, storage_place(lowering, storage, &first),
               access_place(lowering, op, &first));
    if (!branch)
        return;
    lowering->body = &branch->otherwise;
    open_counter(lowering, counter, 0);
    load_one(lowering, op, point, storage_place(lowering, storage, point), &test);
}

Storage *load_into(Lowering *lowering, const Op *op, const Layout *wanted)
{
    Body *outer = lowering->body;
    Layout layout = *wanted;
    const BitList vector = vector_of(lowering, op, &layout);
    layout.registers = list_with_prefix(&layout.registers, &vector);
    Point point = thread_point(lowering, &layout);
    write_effect(lowering, begin_access(lowering, op, &layout, vector.count));
    if (!layout.registers.count && op->as.cache == CACHE_DEFAULT)
        return declare_storage(lowering, result(op), &layout, single_load(lowering, op, &point));

    Storage *storage = declare_storage(lowering, result(op), &layout, NULL);
    Variable *counter = open_vectors(lowering, &point, &layout.registers, &vector);
    if (counter)
        load_vector(lowering, op, storage, &point, counter);
    else if (op->as.cache == CACHE_DEFAULT)
        write_assignment(lowering, storage_place(lowering, storage, &point), single_load(lowering, op, &point));
    else
        load_one(lowering, op, &point, storage_place(lowering, storage, &point), &(VectorTest){0});
    lowering->body = outer;
    return storage;
}

/* Another program may write the scalar at any time. One thread reads it, so that all take one path afterwards. */
static void load_volatile_scalar(Lowering *lowering, const Op *op)
{
    Body *outer = lowering->body;
    Tile *tile = lowered(lowering, result(op))->resident =
        tile_create(lowering, result(op), TILE_OF_ONE_THREAD, &(BitList){0});
    write_effect(lowering, begin_access(lowering, op, lowering->layouts->of_ops[op->id], 0));
    tile_effect(lowering, tile, true);
    open_if(lowering, first_thread_test(lowering, bit_range(0, lowering->layouts->num_thread_bits)));
    Body *guarded = lowering->body;
    Expression *seen = use(lowering, declare(lowering, value_type(lowering, result(op)), "seen", 0, NULL));
    load_one(lowering, op, &(Point){0}, seen, &(VectorTest){0});
    lowering->body = guarded;
    write_assignment(lowering, tile_place(lowering, tile, (TileOrigin){0}, &(Point){0}), seen);
    lowering->body = outer;
}

static void load_into_tile(Lowering *lowering, const Op *op)
{
    Value *value = result(op);
    const Layout *layout = lowering->layouts->homes[value->id];
    Tile *tile = lowered(lowering, value)->operand = tile_of_shape(lowering, lowering->form->tiles[value->id]);
    tile_allocate(lowering, tile, value, TILE_OF_BLOCK);
    Point point = thread_point(lowering, layout);
    const TileOrigin origin = tile_origin(lowering, tile, &point, true);
    write_effect(lowering, begin_access(lowering, op, layout, 0));
    tile_effect(lowering, tile, true);
    note_access(lowering, (Access){NULL, tile, *layout, tile->shape.element_bytes, true});
    open_if(lowering, first_thread_test(lowering, layout_copies(layout, all_bits(value))));
    iterate(lowering, &point, &layout->registers, ELEMENT_COUNTER);
    Expression *place = tile_place(lowering, tile, origin, &point);
    write_assignment(lowering, place, masked_load(lowering, op, &point));
}

void lower_load(Lowering *lowering, const Op *op)
{
    prefetch_next_block(lowering, op);
    if (op_has_effect(op) && value_bits(result(op)) == 0)
        load_volatile_scalar(lowering, op);
    else if (access_form(lowering->form, op)->fills_tile)
        load_into_tile(lowering, op);
    else
        plan_value(lowering, result(op));
}
