/* polish.c: small changes of spelling that no other pass depends on. */
#include "thread/rewrite.h"
#include "thread/tidy.h"

static void expand_copy(Arena *arena, Statement *copy)
{
    Variable *counter = variable_create(arena, C_INT, "i|e|element", 0);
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

static bool is_one(const Expression *expression)
{
    return expression->kind == EXPRESSION_INTEGER && expression->integer == 1;
}

/* A fold over two values loops from 1 to 1. */
static bool runs_once(const Statement *loop)
{
    FOR_EACH_STATEMENT (statement, &loop->body)
        if (statement->kind == STATEMENT_DECLARE)
            return false;
    return loop->is_unrolled && is_one(loop->start) && is_binary(loop->value, "<") &&
           loop->value->operands[1]->kind == EXPRESSION_INTEGER && loop->value->operands[1]->integer == 2;
}

static Expression *count_one(Arena *arena, void *counter, Expression *expression)
{
    if (expression->variable == counter)
        return make_integer(arena, 1);
    const bool scales_one = is_binary(expression, "*") && is_one(expression->operands[0]) &&
                            expression->operands[1]->kind == EXPRESSION_INTEGER;
    return scales_one ? expression->operands[1] : NULL;
}

static void turn_round(Arena *arena, Statement *branch)
{
    if (!body_is_idle(&branch->body))
        return;
    Expression *test = branch->value;
    /* Unlike an ordering, this has an exact opposite even for a NaN. */
    branch->value = is_binary(test, "==") || is_binary(test, "!=")
                        ? make_binary(arena, test->operands[0], is_binary(test, "==") ? "!=" : "==", test->operands[1])
                        : make_unary(arena, "!", test);
    branch->body = branch->otherwise;
    branch->otherwise = (Body){0};
}

static void join_tests(Arena *arena, Statement *outer)
{
    const Statement *inner = outer->body.first;
    if (!inner || inner->next || inner->kind != STATEMENT_IF || outer->otherwise.first || inner->otherwise.first)
        return;
    outer->value = make_and(arena, outer->value, inner->value);
    outer->body = inner->body;
}

/* The declaration moves down to its first value, past any barrier. */
static void join_assignment(Statement *declaration)
{
    Statement *next = declaration->next;
    while (next && (next->kind == STATEMENT_EFFECT || next->kind == STATEMENT_BARRIER))
        next = next->next;
    Variable *variable = declaration->variable;
    if (declaration->value || variable->length || !next || next->kind != STATEMENT_ASSIGN ||
        variable_now(next->target->variable) != variable)
        return;
    *next = (Statement){.kind = STATEMENT_DECLARE, .variable = variable, .value = next->value, .next = next->next};
    *declaration = (Statement){.kind = STATEMENT_GROUP, .next = declaration->next};
}

/* `const int row = blockIdx.x` converts by itself. */
static void drop_cast(Statement *declaration)
{
    const Expression *value = declaration->value;
    if (!value || value->kind != EXPRESSION_CAST || !c_type_equal(value->type, declaration->variable->type))
        return;
    const char *name = value->operands[0]->kind == EXPRESSION_LITERAL ? value->operands[0]->text : "";
    if (string_starts_with(name, "blockIdx.") || string_starts_with(name, "gridDim."))
        declaration->value = value->operands[0];
}

/* `sum` with its first terms replaced by the variable that `earlier` declares, or NULL if they are not its value. */
static Expression *from_start(Arena *arena, const Statement *earlier, const Expression *sum)
{
    if (!is_binary(sum, "+"))
        return NULL;
    Expression *left = sum->operands[0];
    left = expression_equal(left, earlier->value) ? make_variable(arena, earlier->variable)
                                                  : from_start(arena, earlier, left);
    return left ? make_binary(arena, left, "+", sum->operands[1]) : NULL;
}

static bool declares_index(const Statement *statement)
{
    const Variable *variable = statement && statement->kind == STATEMENT_DECLARE ? statement->variable : NULL;
    return variable && statement->value && variable->holds_indices && !variable->length && !variable->is_reassigned &&
           c_type_equal(variable->type, C_INT);
}

/* A block's elements in several layouts are declared together: `rows_for_a = rows_start + t / 8`. */
static void reuse_start(Arena *arena, Statement *start)
{
    enum { MAX_LAYOUTS = 6 };
    if (!declares_index(start) || !is_binary(start->value, "*"))
        return;
    Statement *later = start->next;
    for (int i = 0; i < MAX_LAYOUTS && declares_index(later); i++, later = later->next) {
        const bool is_twin = string_equal(later->variable->wanted, start->variable->wanted);
        Expression *shorter = is_twin ? from_start(arena, start, later->value) : NULL;
        later->value = shorter ? shorter : later->value;
        start->variable->num_reads += shorter != NULL;
    }
}

static void polish_body(Arena *arena, Body *body)
{
    FOR_EACH_STATEMENT (statement, body) {
        polish_body(arena, &statement->body);
        polish_body(arena, &statement->otherwise);
        if (statement->kind == STATEMENT_ASSIGN && statement->target->variable && statement->target->variable->length) {
            expand_copy(arena, statement);
        } else if (statement->kind == STATEMENT_DECLARE) {
            reuse_start(arena, statement);
            drop_cast(statement);
            join_assignment(statement);
        } else if (statement->kind == STATEMENT_IF) {
            turn_round(arena, statement);
            join_tests(arena, statement);
        } else if (statement->kind == STATEMENT_LOOP && runs_once(statement)) {
            rewrite_statements(arena, statement->body.first, count_one, statement->variable);
            *statement = (Statement){.kind = STATEMENT_GROUP, .body = statement->body, .next = statement->next};
        } else if (statement->kind == STATEMENT_COMMENT && statement->source.source &&
                   (!statement->next || statement->next->source.source)) {
            /* It was to introduce copies that have been coalesced. */
            *statement = (Statement){.kind = STATEMENT_GROUP, .next = statement->next};
        }
        body->last = statement;
    }
}

void polish_statements(ThreadKernel *kernel)
{
    polish_body(kernel->arena, &kernel->body);
    flatten_groups(&kernel->body);
    name_lanes(kernel);
}
