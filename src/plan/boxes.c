#include "plan/boxes.h"

#include "ir/view.h"

enum { MAX_OPS_IN_BOX = 256 };

typedef struct BoxFinder {
    const Form *form;
    const Facts *facts;
    Box box;
    int visits;
    bool failed;
} BoxFinder;

/* The step from one element to the next along an axis, which must be the same all along it and made of parameters. */
static bool find_stride(const Affine *address, Shape shape, int axis, Term *stride)
{
    if (!affine_step(address, axis_first_bit(shape, axis), stride) || stride->coefficient <= 0)
        return false;
    for (int bit = 1; bit < shape.bits[axis]; bit++) {
        Term step;
        if (!affine_step(address, axis_first_bit(shape, axis) + bit, &step) ||
            step.coefficient != stride->coefficient * (1 << bit) || !same_factors(&step, stride))
            return false;
    }
    for (int i = 0; i < stride->num_factors; i++)
        if (!is_parameter(stride->factors[i]) || !scalar_info[stride->factors[i]->type.scalar].is_signed)
            return false;
    return true;
}

static const HostExpression *term_expression(Arena *arena, const Term *term)
{
    const HostExpression *factors[MAX_TERM_FACTORS + 1] = {host_integer(arena, term->coefficient)};
    for (int i = 0; i < term->num_factors; i++)
        factors[i + 1] = host_argument(arena, term->factors[i]->index);
    return host_product(arena, factors, COUNT_OF(factors));
}

static bool find_axes(BoxFinder *finder, const Op *access)
{
    const Survey *survey = finder->form->survey;
    const Value *pointer = operand(access, ACCESS_POINTER);
    const ValueList *parameters = &survey->kernel->body->arguments;
    const Check *check = access_form(finder->form, access)->check;
    const Affine *address =
        affine_of(affine_table(survey->kernel, check ? check->assumptions : finder->form->required, true), pointer);
    Box *box = &finder->box;
    box->base = box->row_axis = box->column_axis = -1;
    for (int i = 0; i < parameters->count; i++)
        if (surveyed(survey, parameters->items[i])->roots == surveyed(survey, pointer)->roots &&
            parameters->items[i]->type.scalar == pointer->type.scalar)
            box->base = i;
    for (int axis = 0; axis < pointer->type.shape.rank; axis++) {
        Term stride;
        if (!pointer->type.shape.bits[axis])
            continue;
        if (!find_stride(address, pointer->type.shape, axis, &stride))
            return false;
        int *role = stride.coefficient == 1 && !stride.num_factors ? &box->column_axis : &box->row_axis;
        if (*role >= 0)
            return false;
        *role = axis;
        if (role == &box->row_axis)
            box->row_stride = term_expression(survey->kernel->arena, &stride);
    }
    return box->base >= 0 && box->row_axis >= 0 && box->column_axis >= 0;
}

/* A test of `value`, with the elements at which `left - right` is least and greatest. `right` may be NULL. */
static BoxTest span_of(BoxFinder *finder, Value *value, const Value *left, const Value *right)
{
    static const Facts nothing = {.linear = ~0U};
    const Facts *added = &finder->facts[left->id], *taken = right ? &finder->facts[right->id] : &nothing;
    const uint32_t sure = added->linear & ~added->conditional & taken->linear & ~taken->conditional;
    finder->failed |= (all_bits(value) & ~sure) || finder->form->layouts->homes[value->id];
    BoxTest test = {.value = value};
    for (int bit = 0; bit < value_bits(value); bit++) {
        const int step = added->step[bit] - taken->step[bit];
        test.least |= (uint32_t)(step < 0) << bit;
        test.greatest |= (uint32_t)(step > 0) << bit;
    }
    return test;
}

static void add_test(BoxFinder *finder, BoxTestKind kind, BoxTest test)
{
    test.kind = kind;
    PUSH(finder->form->survey->kernel->arena, finder->box.tests, test);
}

/* The steps of a sum that may overflow say where its extremes are only if it did not. */
static void require_in_order(BoxFinder *finder, Value *index)
{
    if (may_wrap_along(finder->form->survey, finder->facts, index, all_bits(index)))
        add_test(finder, BOX_TEST_IN_ORDER, span_of(finder, index, index, NULL));
}

static bool gives_up(BoxFinder *finder)
{
    return finder->failed |= ++finder->visits > MAX_OPS_IN_BOX;
}

static void require_all_true(BoxFinder *finder, Value *mask)
{
    mask = without_views(mask);
    const Op *op = mask->op;
    if (gives_up(finder))
        return;
    if (is_block(mask) && is_made_by(mask, OP_AND)) {
        require_all_true(finder, operand(op, 0));
        require_all_true(finder, operand(op, 1));
        return;
    }
    if (!surveyed(finder->form->survey, mask)->varying) {
        finder->failed |= finder->form->layouts->homes[mask->id] != NULL;
        add_test(finder, BOX_TEST_HOLDS, (BoxTest){.value = mask});
        return;
    }
    Value *low = NULL, *high = NULL;
    finder->failed |= !is_integer_ordering(mask, &low, &high);
    if (finder->failed)
        return;
    require_in_order(finder, low);
    require_in_order(finder, high);
    add_test(finder, BOX_TEST_HOLDS, span_of(finder, mask, low, high));
}

/* Indices past an edge are brought back by `%` or by `where`. */
static void require_no_fold(BoxFinder *finder, Value *value)
{
    const Op *op = value->op;
    if (!surveyed(finder->form->survey, value)->varying || gives_up(finder))
        return;
    if (op->kind == OP_SELECT) {
        require_all_true(finder, operand(op, 0));
        require_no_fold(finder, operand(op, 1));
        return;
    }
    for (int i = 0; i < op->operands.count; i++)
        require_no_fold(finder, operand(op, i));
    if (op->kind != OP_REMAINDER)
        return;
    Value *index = operand(op, 0);
    if (!finder->facts[index->id].is_nonnegative)
        add_test(finder, BOX_TEST_NONNEGATIVE, span_of(finder, index, index, NULL));
    require_in_order(finder, index);
    add_test(finder, BOX_TEST_BELOW_DIVISOR, span_of(finder, value, index, NULL));
}

/* An author who computes in 64 bits expects arrays beyond TMA's reach. Only a loop's own advance may be that wide. */
static bool has_narrow_offsets(Value *pointer)
{
    for (pointer = without_views(pointer); is_made_by(pointer, OP_ADD_POINTER);
         pointer = without_views(operand(pointer->op, 0)))
        if (operand(pointer->op, 1)->op && type_bytes(operand(pointer->op, 1)->type) == 8)
            return false;
    return is_parameter(pointer);
}

static bool suits_tile(const Box *box, const Arrangement *tile, Shape shape)
{
    return tile->row_bytes >= MIN_SWIZZLED_ROW_BYTES && shape.bits[box->row_axis] >= MIN_BOX_ROW_BITS &&
           tile->position[axis_first_bit(shape, box->column_axis)] == 0;
}

const Box *find_box(const Form *form, const Op *access, const Arrangement *tile)
{
    Value *pointer = operand(access, ACCESS_POINTER);
    BoxFinder finder = {.form = form, .facts = access_form(form, access)->facts};
    Box *box = &finder.box;
    if (form->layouts->homes[pointer->id] || !find_axes(&finder, access) || !suits_tile(box, tile, pointer->type.shape))
        return NULL;
    require_no_fold(&finder, pointer);
    if (operand(access, ACCESS_MASK))
        require_all_true(&finder, operand(access, ACCESS_MASK));
    box->is_aligned = finder.facts[pointer->id].alignment >= VECTOR_BYTE_BITS;
    box->is_nearly_sure = !box->tests.count && box->is_aligned && has_narrow_offsets(pointer);
    return finder.failed ? NULL : arena_copy(form->survey->kernel->arena, box, sizeof *box);
}

const HostExpression *find_row_stride(const Form *form, const Op *access)
{
    BoxFinder finder = {.form = form};
    const bool has_home = form->layouts->homes[operand(access, ACCESS_POINTER)->id] != NULL;
    return !has_home && find_axes(&finder, access) ? finder.box.row_stride : NULL;
}

bool find_unwrapping_tests(const Form *form, const Op *fetch, BoxTests *tests)
{
    BoxFinder finder = {.form = form, .facts = form->facts};
    require_no_fold(&finder, operand(fetch, ACCESS_POINTER));
    *tests = finder.box.tests;
    return !finder.failed;
}

BoxTests find_mask_tests(const Form *form, const Op *fetch)
{
    BoxFinder finder = {.form = form, .facts = form->facts};
    require_all_true(&finder, operand(fetch, ACCESS_MASK));
    return finder.failed ? (BoxTests){0} : finder.box.tests;
}
