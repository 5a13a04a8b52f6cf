/* type.h: element types and block shapes.
 *
 * Extents are powers of two, so an element's row-major index is a string of bits, with the last axis lowest.
 * Later stages speak of these "index bits" rather than of axes.
 */
#ifndef B2CU_IR_TYPE_H
#define B2CU_IR_TYPE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum { MAX_INDEX_BITS = 20, MAX_RANK = 23 };

typedef enum Scalar {
    SCALAR_I1,
    SCALAR_I8,
    SCALAR_I16,
    SCALAR_I32,
    SCALAR_I64,
    SCALAR_U8,
    SCALAR_U16,
    SCALAR_U32,
    SCALAR_U64,
    SCALAR_FP8E4,
    SCALAR_FP8E5,
    SCALAR_FP16,
    SCALAR_BF16,
    SCALAR_FP32,
    SCALAR_FP64,
    NUM_SCALARS
} Scalar;

typedef struct ScalarInfo {
    const char *name; /* as -T spells it */
    const char *c_name;
    int bits, bytes;
    bool is_float, is_signed; /* is_signed is for integers only */
} ScalarInfo;

extern const ScalarInfo scalar_info[NUM_SCALARS];

/* Axis a has 1 << bits[a] elements. Rank 0 is a scalar: one value for the whole program. */
typedef struct Shape {
    uint8_t rank;
    uint8_t bits[MAX_RANK];
} Shape;

typedef struct Type {
    Scalar scalar; /* for a pointer, what it points to */
    bool is_pointer;
    Shape shape;
} Type;

bool shape_equal(Shape left, Shape right);
int shape_extent(Shape shape, int axis);
/* The logarithm of the number of elements. */
int shape_bits(Shape shape);
/* The lowest index bit of an axis, and the set of all its bits. */
int axis_first_bit(Shape shape, int axis);
uint32_t axis_bits(Shape shape, int axis);
/* All the bits of the axis that has this one. */
uint32_t axis_around(Shape shape, int bit);
Shape shape_without_axis(Shape shape, int axis);
/* "[64, 32]" */
const char *shape_text(Arena *arena, Shape shape);

Type scalar_type(Scalar scalar);
Type pointer_type(Scalar pointee);
Type with_shape(Type type, Shape shape);
/* The type of one element. */
Type element_type(Type type);
bool type_equal(Type left, Type right);
bool type_is_float(Type type);
/* Booleans count; pointers do not. */
bool type_is_integer(Type type);
bool type_is(Type type, Scalar scalar);
/* Of one element. */
int type_bytes(Type type);
/* "*fp16[64, 32]" */
const char *type_text(Arena *arena, Type type);

#endif
