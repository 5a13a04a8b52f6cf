/* arithmetic.c: constants and elementwise ops as C, where C's promotions and overflow rules differ from Triton's. */
#include "lower/arithmetic.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ir/builder.h"
#include "lower/grid.h"
#include "lower/storage.h"
#include "lower/write.h"

/* A cast that changes no value, and leaves a signed operand. */
static Expression *harmless_cast(Arena *arena, CType type, Expression *operand)
{
    Expression *cast = make_cast(arena, type, operand);
    cast->integer = true;
    return cast;
}

Expression *bare(Expression *expression)
{
    const bool is_harmless = expression && expression->kind == EXPRESSION_CAST && expression->integer;
    return is_harmless ? expression->operands[0] : expression;
}

static Expression *integer_literal(Arena *arena, Scalar scalar, int64_t number)
{
    if (scalar == SCALAR_I1)
        return make_literal(arena, number ? "true" : "false");
    const bool is_huge = number > INT32_MAX || (scalar == SCALAR_U64 && number < 0);
    if (scalar == SCALAR_U32)
        return make_literal(arena, string_format(arena, number > 0xFFFF ? "0x%" PRIX64 "u" : "%" PRId64 "u", number));
    if (scalar == SCALAR_U64 && is_huge)
        return make_cast(arena, C_UINT64, make_literal(arena, string_format(arena, "0x%" PRIX64 "u", number)));
    if (number == (scalar == SCALAR_I32 ? INT32_MIN : INT64_MIN))
        return make_literal(arena, scalar == SCALAR_I32 ? "INT32_MIN" : "INT64_MIN");
    if (scalar == SCALAR_I32)
        return make_integer(arena, number);
    return harmless_cast(arena, c_scalar(scalar), make_integer(arena, number));
}

/* The fewest digits that read back as the same number. */
static Expression *real_literal(Arena *arena, double number, bool is_double)
{
    if (!isfinite(number)) {
        Expression *special = make_literal(arena, isnan(number) ? "NAN" : "INFINITY");
        special = number < 0 ? make_unary(arena, "-", special) : special;
        return is_double ? make_cast(arena, C_DOUBLE, special) : special;
    }
    const double size = fabs(number);
    const char *digits = string_format(arena, "%.1f", size);
    const bool is_short_whole = size < 1e7 && size == floor(size);
    for (int precision = 1; !is_short_whole && precision <= 17; precision++) {
        digits = string_format(arena, "%.*g", precision, size);
        if (is_double ? strtod(digits, NULL) == size : strtof(digits, NULL) == (float)size)
            break;
    }
    Expression *literal = make_literal(
        arena, string_format(arena, "%s%s%s", digits, strpbrk(digits, ".e") ? "" : ".0", is_double ? "" : "f"));
    return signbit(number) ? make_unary(arena, "-", literal) : literal;
}

static Expression *typed_literal(Arena *arena, Scalar scalar, Attributes number)
{
    if (!scalar_info[scalar].is_float)
        return integer_literal(arena, scalar, number.integer);
    Expression *literal = real_literal(arena, number.real, scalar == SCALAR_FP64);
    return scalar_info[scalar].bits < 32 ? make_cast(arena, c_scalar(scalar), literal) : literal;
}

/* A name stands for the first value that it is met with. A function's other calls get literals. */
static Expression *named_constant(Lowering *lowering, Body *site, const char *name, Scalar scalar, Attributes number)
{
    Expression *literal = typed_literal(lowering->arena, scalar, number);
    const Statement *known = map_get(&lowering->named_constants, name);
    if (!known) {
        Body *outer = lowering->body;
        lowering->body = site;
        Variable *constant = declare(lowering, c_scalar(scalar), name, 0, literal);
        constant->is_from_source = constant->is_pinned = true;
        known = lowering->body->last;
        map_put(lowering->arena, &lowering->named_constants, name, lowering->body->last);
        lowering->body = outer;
    }
    return expression_equal(known->value, literal) ? use(lowering, known->variable) : literal;
}

Expression *named_integer(Lowering *lowering, const char *name, int integer)
{
    return named_constant(lowering, lowering->sizes, name, SCALAR_I32, (Attributes){.integer = integer});
}

Expression *constant_expression(Lowering *lowering, const Op *op)
{
    const Value *value = result(op);
    if (value->name && (type_is(value->type, SCALAR_I32) || type_is(value->type, SCALAR_FP32)))
        return named_constant(lowering, lowering->constants, value->name, value->type.scalar, op->as);
    if (value->name && type_is(value->type, SCALAR_I64) && op->as.integer == (int32_t)op->as.integer)
        return harmless_cast(lowering->arena, C_INT64,
                             named_constant(lowering, lowering->constants, value->name, SCALAR_I32, op->as));
    return typed_literal(lowering->arena, value->type.scalar, op->as);
}

Expression *zero_of(Lowering *lowering, const Value *value)
{
    return typed_literal(lowering->arena, value->type.scalar, (Attributes){0});
}

static const char *const SYMBOLS[NUM_OP_KINDS] = {
    [OP_ADD] = "+",         [OP_SUBTRACT] = "-",
    [OP_MULTIPLY] = "*",    [OP_DIVIDE] = "/",
    [OP_REMAINDER] = "%",   [OP_AND] = "&",
    [OP_OR] = "|",          [OP_XOR] = "^",
    [OP_SHIFT_LEFT] = "<<", [OP_SHIFT_RIGHT] = ">>",
    [OP_LESS] = "<",        [OP_LESS_EQUAL] = "<=",
    [OP_GREATER] = ">",     [OP_GREATER_EQUAL] = ">=",
    [OP_EQUAL] = "==",      [OP_NOT_EQUAL] = "!=",
};

/* As `1 + exp(x)` is, in a sigmoid. */
static bool is_at_least_one(Value *value)
{
    const Op *sum = without_views(value)->op;
    for (int side = 0; sum && sum->kind == OP_ADD && side < 2; side++) {
        const Op *power = operand(sum, !side)->op;
        double constant = 0;
        if (is_real_constant(operand(sum, side), &constant) && constant >= 1 && power && power->kind == OP_CALL)
            return string_starts_with(power->as.function, "fast_exp");
    }
    return false;
}

static Expression *float_arithmetic(const Lowering *lowering, const Op *op, Expression *left, Expression *right)
{
    Arena *arena = lowering->arena;
    const Type type = operand(op, 0)->type;
    if (op->kind == OP_MINIMUM || op->kind == OP_MAXIMUM) {
        const char *which = op->kind == OP_MINIMUM ? "min" : "max";
        const char *function = type_bytes(type) == 2
                                   ? string_format(arena, "__h%s", which)
                                   : string_format(arena, "f%s%s", which, type_bytes(type) == 4 ? "f" : "");
        return MAKE_CALL(arena, function, left, right);
    }
    if (op->kind == OP_MULTIPLY && lowering->survey->kernel->options.forbids_fusion) {
        /* nvcc never fuses these with a sum. */
        static const char *const by_bytes[] = {[2] = "__hmul_rn", [4] = "__fmul_rn", [8] = "__dmul_rn"};
        return MAKE_CALL(arena, by_bytes[type_bytes(type)], left, right);
    }
    if (op->kind == OP_REMAINDER)
        return MAKE_CALL(arena, "float_remainder", left, right);
    if (op->kind == OP_DIVIDE && type_is(type, SCALAR_FP32) && lowering->form->techniques.is_tuned)
        return MAKE_CALL(arena, is_at_least_one(operand(op, 1)) ? "divide_by_large" : "fast_divide", left, right);
    return make_binary(arena, left, SYMBOLS[op->kind], right);
}

static bool is_constant_equal(Value *value, int64_t wanted)
{
    int64_t number = 0;
    return is_integer_constant(value, &number) && number == wanted;
}

static Expression *boolean_arithmetic(const Lowering *lowering, const Op *op, Expression *left, Expression *right)
{
    Arena *arena = lowering->arena;
    /* nvcc makes branches of && and ||, on which lanes part ways if they test data. */
    const ValueSurvey *known = surveyed(lowering->survey, result(op));
    const bool is_eager = (known->varies_with_data || lowering->in_combiner) && lowering->form->techniques.is_tuned;
    switch (op->kind) {
    case OP_AND:
    case OP_MULTIPLY:
    case OP_MINIMUM:
        return is_eager ? make_binary(arena, left, "&", right) : make_and(arena, left, right);
    case OP_OR:
    case OP_MAXIMUM:
        return make_binary(arena, left, is_eager ? "|" : "||", right);
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_XOR:
    case OP_NOT_EQUAL:
        return is_constant_equal(operand(op, 1), true) ? make_unary(arena, "!", left)
                                                       : make_binary(arena, left, "!=", right);
    case OP_EQUAL:
        return is_constant_equal(operand(op, 1), false) ? make_unary(arena, "!", left)
                                                        : make_binary(arena, left, "==", right);
    default: {
        Expression *wide =
            make_binary(arena, make_cast(arena, C_INT, left), SYMBOLS[op->kind], make_cast(arena, C_INT, right));
        return op_has(op, COMPARISON) ? wide
                                      : make_cast(arena, C_BOOL, make_binary(arena, wide, "&", make_integer(arena, 1)));
    }
    }
}

bool is_positive(const Lowering *lowering, Value *value)
{
    int64_t number = 0;
    if (is_integer_constant(value, &number))
        return number > 0;
    const Op *op = value->op;
    if (op && is_widening(op))
        return is_positive(lowering, operand(op, 0));
    const bool is_scaled =
        is_made_by(value, OP_MULTIPLY) && surveyed(lowering->survey, value)->overflow == OVERFLOW_NEVER;
    for (int side = 0; is_scaled && side < 2; side++)
        if (is_integer_constant(operand(op, side), &number))
            return number > 0 && is_made_by(operand(op, !side), OP_NUM_PROGRAMS);
    return is_made_by(value, OP_NUM_PROGRAMS);
}

/* A host traps on a zero divisor, and nvcc may conclude that the code round it never runs. */
static bool may_divide_by_zero(const Lowering *lowering, const Op *op)
{
    return (op->kind == OP_DIVIDE || op->kind == OP_REMAINDER) && !is_positive(lowering, operand(op, 1));
}

static bool is_literal(const Expression *expression, int64_t number)
{
    return expression->kind == EXPRESSION_INTEGER && expression->integer == number;
}

static Expression *exact_arithmetic(const Lowering *lowering, const Op *op, Expression *left, Expression *right)
{
    Arena *arena = lowering->arena;
    const bool is_wide = type_bytes(result(op)->type) == 8;
    if (is_wide && op->kind != OP_SUBTRACT && (is_literal(bare(left), 0) || is_literal(bare(right), 0)))
        return is_literal(bare(left), 0) == (op->kind == OP_MULTIPLY) ? left : right;
    /* One side keeps its type, so that 64-bit arithmetic stays so. */
    if (bare(left) != left &&
        (bare(right) == right || bare(left)->kind == EXPRESSION_INTEGER || bare(left)->kind == EXPRESSION_CAST))
        left = bare(left);
    else
        right = bare(right);
    /* `a + (b + c)` loses its parentheses only if `a + b` is then no further from zero than the whole. */
    const bool may_regroup = !is_binary(right, "+") || lowering->facts[operand(op, 1)->id].is_nonnegative;
    if (op->kind == OP_ADD && !is_wide && (may_regroup || is_literal(left, 0)))
        return make_sum(arena, left, right);
    if (op->kind == OP_MULTIPLY && !is_wide && (left->kind == EXPRESSION_INTEGER || right->kind == EXPRESSION_INTEGER))
        return right->kind == EXPRESSION_INTEGER ? make_scaled(arena, left, right->integer)
                                                 : make_scaled(arena, right, left->integer);
    if (op->kind == OP_SUBTRACT && !is_wide && is_literal(left, 0))
        return make_unary(arena, "-", right);
    if (op->kind != OP_MULTIPLY && !is_wide && is_literal(right, 0))
        return left;
    return make_binary(arena, left, SYMBOLS[op->kind], right);
}

/* tl.cdiv's `n + 127` over `BLOCK` is clearer as `n + BLOCK - 1`. */
static Expression *rounded_up(Arena *arena, const Op *division, Expression *dividend, Expression *divisor)
{
    int64_t size = 0;
    if (!divisor->variable || !type_is(result(division)->type, SCALAR_I32) ||
        !is_integer_constant(operand(division, 1), &size) || !is_binary(dividend, "+") ||
        !is_literal(dividend->operands[1], size - 1))
        return dividend;
    return make_binary(arena, make_binary(arena, dividend->operands[0], "+", divisor), "-", make_integer(arena, 1));
}

static bool may_take_integer_extremes(const Survey *survey)
{
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if ((op->kind == OP_MINIMUM || op->kind == OP_MAXIMUM || op->kind == OP_SELECT) &&
            type_is_integer(result(op)->type))
            return true;
    }
    return false;
}

/* Which operand a 32-bit op negates, if that could meet the fault of ptxas that `negate` avoids; else -1. */
static int exposed_negation(const Lowering *lowering, const Op *op)
{
    const Scalar scalar = result(op)->type.scalar;
    int negated = op->kind == OP_SUBTRACT && is_constant_equal(operand(op, 0), 0) ? 1 : -1;
    for (int i = 0; i < 2 && op->kind == OP_MULTIPLY; i++)
        negated = is_constant_equal(operand(op, !i), wrap_to_scalar(scalar, -1)) ? i : negated;
    return negated >= 0 && scalar_info[scalar].bits == 32 && may_take_integer_extremes(lowering->survey) ? negated : -1;
}

static Expression *integer_arithmetic(const Lowering *lowering, const Op *op, Expression *left, Expression *right)
{
    Arena *arena = lowering->arena;
    const ScalarInfo *info = &scalar_info[operand(op, 0)->type.scalar];
    const CType type = c_scalar(operand(op, 0)->type.scalar);
    const bool can_overflow = op->kind == OP_ADD || op->kind == OP_SUBTRACT || op->kind == OP_MULTIPLY;
    if (op_has(op, COMPARISON))
        return make_binary(arena, bare(left), SYMBOLS[op->kind], bare(right));
    const int negated = exposed_negation(lowering, op);
    if (negated >= 0) {
        Expression *opposite = MAKE_CALL(arena, "negate", negated ? right : left);
        return info->is_signed ? opposite : make_cast(arena, type, opposite);
    }
    if (can_overflow && surveyed(lowering->survey, result(op))->overflow == OVERFLOW_NEVER)
        return exact_arithmetic(lowering, op, left, right);
    Expression *value = NULL;
    if (op->kind == OP_MINIMUM || op->kind == OP_MAXIMUM)
        value = MAKE_CALL(arena, op->kind == OP_MINIMUM ? "min" : "max", left, right);
    else if (can_overflow && ((info->is_signed && info->bits >= 32) || (op->kind == OP_MULTIPLY && info->bits == 16)))
        return MAKE_CALL(arena, string_format(arena, "wrapping_%s", op_info[op->kind].spelling), left, right);
    else if (may_divide_by_zero(lowering, op))
        value = make_binary(arena, left, SYMBOLS[op->kind], MAKE_CALL(arena, "nonzero", right));
    else if (op->kind == OP_XOR && is_constant_equal(operand(op, 1), wrap_to_scalar(result(op)->type.scalar, -1)))
        value = make_unary(arena, "~", left);
    else if (op->kind == OP_DIVIDE)
        value = make_binary(arena, rounded_up(arena, op, left, right), "/", bare(right));
    else
        value = make_binary(arena, left, SYMBOLS[op->kind], bare(right));
    return info->bits < 32 ? make_cast(arena, type, value) : value;
}

static Expression *cast_value(Lowering *lowering, const Op *op, Expression *value)
{
    Arena *arena = lowering->arena;
    const Type from = operand(op, 0)->type, to = result(op)->type;
    if (type_is(from, SCALAR_I32) && type_is(to, SCALAR_I64))
        return harmless_cast(arena, C_INT64, value);
    const bool from_narrow = type_is_float(from) && type_bytes(from) < 4,
               to_narrow = type_is_float(to) && type_bytes(to) < 4;
    if (from.is_pointer != to.is_pointer && !type_is(from, SCALAR_U64) && !type_is(to, SCALAR_U64) &&
        type_bytes(from) != type_bytes(to))
        value = make_cast(arena, C_UINT64, value);
    /* The narrow float types convert only to and from float and double. */
    if ((from_narrow || (to_narrow && !type_is_float(from))) && !type_is(to, SCALAR_FP32))
        value = make_cast(arena, C_FLOAT, value);
    if (type_is(to, SCALAR_I1))
        return make_binary(arena, value, "!=", make_integer(arena, 0));
    return make_cast(arena, value_type(lowering, result(op)), value);
}

static Expression *moved_pointer(Arena *arena, const Op *op, Expression *pointer, Expression *offset)
{
    offset = bare(offset);
    if (is_literal(offset, 0))
        return pointer;
    if (type_is(operand(op, 1)->type, SCALAR_I1))
        offset = make_cast(arena, C_INT, offset);
    return make_binary(arena, pointer, "+", offset);
}

/* Whether an index may wrap from one element to the next and still be in range: a narrow one, a hash, or low bits that
 * are shifted up and down again for their sign. */
static bool wraps_between_addresses(const Lowering *lowering, const Op *op)
{
    enum { HASH_FACTOR = 1 << 20 };
    const Type type = result(op)->type;
    const ValueSurvey *known = surveyed(lowering->survey, result(op));
    const bool is_signed = type_is_integer(type) && scalar_info[type.scalar].is_signed;
    if (!is_signed || type_bytes(type) > WORD_BYTES || !known->is_address || known->varies_with_data)
        return false;
    if (type_bytes(type) < WORD_BYTES)
        return true;
    bool wraps = false;
    int64_t factor = 0;
    for (int i = 0; op->kind == OP_MULTIPLY && known->overflow == OVERFLOW_WRAPS && i < 2; i++)
        wraps |= is_integer_constant(operand(op, i), &factor) && (factor > HASH_FACTOR || factor < -HASH_FACTOR);
    for (int i = 0; op->kind == OP_SHIFT_LEFT && i < known->users.count; i++)
        wraps |= known->users.items[i]->kind == OP_SHIFT_RIGHT;
    return wraps;
}

static Expression *spell_elementwise(Lowering *lowering, const Op *op, Expression **operands)
{
    Arena *arena = lowering->arena;
    const Type type = operand(op, 0) ? operand(op, 0)->type : result(op)->type;
    switch (op->kind) {
    case OP_SELECT:
        return make_select(arena, operands[0], operands[1], operands[2]);
    case OP_CAST:
        return cast_value(lowering, op, operands[0]);
    case OP_BITCAST:
        return MAKE_CALL(arena,
                         string_format(arena, "bit_cast<%s>", c_type_text(arena, value_type(lowering, result(op)))),
                         operands[0]);
    case OP_ADD_POINTER:
        return moved_pointer(arena, op, operands[0], operands[1]);
    case OP_CONDITION:
        return operands[0];
    case OP_SHARE:
        return first_shared_trip(lowering, op, operands[0], operands[1]);
    case OP_CALL: {
        /* Library functions spell their integer results in ways of their own. */
        Expression *call = make_node(arena, EXPRESSION_CALL, op->as.function, operands, op->operands.count);
        return type_is_float(result(op)->type) ? call : make_cast(arena, value_type(lowering, result(op)), call);
    }
    default:
        if (type_is(type, SCALAR_I1))
            return boolean_arithmetic(lowering, op, operands[0], operands[1]);
        return (type_is_float(type) ? float_arithmetic : integer_arithmetic)(lowering, op, operands[0], operands[1]);
    }
}

Expression *compute_elementwise(Lowering *lowering, const Op *op, Expression **operands)
{
    Expression *value = spell_elementwise(lowering, op, operands);
    return wraps_between_addresses(lowering, op) ? MAKE_CALL(lowering->arena, "hide_wrap", value) : value;
}
