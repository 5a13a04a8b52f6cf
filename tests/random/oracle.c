/* oracle.c: statements and programs. */
#include "oracle.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_TRIPS = 12 };

void reject(Oracle *oracle, const char *objection)
{
    oracle->objection = objection;
    longjmp(oracle->escape, 1);
}

static void assign(Oracle *oracle, int64_t variable, Block value)
{
    Block *target = &oracle->variables[oracle->program][variable];
    const size_t bytes = sizeof(Number) * (size_t)form_size(value.form);
    Number *items = target->items ? target->items : malloc(bytes);
    if (!items)
        abort();
    memmove(items, value.items, bytes);
    *target = value;
    target->items = items;
}

static int64_t evaluate_bound(Oracle *oracle, const Node *node)
{
    const Block bound = evaluate(oracle, node);
    if (bound.overflowed || llabs(bound.items[0].integer) > INT32_MAX / 2)
        reject(oracle, "a loop's bound overflows");
    return bound.items[0].integer;
}

static void run_body(Oracle *oracle, const NodeList *body);

static void run_loop(Oracle *oracle, const Node *loop)
{
    Number counter = {evaluate_bound(oracle, loop->operands[0])};
    int64_t stop = evaluate_bound(oracle, loop->operands[1]);
    const int64_t step = evaluate_bound(oracle, loop->operands[2]);
    if (step <= 0 && (loop->operation == NODE_WHILE || loop->operands[2]->operation != NODE_CONSTANT || !step))
        reject(oracle, "a loop's step is not positive");
    for (int trip = 0; step > 0 ? counter.integer < stop : counter.integer > stop; trip++, counter.integer += step) {
        if (trip == MAX_TRIPS)
            reject(oracle, "a loop is too long");
        assign(oracle, loop->number, (Block){.form = scalar_form(I32), .items = &counter});
        run_body(oracle, &loop->bodies[0]);
        if (loop->operation == NODE_WHILE)
            stop = evaluate_bound(oracle, loop->operands[1]);
    }
}

static void run_statement(Oracle *oracle, const Node *node)
{
    if (oracle->has_returned[oracle->program])
        return;
    switch (node->operation) {
    case NODE_DEFINE:
    case NODE_UPDATE:
        assign(oracle, node->number, evaluate(oracle, node->operands[0]));
        break;
    case NODE_IF:
        run_body(oracle, &node->bodies[!evaluate(oracle, node->operands[0]).items[0].integer]);
        break;
    case NODE_FOR:
    case NODE_WHILE:
        run_loop(oracle, node);
        break;
    case NODE_RETURN:
        oracle->has_returned[oracle->program] = true;
        break;
    case NODE_BARRIER:
        break;
    default:
        evaluate_effect(oracle, node);
    }
    arena_release(&oracle->scratch);
}

static void run_body(Oracle *oracle, const NodeList *body)
{
    for (int i = 0; i < body->count; i++)
        run_statement(oracle, body->items[i]);
}

bool oracle_advance(Oracle *oracle)
{
    if (setjmp(oracle->escape))
        return false;
    const int *grid = oracle->tree->grids[oracle->launch];
    for (; oracle->done < oracle->tree->body.count; oracle->done++)
        for (oracle->program = 0; oracle->program < grid[0] * grid[1] * grid[2]; oracle->program++)
            run_statement(oracle, oracle->tree->body.items[oracle->done]);
    return true;
}

Oracle *oracle_create(const Tree *tree, int launch)
{
    Oracle *oracle = calloc(1, sizeof *oracle);
    if (!oracle)
        abort();
    oracle->tree = tree;
    oracle->launch = launch;
    return oracle;
}

void oracle_destroy(Oracle *oracle)
{
    for (int i = 0; i < MAX_ARRAYS; i++)
        free(oracle->memories[i].cells);
    for (int program = 0; program < MAX_PROGRAMS; program++)
        for (int i = 0; i < MAX_VARIABLES; i++)
            free(oracle->variables[program][i].items);
    arena_release(&oracle->scratch);
    free(oracle);
}
