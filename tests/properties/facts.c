/* facts.c: what the optimiser claims of random index arithmetic, against the value of every element. */
#include "opt/facts.h"

#include "ir/builder.h"
#include "ir/print.h"
#include "ir/view.h"
#include "property.h"

enum { NUM_PARAMETERS = 4, NUM_STEPS = 14, MAX_BITS = 6, NUM_LAUNCHES = 4 };

__extension__ typedef __int128 Wide;

typedef struct Maker {
    Dice *dice;
    Builder builder;
    ValueList integers;
    Shape shape; /* every block broadcasts to it */
} Maker;

typedef struct Block {
    Wide elements[1 << MAX_BITS];
    bool is_exempt;         /* it depends on an undefined result, or on a wide signed one that wrapped */
    bool divides_negatives; /* on the way to it */
} Block;

static Value *random_constant(Maker *maker, Scalar scalar)
{
    return build_integer(
        &maker->builder, scalar,
        ONE_OF(maker->dice, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 8, 15, 16, 24, 31, 64, 120, 255, -1, -2, -8, 1 << 28));
}

static Value *earlier_value(Maker *maker)
{
    const int last = maker->integers.count - 1;
    return maker->integers.items[between(maker->dice, chance(maker->dice, 50) ? last - 1 : 0, last)];
}

static Value *random_operand(Maker *maker, Type type)
{
    return chance(maker->dice, 55) ? random_constant(maker, type.scalar)
                                   : build_cast(&maker->builder, earlier_value(maker), type);
}

/* Shuffles the bits of the whole block, and may fix one of them, as a split does. */
static Value *random_view(Maker *maker, Value *value)
{
    const int bits = shape_bits(maker->shape);
    View view = {{0}};
    for (int bit = 0; bit < bits; bit++) {
        const int place = between(maker->dice, 0, bit);
        view.from[bit] = view.from[place];
        view.from[place] = (int8_t)bit;
    }
    if (chance(maker->dice, 30)) {
        const int fixed = between(maker->dice, 0, bits - 1);
        view.from[fixed] = (int8_t)between(maker->dice, VIEW_ONE, VIEW_ZERO);
    }
    return build_view(&maker->builder, build_broadcast(&maker->builder, value, maker->shape), maker->shape, view);
}

static Value *random_step(Maker *maker)
{
    Dice *dice = maker->dice;
    Builder *builder = &maker->builder;
    Value *left = earlier_value(maker), *right = random_operand(maker, left->type);
    const int choice = between(dice, 0, 99);
    if (choice < 8)
        return random_view(maker, left);
    if (choice < 20)
        return build_cast(builder, left, scalar_type((Scalar)between(dice, SCALAR_I8, SCALAR_U64)));
    if (choice < 35) {
        const OpKind kind = (OpKind)ONE_OF(dice, OP_LESS, OP_LESS_EQUAL, OP_GREATER, OP_GREATER_EQUAL, OP_EQUAL);
        Value *mask = build_binary(builder, kind, left, right);
        return build_select(builder, mask, random_operand(maker, left->type), left);
    }
    const OpKind kind = (OpKind)ONE_OF(dice, OP_ADD, OP_ADD, OP_ADD, OP_SUBTRACT, OP_MULTIPLY, OP_MULTIPLY, OP_DIVIDE,
                                       OP_REMAINDER, OP_DIVIDE, OP_REMAINDER, OP_AND, OP_OR, OP_XOR, OP_SHIFT_LEFT,
                                       OP_SHIFT_RIGHT, OP_MINIMUM, OP_MAXIMUM);
    return chance(dice, 85) ? build_binary(builder, kind, left, right) : build_binary(builder, kind, right, left);
}

static Kernel *random_kernel(Arena *arena, Dice *dice)
{
    Kernel *kernel = kernel_create(arena, (Span){0});
    Maker maker = {dice, {kernel, .region = kernel->body}, {0}, random_shape(dice, 2, between(dice, 1, MAX_BITS))};
    Builder *builder = &maker.builder;
    Value *base =
        region_add_argument(kernel, kernel->body, pointer_type((Scalar)ONE_OF(dice, SCALAR_I8, SCALAR_FP32)), "p");
    for (int i = 1; i < NUM_PARAMETERS; i++)
        PUSH(arena, maker.integers, region_add_argument(kernel, kernel->body, scalar_type(SCALAR_I32), "n"));
    PUSH(arena, maker.integers, build_grid_query(builder, OP_PROGRAM_ID, 0));
    for (int axis = 0; axis < 2; axis++) {
        Shape line = {2, {0, 0}};
        line.bits[axis] = maker.shape.bits[axis];
        PUSH(arena, maker.integers, build_reshape(builder, build_arange(builder, line.bits[axis]), line));
    }
    for (int i = 0; i < NUM_STEPS; i++) {
        Value *value = random_step(&maker);
        PUSH(arena, maker.integers, value);
        if (chance(dice, 25))
            build_load(builder, build_binary(builder, OP_ADD_POINTER, base, value), NULL, NULL);
    }
    return kernel;
}

/* Without wrapping. Clears *is_defined where Triton gives no meaning. */
static Wide apply(const Op *op, const Wide *x, bool *is_defined)
{
    const bool is_shift = op->kind == OP_SHIFT_LEFT || op->kind == OP_SHIFT_RIGHT;
    if (((op->kind == OP_DIVIDE || op->kind == OP_REMAINDER) && x[1] == 0) ||
        (is_shift && (x[1] < 0 || x[1] >= minimum(scalar_info[result(op)->type.scalar].bits, 63))))
        return *is_defined = false;
    Wide product = 0;
    // clang-format off
    switch (op->kind) {
    case OP_ADD: return x[0] + x[1];
    case OP_SUBTRACT: return x[0] - x[1];
    case OP_MULTIPLY: return *is_defined &= !__builtin_mul_overflow(x[0], x[1], &product), product;
    case OP_DIVIDE: return x[0] / x[1];
    case OP_REMAINDER: return x[0] % x[1];
    case OP_AND: return x[0] & x[1];
    case OP_OR: return x[0] | x[1];
    case OP_XOR: return x[0] ^ x[1];
    case OP_SHIFT_LEFT: return x[0] * ((Wide)1 << x[1]);
    case OP_SHIFT_RIGHT: return x[0] >> x[1];
    case OP_MINIMUM: return x[0] < x[1] ? x[0] : x[1];
    case OP_MAXIMUM: return x[0] > x[1] ? x[0] : x[1];
    case OP_LESS: return x[0] < x[1];
    case OP_LESS_EQUAL: return x[0] <= x[1];
    case OP_GREATER: return x[0] > x[1];
    case OP_GREATER_EQUAL: return x[0] >= x[1];
    case OP_EQUAL: return x[0] == x[1];
    case OP_SELECT: return x[0] ? x[1] : x[2];
    case OP_ADD_POINTER: return x[0] + x[1] * scalar_info[result(op)->type.scalar].bytes;
    case OP_CAST: return x[0];
    default: abort();
    }
    // clang-format on
}

static Wide wrapped(Type type, Wide number)
{
    const ScalarInfo *info = &scalar_info[type.is_pointer ? SCALAR_I64 : type.scalar];
    const Wide range = (Wide)1 << info->bits, rest = number & (range - 1);
    return info->is_signed && rest >= range / 2 ? rest - range : rest;
}

static int source_index(const Op *view, int index)
{
    int source = 0;
    for (int bit = 0; bit < value_bits(operand(view, 0)); bit++) {
        const int from = (int)view->as.view.from[bit];
        source |= (from >= 0 ? index >> from & 1 : from == VIEW_ONE) << bit;
    }
    return source;
}

static void evaluate(Block *blocks, const Op *op, int program)
{
    const Type type = result(op)->type;
    Block *block = &blocks[result(op)->id];
    *block = (Block){.is_exempt = op->kind == OP_LOAD};
    for (int index = 0; !block->is_exempt && index < 1 << value_bits(result(op)); index++) {
        Wide x[3] = {0};
        for (int i = 0; i < op->operands.count; i++) {
            const Block *source = &blocks[operand(op, i)->id];
            x[i] = source->elements[op->kind == OP_VIEW        ? source_index(op, index)
                                    : is_block(operand(op, i)) ? index
                                                               : 0];
            block->is_exempt |= source->is_exempt;
            block->divides_negatives |= source->divides_negatives;
        }
        bool is_defined = true;
        const Wide exact = op->kind == OP_CONSTANT     ? op->as.integer
                           : op->kind == OP_PROGRAM_ID ? program
                           : op->kind == OP_ARANGE     ? index
                           : op->kind == OP_VIEW       ? x[0]
                                                       : apply(op, x, &is_defined);
        const bool is_wide = type.is_pointer || (scalar_info[type.scalar].is_signed && type_bytes(type) >= 4);
        block->elements[index] = wrapped(type, exact);
        block->is_exempt |= !is_defined || (is_wide && op->kind != OP_CAST && block->elements[index] != exact);
        block->divides_negatives |= (op->kind == OP_DIVIDE || op->kind == OP_REMAINDER) && x[0] < 0;
    }
}

static bool facts_hold(const Value *value, const Block *block, const Facts *facts)
{
    const uint32_t linear = facts->linear & all_bits(value) & ~(block->divides_negatives ? facts->conditional : 0);
    const bool is_suspended = linear != (facts->linear & all_bits(value));
    for (uint32_t index = 0; index <= all_bits(value); index++) {
        const Wide element = block->elements[index];
        Wide rest = element;
        for (int bit = 0; bit < value_bits(value); bit++)
            rest -= has_bit(linear & index, bit) ? facts->step[bit] : 0;
        HOLDS(rest == block->elements[index & ~linear]);
        HOLDS(is_suspended || rest % ((Wide)1 << facts->alignment) == 0);
        HOLDS(!facts->is_nonnegative || element >= 0);
        HOLDS(!facts->is_constant || element == facts->constant);
    }
    return true;
}

static bool survey_holds(const Value *value, const Block *block, const ValueSurvey *known)
{
    const Wide *elements = block->elements, bound = (Wide)1 << known->magnitude;
    for (uint32_t index = 0; index <= all_bits(value); index++) {
        HOLDS(elements[index] == elements[index & known->varying]);
        HOLDS(elements[index] < bound && -elements[index] < bound);
        for (int bit = 0; bit < value_bits(value); bit++)
            if (has_bit(known->affine & index, bit))
                HOLDS(elements[index] - elements[index ^ 1U << bit] == elements[1 << bit] - elements[0]);
    }
    return true;
}

static bool launch_agrees(Dice *dice, const Survey *survey, const Assumption *assumptions, const Facts *facts,
                          Block *blocks)
{
    const int program = between(dice, 0, 5);
    for (int i = 0; i < NUM_PARAMETERS; i++) {
        const int multiple = i == 0 ? 4 * between(dice, 1000, 1100) : between(dice, -9, 20);
        blocks[survey->kernel->body->arguments.items[i]->id].elements[0] =
            assumptions[i].is_one ? 1 : multiple * (1 << assumptions[i].alignment);
    }
    for (int i = 0; i < survey->ops.count; i++) {
        const Value *value = result(survey->ops.items[i]);
        const Block *block = &blocks[value->id];
        evaluate(blocks, value->op, program);
        if (block->is_exempt ||
            (facts_hold(value, block, &facts[value->id]) && survey_holds(value, block, surveyed(survey, value))))
            continue;
        Text text = {.arena = survey->kernel->arena};
        print_kernel(&text, "kernel", survey->kernel);
        printf("%sat op %d, counted from 0, whose first element is %lld\n", text_string(&text), i,
               (long long)block->elements[0]);
        return false;
    }
    return true;
}

static bool property(Arena *arena, Dice *dice)
{
    const Kernel *kernel = random_kernel(arena, dice);
    const Survey survey = survey_kernel(kernel);
    Assumption assumptions[NUM_PARAMETERS];
    for (int i = 0; i < NUM_PARAMETERS; i++) {
        assumptions[i].is_one = i > 0 && chance(dice, 15);
        assumptions[i].alignment = assumptions[i].is_one ? 0 : ONE_OF(dice, 0, 2, 4, 4);
    }
    Facts *facts = NEW_ARRAY(arena, Facts, kernel->num_values);
    Block *blocks = NEW_ARRAY(arena, Block, kernel->num_values);
    find_facts(&survey, assumptions, facts);
    for (int launch = 0; launch < NUM_LAUNCHES; launch++)
        HOLDS(launch_agrees(dice, &survey, assumptions, facts, blocks));
    return true;
}

int main(int count, char **words)
{
    return check_seeds(property, 4000, count, words);
}
