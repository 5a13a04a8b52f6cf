#include "thread/statement.h"

Statement *append_statement(Arena *arena, Body *body, Statement statement)
{
    Statement *node = arena_copy(arena, &statement, sizeof statement);
    *(body->last ? &body->last->next : &body->first) = node;
    body->last = node;
    return node;
}

Statement *insert_statement(Arena *arena, Statement *next, Statement statement)
{
    statement.next = arena_copy(arena, next, sizeof *next);
    *next = statement;
    return next->next;
}

void flatten_groups(Body *body)
{
    Statement **link = &body->first;
    body->last = NULL;
    while (*link) {
        Statement *statement = *link;
        if (statement->kind == STATEMENT_GROUP) {
            *link = statement->body.first ? statement->body.first : statement->next;
            if (statement->body.first)
                statement->body.last->next = statement->next;
            continue;
        }
        flatten_groups(&statement->body);
        flatten_groups(&statement->otherwise);
        body->last = statement;
        link = &statement->next;
    }
}

Body *computing_body(ThreadKernel *kernel)
{
    return kernel->barrier && kernel->body.last ? &kernel->body.last->otherwise : &kernel->body;
}

bool body_is_idle(const Body *body)
{
    FOR_EACH_STATEMENT (statement, body)
        if (statement->kind != STATEMENT_SOURCE && statement->kind != STATEMENT_COMMENT &&
            !(statement->kind == STATEMENT_GROUP && body_is_idle(&statement->body)))
            return false;
    return true;
}

int number_statements(Body *body, int position)
{
    FOR_EACH_STATEMENT (statement, body) {
        statement->position = position++;
        statement->parent = body;
        position = number_statements(&statement->body, position);
        position = number_statements(&statement->otherwise, position);
    }
    return position;
}

int last_position(const Statement *statement)
{
    const Statement *last = statement->otherwise.last ? statement->otherwise.last : statement->body.last;
    return last ? last_position(last) : statement->position;
}

static void visit_tree(Expression *expression, ExpressionVisitor *visit, void *context)
{
    if (!expression)
        return;
    visit(context, expression);
    for (int i = 0; i < expression->count; i++)
        visit_tree(expression->operands[i], visit, context);
}

void visit_expressions(Statement *statement, ExpressionVisitor *visit, void *context)
{
    Expression *const roots[] = {statement->target, statement->value, statement->start, statement->step,
                                 statement->unroll_count};
    for (int i = 0; i < COUNT_OF(roots); i++)
        visit_tree(roots[i], visit, context);
}

Variable *assigned_variable(const Expression *target)
{
    if (target->kind == EXPRESSION_INDEX && target->operands[0]->variable && target->operands[0]->variable->length)
        target = target->operands[0];
    return variable_now(target->variable);
}

Expression *arrival_call(Arena *arena, const Release *release, Expression *stage)
{
    Expression *arguments[] = {make_address(arena, make_index(arena, release->barriers, stage)), release->paired};
    return make_helper_call(arena, release->helper, NULL, arguments, release->paired ? 2 : 1);
}
