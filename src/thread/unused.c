/* unused.c: remove variables that nothing reads, of which nvcc would warn. */
#include "thread/tidy.h"

static void count_read(void *context, Expression *expression)
{
    if (expression->variable)
        variable_now(expression->variable)->num_reads += *(const int *)context;
}

static void count_reads(Statement *statement, int change)
{
    visit_expressions(statement, count_read, &change);
    if (statement->kind == STATEMENT_ASSIGN && assigned_variable(statement->target))
        assigned_variable(statement->target)->num_reads -= change;
}

static void count_all(Body *body, int change)
{
    FOR_EACH_STATEMENT (statement, body) {
        count_reads(statement, change);
        count_all(&statement->body, change);
        count_all(&statement->otherwise, change);
    }
}

static bool is_useless(const Statement *statement)
{
    if (statement->kind == STATEMENT_DECLARE)
        return variable_now(statement->variable)->num_reads == 0;
    if (statement->kind == STATEMENT_ASSIGN)
        return assigned_variable(statement->target) && assigned_variable(statement->target)->num_reads == 0;
    const bool is_shell =
        statement->kind == STATEMENT_IF || (statement->kind == STATEMENT_LOOP && statement->is_unrolled);
    return is_shell && body_is_idle(&statement->body) && body_is_idle(&statement->otherwise);
}

/* Goes backward, so that a whole chain of unused values falls in one sweep. */
static bool sweep(Arena *arena, Body *body)
{
    VECTOR(Statement *) statements = {0};
    FOR_EACH_STATEMENT (statement, body)
        PUSH(arena, statements, statement);
    bool changed = false;
    for (int i = statements.count - 1; i >= 0; i--) {
        Statement *statement = statements.items[i];
        changed |= sweep(arena, &statement->otherwise);
        changed |= sweep(arena, &statement->body);
        if (is_useless(statement)) {
            count_reads(statement, -1);
            *statement = (Statement){.kind = STATEMENT_GROUP, .next = statement->next};
            changed = true;
        }
    }
    return changed;
}

void remove_unused_variables(ThreadKernel *kernel)
{
    count_all(&kernel->body, 1);
    while (sweep(kernel->arena, &kernel->body))
        continue;
    flatten_groups(&kernel->body);
}
