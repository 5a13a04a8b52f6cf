/* tensor.h: Triton's rules for the types and shapes of run-time values, checked on the way to the builder. */
#ifndef B2CU_FRONT_TENSOR_H
#define B2CU_FRONT_TENSOR_H

#include "front/context.h"

/* A tensor's type, or the type that a number takes by itself. */
Type own_type(Front *front, Object *object);
/* A tensor's value, or a number in its own type. */
Value *to_tensor(Front *front, Object *object);
/* The same, then cast. The shape of `type` is ignored here and below. */
Value *to_type(Front *front, Object *object, Type type);
/* A number goes straight to `type`, which must be able to hold it; a tensor is cast. */
Value *to_type_directly(Front *front, Object *object, Type type);
/* Whether the object is a number that yields to a tensor of this type. */
bool is_weak_against(const Object *object, Type type);
/* Turns numbers into tensors, inside tuples too, as `=` and `return` do. */
Object *materialise(Front *front, Object *object);
/* Names the values that have no name yet. */
void name_values(Front *front, const Object *object, const char *name);

Value *convert(Front *front, Value *value, Type type);
Value *zeros_of(Front *front, Type type);
/* `value != 0`. */
Value *to_boolean(Front *front, Value *value);
/* The same for the test of an `if` or a `while`, which must have one element. */
Value *to_condition(Front *front, Object *object);
/* Fails on what is not boolean. Returns NULL for NULL. */
Value *to_mask(Front *front, Object *object);
/* Fails, naming `what`, on what is not an integer. */
Value *to_integer(Front *front, Object *object, const char *what);

/* The shape to which the values broadcast; some may be NULL. */
Shape common_shape(Front *front, Value *const *values, int count);
Value *broadcast_to(Front *front, Value *value, Shape shape);
/* From a tuple of extents, or a single one. */
Shape to_shape(Front *front, Object *extents);
Object *shape_object(Front *front, Shape shape);
/* Counts a negative axis from the end. */
int to_axis(Front *front, Object *object, int rank);
Value *insert_axis(Front *front, Value *value, int axis);

typedef enum Promotion {
    PROMOTE_STRICTLY, /* a number has its own type */
    PROMOTE_WEAKLY,   /* a number yields to a tensor of its kind or a higher one */
    PROMOTE_FOR_DIVISION,
} Promotion;

Scalar promote_scalars(Scalar left, Scalar right);
/* Gives both operands their common type. */
void promote(Front *front, Promotion promotion, Object *left, Object *right, Value *both[2]);
/* build_binary for operands of one type, with their shapes checked and fp8 computed in fp32. */
Value *combine_values(Front *front, OpKind kind, Value *left, Value *right);
Value *choose(Front *front, Value *condition, Value *if_true, Value *if_false);

bool is_fp8(Type type);
/* The integer type of 8, 16, 32 or 64 bits. */
Scalar integer_scalar(int bits, bool is_signed);

#endif
