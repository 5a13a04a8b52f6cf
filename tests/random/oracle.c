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

/* Bounds compare as signed numbers, whatever their type. */
static int64_t evaluate_bound(Oracle *oracle, const Node *node)
{
    const Block bound = evaluate(oracle, node);
    const bool is_wide = element_bits(node->form.element) == 64;
    const int64_t value = wrapped(is_wide ? I64 : I32, bound.items[0].integer);
    const int64_t largest = is_wide ? INT64_MAX / 2 : INT32_MAX / 2;
    if (bound.overflowed || value > largest || value < -largest)
        reject(oracle, "a loop's bound overflows");
    if (node->operation == NODE_CONSTANT && node->form.element != I32)
        reject(oracle, "a bound is printed as a number, which has another type");
    return value;
}

/* What a loop or a branch may change is no longer made of constants alone, whether it does or not. */
static void mark_carried(Oracle *oracle, const Node *node)
{
    for (int i = 0; i < oracle->tree->num_variables; i++) {
        Block *variable = &oracle->variables[oracle->program][i];
        if (variable->items && !variable->is_varying)
            variable->is_varying =
                mentions(&node->bodies[0], NODE_UPDATE, i) || mentions(&node->bodies[1], NODE_UPDATE, i);
    }
}

static void run_body(Oracle *oracle, const NodeList *body);

static void run_loop(Oracle *oracle, const Node *loop)
{
    const int64_t start = evaluate_bound(oracle, loop->operands[0]);
    int64_t stop = evaluate_bound(oracle, loop->operands[1]);
    const int64_t step = evaluate_bound(oracle, loop->operands[2]);
    const Element element = loop->form.element;
    const bool has_signed_step = loop->operands[2]->operation == NODE_CONSTANT || !element_is_unsigned(element);
    const bool may_count_down = loop->operation == NODE_FOR && has_signed_step;
    if (step == 0 || (step < 0 && !may_count_down))
        reject(oracle, "a loop's step is not positive");
    if (element != counter_element(loop))
        reject(oracle, "a loop's variable has another type than its bounds");
    int trips = 0;
    for (int64_t counter = start; step > 0 ? counter < stop : counter > stop; counter += step) {
        if (trips++ == MAX_TRIPS)
            reject(oracle, "a loop is too long");
        Number number = {wrapped(element, counter)};
        mark_carried(oracle, loop);
        assign(oracle, loop->number, (Block){.form = loop->form, .items = &number, .is_varying = true});
        run_body(oracle, &loop->bodies[0]);
        if (loop->operation == NODE_WHILE)
            stop = evaluate_bound(oracle, loop->operands[1]);
    }
    mark_carried(oracle, loop);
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
        mark_carried(oracle, node);
        break;
    case NODE_FOR:
    case NODE_WHILE:
        run_loop(oracle, node);
        break;
    case NODE_RETURN:
        oracle->has_returned[oracle->program] = true;
        break;
    case NODE_BARRIER:
        oracle->barriers[oracle->program]++;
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
    oracle->num_programs = grid[0] * grid[1] * grid[2];
    for (; oracle->done < oracle->tree->body.count; oracle->done++)
        for (oracle->program = 0; oracle->program < oracle->num_programs; oracle->program++)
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
    for (int program = 0; program < oracle->num_programs; program++)
        for (int i = 0; i < MAX_VARIABLES; i++)
            free(oracle->variables[program][i].items);
    arena_release(&oracle->scratch);
    free(oracle);
}
