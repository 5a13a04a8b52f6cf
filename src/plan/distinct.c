#include "plan/distinct.h"

#include "ir/builder.h"
#include "ir/view.h"
#include "opt/passes.h"

enum { MAX_REPEATED_OPS = 256 };

/* The index bits that change none of the load's operands. */
static uint32_t repeating_bits(const Survey *survey, const Facts *facts, const Op *op)
{
    if (op->kind != OP_LOAD || op_has_effect(op) || !surveyed(survey, result(op))->feeds_dot)
        return 0;
    uint32_t bits = all_bits(result(op));
    for (int i = 0; i < op->operands.count; i++) {
        const Value *value = operand(op, i);
        if (value)
            bits &=
                ~surveyed(survey, value)->varying | (constant_bits(&facts[value->id]) & ~facts[value->id].conditional);
    }
    return bits;
}

static Shape shape_without(const Value *value, uint32_t dropped)
{
    Shape shape = value->type.shape;
    for (int axis = 0; axis < shape.rank; axis++)
        shape.bits[axis] = (uint8_t)count_ones(axis_bits(value->type.shape, axis) & ~dropped);
    return shape;
}

/* What a bit of a view's map becomes once the dropped ones are gone. */
static int8_t bit_without(int bit, uint32_t dropped)
{
    return (int8_t)(bit < 0 ? bit : has_bit(dropped, bit) ? VIEW_ZERO : bit - count_ones(dropped & bit_range(0, bit)));
}

/* The elements whose index is zero in the dropped bits. Their formula is repeated, so that no thread computes the rest.
 */
static Value *pick(Kernel *kernel, Value *value, uint32_t dropped, Op *user, int *budget)
{
    if (!value || !(dropped & all_bits(value)))
        return value;
    Op *op = value->op;
    const bool is_repeated = op && (op->kind == OP_VIEW || op_has(op, ELEMENTWISE)) && --*budget > 0;
    Builder builder = builder_before(kernel, is_repeated ? op : user);
    const Shape shape = shape_without(value, dropped);
    View view = {0};
    if (!is_repeated) {
        for (int bit = 0; bit < value_bits(value); bit++)
            view.from[bit] = bit_without(bit, dropped);
        return build_view(&builder, value, shape, view);
    }
    if (op->kind == OP_VIEW) {
        const uint32_t in_source = view_backward(op, dropped);
        for (int bit = 0; bit < value_bits(operand(op, 0)); bit++)
            if (!has_bit(in_source, bit))
                view.from[bit_without(bit, in_source)] = bit_without(op->as.view.from[bit], dropped);
        return build_view(&builder, pick(kernel, operand(op, 0), in_source, op, budget), shape, view);
    }
    Value **operands = NEW_ARRAY(kernel->arena, Value *, op->operands.count);
    for (int i = 0; i < op->operands.count; i++)
        operands[i] = pick(kernel, operand(op, i), dropped, op, budget);
    Op *copy = build_op(&builder, op->kind, operands, op->operands.count);
    copy->as = op->as;
    op_add_result(kernel, copy, with_shape(value->type, shape))->name = value->name;
    return result(copy);
}

static void shrink_load(Kernel *kernel, Op *load, uint32_t repeating)
{
    int budget = MAX_REPEATED_OPS;
    for (int i = 0; i < load->operands.count; i++)
        load->operands.items[i] = pick(kernel, operand(load, i), repeating, load, &budget);

    /* The load's own result becomes a view of its new one, so its users need no change. */
    Value *whole = result(load);
    load->results.count = 0;
    Value *distinct = op_add_result(kernel, load, with_shape(whole->type, shape_without(whole, repeating)));
    distinct->name = whole->name;
    View view = {0};
    for (int bit = 0; bit < value_bits(whole); bit++)
        if (!has_bit(repeating, bit))
            view.from[bit_without(bit, repeating)] = (int8_t)bit;
    Builder builder = builder_before(kernel, load);
    builder.before = load->next;
    whole->op = build_view(&builder, distinct, whole->type.shape, view)->op;
    whole->op->results.items[0] = whole;
}

const Kernel *load_distinct_elements(const Kernel *kernel, const Assumption *promised)
{
    Survey survey = survey_kernel(kernel);
    if (!has_op(&survey, OP_DOT))
        return kernel;
    Kernel *copy = kernel_clone(kernel);
    survey = survey_kernel(copy);
    const Facts *facts = facts_under(&survey, promised);
    bool has_shrunk = false;
    for (int i = 0; i < survey.ops.count; i++) {
        const uint32_t repeating = repeating_bits(&survey, facts, survey.ops.items[i]);
        if (repeating)
            shrink_load(copy, survey.ops.items[i], repeating);
        has_shrunk |= repeating != 0;
    }
    if (!has_shrunk)
        return kernel;
    pass_simplify(copy);
    pass_remove_dead(copy);
    return copy;
}
