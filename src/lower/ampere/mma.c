/* mma.c: dot by mma.sync, with fragments from ldmatrix. An operand that already lies in the threads that mma wants
 * it in, as an earlier dot's result does, stays in registers.
 */
#include "lower/ampere/mma.h"

#include "lower/point.h"
#include "lower/storage.h"
#include "lower/write.h"
#include "plan/pipeline.h"

enum { SUMS_OF_LANE_BITS = 2 }; /* in one instruction */

Operand begin_fragments(Lowering *lowering, const Op *dot, int index)
{
    Operand operand = begin_operand(lowering, dot, index);
    const DotSide *side = &operand.side;
    Point point = thread_point(lowering, &side->layout);
    /* For ldmatrix, lane l instead gives the address of row l % 8 of matrix l / 8. */
    for (int bit = 0; side->source == FROM_MATRICES && bit < LANE_BITS; bit++)
        point.bits[side->layout.thread[bit]] = (Bit){0};
    for (int bit = 0; side->source == FROM_MATRICES && bit < MATRIX_ROW_BITS + side->matrix_bits; bit++) {
        const int row_bit = (side->transposes ? side->first_k : side->first_own) + bit;
        point.bits[bit < MATRIX_ROW_BITS ? row_bit : side->words.bits[bit - MATRIX_ROW_BITS]] =
            (Bit){lowering->out->thread, (int8_t)bit, 0};
    }
    aim_operand(lowering, &operand, point);
    return operand;
}

static Expression *word_address(Lowering *lowering, const Operand *operand, Expression *index)
{
    Arena *arena = lowering->arena;
    index = make_sum(arena, make_scaled(arena, operand->set, 1 << operand->side.words.count), index);
    return make_address(arena, make_index(arena, use(lowering, operand->array), index));
}

static void fill_word(Lowering *lowering, const Operand *operand, Point point, Expression *to)
{
    const DotSide *side = &operand->side;
    Body *outer = lowering->body;
    BitList bits = {0};
    list_add_set(&bits, bit_range(side->first_k, side->word_bits));
    Variable *word = declare(lowering, value_type(lowering, side->value), "word", 1 << bits.count, NULL);
    word->is_aligned = true;
    iterate(lowering, &point, &bits, ELEMENT_COUNTER);
    Expression *place = array_place(lowering, word, &point, &bits);
    write_assignment(lowering, place, operand_element(lowering, operand, point));
    lowering->body = outer;
    write_call(lowering, copy_call(lowering, WORD_BYTES, to, use(lowering, word)));
}

void fill_fragments(Lowering *lowering, Operand *operand, Variable *slice)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    const DotSide *side = &operand->side;
    if (!operand->array)
        operand->array =
            declare(lowering, C_UINT32, derived_name(lowering, side->value, "fragments"), 1 << side->words.count, NULL);
    Point point = operand->point;
    if (slice)
        bind_bits(&point, &side->k_bits, slice);
    const BitList rest = list_slice(&side->words, side->matrix_bits, MAX_INDEX_BITS);
    iterate(lowering, &point, &rest, GROUP_COUNTER);
    Expression *to = word_address(lowering, operand,
                                  make_scaled(arena, bits_number(lowering, &point, &rest), 1 << side->matrix_bits));
    if (side->source == FROM_MATRICES)
        write_call(lowering, CALL_HELPER(arena, HELPER_LOAD_MATRICES_X1 + side->matrix_bits,
                                         side->transposes ? "_transposed" : NULL, to,
                                         make_address(arena, operand_element(lowering, operand, point))));
    else
        fill_word(lowering, operand, point, to);
    lowering->body = outer;
}

const char *instruction_type(Arena *arena, const Op *dot)
{
    static const char *const names[NUM_SCALARS] = {
        [SCALAR_I8] = "s8",    [SCALAR_FP8E4] = "e4m3", [SCALAR_FP8E5] = "e5m2",
        [SCALAR_FP16] = "f16", [SCALAR_BF16] = "bf16",  [SCALAR_FP32] = "tf32"};
    const Type left = operand(dot, 0)->type, right = operand(dot, 1)->type;
    if (type_is_float(left) && type_bytes(left) == 1)
        return string_format(arena, "%s_%s", names[left.scalar], names[right.scalar]);
    return dot->as.dot.allow_tf32x3 ? "tf32x3" : names[left.scalar];
}

static void multiply_slice(Lowering *lowering, const Op *dot, const Storage *total, const Operand *operands)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    const BitList tiles = list_slice(&total->layout.registers, SUMS_OF_LANE_BITS, MAX_INDEX_BITS);
    const uint32_t columns = bit_range(0, dot_shape(dot).n);
    Point point = {0};
    iterate_tiles(lowering, &point, &tiles, ~columns, "m|tile_m");
    iterate_tiles(lowering, &point, &tiles, columns, "n|tile_n");
    Variable *partial = NULL;
    if (lowering->form->dots[dot->id]->has_partial_sums) {
        partial = declare(lowering, C_FLOAT, "partial|partial_sums", 1 << SUMS_OF_LANE_BITS, number(lowering, 0));
        annotate(lowering->body->last, "tensor cores keep few bits of a sum of fp8");
    }
    Expression *arguments[3] = {partial ? use(lowering, partial)
                                        : make_address(arena, storage_place(lowering, total, &point))};
    for (int i = 0; i < 2; i++) {
        const Point at = side_point(&operands[i].side, &point, value_bits(result(dot)));
        arguments[i + 1] = word_address(lowering, &operands[i], bits_number(lowering, &at, &operands[i].side.words));
    }
    Expression *multiply = make_helper_call(arena, HELPER_MMA, instruction_type(arena, dot), arguments, 3);
    multiply->type = c_scalar(operand(dot, 0)->type.scalar);
    write_call(lowering, multiply);
    if (partial)
        add_partial_sum(lowering, total, point, partial, SUMS_OF_LANE_BITS);
    lowering->body = outer;
}

static void begin_operands(Lowering *lowering, const Op *dot, Operand *operands)
{
    for (int i = 0; i < 2; i++)
        operands[i] = begin_fragments(lowering, dot, i);
    note_reads(lowering, operands);
}

RunningProduct begin_product(Lowering *lowering, const Op *loop)
{
    const LoopForm *plan = lowering->form->loops[loop->id];
    const Op *dot = plan->product;
    RunningProduct product = {.dot = dot,
                              .total = lowered(lowering, operand(dot, 2))->storages,
                              .has_two_sets = plan->has_two_sets,
                              .has_spare_stage = loop->as.loop.num_stages > MIN_STAGES};
    if (product.has_two_sets)
        write_comment(lowering, "Two sets of fragments: one is read from shared memory while the other is multiplied.");
    for (int i = 0; i < 2; i++) {
        const DotSide *side = &lowering->form->dots[dot->id]->sides[i];
        const int length = (1 + product.has_two_sets) << side->words.count;
        Variable *array =
            declare(lowering, C_UINT32, derived_name(lowering, side->value, "fragments"), length, number(lowering, 0));
        array->is_pinned = true;
        product.operands[i] = (Operand){*side, .array = array};
    }
    return product;
}

static void multiply_set(Lowering *lowering, const RunningProduct *product, Expression *set)
{
    Operand operands[2] = {product->operands[0], product->operands[1]};
    operands[0].set = operands[1].set = set;
    multiply_slice(lowering, product->dot, product->total, operands);
}

void multiply_held_slice(Lowering *lowering, const RunningProduct *product)
{
    multiply_set(lowering, product, product->has_two_sets ? number(lowering, 1) : NULL);
}

/* Copies compete with reads of fragments, which are most urgent after the barrier. So they start late if they can. */
static void start_copies(Lowering *lowering, const RunningProduct *product, Variable *slice)
{
    Body *body = lowering->body;
    for (int i = 0; i < product->num_copies; i++) {
        if (!product->copies[i].first)
            continue;
        const int place = i != product->larger_copy;
        const int turn =
            product->has_spare_stage && product->has_two_sets ? ((2 * place + 1) << slice->range_bits) / 4 : place;
        annotate(open_if(lowering, make_binary(lowering->arena, use(lowering, slice), "==", number(lowering, turn))),
                 "a later trip's tile starts on its way while the tensor cores work");
        write_statement(lowering, (Statement){.kind = STATEMENT_GROUP, .body = product->copies[i]});
        lowering->body = body;
    }
}

/* The last slice is read, and left in the fragments. */
static void continue_product(Lowering *lowering, const RunningProduct *product)
{
    Arena *arena = lowering->arena;
    Operand operands[2];
    begin_operands(lowering, product->dot, operands);
    Variable *slice = counter_create(lowering, "slice|s", operands[0].side.k_bits.count);
    annotate(open_counter(lowering, slice, 0),
             "Each round reads a slice and multiplies the one before, which may be the last trip's.");
    Expression *set = NULL;
    if (product->has_two_sets)
        set = use(lowering, declare(lowering, C_INT, "set|fragment_set", 0,
                                    make_binary(arena, use(lowering, slice), "%", number(lowering, 2))));
    else
        multiply_held_slice(lowering, product);
    for (int i = 0; i < 2; i++) {
        operands[i].array = product->operands[i].array;
        operands[i].set = set;
        fill_fragments(lowering, &operands[i], slice);
    }
    start_copies(lowering, product, slice);
    if (set)
        multiply_set(lowering, product, make_binary(arena, number(lowering, 1), "-", set));
    lowered(lowering, result(product->dot))->storages = arena_copy(arena, product->total, sizeof(Storage));
}

void multiply_with_mma(Lowering *lowering, const Op *dot)
{
    if (lowering->product) {
        continue_product(lowering, lowering->product);
        return;
    }
    const Storage *total = start_total(lowering, dot);
    Operand operands[2];
    begin_operands(lowering, dot, operands);
    Variable *slice = counter_create(lowering, "slice|s", operands[0].side.k_bits.count);
    open_counter(lowering, slice, 0);
    for (int i = 0; i < 2; i++)
        fill_fragments(lowering, &operands[i], slice);
    multiply_slice(lowering, dot, total, operands);
}
