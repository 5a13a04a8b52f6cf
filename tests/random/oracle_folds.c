/* oracle_folds.c: sorts, histograms, reductions, scans and dots. */
#include <math.h>

#include "oracle.h"

/* Hopper's fp8 tensor cores keep about 14 bits of a sum. */
static const Element FP8_SUM = FP16;

static void sort_rows(const Node *node, const Block *source, Block *result)
{
    const int extent = 1 << node->form.bits[node->form.rank - 1];
    for (int i = 0, size = form_size(node->form); i < size; i++) {
        int place = i;
        for (; place % extent && is_less(node->form.element, source->items[i], result->items[place - 1]) != node->flag;
             place--)
            result->items[place] = result->items[place - 1];
        result->items[place] = source->items[i];
    }
}

static void count_values(const Block *values, const Block *mask, Block *result)
{
    for (int i = 0, size = form_size(values->form); i < size; i++) {
        const int64_t value = values->items[i].integer;
        if (value >= 0 && value < form_size(result->form) && (!mask->items || mask->items[i].integer))
            result->items[value].integer++;
    }
}

/* `index` is that of the next element in the operands. */
static Number combine(Oracle *oracle, Combiner combiner, const Block *operands, Number so_far, int index)
{
    static const Operation operations[] = {
        [COMBINE_SUM] = NODE_ADD,         [COMBINE_PRODUCT] = NODE_MULTIPLY, [COMBINE_MINIMUM] = NODE_MINIMUM,
        [COMBINE_MAXIMUM] = NODE_MAXIMUM, [COMBINE_XOR] = NODE_XOR,          [COMBINE_OR] = NODE_OR,
        [COMBINE_ARGMIN] = NODE_MINIMUM,  [COMBINE_ARGMAX] = NODE_MAXIMUM,   [COMBINE_RECURRENCE] = NODE_ADD,
    };
    const Element element = operands[0].form.element;
    const Number next = operands[0].items[index];
    bool ignored = false;
    if (combiner == COMBINE_LAST_NONZERO)
        return (element_is_float(element) ? next.real != 0 : next.integer != 0) ? next : so_far;
    if (combiner == COMBINE_RECURRENCE)
        so_far = apply_binary_operation(oracle, NODE_MULTIPLY, element, so_far, operands[1].items[index], &ignored);
    return apply_binary_operation(oracle, operations[combiner], element, so_far, next, &ignored);
}

static void fold_lines(Oracle *oracle, const Node *node, const Block *operands, Block *result)
{
    const Form form = operands[0].form;
    const Combiner combiner = (Combiner)node->number;
    const int step = axis_step(form, node->axis), extent = 1 << form.bits[node->axis];
    const bool adds_floats = combiner == COMBINE_SUM && element_is_float(form.element);
    const double grain = adds_floats ? block_grain(&operands[0]) : 1;
    const Number *is_nan = node->operation == NODE_REDUCE ? operands[1].items : NULL;
    for (int line = 0; line < form_size(form) / extent; line++) {
        Number so_far = {0}, winner = {0};
        double magnitude = 0;
        bool has_begun = false;
        for (int i = 0; i < extent; i++) {
            const int index = (line / step * extent + (node->flag ? extent - 1 - i : i)) * step + line % step;
            if (is_nan && is_nan[index].integer)
                continue;
            const Number next =
                has_begun ? combine(oracle, combiner, operands, so_far, index) : operands[0].items[index];
            if (!has_begun || is_less(form.element, next, so_far) || is_less(form.element, so_far, next))
                winner.integer = i;
            has_begun = true;
            so_far = next;
            magnitude += adds_floats ? fabs(operands[0].items[index].real) : 0;
            if (node->operation == NODE_SCAN)
                result->items[index] = so_far;
        }
        if (!has_begun)
            reject(oracle, "a whole line is NaN");
        if (adds_floats)
            require_exact_sum(oracle, form.element, magnitude, grain);
        if (node->operation == NODE_REDUCE)
            result->items[line] = combiner == COMBINE_ARGMIN || combiner == COMBINE_ARGMAX ? winner : so_far;
    }
}

static double *as_reals(Oracle *oracle, const Block *block, bool is_tf32)
{
    double *reals = NEW_ARRAY(&oracle->scratch, double, form_size(block->form));
    const bool is_float = element_is_float(block->form.element);
    const double grain = is_tf32 ? block_grain(block) : 1;
    for (int i = 0, size = form_size(block->form); i < size; i++) {
        reals[i] = is_float ? block->items[i].real : (double)block->items[i].integer;
        if (is_tf32)
            require_exact_sum(oracle, FP16, fabs(reals[i]), grain); /* it has as many digits */
    }
    return reals;
}

static void multiply(Oracle *oracle, const Node *node, const Block *operands, Block *result)
{
    const Form form = node->form;
    const int rows = 1 << form.bits[form.rank - 2], columns = 1 << form.bits[form.rank - 1];
    const int depth = 1 << operands[0].form.bits[form.rank - 1];
    const bool is_float = element_is_float(form.element);
    const bool is_tf32 = operands[0].form.element == FP32 && node->number != DOT_IEEE;
    const double *left = as_reals(oracle, &operands[0], is_tf32), *right = as_reals(oracle, &operands[1], is_tf32);
    const double *start = operands[2].items ? as_reals(oracle, &operands[2], false) : NULL;
    double largest = 0, largest_of_products = 0;
    oracle->work += form_size(form) * depth / 16;
    for (int i = 0, size = form_size(form); i < size; i++) {
        const double *row = left + i / columns * depth;
        const double *column = right + i / columns / rows * depth * columns + i % columns;
        double sum = start ? start[i] : 0, magnitude = 0;
        for (int k = 0; k < depth; k++) {
            sum += row[k] * column[k * columns];
            magnitude += fabs(row[k] * column[k * columns]);
        }
        largest_of_products = fmax(largest_of_products, magnitude);
        largest = fmax(largest, magnitude + (start ? fabs(start[i]) : 0));
        result->items[i] = is_float ? (Number){.real = sum} : (Number){wrapped(I32, (int64_t)sum)};
    }
    if (!is_float && largest > INT32_MAX)
        reject(oracle, "an integer dot may saturate");
    if (!is_float)
        return;
    const double grain_of_products = block_grain(&operands[0]) * block_grain(&operands[1]);
    const double grain = start ? fmin(grain_of_products, block_grain(&operands[2])) : grain_of_products;
    require_exact_sum(oracle, form.element, largest, grain);
    if (!is_fp8_element(operands[0].form.element))
        return;
    /* `acc + dot` and max_num_imprecise_acc both keep the running total out of the narrow accumulator. */
    if (node->flag || node->axis)
        require_exact_sum(oracle, FP8_SUM, largest_of_products, grain_of_products);
    else
        require_exact_sum(oracle, FP8_SUM, largest, grain);
}

void evaluate_fold(Oracle *oracle, const Node *node, const Block *operands, Block *result)
{
    if (node->operation == NODE_SORT)
        sort_rows(node, &operands[0], result);
    else if (node->operation == NODE_HISTOGRAM)
        count_values(&operands[0], &operands[1], result);
    else if (node->operation == NODE_DOT)
        multiply(oracle, node, operands, result);
    else
        fold_lines(oracle, node, operands, result);
}
