/* generate_loop.c: ranges, and the loops over them. */
#include "generator.h"

/* A range that counts down in some launches, and up in the others. */
static Node *range_of_either_sign(Generator *generator, int step, int most)
{
    Dice *dice = &generator->dice;
    int starts[NUM_LAUNCHES], stops[NUM_LAUNCHES], steps[NUM_LAUNCHES];
    for (int launch = 0; launch < NUM_LAUNCHES; launch++) {
        const int far = between(dice, -1, most) * step;
        const bool counts_down = chance(dice, 50);
        starts[launch] = counts_down ? far : 0;
        stops[launch] = counts_down ? -between(dice, 0, 1) : far;
        steps[launch] = counts_down ? -step : step;
    }
    Node *start = new_scalar(generator, starts), *stop = new_scalar(generator, stops);
    return make_node(generator->tree, NODE_FOR, scalar_form(I32), start, stop, new_scalar(generator, steps));
}

/* Gives another type to some of the bounds that are no constants, and so to the loop's variable. */
static void retype_range(Generator *generator, Node *loop)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const Element element = (Element)ONE_OF(dice, U32, U32, I64, I64, U64);
    const bool is_far = element != U32 && chance(dice, 40);
    for (int i = 0; i < COUNT_OF(loop->operands); i++) {
        Node *bound = loop->operands[i];
        const bool moves = is_far && i < 2;
        if (!moves && (bound->operation == NODE_CONSTANT || chance(dice, 20)))
            continue;
        if (bound->operation == NODE_ARGUMENT && chance(dice, 50)) {
            tree->scalars.items[bound->number].element = element;
            bound->form.element = element;
        }
        bound = make_cast(tree, bound, element);
        loop->operands[i] = moves ? make_binary_with(tree, NODE_ADD, bound, INT64_C(3) << 32) : bound;
    }
    loop->form.element = counter_element(loop);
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
    else if (chance(dice, 10) || shows(generator, TRAIT_TYPED_LOOPS, 35))
        loop = make_node(tree, NODE_FOR, loop->form, stop, start, make_constant(tree, I32, -*step));
    else if (chance(dice, 10))
        loop->operands[2] = random_scalar(generator, *step, 2 * *step, *step);
    if (shows(generator, TRAIT_SIGNED_STEPS, 70))
        loop = range_of_either_sign(generator, *step, most - 1);
    if (loop->operation == NODE_FOR && shows(generator, TRAIT_TYPED_LOOPS, 80))
        retype_range(generator, loop);
    loop->axis = chance(dice, 25) ? between(dice, 1, 4) : 0;
    return loop;
}

static Node *range_from_zero(Generator *generator, int *step)
{
    Tree *tree = generator->tree;
    *step = ONE_OF(&generator->dice, 1, 1, 16, 32);
    Node *stop = random_scalar(generator, chance(&generator->dice, 20) ? -1 : 1, 9 * *step, *step);
    if (shows(generator, TRAIT_NEIGHBOURS, 25))
        stop = make_binary_with(tree, NODE_MULTIPLY, make_leaf(tree, NODE_PROGRAM_ID, scalar_form(I32), 0), *step);
    return make_node(tree, NODE_FOR, scalar_form(I32), make_constant(tree, I32, 0), stop,
                     make_constant(tree, I32, *step));
}

/* Returns what `value` was in the last trip, when the stage that brought it may have been filled again. */
static Node *from_last_trip(Generator *generator, Node *value)
{
    Node *kept = define(generator, generator->loop->before, make_leaf(generator->tree, NODE_CONSTANT, value->form, 0));
    Node *last = define(generator, generator->body, kept);
    append(generator, make_update(generator, kept, value));
    return last;
}

/* A carried block that no load feeds. */
static Node *trips_so_far(Generator *generator, Form form)
{
    Tree *tree = generator->tree;
    Node *start = make_cast(tree, make_binary_with(tree, NODE_AND, make_iota(tree, form), 1), form.element);
    Node *count = define(generator, generator->loop->before, start);
    append(generator, make_update(generator, count, make_binary_with(tree, NODE_ADD, count, 1)));
    return count;
}

static void accumulate_loads(Generator *generator, Node *total)
{
    Dice *dice = &generator->dice;
    for (int count = between(dice, 1, 2); count > 0; count--) {
        Node *term = perhaps_named(generator, random_load(generator, total->form, true), 60);
        if (chance(dice, 25))
            term = from_last_trip(generator, term);
        if (chance(dice, 20))
            term = make_binary(generator->tree, NODE_MULTIPLY, term, trips_so_far(generator, total->form));
        append(generator, make_update(generator, total, make_binary(generator->tree, NODE_ADD, total, term)));
    }
}

static void accumulate_product(Generator *generator, Node *total)
{
    Dice *dice = &generator->dice;
    Node *next = NULL;
    if (shows(generator, TRAIT_REPLACING_DOTS, 70)) {
        next = random_dot(generator, total->form, NULL, 1);
    } else if (chance(dice, 12) || shows(generator, TRAIT_SMALL_OPERANDS, 40)) {
        next = make_binary(generator->tree, NODE_ADD, total, scaled_dot(generator, total->form));
    } else {
        Node *start = chance(dice, 15) ? random_arithmetic(generator, total, 0) : total;
        next = random_dot(generator, total->form, start, 1);
    }
    if (shows(generator, TRAIT_SMALL_OPERANDS, 30)) {
        Node *shift = from_last_trip(generator, random_scales(generator, total->form));
        next = make_binary(generator->tree, NODE_ADD, next, shift);
    }
    append(generator, make_update(generator, total, next));
    if (chance(dice, 8)) {
        const Form small = random_shape(generator, I32, between(dice, 0, 7));
        add_atomic(generator, chance(dice, 30) ? total : random_value(generator, small, 0), false);
    }
}

/* What follows the loop may read through the pointers that it moved, and move them on. */
static void expose_pointers(Generator *generator, const Loop *loop)
{
    for (int i = 0; i < loop->advances.count; i++) {
        if (loop->advances.items[i]->operation != NODE_UPDATE)
            continue;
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

/* `total += sum(x)`, or a minimum or maximum. x may be an outer product, and the total may first be scaled. */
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
    Node *kept = total;
    if (element_is_float(total->form.element) && chance(dice, 40))
        kept = make_binary(tree, NODE_MULTIPLY, total,
                           make_leaf(tree, NODE_CONSTANT, scalar_form(total->form.element), ONE_OF(dice, 1, -2, 4)));
    append(generator, make_update(generator, total, make_binary(tree, operation, kept, part)));
}

/* Adds lines of the total's shape, from blocks in scope: those made before the loop, or in it, or the total itself. */
static void accumulate_lookups(Generator *generator, Node *total)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    for (int count = between(dice, 1, 3); count > 0; count--) {
        Node *source = random_variable(generator);
        for (int attempt = 0; attempt < 8 && (!source || source == total || !broadcasts_to(total->form, source->form));
             attempt++)
            source = random_variable(generator);
        Form line = with_element(total->form, I32);
        const int axis = between(dice, 0, line.rank - 1);
        line.bits[axis] = chance(dice, 80) ? 0 : line.bits[axis];
        Node *indices =
            chance(dice, 50) ? make_broadcast(tree, generator->loop->counter, line) : random_value(generator, line, 0);
        indices = make_binary_with(tree, NODE_AND, indices, (1 << total->form.bits[axis]) - 1);
        source = source && chance(dice, 90) ? adapt(generator, source, total->form) : total;
        Node *found = make_node(tree, NODE_GATHER, with_element(line, total->form.element), source, indices, NULL);
        found->axis = axis;
        append(generator, make_update(generator, total, make_binary(tree, NODE_ADD, total, found)));
    }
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
    const bool is_plain =
        multiplies && (shows(generator, TRAIT_PLAIN_SUMS, 90) || shows(generator, TRAIT_NEIGHBOURS, 80));
    Node *statement = (is_plain ? range_from_zero : random_range)(generator, &loop.step);
    if (change == accumulate_loads)
        statement->axis = between(dice, 2, 4);
    statement->number = tree->num_variables++;
    if (statement->number < MAX_VARIABLES)
        generator->is_counter[statement->number] = true;
    Node *counter = make_leaf(tree, NODE_VARIABLE, statement->form, statement->number);
    loop.counter = make_cast(tree, counter, I32);
    const Scope outer = enter(generator, &statement->bodies[0]);
    PUSH(tree->arena, generator->visible, counter);
    generator->loop = &loop;
    if (!is_plain && chance(dice, multiplies ? 15 : 50))
        add_statement(generator);
    if (!is_plain && generator->nesting < MAX_NESTING && chance(dice, multiplies ? 18 : 12))
        add_loop(generator, variable, change);
    else
        change(generator, variable);
    if (multiplies && chance(dice, 10))
        accumulate_product(generator, variable);
    if (!is_plain && chance(dice, multiplies ? 20 : 40))
        add_statement(generator);
    for (int i = 0; i < loop.advances.count; i++)
        append(generator, loop.advances.items[i]);
    generator->loop = outer_loop;
    leave(generator, outer);
    append(generator, statement);
    for (int i = 0; i < loop.after.count; i++)
        append(generator, loop.after.items[i]);
    expose_pointers(generator, &loop);
}

void add_plain_loop(Generator *generator)
{
    add_loop(generator, carried_variable(generator), update);
}

void add_staged_loop(Generator *generator)
{
    Dice *dice = &generator->dice;
    const Element element = (Element)ONE_OF(dice, FP32, FP32, FP16, I32, I8, FP64);
    const Form form = random_shape(generator, element, between(dice, 7, 11));
    Node *total = define(generator, generator->body, make_leaf(generator->tree, NODE_CONSTANT, form, 0));
    add_loop(generator, total, accumulate_loads);
}

void add_lookup_loop(Generator *generator)
{
    Dice *dice = &generator->dice;
    /* Two of the largest tables are too many to stay in shared memory. */
    const int bits = chance(dice, 15) ? 13 : between(dice, 4, 11);
    const Form form = random_shape(generator, (Element)ONE_OF(dice, FP32, I32, I32, FP16, I64), bits);
    for (int count = between(dice, 1, 2); count > 0; count--)
        define(generator, generator->body, random_load(generator, form, true));
    Node *total = define(generator, generator->body, make_leaf(generator->tree, NODE_CONSTANT, form, 1));
    add_loop(generator, total, accumulate_lookups);
    if (chance(dice, 30))
        add_loop(generator, total, accumulate_lookups);
}

void add_dot_loop(Generator *generator)
{
    const Form form = random_product_form(generator);
    Node *start = chance(&generator->dice, 80) ? make_leaf(generator->tree, NODE_CONSTANT, form, 0)
                                               : random_value(generator, form, 0);
    /* A total that starts with 17 bits stands for one that many trips have added to. */
    if (form.element == FP32 && shows(generator, TRAIT_LONG_SUMS, 100))
        start = make_leaf(generator->tree, NODE_CONSTANT, form, 2 * INT64_C(100001));
    Node *total = define(generator, generator->body, start);
    add_loop(generator, total, accumulate_product);
    if (chance(&generator->dice, 25) && !shows(generator, TRAIT_PLAIN_SUMS, 90) &&
        !shows(generator, TRAIT_NEIGHBOURS, 60))
        add_loop(generator, total, accumulate_product);
    if (shows(generator, TRAIT_NEIGHBOURS, 70))
        store(generator, adapt(generator, total, with_element(form, FP16)));
    else if (generator->nesting || chance(&generator->dice, 30))
        store(generator, adapt(generator, total, with_element(form, chance(&generator->dice, 50) ? FP16 : FP32)));
}

void add_attention_loop(Generator *generator)
{
    Dice *dice = &generator->dice;
    Form form = {.element = FP32, .rank = 2};
    form.bits[0] = ONE_OF(dice, 4, 6, 6, 6, 7);
    form.bits[1] = ONE_OF(dice, 4, 5, 6, 6);
    Node *total = define(generator, generator->body, make_leaf(generator->tree, NODE_CONSTANT, form, 0));
    add_loop(generator, total, accumulate_attention);
    store(generator, total);
}

void add_total_loop(Generator *generator)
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
