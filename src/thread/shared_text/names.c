/* names.c: each member was named by itself, so a variable that one brings may hide another's. */
#include "thread/shared_text/joiner.h"

typedef struct Scopes {
    Joiner *joiner;
    Map visible;
    bool is_checking; /* else it renames */
} Scopes;

static void check_use(void *context, Expression *expression)
{
    Scopes *scopes = context;
    const Variable *variable = variable_now(expression->variable);
    scopes->joiner->has_failed |= variable && map_get(&scopes->visible, variable->name) != variable;
}

static void declare_name(Scopes *scopes, Variable *variable)
{
    Joiner *joiner = scopes->joiner;
    Variable *hidden = map_get(&scopes->visible, variable->name);
    Variable *brought = variable->member == joiner->member ? variable : hidden;
    if (hidden && !scopes->is_checking && brought->member == joiner->member) {
        map_put(joiner->arena, &scopes->visible, hidden->name, NULL);
        brought->name = take_text_name(joiner->text, string_format(joiner->arena, "turned_%s", brought->name));
        map_put(joiner->arena, &scopes->visible, hidden->name, hidden);
    } else {
        joiner->has_failed |= hidden != NULL;
    }
    map_put(joiner->arena, &scopes->visible, variable->name, variable);
}

static void walk(Scopes *scopes, Body *body)
{
    FOR_EACH_STATEMENT (statement, body) {
        if (statement->variable)
            declare_name(scopes, statement->variable);
        if (scopes->is_checking)
            visit_expressions(statement, check_use, scopes);
        walk(scopes, &statement->body);
        walk(scopes, &statement->otherwise);
        if (statement->variable && statement->kind == STATEMENT_LOOP)
            map_put(scopes->joiner->arena, &scopes->visible, statement->variable->name, NULL);
    }
    FOR_EACH_STATEMENT (statement, body)
        if (statement->variable)
            map_put(scopes->joiner->arena, &scopes->visible, statement->variable->name, NULL);
}

void settle_names(Joiner *joiner, Body *body)
{
    const SharedText *text = joiner->text;
    const ThreadKernel *first = text->members[0].code;
    Scopes scopes = {.joiner = joiner};
    for (int i = 0; i < first->parameters.count; i++)
        declare_name(&scopes, first->parameters.items[i]);
    declare_name(&scopes, first->aligned);
    for (int i = 0; i < text->flags.count; i++)
        declare_name(&scopes, text->flags.items[i]);
    walk(&scopes, body);
    scopes.is_checking = true;
    walk(&scopes, body);
}
