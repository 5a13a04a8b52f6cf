/* clashes.c: finds the variables that want the name of another that is still in scope. */
#include <string.h>

#include "thread/tidy.h"

const char *first_choice(Arena *arena, const Variable *variable)
{
    return string_copy(arena, variable->wanted, strcspn(variable->wanted, "|"));
}

static void note_mention(void *context, Expression *expression)
{
    if (expression->variable)
        variable_now(expression->variable)->last_mention = ((const Statement *)context)->position;
}

static void walk(Arena *arena, Body *body, Map *visible)
{
    VECTOR(MapEntry) hidden = {0};
    FOR_EACH_STATEMENT (statement, body) {
        Variable *variable = statement->variable;
        /* Our own counters have other letters to fall back on. */
        if (variable && (statement->kind == STATEMENT_DECLARE || variable->is_from_source)) {
            const char *name = first_choice(arena, variable);
            Variable *earlier = map_get(visible, name);
            variable->declaration = statement;
            variable->last_mention = statement->position;
            variable->earlier_namesake = earlier;
            variable->later_namesake = NULL;
            if (earlier && !earlier->later_namesake)
                earlier->later_namesake = variable;
            if (statement->kind == STATEMENT_DECLARE) {
                PUSH(arena, hidden, ((MapEntry){name, earlier}));
                map_put(arena, visible, name, variable);
            }
        }
        visit_expressions(statement, note_mention, statement);
        walk(arena, &statement->body, visible);
        walk(arena, &statement->otherwise, visible);
    }
    for (int i = hidden.count - 1; i >= 0; i--)
        map_put(arena, visible, hidden.items[i].key, hidden.items[i].value);
}

void find_clashes(ThreadKernel *kernel)
{
    Map visible = {0};
    for (int i = 0; i < kernel->parameters.count; i++)
        map_put(kernel->arena, &visible, kernel->parameters.items[i]->wanted, kernel->parameters.items[i]);
    number_statements(&kernel->body, 1);
    walk(kernel->arena, &kernel->body, &visible);
}
