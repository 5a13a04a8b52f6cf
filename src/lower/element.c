/* element.c: the C expression for one element of a value, and the variables that it calls for. */
#include "lower/element.h"

#include "lower/access.h"
#include "lower/arithmetic.h"
#include "lower/convert.h"
#include "lower/lookup.h"
#include "lower/point.h"
#include "lower/storage.h"
#include "lower/write.h"
#include "plan/hoist.h"

/* In ops: the longest expression left without a name, and the longest that is written again to avoid an array. */
enum { MAX_INLINE_SIZE = 14, MAX_REPEATED_SIZE = 6, MAX_FULL_SIZE = 200 };
enum { MANY_ELEMENT_BITS = 3 };

static const int8_t OWN_WEIGHTS[MAX_INDEX_BITS] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,
                                                   10, 11, 12, 13, 14, 15, 16, 17, 18, 19};

/* How a value is used, looking through views. */
typedef struct Demand {
    int count;
    bool is_repeated; /* once for each element of something larger, or for each trip of a loop */
    bool feeds_name;  /* a named value is computed from it */
    bool is_chosen;   /* by a select */
} Demand;

static void find_demand(const Lowering *lowering, const Value *value, const Region *region, Demand *demand)
{
    const OpList *users = &surveyed(lowering->survey, value)->users;
    for (int i = 0; i < users->count; i++) {
        const Op *user = users->items[i];
        if (user->kind == OP_VIEW) {
            demand->is_repeated |= view_broadcasts(user);
            find_demand(lowering, result(user), region, demand);
            continue;
        }
        const bool is_access = op_has(user, READS_MEMORY | WRITES_MEMORY);
        const Value *model = is_access                   ? operand(user, ACCESS_POINTER)
                             : op_has(user, ELEMENTWISE) ? result(user)
                                                         : value;
        demand->count++;
        demand->is_chosen |= user->kind == OP_SELECT && operand(user, 0) != value;
        demand->feeds_name |= op_has(user, ELEMENTWISE) && result(user)->name;
        demand->is_repeated |= user->parent != region || is_block(model) != is_block(value) || user->kind == OP_DOT;
    }
}

static bool is_costly(const Lowering *lowering, const Op *op, Demand demand)
{
    const bool divides = op->kind == OP_DIVIDE || op->kind == OP_REMAINDER;
    if (divides && type_is_integer(result(op)->type))
        return !is_made_by(operand(op, 1), OP_CONSTANT) && (is_block(result(op)) || demand.is_repeated);
    const bool is_arithmetic =
        type_is_float(result(op)->type) && op->kind != OP_CAST && surveyed(lowering->survey, result(op))->is_data;
    return (divides || op->kind == OP_CALL || (is_arithmetic && !is_block(result(op)))) && demand.is_repeated;
}

/* nvcc finds no constant step in `(int64_t)(columns + i * 32)`, and would work out each address anew. */
static bool widens_indices(const Lowering *lowering, Value *value, int depth)
{
    value = without_views(value);
    const Op *op = value->op;
    if (!op || !varying_bits(lowering, value) || !op_has(op, ELEMENTWISE) || depth == 0 ||
        lowered(lowering, value)->size == 0)
        return false;
    for (int i = 0; i < op->operands.count; i++)
        if (widens_indices(lowering, operand(op, i), depth - 1))
            return true;
    return is_widening(op) && has_bit(surveyed(lowering->survey, value)->affine & varying_bits(lowering, value), 0);
}

static bool wants_variable(const Lowering *lowering, const Value *value, int size)
{
    const Op *op = value->op;
    if (op->kind == OP_CONSTANT || is_widened_load(op))
        return false;
    if (op->kind == OP_LOAD || size > MAX_INLINE_SIZE)
        return true;
    /* A mask stays a comparison, so that one test can speak for a whole vector. */
    if (is_block(value) && type_is(value->type, SCALAR_I1) && !lowering->layouts->homes[value->id])
        return false;
    Demand demand = {0};
    find_demand(lowering, value, op->parent, &demand);
    const bool is_index = !type_is_float(value->type) && !surveyed(lowering->survey, value)->is_data;
    const int repeatable = is_index ? MAX_REPEATED_SIZE : op->kind == OP_CAST;
    /* Where a row starts: with a variable for it, each element is `row[column]`. */
    const bool is_base = op->kind == OP_ADD_POINTER && !is_block(value) && demand.is_repeated && !demand.feeds_name;
    /* nvcc branches round a call in an arm of `?:`, once for each element. */
    const bool would_branch =
        demand.is_chosen && lowered(lowering, value)->has_call && lowering->form->techniques.is_tuned;
    const bool has_wide_steps =
        op->kind == OP_ADD_POINTER && lowering->form->techniques.is_tuned && !demand.feeds_name &&
        value_bits(value) >= lowering->layouts->num_thread_bits + MANY_ELEMENT_BITS &&
        has_bit(surveyed(lowering->survey, value)->affine, 0) && widens_indices(lowering, result(op), MAX_INLINE_SIZE);
    return value->name || is_base || would_branch || has_wide_steps || is_costly(lowering, op, demand) ||
           (demand.count > 1 && size > repeatable);
}

void plan_value(Lowering *lowering, Value *value)
{
    const Op *op = value->op;
    Lowered *known = lowered(lowering, value);
    known->size = known->full_size = op->kind != OP_VIEW && op->kind != OP_CONSTANT;
    known->has_call = type_is_float(value->type) && (op->kind == OP_CALL || op->kind == OP_DIVIDE);
    for (int i = 0; i < op->operands.count; i++) {
        const Lowered *part = operand(op, i) ? lowered(lowering, operand(op, i)) : NULL;
        known->size += part ? part->size : 0;
        known->has_call |= part && part->size && part->has_call;
        known->full_size =
            minimum(known->full_size + (part && is_block(operand(op, i)) ? part->full_size : 0), MAX_FULL_SIZE);
    }
    if (op->kind == OP_VIEW || op->kind == OP_CONSTANT || !wants_variable(lowering, value, known->size))
        return;
    known->size = 0;
    const Layout *home = lowering->layouts->homes[value->id];
    if (home || !is_block(value)) {
        const Point point = home ? thread_point(lowering, home) : (Point){0};
        element(lowering, value, &point);
    }
}

/* A comparison that cannot change within a vector is made for its first element, so nvcc makes it once. */
static Point first_of_its_kind(const Lowering *lowering, const Value *value, Point point)
{
    const Facts *facts = &lowering->facts[value->id];
    const bool is_mask = type_is(value->type, SCALAR_I1) && surveyed(lowering->survey, value)->is_address;
    if (!is_mask || lowering->layouts->homes[value->id])
        return point;
    for (int bit = 0; bit < value_bits(value); bit++)
        if (has_bit(constant_bits(facts) & ~facts->conditional, bit) && point.bits[bit].source != lowering->out->thread)
            point.bits[bit] = (Bit){NULL, 0, point.bits[bit].rank};
    return point;
}

static Expression *compute(Lowering *lowering, Value *value, const Point *point)
{
    const Op *op = value->op;
    Arena *arena = lowering->arena;
    if (op->kind == OP_CONSTANT)
        return constant_expression(lowering, op);
    if (op->kind == OP_PROGRAM_ID || op->kind == OP_NUM_PROGRAMS)
        return (op->kind == OP_PROGRAM_ID ? lowering->program_ids : lowering->num_programs)[op->as.axis];
    if (op->kind == OP_PARTNER_ID)
        return lowering->partner_ids[op->as.axis];
    if (op->kind == OP_ARANGE) {
        Expression *index = weighted_sum(lowering, point, OWN_WEIGHTS, all_bits(value));
        return index ? index : number(lowering, 0);
    }
    if (lowered(lowering, value)->factor)
        return make_binary(arena, element(lowering, lowering->form->reductions[op->id].unscaled, point), "*",
                           lowered(lowering, value)->factor);
    const Point first = first_of_its_kind(lowering, value, *point);
    Expression **operands = NEW_ARRAY(arena, Expression *, op->operands.count);
    for (int i = 0; i < op->operands.count; i++)
        operands[i] = element(lowering, operand(op, i), &first);
    return compute_elementwise(lowering, op, operands);
}

static Value *look_through_views_of_bits(Value *value, Point *point, uint32_t *bits)
{
    for (const Value *view = value; is_made_by(view, OP_VIEW); view = operand(view->op, 0))
        *bits = view_backward(view->op, *bits);
    return look_through_views(value, point);
}

/* The bits for which a value's array needs no entries. An integer that may wrap keeps every element. */
static uint32_t affine_bits(const Lowering *lowering, const Value *value)
{
    const ValueSurvey *known = surveyed(lowering->survey, value);
    return value->type.is_pointer || known->step_overflow == OVERFLOW_NEVER ? known->affine : ~known->varying;
}

/* What the index bits in `bits`, in which the integer is affine, add to it. NULL is zero. */
static Expression *affine_part(Lowering *lowering, Value *value, const Point *point, uint32_t bits, bool is_offset)
{
    Arena *arena = lowering->arena;
    Point at = *point;
    value = look_through_views_of_bits(value, &at, &bits);
    const Op *op = value->op;
    bits &= varying_bits(lowering, value);
    if (!bits || !op)
        return NULL;
    if (op->kind == OP_ARANGE)
        return weighted_sum(lowering, &at, OWN_WEIGHTS, bits);
    if (op->kind == OP_REMAINDER || op->kind == OP_SELECT) /* only at a point that is unwrapped */
        return affine_part(lowering, operand(op, op->kind == OP_SELECT), &at, bits, is_offset);
    Expression *left = affine_part(lowering, operand(op, 0), &at, bits, is_offset);
    if (op->kind == OP_CAST)
        return left ? compute_elementwise(lowering, op, &left) : NULL;
    Expression *right = affine_part(lowering, operand(op, 1), &at, bits, is_offset);
    if (op->kind == OP_MULTIPLY && (left || right)) {
        Value *block = operand(op, !left), *factor = operand(op, left != NULL);
        Expression *part = left ? left : right, *scale = scalar_value(lowering, factor);
        /* Indices on both sides of zero may lie further apart than an int can say, though each fits one. */
        if (is_offset && type_bytes(value->type) < 8 && !lowering->facts[block->id].is_nonnegative &&
            !is_made_by(factor, OP_CONSTANT))
            return make_binary(arena, make_cast(arena, C_INT64, part), "*", scale);
        return compute_elementwise(lowering, op, (Expression *[]){left ? part : scale, left ? scale : part});
    }
    if (op->kind == OP_SUBTRACT)
        right = make_scaled(arena, right, -1);
    return make_sum(arena, left, right);
}

/* Each offset is added to the pointer by itself, since their sum may need more than 32 bits. */
Expression *add_offsets(Lowering *lowering, Expression *pointer, Value *value, Point point, uint32_t bits)
{
    value = look_through_views_of_bits(value, &point, &bits);
    if (!(bits & varying_bits(lowering, value)) || !value->op)
        return pointer;
    pointer = add_offsets(lowering, pointer, operand(value->op, 0), point, bits);
    Expression *offset = affine_part(lowering, operand(value->op, 1), &point, bits, true);
    return offset ? make_binary(lowering->arena, pointer, "+", bare(offset)) : pointer;
}

/* `sum` has the type of the whole, so the terms need no casts. */
static Expression *add_terms(Arena *arena, Expression *sum, Expression *terms)
{
    if (is_binary(terms, "+"))
        return add_terms(arena, add_terms(arena, sum, terms->operands[0]), terms->operands[1]);
    return make_sum(arena, sum, bare(terms));
}

static Expression *read_storage(Lowering *lowering, Value *value, const Storage *storage, const Point *point)
{
    Expression *place = storage_place(lowering, storage, point);
    if (value->type.is_pointer)
        return add_offsets(lowering, place, value, *point, storage->affine);
    return add_terms(lowering->arena, place, affine_part(lowering, value, point, storage->affine, false));
}

static Storage *compute_into(Lowering *lowering, Value *value, Layout layout)
{
    if (value->op->kind == OP_LOAD)
        return load_into(lowering, value->op, &layout);
    if (value->op->kind == OP_GATHER)
        return gather_into(lowering, value->op, &layout);
    const uint32_t affine = list_set(&layout.registers) & affine_bits(lowering, value);
    layout.registers = list_filter(&layout.registers, ~affine);
    Point point = thread_point(lowering, &layout);
    Storage *storage = NULL;
    if (layout.registers.count) {
        storage = declare_storage(lowering, value, &layout, NULL);
        iterate(lowering, &point, &layout.registers, ELEMENT_COUNTER);
        Expression *computed = compute(lowering, value, &point);
        write_assignment(lowering, storage_place(lowering, storage, &point), computed);
    } else {
        storage = declare_storage(lowering, value, &layout, compute(lowering, value, &point));
        if (affine && bits_from(&point, lowering->out->thread))
            lowering->body->last->comment = "of the thread's first element";
    }
    storage->affine = affine;
    return storage;
}

/* The bits for which no array is wanted. Registers cannot be indexed by a counter that is not unrolled. */
static uint32_t unlisted_bits(const Point *point)
{
    uint32_t bits = point->is_lone ? ~0U : 0;
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        if (point->bits[bit].source && point->bits[bit].source->is_rolled)
            bits |= 1U << bit;
    return bits;
}

Expression *element(Lowering *lowering, Value *value, const Point *wanted)
{
    Point point = *wanted;
    value = look_through_views(value, &point);
    const Lowered *known = lowered(lowering, value);
    if (known->bound)
        return known->bound;
    if (value->op && is_widened_load(value->op))
        return compute(lowering, value, &point);
    const Layout *home = lowering->layouts->homes[value->id];
    const uint32_t varying = varying_bits(lowering, value);
    if (point.is_unwrapped && varying && is_made_by(value, OP_REMAINDER))
        return element(lowering, operand(value->op, 0), &point);
    if (point.is_unwrapped && varying && is_made_by(value, OP_SELECT))
        return element(lowering, operand(value->op, 1), &point);
    const bool is_formula = value->op && (op_has(value->op, ELEMENTWISE) || op_is_leaf(value->op));
    if (is_formula && !home && known->full_size < MAX_FULL_SIZE &&
        (unlisted_bits(&point) & varying & ~affine_bits(lowering, value)))
        return compute(lowering, value, &point);
    /* Its variable would hold zero. */
    if (is_made_by(value, OP_ARANGE) && !home && !(bits_from(&point, lowering->out->thread) & varying))
        return compute(lowering, value, &point);
    for (const Storage *storage = known->storages; storage; storage = storage->next)
        if (point_agrees(lowering, &point, &storage->layout, varying))
            return read_storage(lowering, value, storage, &point);

    const bool is_elsewhere = !value->op || known->resident || (home && !point_agrees(lowering, &point, home, varying));
    if (!is_elsewhere && (known->size > 0 || is_made_by(value, OP_CONSTANT)))
        return compute(lowering, value, &point);
    Layout layout = point_layout(lowering, &point, varying);
    if (home && !is_elsewhere)
        layout.registers = list_filter(&home->registers, varying);
    Body *outer = lowering->body;
    lowering->body = is_elsewhere && known->first_use ? known->first_use : known->site;
    const Storage *storage =
        is_elsewhere ? convert_layout(lowering, value, &layout) : compute_into(lowering, value, layout);
    lowering->body = outer;
    return read_storage(lowering, value, storage, &point);
}

Expression *scalar_value(Lowering *lowering, Value *value)
{
    return element(lowering, value, &(Point){0});
}

/* The array, if `place` is its element `counter` plus something that does not depend on `counter`. */
static Variable *array_stepped_by(const Expression *place, const Variable *counter)
{
    if (place->kind != EXPRESSION_INDEX || !place->operands[0]->variable || !place->operands[0]->variable->length)
        return NULL;
    const Expression *index = place->operands[1];
    if (is_binary(index, "+") && !expression_mentions(index->operands[0], counter))
        index = index->operands[1];
    return index->variable == counter ? place->operands[0]->variable : NULL;
}

static Variable *fill_array(Lowering *lowering, Value *value, Variable *counter, Expression *filler)
{
    Body *outer = lowering->body;
    Variable *array = declare(lowering, value_type(lowering, value), derived_name(lowering, value, NULL),
                              1 << counter->range_bits, NULL);
    open_counter(lowering, counter, 0);
    write_assignment(lowering, make_index(lowering->arena, use(lowering, array), use(lowering, counter)), filler);
    lowering->body = outer;
    return array;
}

Variable *whole_array(Lowering *lowering, Value *value, const Layout *layout)
{
    const int length = array_length(&layout->registers);
    const CType type = value_type(lowering, value);
    const char *name = derived_name(lowering, value, NULL);
    if (length && is_zero_constant(value))
        return declare(lowering, type, name, length, zero_of(lowering, value));
    Point point = thread_point(lowering, layout);
    Variable *counter = counter_create(lowering, ELEMENT_COUNTER, layout->registers.count);
    bind_bits(&point, &layout->registers, counter);
    Expression *filler = element(lowering, value, &point);
    if (!counter)
        return filler->variable && c_type_equal(filler->variable->type, type)
                   ? filler->variable
                   : declare(lowering, type, name, 0, filler);
    Variable *array = array_stepped_by(filler, counter);
    return array && array->length == length ? array : fill_array(lowering, value, counter, filler);
}

Expression *consecutive_elements(Lowering *lowering, Value *value, const Point *point, Variable *counter)
{
    Expression *filler = element(lowering, value, point);
    Variable *array = array_stepped_by(filler, counter);
    Expression *first = NULL;
    if (array && is_binary(filler->operands[1], "+"))
        first = filler->operands[1]->operands[0];
    if (!array) {
        array = fill_array(lowering, value, counter, filler);
        array->wanted = string_format(lowering->arena, "%s|%s_vector", array->wanted, array->wanted);
    }
    array->is_aligned = true;
    return make_index(lowering->arena, use(lowering, array), first);
}
