#include "lower/hopper/wgmma.h"

#include "lower/ampere/mma.h"
#include "lower/point.h"
#include "lower/region.h"
#include "lower/storage.h"
#include "lower/write.h"

typedef struct Product {
    const Op *dot;
    const DotForm *plan;
    Operand operands[2];
    Expression *descriptors[2]; /* NULL for an operand in fragments */
} Product;

/* What one group of instructions makes: some of the result, summed over 2^slice_bits slices. */
typedef struct Group {
    Variable *sums;
    BitList sum_bits;  /* the result's index bits that index `sums` */
    BitList part_bits; /* those of them over which the group loops */
    Point point;       /* in the result */
    Variable *chunk;   /* counts the slices' upper bits; or NULL */
    int slice_bits;
    bool starts_from_zero;
} Group;

static void pin_registers(Lowering *lowering, Variable *array)
{
    write_call(lowering, CALL_HELPER(lowering->arena, HELPER_PIN_REGISTERS, NULL, use(lowering, array)));
}

/* The offset of the element at the point, without the swizzle, in units of 2^unit_bits elements. */
static Expression *plain_offset(Lowering *lowering, const DotSide *side, const Point *point, int unit_bits)
{
    int8_t weights[MAX_INDEX_BITS];
    for (int bit = 0; bit < MAX_INDEX_BITS; bit++)
        weights[bit] = (int8_t)(bit < value_bits(side->value) ? tile_position(side, bit) - unit_bits : -1);
    return weighted_sum(lowering, point, weights, ~0U);
}

static Expression *declare_descriptor(Lowering *lowering, const Operand *operand, Point warpgroup)
{
    Arena *arena = lowering->arena;
    const DotSide *side = &operand->side;
    /* A split fixes some of the tile's bits, which then move the start too. */
    look_through_views(side->value, &warpgroup);
    Expression *offset = weighted_sum(lowering, &warpgroup, side->tile->position, ~0U);
    Expression *start = make_address(arena, make_index(arena, use(lowering, operand->tile->pointer), offset));
    Expression *call = CALL_HELPER(arena, HELPER_TILE_DESCRIPTOR, NULL, start, number(lowering, side->tile->row_bytes),
                                   number(lowering, side->next_panel_bytes));
    return use(lowering, declare(lowering, C_UINT64, derived_name(lowering, side->value, "descriptor"), 0, call));
}

static Expression *operand_argument(Lowering *lowering, const Product *product, int index, const Point *at)
{
    const Operand *operand = &product->operands[index];
    if (!product->descriptors[index])
        return make_address(lowering->arena, array_place(lowering, operand->array, at, &operand->side.words));
    const int unit_bits = trailing_zeros((uint64_t)(DESCRIPTOR_UNIT_BYTES / type_bytes(operand->side.value->type)));
    return make_sum(lowering->arena, product->descriptors[index],
                    plain_offset(lowering, &operand->side, at, unit_bits));
}

static Expression *transposition(Arena *arena, const Product *product, int index)
{
    return make_literal(arena,
                        product->descriptors[index] && product->operands[index].side.transposes ? "true" : "false");
}

static void issue(Lowering *lowering, const Product *product, const Group *group)
{
    Arena *arena = lowering->arena;
    Variable *slice = counter_create(lowering, "slice|s", group->slice_bits);
    open_counter(lowering, slice, 0);
    Point point = group->point;
    iterate(lowering, &point, &group->part_bits, "part|p");
    Expression *arguments[6] = {make_address(arena, array_place(lowering, group->sums, &point, &group->sum_bits))};
    for (int i = 0; i < 2; i++) {
        const DotSide *side = &product->operands[i].side;
        const BitList lower = list_slice(&side->k_bits, 0, group->slice_bits);
        const BitList upper = list_slice(&side->k_bits, group->slice_bits, MAX_INDEX_BITS);
        Point at = side_point(side, &point, value_bits(result(product->dot)));
        bind_bits(&at, &upper, group->chunk);
        bind_bits(&at, &lower, slice);
        arguments[i + 1] = operand_argument(lowering, product, i, &at);
        arguments[i + 4] = transposition(arena, product, i);
    }
    if (group->starts_from_zero && slice)
        arguments[3] = make_binary(arena, use(lowering, slice), ">", number(lowering, 0));
    else
        arguments[3] = make_literal(arena, group->starts_from_zero ? "false" : "true");
    const char *suffix =
        string_format(arena, "%s_n%d", instruction_type(arena, product->dot), 1 << product->plan->n_bits);
    Expression *multiply = make_helper_call(arena, HELPER_WGMMA, suffix, arguments, COUNT_OF(arguments));
    multiply->num_template_arguments = 2;
    multiply->type = c_scalar(operand(product->dot, 0)->type.scalar);
    write_call(lowering, with_width(multiply, 1 << product->plan->n_bits));
}

/* Nothing waits here: thread/waits.c does that, as late as it can. */
static void start_group(Lowering *lowering, const Product *product, const Group *group)
{
    Multiply *multiply = NEW(lowering->arena, Multiply);
    *multiply = (Multiply){group->sums, product->operands[0].array, .accumulates = !group->starts_from_zero};
    for (int i = 0; i < 2; i++)
        multiply->reads_buffer |= product->descriptors[i] && product->operands[i].tile->buffer;
    Body *outer = lowering->body, *own = lowering->body = open_site(lowering, &(ValueList){0});
    if (multiply->fragments)
        pin_registers(lowering, multiply->fragments);
    if (multiply->accumulates)
        pin_registers(lowering, multiply->sums);
    write_action(lowering, HELPER_WGMMA_FENCE);
    issue(lowering, product, group);
    lowering->body = own;
    write_action(lowering, HELPER_WGMMA_COMMIT);
    FOR_EACH_STATEMENT (statement, own)
        statement->multiply = multiply;
    lowering->body = outer;
}

static void prepare_operands(Lowering *lowering, Product *product)
{
    const Layout *layout = lowering->layouts->of_ops[product->dot->id];
    note_reads(lowering, product->operands);
    Point warpgroup = {0};
    for (int bit = WARPGROUP_BITS; bit < layout->num_thread_bits; bit++)
        if (layout->thread[bit] != COPIES)
            warpgroup.bits[layout->thread[bit]] = (Bit){lowering->out->warpgroup, (int8_t)(bit - WARPGROUP_BITS), 0};
    for (int i = 0; i < 2; i++) {
        Operand *operand = &product->operands[i];
        if (operand->side.source == FROM_DESCRIPTOR)
            product->descriptors[i] = declare_descriptor(
                lowering, operand, side_point(&operand->side, &warpgroup, value_bits(result(product->dot))));
    }
    Operand *left = &product->operands[0];
    if (product->descriptors[0])
        return;
    left->side.words = list_with_prefix(&left->side.k_bits, &left->side.words);
    fill_fragments(lowering, left, NULL);
}

/* Each part of the result gets a short sum of its own from the tensor cores, which the threads then add in fp32. */
static void multiply_by_partial_sums(Lowering *lowering, const Product *product, const Storage *total, Group group)
{
    const int own_bits = product->plan->n_bits - 1;
    write_comment(lowering, "Tensor cores keep few bits of a sum of fp8, so each part is added to the total in fp32.");
    iterate(lowering, &group.point, &group.part_bits, "part|p");
    group.chunk = counter_create(lowering, "chunk|c", group.slice_bits - product->plan->partial_bits);
    open_counter(lowering, group.chunk, 0);
    group.sums = declare(lowering, C_FLOAT, "partial|partial_sums", 1 << own_bits, NULL);
    group.sums->is_pinned = true;
    group.sum_bits = group.part_bits = (BitList){0};
    group.slice_bits = product->plan->partial_bits;
    group.starts_from_zero = true;
    start_group(lowering, product, &group);
    add_partial_sum(lowering, total, group.point, group.sums, own_bits);
}

void multiply_with_wgmma(Lowering *lowering, const Op *dot)
{
    const Layout *layout = lowering->layouts->of_ops[dot->id];
    Product product = {.dot = dot, .plan = lowering->form->dots[dot->id]};
    if (dot->as.dot.is_transposed)
        write_comment(lowering, "wgmma reads such tiles only along K. So this is the product's transpose, whose left "
                                "operand the threads can read in any order.");
    product.operands[1] = begin_operand(lowering, dot, 1);
    product.operands[0] = product.plan->sides[0].source == FROM_DESCRIPTOR ? begin_operand(lowering, dot, 0)
                                                                           : begin_fragments(lowering, dot, 0);
    const bool starts_from_zero = is_zero_constant(operand(dot, 2)) && !product.plan->has_partial_sums;
    const Storage *total =
        starts_from_zero ? declare_storage(lowering, result(dot), layout, NULL) : start_total(lowering, dot);
    prepare_operands(lowering, &product);
    const Group group = {.sums = total->variable,
                         .sum_bits = layout->registers,
                         .part_bits = list_slice(&layout->registers, product.plan->n_bits - 1, MAX_INDEX_BITS),
                         .slice_bits = product.plan->sides[1].k_bits.count,
                         .starts_from_zero = starts_from_zero};
    if (product.plan->has_partial_sums)
        multiply_by_partial_sums(lowering, &product, total, group);
    else
        start_group(lowering, &product, &group);
}
