#include "ir/view.h"

uint32_t view_forward(const Op *view, uint32_t source_bits)
{
    uint32_t bits = 0;
    for (int bit = 0; bit < value_bits(operand(view, 0)); bit++)
        if (has_bit(source_bits, bit) && view->as.view.from[bit] >= 0)
            bits |= 1U << view->as.view.from[bit];
    return bits;
}

uint32_t view_backward(const Op *view, uint32_t result_bits)
{
    uint32_t bits = 0;
    for (int bit = 0; bit < value_bits(operand(view, 0)); bit++)
        if (view->as.view.from[bit] >= 0 && has_bit(result_bits, view->as.view.from[bit]))
            bits |= 1U << bit;
    return bits;
}

bool view_broadcasts(const Op *view)
{
    return view_forward(view, ~0U) != all_bits(result(view));
}

Value *without_views(Value *value)
{
    while (is_made_by(value, OP_VIEW))
        value = operand(value->op, 0);
    return value;
}
