#include "thread/validate.h"

typedef struct CodeChecker {
    const ThreadKernel *kernel;
    const char *problem;
    int loops;
    bool is_divergent; /* under a test of the thread's number */
} CodeChecker;

static void require(CodeChecker *checker, bool holds, const char *problem)
{
    if (!holds && !checker->problem)
        checker->problem = problem;
}

static void check_expression(void *context, Expression *expression)
{
    CodeChecker *checker = context;
    for (int i = 0; i < expression->count; i++)
        require(checker, expression->operands[i] != NULL, "an expression lacks an operand");
    const Variable *variable = variable_now(expression->variable);
    if (variable && !variable->is_in_scope && !checker->problem)
        checker->problem = string_format(checker->kernel->arena, "'%s' is used outside its scope", variable->wanted);
    require(checker, !checker->is_divergent || !has_effect(expression, JOINS_LANES),
            "only some lanes call a helper that needs all");
}

static void check_body(CodeChecker *checker, Body *body);

static void check_inside(CodeChecker *checker, Statement *statement)
{
    const bool was_divergent = checker->is_divergent;
    const int is_loop = statement->kind == STATEMENT_LOOP;
    checker->loops += is_loop;
    if (statement->kind == STATEMENT_IF && checker->kernel->thread)
        checker->is_divergent |= expression_mentions(statement->value, checker->kernel->thread);
    check_body(checker, &statement->body);
    check_body(checker, &statement->otherwise);
    checker->loops -= is_loop;
    checker->is_divergent = was_divergent;
}

static void check_statement(CodeChecker *checker, Statement *statement)
{
    const StatementKind kind = statement->kind;
    Variable *variable = variable_now(statement->variable);
    if (variable) {
        require(checker, !variable->is_in_scope, "a variable is declared twice");
        variable->is_in_scope = kind == STATEMENT_LOOP;
    }
    visit_expressions(statement, check_expression, checker);
    require(checker, kind != STATEMENT_ASSIGN || (statement->target && statement->value), "an assignment lacks a side");
    require(checker, kind != STATEMENT_IF || statement->value, "a branch has no test");
    require(checker, (kind != STATEMENT_BREAK && kind != STATEMENT_CONTINUE) || checker->loops, "a jump has no loop");
    require(checker, kind != STATEMENT_BARRIER || !checker->is_divergent, "only some threads come to a barrier");
    if (kind == STATEMENT_EVALUATE && statement->value->kind == EXPRESSION_CALL)
        require(checker, statement->value->helper != HELPER_NONE, "a call has no row in helpers.def");
    check_inside(checker, statement);
    if (variable)
        variable->is_in_scope = kind != STATEMENT_LOOP;
}

static void check_body(CodeChecker *checker, Body *body)
{
    FOR_EACH_STATEMENT (statement, body)
        check_statement(checker, statement);
    FOR_EACH_STATEMENT (statement, body)
        if (statement->variable)
            variable_now(statement->variable)->is_in_scope = false;
}

void validate_thread_code(Diagnostics *diagnostics, Span span, ThreadKernel *kernel, const char *pass)
{
    for (int i = 0; i < kernel->parameters.count; i++)
        kernel->parameters.items[i]->is_in_scope = true;
    kernel->in_place->is_in_scope = true;
    if (kernel->range)
        kernel->range->is_in_scope = true;
    if (kernel->aligned)
        kernel->aligned->is_in_scope = true;
    CodeChecker checker = {.kernel = kernel};
    check_body(&checker, &kernel->body);
    if (!checker.problem)
        return;
    diag_error(diagnostics, span, "internal error: after %s, %s", pass, checker.problem);
    diag_note(diagnostics, "this is a fault in b2cu, not in the kernel; --plain may avoid it");
    diag_abort(diagnostics);
}
