/* oracle_numbers.c: arithmetic on single elements. */
#include <math.h>

#include "oracle.h"

/* Within these bounds a double holds every sum exactly, and every product that is within them too. */
static const double LARGEST_REAL = 0x1p30, FINEST_GRAIN = 0x1p-10;

static int precision(Element element)
{
    static const int digits[] = {[FP8E4] = 4, [FP8E5] = 3, [FP16] = 11, [BF16] = 8, [FP32] = 24, [FP64] = 53};
    return digits[element];
}

static bool is_multiple(double value, double grain)
{
    return (double)(int64_t)(value / grain) == value / grain;
}

static double round_to(Element element, double value)
{
    if (element == FP64 || (fabs(value) <= 8 && is_multiple(value, 1)))
        return value;
    return element == FP32 ? (float)value : rounded(element, value);
}

static Number bounded_real(Oracle *oracle, double value)
{
    if (!(fabs(value) <= LARGEST_REAL) || !is_multiple(value, FINEST_GRAIN))
        reject(oracle, "a float is too large or too fine");
    return (Number){.real = value};
}

static Number exact_real(Oracle *oracle, Element element, double value)
{
    const Number number = bounded_real(oracle, value);
    if (round_to(element, value) != value)
        reject(oracle, "float arithmetic rounds");
    return number;
}

double block_grain(const Block *block)
{
    double grain = 1;
    for (int i = 0, size = form_size(block->form); i < size; i++)
        while (!is_multiple(block->items[i].real, grain))
            grain /= 2;
    return grain;
}

void require_exact_sum(Oracle *oracle, Element element, double magnitude, double grain)
{
    if (magnitude > LARGEST_REAL || grain < FINEST_GRAIN ||
        magnitude / grain > (double)(INT64_C(1) << precision(element)))
        reject(oracle, "a sum of floats may round");
}

bool is_less(Element element, Number left, Number right)
{
    if (element_is_float(element))
        return left.real < right.real;
    return element == U64 ? (uint64_t)left.integer < (uint64_t)right.integer : left.integer < right.integer;
}

static int64_t divide(Oracle *oracle, Operation operation, Element element, int64_t left, int64_t right)
{
    if (right == 0)
        reject(oracle, "division by zero");
    if (element_is_unsigned(element))
        return (int64_t)(operation == NODE_DIVIDE ? (uint64_t)left / (uint64_t)right
                                                  : (uint64_t)left % (uint64_t)right);
    if (right == -1 && left != 0 && left == wrapped(element, (int64_t)(0 - (uint64_t)left)))
        reject(oracle, "a quotient overflows");
    return operation == NODE_DIVIDE ? left / right : left % right;
}

static int64_t integer_operation(Oracle *oracle, Operation operation, Element element, int64_t left, int64_t right,
                                 bool *overflowed)
{
    int64_t exact = 0;
    bool is_beyond_64_bits = false;
    if ((operation == NODE_SHIFT_LEFT || operation == NODE_SHIFT_RIGHT) &&
        (right < 0 || right >= element_bits(element)))
        reject(oracle, "a shift is too long");
    switch (operation) {
    case NODE_ADD:
        is_beyond_64_bits = __builtin_add_overflow(left, right, &exact);
        break;
    case NODE_SUBTRACT:
        is_beyond_64_bits = __builtin_sub_overflow(left, right, &exact);
        break;
    case NODE_MULTIPLY:
        is_beyond_64_bits = __builtin_mul_overflow(left, right, &exact);
        break;
    case NODE_SHIFT_LEFT:
        is_beyond_64_bits = __builtin_mul_overflow(left, UINT64_C(1) << right, &exact);
        break;
    case NODE_SHIFT_RIGHT:
        return element == U64 || left >= 0 ? (int64_t)((uint64_t)left >> right) : ~(~left >> right);
    case NODE_AND:
        return left & right;
    case NODE_OR:
        return left | right;
    case NODE_XOR:
        return left ^ right;
    default:
        return divide(oracle, operation, element, left, right);
    }
    const int64_t result = wrapped(element, exact);
    *overflowed |= (element == I32 || element == I64) && (is_beyond_64_bits || result != exact);
    return result;
}

Number apply_binary_operation(Oracle *oracle, Operation operation, Element element, Number left, Number right,
                              bool *overflowed)
{
    if (operation < NODE_MINIMUM && !element_is_float(element))
        return (Number){integer_operation(oracle, operation, element, left.integer, right.integer, overflowed)};
    switch (operation) {
    case NODE_ADD:
        return exact_real(oracle, element, left.real + right.real);
    case NODE_SUBTRACT:
        return exact_real(oracle, element, left.real - right.real);
    case NODE_MULTIPLY:
        return exact_real(oracle, element, left.real * right.real);
    case NODE_MINIMUM:
        return is_less(element, left, right) ? left : right;
    case NODE_MAXIMUM:
        return is_less(element, left, right) ? right : left;
    case NODE_LESS:
    case NODE_GREATER_EQUAL:
        return (Number){is_less(element, left, right) == (operation == NODE_LESS)};
    case NODE_GREATER:
    case NODE_LESS_EQUAL:
        return (Number){is_less(element, right, left) == (operation == NODE_GREATER)};
    default:
        return (Number){(is_less(element, left, right) || is_less(element, right, left)) == (operation != NODE_EQUAL)};
    }
}

static Number cast(Oracle *oracle, Element from, Element to, Number operand)
{
    if (to == I1)
        return (Number){element_is_float(from) ? operand.real != 0 : operand.integer != 0};
    if (!element_is_float(to)) {
        const int64_t integer = element_is_float(from) ? (int64_t)operand.real : operand.integer;
        if (element_is_float(from) && (wrapped(to, integer) != integer || (element_is_unsigned(to) && integer < 0)))
            reject(oracle, "a float is outside the integer's range");
        return (Number){wrapped(to, integer)};
    }
    if (!element_is_float(from))
        operand = bounded_real(oracle, from == U64 ? (double)(uint64_t)operand.integer : (double)operand.integer);
    if (element_size(to) < 4 && (float)operand.real != operand.real)
        reject(oracle, "a cast may round twice");
    return bounded_real(oracle, round_to(to, operand.real));
}

static Number bitcast(Oracle *oracle, const Node *node, Number operand)
{
    /* The sign of a zero depends on the order of operations. */
    if (operand.real == 0 && node->operands[0]->operation != NODE_ABSOLUTE)
        reject(oracle, "the bits of a zero are read");
    unsigned char bytes[8] = {0};
    write_number(node->operands[0]->form.element, bytes, operand.real);
    return (Number){read_integer(node->form.element, bytes)};
}

Number apply_unary_operation(Oracle *oracle, const Node *node, Number operand, bool *overflowed)
{
    const Element element = node->form.element;
    if (node->operation == NODE_CAST)
        return cast(oracle, node->operands[0]->form.element, element, operand);
    if (node->operation == NODE_BITCAST)
        return bitcast(oracle, node, operand);
    if (node->operation == NODE_INVERT)
        return (Number){wrapped(element, ~operand.integer)};
    if (element_is_float(element))
        return (Number){.real = node->operation == NODE_NEGATE ? -operand.real : fabs(operand.real)};
    if (node->operation == NODE_ABSOLUTE && !is_less(element, operand, (Number){0}))
        return operand;
    return apply_binary_operation(oracle, NODE_SUBTRACT, element, (Number){0}, operand, overflowed);
}
