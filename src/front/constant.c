/* constant.c: operators on constants, which follow Python: exact integers, doubles, division that rounds down. */
#include <math.h>
#include <string.h>

#include "base/reals.h"
#include "front/advice.h"
#include "front/format.h"
#include "front/operators.h"

void fail_operands(Front *front, Operator operation, Object *left, Object *right)
{
    const char *first = describe(front, left), *second = describe(front, right);
    fail(front, "'%s' does not apply to %s and %s%s%s", operator_spelling(operation), first, second,
         operand_advice(front, left), operand_advice(front, right));
}

static Integer checked_product(Front *front, Integer left, Integer right)
{
    if (fabs((double)left * (double)right) >= ldexp(1, MAX_INTEGER_BITS))
        fail(front, "this integer needs more than %d bits\nuse a float", MAX_INTEGER_BITS);
    return left * right;
}

static Integer integer_power(Front *front, Integer base, Integer exponent)
{
    Integer power = 1;
    for (; exponent; exponent /= 2) {
        if (exponent % 2)
            power = checked_product(front, power, base);
        if (exponent > 1)
            base = checked_product(front, base, base);
    }
    return power;
}

static Integer floor_quotient(Integer left, Integer right)
{
    return left / right - (left % right != 0 && (left < 0) != (right < 0));
}

static Integer integer_binary(Front *front, Operator operation, Integer left, Integer right)
{
    if ((operation == OPERATOR_SHIFT_LEFT || operation == OPERATOR_SHIFT_RIGHT) && right < 0)
        fail_as(front, FAILURE_EXCEPTION, "the shift count is negative");
    switch (operation) {
    case OPERATOR_ADD:
        return left + right;
    case OPERATOR_SUBTRACT:
        return left - right;
    case OPERATOR_MULTIPLY:
        return checked_product(front, left, right);
    case OPERATOR_FLOOR_DIVIDE:
        return floor_quotient(left, right);
    case OPERATOR_MODULO:
        return left - floor_quotient(left, right) * right;
    case OPERATOR_POWER:
        return integer_power(front, left, right);
    case OPERATOR_SHIFT_LEFT:
        return left ? checked_product(front, left, integer_power(front, 2, right)) : 0;
    case OPERATOR_SHIFT_RIGHT:
        return left >> (right < MAX_INTEGER_BITS ? right : MAX_INTEGER_BITS);
    case OPERATOR_BIT_AND:
        return left & right;
    case OPERATOR_BIT_OR:
        return left | right;
    default:
        return left ^ right;
    }
}

static double real_binary(Front *front, Operator operation, double left, double right)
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
    default:
        if ((left < 0 && right != trunc(right)) || (left == 0 && right < 0))
            fail_as(front, FAILURE_EXCEPTION, "this power has no real value");
        return pow(left, right);
    }
}

static Object *number_binary(Front *front, Operator operation, Object *left, Object *right)
{
    if (operation >= OPERATOR_DIVIDE && operation <= OPERATOR_MODULO && real_of(right) == 0)
        fail_as(front, FAILURE_EXCEPTION, "division of a constant by zero");
    const bool gives_real = operation == OPERATOR_DIVIDE || (operation == OPERATOR_POWER && real_of(right) < 0);
    if (is_integer(left) && is_integer(right) && !gives_real) {
        const Integer integer = integer_binary(front, operation, left->integer, right->integer);
        const bool is_logical =
            operation >= OPERATOR_BIT_AND && left->kind == OBJECT_BOOLEAN && right->kind == OBJECT_BOOLEAN;
        return is_logical ? boolean_object(front, integer != 0) : integer_object(front, integer);
    }
    if (operation > OPERATOR_POWER)
        fail_operands(front, operation, left, right);
    return real_object(front, real_binary(front, operation, real_of(left), real_of(right)));
}

static Object *repeat(Front *front, const Object *object, Integer times)
{
    Object *repeated = new_container(front, object->kind);
    Text text = {.arena = front->arena};
    for (Integer i = 0; i < times; i++) {
        take_steps(front, 1);
        if (object->kind == OBJECT_STRING)
            text_append(&text, object->text);
        else
            append_items(front, repeated, object->items);
    }
    return object->kind == OBJECT_STRING ? string_object(front, text_string(&text)) : repeated;
}

static Object *container_binary(Front *front, Operator operation, Object *left, Object *right)
{
    if (operation == OPERATOR_MULTIPLY) {
        const Object *times = is_integer(left) ? left : right, *object = is_integer(left) ? right : left;
        if (is_integer(times) && (is_sequence(object) || object->kind == OBJECT_STRING))
            return repeat(front, object, times->integer);
    }
    if (operation == OPERATOR_ADD && left->kind == OBJECT_STRING && right->kind == OBJECT_STRING)
        return string_object(front, string_format(front->arena, "%s%s", left->text, right->text));
    if (operation == OPERATOR_MODULO && left->kind == OBJECT_STRING)
        return string_object(front, format_with_percent(front, left->text, right));
    Object *both = new_container(front, left->kind);
    append_items(front, both, left->items);
    if (operation == OPERATOR_ADD && is_sequence(left) && is_sequence(right))
        append_items(front, both, right->items);
    else if (operation == OPERATOR_BIT_OR && left->kind == OBJECT_DICT && right->kind == OBJECT_DICT)
        for (int i = 0; i < right->items.count; i += 2)
            dict_put(front, both, right->items.items[i], right->items.items[i + 1]);
    else
        fail_operands(front, operation, left, right);
    return both;
}

bool constant_less(Front *front, Object *left, Object *right)
{
    if (is_integer(known(front, left)) && is_integer(known(front, right)))
        return left->integer < right->integer;
    if (is_number(left) && is_number(known(front, right)))
        return real_of(left) < real_of(right);
    if (left->kind == OBJECT_STRING && right->kind == OBJECT_STRING)
        return strcmp(left->text, right->text) < 0;
    if (!is_sequence(left) || !is_sequence(right))
        fail_operands(front, OPERATOR_LESS, left, right);
    for (int i = 0; i < left->items.count && i < right->items.count; i++)
        if (!objects_equal(front, left->items.items[i], right->items.items[i]))
            return constant_less(front, left->items.items[i], right->items.items[i]);
    return left->items.count < right->items.count;
}

static bool contains(Front *front, Object *container, Object *item)
{
    if (container->kind == OBJECT_STRING)
        return strstr(container->text, expect_string(front, item, "the left side of 'in'"));
    const ObjectList items = items_of(front, container);
    for (int i = 0; i < items.count; i++)
        if (objects_equal(front, items.items[i], item))
            return true;
    return false;
}

static bool compare(Front *front, Operator operation, Object *left, Object *right)
{
    switch (operation) {
    case OPERATOR_EQUAL:
    case OPERATOR_NOT_EQUAL:
        return objects_equal(front, left, right) == (operation == OPERATOR_EQUAL);
    case OPERATOR_LESS:
        return constant_less(front, left, right);
    case OPERATOR_LESS_EQUAL:
        return constant_less(front, left, right) || objects_equal(front, left, right);
    case OPERATOR_GREATER:
        return constant_less(front, right, left);
    case OPERATOR_GREATER_EQUAL:
        return constant_less(front, right, left) || objects_equal(front, left, right);
    default:
        return contains(front, right, left) == (operation == OPERATOR_IN);
    }
}

Object *constant_binary(Front *front, Operator operation, Object *left, Object *right)
{
    if (operation >= OPERATOR_EQUAL)
        return boolean_object(front, compare(front, operation, left, right));
    if (is_number(left) && is_number(right) && operation != OPERATOR_MATRIX_MULTIPLY)
        return number_binary(front, operation, left, right);
    return container_binary(front, operation, left, right);
}

Object *constant_unary(Front *front, Operator operation, Object *object)
{
    if (operation == OPERATOR_NOT)
        return boolean_object(front, !truth_of(front, object));
    if (is_integer(object) && operation == OPERATOR_INVERT)
        return integer_object(front, ~object->integer);
    if (is_integer(object))
        return integer_object(front, operation == OPERATOR_NEGATE ? -object->integer : object->integer);
    if (object->kind != OBJECT_REAL || operation == OPERATOR_INVERT)
        fail(front, "'%s' does not apply to %s", operator_spelling(operation), describe(front, object));
    return real_object(front, operation == OPERATOR_NEGATE ? -object->real : object->real);
}
