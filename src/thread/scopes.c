/* scopes.c: put braces around the life of a variable whose name is wanted again, as in unrolled or inlined code.
 *
 * Out: a GROUP that is not empty is a scope.
 */
#include "base/bits.h"
#include "thread/tidy.h"

/* The most results of a scope that may be declared in front of it. */
enum { MAX_RESULTS = 3 };

typedef struct Braces {
    Statement *first, *last;
    int limit; /* the position of the namesake */
    bool has_loop;
} Braces;

static bool is_result(const Braces *scope, const Statement *statement)
{
    return statement->kind == STATEMENT_DECLARE && statement->variable->last_mention >= scope->limit;
}

/* An index or an address reads better as a constant, with its value. */
static bool can_declare_early(const Statement *declaration)
{
    const Variable *variable = declaration->variable;
    return variable->length || !declaration->value || c_type_equal(variable->type, C_FLOAT);
}

/* Takes statements until all that they declare is dead, but for a few results. */
static bool find_end(Braces *scope)
{
    int needed = 0, results = 0;
    for (Statement *statement = scope->first; statement; statement = statement->next) {
        const int end = last_position(statement);
        if (end >= scope->limit)
            return false;
        if (is_result(scope, statement)) {
            if (statement == scope->first || !can_declare_early(statement) || ++results > MAX_RESULTS)
                return false;
        } else if (statement->kind == STATEMENT_DECLARE) {
            needed = maximum(needed, statement->variable->last_mention);
        }
        scope->has_loop |= statement->region != NULL;
        scope->last = statement;
        if (end >= needed)
            return true;
    }
    return false;
}

/* Rebuilds the statements from `link` on as the results' declarations and a GROUP. Returns the GROUP. */
static Statement *enclose(Arena *arena, Statement **link, const Braces *scope)
{
    Body outside = {0}, inside = {0};
    const Statement *end = scope->last->next;
    for (const Statement *statement = scope->first; statement != end; statement = statement->next) {
        Statement copy = *statement;
        copy.next = NULL;
        if (!is_result(scope, statement)) {
            append_statement(arena, &inside, copy);
            continue;
        }
        if (copy.value && !copy.variable->length) {
            const Statement assignment = {.kind = STATEMENT_ASSIGN,
                                          .target = make_variable(arena, copy.variable),
                                          .value = copy.value,
                                          .position = copy.position};
            append_statement(arena, &inside, assignment);
            copy.value = NULL;
        }
        append_statement(arena, &outside, copy);
    }
    append_statement(arena, &outside, (Statement){.kind = STATEMENT_GROUP, .body = inside, .next = scope->last->next});
    *link = outside.first;
    return outside.last;
}

static void enclose_in_body(Arena *arena, Body *body, bool loops_only)
{
    for (Statement **link = &body->first; *link; link = &body->last->next) {
        Statement *statement = body->last = *link;
        const Variable *variable = statement->kind == STATEMENT_DECLARE ? statement->variable : NULL;
        if (variable && variable->later_namesake && !(loops_only && variable->is_from_source && !variable->is_pinned)) {
            Braces scope = {.first = statement, .limit = variable->later_namesake->declaration->position};
            if (find_end(&scope) && (scope.has_loop || !loops_only))
                body->last = enclose(arena, link, &scope);
        }
        /* A scope inside a new one must not simply repeat it. */
        if (body->last == statement) {
            enclose_in_body(arena, &statement->body, loops_only);
            enclose_in_body(arena, &statement->otherwise, loops_only);
        }
    }
}

void enclose_namesakes(ThreadKernel *kernel, bool loops_only)
{
    find_clashes(kernel);
    enclose_in_body(kernel->arena, &kernel->body, loops_only);
}
