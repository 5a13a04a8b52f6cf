#include "run/array_math.h"

#include <math.h>

#include "base/reals.h"

/* Of the three types of results, the one that holds both. */
static Scalar common_scalar(const Array *left, const Array *right)
{
    if (scalar_info[left->scalar].is_float || scalar_info[right->scalar].is_float)
        return SCALAR_FP64;
    return left->scalar == SCALAR_I1 && right->scalar == SCALAR_I1 ? SCALAR_I1 : SCALAR_I64;
}

static Scalar arithmetic_scalar(const Array *left, const Array *right)
{
    return common_scalar(left, right) == SCALAR_FP64 ? SCALAR_FP64 : SCALAR_I64;
}

static const Array *widened(Calculation calculation, const Array *array, Scalar scalar)
{
    Array *copy = arena_copy(calculation.diagnostics->arena, array, sizeof *array);
    if (array_convert(calculation.diagnostics->arena, copy, scalar) >= 0)
        refuse_calculation(calculation, "this has an integer that does not fit in i64",
                           "convert it with .astype(i64), which wraps, or with .astype(fp64)");
    return copy;
}

static double *reals_of(const Array *array)
{
    return (double *)array->data;
}

static int64_t *integers_of(const Array *array)
{
    return (int64_t *)array->data;
}

const Array *integer_array(Calculation calculation, int64_t integer)
{
    const Array *array = new_array(calculation, SCALAR_I64, 0, NULL);
    *integers_of(array) = integer;
    return array;
}

const Array *real_array(Calculation calculation, double real)
{
    const Array *array = new_array(calculation, SCALAR_FP64, 0, NULL);
    *reals_of(array) = real;
    return array;
}

int64_t only_integer(Calculation calculation, const Array *array)
{
    if (array->count != 1 || scalar_info[array->scalar].is_float)
        refuse_calculation(calculation, "expected an integer", NULL);
    return *integers_of(widened(calculation, array, SCALAR_I64));
}

static double operate_on_reals(Calculation calculation, Operator operation, double left, double right)
{
    switch (operation) {
    case OPERATOR_ADD:
        return left + right;
    case OPERATOR_SUBTRACT:
        return left - right;
    case OPERATOR_MULTIPLY:
        return left * right;
    case OPERATOR_DIVIDE:
        return left / right;
    case OPERATOR_FLOOR_DIVIDE:
        return floored_quotient(left, right);
    case OPERATOR_MODULO:
        return floored_remainder(left, right);
    case OPERATOR_POWER:
        return pow(left, right);
    default:
        refuse_calculation(
            calculation,
            string_format(calculation.diagnostics->arena, "'%s' takes no floats", operator_spelling(operation)),
            "it binds more tightly than a comparison, so write (x > 0) & (y > 0)");
    }
}

static uint64_t integer_power(Calculation calculation, uint64_t base, int64_t exponent)
{
    if (exponent < 0)
        refuse_calculation(calculation, "an integer has no negative power", "make one side a float, as in 2.0 ** -n");
    uint64_t power = 1;
    for (; exponent; exponent /= 2, base *= base)
        power *= exponent % 2 ? base : 1;
    return power;
}

/* As in Python, the quotient is rounded down. */
static uint64_t integer_quotient(Calculation calculation, int64_t left, int64_t right)
{
    if (right == 0)
        refuse_calculation(calculation, "this divides an integer by zero", NULL);
    if (right == -1)
        return 0 - (uint64_t)left;
    return (uint64_t)(left / right - (left % right != 0 && (left < 0) != (right < 0)));
}

/* Unsigned, so that it wraps. */
static uint64_t operate_on_integers(Calculation calculation, Operator operation, int64_t left, int64_t right)
{
    const uint64_t first = (uint64_t)left, second = (uint64_t)right;
    switch (operation) {
    case OPERATOR_ADD:
        return first + second;
    case OPERATOR_SUBTRACT:
        return first - second;
    case OPERATOR_MULTIPLY:
        return first * second;
    case OPERATOR_FLOOR_DIVIDE:
        return integer_quotient(calculation, left, right);
    case OPERATOR_MODULO:
        return first - integer_quotient(calculation, left, right) * second;
    case OPERATOR_POWER:
        return integer_power(calculation, first, right);
    case OPERATOR_SHIFT_LEFT:
        return second < 64 ? first << second : 0;
    case OPERATOR_SHIFT_RIGHT:
        return (uint64_t)(left >> (second < 64 ? second : 63));
    case OPERATOR_BIT_AND:
        return first & second;
    case OPERATOR_BIT_OR:
        return first | second;
    default:
        return first ^ second;
    }
}

/* Both are fp64, or both i64. */
static bool compare_elements(Operator operation, const Array *left, int64_t i, const Array *right, int64_t j)
{
    const bool are_real = left->scalar == SCALAR_FP64;
    const bool is_less =
        are_real ? reals_of(left)[i] < reals_of(right)[j] : integers_of(left)[i] < integers_of(right)[j];
    const bool is_equal =
        are_real ? reals_of(left)[i] == reals_of(right)[j] : integers_of(left)[i] == integers_of(right)[j];
    switch (operation) {
    case OPERATOR_EQUAL:
        return is_equal;
    case OPERATOR_NOT_EQUAL:
        return !is_equal;
    case OPERATOR_LESS:
        return is_less;
    case OPERATOR_LESS_EQUAL:
        return is_less || is_equal;
    case OPERATOR_GREATER:
        return compare_elements(OPERATOR_LESS, right, j, left, i);
    default:
        return compare_elements(OPERATOR_LESS_EQUAL, right, j, left, i);
    }
}

/* Adds the product of one element of the left matrix and a row of the right one to a row of the result. */
static void add_scaled_row(const Array *result, int64_t to, const Array *left, int64_t at, const Array *right,
                           int64_t from)
{
    const int64_t columns = result->shape[result->rank - 1];
    if (result->scalar == SCALAR_FP64) {
        double *sums = reals_of(result) + to;
        const double factor = reals_of(left)[at], *row = reals_of(right) + from;
        for (int64_t column = 0; column < columns; column++)
            sums[column] += factor * row[column];
        return;
    }
    uint64_t *sums = (uint64_t *)result->data + to;
    const uint64_t factor = (uint64_t)integers_of(left)[at], *row = (const uint64_t *)right->data + from;
    for (int64_t column = 0; column < columns; column++)
        sums[column] += factor * row[column];
}

static const Array *multiply_stacks(Calculation calculation, const Array *left, const Array *right)
{
    const Scalar scalar = arithmetic_scalar(left, right);
    const Array *sides[] = {widened(calculation, left, scalar), widened(calculation, right, scalar)};
    broadcast_arrays(calculation, sides, 2, 2);
    StridedView shape = view_of_all(sides[0]);
    const int64_t rows = shape.shape[shape.rank - 2], depth = shape.shape[shape.rank - 1];
    const int64_t columns = shape.shape[shape.rank - 1] = right->shape[right->rank - 1];
    const Array *result = new_array(calculation, scalar, shape.rank, shape.shape);
    /* Rows are counted through all the matrices. */
    for (int64_t row = 0; row * columns < result->count; row++)
        for (int64_t k = 0; k < depth; k++)
            add_scaled_row(result, row * columns, sides[0], row * depth + k, sides[1],
                           (row / rows * depth + k) * columns);
    return result;
}

/* A vector is a row on the left and a column on the right, and that axis is then dropped. */
static const Array *multiply_matrices(Calculation calculation, const Array *left, const Array *right)
{
    Arena *arena = calculation.diagnostics->arena;
    const bool is_row = left->rank == 1, is_column = right->rank == 1;
    if (!left->rank || !right->rank || left->shape[left->rank - 1] != right->shape[is_column ? 0 : right->rank - 2])
        refuse_calculation(calculation,
                           string_format(arena, "matrices of the shapes %s and %s cannot be multiplied",
                                         array_shape_text(arena, left), array_shape_text(arena, right)),
                           "the first needs as many columns as the second has rows; see .T and .reshape");
    if (is_row)
        left = reshape_array(calculation, left, 2, (int64_t[]){1, left->count});
    if (is_column)
        right = reshape_array(calculation, right, 2, (int64_t[]){right->count, 1});
    const Array *product = multiply_stacks(calculation, left, right);
    StridedView shape = {0};
    for (int axis = 0; axis < product->rank; axis++)
        if (!(is_row && axis == product->rank - 2) && !(is_column && axis == product->rank - 1))
            append_axis(calculation, &shape, product->shape[axis], 0);
    return reshape_array(calculation, product, shape.rank, shape.shape);
}

const Array *combine_arrays(Calculation calculation, Operator operation, const Array *left, const Array *right)
{
    if (operation == OPERATOR_MATRIX_MULTIPLY)
        return multiply_matrices(calculation, left, right);
    const bool compares = operation >= OPERATOR_EQUAL;
    const bool is_logical = operation >= OPERATOR_BIT_AND && common_scalar(left, right) == SCALAR_I1;
    const Scalar scalar = operation == OPERATOR_DIVIDE ? SCALAR_FP64 : arithmetic_scalar(left, right);
    const Array *sides[] = {widened(calculation, left, scalar), widened(calculation, right, scalar)};
    broadcast_arrays(calculation, sides, 2, 0);
    const Array *result = new_array(calculation, compares ? SCALAR_I1 : scalar, sides[0]->rank, sides[0]->shape);
    for (int64_t i = 0; i < result->count; i++) {
        if (compares)
            result->data[i] = compare_elements(operation, sides[0], i, sides[1], i);
        else if (scalar == SCALAR_FP64)
            reals_of(result)[i] =
                operate_on_reals(calculation, operation, reals_of(sides[0])[i], reals_of(sides[1])[i]);
        else
            integers_of(result)[i] = (int64_t)operate_on_integers(calculation, operation, integers_of(sides[0])[i],
                                                                  integers_of(sides[1])[i]);
    }
    return is_logical ? widened(calculation, result, SCALAR_I1) : result;
}

const Array *map_array(Calculation calculation, const Array *array, double (*function)(double))
{
    const Array *result = new_array(calculation, SCALAR_FP64, array->rank, array->shape);
    for (int64_t i = 0; i < result->count; i++)
        reals_of(result)[i] = function(array_get(array, i).real);
    return result;
}

const Array *select_elements(Calculation calculation, const Array *condition, const Array *if_true,
                             const Array *if_false)
{
    const Scalar scalar = common_scalar(if_true, if_false);
    const Array *sides[] = {condition, widened(calculation, if_true, scalar), widened(calculation, if_false, scalar)};
    broadcast_arrays(calculation, sides, 3, 0);
    Array *result = new_array(calculation, scalar, sides[0]->rank, sides[0]->shape);
    for (int64_t i = 0; i < result->count; i++)
        array_set(result, i, array_get(array_get(sides[0], i).real != 0 ? sides[1] : sides[2], i));
    return result;
}

static Number wrapped(Calculation calculation, Number number, const ScalarInfo *info)
{
    if (!number.is_integer && !(fabs(number.real) < 0x1p64))
        refuse_calculation(calculation,
                           string_format(calculation.diagnostics->arena, "%g cannot become an integer", number.real),
                           NULL);
    if (!number.is_integer)
        number = integer_number(number.real < 0, (uint64_t)fabs(number.real));
    const uint64_t all_bits = UINT64_MAX >> (64 - info->bits);
    const uint64_t bits = (number.is_negative ? 0 - number.magnitude : number.magnitude) & all_bits;
    const bool is_negative = info->is_signed && bits >> (info->bits - 1);
    return integer_number(is_negative, is_negative ? (0 - bits) & all_bits : bits);
}

const Array *cast_array(Calculation calculation, const Array *array, Scalar scalar)
{
    Array *result = new_array(calculation, scalar, array->rank, array->shape);
    for (int64_t i = 0; i < result->count; i++) {
        Number number = array_get(array, i);
        if (scalar == SCALAR_I1)
            number = integer_number(false, number.real != 0);
        else if (!scalar_info[scalar].is_float)
            number = wrapped(calculation, number, &scalar_info[scalar]);
        array_set(result, i, number);
    }
    return result;
}

/* to[i] = to[i] `operation` from[j] */
static void accumulate(Calculation calculation, Operator operation, const Array *to, int64_t i, const Array *from,
                       int64_t j)
{
    if (to->scalar == SCALAR_FP64)
        reals_of(to)[i] = operate_on_reals(calculation, operation, reals_of(to)[i], reals_of(from)[j]);
    else
        integers_of(to)[i] =
            (int64_t)operate_on_integers(calculation, operation, integers_of(to)[i], integers_of(from)[j]);
}

/* The first of the best, counted from `start`. As in NumPy, a NaN wins. */
static int64_t find_extreme(const Array *array, int64_t start, int64_t length, Operator is_better)
{
    int64_t best = start;
    for (int64_t at = start; at < start + length; at++) {
        if (compare_elements(OPERATOR_NOT_EQUAL, array, at, array, at))
            return at - start;
        best = compare_elements(is_better, array, at, array, best) ? at : best;
    }
    return best - start;
}

/* Element i of the result comes from the i-th run of `length` elements. */
static void fold_runs(Calculation calculation, Array *result, const Array *runs, int64_t length, Fold fold)
{
    if (fold >= FOLD_MAX && length == 0)
        refuse_calculation(calculation, "an empty array has no greatest or least element", NULL);
    const Operator is_better = fold == FOLD_MAX || fold == FOLD_ARGMAX ? OPERATOR_GREATER : OPERATOR_LESS;
    for (int64_t i = 0; i < result->count; i++) {
        if (fold >= FOLD_ARGMAX) {
            integers_of(result)[i] = find_extreme(runs, i * length, length, is_better);
        } else if (fold >= FOLD_MAX) {
            array_set(result, i, array_get(runs, i * length + find_extreme(runs, i * length, length, is_better)));
        } else {
            array_set(result, i, integer_number(false, fold == FOLD_PRODUCT));
            for (int64_t j = i * length; j < (i + 1) * length; j++)
                accumulate(calculation, fold == FOLD_PRODUCT ? OPERATOR_MULTIPLY : OPERATOR_ADD, result, i, runs, j);
        }
    }
}

const Array *fold_array(Calculation calculation, const Array *array, Fold fold, uint32_t axes, bool keeps_axes)
{
    StridedView shape = {0};
    int order[MAX_ARRAY_RANK] = {0}, count = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        const bool is_folded = axes >> axis & 1;
        if (!is_folded)
            order[count++] = axis;
        if (!is_folded || keeps_axes)
            append_axis(calculation, &shape, is_folded ? 1 : array->shape[axis], 0);
    }
    int64_t length = 1;
    for (int axis = 0; axis < array->rank; axis++) {
        if (axes >> axis & 1) {
            order[count++] = axis;
            length *= array->shape[axis];
        }
    }
    const Scalar scalar = fold == FOLD_MEAN ? SCALAR_FP64 : arithmetic_scalar(array, array);
    const Array *runs = widened(calculation, permute_axes(calculation, array, order), scalar);
    Array *result = new_array(calculation, fold >= FOLD_ARGMAX ? SCALAR_I64 : scalar, shape.rank, shape.shape);
    fold_runs(calculation, result, runs, length, fold);
    if (fold == FOLD_MEAN)
        return combine_arrays(calculation, OPERATOR_DIVIDE, result, integer_array(calculation, length));
    return result;
}

const Array *running_sums(Calculation calculation, const Array *array, int axis)
{
    const Array *result = cast_array(calculation, array, arithmetic_scalar(array, array));
    const int64_t stride = view_of_all(array).strides[axis];
    for (int64_t i = 0; i < result->count; i++)
        if (i / stride % array->shape[axis] > 0)
            accumulate(calculation, OPERATOR_ADD, result, i, result, i - stride);
    return result;
}
