#include "plan/reductions.h"

#include <math.h>

#include "ir/view.h"

/* With fewer elements of a row in a thread, the test of the factor costs what the multiplies do. */
enum { MIN_UNSCALED_BITS = 3 };

/* `a - maximum(a, b)` */
static bool is_never_positive(const Value *value)
{
    if (!is_made_by(value, OP_SUBTRACT) || !is_made_by(operand(value->op, 1), OP_MAXIMUM))
        return false;
    const Op *greater = operand(value->op, 1)->op;
    return operand(greater, 0) == operand(value->op, 0) || operand(greater, 1) == operand(value->op, 0);
}

/* An infinite factor would turn a thread's zero into NaN. */
static bool is_at_most_one(Value *factor)
{
    double number = 0;
    if (is_real_constant(factor, &number))
        return fabs(number) <= 1;
    return is_made_by(factor, OP_CALL) && string_starts_with(factor->op->as.function, "fast_exp") &&
           is_never_positive(operand(factor->op, 0));
}

/* For the `total * shrink` of an online softmax, which each thread can apply to its own part: the total. Else NULL. */
static const Value *shrunk_total(const Form *form, const Value *shrunk, const Op *update)
{
    const Survey *survey = form->survey;
    if (update->kind != OP_ADD || !is_made_by(shrunk, OP_MULTIPLY) || shrunk->op->parent != update->parent ||
        !has_one_user(survey, shrunk) || survey->kernel->options.forbids_fusion)
        return NULL;
    const Layout *const *homes = form->layouts->homes;
    if (homes[shrunk->id] && !layout_equal(homes[shrunk->id], natural_layout(form->layouts, result(update))))
        return NULL;
    for (int side = 0; side < 2; side++)
        if (is_only_updated(survey, operand(shrunk->op, side), update) && is_at_most_one(operand(shrunk->op, !side)))
            return operand(shrunk->op, side);
    return NULL;
}

/* For `total += sum(x)` in a loop that makes no other use of either: the loop's result for `total`. Else NULL. */
static const Value *running_total(const Form *form, const Op *op, const Op *combiner)
{
    const Survey *survey = form->survey;
    const Op *loop = op->parent->parent;
    if (!has_one_user(survey, result(op)))
        return NULL;
    const Op *update = surveyed(survey, result(op))->users.items[0];
    if (update->kind != combiner->kind || update->parent != op->parent)
        return NULL;
    const Value *earlier = operand(update, operand(update, 0) == result(op));
    const Value *total = is_only_updated(survey, earlier, update) ? earlier : shrunk_total(form, earlier, update);
    if (!total || is_block(total) != is_block(result(op)))
        return NULL;
    /* Every thread starts from the first value, so that must not count twice. */
    const bool may_repeat =
        update->kind == OP_MINIMUM || update->kind == OP_MAXIMUM ||
        (update->kind == OP_ADD && is_zero_constant(operand(loop, LOOP_INITIAL + total->index - 1)));
    const Layout *const *homes = form->layouts->homes;
    const bool stays = !is_block(total) || (layout_equal(natural_layout(form->layouts, total), homes[result(op)->id]) &&
                                            layout_equal(homes[result(update)->id], homes[result(op)->id]));
    const bool crosses_threads = layout_thread_set(form->layouts->of_ops[op->id], 0, MAX_THREAD_BITS) &
                                 axis_bits(operand(op, 0)->type.shape, op->as.fold.axis);
    return may_repeat && stays && crosses_threads ? loop->results.items[total->index - 1] : NULL;
}

/* Whether nvcc fuses the product into all its uses but this one. */
static bool is_otherwise_fused(const Survey *survey, const Value *product, const Op *reduction)
{
    const OpList *users = &surveyed(survey, product)->users;
    for (int i = 0; i < users->count; i++)
        if (users->items[i] != reduction && users->items[i]->kind != OP_ADD && users->items[i]->kind != OP_SUBTRACT)
            return false;
    return !survey->kernel->options.forbids_fusion;
}

/* Attention takes `max(dot(q, k) * scale)`, and its softmax is bound by its number of instructions. */
static void plan_unscaled(const Form *form, const Op *op, const Op *combiner)
{
    const Value *scaled = operand(op, 0);
    const Layout *layout = form->layouts->of_ops[op->id];
    const BitList along = list_filter(&layout->registers, axis_bits(scaled->type.shape, op->as.fold.axis));
    if ((combiner->kind != OP_MAXIMUM && combiner->kind != OP_MINIMUM) || !type_is(scaled->type, SCALAR_FP32) ||
        !is_made_by(scaled, OP_MULTIPLY) || along.count < MIN_UNSCALED_BITS ||
        !is_otherwise_fused(form->survey, scaled, op))
        return;
    const int side = !is_made_by(operand(scaled->op, 0), OP_DOT);
    Value *sums = operand(scaled->op, side), *factor = without_views(operand(scaled->op, !side));
    /* Another user of the sums might overwrite them. */
    if (!is_made_by(sums, OP_DOT) || sums->op->parent != op->parent || !has_one_user(form->survey, sums) ||
        is_block(factor) || !layout_equal(form->layouts->homes[sums->id], layout))
        return;
    double number = 0;
    const bool is_constant = is_real_constant(factor, &number);
    if (!is_constant || (number > 0 && isfinite(number)))
        form->reductions[op->id] = form->reductions[scaled->op->id] =
            (ReductionForm){.unscaled = sums, .factor = factor, .tests_factor = !is_constant};
}

void plan_reductions(Form *form)
{
    for (int i = 0; i < form->survey->ops.count && form->techniques.is_tuned; i++) {
        const Op *op = form->survey->ops.items[i], *loop = op->parent->parent;
        const Op *combiner = op->kind == OP_REDUCE ? simple_combiner(op) : NULL;
        if (!combiner || !loop || !is_counted_loop(loop))
            continue;
        plan_unscaled(form, op, combiner);
        form->reductions[op->id].running_total = running_total(form, op, combiner);
    }
}
