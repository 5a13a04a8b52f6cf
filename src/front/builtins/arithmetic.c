/* arithmetic.c: elementwise builtins that the IR's own ops express, and casts. */
#include "front/builtins/builtins.h"
#include "front/format.h"
#include "front/inference.h"
#include "front/operators.h"
#include "front/tensor.h"

Object *builtin_operator(Front *front, const Call *call)
{
    Object *left = call->arguments[0], *right = call->arguments[1];
    /* The functions of tl give tensors, even of two numbers. */
    if ((call->builtin->flags & IN_KERNEL) && is_number(left) && is_number(right)) {
        left = materialise(front, left);
        right = materialise(front, right);
    }
    return apply_binary(front, (Operator)call->builtin->variant, left, right);
}

Object *builtin_logical(Front *front, const Call *call)
{
    Value *left = to_boolean(front, to_tensor(front, call->arguments[0]));
    Value *right = to_boolean(front, to_tensor(front, call->arguments[1]));
    return tensor_object(front, combine_values(front, (OpKind)call->builtin->variant, left, right));
}

Object *builtin_tensor_cdiv(Front *front, const Call *call)
{
    Object *divisor = call->arguments[1];
    Object *bias = apply_binary(front, OPERATOR_SUBTRACT, divisor, integer_object(front, 1));
    Object *padded = apply_binary(front, OPERATOR_ADD, call->arguments[0], bias);
    return materialise(front, apply_binary(front, OPERATOR_FLOOR_DIVIDE, padded, divisor));
}

static Value *bitcast(Front *front, Value *value, Type type)
{
    if (value->type.is_pointer || type.is_pointer)
        return convert(front, value, type);
    if (scalar_info[value->type.scalar].bits != scalar_info[type.scalar].bits)
        fail(front, "a bitcast keeps the width, so %s cannot become %s", scalar_info[value->type.scalar].name,
             scalar_info[type.scalar].name);
    if (type_is_integer(value->type) && type_is_integer(type))
        return build_cast(&front->builder, value, type);
    return build_bitcast(&front->builder, value, type.scalar);
}

static Value *narrow_toward_zero(Front *front, Value *value, Scalar to)
{
    Builder *builder = &front->builder;
    if (type_is(value->type, SCALAR_FP64))
        value = build_call(builder, "__double2float_rz", SCALAR_FP32, &value, 1);
    if (to == SCALAR_FP32)
        return value;
    if (to == SCALAR_FP8E4)
        fail(front, "rounding toward zero to tl.float8e4nv is not supported\nleave out fp_downcast_rounding");
    value = build_cast(builder, value, scalar_type(SCALAR_FP32));
    if (to == SCALAR_BF16)
        return build_call(builder, "__float2bfloat16_rz", to, &value, 1);
    value = build_call(builder, "__float2half_rz", SCALAR_FP16, &value, 1);
    if (to == SCALAR_FP16)
        return value;
    /* fp8e5 is the upper byte of fp16. */
    Value *bits = build_bitcast(builder, value, SCALAR_U16);
    bits = build_binary(builder, OP_SHIFT_RIGHT, bits, build_integer(builder, SCALAR_U16, 8));
    return build_bitcast(builder, build_cast(builder, bits, scalar_type(SCALAR_U8)), to);
}

Object *builtin_cast(Front *front, const Call *call)
{
    static const char *const roundings[] = {"rtne", "rtz", NULL};
    const Type from = own_type(front, call->arguments[0]), to = expect_type(front, call->arguments[1], "'dtype'");
    if (flag_argument(front, call, 3))
        return tensor_object(front, bitcast(front, to_tensor(front, call->arguments[0]), to));
    const bool narrows = type_is_float(from) && type_is_float(to) && type_bytes(to) < type_bytes(from);
    const bool is_toward_zero = choice_argument(front, call, 2, roundings);
    if (is_toward_zero && narrows)
        return tensor_object(front, narrow_toward_zero(front, to_tensor(front, call->arguments[0]), to.scalar));
    if (call->arguments[2] && !narrows && !type_equal(element_type(from), to))
        fail(front, "fp_downcast_rounding applies only from a float to a narrower float\nleave it out");
    return tensor_object(front, to_type(front, call->arguments[0], to));
}

Object *builtin_where(Front *front, const Call *call)
{
    Object *left = call->arguments[1], *right = call->arguments[2];
    Value *condition = to_boolean(front, to_tensor(front, call->arguments[0]));
    const Type first = element_type(own_type(front, left)), second = element_type(own_type(front, right));
    Value *both[2];
    if (first.is_pointer && type_equal(first, second)) {
        both[0] = left->value;
        both[1] = right->value;
    } else {
        if (first.is_pointer != second.is_pointer)
            reconsider_pair(front, left, right);
        promote(front, PROMOTE_WEAKLY, left, right, both);
    }
    return tensor_object(front, choose(front, condition, both[0], both[1]));
}

static bool propagates_nan(Front *front, Object *choice)
{
    if (choice && !is_symbol(choice, "tl.PropagateNan.ALL") && !is_symbol(choice, "tl.PropagateNan.NONE"))
        fail(front, "'propagate_nan' cannot be %s\nit is tl.PropagateNan.ALL or tl.PropagateNan.NONE",
             describe(front, choice));
    return choice && is_symbol(choice, "tl.PropagateNan.ALL");
}

static Object *without_bfloat16(Front *front, Object *object)
{
    if (!type_is(own_type(front, object), SCALAR_BF16))
        return object;
    return tensor_object(front, convert(front, object->value, scalar_type(SCALAR_FP32)));
}

static Object *extreme(Front *front, OpKind kind, Object *left, Object *right, bool keeps_nan)
{
    Value *both[2];
    left = without_bfloat16(front, left);
    promote(front, PROMOTE_STRICTLY, left, without_bfloat16(front, right), both);
    Value *value = combine_values(front, kind, both[0], both[1]);
    for (int i = 0; i < 2 && keeps_nan && type_is_float(value->type); i++)
        value = choose(front, combine_values(front, OP_NOT_EQUAL, both[i], both[i]), both[i], value);
    return tensor_object(front, value);
}

Object *builtin_extreme(Front *front, const Call *call)
{
    return extreme(front, (OpKind)call->builtin->variant, call->arguments[0], call->arguments[1],
                   propagates_nan(front, call->arguments[2]));
}

Object *builtin_clamp(Front *front, const Call *call)
{
    const bool keeps_nan = propagates_nan(front, call->arguments[3]);
    Object *raised = extreme(front, OP_MAXIMUM, call->arguments[0], call->arguments[1], keeps_nan);
    return extreme(front, OP_MINIMUM, raised, call->arguments[2], keeps_nan);
}

Object *builtin_tensor_abs(Front *front, const Call *call)
{
    static const char *const functions[NUM_SCALARS] = {
        [SCALAR_FP16] = "__habs", [SCALAR_BF16] = "__habs", [SCALAR_FP32] = "fabsf", [SCALAR_FP64] = "fabs"};
    Builder *builder = &front->builder;
    Value *value = to_tensor(front, call->arguments[0]);
    const Scalar scalar = value->type.scalar;
    if (value->type.is_pointer)
        fail(front, "a pointer has no absolute value");
    if (functions[scalar])
        return tensor_object(front, build_call(builder, functions[scalar], scalar, &value, 1));
    if (is_fp8(value->type)) {
        Value *bits = build_bitcast(builder, value, SCALAR_U8);
        bits = build_binary(builder, OP_AND, bits, build_integer(builder, SCALAR_U8, INT8_MAX));
        return tensor_object(front, build_bitcast(builder, bits, scalar));
    }
    if (scalar_info[scalar].is_signed) {
        Value *zero = build_integer(builder, scalar, 0);
        Value *is_negative = build_binary(builder, OP_LESS, value, zero);
        value = build_select(builder, is_negative, build_binary(builder, OP_SUBTRACT, zero, value), value);
    }
    return tensor_object(front, value);
}

Object *builtin_fma(Front *front, const Call *call)
{
    static const char *const functions[NUM_SCALARS] = {
        [SCALAR_FP16] = "__hfma", [SCALAR_BF16] = "__hfma", [SCALAR_FP32] = "fmaf", [SCALAR_FP64] = "fma"};
    Value *values[3];
    promote(front, PROMOTE_STRICTLY, call->arguments[0], call->arguments[1], values);
    promote(front, PROMOTE_STRICTLY, tensor_object(front, values[1]), call->arguments[2], values + 1);
    const Type type = values[2]->type;
    values[0] = convert(front, values[0], type);
    common_shape(front, values, 3);
    if (functions[type.scalar])
        return tensor_object(front, build_call(&front->builder, functions[type.scalar], type.scalar, values, 3));
    return tensor_object(
        front, combine_values(front, OP_ADD, combine_values(front, OP_MULTIPLY, values[0], values[1]), values[2]));
}

Object *builtin_umulhi(Front *front, const Call *call)
{
    Value *both[2];
    promote(front, PROMOTE_STRICTLY, call->arguments[0], call->arguments[1], both);
    const Type type = both[0]->type;
    const int bits = scalar_info[type.scalar].bits;
    if (!type_is_integer(type) || bits < 32)
        fail(front, "tl.umulhi needs integers of 32 or 64 bits, but it is given %s", scalar_info[type.scalar].name);
    common_shape(front, both, 2);
    const Scalar scalar = integer_scalar(bits, false);
    for (int i = 0; i < 2; i++)
        both[i] = convert(front, both[i], scalar_type(scalar));
    Value *high = build_call(&front->builder, bits == 32 ? "__umulhi" : "__umul64hi", scalar, both, 2);
    return tensor_object(front, convert(front, high, type));
}

static Value *dot_operand(Front *front, const Call *call, int index, int transposes)
{
    Object *object = call->arguments[index];
    if (flag_argument(front, call, transposes))
        object = get_attribute(front, object, "T");
    return to_tensor(front, object);
}

static Shape product_shape(Front *front, Shape left, Shape right)
{
    const int rank = left.rank;
    bool fits = rank >= 2 && rank == right.rank && left.bits[rank - 1] == right.bits[rank - 2];
    for (int axis = 0; fits && axis < rank - 2; axis++)
        fits = left.bits[axis] == right.bits[axis];
    if (!fits)
        fail(front, "tl.dot cannot multiply the shapes %s and %s\nit needs [M, K] and [K, N], after equal batch axes",
             shape_text(front->arena, left), shape_text(front->arena, right));
    left.bits[rank - 1] = right.bits[rank - 1];
    return to_shape(front, shape_object(front, left));
}

static Scalar accumulator_scalar(Front *front, Type left, Type right)
{
    if (!type_equal(element_type(left), element_type(right)) && !(is_fp8(left) && is_fp8(right)))
        fail(front, "the operands of tl.dot must have one type, but they are %s and %s\ncast one with .to",
             type_text(front->arena, left), type_text(front->arena, right));
    if (!type_is_float(left) && !type_is(left, SCALAR_I8))
        fail(front, "tl.dot cannot multiply %s\ncast the operands to a float type or to tl.int8",
             type_text(front->arena, left));
    if (type_is(left, SCALAR_I8))
        return SCALAR_I32;
    return left.scalar == SCALAR_FP64 ? SCALAR_FP64 : SCALAR_FP32;
}

static int imprecise_depth(Front *front, Object *given, Type operand_type)
{
    if (!given || !is_fp8(operand_type))
        return ANY_DEPTH;
    const int64_t depth = expect_integer(front, given, "'max_num_imprecise_acc'");
    if (depth < 0)
        return 0;
    return depth < ANY_DEPTH ? (int)depth : ANY_DEPTH;
}

Object *builtin_dot(Front *front, const Call *call)
{
    enum { LEFT, RIGHT, ACCUMULATOR, PRECISION, ALLOW_TF32, IMPRECISE, OUT_TYPE, TRANSPOSE_LEFT, TRANSPOSE_RIGHT };
    enum { TF32, IEEE, TF32X3, BF16X3 };
    static const char *const precisions[] = {"tf32", "ieee", "tf32x3", "bf16x3", "bf16x6", NULL};
    Object *const *arguments = call->arguments;
    Value *left = dot_operand(front, call, LEFT, TRANSPOSE_LEFT);
    Value *right = dot_operand(front, call, RIGHT, TRANSPOSE_RIGHT);
    const Shape shape = product_shape(front, left->type.shape, right->type.shape);
    const Type sum = with_shape(scalar_type(accumulator_scalar(front, left->type, right->type)), shape);
    if (arguments[PRECISION] && arguments[ALLOW_TF32])
        fail(front, "tl.dot is given both input_precision and allow_tf32\nleave out allow_tf32");
    const int usual = arguments[ALLOW_TF32] && !flag_argument(front, call, ALLOW_TF32) ? IEEE : TF32;
    const int asked = arguments[PRECISION] ? choice_argument(front, call, PRECISION, precisions) : usual;
    Type type = sum;
    const bool is_narrow = type_is(left->type, SCALAR_FP16) || is_fp8(left->type);
    if (arguments[OUT_TYPE] && is_narrow)
        type.scalar = expect_type(front, arguments[OUT_TYPE], "'out_dtype'").scalar;
    else if (arguments[ACCUMULATOR] && is_narrow && type_is(own_type(front, arguments[ACCUMULATOR]), SCALAR_FP16))
        type.scalar = SCALAR_FP16;
    if (type.scalar != sum.scalar && type.scalar != SCALAR_FP16)
        fail(front, "the out_dtype of tl.dot must be tl.float32 or tl.float16\ncast the result with .to");
    Value *accumulator = arguments[ACCUMULATOR] ? to_tensor(front, arguments[ACCUMULATOR]) : zeros_of(front, sum);
    if (arguments[ACCUMULATOR] && !type_equal(accumulator->type, type))
        fail(front, "the accumulator of this tl.dot must be %s, but it is %s", type_text(front->arena, type),
             type_text(front->arena, accumulator->type));
    accumulator = convert(front, accumulator, sum);
    const bool is_single = left->type.scalar == SCALAR_FP32;
    const DotPrecision precision = {.allow_tf32 = is_single && asked == TF32,
                                    .allow_tf32x3 = is_single && (asked == TF32X3 || asked == BF16X3),
                                    .imprecise_depth = imprecise_depth(front, arguments[IMPRECISE], left->type)};
    Value *product = build_dot(&front->builder, left, right, accumulator, precision);
    return tensor_object(front, convert(front, product, type));
}
