#include "lower/box_tests.h"

#include "lower/arithmetic.h"
#include "lower/element.h"
#include "lower/write.h"

static Expression *corner(Lowering *lowering, Value *value, uint32_t index)
{
    Point point = {.is_lone = true};
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        point.bits[bit].bit = (int8_t)has_bit(index, bit);
    return element(lowering, value, &point);
}

static Expression *box_test(Lowering *lowering, const BoxTest *test)
{
    Arena *arena = lowering->arena;
    if (test->kind == BOX_TEST_HOLDS)
        return corner(lowering, test->value, test->greatest);
    if (test->kind == BOX_TEST_BELOW_DIVISOR) {
        const Op *remainder = test->value->op;
        return make_binary(arena, corner(lowering, operand(remainder, 0), test->greatest), "<",
                           bare(scalar_value(lowering, operand(remainder, 1))));
    }
    Expression *least = corner(lowering, test->value, test->least);
    if (test->kind == BOX_TEST_NONNEGATIVE)
        return make_binary(arena, least, ">=", number(lowering, 0));
    return make_binary(arena, least, "<=", corner(lowering, test->value, test->greatest));
}

Expression *box_tests(Lowering *lowering, const BoxTests *tests)
{
    Expression *all = NULL;
    for (int i = 0; i < tests->count; i++)
        all = make_and(lowering->arena, all, box_test(lowering, &tests->items[i]));
    return all;
}
