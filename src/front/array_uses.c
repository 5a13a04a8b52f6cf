/* array_uses.c: one walk forward, from each pointer parameter to its loads, and on through what is computed of them. */
#include "front/array_uses.h"

#include <math.h>

typedef struct ArrayOrigin {
    const Value *array; /* the parameter that a pointer points into, or that a whole float was loaded from */
    bool is_whole;      /* a float that is a whole number if the arrays hold whole numbers */
    bool has_index;     /* an integer that is no constant went into it */
    bool is_computed;   /* rather than an element as it was loaded */
} ArrayOrigin;

typedef struct UseWalk {
    ArrayOrigin *origins; /* by value id */
    ArrayUses *uses;
} UseWalk;

static ArrayOrigin origin_of(const UseWalk *walk, const Value *value)
{
    return walk->origins[value->id];
}

static ArrayOrigin merged(ArrayOrigin left, ArrayOrigin right)
{
    if (!left.is_whole || !right.is_whole)
        return (ArrayOrigin){0};
    return (ArrayOrigin){left.array ? left.array : right.array, true, left.has_index || right.has_index,
                         left.is_computed || right.is_computed};
}

static ArrayOrigin computed(ArrayOrigin origin)
{
    origin.is_computed = true;
    return origin;
}

/* Of a value that is one or the other. */
static ArrayOrigin either(const UseWalk *walk, const Value *left, const Value *right)
{
    if (left->type.is_pointer)
        return origin_of(walk, origin_of(walk, left).array ? left : right);
    return merged(origin_of(walk, left), origin_of(walk, right));
}

static bool is_constant(Value *value)
{
    value = uniform_source(value);
    return value && is_made_by(value, OP_CONSTANT);
}

static ArrayOrigin cast_origin(const UseWalk *walk, const Op *op)
{
    Value *source = operand(op, 0);
    if (!type_is_float(result(op)->type))
        return (ArrayOrigin){0};
    if (type_is_float(source->type))
        return origin_of(walk, source);
    return (ArrayOrigin){.is_whole = true, .has_index = !type_is(source->type, SCALAR_I1) && !is_constant(source)};
}

static ArrayOrigin result_origin(const UseWalk *walk, const Op *op)
{
    const bool is_float = type_is_float(result(op)->type);
    switch (op->kind) {
    case OP_CONSTANT:
        return (ArrayOrigin){.is_whole = is_float && isfinite(op->as.real) && op->as.real == trunc(op->as.real)};
    case OP_ADD_POINTER:
    case OP_VIEW:
    case OP_GATHER:
        return origin_of(walk, operand(op, 0));
    case OP_LOAD:
    case OP_ATOMIC:
        return is_float ? (ArrayOrigin){origin_of(walk, operand(op, ACCESS_POINTER)).array, true, false, false}
                        : (ArrayOrigin){0};
    case OP_CAST:
        return cast_origin(walk, op);
    case OP_SELECT:
        return either(walk, operand(op, 1), operand(op, 2));
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MINIMUM:
    case OP_MAXIMUM:
        return computed(merged(origin_of(walk, operand(op, 0)), origin_of(walk, operand(op, 1))));
    case OP_REDUCE:
    case OP_SCAN:
        /* A function of the user's own may compute anything. */
        return op->results.count == 1 && op->regions[0]->first->next == op->regions[0]->last
                   ? computed(origin_of(walk, operand(op, 0)))
                   : (ArrayOrigin){0};
    default:
        return (ArrayOrigin){0};
    }
}

static void note_integer_use(const UseWalk *walk, ArrayOrigin origin, const Op *op)
{
    if (origin.is_whole && origin.array && !walk->uses[origin.array->index].as_integers)
        walk->uses[origin.array->index].as_integers = op;
}

static void note_cast(const UseWalk *walk, const Op *op)
{
    const Type to = result(op)->type;
    const ArrayOrigin origin = origin_of(walk, operand(op, 0));
    /* Clamping and narrowing is how floats are quantised. */
    const bool quantises = origin.is_computed && scalar_info[to.scalar].bits < 32;
    if (type_is_integer(to) && to.scalar != SCALAR_I1 && !quantises)
        note_integer_use(walk, origin, op);
}

static void note_comparison(const UseWalk *walk, const Op *op)
{
    const ArrayOrigin left = origin_of(walk, operand(op, 0)), right = origin_of(walk, operand(op, 1));
    if (merged(left, right).has_index) {
        note_integer_use(walk, left, op);
        note_integer_use(walk, right, op);
    }
}

static void note_write(const UseWalk *walk, const Op *op)
{
    const Value *array = origin_of(walk, operand(op, ACCESS_POINTER)).array;
    if (array && !walk->uses[array->index].write)
        walk->uses[array->index].write = op;
}

static void walk_region(const UseWalk *walk, const Region *region);

/* A pointer stays in its array, but a float may become anything. */
static void walk_loop(const UseWalk *walk, const Op *op)
{
    const bool has_counter = op->kind == OP_FOR;
    for (int i = 0; i < op->results.count; i++) {
        const Value *initial = operand(op, i + (has_counter ? LOOP_INITIAL : 0));
        if (!initial->type.is_pointer)
            continue;
        walk->origins[op->results.items[i]->id] = origin_of(walk, initial);
        for (int side = 0; side < 2 && op->regions[side]; side++)
            walk->origins[op->regions[side]->arguments.items[i + has_counter]->id] = origin_of(walk, initial);
    }
    for (int side = 0; side < 2 && op->regions[side]; side++)
        walk_region(walk, op->regions[side]);
}

static void walk_branch(const UseWalk *walk, const Op *op)
{
    walk_region(walk, op->regions[0]);
    walk_region(walk, op->regions[1]);
    for (int i = 0; i < op->results.count; i++) {
        const Value *left = operand(op->regions[0]->last, i), *right = operand(op->regions[1]->last, i);
        if (left && right)
            walk->origins[op->results.items[i]->id] = either(walk, left, right);
    }
}

static void walk_region(const UseWalk *walk, const Region *region)
{
    FOR_EACH_OP (op, region) {
        if (is_loop(op))
            walk_loop(walk, op);
        else if (op->kind == OP_IF)
            walk_branch(walk, op);
        else if (op->results.count)
            walk->origins[result(op)->id] = result_origin(walk, op);
        if (op->kind == OP_CAST)
            note_cast(walk, op);
        else if (op_has(op, COMPARISON))
            note_comparison(walk, op);
        else if (op_has(op, WRITES_MEMORY))
            note_write(walk, op);
    }
}

const ArrayUses *find_array_uses(const Kernel *kernel)
{
    const ValueList parameters = kernel->body->arguments;
    const UseWalk walk = {NEW_ARRAY(kernel->arena, ArrayOrigin, kernel->num_values),
                          NEW_ARRAY(kernel->arena, ArrayUses, parameters.count)};
    for (int i = 0; i < parameters.count; i++)
        if (parameters.items[i]->type.is_pointer)
            walk.origins[parameters.items[i]->id].array = parameters.items[i];
    walk_region(&walk, kernel->body);
    return walk.uses;
}
