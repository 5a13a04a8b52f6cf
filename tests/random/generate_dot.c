/* generate_dot.c: matrix products, with operands as real kernels make them and as none does. */
#include "base/bits.h"
#include "generator.h"

enum { MAX_OPERAND_BITS = 13 };

Form random_product_form(Generator *generator)
{
    Dice *dice = &generator->dice;
    Form form = {.element = (Element)ONE_OF(dice, FP32, FP32, FP32, FP32, FP32, FP32, FP32, I32), .rank = 2};
    form.bits[0] = ONE_OF(dice, 2, 4, 4, 5, 6, 6, 6, 6, 7, 7, 8);
    form.bits[1] = ONE_OF(dice, 2, 3, 3, 4, 4, 5, 5, 6, 6, 7, 8);
    for (int axis = 0; axis < 2 && shows(generator, TRAIT_NEIGHBOURS, 85); axis++)
        form.bits[axis] = ONE_OF(dice, 6, 7, 7, 7, 7);
    form.bits[1] = minimum(form.bits[1], MAX_OPERAND_BITS + 1 - form.bits[0]);
    if (form_bits(form) < 11 && chance(dice, 15))
        form = with_axis(form, 0, between(dice, 0, 2));
    return form;
}

static Node *transpose(Generator *generator, Node *value)
{
    Form form = value->form;
    form.bits[form.rank - 2] = value->form.bits[form.rank - 1];
    form.bits[form.rank - 1] = value->form.bits[form.rank - 2];
    Node *node = make_node(generator->tree, NODE_PERMUTE, form, value, NULL, NULL);
    node->number = form.rank == 2 ? 1 : (MAX_AXES + 2) * MAX_AXES;
    return node;
}

static Node *random_tile(Generator *generator, Form form)
{
    if (generator->loop && shows(generator, TRAIT_WRITTEN_TILES, 50))
        return written_tile(generator, form);
    if (chance(&generator->dice, 75))
        return perhaps_named(generator, random_load(generator, form, true), 50);
    const Form turned = transpose(generator, make_leaf(generator->tree, NODE_CONSTANT, form, 0))->form;
    return transpose(generator, perhaps_named(generator, random_load(generator, turned, true), 50));
}

Node *random_scales(Generator *generator, Form form)
{
    Form scales = {.element = form.element};
    if (chance(&generator->dice, 70)) {
        const int axis = form.rank - between(&generator->dice, 1, 2);
        scales.rank = form.rank;
        scales.bits[axis] = form.bits[axis];
    }
    return perhaps_named(generator, random_load(generator, scales, true), 50);
}

static Node *scaled_tile(Generator *generator, Form form)
{
    Tree *tree = generator->tree;
    Node *tile = make_cast(tree, random_tile(generator, form), FP32);
    return make_cast(tree, make_binary(tree, NODE_MULTIPLY, tile, random_scales(generator, tile->form)), form.element);
}

/* Each element takes its own bits of a loaded word. */
static Node *unpacked_tile(Generator *generator, Form form)
{
    Tree *tree = generator->tree;
    Node *words = random_tile(generator, with_element(form, (Element)ONE_OF(&generator->dice, I32, I32, U8)));
    const int axis = form.rank - between(&generator->dice, 1, 2);
    Form line = {.rank = form.rank};
    line.bits[axis] = form.bits[axis];
    Node *index = make_reshape(tree, make_iota(tree, line_form(I32, form.bits[axis])), line);
    Node *shift = make_binary_with(tree, NODE_MULTIPLY, make_binary_with(tree, NODE_REMAINDER, index, 4), 2);
    Node *shifted = make_binary(tree, NODE_SHIFT_RIGHT, make_cast(tree, words, I32), shift);
    return make_cast(tree, make_binary_with(tree, NODE_AND, shifted, 3), form.element);
}

static Node *random_operand(Generator *generator, Form form, int depth, bool is_left)
{
    Dice *dice = &generator->dice;
    Node *variable = random_variable(generator);
    if (variable && form_bits(variable->form) == form_bits(form) && chance(dice, 40))
        return adapt(generator, variable, form);
    if (!is_fp8_element(form.element) && shows(generator, TRAIT_PACKED_TILES, 40))
        return unpacked_tile(generator, form);
    if (element_is_float(form.element) && shows(generator, TRAIT_SMALL_OPERANDS, is_left ? 50 : 10))
        return scaled_tile(generator, form);
    if (depth > 0 && chance(dice, is_left ? 25 : 5)) {
        Node *product = random_dot(generator, with_element(form, FP32), NULL, 0);
        if (chance(dice, 40))
            product = random_arithmetic(generator, product, 0);
        return adapt(generator, perhaps_named(generator, product, 50), form);
    }
    if (chance(dice, 6))
        return adapt(generator, random_tile(generator, with_element(form, (Element)ONE_OF(dice, I8, FP16, FP32))),
                     form);
    if (chance(dice, 6))
        return random_arithmetic(generator, random_tile(generator, form), 0);
    return chance(dice, 88) ? random_tile(generator, form) : random_value(generator, form, depth);
}

Node *random_dot(Generator *generator, Form form, Node *accumulator, int depth)
{
    Dice *dice = &generator->dice;
    Element element = form.element == I32 ? I8 : form.element;
    if (form.element == FP32)
        element = (Element)ONE_OF(dice, FP16, FP16, FP16, FP16, BF16, BF16, FP32, FP32, FP8E4, FP8E5);
    const bool is_long_sum = form.element == FP32 && accumulator && shows(generator, TRAIT_LONG_SUMS, 90);
    if (is_long_sum)
        element = (Element)between(dice, FP8E4, FP8E5);
    Form left = with_element(form, element), right = left;
    if (is_fp8_element(element))
        right.element = (Element)between(dice, FP8E4, FP8E5);
    const int room = MAX_OPERAND_BITS - form_bits(form) + minimum(form.bits[form.rank - 2], form.bits[form.rank - 1]);
    const int wanted = shows(generator, TRAIT_NEIGHBOURS, 80) ? 6
                       : is_long_sum                          ? between(dice, 5, 7)
                                                              : ONE_OF(dice, 0, 2, 3, 4, 4, 4, 5, 5, 5, 5, 6, 6, 7);
    left.bits[form.rank - 1] = right.bits[form.rank - 2] = maximum(minimum(wanted, room), 0);
    /* A dot like the last can go on with its pointers. */
    const Form *last = generator->factors;
    if (last[0].rank == form.rank && (last[0].element == I8) == (form.element == I32) &&
        same_shape(without_axis(last[0], form.rank - 1), without_axis(form, form.rank - 1)) &&
        same_shape(without_axis(last[1], form.rank - 2), without_axis(form, form.rank - 2)) &&
        (last[0].element == FP64) == (form.element == FP64) && chance(dice, 70)) {
        left = last[0];
        right = last[1];
    }
    Node *node = make_node(generator->tree, NODE_DOT, form, NULL, NULL, accumulator);
    node->operands[0] = random_operand(generator, left, depth, true);
    node->operands[1] = random_operand(generator, right, depth, false);
    generator->factors[0] = left;
    generator->factors[1] = right;
    node->number = ONE_OF(dice, DOT_IEEE, DOT_IEEE, DOT_TF32, DOT_TF32, DOT_TF32, DOT_TF32, DOT_TF32X3);
    node->flag = chance(dice, is_long_sum ? 50 : 30);
    if (is_fp8_element(left.element) && chance(dice, is_long_sum && !node->flag ? 100 : 15)) {
        const int products = 1 << left.bits[form.rank - 1];
        node->axis = 1 + ONE_OF(dice, 0, minimum(32, products), products);
    }
    return node;
}

Node *scaled_dot(Generator *generator, Form form)
{
    Dice *dice = &generator->dice;
    Node *product = random_dot(generator, form, NULL, 0);
    for (int count = between(dice, 1, 2); count > 0; count--)
        product = make_binary(generator->tree, NODE_MULTIPLY, product, random_scales(generator, form));
    return product;
}

void add_lone_dot(Generator *generator)
{
    const Form form = random_product_form(generator);
    Node *accumulator = chance(&generator->dice, 30) ? random_load(generator, form, true) : NULL;
    define(generator, generator->body, random_dot(generator, form, accumulator, 1));
}

static Node *plain_dot(Generator *generator, Form form, Node *left, Node *accumulator)
{
    Form right = with_element(form, left->form.element);
    right.bits[0] = left->form.bits[1];
    return make_node(generator->tree, NODE_DOT, form, left, random_tile(generator, right), accumulator);
}

/* Small enough to be exact in fp16, and in the sums of the next dot. */
static Node *clamped_to_half(Tree *tree, Node *value)
{
    return make_cast(tree, make_binary_with(tree, NODE_MINIMUM, make_binary_with(tree, NODE_MAXIMUM, value, -8), 8),
                     FP16);
}

/* They are made before the loop, and often by a dot, so that they start out in registers. */
static Node *make_queries(Generator *generator, Form form)
{
    Loop *loop = generator->loop;
    const NodeList visible = generator->visible;
    NodeList *body = generator->body;
    generator->loop = NULL;
    generator->body = loop->before;
    generator->visible = (NodeList){0};
    Node *queries = random_tile(generator, with_element(form, FP16));
    if (chance(&generator->dice, 60))
        queries = clamped_to_half(generator->tree, plain_dot(generator, form, queries, NULL));
    queries = define(generator, generator->body, queries);
    generator->visible = visible;
    generator->body = body;
    generator->loop = loop;
    return queries;
}

void accumulate_attention(Generator *generator, Node *total)
{
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    Form form = total->form;
    Node *queries = make_queries(generator, form);
    form.bits[1] = chance(dice, 60) ? form.bits[1] : between(dice, 4, 7);
    Node *scale = chance(dice, 70) ? make_cast(tree, random_scalar(generator, -2, 2, 1), FP32)
                                   : make_leaf(tree, NODE_CONSTANT, scalar_form(FP32), between(dice, -2, 3));
    Node *scores = make_binary(tree, NODE_MULTIPLY, plain_dot(generator, form, queries, NULL), scale);
    scores = define(generator, generator->body, scores);
    Node *peak = make_node(tree, NODE_REDUCE, without_axis(form, 1), scores, NULL, NULL);
    peak->number = ONE_OF(dice, COMBINE_MAXIMUM, COMBINE_MAXIMUM, COMBINE_MINIMUM);
    peak->axis = 1;
    peak = make_reshape(tree, peak, with_axis(peak->form, 1, 0));
    Node *weights = clamped_to_half(tree, make_binary(tree, NODE_SUBTRACT, scores, peak));
    append(generator, make_update(generator, total, plain_dot(generator, total->form, weights, total)));
}
