/* generate_statement.c: statements, and the program as a whole. */
#include "base/bits.h"
#include "generator.h"
#include "oracle.h"

enum { MAX_NESTING = 2, MAX_ATTEMPTS = 12, MAX_NODES = 400 };

Node *define(Generator *generator, NodeList *body, Node *value)
{
    Tree *tree = generator->tree;
    Node *statement = make_node(tree, NODE_DEFINE, value->form, value, NULL, NULL);
    statement->number = tree->num_variables++;
    PUSH(tree->arena, *body, statement);
    Node *variable = make_leaf(tree, NODE_VARIABLE, value->form, statement->number);
    PUSH(tree->arena, generator->visible, variable);
    return variable;
}

Node *perhaps_named(Generator *generator, Node *value, int percent)
{
    const bool is_named = value->operands[0] && chance(&generator->dice, percent);
    return is_named ? define(generator, generator->body, value) : value;
}

Node *make_update(Generator *generator, const Node *variable, Node *value)
{
    Node *statement = make_node(generator->tree, NODE_UPDATE, value->form, value, NULL, NULL);
    statement->number = variable->number;
    return statement;
}

static void append(Generator *generator, Node *statement)
{
    PUSH(generator->tree->arena, *generator->body, statement);
}

static void add_definition(Generator *generator)
{
    const Node *model = random_variable(generator);
    const Form form = model && model->form.rank && chance(&generator->dice, 40) ? model->form : random_form(generator);
    define(generator, generator->body, random_value(generator, form, between(&generator->dice, 1, 3)));
}

static void update(Generator *generator, Node *variable)
{
    Node *value = chance(&generator->dice, 70) ? random_arithmetic(generator, variable, between(&generator->dice, 0, 1))
                                               : random_value(generator, variable->form, 2);
    append(generator, make_update(generator, variable, value));
}

static bool can_change(const Generator *generator, const Node *variable)
{
    return variable && variable->number < MAX_VARIABLES && !generator->is_counter[variable->number];
}

static void add_update(Generator *generator)
{
    Node *variable = random_variable(generator), *other = random_variable(generator);
    if (!can_change(generator, variable))
        return;
    if (other != variable && can_change(generator, other) && same_form(other->form, variable->form)) {
        Node *saved = define(generator, generator->body, variable);
        append(generator, make_update(generator, variable, other));
        append(generator, make_update(generator, other, saved));
    }
    update(generator, variable);
}

static Node *value_to_write(Generator *generator)
{
    Node *variable = random_variable(generator);
    return variable && chance(&generator->dice, 60) ? variable : random_value(generator, random_form(generator), 1);
}

static void store(Generator *generator, Node *value)
{
    const Place place = random_private_place(generator, value->form);
    Node *node = make_node(generator->tree, NODE_STORE, value->form, place.pointer, place.mask, value);
    node->number = chance(&generator->dice, 6) ? between(&generator->dice, 1, 2) : 0;
    append(generator, node);
}

static void add_atomic(Generator *generator)
{
    Dice *dice = &generator->dice;
    Node *value = value_to_write(generator);
    const Form form = with_element(value->form, (Element)ONE_OF(dice, I32, I32, U32, I64, U64, FP32, FP32));
    const bool is_shared = chance(dice, 50);
    Node *node = make_node(generator->tree, NODE_ATOMIC, form, NULL, NULL, adapt(generator, value, form));
    const Place place = is_shared ? random_shared_place(generator, form) : random_private_place(generator, form);
    node->operands[0] = place.pointer;
    node->flag = chance(dice, 60);
    node->number = ONE_OF(dice, NODE_ADD, NODE_ADD, NODE_MINIMUM, NODE_MAXIMUM, is_shared ? NODE_ADD : NODE_STORE);
    if (form.element != FP32 && chance(dice, 30))
        node->number = between(dice, NODE_AND, NODE_XOR);
    if (!is_shared && chance(dice, 60)) {
        define(generator, generator->body, node);
    } else {
        node->operands[1] = place.mask;
        append(generator, node);
    }
}

static void add_statement(Generator *generator);

/* What the statements of a body start from, and the scope to return to. */
typedef struct Scope {
    NodeList *body;
    int num_visible;
} Scope;

static Scope enter(Generator *generator, NodeList *body)
{
    const Scope outer = {generator->body, generator->visible.count};
    generator->body = body;
    generator->nesting++;
    return outer;
}

static void leave(Generator *generator, Scope outer)
{
    generator->body = outer.body;
    generator->visible.count = outer.num_visible;
    generator->nesting--;
}

static Node *random_condition(Generator *generator)
{
    Node *left = generator->loop && chance(&generator->dice, 50) ? generator->loop->counter : generator->program;
    if (chance(&generator->dice, 40))
        return random_value(generator, scalar_form(I1), 2);
    Node *right = random_scalar(generator, 0, 2, 1);
    return make_binary(generator->tree, (Operation)between(&generator->dice, NODE_LESS, NODE_NOT_EQUAL), left, right);
}

/* A variable for a branch or a loop to change. */
static Node *carried_variable(Generator *generator)
{
    Node *variable = random_variable(generator);
    if (can_change(generator, variable) && chance(&generator->dice, 60))
        return variable;
    return define(generator, generator->body, random_value(generator, random_form(generator), 0));
}

static void add_branch(Generator *generator)
{
    Node *variable = carried_variable(generator);
    Node *branch = make_node(generator->tree, NODE_IF, scalar_form(I1), random_condition(generator), NULL, NULL);
    for (int arm = 0, arms = between(&generator->dice, 1, 2); arm < arms; arm++) {
        const Scope outer = enter(generator, &branch->bodies[arm]);
        if (chance(&generator->dice, 50))
            add_statement(generator);
        if (!arm && generator->nesting == 1 && chance(&generator->dice, 12))
            append(generator, make_leaf(generator->tree, NODE_RETURN, scalar_form(I1), 0));
        else
            update(generator, variable);
        leave(generator, outer);
    }
    append(generator, branch);
}

/* Of 0 to 5 trips. */
static Node *random_range(Generator *generator, int *step)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const int most = generator->nesting ? 3 : 5;
    *step = ONE_OF(dice, 1, 1, 1, 2, 16, 32);
    Node *start = make_constant(tree, I32, 0), *stop = NULL, *stride = make_constant(tree, I32, *step);
    if (chance(dice, 15))
        stop = make_constant(tree, I32, between(dice, 0, most) * *step);
    else if (chance(dice, 12))
        stop =
            make_binary_with(tree, NODE_MULTIPLY,
                             make_binary_with(tree, NODE_AND, random_value(generator, scalar_form(I32), 0), 3), *step);
    else
        stop = random_scalar(generator, chance(dice, 30) ? -1 : 1, most * *step, *step);
    if (chance(dice, 15))
        start = make_binary_with(tree, NODE_MULTIPLY, make_leaf(tree, NODE_PROGRAM_ID, scalar_form(I32), 0), *step);
    else if (chance(dice, 10))
        start = random_scalar(generator, -*step, *step, *step);
    Node *loop = make_node(tree, NODE_FOR, scalar_form(I32), start, stop, stride);
    if (chance(dice, 12))
        loop->operation = NODE_WHILE;
    else if (chance(dice, 10))
        loop = make_node(tree, NODE_FOR, loop->form, stop, start, make_constant(tree, I32, -*step));
    else if (chance(dice, 10))
        loop->operands[2] = random_scalar(generator, *step, 2 * *step, *step);
    loop->axis = chance(dice, 15) ? between(dice, 1, 4) : 0;
    return loop;
}

static void accumulate_product(Generator *generator, Node *total)
{
    Dice *dice = &generator->dice;
    Node *start = chance(dice, 15) ? random_arithmetic(generator, total, 0) : total;
    append(generator, make_update(generator, total, random_dot(generator, total->form, start, 1)));
}

/* What follows the loop may read through the pointers that it moved, and move them on. */
static void expose_pointers(Generator *generator, const Loop *loop)
{
    for (int i = 0; i < loop->advances.count; i++) {
        Node *move = loop->advances.items[i]->operands[0], *pointer = move->operands[0];
        if (pointer->number >= MAX_VARIABLES || generator->moves[pointer->number])
            continue;
        generator->moves[pointer->number] = move;
        PUSH(generator->tree->arena, generator->visible, pointer);
        Form loaded = pointer->form;
        loaded.is_pointer = false;
        if (chance(&generator->dice, 8))
            store(generator, make_node(generator->tree, NODE_LOAD, loaded, pointer, NULL, NULL));
    }
}

/* `total += sum(x)`, or the same with a minimum or maximum. x may be an outer product of small loads. */
static void accumulate_reduction(Generator *generator, Node *total)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    Form wide = total->form;
    const int axis = between(dice, 0, wide.rank++);
    for (int later = wide.rank - 1; later > axis; later--)
        wide.bits[later] = wide.bits[later - 1];
    wide.bits[axis] = between(dice, 2, 6);
    Node *terms = random_load(generator, wide, false);
    if (chance(dice, 50)) {
        Form weights = wide;
        for (int other = 0; other < wide.rank; other++)
            weights.bits[other] = other == axis ? wide.bits[axis] : 0;
        terms = make_binary(tree, NODE_MULTIPLY, terms, random_load(generator, weights, false));
    }
    Node *part = make_node(tree, NODE_REDUCE, total->form, terms, NULL, NULL);
    part->number = ONE_OF(dice, COMBINE_SUM, COMBINE_SUM, COMBINE_MINIMUM, COMBINE_MAXIMUM);
    part->axis = axis;
    const Operation operation = part->number == COMBINE_SUM       ? NODE_ADD
                                : part->number == COMBINE_MINIMUM ? NODE_MINIMUM
                                                                  : NODE_MAXIMUM;
    append(generator, make_update(generator, total, make_binary(tree, operation, total, part)));
}

/* The loop changes `variable`, by `change`. */
static void add_loop(Generator *generator, Node *variable, void (*change)(Generator *generator, Node *variable))
{
    const bool multiplies = change == accumulate_product;
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    Loop loop = {.before = generator->body}, *outer_loop = generator->loop;
    if (outer_loop && chance(dice, 40))
        loop.before = outer_loop->before;
    Node *statement = random_range(generator, &loop.step);
    statement->number = tree->num_variables++;
    if (statement->number < MAX_VARIABLES)
        generator->is_counter[statement->number] = true;
    loop.counter = make_leaf(tree, NODE_VARIABLE, scalar_form(I32), statement->number);
    const Scope outer = enter(generator, &statement->bodies[0]);
    PUSH(tree->arena, generator->visible, loop.counter);
    generator->loop = &loop;
    if (chance(dice, multiplies ? 15 : 50))
        add_statement(generator);
    if (generator->nesting < MAX_NESTING && chance(dice, multiplies ? 18 : 12))
        add_loop(generator, variable, change);
    else
        change(generator, variable);
    if (multiplies && chance(dice, 10))
        accumulate_product(generator, variable);
    if (chance(dice, multiplies ? 20 : 40))
        add_statement(generator);
    for (int i = 0; i < loop.advances.count; i++)
        append(generator, loop.advances.items[i]);
    generator->loop = outer_loop;
    leave(generator, outer);
    append(generator, statement);
    expose_pointers(generator, &loop);
}

static void add_dot_loop(Generator *generator)
{
    const Form form = random_product_form(generator);
    Node *start = chance(&generator->dice, 80) ? make_leaf(generator->tree, NODE_CONSTANT, form, 0)
                                               : random_value(generator, form, 0);
    Node *total = define(generator, generator->body, start);
    add_loop(generator, total, accumulate_product);
    if (chance(&generator->dice, 25))
        add_loop(generator, total, accumulate_product);
    if (generator->nesting || chance(&generator->dice, 30))
        store(generator, adapt(generator, total, with_element(form, chance(&generator->dice, 50) ? FP16 : FP32)));
}

static void add_total_loop(Generator *generator)
{
    Dice *dice = &generator->dice;
    const Element element = (Element)ONE_OF(dice, FP32, FP32, I32, I64);
    const Form form = chance(dice, 30) ? scalar_form(element) : random_shape(generator, element, between(dice, 1, 6));
    if (form.rank == MAX_AXES)
        return;
    Node *start = make_leaf(generator->tree, NODE_CONSTANT, form, chance(dice, 80) ? 0 : 1);
    Node *total = define(generator, generator->body, start);
    add_loop(generator, total, accumulate_reduction);
    if (generator->nesting)
        store(generator, total);
}

static void add_statement(Generator *generator)
{
    const int choice = between(&generator->dice, 0, generator->nesting < MAX_NESTING ? 99 : 69);
    if (choice < 30)
        add_definition(generator);
    else if (choice < 42)
        add_update(generator);
    else if (choice < 61)
        store(generator, value_to_write(generator));
    else if (choice < 68)
        add_atomic(generator);
    else if (choice < 70)
        append(generator, make_leaf(generator->tree, NODE_BARRIER, scalar_form(I1), 0));
    else if (choice < 81)
        add_branch(generator);
    else if (choice < 86)
        add_total_loop(generator);
    else if (choice < 96 || !generator->tree->has_dot_loop)
        add_loop(generator, carried_variable(generator), update);
    else
        add_dot_loop(generator);
}

/* Stores each variable that nothing reads after its last change, so that all the work shows in the results. */
static void add_final_stores(Generator *generator)
{
    Tree *tree = generator->tree;
    const NodeList body = tree->body;
    for (int i = 0, count = generator->visible.count; i < count; i++) {
        Node *variable = generator->visible.items[i];
        int next = body.count;
        while (next > 0 && !mentions(&(NodeList){&body.items[next - 1], 1, 1}, NODE_UPDATE, variable->number))
            next--;
        if (variable->form.is_pointer ||
            mentions(&(NodeList){body.items + next, body.count - next, 0}, NODE_VARIABLE, variable->number))
            continue;
        if (chance(&generator->dice, 40)) {
            store(generator, variable);
            continue;
        }
        Node *start = make_binary_with(tree, NODE_MULTIPLY, generator->program, form_size(variable->form));
        Node *pointer = make_binary(tree, NODE_ADD, new_array(generator, variable->form.element, -1), start);
        if (variable->form.rank)
            pointer = make_binary(tree, NODE_ADD, pointer, make_iota(tree, variable->form));
        append(generator, make_node(tree, NODE_STORE, variable->form, pointer, NULL, variable));
    }
}

static int tree_nodes(const Tree *tree)
{
    return count_nodes(&(Node){.bodies = {tree->body}});
}

/* Adds what `add` makes, once the oracles accept it. */
static bool extend(Generator *generator, Oracle **oracles, void (*add)(Generator *generator))
{
    Tree *tree = generator->tree;
    for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        const Tree before = *tree;
        const int num_visible = generator->visible.count;
        add(generator);
        const bool fits = tree->num_variables <= MAX_VARIABLES && tree->arrays.count <= MAX_ARRAYS &&
                          (add == add_final_stores || tree_nodes(tree) <= MAX_NODES);
        int accepted = 0;
        while (fits && accepted < NUM_LAUNCHES && oracle_advance(oracles[accepted]))
            accepted++;
        if (accepted == NUM_LAUNCHES)
            return true;
        *tree = before;
        generator->visible.count = num_visible;
        for (int i = tree->num_variables; i < MAX_VARIABLES; i++) {
            generator->is_counter[i] = false;
            generator->moves[i] = NULL;
        }
        for (int launch = 0; fits && launch <= accepted; launch++) {
            oracle_destroy(oracles[launch]);
            oracles[launch] = oracle_create(tree, launch);
        }
    }
    return false;
}

static void choose_style(Generator *generator)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    tree->has_dot_loop = chance(dice, 35) || generator->needs_dots;
    generator->wildness = tree->has_dot_loop ? ONE_OF(dice, 0, 0, 5, 20) : ONE_OF(dice, 0, 10, 25, 45);
    generator->max_bits = ONE_OF(dice, 5, 7, 8, 9, 10, 10, 11, 12);
    for (int i = 0; i < COUNT_OF(generator->elements); i++)
        generator->elements[i] = (Element)(chance(dice, 50) ? ONE_OF(dice, I32, FP32, FP16) : between(dice, I1, FP64));
    for (int launch = 0; launch < NUM_LAUNCHES; launch++) {
        int *grid = tree->grids[launch];
        grid[0] = launch == LAUNCH_RAGGED ? between(dice, 2, 4) : between(dice, 1, 2);
        grid[1] = launch == LAUNCH_RAGGED ? between(dice, 1, 2) : 1;
        grid[2] = launch == LAUNCH_ANYTHING ? between(dice, 1, 2) : 1;
    }
}

static Node *program_number(Tree *tree)
{
    Node *number = make_leaf(tree, NODE_PROGRAM_ID, scalar_form(I32), 2);
    for (int axis = 1; axis >= 0; axis--) {
        number = make_binary(tree, NODE_MULTIPLY, number, make_leaf(tree, NODE_NUM_PROGRAMS, number->form, axis));
        number = make_binary(tree, NODE_ADD, number, make_leaf(tree, NODE_PROGRAM_ID, number->form, axis));
    }
    return number;
}

/* Returns whether the program is complete. */
static bool fill_tree(Generator *generator)
{
    Tree *tree = generator->tree;
    Oracle *oracles[NUM_LAUNCHES];
    for (int launch = 0; launch < NUM_LAUNCHES; launch++)
        oracles[launch] = oracle_create(tree, launch);
    choose_style(generator);
    generator->program = define(generator, &tree->body, program_number(tree));
    generator->is_counter[generator->program->number] = true;
    generator->visible.count = 0;
    const int count = between(&generator->dice, 1, tree->has_dot_loop ? 3 : 5);
    const int dot_place = tree->has_dot_loop ? between(&generator->dice, 0, count - 1) : -1;
    bool is_complete = true;
    for (int i = 0; i < count; i++)
        is_complete &= extend(generator, oracles, i == dot_place ? add_dot_loop : add_statement) || i != dot_place;
    is_complete = is_complete && extend(generator, oracles, add_final_stores) && tree->arrays.count;
    for (int launch = 0; launch < NUM_LAUNCHES; launch++)
        oracle_destroy(oracles[launch]);
    return is_complete;
}

Tree *generate_tree(Arena *arena, uint64_t seed, bool needs_dots)
{
    Tree *tree = NEW(arena, Tree);
    Generator generator = {.dice = {scramble(seed)}};
    do {
        *tree = (Tree){.arena = arena};
        generator = (Generator){.dice = generator.dice, .tree = tree, .body = &tree->body, .needs_dots = needs_dots};
    } while (!fill_tree(&generator));
    return tree;
}
