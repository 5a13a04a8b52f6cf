/* conditions.c: what a member's flags make of a test, and expressions that differ by those flags. */
#include <string.h>

#include "base/bits.h"
#include "thread/shared_text/joiner.h"

static Verdict verdict_of_variable(const Joiner *joiner, int member, const Variable *variable)
{
    const SharedText *text = joiner->text;
    for (int i = 0; i < text->flags.count; i++)
        if (variable == text->flags.items[i])
            return has_bit(text->members[member].flags, i) ? VERDICT_TRUE : VERDICT_FALSE;
    if (variable == text->members[0].code->aligned)
        return member > 0 ? VERDICT_TRUE : VERDICT_OPEN;
    const Statement *declaration = variable->declaration;
    const bool is_constant = declaration && declaration->value && !variable->is_reassigned && !variable->length;
    return is_constant && c_type_equal(variable->type, C_BOOL) && variable->is_pinned
               ? member_verdict(joiner, member, declaration->value)
               : VERDICT_OPEN;
}

/* The tests of checks and flags have no effects, so either operand may settle one. */
Verdict member_verdict(const Joiner *joiner, int member, const Expression *test)
{
    if (test->kind == EXPRESSION_VARIABLE)
        return verdict_of_variable(joiner, member, variable_now(test->variable));
    if (is_unary(test, "!"))
        return (Verdict)(VERDICT_TRUE - member_verdict(joiner, member, test->operands[0]));
    if (!is_binary(test, "&&") && !is_binary(test, "||"))
        return VERDICT_OPEN;
    const int left = member_verdict(joiner, member, test->operands[0]);
    const int right = member_verdict(joiner, member, test->operands[1]);
    return (Verdict)(is_binary(test, "&&") ? minimum(left, right) : maximum(left, right));
}

unsigned reach_beside(const Joiner *joiner, unsigned reach, const Expression *test)
{
    const Verdict opposite = (Verdict)(VERDICT_TRUE - member_verdict(joiner, joiner->member, test));
    for (int i = 0; i < joiner->member; i++)
        if (member_verdict(joiner, i, test) == opposite)
            reach &= ~(1U << i);
    return reach;
}

Expression *member_test(const Joiner *joiner, unsigned reach)
{
    const SharedText *text = joiner->text;
    unsigned others = 0;
    for (int i = 0; i < joiner->member; i++)
        others |= has_bit(reach, i) ? text->members[i].flags : 0;
    const unsigned own = text->members[joiner->member].flags;
    if (own & ~others)
        return make_variable(joiner->arena, text->flags.items[trailing_zeros(own & ~others)]);
    Expression *all = NULL;
    for (int i = 0; i < text->flags.count; i++)
        all = make_and(joiner->arena, all, has_bit(own, i) ? make_variable(joiner->arena, text->flags.items[i]) : NULL);
    return all;
}

int settled_operand(const Joiner *joiner, const Expression *expression)
{
    if (expression->kind == EXPRESSION_SELECT) {
        const Verdict verdict = member_verdict(joiner, joiner->member, expression->operands[0]);
        return verdict == VERDICT_OPEN ? -1 : verdict == VERDICT_TRUE ? 1 : 2;
    }
    const Verdict neutral = is_binary(expression, "&&") ? VERDICT_TRUE : VERDICT_FALSE;
    for (int i = 0; i < 2 && (is_binary(expression, "&&") || is_binary(expression, "||")); i++)
        if (member_verdict(joiner, joiner->member, expression->operands[i]) == neutral)
            return !i;
    return -1;
}

/* Expressions carry no types. Between two of these, a choice converts nothing. */
static bool is_int(const Expression *expression)
{
    Expression *const *operands = expression->operands;
    switch (expression->kind) {
    case EXPRESSION_INTEGER:
        return expression->integer > INT32_MIN && expression->integer <= INT32_MAX;
    case EXPRESSION_VARIABLE:
        return c_type_equal(variable_now(expression->variable)->type, C_INT) &&
               !variable_now(expression->variable)->length;
    case EXPRESSION_CAST:
        return c_type_equal(expression->type, C_INT);
    case EXPRESSION_BINARY:
        return !expression->text[1] && strchr("+-*/%", expression->text[0]) && is_int(operands[0]) &&
               is_int(operands[1]);
    case EXPRESSION_SELECT:
        return is_int(operands[1]) && is_int(operands[2]);
    default:
        return false;
    }
}

static Verdict verdict_of_literal(const Expression *expression)
{
    const char *text = expression->kind == EXPRESSION_LITERAL ? expression->text : "";
    return string_equal(text, "true") ? VERDICT_TRUE : string_equal(text, "false") ? VERDICT_FALSE : VERDICT_OPEN;
}

static Expression *with_operand(Arena *arena, Expression *expression, int index, Expression *part)
{
    if (!part || part == expression->operands[index])
        return part ? expression : NULL;
    Expression *copy =
        arena_copy(arena, expression, sizeof *expression + sizeof(Expression *) * (size_t)expression->count);
    copy->operands[index] = part;
    return copy;
}

static bool have_same_head(const Expression *old, const Expression *own)
{
    const bool same_tile = old->kind != EXPRESSION_PLACE || own->kind != EXPRESSION_PLACE ||
                           (expression_equal(old->operands[PLACE_WIDTH], own->operands[PLACE_WIDTH]) &&
                            expression_equal(old->operands[PLACE_VECTOR], own->operands[PLACE_VECTOR]));
    return old->count && same_tile && heads_equal(old, own);
}

/* With `has_other_way`, it gives up rather than make two choices. */
static Expression *fit_operands(const Joiner *joiner, unsigned reach, Expression *old, Expression *own,
                                bool has_other_way)
{
    const bool are_tests = is_binary(old, "&&") || is_binary(old, "||");
    Expression *fitted = old;
    for (int i = 0; i < old->count && fitted; i++) {
        Expression *part = fit_expression(joiner, reach, old->operands[i], own->operands[i], are_tests);
        if (has_other_way && part != old->operands[i] && fitted != old)
            return NULL;
        fitted = with_operand(joiner->arena, fitted, i, part);
    }
    return fitted;
}

Expression *fit_expression(const Joiner *joiner, unsigned reach, Expression *old, Expression *own, bool may_convert)
{
    Arena *arena = joiner->arena;
    if (expression_equal(old, own))
        return old;
    const Verdict wanted = verdict_of_literal(own);
    if (wanted != VERDICT_OPEN && member_verdict(joiner, joiner->member, old) == wanted)
        return old;
    if (wanted != VERDICT_OPEN && verdict_of_literal(old) != VERDICT_OPEN)
        return wanted == VERDICT_TRUE ? member_test(joiner, reach) : make_unary(arena, "!", member_test(joiner, reach));
    const bool are_ints = is_int(old) && is_int(own);
    const int settled = settled_operand(joiner, old);
    /* What is left of `&&` is still made a bool, and an arm of a choice takes the type of both. */
    if (settled >= 0 && (may_convert || are_ints)) {
        reach = old->kind == EXPRESSION_SELECT ? reach_beside(joiner, reach, old->operands[0]) : reach;
        return with_operand(arena, old, settled,
                            fit_expression(joiner, reach, old->operands[settled], own, may_convert));
    }
    Expression *fitted = have_same_head(old, own) ? fit_operands(joiner, reach, old, own, are_ints) : NULL;
    if (fitted || !(may_convert || are_ints))
        return fitted;
    return make_select(arena, member_test(joiner, reach), own, old);
}
