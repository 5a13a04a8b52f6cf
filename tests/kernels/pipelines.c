/* pipelines.c: references for pipelines.blk. */
#include "harness.h"
#include "pipelines_kernels.h"

#include "matrices.h"

enum { ROWS = 64, COLUMNS = 32, DEPTH = 192 };

typedef struct Operands {
    void *a, *b, *c;
} Operands;

static Operands operands(int rows)
{
    const Matrix a = matrix(FP16, rows, DEPTH, BY_ROWS, 0), b = matrix(FP16, DEPTH, COLUMNS, BY_ROWS, 0);
    const Matrix c = matrix(FP32, rows, COLUMNS, BY_ROWS, 0);
    want_product(c, a, b);
    return (Operands){a.array->device, b.array->device, c.array->device};
}

static void nested(void)
{
    const Operands given = operands(ROWS);
    LAUNCH(nested_run(NULL, given.a, given.b, given.c, DEPTH));
}

static void resumed(void)
{
    const Operands given = operands(ROWS);
    LAUNCH(resumed_run(NULL, given.a, given.b, given.c, DEPTH));
}

static void flattened(void)
{
    const Operands given = operands(ROWS);
    LAUNCH(flattened_run(NULL, given.a, given.b, given.c, DEPTH));
}

static void clamped(void)
{
    const Operands given = operands(ROWS + 5);
    LAUNCH(clamped_run(NULL, given.a, given.b, given.c, DEPTH, ROWS + 5));
}

static void from_tables(void)
{
    const Operands given = operands(ROWS);
    Array *inputs = input(I64, 2), *results = input(I64, 1);
    put_integer(inputs, 0, (int64_t)(intptr_t)given.a);
    put_integer(inputs, 1, (int64_t)(intptr_t)given.b);
    put_integer(results, 0, (int64_t)(intptr_t)given.c);
    LAUNCH(from_tables_run(NULL, inputs->device, results->device, DEPTH));
}

static void awaited(void)
{
    const Matrix a = matrix(FP16, ROWS, DEPTH, BY_ROWS, 0), source = matrix(FP16, DEPTH, COLUMNS, BY_ROWS, 0);
    const Matrix c = matrix(FP32, ROWS, COLUMNS, BY_ROWS, 0);
    Array *b = filled(FP16, DEPTH * COLUMNS, 0), *flag = filled(I32, 1, 0);
    for (int i = 0; i < b->count; i++)
        want(b, i, at(source.array, i));
    want(flag, 0, 1);
    want_product(c, a, source);
    LAUNCH(awaited_run(NULL, a.array->device, b->device, c.array->device, source.array->device, b->device, flag->device,
                       DEPTH));
}

TESTS(nested, resumed, flattened, clamped, from_tables, awaited)
