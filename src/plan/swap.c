#include "plan/swap.h"

#include "ir/builder.h"
#include "ir/view.h"
#include "layout/dot_layout.h"

/* Whether the operand is loaded in the dot's own loop, with consecutive elements along this axis. */
static bool is_loaded_along(const Facts *facts, const Op *dot, int index, int axis)
{
    const Value *value = operand(dot, index);
    uint32_t bits = axis_bits(value->type.shape, axis);
    for (; is_made_by(value, OP_VIEW); value = operand(value->op, 0))
        bits = view_backward(value->op, bits);
    const Op *loop = dot->parent->parent;
    if (!is_made_by(value, OP_LOAD) || value->op->parent != dot->parent || !loop || loop->kind != OP_FOR)
        return false;
    const Value *pointer = operand(value->op, ACCESS_POINTER);
    int8_t run[MAX_INDEX_BITS];
    return contiguous_bits(&facts[pointer->id], pointer, run) > 0 && has_bit(bits, run[0]);
}

static bool needs_swap(const Facts *facts, const Op *dot, const MatrixUnit *unit)
{
    return type_bytes(operand(dot, 1)->type) != 2 && dot_suits_tensor_cores(dot) && !dot->as.dot.allow_tf32x3 &&
           result(dot)->type.shape.rank == 2 && dot_shape(dot).n >= unit->m_bits && is_loaded_along(facts, dot, 0, 1) &&
           is_loaded_along(facts, dot, 1, 1);
}

static void swap_dot(Kernel *kernel, Op *dot)
{
    static const int TRANSPOSE[] = {1, 0};
    Builder builder = builder_before(kernel, dot);
    Value *turned[3];
    for (int i = 0; i < COUNT_OF(turned); i++)
        turned[i] = build_permute(&builder, operand(dot, i), TRANSPOSE);
    Value *product = build_dot(&builder, turned[1], turned[0], turned[2], dot->as.dot);
    product->name = result(dot)->name;
    product->op->as.dot.is_transposed = true;
    /* The dot's own result becomes the view, so its users need no change. */
    Op *view = build_permute(&builder, product, TRANSPOSE)->op;
    view->results.items[0] = result(dot);
    result(view)->op = view;
    op_remove(dot);
}

Kernel *swap_operands(const Kernel *kernel, const Assumption *assumptions, const MatrixUnit *unit)
{
    const Survey survey = survey_kernel(kernel);
    const Facts *facts = facts_under(&survey, assumptions);
    for (int i = 0; i < survey.ops.count; i++)
        if (survey.ops.items[i]->kind == OP_DOT && !needs_swap(facts, survey.ops.items[i], unit))
            return NULL;
    Kernel *copy = kernel_clone(kernel);
    const OpList ops = region_ops(copy->arena, copy->body);
    for (int i = 0; i < ops.count; i++)
        if (ops.items[i]->kind == OP_DOT)
            swap_dot(copy, ops.items[i]);
    return copy;
}
