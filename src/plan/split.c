#include "plan/split.h"

#include "ir/builder.h"
#include "ir/view.h"
#include "plan/warps.h"

enum { MAX_FORMULA_DEPTH = 8, MIN_SHARED_TRIPS = 16, SUM_VECTOR_BITS = 2 };
/* An H100's, roughly: what a multiprocessor fetches in a cycle; and the sums' barriers, and their bytes in a cycle. */
enum { FETCHED_BYTES = 48, ADDING_CYCLES = 3000, ADDED_BYTES = 12 };

typedef struct Sharer {
    const Survey *survey;
    Op *loop;
    Builder builder; /* before the loop */
    Value **mapping; /* by value id: the copy, outside the loop, of what does not change in it */
} Sharer;

static bool is_formula_of_arguments(const Value *value, int depth)
{
    if (!value->op)
        return is_parameter(value);
    if (depth == 0 || !(op_has(value->op, ELEMENTWISE) || value->op->kind == OP_CONSTANT))
        return false;
    for (int i = 0; i < value->op->operands.count; i++)
        if (!is_formula_of_arguments(operand(value->op, i), depth - 1))
            return false;
    return true;
}

static bool is_invariant(const Op *loop, const Value *value, int depth)
{
    if (!region_defines(loop->regions[0], value))
        return true;
    if (depth == 0 || !value->op || !op_is_formula(value->op))
        return false;
    for (int i = 0; i < value->op->operands.count; i++)
        if (!is_invariant(loop, operand(value->op, i), depth - 1))
            return false;
    return true;
}

static Value *before_loop(Sharer *sharer, Value *value)
{
    if (!region_defines(sharer->loop->regions[0], value))
        return value;
    if (!sharer->mapping[value->id]) {
        for (int i = 0; i < value->op->operands.count; i++)
            before_loop(sharer, operand(value->op, i));
        Op *copy = op_clone(sharer->builder.kernel, value->op, sharer->mapping);
        copy->statement = sharer->loop->statement;
        region_insert(sharer->loop->parent, sharer->loop, copy);
    }
    return sharer->mapping[value->id];
}

bool is_shared_sum(const Value *result)
{
    return is_block(result);
}

/* It starts from zero, and is used for nothing but its next value. */
static bool only_adds_up(const Sharer *sharer, int index)
{
    const Region *body = sharer->loop->regions[0];
    const Value *total = body->arguments.items[index + 1];
    const bool is_word = type_is(total->type, SCALAR_FP32) || type_is(total->type, SCALAR_I32);
    if (!is_word || !is_zero_constant(operand(sharer->loop, LOOP_INITIAL + index)))
        return false;
    while (has_one_user(sharer->survey, total) && total != operand(body->last, index)) {
        const Op *user = surveyed(sharer->survey, total)->users.items[0];
        if (user->parent != body || !(user->kind == OP_ADD || (user->kind == OP_DOT && operand(user, 2) == total)))
            return false;
        total = result(user);
    }
    return has_one_user(sharer->survey, total);
}

/* The operand that a sum or a difference adds in every trip alike; or -1. */
static int step_operand(const Op *loop, const Value *next)
{
    const Op *move = next->op;
    if (!move || move->parent != loop->regions[0] ||
        !(move->kind == OP_ADD || move->kind == OP_SUBTRACT || move->kind == OP_ADD_POINTER))
        return -1;
    if (is_invariant(loop, operand(move, 1), MAX_FORMULA_DEPTH))
        return 1;
    return move->kind == OP_ADD && is_invariant(loop, operand(move, 0), MAX_FORMULA_DEPTH) ? 0 : -1;
}

static bool moves_evenly(const Sharer *sharer, int index)
{
    const Op *loop = sharer->loop;
    const Value *own = loop->regions[0]->arguments.items[index + 1], *value = operand(loop->regions[0]->last, index);
    if (type_is_float(own->type) || type_is(own->type, SCALAR_I1) ||
        surveyed(sharer->survey, loop->results.items[index])->users.count)
        return false;
    while (value != own && step_operand(loop, value) >= 0)
        value = operand(value->op, !step_operand(loop, value));
    return value == own;
}

/* In 64 bits, since a step times the trips may overflow where no value of the source does. */
static void skip_trips(Sharer *sharer, int index, Value *trips)
{
    Op *loop = sharer->loop;
    Builder *builder = &sharer->builder;
    const Type wide = scalar_type(SCALAR_I64);
    const Value *own = loop->regions[0]->arguments.items[index + 1];
    Value *initial = operand(loop, LOOP_INITIAL + index);
    initial = own->type.is_pointer ? initial : build_cast(builder, initial, wide);
    for (const Value *value = operand(loop->regions[0]->last, index); value != own;) {
        const int side = step_operand(loop, value);
        Value *step = build_cast(builder, before_loop(sharer, operand(value->op, side)), wide);
        Value *distance = build_binary(builder, OP_MULTIPLY, build_cast(builder, trips, wide), step);
        const bool is_from_zero = value->op->kind == OP_ADD && is_zero_constant(initial);
        initial = is_from_zero ? distance : build_binary(builder, value->op->kind, initial, distance);
        value = operand(value->op, !side);
    }
    loop->operands.items[LOOP_INITIAL + index] = build_cast(builder, initial, own->type);
}

static Value *build_share(Builder *builder, const Op *loop, bool is_end)
{
    Op *share = build_op(builder, OP_SHARE, &loop->operands.items[LOOP_STOP], 2);
    share->as.is_end = is_end;
    op_add_result(builder->kernel, share, scalar_type(SCALAR_I32))->name = is_end ? "end_trip" : "first_trip";
    return result(share);
}

static void share_trips(Sharer *sharer, int64_t step)
{
    Op *loop = sharer->loop;
    Builder *builder = &sharer->builder;
    Value *ends[] = {[LOOP_START] = build_share(builder, loop, false), [LOOP_STOP] = build_share(builder, loop, true)};
    for (int i = 0; i < COUNT_OF(ends); i++)
        loop->operands.items[i] =
            step == 1 ? ends[i] : build_binary(builder, OP_MULTIPLY, ends[i], operand(loop, LOOP_STEP));
    for (int index = 0; index < loop->results.count; index++)
        if (!is_shared_sum(loop->results.items[index]))
            skip_trips(sharer, index, ends[LOOP_START]);
    loop->as.loop.is_split = true;
}

/* All blocks of the cluster run what comes before the loop's end, so none of that may leave a trace. */
static Refusal find_loop(Sharer *sharer)
{
    const Survey *survey = sharer->survey;
    const Op *effect = NULL;
    for (int i = 0; i < survey->ops.count; i++) {
        Op *op = survey->ops.items[i], *around = op;
        while (around->parent->parent)
            around = around->parent->parent;
        if (op->kind == OP_DOT && around != op) {
            if (around->kind != OP_FOR || op->parent->parent != around || (sharer->loop && sharer->loop != around))
                return (Refusal){op->span, "its dots are not in one loop at the kernel's top level"};
            sharer->loop = around;
        }
        const bool is_early = !sharer->loop || sharer->loop == around;
        if (op_has_effect(op) && is_early && !effect && op->kind != OP_RETURN)
            effect = op;
    }
    if (!sharer->loop)
        return (Refusal){survey->kernel->span, "it has no loop of dots"};
    if (effect)
        return (Refusal){effect->span, "every block of the cluster would repeat this"};
    return (Refusal){survey->kernel->span, may_wait_for_programs(survey) ? "programs may wait for each other" : NULL};
}

Refusal pass_split(Kernel *kernel)
{
    const Survey survey = survey_kernel(kernel);
    Sharer sharer = {&survey, .mapping = NEW_ARRAY(kernel->arena, Value *, kernel->num_values)};
    const Refusal refusal = find_loop(&sharer);
    if (refusal.reason)
        return refusal;
    Op *loop = sharer.loop;
    int64_t step = 0;
    if (!is_zero_constant(operand(loop, LOOP_START)) || !is_integer_constant(operand(loop, LOOP_STEP), &step) ||
        step <= 0 || !type_is(operand(loop, LOOP_STOP)->type, SCALAR_I32) ||
        !is_formula_of_arguments(operand(loop, LOOP_STOP), MAX_FORMULA_DEPTH))
        return (Refusal){loop->span, "the loop does not count up from 0 to a bound that the launcher knows"};
    int64_t trips = 0;
    if (has_constant_trips(loop, &trips) && trips < MIN_SHARED_TRIPS)
        return (Refusal){loop->span, "the loop is too short"};
    for (int i = 0; i < loop->results.count; i++)
        if (!(is_shared_sum(loop->results.items[i]) ? only_adds_up(&sharer, i) : moves_evenly(&sharer, i)))
            return (Refusal){loop->span, "the loop does more than add up sums from zero"};
    sharer.builder = builder_before(kernel, loop);
    share_trips(&sharer, step);
    return (Refusal){0};
}

void plan_split(const Form *form, Roles *roles)
{
    const Op *loop = form->survey->kernel->body->first;
    while (loop && !(loop->kind == OP_PIPELINE && loop->as.loop.is_split))
        loop = loop->next;
    int cycles = 0;
    for (int i = 0; loop && i < loop->results.count; i++) {
        const Value *sums = loop->results.items[i];
        if (!is_shared_sum(sums))
            continue;
        const Layout *layout = natural_layout(form->layouts, sums);
        const int bytes = type_bytes(sums->type) << (layout->registers.count + layout->num_thread_bits);
        if (layout->registers.count < SUM_VECTOR_BITS || bytes > roles->stages * roles->stage_bytes)
            return;
        cycles += ADDING_CYCLES + bytes / ADDED_BYTES;
    }
    roles->split_loop = loop;
    roles->split_cost = 1 + cycles * FETCHED_BYTES / roles->stage_bytes;
}
