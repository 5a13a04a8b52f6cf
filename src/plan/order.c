#include "plan/order.h"

#include "plan/warps.h"

enum { MAX_BOUND_DEPTH = 8 };

/* Whether a bound rises with the program's id. A wrong guess costs only time. */
static bool rises(const Value *value, int axis, int depth)
{
    const Op *op = value->op;
    if (!op || depth == 0)
        return false;
    switch (op->kind) {
    case OP_PROGRAM_ID:
        return op->as.axis == axis;
    case OP_CAST:
    case OP_SUBTRACT:
    case OP_DIVIDE:
        return rises(operand(op, 0), axis, depth - 1);
    case OP_ADD:
    case OP_MULTIPLY:
    case OP_MINIMUM:
    case OP_MAXIMUM:
        return rises(operand(op, 0), axis, depth - 1) || rises(operand(op, 1), axis, depth - 1);
    default:
        return false;
    }
}

uint32_t axes_to_reverse(const Survey *survey)
{
    if (!has_op(survey, OP_DOT) || may_wait_for_programs(survey) || has_op(survey, OP_PRINT) ||
        has_op(survey, OP_ASSERT) || has_op(survey, OP_WATCH))
        return 0;
    uint32_t longer = 0, shorter = 0;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *loop = survey->ops.items[i];
        for (int axis = 0; is_counted_loop(loop) && axis < 3; axis++) {
            const bool starts_later = rises(operand(loop, LOOP_START), axis, MAX_BOUND_DEPTH);
            if (starts_later != rises(operand(loop, LOOP_STOP), axis, MAX_BOUND_DEPTH))
                *(starts_later ? &shorter : &longer) |= 1U << axis;
        }
    }
    return longer & ~shorter;
}
