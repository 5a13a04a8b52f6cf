/* polish.c: spell array copies as loops, and join a declaration to the assignment that follows it. */
#include "thread/tidy.h"

static void expand_copy(Arena *arena, Statement *copy)
{
    Variable *counter = variable_create(arena, "int", "i|e|element", 0);
    Expression *index = make_variable(arena, counter);
    Statement loop = {.kind = STATEMENT_LOOP, .variable = counter, .is_unrolled = true, .next = copy->next};
    loop.start = make_integer(arena, 0);
    loop.value = make_binary(arena, index, "<", make_integer(arena, copy->target->variable->length));
    loop.step = make_unary(arena, "++", index);
    Statement assignment = {.kind = STATEMENT_ASSIGN, .target = make_index(arena, copy->target, index)};
    assignment.value = make_index(arena, copy->value, index);
    append_statement(arena, &loop.body, assignment);
    *copy = loop;
}

static void polish_body(Arena *arena, Body *body)
{
    FOR_EACH_STATEMENT (statement, body) {
        polish_body(arena, &statement->body);
        polish_body(arena, &statement->otherwise);
        Statement *next = statement->next;
        if (statement->kind == STATEMENT_ASSIGN && statement->target->variable && statement->target->variable->length) {
            expand_copy(arena, statement);
        } else if (statement->kind == STATEMENT_DECLARE && !statement->value && !statement->variable->length && next &&
                   next->kind == STATEMENT_ASSIGN && variable_now(next->target->variable) == statement->variable) {
            statement->value = next->value;
            statement->next = next->next;
        }
        body->last = statement;
    }
}

void polish_statements(ThreadKernel *kernel)
{
    polish_body(kernel->arena, &kernel->body);
}
