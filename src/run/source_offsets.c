#include "run/source_offsets.h"

#include "syntax/parse.h"

static const char *sum_after_base(Arena *arena, const Expression *sum, const char **base)
{
    const bool is_added = sum->operation == OPERATOR_ADD;
    if (sum->kind != EXPRESSION_BINARY || (!is_added && sum->operation != OPERATOR_SUBTRACT))
        return NULL;
    const char *term = span_text(arena, sum->right->span);
    if (sum->right->is_parenthesised)
        term = string_format(arena, "(%s)", term);
    if (sum->left->kind == EXPRESSION_NAME) {
        *base = sum->left->name;
        return is_added ? term : string_format(arena, "-%s", term);
    }
    const char *earlier = sum_after_base(arena, sum->left, base);
    return earlier ? string_format(arena, "%s %s %s", earlier, operator_spelling(sum->operation), term) : NULL;
}

const char *source_offsets(Arena *arena, Span call, const char **base)
{
    SyntaxError problem = {0};
    const Expression *expression = call.source ? parse_expression(arena, call, &problem) : NULL;
    if (!expression || expression->kind != EXPRESSION_CALL || !expression->items.count)
        return NULL;
    const char *offsets = sum_after_base(arena, expression->items.items[0], base);
    /* It is to be shown on one line of a terminal. */
    for (const char *at = offsets; at && *at; at++)
        if ((unsigned char)*at < ' ')
            return NULL;
    return offsets;
}
