/* generate_corner.c: indices and values at the edges of what the language defines. */
#include "base/bits.h"
#include "generator.h"

Node *random_bound(Generator *generator, int least, int most, int unit)
{
    Dice *dice = &generator->dice;
    Node *bound = random_scalar(generator, least, most, unit);
    int *values = generator->tree->scalars.items[bound->number].values;
    for (int launch = 0; launch < NUM_LAUNCHES; launch++) {
        if (!shows(generator, TRAIT_EXTREMES, 40))
            continue;
        const int inside = launch == LAUNCH_EVEN ? ONE_OF(dice, 0, 0, 16, 256) : ONE_OF(dice, 0, 0, 0, 1, 16, 100);
        const int largest = launch == LAUNCH_EVEN ? INT32_MAX / 16 * 16 : INT32_MAX;
        values[launch] = chance(dice, 50) ? largest - inside : INT32_MIN + inside;
    }
    return bound;
}

static Node *random_period(Generator *generator, int extent)
{
    if (chance(&generator->dice, 50))
        return make_constant(generator->tree, I32, extent << between(&generator->dice, 0, 1));
    return random_scalar(generator, extent, 3 * extent, chance(&generator->dice, 50) ? extent : 1);
}

Node *wrapped_index(Generator *generator, Node *index, int extent)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    for (int depth = ONE_OF(dice, 1, 2, 2, 2, 3); depth > 0; depth--) {
        Node *remainder = make_binary(tree, NODE_REMAINDER, index, random_period(generator, extent));
        if (chance(dice, 65)) {
            index = perhaps_named(generator, remainder, 30);
            continue;
        }
        Node *tested = chance(dice, 70) ? remainder : index;
        Node *is_inside = make_binary(tree, NODE_LESS, tested, random_period(generator, extent));
        Node *chosen = chance(dice, 70) ? index : remainder;
        index = make_node(tree, NODE_WHERE, index->form, is_inside, chosen, make_constant(tree, I32, 0));
        index = define(generator, generator->body, index);
    }
    return index;
}

/* Nearly at either end of int32: a scalar, or a block that climbs there along an axis. */
static Node *far_distance(Generator *generator, Form form)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    Form line = {.rank = form.rank};
    /* Along the longer axis, a thread is likelier to hold elements that lie far apart. */
    const int longer = form.bits[form.rank - 1] > form.bits[0] ? form.rank - 1 : 0;
    const int axis = chance(dice, 70) ? longer : between(dice, 0, form.rank - 1);
    line.bits[axis] = chance(dice, 85) ? form.bits[axis] : 0;
    const int farthest = INT32_MAX - (1 << 19), unit = farthest / maximum(form_size(line) - 1, 1) / 16 * 16;
    int steps[NUM_LAUNCHES];
    for (int launch = 0; launch < NUM_LAUNCHES; launch++)
        steps[launch] = ONE_OF(dice, 1, 1, 1, -1, -1, 0) * unit;
    Node *step = new_scalar(generator, steps);
    return line.bits[axis] ? make_binary(tree, NODE_MULTIPLY, make_iota(tree, line), step) : step;
}

Node *gathered_index(Generator *generator, Node *index)
{
    Tree *tree = generator->tree;
    Node *width = random_scalar(generator, 3, 40, 8);
    Node *stride = make_binary(tree, NODE_ADD, width, random_scalar(generator, 0, 9, 8));
    Node *row = make_binary(tree, NODE_DIVIDE, index, width), *column = make_binary(tree, NODE_REMAINDER, index, width);
    return make_binary(tree, NODE_ADD, make_binary(tree, NODE_MULTIPLY, row, stride), column);
}

Node *far_pointer(Generator *generator, Form form, Node *base, Node *first, Node *second)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    Node *far = far_distance(generator, form);
    Node *back = make_binary_with(tree, NODE_MULTIPLY, make_cast(tree, far, I64), -2);
    Node *offsets[] = {first, second};
    const bool goes_back_first = chance(dice, 35);
    Node *pointer = goes_back_first ? make_binary(tree, NODE_ADD, base, back) : base;
    for (int i = 0; i < COUNT_OF(offsets); i++) {
        Node *offset = offsets[i] ? make_binary(tree, NODE_ADD, make_cast(tree, offsets[i], I32), far) : far;
        pointer = make_binary(tree, NODE_ADD, pointer, perhaps_named(generator, offset, 30));
    }
    pointer = perhaps_named(generator, pointer, 60);
    return goes_back_first ? pointer : make_binary(tree, NODE_ADD, pointer, back);
}

/* A small number, by one of the ways that oblige the hash to wrap. */
static Node *some_bits(Generator *generator, Node *hash)
{
    Tree *tree = generator->tree;
    const int width = element_bits(hash->form.element);
    switch (between(&generator->dice, 0, 3)) {
    case 0:
        return make_binary_with(tree, NODE_AND, hash, ONE_OF(&generator->dice, 15, 1023, 0x3f0));
    case 1:
        return make_binary_with(tree, NODE_SHIFT_RIGHT, hash, width - 8);
    case 2:
        return make_cast(tree, make_cast(tree, hash, (Element)ONE_OF(&generator->dice, I8, U8)), I32);
    default:
        hash = make_binary(tree, NODE_XOR, hash, make_binary_with(tree, NODE_SHIFT_RIGHT, hash, width / 2));
        return make_binary_with(tree, NODE_REMAINDER, hash, 97);
    }
}

void add_hash(Generator *generator)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const Element element = (Element)ONE_OF(dice, I32, I32, I32, I64);
    const Form form = random_shape(generator, element, between(dice, 3, 9));
    Node *key = make_iota(tree, form);
    const bool is_constant = chance(dice, 40);
    if (!is_constant)
        key = make_binary(tree, NODE_ADD, key,
                          chance(dice, 50) ? generator->program : random_scalar(generator, 0, 999, 16));
    Node *hash = make_binary_with(tree, NODE_MULTIPLY, make_cast(tree, key, element), (int64_t)(random_bits(dice) | 1));
    if (chance(dice, 30))
        hash = make_binary_with(tree, NODE_ADD, hash, (int64_t)random_bits(dice));
    hash = perhaps_named(generator, hash, 70);

    Node *mask = NULL;
    if (chance(dice, 50))
        mask = make_binary_with(tree, NODE_GREATER_EQUAL, is_constant ? hash : some_bits(generator, hash), 0);
    Node *index = mask && chance(dice, 50) ? key : some_bits(generator, hash);
    Node *pointer = make_binary(tree, NODE_ADD, new_array(generator, I32, 0), index);
    define(generator, generator->body, make_node(tree, NODE_LOAD, with_element(form, I32), pointer, mask, NULL));
    const Operation use = (Operation)ONE_OF(dice, NODE_LESS, NODE_DIVIDE, NODE_MAXIMUM);
    define(generator, generator->body, make_binary_with(tree, use, hash, use == NODE_DIVIDE ? 3 : 0));
}

void add_zero_division(Generator *generator)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const Element element = (Element)ONE_OF(dice, I32, I32, U32, I64, U64, I16, U8);
    const Form form = random_shape(generator, element, between(dice, 0, 9));
    Node *dividend = random_value(generator, form, 0);
    Node *divisor = random_value(generator, chance(dice, 30) ? scalar_form(element) : form, 0);
    divisor = define(generator, generator->body, make_binary_with(tree, NODE_AND, divisor, 3));
    Node *quotient = make_binary(tree, (Operation)between(dice, NODE_DIVIDE, NODE_REMAINDER), dividend, divisor);
    quotient->flag = true;
    define(generator, generator->body, quotient);
}

void add_search_beside_nans(Generator *generator)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const Element element = (Element)ONE_OF(dice, FP32, FP32, FP16, BF16, FP64);
    const Form form = random_shape(generator, element, between(dice, 2, 11));
    const int axis = between(dice, 0, form.rank - 1);
    Node *values = random_value(generator, form, 0);
    /* One place in each line keeps its number. */
    Form line = {.rank = form.rank};
    line.bits[axis] = form.bits[axis];
    Node *may_go = make_binary_with(tree, NODE_NOT_EQUAL, make_iota(tree, line), between(dice, 0, form_size(line) - 1));
    Node *is_nan = make_binary(tree, NODE_AND, random_load(generator, with_element(form, I1), false), may_go);
    Node *search = make_node(tree, NODE_REDUCE, without_axis(form, axis), values, is_nan, NULL);
    search->axis = axis;
    search->number = ONE_OF(dice, COMBINE_ARGMIN, COMBINE_ARGMAX, COMBINE_ARGMAX, COMBINE_MINIMUM, COMBINE_MAXIMUM);
    if (search->number == COMBINE_ARGMIN || search->number == COMBINE_ARGMAX)
        search->form.element = I32;
    define(generator, generator->body, search);
}

/* A product of two matrices without tl.dot, in any semiring. */
void add_large_reduction(Generator *generator)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    Form whole = {.element = (Element)ONE_OF(dice, FP32, FP32, I32), .rank = 3};
    whole.bits[0] = between(dice, 5, 6);
    whole.bits[1] = between(dice, 4, 5);
    whole.bits[2] = ONE_OF(dice, 14, 15, 16, 16) - whole.bits[0] - whole.bits[1];
    Node *sides[2];
    for (int i = 0; i < COUNT_OF(sides); i++) {
        const int missing = i ? 0 : 2;
        const Form matrix = without_axis(whole, missing);
        sides[i] = make_reshape(tree, random_load(generator, matrix, true), with_axis(matrix, missing, 0));
    }
    Node *terms = make_binary(tree, chance(dice, 50) ? NODE_ADD : NODE_MULTIPLY, sides[0], sides[1]);
    Node *total = make_node(tree, NODE_REDUCE, without_axis(whole, 1), terms, NULL, NULL);
    total->axis = 1;
    total->number = ONE_OF(dice, COMBINE_SUM, COMBINE_MINIMUM, COMBINE_MAXIMUM);
    define(generator, generator->body, total);
}

void add_scan_down_rows(Generator *generator)
{
    Dice *dice = &generator->dice;
    Form form = {.element = (Element)ONE_OF(dice, FP32, FP32, I32, I32, I16, I64, FP64), .rank = 2};
    form.bits[0] = between(dice, 3, 6);
    form.bits[1] = between(dice, 10, 12) - form.bits[0];
    Node *rows = random_load(generator, form, true);
    if (chance(dice, 30))
        rows = random_arithmetic(generator, rows, 0);
    define(generator, generator->body, random_scan(generator, rows, 0));
}
