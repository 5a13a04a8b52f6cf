/* generate_place.c: parameters, indices, masks and addresses. */
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "generator.h"

enum { PADDING = 16 };

typedef struct Addresser {
    Generator *generator;
    Form form;
    bool is_private; /* no two elements may meet */
    bool is_tile;    /* it is a dot's operand */
    Node **array;    /* the one to use, or where to put a new one; may be NULL */
    int wildness;
    Node *counter; /* of the loop, if the address follows it */
    Node *indices[MAX_AXES], *strides[MAX_AXES];
    Node *mask;
} Addresser;

Node *new_scalar(Generator *generator, const int values[NUM_LAUNCHES])
{
    Tree *tree = generator->tree;
    ScalarParameter scalar = {I32, {0}};
    memcpy(scalar.values, values, sizeof scalar.values);
    PUSH(tree->arena, tree->scalars, scalar);
    return make_leaf(tree, NODE_ARGUMENT, scalar_form(I32), tree->scalars.count - 1);
}

Node *random_scalar(Generator *generator, int least, int most, int unit)
{
    int values[NUM_LAUNCHES];
    for (int launch = 0; launch < NUM_LAUNCHES; launch++) {
        values[launch] = between(&generator->dice, least, most);
        const bool is_even = launch == LAUNCH_EVEN || launch == LAUNCH_ONE_ODD ||
                             (launch != LAUNCH_ANYTHING && chance(&generator->dice, 60));
        if (is_even)
            values[launch] = values[launch] / unit * unit + (values[launch] / unit * unit < least ? unit : 0);
    }
    return new_scalar(generator, values);
}

Node *new_array(Generator *generator, Element element, int region)
{
    Tree *tree = generator->tree;
    ArrayParameter array = {element, chance(&generator->dice, 35), .misalignment = {0}};
    array.misalignment[LAUNCH_ANYTHING] = ONE_OF(&generator->dice, 0, 0, 1, 2, 3, 4, 7);
    array.misalignment[LAUNCH_ONE_ODD] = tree->arrays.count == generator->odd_array;
    if (tree->arrays.count < MAX_ARRAYS)
        generator->regions[tree->arrays.count] = region;
    PUSH(tree->arena, tree->arrays, array);
    return make_leaf(tree, NODE_ARRAY, (Form){.element = element, .is_pointer = true}, tree->arrays.count - 1);
}

/* An array whose programs have room for `region` elements, or a read-only one for 0. NULL if there is none. */
static Node *old_array(Generator *generator, Element element, int region)
{
    const int count = minimum(generator->tree->arrays.count, MAX_ARRAYS), first = between(&generator->dice, 0, count);
    for (int i = 0; i < count; i++) {
        const int array = (first + i) % count, own = generator->regions[array];
        if (generator->tree->arrays.items[array].element == element && own >= region && !own == !region)
            return perhaps_twin(generator, make_leaf(generator->tree, NODE_ARRAY,
                                                     (Form){.element = element, .is_pointer = true}, array));
    }
    return NULL;
}

static Node *combined(Tree *tree, Operation operation, Node *left, Node *right)
{
    if (!left || !right)
        return left ? left : right;
    if (!left->form.is_pointer && left->form.element != right->form.element) {
        const Element element = left->form.element == I64 || right->form.element == I64 ? I64 : I32;
        return make_binary(tree, operation, make_cast(tree, left, element), make_cast(tree, right, element));
    }
    return make_binary(tree, operation, left, right);
}

static Node *on_axis(const Addresser *addresser, Node *line, int axis)
{
    Form shape = {.rank = addresser->form.rank};
    shape.bits[axis] = addresser->form.bits[axis];
    return make_reshape(addresser->generator->tree, line, shape);
}

/* A change that keeps distinct indices distinct, and within a few of their old range. */
static Node *shuffled(Addresser *addresser, Node *index, int extent)
{
    Tree *tree = addresser->generator->tree;
    Dice *dice = &addresser->generator->dice;
    switch (between(dice, 0, 5)) {
    case 0:
        return make_binary(tree, NODE_SUBTRACT, make_constant(tree, I32, extent - 1), index);
    case 1:
        return make_binary_with(tree, NODE_XOR, index, between(dice, 0, extent - 1));
    case 2:
        index = make_binary_with(tree, NODE_ADD, index, ONE_OF(dice, 1, 2, 4, 8, 16));
        return make_binary_with(tree, NODE_REMAINDER, index, extent);
    case 3:
        index = make_binary(tree, NODE_ADD, index, random_scalar(addresser->generator, -8, 24, 8));
        return make_binary_with(tree, NODE_AND, index, extent - 1);
    case 4: {
        const int width = 1 << between(dice, 0, trailing_zeros((uint64_t)extent));
        Node *low = make_binary_with(tree, NODE_REMAINDER, index, width);
        return make_binary(tree, NODE_ADD, make_binary_with(tree, NODE_MULTIPLY, low, extent / width),
                           make_binary_with(tree, NODE_DIVIDE, index, width));
    }
    default:
        return make_binary_with(tree, NODE_ADD, index, ONE_OF(dice, -4, -1, 1, 2, 8));
    }
}

/* Any change. */
static Node *twisted(Addresser *addresser, Node *index, int extent)
{
    Generator *generator = addresser->generator;
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const int small = ONE_OF(dice, 2, 2, 3, 4, 4, 5, 8, 8, 12, 16, 32, 64);
    switch (between(dice, 0, 11)) {
    case 0:
    case 1:
        return make_binary_with(tree, (Operation)between(dice, NODE_DIVIDE, NODE_REMAINDER), index, small);
    case 2: {
        Node *divisor = random_scalar(generator, 1, 2 * extent, 16);
        return make_binary(tree, (Operation)between(dice, NODE_DIVIDE, NODE_REMAINDER), index, divisor);
    }
    case 3:
        return make_binary_with(tree, NODE_MULTIPLY, index, ONE_OF(dice, -2, -1, 0, 2, 3, 4));
    case 4:
        return make_binary_with(tree, NODE_SUBTRACT, index, chance(dice, 50) ? small : extent / 2);
    case 5:
        return make_binary(tree, NODE_ADD, index, random_scalar(generator, -48, 48, 16));
    case 6: {
        const Operation operation = (Operation)between(dice, NODE_AND, NODE_XOR);
        return make_binary_with(tree, operation, index, ONE_OF(dice, small - 1, small, -small));
    }
    case 7:
        return make_binary_with(tree, (Operation)between(dice, NODE_SHIFT_LEFT, NODE_SHIFT_RIGHT), index,
                                small % 3 + 1);
    case 8: {
        Node *limit = random_scalar(generator, 0, extent, 16);
        return make_binary(tree, (Operation)between(dice, NODE_MINIMUM, NODE_MAXIMUM), index, limit);
    }
    case 9: {
        Node *narrow = make_cast(tree, index, (Element)ONE_OF(dice, I8, U8, I16, U8, I8, U32));
        narrow = make_binary_with(tree, NODE_ADD, narrow, ONE_OF(dice, 0, 8, 100, 120, 128, -4));
        return make_cast(tree, narrow, I32);
    }
    case 10: {
        Node *is_low = make_binary_with(tree, NODE_LESS, index, small);
        return make_node(tree, NODE_WHERE, index->form, is_low, index, make_binary_with(tree, NODE_ADD, index, small));
    }
    default: {
        Node *data = random_value(generator, chance(dice, 50) ? index->form : scalar_form(I32), 0);
        data = make_binary_with(tree, NODE_AND, data, ONE_OF(dice, 7, 31, 48));
        return chance(dice, 70) ? make_binary(tree, NODE_ADD, index, data) : make_broadcast(tree, data, index->form);
    }
    }
}

/* The index runs over about this many blocks, and the edge falls in one of them. */
static Node *edge_test(Addresser *addresser, Node *index, int extent, int blocks)
{
    Generator *generator = addresser->generator;
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    if (chance(dice, addresser->wildness)) {
        Node *left = chance(dice, 50) ? twisted(addresser, index, extent) : index;
        const Operation comparison = (Operation)between(dice, NODE_LESS, NODE_NOT_EQUAL);
        Node *right = chance(dice, 50) ? random_bound(generator, -2, extent, 8)
                                       : make_constant(tree, I32, ONE_OF(dice, 0, 3, 4, 8, extent / 2, extent - 1));
        return make_binary(tree, comparison, left, right);
    }
    Node *limit = random_bound(generator, extent * blocks / 3, extent * blocks + 4, minimum(extent, 16));
    Node *test = chance(dice, 80) ? make_binary(tree, NODE_LESS, index, limit)
                                  : make_binary(tree, NODE_GREATER_EQUAL, limit, index);
    if (chance(dice, 15))
        test =
            make_binary(tree, NODE_AND, make_binary_with(tree, NODE_GREATER_EQUAL, index, between(dice, 0, 5)), test);
    return test;
}

static void add_mask(Addresser *addresser, Node *test)
{
    const Operation joint = chance(&addresser->generator->dice, addresser->wildness / 2) ? NODE_OR : NODE_AND;
    addresser->mask = combined(addresser->generator->tree, joint, addresser->mask, test);
}

/* The block's start along an axis, as a multiple of its extent, or NULL. */
static Node *random_start(Addresser *addresser, int extent)
{
    Generator *generator = addresser->generator;
    if (addresser->counter && chance(&generator->dice, 55)) {
        const int factor = maximum(extent / abs(generator->loop->step), 1);
        return make_binary_with(generator->tree, NODE_MULTIPLY, addresser->counter, factor);
    }
    if (chance(&generator->dice, 50))
        return NULL;
    Node *id = make_leaf(generator->tree, NODE_PROGRAM_ID, scalar_form(I32), ONE_OF(&generator->dice, 0, 0, 1));
    if (shows(generator, TRAIT_NEIGHBOURS, 70))
        id = make_binary_with(generator->tree, NODE_DIVIDE, id, between(&generator->dice, 2, 3));
    return make_binary_with(generator->tree, NODE_MULTIPLY, id, extent);
}

static void choose_index(Addresser *addresser, int axis, bool is_masked)
{
    Generator *generator = addresser->generator;
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const int extent = 1 << addresser->form.bits[axis];
    Node *index = make_iota(tree, line_form(I32, addresser->form.bits[axis]));
    if (chance(dice, addresser->wildness))
        index = shuffled(addresser, index, extent);
    Node *start = addresser->is_private ? NULL : random_start(addresser, extent);
    index = perhaps_named(generator, combined(tree, NODE_ADD, start, index), 40);
    if (addresser->is_tile && shows(generator, TRAIT_PACKED_TILES, 35))
        index = make_binary_with(tree, NODE_DIVIDE, index, ONE_OF(dice, 2, 2, 4, 8, 8, 32));
    if (is_masked && chance(dice, 65)) {
        const bool is_early = chance(dice, 50);
        Node *test = edge_test(addresser, is_early ? index : on_axis(addresser, index, axis), extent, start ? 3 : 1);
        add_mask(addresser, is_early ? on_axis(addresser, test, axis) : test);
    }
    if (addresser->is_tile && start && shows(generator, TRAIT_WRAPS, 60))
        index = wrapped_index(generator, index, extent);
    else if (addresser->is_tile && shows(generator, TRAIT_GATHERED_TILES, 35))
        index = gathered_index(generator, index);
    else if (!addresser->is_private && chance(dice, 10))
        index = make_binary(tree, NODE_REMAINDER, index, random_scalar(generator, extent / 2 + 1, 3 * extent, 16));
    while (!addresser->is_private && chance(dice, addresser->wildness))
        index = perhaps_named(generator, twisted(addresser, index, extent), 20);
    if (chance(dice, 10))
        index = make_cast(tree, index, I64);
    addresser->indices[axis] = on_axis(addresser, index, axis);
}

/* The distance between neighbours on `axis` when the last or the first axis is innermost, and rows are padded. */
static int padded_stride(Form form, int axis, bool is_reversed)
{
    const int innermost = is_reversed ? 0 : form.rank - 1;
    if (axis == innermost)
        return 1;
    int stride = ((1 << form.bits[innermost]) + PADDING) / PADDING * PADDING;
    for (int other = 0; other < form.rank; other++)
        if (other != innermost && (is_reversed ? other < axis : other > axis))
            stride <<= form.bits[other];
    return stride;
}

/* Each launch has an order of its own. Returns the reach, as choose_strides does. */
static int choose_turning_strides(Addresser *addresser)
{
    Generator *generator = addresser->generator;
    const Form form = addresser->form;
    int values[2][NUM_LAUNCHES], longest = 0;
    for (int launch = 0; launch < NUM_LAUNCHES; launch++) {
        const bool is_turned = launch != LAUNCH_EVEN && chance(&generator->dice, 60);
        const bool is_odd = (launch == LAUNCH_ONE_ODD || launch == LAUNCH_ANYTHING) && chance(&generator->dice, 60);
        values[is_turned][launch] = padded_stride(form, is_turned, is_turned) + is_odd;
        values[!is_turned][launch] = 1;
        longest = maximum(longest, values[is_turned][launch]);
    }
    for (int axis = 0; axis < 2; axis++)
        addresser->strides[axis] = new_scalar(generator, values[axis]);
    return PADDING + longest * ((1 << form.bits[0]) + (1 << form.bits[1]) + 2);
}

/* Returns how far the block reaches from its origin, at most. */
static int choose_strides(Addresser *addresser)
{
    Generator *generator = addresser->generator;
    Dice *dice = &generator->dice;
    const Form form = addresser->form;
    if (addresser->is_tile && !addresser->is_private && form.rank == 2 && shows(generator, TRAIT_TURNED_TILES, 90))
        return choose_turning_strides(addresser);
    const bool is_reversed = chance(dice, 20), are_constant = chance(dice, 30), is_general = chance(dice, 40);
    const bool can_turn = is_general && !are_constant && chance(dice, 60);
    const bool is_odd = !are_constant && form.rank > 1 && generator->even_strides-- == 0;
    int reach = PADDING;
    for (int axis = 0; axis < form.rank; axis++) {
        const int stride = padded_stride(form, axis, is_reversed);
        int values[NUM_LAUNCHES] = {stride, stride, padded_stride(form, axis, is_reversed != can_turn), stride, stride};
        if (is_odd && stride > 1 && (form.rank == 2 || !addresser->is_private))
            values[LAUNCH_ONE_ODD] += ONE_OF(dice, 1, 1, 2, 3);
        if (!addresser->is_private)
            values[LAUNCH_ANYTHING] = ONE_OF(dice, 0, 1, -1, 2, stride + 1, stride - 3, -stride, stride);
        else if (chance(dice, 30))
            values[LAUNCH_ANYTHING] = -stride;
        else if (stride > 1 && form.rank == 2)
            values[LAUNCH_ANYTHING] = stride + between(dice, 0, 3);
        const int dense = is_reversed ? form_size(form) / axis_step(form, axis - 1) : axis_step(form, axis);
        if (are_constant)
            addresser->strides[axis] = dense > 1 ? make_constant(generator->tree, I32, dense) : NULL;
        else if (stride > 1 || is_general)
            addresser->strides[axis] = new_scalar(generator, values);
        reach += (are_constant ? dense : maximum(stride + 3, values[LAUNCH_TRANSPOSED])) * ((1 << form.bits[axis]) + 1);
    }
    return reach;
}

static void add_other_masks(Addresser *addresser)
{
    Generator *generator = addresser->generator;
    Dice *dice = &generator->dice;
    const int rank = addresser->form.rank;
    if (rank > 1 && chance(dice, 12)) {
        const Operation comparison = (Operation)between(dice, NODE_LESS, NODE_NOT_EQUAL);
        add_mask(addresser,
                 combined(generator->tree, comparison, addresser->indices[rank - 2], addresser->indices[rank - 1]));
    }
    if (rank > 1 && shows(generator, TRAIT_EXTREMES, 40)) {
        /* A band around the diagonal. */
        const int first = rank - between(dice, 1, 2), second = 2 * rank - 3 - first;
        Node *distance =
            combined(generator->tree, NODE_SUBTRACT, addresser->indices[first], addresser->indices[second]);
        const Operation comparison = (Operation)between(dice, NODE_LESS, NODE_GREATER_EQUAL);
        add_mask(addresser, combined(generator->tree, comparison, distance, random_bound(generator, -8, 40, 8)));
    }
    if (!addresser->mask || chance(dice, addresser->wildness / 2)) {
        const Form form = chance(dice, 50) ? with_element(addresser->form, I1) : scalar_form(I1);
        if (chance(dice, 50))
            add_mask(addresser, random_value(generator, form, 1));
    }
}

static Node *build_pointer(Addresser *addresser, Node *base)
{
    Generator *generator = addresser->generator;
    Tree *tree = generator->tree;
    const int rank = addresser->form.rank;
    if ((rank == 1 || rank == 2) && shows(generator, TRAIT_FAR_OFFSETS, 50)) {
        Node *offsets[2] = {0};
        for (int axis = 0; axis < rank; axis++)
            offsets[axis] = combined(tree, NODE_MULTIPLY, addresser->indices[axis], addresser->strides[axis]);
        return far_pointer(generator, addresser->form, base, offsets[0], offsets[1]);
    }
    const bool sums_first = chance(&generator->dice, 40);
    Node *sum = sums_first ? NULL : base;
    for (int axis = 0; axis < addresser->form.rank; axis++)
        sum = combined(tree, NODE_ADD, sum,
                       combined(tree, NODE_MULTIPLY, addresser->indices[axis], addresser->strides[axis]));
    if (!sums_first)
        return sum;
    if (sum && sum->form.element == I32 && !addresser->is_private && chance(&generator->dice, addresser->wildness / 2))
        sum = twisted(addresser, sum, 64);
    return combined(tree, NODE_ADD, base, sum ? perhaps_named(generator, sum, 30) : NULL);
}

static Node *own_region(Generator *generator, Node *array)
{
    const int region = array->number < MAX_ARRAYS ? generator->regions[array->number] : 0;
    Node *start = make_binary_with(generator->tree, NODE_MULTIPLY, generator->program, region);
    return make_binary(generator->tree, NODE_ADD, array, start);
}

static Node *choose_base(Addresser *addresser, int reach)
{
    Generator *generator = addresser->generator;
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const Element element = addresser->form.element;
    const int region = addresser->is_private ? (2 * reach + 4 * PADDING) / PADDING * PADDING : 0;
    Node *array = addresser->array ? *addresser->array : NULL;
    if (!addresser->array && chance(dice, addresser->is_tile ? 10 : 50))
        array = old_array(generator, element, region);
    if (!array) {
        array = new_array(generator, element, region);
        tree->arrays.items[array->number].is_wide &= !addresser->is_tile;
    }
    if (addresser->array)
        *addresser->array = array;
    if (addresser->is_private)
        return own_region(generator, array);
    if (chance(dice, addresser->wildness / 3)) {
        Node *condition = random_value(generator, scalar_form(I1), 1);
        array = make_node(tree, NODE_WHERE, array->form, condition, array, new_array(generator, element, 0));
    }
    if (chance(dice, 15))
        array = make_binary(tree, NODE_ADD, array,
                            make_binary(tree, NODE_MULTIPLY, generator->program, random_scalar(generator, 0, 99, 16)));
    return array;
}

/* Puts the pointer in a variable, and returns the statement that moves it. */
static Node *carry_pointer(Addresser *addresser, Node *pointer)
{
    Generator *generator = addresser->generator;
    Tree *tree = generator->tree;
    Dice *dice = &generator->dice;
    const int axis = between(dice, 0, addresser->form.rank - 1);
    Node *step = make_constant(tree, I32, addresser->form.rank ? 1 << addresser->form.bits[axis] : 1);
    step = combined(tree, NODE_MULTIPLY, addresser->strides[axis], step);
    if (chance(dice, addresser->wildness))
        step = chance(dice, 50) || !addresser->form.rank ? random_scalar(generator, -20, 40, 16)
                                                         : addresser->indices[axis];
    Node *variable = define(generator, generator->body, pointer);
    return make_update(generator, variable,
                       make_binary(tree, chance(dice, 10) ? NODE_SUBTRACT : NODE_ADD, variable, step));
}

static Place choose_place(Addresser *addresser)
{
    Generator *generator = addresser->generator;
    const bool is_masked = chance(&generator->dice, 55);
    for (int axis = 0; axis < addresser->form.rank; axis++)
        choose_index(addresser, axis, is_masked);
    if (is_masked)
        add_other_masks(addresser);
    Node *base = choose_base(addresser, choose_strides(addresser));
    Node *pointer = perhaps_named(generator, build_pointer(addresser, base), 30);
    return (Place){pointer, addresser->mask ? perhaps_named(generator, addresser->mask, 30) : NULL};
}

/* A place that is chosen in front of the loop, where the body's variables are out of scope. */
static Place choose_moving_place(Addresser *addresser)
{
    Generator *generator = addresser->generator;
    Tree *tree = generator->tree;
    Loop *loop = generator->loop;
    const Generator inside = *generator;
    generator->body = loop->before;
    generator->visible = (NodeList){0};
    generator->loop = NULL;
    Place place = choose_place(addresser);
    Node *advance = carry_pointer(addresser, place.pointer);
    place.pointer = advance->operands[0]->operands[0];
    PUSH(tree->arena, loop->advances, advance);
    generator->body = inside.body;
    generator->visible = inside.visible;
    generator->loop = loop;
    if (addresser->form.rank && chance(&generator->dice, 40)) {
        const int axis = between(&generator->dice, 0, addresser->form.rank - 1), bits = addresser->form.bits[axis];
        Node *done = make_binary_with(tree, NODE_MULTIPLY, loop->counter, maximum((1 << bits) / abs(loop->step), 1));
        Node *left = make_binary(tree, NODE_SUBTRACT, random_bound(generator, 1 << bits, 5 << bits, 16), done);
        Node *index = on_axis(addresser, make_iota(tree, line_form(I32, bits)), axis);
        place.mask = combined(tree, NODE_AND, place.mask, make_binary(tree, NODE_LESS, index, left));
    }
    return place;
}

static Place random_readable_place(Generator *generator, Form form, bool is_tile)
{
    Addresser addresser = {.generator = generator, .form = form, .is_tile = is_tile, .wildness = generator->wildness};
    if (generator->loop && chance(&generator->dice, is_tile ? 50 : 25))
        return choose_moving_place(&addresser);
    addresser.counter = generator->loop ? generator->loop->counter : NULL;
    return choose_place(&addresser);
}

/* A pointer in scope that has this form and, if `is_private`, points into a program's own region. */
static Node *old_pointer(Generator *generator, Form form, bool is_private)
{
    form.is_pointer = true;
    for (int i = generator->visible.count - 1; i >= 0; i--) {
        Node *variable = generator->visible.items[i];
        if (same_form(variable->form, form) && (variable->flag || !is_private) && chance(&generator->dice, 50))
            return variable;
    }
    return NULL;
}

Place random_private_place(Generator *generator, Form form)
{
    Addresser addresser = {.generator = generator, .form = form, .is_private = true, .wildness = generator->wildness};
    Node *pointer = old_pointer(generator, form, true);
    if (pointer)
        return (Place){pointer, NULL};
    const Place place = choose_place(&addresser);
    place.pointer->flag = place.pointer->operation == NODE_VARIABLE;
    return place;
}

Place random_place_in(Generator *generator, Form form, Node **array)
{
    return choose_place(&(Addresser){
        .generator = generator, .form = form, .is_private = true, .array = array, .wildness = generator->wildness});
}

Place random_shared_place(Generator *generator, Form form)
{
    Addresser addresser = {.generator = generator, .form = form, .wildness = generator->wildness};
    for (int axis = 0; axis < form.rank; axis++)
        choose_index(&addresser, axis, true);
    choose_strides(&addresser);
    return (Place){build_pointer(&addresser, new_array(generator, form.element, -1)), addresser.mask};
}

Node *random_load(Generator *generator, Form form, bool is_tile)
{
    Dice *dice = &generator->dice;
    Place place = {old_pointer(generator, form, false), NULL};
    Node *move =
        place.pointer && place.pointer->number < MAX_VARIABLES ? generator->moves[place.pointer->number] : NULL;
    if (move && generator->loop && chance(dice, 80))
        PUSH(generator->tree->arena, generator->loop->advances, make_update(generator, place.pointer, move));
    if (!place.pointer)
        place = chance(dice, is_tile ? 4 : 25) ? random_private_place(generator, form)
                                               : random_readable_place(generator, form, is_tile);
    Node *other = NULL;
    if (place.mask && chance(dice, 60))
        other = chance(dice, is_tile ? 95 : 80)
                    ? make_constant(generator->tree, form.element, ONE_OF(dice, 0, 0, 2, -1))
                    : random_value(generator, form, 0);
    Node *load = make_node(generator->tree, NODE_LOAD, form, place.pointer, place.mask, other);
    load->number = chance(dice, 6) ? between(dice, 1, 2) : 0;
    return load;
}
