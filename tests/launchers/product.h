/* product.h: a problem for the matmul of stress.blk. Its values are small integers, so the result is exact. */
#ifndef B2CU_TESTS_PRODUCT_H
#define B2CU_TESTS_PRODUCT_H

#include "../../examples/support.h"
#include "stress_kernels.h"

#define REQUIRE(condition) require(condition, #condition, __FILE__, __LINE__)

static inline void require(bool holds, const char *condition, const char *file, int line)
{
    if (!holds) {
        fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
        exit(EXIT_FAILURE);
    }
}

/* The CPU runtime fills what it allocates, which takes long for an array that is mostly gaps. */
static inline void *sparse_array(size_t size)
{
    void *array = NULL;
#ifdef B2CU_CPU_RUNTIME
    array = malloc(size);
    REQUIRE(array != NULL);
#else
    CHECK_CUDA(cudaMalloc(&array, size));
#endif
    return array;
}

enum { ROWS = 264, COLUMNS = 128, DEPTH = 128 };

typedef struct Product {
    uint16_t *a, *b;
    float *c;
    int64_t stride; /* of a's rows; an odd one rules out the Hopper form */
    int seed;
} Product;

/* 0, 1 or 2. */
static inline int element(int seed, int row, int column)
{
    return (row * 7 + column * column + row * column / 5 + seed) % 3;
}

static inline void put_row(uint16_t *to, int seed, int row, int count)
{
    static const uint16_t halves[] = {0x0000, 0x3c00, 0x4000};
    uint16_t values[DEPTH + COLUMNS];
    for (int i = 0; i < count; i++)
        values[i] = halves[element(seed, row, i)];
    CHECK_CUDA(cudaMemcpy(to, values, (size_t)count * sizeof *values, cudaMemcpyHostToDevice));
}

/* Also clears the result, and waits until all that is done. */
static inline void fill_product(Product *product, int seed)
{
    product->seed = seed;
    for (int row = 0; row < ROWS; row++)
        put_row(product->a + row * product->stride, seed, row, DEPTH);
    for (int row = 0; row < DEPTH; row++)
        put_row(product->b + row * COLUMNS, 1, row, COLUMNS);
    CHECK_CUDA(cudaMemset(product->c, 0xff, sizeof(float) * ROWS * COLUMNS));
    CHECK_CUDA(cudaDeviceSynchronize());
}

static inline Product new_product(int64_t stride, int seed)
{
    Product product = {sparse_array(sizeof(uint16_t) * ROWS * (size_t)stride),
                       device_array(sizeof(uint16_t) * DEPTH * COLUMNS), device_array(sizeof(float) * ROWS * COLUMNS),
                       stride, seed};
    fill_product(&product, seed);
    return product;
}

static inline cudaError_t run_product(cudaStream_t stream, const Product *product)
{
    return matmul_run(stream, (struct __half *)product->a, (struct __half *)product->b, product->c, ROWS, COLUMNS,
                      DEPTH, product->stride);
}

static inline void check_signed_product(const Product *product, int sign)
{
    static float c[ROWS][COLUMNS];
    to_host(c, product->c, sizeof c);
    for (int row = 0; row < ROWS; row++) {
        /* Every seventh column, starting elsewhere in each row. */
        for (int column = row % 7; column < COLUMNS; column += 7) {
            int total = 0;
            for (int k = 0; k < DEPTH; k++)
                total += element(product->seed, row, k) * element(1, k, column);
            REQUIRE(c[row][column] == (float)(sign * total));
        }
    }
}

static inline void check_product(const Product *product)
{
    check_signed_product(product, 1);
}

static inline void free_product(Product *product)
{
    CHECK_CUDA(cudaFree(product->a));
    CHECK_CUDA(cudaFree(product->b));
    CHECK_CUDA(cudaFree(product->c));
}

#endif
