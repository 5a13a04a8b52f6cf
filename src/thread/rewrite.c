#include "thread/rewrite.h"

static Expression *rewritten(Arena *arena, Expression *expression, Rewriter *rewrite, void *context)
{
    Expression *copy = expression;
    for (int i = 0; i < expression->count; i++) {
        Expression *part = rewritten(arena, expression->operands[i], rewrite, context);
        if (part == expression->operands[i])
            continue;
        if (copy == expression)
            copy = arena_copy(arena, expression, sizeof *expression + sizeof(Expression *) * (size_t)expression->count);
        copy->operands[i] = part;
    }
    Expression *replacement = rewrite(arena, context, copy);
    return replacement ? replacement : copy;
}

void rewrite_statements(Arena *arena, Statement *first, Rewriter *rewrite, void *context)
{
    for (Statement *statement = first; statement; statement = statement->next) {
        Expression **const roots[] = {&statement->target, &statement->value, &statement->start, &statement->step};
        for (int i = 0; i < COUNT_OF(roots); i++)
            if (*roots[i])
                *roots[i] = rewritten(arena, *roots[i], rewrite, context);
        rewrite_statements(arena, statement->body.first, rewrite, context);
        rewrite_statements(arena, statement->otherwise.first, rewrite, context);
    }
}
