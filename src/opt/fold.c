/* fold.c: constant folding and algebraic identities, one op at a time. */
#include <math.h>

#include "ir/view.h"
#include "opt/passes.h"

static bool compare(OpKind kind, int order)
{
    switch (kind) {
    case OP_LESS:
        return order < 0;
    case OP_LESS_EQUAL:
        return order <= 0;
    case OP_GREATER:
        return order > 0;
    case OP_GREATER_EQUAL:
        return order >= 0;
    case OP_EQUAL:
        return order == 0;
    default:
        return order != 0;
    }
}

static Value *fold_integers(Builder *builder, const Op *op, int64_t left, int64_t right)
{
    const Scalar scalar = operand(op, 0)->type.scalar;
    if (scalar == SCALAR_U64 && (left < 0 || right < 0))
        return NULL;
    const uint64_t a = (uint64_t)left, b = (uint64_t)right;
    const bool can_shift = b < (uint64_t)scalar_info[scalar].bits;
    switch (op->kind) {
    case OP_ADD:
        return build_integer(builder, scalar, (int64_t)(a + b));
    case OP_SUBTRACT:
        return build_integer(builder, scalar, (int64_t)(a - b));
    case OP_MULTIPLY:
        return build_integer(builder, scalar, (int64_t)(a * b));
    case OP_DIVIDE:
        return right > 0 ? build_integer(builder, scalar, left / right) : NULL;
    case OP_REMAINDER:
        return right > 0 ? build_integer(builder, scalar, left % right) : NULL;
    case OP_AND:
        return build_integer(builder, scalar, left & right);
    case OP_OR:
        return build_integer(builder, scalar, left | right);
    case OP_XOR:
        return build_integer(builder, scalar, left ^ right);
    case OP_SHIFT_LEFT:
        return can_shift ? build_integer(builder, scalar, (int64_t)(a << b)) : NULL;
    case OP_SHIFT_RIGHT:
        return can_shift ? build_integer(builder, scalar, left < 0 ? ~(~left >> b) : left >> b) : NULL;
    case OP_MINIMUM:
    case OP_MAXIMUM:
        return build_integer(builder, scalar, (left < right) == (op->kind == OP_MINIMUM) ? left : right);
    default:
        return build_integer(builder, SCALAR_I1, compare(op->kind, (left > right) - (left < right)));
    }
}

static Value *fold_reals(Builder *builder, const Op *op, double left, double right)
{
    /* A double has over twice the digits of the narrower types, so rounding twice is exact. */
    const Scalar scalar = result(op)->type.scalar;
    switch (op->kind) {
    case OP_ADD:
        return build_real(builder, scalar, left + right);
    case OP_SUBTRACT:
        return build_real(builder, scalar, left - right);
    case OP_MULTIPLY:
        return build_real(builder, scalar, left * right);
    default:
        return NULL;
    }
}

/* A comparison with the zero on `side`, of what is never negative. nvcc warns of those. */
static Value *fold_sign_test(Builder *builder, const Op *op, int side)
{
    Value *other = operand(op, !side);
    if (scalar_info[other->type.scalar].is_signed && !is_made_by(without_views(other), OP_ARANGE))
        return NULL;
    const bool always = op->kind == (side ? OP_GREATER_EQUAL : OP_LESS_EQUAL);
    const bool never = op->kind == (side ? OP_LESS : OP_GREATER);
    return always || never ? build_integer(builder, SCALAR_I1, always) : NULL;
}

static Value *fold_identity(Builder *builder, const Op *op, int side, int64_t number)
{
    Value *other = operand(op, !side);
    const bool all_ones = type_is_integer(other->type) && number == wrap_to_scalar(other->type.scalar, -1);
    switch (op->kind) {
    case OP_ADD:
    case OP_XOR:
        return number == 0 ? other : NULL;
    case OP_OR:
        return number == 0 ? other : all_ones ? operand(op, side) : NULL;
    case OP_AND:
        return number == 0 ? operand(op, side) : all_ones ? other : NULL;
    case OP_SUBTRACT:
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
    case OP_ADD_POINTER:
        return side == 1 && number == 0 ? other : NULL;
    case OP_MULTIPLY:
        return number == 1 ? other : number == 0 ? operand(op, side) : NULL;
    case OP_DIVIDE:
        return side == 1 && number == 1 ? other : NULL;
    case OP_REMAINDER:
        return side == 1 && number == 1 ? build_integer(builder, other->type.scalar, 0) : NULL;
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_GREATER:
    case OP_GREATER_EQUAL:
        return number == 0 ? fold_sign_test(builder, op, side) : NULL;
    default:
        return NULL;
    }
}

static Value *fold_binary(Builder *builder, const Op *op)
{
    Value *left = operand(op, 0), *right = operand(op, 1);
    if (type_is_float(left->type)) {
        const bool are_constant = is_made_by(left, OP_CONSTANT) && is_made_by(right, OP_CONSTANT);
        return are_constant ? fold_reals(builder, op, left->op->as.real, right->op->as.real) : NULL;
    }
    if (op->kind == OP_SUBTRACT && left == right)
        return build_integer(builder, left->type.scalar, 0);
    int64_t numbers[2] = {0};
    const bool left_known = is_integer_constant(left, &numbers[0]),
               right_known = is_integer_constant(right, &numbers[1]);
    if (left_known && right_known)
        return fold_integers(builder, op, numbers[0], numbers[1]);
    return left_known || right_known ? fold_identity(builder, op, right_known, numbers[right_known]) : NULL;
}

static Value *fold_cast(Builder *builder, const Op *op)
{
    Value *source = operand(op, 0);
    const Type to = result(op)->type;
    if (!is_made_by(source, OP_CONSTANT) || to.is_pointer)
        return NULL;
    if (type_is_float(source->type) && type_is_float(to))
        return build_real(builder, to.scalar, source->op->as.real);
    /* As in a load of integers with `other=0.0`. */
    if (type_is_float(source->type))
        return source->op->as.real == 0 ? build_integer(builder, to.scalar, 0) : NULL;
    const int64_t number = source->op->as.integer, exact = INT64_C(1) << 53;
    if (type_is_float(to) && (number > exact || number < (type_is(source->type, SCALAR_U64) ? 0 : -exact)))
        return NULL;
    Value *constant = build_integer(builder, to.scalar, to.scalar == SCALAR_I1 ? number != 0 : number);
    if (type_is(source->type, SCALAR_I32) && to.scalar == SCALAR_I64)
        constant->name = source->name;
    return constant;
}

static Value *fold_view(Builder *builder, const Op *op)
{
    Value *source = operand(op, 0);
    const Shape shape = result(op)->type.shape;
    if (is_made_by(source, OP_VIEW) && is_block(source)) {
        View view = source->op->as.view;
        for (int bit = 0; bit < value_bits(operand(source->op, 0)); bit++)
            if (view.from[bit] >= 0)
                view.from[bit] = op->as.view.from[view.from[bit]];
        return build_view(builder, operand(source->op, 0), shape, view);
    }
    for (int bit = 0; bit < value_bits(source); bit++)
        if (op->as.view.from[bit] != bit)
            return NULL;
    return shape_equal(shape, source->type.shape) ? source : NULL;
}

static bool is_dot_onto_zero(Value *value)
{
    const Value *start = is_made_by(value, OP_DOT) ? uniform_source(operand(value->op, 2)) : NULL;
    if (!start || !is_made_by(start, OP_CONSTANT))
        return false;
    return type_is_float(start->type) ? start->op->as.real == 0 : start->op->as.integer == 0;
}

/* `c + dot(a, b)` accumulates into c. A named product may have other uses, which would compute it twice. */
static Value *fold_dot_sum(Builder *builder, const Op *op)
{
    for (int side = 1; side >= 0; side--) {
        Value *product = operand(op, side), *addend = operand(op, !side);
        if (!is_dot_onto_zero(product) || product->name || product->op->parent != op->parent || !is_block(addend))
            continue;
        Value *left = operand(product->op, 0);
        DotPrecision precision = product->op->as.dot;
        /* The source adds in fp32, so only this product's own terms may be summed in fewer bits. */
        if (type_is_float(left->type) && type_bytes(left->type) == 1)
            precision.imprecise_depth =
                minimum(precision.imprecise_depth, shape_extent(left->type.shape, left->type.shape.rank - 1));
        return build_dot(builder, left, operand(product->op, 1), addend, precision);
    }
    return NULL;
}

/* nvcc calls pow even for this. */
static bool is_square(const Op *call)
{
    const bool is_power = string_equal(call->as.function, "powf") || string_equal(call->as.function, "pow");
    const Value *exponent = is_power ? operand(call, 1) : NULL;
    return exponent && is_made_by(exponent, OP_CONSTANT) &&
           (type_is_float(exponent->type) ? exponent->op->as.real == 2 : exponent->op->as.integer == 2);
}

/* A mask that the author has named is not merged with its twins. */
static bool are_equal_masks(const Value *left, const Value *right)
{
    if (left == right || !left->op || !right->op || left->op->kind != right->op->kind)
        return left == right;
    return op_has(left->op, COMPARISON) && operand(left->op, 0) == operand(right->op, 0) &&
           operand(left->op, 1) == operand(right->op, 1);
}

/* `where(mask, x, 0)`, of an x that was loaded as zero outside that mask. */
static bool masks_again(const Op *select)
{
    const Value *kept = operand(select, 1);
    while (is_made_by(kept, OP_CAST))
        kept = operand(kept->op, 0);
    if (!is_made_by(kept, OP_LOAD) || !operand(kept->op, ACCESS_MASK) || !operand(kept->op, ACCESS_VALUE))
        return false;
    return are_equal_masks(operand(select, 0), operand(kept->op, ACCESS_MASK)) &&
           is_zero_constant(operand(select, 2)) && is_zero_constant(operand(kept->op, ACCESS_VALUE));
}

static Value *fold_elementwise(Builder *builder, const Op *op)
{
    int64_t condition = 0;
    if (op->kind == OP_SELECT && (operand(op, 1) == operand(op, 2) || masks_again(op)))
        return operand(op, 1);
    if (op->kind == OP_SELECT)
        return is_integer_constant(operand(op, 0), &condition) ? operand(op, condition ? 1 : 2) : NULL;
    if (op->kind == OP_CAST)
        return fold_cast(builder, op);
    if (op->kind == OP_CALL && is_square(op))
        return build_binary(builder, OP_MULTIPLY, operand(op, 0), operand(op, 0));
    if (op->kind == OP_CALL || op->kind == OP_BITCAST || op->kind == OP_CONDITION)
        return NULL;
    Value *sum = op->kind == OP_ADD ? fold_dot_sum(builder, op) : NULL;
    return sum ? sum : fold_binary(builder, op);
}

Value *fold_op(Builder *builder, const Op *op)
{
    if (op->kind == OP_VIEW)
        return fold_view(builder, op);
    if (op->kind == OP_ARANGE && value_bits(result(op)) == 0)
        return build_broadcast(builder, build_integer(builder, SCALAR_I32, 0), result(op)->type.shape);
    Value *folded = op_has(op, ELEMENTWISE) ? fold_elementwise(builder, op) : NULL;
    return folded ? build_broadcast(builder, folded, result(op)->type.shape) : NULL;
}
