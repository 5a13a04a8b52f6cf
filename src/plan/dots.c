#include "plan/dots.h"

#include "ir/view.h"
#include "layout/dot_layout.h"
#include "plan/kept_operands.h"

enum { FMA_SLICE_BITS = 2, MAX_UNROLLED_FMAS = 1024, MIN_UNROLLED_FMAS = 256, MIN_ZIGZAG_BITS = 3 };
enum { MAX_PARTIAL_N_BITS = 7, MAX_OPS_OF_OPERAND = 256 };

static int element_bits(const Value *value)
{
    return trailing_zeros((uint64_t)type_bytes(value->type));
}

/* The same index bits in the value under the side's views. */
static uint32_t bits_in_root(const DotSide *side, uint32_t bits)
{
    for (const Value *value = side->value; is_made_by(value, OP_VIEW); value = operand(value->op, 0))
        bits = view_backward(value->op, bits);
    return bits;
}

int tile_position(const DotSide *side, int bit)
{
    const uint32_t bits = bits_in_root(side, 1U << bit);
    return side->tile && bits ? side->tile->position[trailing_zeros(bits)] : -1;
}

bool lies_at(const DotSide *side, int first, int count, int position)
{
    for (int i = 0; i < count; i++)
        if (tile_position(side, first + i) != position + i)
            return false;
    return true;
}

static DotSide make_side(const Op *dot, int index, const Layout *result_layout, int slice_bits)
{
    const DotShape shape = dot_shape(dot);
    DotSide side = {.value = operand(dot, index),
                    .first_k = index ? shape.n : 0,
                    .num_k_bits = shape.k,
                    .first_own = index ? 0 : shape.k};
    for (int bit = 0; bit < shape.n + shape.m + shape.batch; bit++) {
        const int in_left = bit < shape.n ? -1 : bit - shape.n + shape.k;
        const int in_right = bit < shape.n ? bit : bit < shape.n + shape.m ? -1 : bit - shape.m + shape.k;
        side.from_result[bit] = (int8_t)(index ? in_right : in_left);
    }
    side.layout = layout_mapped(result_layout, side.from_result, 0);
    list_add_set(&side.k_bits, bit_range(side.first_k + slice_bits, shape.k - slice_bits));
    return side;
}

/* Rows run as the writers' vectors do, unless a unit that reads the tile needs them along K. */
static Arrangement arrange_side(const Form *form, const Op *dot, const DotSide *side)
{
    const Value *value = without_views(side->value);
    if (!form->techniques.has_swizzled_operands)
        return arrange_rows(value);
    const bool has_panels = form->target->matrix->reads_shared_memory;
    const int fastest = fastest_bit(form->layouts, value);
    BitList order = {0};
    if (has_panels && type_bytes(value->type) != 2 && dot_suits_tensor_cores(dot))
        list_add_set(&order, bits_in_root(side, bit_range(side->first_k, side->num_k_bits)));
    else if (fastest != COPIES)
        list_add_set(&order, axis_around(value->type.shape, fastest));
    list_add_set(&order, all_bits(value));
    return arrange_operand(value, &order, has_panels);
}

/* Whether the value can be computed in any layout, because nothing that goes into it has a home. */
static bool floats_freely(const Form *form, const Value *value, int *budget)
{
    if (!is_block(value))
        return true;
    if (form->layouts->homes[value->id] || --*budget < 0)
        return false;
    for (int i = 0; i < value->op->operands.count; i++)
        if (operand(value->op, i) && !floats_freely(form, operand(value->op, i), budget))
            return false;
    return true;
}

/* What is unpacked from a smaller tile would reach its own an element at a time. It is computed by vectors instead. */
static const Layout *writing_layout(const Form *form, const Value *value, const Arrangement *tile)
{
    const Layouts *layouts = form->layouts;
    const Layout *natural = natural_layout(layouts, value);
    BitList order = {.count = value_bits(value)};
    for (int bit = 0; bit < order.count; bit++)
        order.bits[tile->position[bit]] = (int8_t)bit;
    const int width =
        minimum(VECTOR_BYTE_BITS - element_bits(value), maximum(order.count - layouts->num_thread_bits, 0));
    const BitList half = list_slice(&order, 0, maximum(width - 1, 0));
    const bool is_fast = !(list_set(&half) & ~list_set(&natural->registers)) && !layout_copies(natural, ~0U);
    int budget = MAX_OPS_OF_OPERAND;
    if (is_fast || !form->techniques.is_tuned || !floats_freely(form, value, &budget))
        return natural;
    return keep_layout(layouts, layout_blocked(&order, width, layouts->num_thread_bits));
}

/* The tile of the value under the side's views. All dots that read a value share one. */
static void give_tile(const Form *form, const Op *dot, DotSide *side)
{
    const Value *value = without_views(side->value);
    if (!form->tiles[value->id]) {
        const Arrangement tile = arrange_side(form, dot, side);
        form->tiles[value->id] = arena_copy(form->survey->kernel->arena, &tile, sizeof tile);
    }
    side->tile = form->tiles[value->id];
    side->writers = writing_layout(form, value, side->tile);
}

/* Whether a floating value is computed from fetched tiles whose rows run along K, and no two warps would repeat that.
 */
static bool is_worth_computing(const Form *form, const DotSide *side)
{
    const Value *root = without_views(side->value);
    const Layout *hint = form->layouts->hints[root->id];
    const uint32_t along_k = bits_in_root(side, 1U << side->first_k);
    const bool runs_along_k = hint && hint->registers.count && has_bit(along_k, hint->registers.bits[0]);
    return runs_along_k && root->op && op_has(root->op, ELEMENTWISE) && !layout_copies(&side->layout, ~0U);
}

/* Whether each thread has the elements of its fragments, or can compute them. */
static bool is_at_hand(const Form *form, const DotSide *side)
{
    const Value *root = without_views(side->value);
    const ValueSurvey *known = surveyed(form->survey, root);
    const Layout *home = form->layouts->homes[root->id];
    if (!home)
        return !known->is_data || !is_block(root) || is_worth_computing(form, side);
    for (int bit = 0; bit < home->num_thread_bits; bit++) {
        const uint32_t wanted =
            side->layout.thread[bit] == COPIES ? 0 : bits_in_root(side, 1U << side->layout.thread[bit]);
        const uint32_t held = home->thread[bit] == COPIES ? 0 : 1U << home->thread[bit];
        if ((wanted ^ held) & known->varying)
            return false;
    }
    return !is_made_by(root, OP_FETCHED);
}

/* Lane l holds word l % 4 of row l / 4, in each matrix of 8 rows of 16 bytes. With `takes_pairs` it holds two
 * neighbouring words of a row instead. That only reorders the products, as long as both sides do it. */
static DotSide fragments_of(const Form *form, const Op *dot, int index, bool takes_pairs)
{
    const int bits = element_bits(operand(dot, index));
    DotSide side = make_side(dot, index, form->layouts->of_ops[dot->id], matrix_units[MATRIX_MMA].k_byte_bits - bits);
    side.word_bits = trailing_zeros(WORD_BYTES) - bits;
    const int k = side.first_k + side.word_bits, own = side.first_own;
    const int lanes[LANE_BITS] = {k + takes_pairs, k + takes_pairs + 1, own, own + 1, own + 2};
    for (int bit = 0; bit < LANE_BITS; bit++)
        side.layout.thread[bit] = (int8_t)lanes[bit];
    if (index == 0)
        list_add(&side.words, own + MATRIX_ROW_BITS);
    list_add(&side.words, takes_pairs ? k : k + 2);
    const BitList tiles = list_filter(&side.layout.registers, ~bit_range(own, MATRIX_ROW_BITS));
    side.words = list_with_prefix(&tiles, &side.words);
    return side;
}

/* A dot's sums lie in pairs, so as tf32 they can stay in their threads only if the next dot takes them so. */
static bool suits_pairs(const Form *form, const Op *dot)
{
    const DotSide left = fragments_of(form, dot, 0, true);
    return form->techniques.is_tuned && type_bytes(left.value->type) == WORD_BYTES &&
           form->layouts->homes[without_views(left.value)->id] && is_at_hand(form, &left);
}

static DotSide fragments_from_tile(const Form *form, const Op *dot, int index, bool takes_pairs)
{
    DotSide side = fragments_of(form, dot, index, takes_pairs);
    const int bits = element_bits(side.value), own = side.first_own;
    give_tile(form, dot, &side);
    const bool is_direct = !takes_pairs && lies_at(&side, side.first_k, VECTOR_BYTE_BITS - bits, 0);
    side.transposes = !is_direct && bits == 1 && lies_at(&side, own, MATRIX_ROW_BITS, 0);
    side.source = is_direct || side.transposes ? FROM_MATRICES : FROM_ELEMENTS;
    side.matrix_bits = side.source == FROM_MATRICES ? minimum(side.words.count, 2) : 0;
    return side;
}

static DotSide plan_fragments(const Form *form, const Op *dot, int index, bool takes_pairs)
{
    const DotSide side = fragments_of(form, dot, index, takes_pairs);
    return is_at_hand(form, &side) ? side : fragments_from_tile(form, dot, index, takes_pairs);
}

/* Has the unit read the side's tile itself, if it can. One instruction covers `own_bits` of the side's M or N. */
static bool describe_side(DotSide *side, int own_bits)
{
    const Arrangement *tile = side->tile;
    if (!tile || tile->row_bytes < MIN_SWIZZLED_ROW_BYTES)
        return false;
    const int width = trailing_zeros((uint64_t)(tile->row_bytes / tile->element_bytes));
    const int next_panel = tile_position(side, side->first_own + width);
    const bool runs_along_k = width <= side->num_k_bits && lies_at(side, side->first_k, width, 0) &&
                              lies_at(side, side->first_own, own_bits, width);
    const bool has_whole_panels =
        own_bits <= width ||
        (own_bits > width && next_panel >= 0 && lies_at(side, side->first_own + width, own_bits - width, next_panel));
    const bool runs_across_k = tile->element_bytes == 2 && has_whole_panels &&
                               lies_at(side, side->first_own, width, 0) &&
                               lies_at(side, side->first_k, side->num_k_bits, width);
    if (!runs_along_k && !runs_across_k)
        return false;
    side->source = FROM_DESCRIPTOR;
    side->transposes = !runs_along_k;
    side->next_panel_bytes =
        side->transposes && own_bits > width ? tile->element_bytes << next_panel : DESCRIPTOR_UNIT_BYTES;
    return true;
}

/* What a thread needs for one wgmma of 2^n_bits columns, and for the little that must live beside it. */
static int registers_of_instruction(int n_bits)
{
    return (1 << n_bits) / 2 + REGISTERS_BESIDE_SUMS;
}

bool instructions_fit(const Form *form, int registers)
{
    for (int i = 0; i < form->survey->ops.count; i++) {
        const DotForm *dot = form->dots[form->survey->ops.items[i]->id];
        if (dot && dot->unit->reads_shared_memory && registers_of_instruction(dot->n_bits) > registers)
            return false;
    }
    return true;
}

/* The columns of one instruction: all that a warp has, as far as the unit and the registers allow. */
static int instruction_columns(const Form *form, const Op *dot, const DotForm *plan)
{
    const MatrixUnit *unit = form->target->matrix;
    const DotShape shape = dot_shape(dot);
    const uint32_t in_warps = layout_thread_set(form->layouts->of_ops[dot->id], LANE_BITS, MAX_THREAD_BITS);
    int bits = minimum(shape.n - count_ones(in_warps & bit_range(0, shape.n)),
                       plan->has_partial_sums ? MAX_PARTIAL_N_BITS : unit->most_n_bits);
    const int asked = form->survey->kernel->options.most_registers;
    const int limit = minimum(registers_for_blocks(form->threads, 1), asked ? asked : MAX_REGISTERS);
    while (bits >= unit->least_n_bits && registers_of_instruction(bits) > limit)
        bits--;
    return bits;
}

/* Returns why it cannot, or NULL. The left operand comes from registers if it is there, or cannot be described. */
static const char *plan_descriptors(const Form *form, const Op *dot, DotForm *plan)
{
    const MatrixUnit *unit = form->target->matrix;
    const DotShape shape = dot_shape(dot);
    const int slice_bits = unit->k_byte_bits - element_bits(operand(dot, 1));
    Arena *arena = form->survey->kernel->arena;
    if (form->layouts->num_thread_bits < unit->thread_bits)
        return string_format(arena, "%s takes %d warps", unit->name, 1 << (unit->thread_bits - LANE_BITS));
    if (shape.batch || shape.m < unit->m_bits)
        return string_format(arena, "%s takes at least %d rows, and no batch axis", unit->name, 1 << unit->m_bits);
    if (dot->as.dot.allow_tf32x3)
        return "its operands are split in registers";
    if (dot->as.dot.imprecise_depth < 1 << slice_bits)
        return "max_num_imprecise_acc is less than the depth of one instruction";
    plan->n_bits = instruction_columns(form, dot, plan);
    if (plan->n_bits < unit->least_n_bits)
        return "a thread has too few registers";
    plan->sides[1] = make_side(dot, 1, form->layouts->of_ops[dot->id], slice_bits);
    give_tile(form, dot, &plan->sides[1]);
    if (!describe_side(&plan->sides[1], plan->n_bits))
        return type_bytes(operand(dot, 1)->type) == 2 ? "the rows of the right operand's tile do not suit it"
                                                      : "a right operand of 8 or 32 bits must run along K in memory";
    plan->sides[0] = plan_fragments(form, dot, 0, false);
    describe_side(&plan->sides[0], unit->m_bits);
    plan->unit = unit;
    return NULL;
}

static bool uses_tensor_cores(const Form *form, const Op *dot)
{
    return form->techniques.has_tensor_cores && dot_suits_tensor_cores(dot);
}

/* A kernel's dots share the allowance, since nvcc's time grows with their sum. */
static int unrolled_fmas(const Form *form)
{
    const Survey *survey = form->survey;
    int count = 2 * MAX_UNROLLED_FMAS;
    for (int i = 0; i < survey->ops.count && count > MIN_UNROLLED_FMAS; i++)
        if (survey->ops.items[i]->kind == OP_DOT && !uses_tensor_cores(form, survey->ops.items[i]))
            count /= 2;
    return count;
}

static void plan_fmas(const Form *form, const Op *dot, DotForm *plan)
{
    const Layout *layout = form->layouts->of_ops[dot->id];
    const int slice_bits = minimum(dot_shape(dot).k, form->techniques.has_vectors ? FMA_SLICE_BITS : 0);
    for (int i = 0; i < 2; i++) {
        DotSide *side = &plan->sides[i];
        *side = make_side(dot, i, layout, slice_bits);
        list_add_set(&side->layout.registers, bit_range(side->first_k, slice_bits));
        give_tile(form, dot, side);
        side->source = FROM_ELEMENTS;
    }
    const int per_slice = 1 << (layout->registers.count + slice_bits);
    plan->unrolled_bits = trailing_zeros((uint64_t)maximum(unrolled_fmas(form) / per_slice, 1));
    plan->is_by_elements = !form->techniques.has_register_tiles;
    /* A factor that the last instruction read needs no bank of registers. Only large tiles are bound by those. */
    const int column_bits = list_filter(&layout->registers, bit_range(0, dot_shape(dot).n)).count;
    plan->zigzags = form->techniques.is_tuned && type_is(result(dot)->type, SCALAR_FP32) &&
                    minimum(column_bits, layout->registers.count - column_bits) >= MIN_ZIGZAG_BITS;
    plan->unit = &matrix_units[MATRIX_FMA];
}

static void plan_partial_sums(const Op *dot, DotForm *plan)
{
    const int depth = dot->as.dot.imprecise_depth, k_bits = dot_shape(dot).k;
    const bool is_whole_sum = is_zero_constant(operand(dot, 2)) && depth >= 1 << k_bits;
    plan->has_partial_sums = depth != ANY_DEPTH && !is_whole_sum;
    const int slice_bits = matrix_units[MATRIX_MMA].k_byte_bits;
    while (slice_bits + plan->partial_bits < k_bits && 2 << (slice_bits + plan->partial_bits) <= depth)
        plan->partial_bits++;
}

static DotForm plan_dot(const Form *form, const Op *dot)
{
    DotForm plan = {.refusal = {dot->span, NULL}};
    if (!uses_tensor_cores(form, dot)) {
        plan.refusal.reason = dot_suits_tensor_cores(dot) ? "tensor cores come at a higher --level"
                                                          : "tensor cores take no such type, precision or shape";
        plan_fmas(form, dot, &plan);
        return plan;
    }
    plan_partial_sums(dot, &plan);
    if (form->target->matrix->reads_shared_memory)
        plan.refusal.reason = plan_descriptors(form, dot, &plan);
    if (plan.unit)
        return plan;
    plan.unit = &matrix_units[MATRIX_MMA];
    plan.n_bits = plan.unit->least_n_bits;
    for (int i = 0; i < 2; i++)
        plan.sides[i] = plan_fragments(form, dot, i, suits_pairs(form, dot));
    return plan;
}

void plan_dots(Form *form)
{
    const Survey *survey = form->survey;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (op->kind != OP_DOT)
            continue;
        const DotForm plan = plan_dot(form, op);
        form->dots[op->id] = arena_copy(survey->kernel->arena, &plan, sizeof plan);
        form->has_async_multiplies |= plan.unit->reads_shared_memory;
    }
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (!may_lose_left_operand(form, op))
            continue;
        DotForm *plan = form->dots[op->id];
        plan->sides[0] = fragments_from_tile(form, op, 0, false);
        describe_side(&plan->sides[0], plan->unit->m_bits);
    }
}

Refusal first_dot_refusal(const Form *form)
{
    for (int i = 0; i < form->survey->ops.count; i++) {
        const DotForm *dot = form->dots[form->survey->ops.items[i]->id];
        if (dot && dot->refusal.reason)
            return dot->refusal;
    }
    return (Refusal){form->survey->kernel->span, "it has no dot"};
}
