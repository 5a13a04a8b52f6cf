#include "ir/type.h"

#include <string.h>

#include "base/bits.h"
#include "base/text.h"

const ScalarInfo scalar_info[NUM_SCALARS] = {
    [SCALAR_I1] = {"i1", "bool", 1, 1, false, false},
    [SCALAR_I8] = {"i8", "int8_t", 8, 1, false, true},
    [SCALAR_I16] = {"i16", "int16_t", 16, 2, false, true},
    [SCALAR_I32] = {"i32", "int", 32, 4, false, true},
    [SCALAR_I64] = {"i64", "int64_t", 64, 8, false, true},
    [SCALAR_U8] = {"u8", "uint8_t", 8, 1, false, false},
    [SCALAR_U16] = {"u16", "uint16_t", 16, 2, false, false},
    [SCALAR_U32] = {"u32", "uint32_t", 32, 4, false, false},
    [SCALAR_U64] = {"u64", "uint64_t", 64, 8, false, false},
    [SCALAR_FP8E4] = {"fp8e4nv", "__nv_fp8_e4m3", 8, 1, true, false},
    [SCALAR_FP8E5] = {"fp8e5", "__nv_fp8_e5m2", 8, 1, true, false},
    [SCALAR_FP16] = {"fp16", "__half", 16, 2, true, false},
    [SCALAR_BF16] = {"bf16", "__nv_bfloat16", 16, 2, true, false},
    [SCALAR_FP32] = {"fp32", "float", 32, 4, true, false},
    [SCALAR_FP64] = {"fp64", "double", 64, 8, true, false},
};

bool shape_equal(Shape left, Shape right)
{
    return left.rank == right.rank && memcmp(left.bits, right.bits, left.rank) == 0;
}

int shape_extent(Shape shape, int axis)
{
    return 1 << shape.bits[axis];
}

int shape_bits(Shape shape)
{
    return axis_first_bit(shape, -1);
}

int axis_first_bit(Shape shape, int axis)
{
    int bit = 0;
    for (int later = axis + 1; later < shape.rank; later++)
        bit += shape.bits[later];
    return bit;
}

uint32_t axis_bits(Shape shape, int axis)
{
    return bit_range(axis_first_bit(shape, axis), shape.bits[axis]);
}

uint32_t axis_around(Shape shape, int bit)
{
    int axis = 0;
    while (!has_bit(axis_bits(shape, axis), bit))
        axis++;
    return axis_bits(shape, axis);
}

Shape shape_without_axis(Shape shape, int axis)
{
    Shape rest = {0};
    for (int i = 0; i < shape.rank; i++)
        if (i != axis)
            rest.bits[rest.rank++] = shape.bits[i];
    return rest;
}

const char *shape_text(Arena *arena, Shape shape)
{
    Text text = {.arena = arena};
    text_append_char(&text, '[');
    for (int axis = 0; axis < shape.rank; axis++)
        text_format(&text, "%s%d", axis ? ", " : "", shape_extent(shape, axis));
    text_append_char(&text, ']');
    return text_string(&text);
}

Type scalar_type(Scalar scalar)
{
    return (Type){.scalar = scalar};
}

Type pointer_type(Scalar pointee)
{
    return (Type){.scalar = pointee, .is_pointer = true};
}

Type with_shape(Type type, Shape shape)
{
    type.shape = shape;
    return type;
}

Type element_type(Type type)
{
    return with_shape(type, (Shape){0});
}

bool type_equal(Type left, Type right)
{
    return left.scalar == right.scalar && left.is_pointer == right.is_pointer && shape_equal(left.shape, right.shape);
}

bool type_is_float(Type type)
{
    return !type.is_pointer && scalar_info[type.scalar].is_float;
}

bool type_is_integer(Type type)
{
    return !type.is_pointer && !scalar_info[type.scalar].is_float;
}

bool type_is(Type type, Scalar scalar)
{
    return !type.is_pointer && type.scalar == scalar;
}

int type_bytes(Type type)
{
    return type.is_pointer ? 8 : scalar_info[type.scalar].bytes;
}

const char *type_text(Arena *arena, Type type)
{
    const char *shape = type.shape.rank ? shape_text(arena, type.shape) : "";
    return string_format(arena, "%s%s%s", type.is_pointer ? "*" : "", scalar_info[type.scalar].name, shape);
}
