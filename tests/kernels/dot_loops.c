/* dot_loops.c: references for dot_loops.blk. */
#include "dot_loops_kernels.h"
#include "harness.h"

#include "matrices.h"

typedef struct Problem {
    Matrix a, b, c;
    dim3 grid;
} Problem;

typedef struct Variant {
    Element a, b, c;
    int tile_m, tile_n, tile_k;
} Variant;

enum { TRIP_COUNTS = 6, ORDERS = 4, CASE_COUNT = TRIP_COUNTS + 2 * ORDERS };

/* First each trip count on one whole tile. Then each order of the operands with ragged edges: once with strides that
 * keep rows aligned, and once without. */
static Problem problem(Variant variant, int number)
{
    int m = variant.tile_m, n = variant.tile_n, k = number * variant.tile_k, orders = 0, padding = 0;
    if (number >= TRIP_COUNTS) {
        m += 3;
        n += 3;
        k = 2 * variant.tile_k + 3;
        orders = (number - TRIP_COUNTS) % ORDERS;
        padding = number < TRIP_COUNTS + ORDERS ? 13 : 0;
    }
    describe("%d x %d x %d, orders %d, padding %d", m, n, k, orders, padding);
    Problem made = {.grid = m > variant.tile_m ? grid_of(2, 2, 1) : grid_of(1, 1, 1)};
    made.a = matrix(variant.a, m, k, orders & 1 ? BY_COLUMNS : BY_ROWS, padding);
    made.b = matrix(variant.b, k, n, orders & 2 ? BY_COLUMNS : BY_ROWS, padding);
    made.c = matrix(variant.c, m, n, BY_ROWS, padding);
    want_product(made.c, made.a, made.b);
    return made;
}

#define MATMUL_TEST(name, a_element, b_element, c_element)                                                             \
    static void name(void)                                                                                             \
    {                                                                                                                  \
        for (int i = 0; i < CASE_COUNT; i++) {                                                                         \
            const Problem p = problem((Variant){a_element, b_element, c_element, name##_BM, name##_BN, name##_BK}, i); \
            LAUNCH(name##_launch(NULL, p.grid, p.a.array->device, p.b.array->device, p.c.array->device, p.c.rows,      \
                                 p.c.columns, p.a.columns, p.a.row_stride, p.a.column_stride, p.b.row_stride,          \
                                 p.b.column_stride, p.c.row_stride));                                                  \
        }                                                                                                              \
    }

MATMUL_TEST(of_fp16, FP16, FP16, FP32)
MATMUL_TEST(of_bf16, BF16, BF16, FP32)
MATMUL_TEST(of_tf32, FP32, FP32, FP32)
MATMUL_TEST(of_fp32, FP32, FP32, FP32)
MATMUL_TEST(of_fp64, FP64, FP64, FP64)
MATMUL_TEST(of_i8, I8, I8, I32)
MATMUL_TEST(of_fp8, FP8E4, FP8E5, FP32)

TESTS(of_fp16, of_bf16, of_tf32, of_fp32, of_fp64, of_i8, of_fp8)
