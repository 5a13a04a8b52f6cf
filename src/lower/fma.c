/* fma.c: dot without tensor cores. Each thread keeps a tile of the result, and adds outer products to it; or, as
 * in a textbook, it works out one element after another.
 */
#include "lower/dot.h"
#include "lower/point.h"
#include "lower/storage.h"
#include "lower/write.h"

enum { TEXTBOOK_UNROLL_COUNT = 4 };

static void add_product(Lowering *lowering, const Op *dot, Expression *sum, Expression *factors[2])
{
    Arena *arena = lowering->arena;
    for (int i = 0; i < 2; i++)
        if (operand(dot, i)->type.scalar != result(dot)->type.scalar)
            factors[i] = make_cast(arena, value_type(lowering, result(dot)), factors[i]);
    write_assignment(lowering, sum, make_binary(arena, sum, "+", make_binary(arena, factors[0], "*", factors[1])));
}

/* Declares the number that these bits of the point make, and has `named` take them from there. */
static void name_axis(Lowering *lowering, const Point *point, uint32_t axis, const char *name, Point *named)
{
    BitList bits = {0};
    list_add_set(&bits, axis);
    if (!bits.count)
        return;
    Variable *variable = declare(lowering, C_INT, name, 0, bits_number(lowering, point, &bits));
    variable->range_bits = bits.count;
    bind_bits(named, &bits, variable);
}

static void multiply_by_elements(Lowering *lowering, const Op *dot, const Storage *total)
{
    const Operand operands[2] = {begin_operand(lowering, dot, 0), begin_operand(lowering, dot, 1)};
    const DotShape shape = dot_shape(dot);
    note_reads(lowering, operands);
    Point point = thread_point(lowering, &total->layout), named = {0};
    iterate(lowering, &point, &total->layout.registers, ELEMENT_COUNTER);
    name_axis(lowering, &point, bit_range(shape.n + shape.m, shape.batch), "batch|tile_batch", &named);
    name_axis(lowering, &point, bit_range(shape.n, shape.m), "row|tile_row", &named);
    name_axis(lowering, &point, bit_range(0, shape.n), "column|tile_column", &named);
    Variable *depth = counter_create(lowering, "k|tile_k", shape.k);
    Statement *loop = open_counter(lowering, depth, 0);
    if (loop)
        loop->unroll_count = number(lowering, TEXTBOOK_UNROLL_COUNT);
    Expression *factors[2];
    for (int i = 0; i < 2; i++) {
        Point at = side_point(&operands[i].side, &named, value_bits(result(dot)));
        bind_bits(&at, &operands[i].side.k_bits, depth);
        factors[i] = operand_element(lowering, &operands[i], at);
    }
    add_product(lowering, dot, storage_place(lowering, total, &point), factors);
}

/* Reads a slice of one operand into registers, by vectors where the tile has them. */
static void read_slice(Lowering *lowering, Operand *operand, Variable *slice)
{
    DotSide *side = &operand->side;
    Point point = operand->point;
    bind_bits(&point, &side->k_bits, slice);
    BitList *registers = &side->layout.registers;
    BitList vector = {0};
    const int bytes = type_bytes(side->value->type);
    for (int i = 0; i < registers->count && lowering->form->techniques.has_vectors; i++)
        for (int count = vector.count + 1; bytes << count <= 1 << VECTOR_BYTE_BITS; count++)
            if (!(bit_range(registers->bits[i], count) & ~list_set(registers)) &&
                lies_at(side, registers->bits[i], count, 0))
                vector.count = 0, list_add_set(&vector, bit_range(registers->bits[i], count));
    *registers = list_with_prefix(registers, &vector);
    operand->array = declare(lowering, value_type(lowering, side->value), derived_name(lowering, side->value, "slice"),
                             array_length(registers), NULL);
    Body *outer = lowering->body;
    const BitList rest = list_slice(registers, vector.count, MAX_INDEX_BITS);
    iterate(lowering, &point, &rest, ELEMENT_COUNTER);
    Expression *to = array_place(lowering, operand->array, &point, registers),
               *from = operand_element(lowering, operand, point);
    operand->array->is_aligned = vector.count > 0;
    if (vector.count)
        write_call(lowering, copy_call(lowering, bytes << vector.count, make_address(lowering->arena, to),
                                       make_address(lowering->arena, from)));
    else
        write_assignment(lowering, to, from);
    lowering->body = outer;
}

/* Opens the loop over slices, in rounds if it is too long to unroll. */
static Variable *open_slices(Lowering *lowering, int bits, int unrolled_bits)
{
    Arena *arena = lowering->arena;
    if (bits <= unrolled_bits) {
        Variable *slice = counter_create(lowering, "slice|s", bits);
        open_counter(lowering, slice, 0);
        return slice;
    }
    Variable *round = counter_create(lowering, "round|lap", bits - unrolled_bits);
    open_counter(lowering, round, 0)->unroll_count = number(lowering, 1);
    Expression *hidden =
        CALL_HELPER(arena, HELPER_HIDE_COUNTER, NULL, use(lowering, round), number(lowering, 1 << round->range_bits));
    Variable *step = counter_create(lowering, "step|substep", unrolled_bits);
    Variable *slice =
        declare(lowering, C_INT, step ? "first_slice" : "slice|s", 0, make_scaled(arena, hidden, 1 << unrolled_bits));
    if (open_counter(lowering, step, 0))
        slice = declare(lowering, C_INT, "slice|s", 0, make_sum(arena, use(lowering, slice), use(lowering, step)));
    slice->range_bits = bits;
    return slice;
}

/* Opens the loops over a thread's rows and columns. */
static Point iterate_sums(Lowering *lowering, const Op *dot, const BitList *registers)
{
    Arena *arena = lowering->arena;
    const uint32_t in_columns = bit_range(0, dot_shape(dot).n);
    const BitList rows = list_filter(registers, ~in_columns), columns = list_filter(registers, in_columns);
    Point point = {0};
    Variable *row = iterate(lowering, &point, &rows, "m|tile_m");
    if (!lowering->form->dots[dot->id]->zigzags) {
        iterate(lowering, &point, &columns, "n|tile_n");
        return point;
    }
    Variable *counter = counter_create(lowering, ELEMENT_COUNTER, columns.count);
    open_counter(lowering, counter, 0);
    Expression *is_odd = make_binary(arena, use(lowering, row), "%", number(lowering, 2));
    Expression *back = make_binary(arena, number(lowering, (1 << columns.count) - 1), "-", use(lowering, counter));
    Variable *column =
        declare(lowering, C_INT, "n|tile_n", 0, make_select(arena, is_odd, back, use(lowering, counter)));
    annotate(lowering->body->last, "a zigzag, so that each product shares a factor with the last");
    column->range_bits = columns.count;
    bind_bits(&point, &columns, column);
    return point;
}

static void multiply_by_outer_products(Lowering *lowering, const Op *dot, const Storage *total)
{
    Operand operands[2];
    for (int i = 0; i < 2; i++) {
        operands[i] = begin_operand(lowering, dot, i);
        aim_operand(lowering, &operands[i], thread_point(lowering, &operands[i].side.layout));
    }
    note_reads(lowering, operands);
    const int slices = operands[0].side.k_bits.count, slice_bits = dot_shape(dot).k - slices;
    Variable *slice = open_slices(lowering, slices, lowering->form->dots[dot->id]->unrolled_bits);
    for (int i = 0; i < 2; i++)
        read_slice(lowering, &operands[i], slice);

    Variable *depth = counter_create(lowering, "k|depth|d", slice_bits);
    open_counter(lowering, depth, 0);
    const Point point = iterate_sums(lowering, dot, &total->layout.registers);
    Expression *factors[2];
    for (int i = 0; i < 2; i++) {
        const DotSide *side = &operands[i].side;
        Point at = side_point(side, &point, value_bits(result(dot)));
        BitList k_bits = {0};
        list_add_set(&k_bits, bit_range(side->first_k, slice_bits));
        bind_bits(&at, &k_bits, depth);
        factors[i] = array_place(lowering, operands[i].array, &at, &side->layout.registers);
    }
    add_product(lowering, dot, storage_place(lowering, total, &point), factors);
}

void multiply_with_fmas(Lowering *lowering, const Op *dot)
{
    const Storage *total = start_total(lowering, dot);
    if (lowering->form->dots[dot->id]->is_by_elements)
        multiply_by_elements(lowering, dot, total);
    else
        multiply_by_outer_products(lowering, dot, total);
}
