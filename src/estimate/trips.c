#include "estimate/trips.h"

enum { GUESSED_LENGTH = 1024, GUESSED_WHILE_TRIPS = 8, MAX_FORMULA_OPS = 32 };

typedef struct FormulaWalk {
    Arena *arena;
    const HostExpression *const *grid;
    int num_ops; /* a value that is used twice is spelt twice, so a formula could grow without end */
} FormulaWalk;

typedef struct Formula {
    const HostExpression *expression;
    bool is_guess; /* it rests on something that only the kernel knows */
} Formula;

static Formula guess(const FormulaWalk *walk)
{
    return (Formula){host_integer(walk->arena, GUESSED_LENGTH), true};
}

static Formula number(const FormulaWalk *walk, int64_t value)
{
    return (Formula){host_integer(walk->arena, value), false};
}

static bool is_number(Formula formula, int64_t value)
{
    return formula.expression->kind == HOST_INTEGER && formula.expression->integer == value;
}

static Formula combine(const FormulaWalk *walk, Formula left, HostKind kind, Formula right)
{
    const bool divides = kind == HOST_FLOOR_DIVIDE || kind == HOST_CEILING_DIVIDE;
    if (divides ? is_number(right, 1) : (kind == HOST_ADD || kind == HOST_SUBTRACT) && is_number(right, 0))
        return left;
    /* Two guesses would cancel, as the ends of a sequence do. */
    if (left.is_guess && right.is_guess)
        return guess(walk);
    /* As tl.cdiv spells it. */
    const HostExpression *added = left.expression->kind == HOST_ADD ? left.expression->operands[1] : NULL;
    if (kind == HOST_FLOOR_DIVIDE && added && added->kind == HOST_INTEGER && is_number(right, added->integer + 1))
        return combine(walk, (Formula){left.expression->operands[0], left.is_guess}, HOST_CEILING_DIVIDE, right);
    if (divides && right.expression->kind != HOST_INTEGER)
        right.expression = host_operation(walk->arena, right.expression, HOST_MAXIMUM, host_integer(walk->arena, 1));
    return (Formula){host_operation(walk->arena, left.expression, kind, right.expression),
                     left.is_guess || right.is_guess};
}

static Formula half(const FormulaWalk *walk, Formula whole)
{
    return combine(walk, whole, HOST_FLOOR_DIVIDE, number(walk, 2));
}

static Formula formula_of(FormulaWalk *walk, const Value *value);

static Formula argument_formula(FormulaWalk *walk, const Value *value)
{
    const Op *loop = value->region->parent;
    if (!loop)
        return (Formula){host_argument(walk->arena, value->index), false};
    if (!is_counted_loop(loop) || value->index > 0)
        return guess(walk);
    const Formula stop = formula_of(walk, operand(loop, LOOP_STOP));
    return half(walk, combine(walk, stop, HOST_ADD, formula_of(walk, operand(loop, LOOP_START))));
}

static Formula formula_of(FormulaWalk *walk, const Value *value)
{
    static const HostKind kinds[NUM_OP_KINDS] = {[OP_ADD] = HOST_ADD,
                                                 [OP_SUBTRACT] = HOST_SUBTRACT,
                                                 [OP_MULTIPLY] = HOST_MULTIPLY,
                                                 [OP_DIVIDE] = HOST_FLOOR_DIVIDE,
                                                 [OP_MINIMUM] = HOST_MINIMUM,
                                                 [OP_MAXIMUM] = HOST_MAXIMUM,
                                                 [OP_SHARE] = HOST_CEILING_DIVIDE};
    const Op *op = value->op;
    if (++walk->num_ops > MAX_FORMULA_OPS || is_block(value) || !type_is_integer(value->type))
        return guess(walk);
    if (!op)
        return argument_formula(walk, value);
    if (op->kind == OP_CONSTANT)
        return op->as.integer > INT32_MIN && op->as.integer <= INT32_MAX ? number(walk, op->as.integer) : guess(walk);
    if (op->kind == OP_CAST)
        return formula_of(walk, operand(op, 0));
    if (op->kind == OP_SHARE && !op->as.is_end)
        return number(walk, 0);
    if (op->kind == OP_PROGRAM_ID || op->kind == OP_NUM_PROGRAMS) {
        const Formula extent = {host_product(walk->arena, &walk->grid[op->as.axis], 1), false};
        return op->kind == OP_PROGRAM_ID ? half(walk, extent) : extent;
    }
    if (!kinds[op->kind])
        return guess(walk);
    const Formula left = formula_of(walk, operand(op, 0));
    return combine(walk, left, kinds[op->kind], formula_of(walk, operand(op, 1)));
}

const HostExpression *average_trips(Arena *arena, const HostExpression *const *grid, const Op *loop)
{
    if (!is_counted_loop(loop))
        return host_integer(arena, GUESSED_WHILE_TRIPS);
    FormulaWalk walk = {arena, grid, 0};
    Formula low = formula_of(&walk, operand(loop, LOOP_START)), high = formula_of(&walk, operand(loop, LOOP_STOP));
    Formula step = formula_of(&walk, operand(loop, LOOP_STEP));
    if (step.expression->kind == HOST_INTEGER && step.expression->integer < 0) {
        const Formula start = low;
        low = high;
        high = start;
        step = number(&walk, -step.expression->integer);
    }
    return combine(&walk, combine(&walk, high, HOST_SUBTRACT, low), HOST_CEILING_DIVIDE, step).expression;
}
