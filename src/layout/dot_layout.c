#include "layout/dot_layout.h"

#include "ir/view.h"

/* The least of the tensor cores' instructions. A warp's share of a larger one has the same layout. */
static const MatrixUnit *const MMA = &matrix_units[MATRIX_MMA];

DotShape dot_shape(const Op *dot)
{
    const Shape left = operand(dot, 0)->type.shape, shape = result(dot)->type.shape;
    DotShape bits = {.m = shape.bits[shape.rank - 2], .n = shape.bits[shape.rank - 1], .k = left.bits[left.rank - 1]};
    bits.batch = shape_bits(shape) - bits.m - bits.n;
    return bits;
}

bool dot_suits_tensor_cores(const Op *dot)
{
    const Type type = operand(dot, 0)->type;
    const DotShape shape = dot_shape(dot);
    const bool has_instruction = type_is_float(type)
                                     ? type_bytes(type) < 4 || dot->as.dot.allow_tf32 || dot->as.dot.allow_tf32x3
                                     : type_is(type, SCALAR_I8);
    return has_instruction && shape.m >= MMA->m_bits && shape.n >= MMA->least_n_bits &&
           shape.k + trailing_zeros((uint64_t)type_bytes(type)) >= MMA->k_byte_bits;
}

static Layout with_rest_in_registers(Layout layout, const Op *dot)
{
    list_add_set(&layout.registers, all_bits(result(dot)) & ~layout_thread_set(&layout, 0, MAX_THREAD_BITS));
    return layout;
}

Layout tensor_core_layout(const Op *dot, int num_thread_bits, bool whole_rows)
{
    const DotShape shape = dot_shape(dot);
    /* The accumulator fragment of mma.m16n8: lane l holds columns l % 4 * 2 and the next, of rows l / 4 and 8 more. */
    const int m = shape.n;
    Layout layout = {
        {1, 2, (int8_t)m, (int8_t)(m + 1), (int8_t)(m + 2)}, num_thread_bits, {{0, (int8_t)(m + 3)}, 2}, true};
    int batch = 0, rows = 0, columns = 0;
    for (int bit = LANE_BITS; bit < num_thread_bits; bit++) {
        const bool rows_left = shape.m - rows > MMA->m_bits, columns_left = shape.n - columns > MMA->least_n_bits;
        if (batch < shape.batch)
            batch++;
        else if (rows_left && (whole_rows || !columns_left || shape.m - rows >= shape.n - columns))
            rows++;
        else if (columns_left)
            columns++;
    }
    BitList warps = {0};
    list_add_set(&warps, bit_range(m + MMA->m_bits, rows));
    list_add_set(&warps, bit_range(shape.n - columns, columns) | bit_range(m + shape.m, batch));
    for (int bit = LANE_BITS; bit < num_thread_bits; bit++)
        layout.thread[bit] = (int8_t)(bit - LANE_BITS < warps.count ? warps.bits[bit - LANE_BITS] : COPIES);
    return with_rest_in_registers(layout, dot);
}

Layout register_tile_layout(const Op *dot, int num_thread_bits, bool left_runs_down, bool right_runs_down)
{
    const DotShape shape = dot_shape(dot);
    const int own = maximum(shape.m + shape.n + shape.batch - num_thread_bits, 0);
    const int rows = minimum(shape.m, maximum(own / 2, own - shape.n)), columns = minimum(shape.n, own - rows);
    const int vector = right_runs_down ? 0 : minimum(columns, 2), neighbours = left_runs_down ? minimum(rows, 2) : 0;
    BitList order = {0};
    list_add_set(&order, bit_range(0, vector + shape.n - columns) | bit_range(shape.n + neighbours, shape.m - rows) |
                             bit_range(shape.n + shape.m, shape.batch));
    Layout layout = layout_blocked(&order, vector, num_thread_bits);
    layout.registers = list_slice(&layout.registers, 0, vector);
    layout.is_from_dot = true;
    return with_rest_in_registers(layout, dot);
}
