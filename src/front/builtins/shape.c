/* shape.c: builtins that make blocks or rearrange them. */
#include <inttypes.h>

#include "base/bits.h"
#include "front/builtins/builtins.h"
#include "front/format.h"
#include "front/tensor.h"

Object *builtin_grid_query(Front *front, const Call *call)
{
    const int64_t axis = expect_integer(front, call->arguments[0], "the axis");
    if (axis < 0 || axis > 2)
        fail(front, "the axis of %s must be 0, 1 or 2", call->builtin->name);
    return tensor_object(front, build_grid_query(&front->builder, (OpKind)call->builtin->variant, (int)axis));
}

Object *builtin_count_threads(Front *front, const Call *call)
{
    return integer_object(front, (Integer)front->builder.kernel->num_warps * call->builtin->variant);
}

Object *builtin_arange(Front *front, const Call *call)
{
    const int64_t start = expect_integer(front, call->arguments[0], "the start of tl.arange");
    const int64_t end = expect_integer(front, call->arguments[1], "the end of tl.arange");
    if (start < INT32_MIN || end > (int64_t)INT32_MAX + 1 || end <= start)
        fail(front, "tl.arange needs a start below its end, both of 32 bits, but it has %" PRId64 " and %" PRId64,
             start, end);
    if (!is_power_of_two(end - start))
        fail(front, "tl.arange length %" PRId64 " is not a power of two\nround the length up and mask the excess",
             end - start);
    Value *range = build_arange(&front->builder, to_shape(front, integer_object(front, end - start)).bits[0]);
    if (start)
        range = combine_values(front, OP_ADD, to_type(front, call->arguments[0], range->type), range);
    return tensor_object(front, range);
}

Object *builtin_full(Front *front, const Call *call)
{
    const Shape shape = to_shape(front, call->arguments[0]);
    const Type type = expect_type(front, call->arguments[2], "'dtype'");
    Object *fill = call->arguments[1];
    if (shape_bits(own_type(front, fill).shape) > 0)
        fail(front, "tl.full fills with one value, but it is given %s\nuse tl.broadcast_to", describe(front, fill));
    Value *value = type_is_float(type) ? to_type_directly(front, fill, type) : to_type(front, fill, type);
    value = build_reshape(&front->builder, value, (Shape){0});
    return tensor_object(front, build_broadcast(&front->builder, value, shape));
}

Object *builtin_zeros(Front *front, const Call *call)
{
    const Shape shape = to_shape(front, call->arguments[0]);
    return tensor_object(front, zeros_of(front, with_shape(expect_type(front, call->arguments[1], "'dtype'"), shape)));
}

Object *builtin_zeros_like(Front *front, const Call *call)
{
    return tensor_object(front, zeros_of(front, own_type(front, call->arguments[0])));
}

Object *builtin_to_tensor(Front *front, const Call *call)
{
    return tensor_object(front, to_tensor(front, call->arguments[0]));
}

Object *builtin_broadcast(Front *front, const Call *call)
{
    Value *values[2];
    for (int i = 0; i < 2; i++)
        values[i] = to_tensor(front, call->arguments[i]);
    const Shape shape = common_shape(front, values, 2);
    Object *first = tensor_object(front, broadcast_to(front, values[0], shape));
    return pair_object(front, first, tensor_object(front, broadcast_to(front, values[1], shape)));
}

Object *builtin_broadcast_to(Front *front, const Call *call)
{
    const Shape shape = to_shape(front, rest_as_tuple(front, call));
    return tensor_object(front, broadcast_to(front, to_tensor(front, call->arguments[0]), shape));
}

/* The set of the axes, each of which may be named once. */
static uint32_t read_axes(Front *front, ObjectList axes, int rank, int *order)
{
    if (rank > MAX_RANK)
        fail(front, "a block has at most %d axes", MAX_RANK);
    uint32_t set = 0;
    for (int i = 0; i < axes.count; i++) {
        order[i] = to_axis(front, axes.items[i], rank);
        if (has_bit(set, order[i]))
            fail(front, "axis %d is named twice", order[i]);
        set |= 1U << order[i];
    }
    return set;
}

Object *builtin_expand_dims(Front *front, const Call *call)
{
    Value *value = to_tensor(front, call->arguments[0]);
    Object *axis = call->arguments[1];
    const ObjectList axes = is_sequence(axis) ? axis->items : (ObjectList){&axis, 1, 1};
    const int rank = value->type.shape.rank + axes.count;
    int order[MAX_RANK];
    const uint32_t added = read_axes(front, axes, rank, order);
    for (int i = 0; i < rank; i++)
        if (has_bit(added, i))
            value = insert_axis(front, value, i);
    return tensor_object(front, value);
}

static Object *reshaped(Front *front, Value *value, Shape shape)
{
    if (shape_bits(shape) != shape_bits(value->type.shape))
        fail(front, "the shape %s cannot become %s, which has another number of elements",
             shape_text(front->arena, value->type.shape), shape_text(front->arena, shape));
    return tensor_object(front, build_reshape(&front->builder, value, shape));
}

Object *builtin_reshape(Front *front, const Call *call)
{
    const Shape shape = to_shape(front, rest_as_tuple(front, call));
    return reshaped(front, to_tensor(front, call->arguments[0]), shape);
}

Object *builtin_ravel(Front *front, const Call *call)
{
    Value *value = to_tensor(front, call->arguments[0]);
    return reshaped(front, value, (Shape){1, {(uint8_t)shape_bits(value->type.shape)}});
}

Object *builtin_item(Front *front, const Call *call)
{
    return reshaped(front, to_tensor(front, call->arguments[0]), (Shape){0});
}

Object *builtin_permute(Front *front, const Call *call)
{
    Value *value = to_tensor(front, call->arguments[0]);
    const ObjectList axes = rest_as_tuple(front, call)->items;
    const int rank = value->type.shape.rank;
    int order[MAX_RANK];
    if (axes.count == 0 && rank < 2)
        fail(front, "%s has no two axes to swap", describe(front, call->arguments[0]));
    if (axes.count != 0 && axes.count != rank)
        fail(front, "%s needs all %d axes in their new order, but it is given %d", call->builtin->name, rank,
             axes.count);
    for (int axis = 0; axis < rank; axis++)
        order[axis] = axis < rank - 2 ? axis : 2 * rank - 3 - axis;
    read_axes(front, axes, rank, order);
    return tensor_object(front, build_permute(&front->builder, value, order));
}

Object *builtin_join(Front *front, const Call *call)
{
    Value *halves[2];
    for (int i = 0; i < 2; i++)
        halves[i] = to_tensor(front, call->arguments[i]);
    if (!type_equal(element_type(halves[0]->type), element_type(halves[1]->type)))
        fail(front, "the two halves must have one type, but they are %s and %s\ncast one with .to",
             describe(front, call->arguments[0]), describe(front, call->arguments[1]));
    const Shape shape = common_shape(front, halves, 2);
    if (shape.rank == MAX_RANK || shape_bits(shape) == MAX_INDEX_BITS)
        fail(front, "the joined block would be too large\nuse smaller blocks and a loop");
    return tensor_object(front, build_join(&front->builder, halves[0], halves[1]));
}

Object *builtin_split(Front *front, const Call *call)
{
    Value *value = to_tensor(front, call->arguments[0]);
    const Shape shape = value->type.shape;
    if (!shape.rank || shape.bits[shape.rank - 1] != 1)
        fail(front, "tl.split needs a last axis of extent 2, but it is given %s\nreshape the block first",
             describe(front, call->arguments[0]));
    Object *first = tensor_object(front, build_split(&front->builder, value, 0));
    return pair_object(front, first, tensor_object(front, build_split(&front->builder, value, 1)));
}

static Object *gathered(Front *front, Value *source, Value *indices, int axis)
{
    Op *op = build_op(&front->builder, OP_GATHER, (Value *[]){source, indices}, 2);
    op->as.axis = axis;
    return tensor_object(front,
                         op_add_result(front->builder.kernel, op, with_shape(source->type, indices->type.shape)));
}

Object *builtin_gather(Front *front, const Call *call)
{
    Value *source = to_tensor(front, call->arguments[0]);
    Value *indices = to_integer(front, call->arguments[1], "the index of tl.gather");
    const Shape from = source->type.shape, to = indices->type.shape;
    const int axis = to_axis(front, call->arguments[2], from.rank);
    if (from.rank != to.rank || !shape_equal(shape_without_axis(from, axis), shape_without_axis(to, axis)))
        fail(front, "the source %s and the index %s of tl.gather may differ only on axis %d",
             shape_text(front->arena, from), shape_text(front->arena, to), axis);
    return gathered(front, source, convert(front, indices, scalar_type(SCALAR_I32)), axis);
}

Object *builtin_flip(Front *front, const Call *call)
{
    Value *value = to_tensor(front, call->arguments[0]);
    const Shape shape = value->type.shape;
    const int axis = to_axis(front, call->arguments[1] ? call->arguments[1] : integer_object(front, -1), shape.rank);
    Value *last = build_integer(&front->builder, SCALAR_I32, shape_extent(shape, axis) - 1);
    Value *indices = combine_values(front, OP_SUBTRACT, last, build_arange(&front->builder, shape.bits[axis]));
    Shape line = {.rank = shape.rank};
    line.bits[axis] = shape.bits[axis];
    indices = build_reshape(&front->builder, indices, line);
    return gathered(front, value, broadcast_to(front, indices, shape), axis);
}
