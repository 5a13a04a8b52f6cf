/* stages.c: references for stages.blk. */
#include "matrices.h"
#include "stages_kernels.h"

/* Nine trips go round even the longest ring. */
enum { ROWS = 64, MAX_TRIPS = 9 };

/* A trip's tiles follow the last trip's. Those of `a` have ROWS rows, and those of `b` are square. */
static double product(const Array *a, const Array *b, int width, int trip, int i)
{
    double sum = 0;
    for (int k = 0; k < width; k++)
        sum += at(a, (trip * ROWS + i / width) * width + k) * at(b, (trip * width + k) * width + i % width);
    return sum;
}

static Array *tiles(int rows, int columns)
{
    return input(FP16, MAX_TRIPS * rows * columns);
}

static void scale(int trips, int n, int stride)
{
    describe("%d trips, %d scales, %d apart", trips, n, stride);
    Array *a = tiles(ROWS, 32), *b = tiles(32, 32), *z = output(FP32, ROWS * 32);
    Array *scales = input(FP32, MAX_TRIPS + n * stride), *gains = input(FP32, MAX_TRIPS);
    for (int i = 0; i < z->count; i++) {
        double total = 0;
        for (int trip = 0; trip < trips; trip++) {
            const double row = i / 32 < n ? at(scales, trip + i / 32 * stride) : 0;
            const double column = i % 32 < n ? at(scales, trip + i % 32 * stride) : 2;
            total += product(a, b, 32, trip, i) * row * column * at(gains, trip);
        }
        want(z, i, total);
    }
    LAUNCH(scaled_run(NULL, a->device, b->device, scales->device, scales->device, gains->device, z->device, trips, n,
                      stride));
}

static void scaled(void)
{
    scale(0, 64, 1);
    scale(2, 64, 1);
    scale(MAX_TRIPS, 27, 3);
}

static void use_small_loads(Element element, int trips)
{
    describe("%d trips of %s", trips, element == FP64 ? "fp64" : "fp32");
    Array *a = tiles(ROWS, 16), *b = tiles(16, 16), *s = input(element, MAX_TRIPS * 65);
    Array *z = output(element, ROWS * 16), *seen = output(element, MAX_TRIPS * ROWS);
    for (int i = 0; i < z->count; i++) {
        double total = 0, last_row = 0, last_gate = 0;
        for (int trip = 0; trip < trips; trip++) {
            const double gate = trip == 1 ? 2 : at(s, trip * 65 + 64);
            double sum = 0;
            for (int row = 0; row < ROWS; row++)
                sum += at(s, trip * 65 + row);
            total += product(a, b, 16, trip, i) + (gate > 0 ? last_row + sum + gate * last_gate : 0);
            last_row = at(s, trip * 65 + i / 16);
            last_gate = gate;
            want(seen, trip * ROWS + i / 16, last_row);
        }
        want(z, i, total + last_row * last_gate);
    }
    if (element == FP64)
        LAUNCH(of_fp64_run(NULL, a->device, b->device, s->device, z->device, seen->device, trips));
    else
        LAUNCH(of_fp32_run(NULL, a->device, b->device, s->device, z->device, seen->device, trips));
}

static void small_uses(void)
{
    use_small_loads(FP32, 0);
    use_small_loads(FP32, MAX_TRIPS);
    use_small_loads(FP64, MAX_TRIPS);
}

static void rewritten(void)
{
    const int trips = 4;
    Array *a = tiles(ROWS, 16), *b = tiles(16, 16), *s = input(FP32, (trips + 1) * ROWS), *z = output(FP32, ROWS * 16);
    for (int i = 0; i < z->count; i++) {
        double total = 0;
        for (int trip = 0; trip < trips; trip++) {
            total += product(a, b, 16, trip, i) * (at(s, i / 16) + trip);
            want(s, (trip + 1) * ROWS + i / 16, at(s, i / 16) + trip + 1);
        }
        want(z, i, total);
    }
    LAUNCH(rewritten_run(NULL, a->device, b->device, s->device, z->device, trips));
}

static void decayed(void)
{
    Array *a = tiles(ROWS, 32), *b = tiles(32, 32), *decay = input(FP32, MAX_TRIPS * 32), *z = output(FP32, ROWS * 32);
    for (int i = 0; i < z->count; i++) {
        double total = 0;
        for (int k = 0; k < MAX_TRIPS * 32; k++)
            total += at(a, (k / 32 * ROWS + i / 32) * 32 + k % 32) * at(decay, k) * at(b, k * 32 + i % 32);
        want(z, i, total);
    }
    LAUNCH(decayed_run(NULL, a->device, b->device, decay->device, z->device, MAX_TRIPS));
}

static void tile_uses(void)
{
    enum { TILE = ROWS * 16 };
    Array *a = tiles(ROWS, 16), *b = tiles(16, 16), *seen = output(FP16, a->count), *z = output(FP32, TILE);
    for (int i = 0; i < TILE; i++) {
        double total = at(a, (MAX_TRIPS - 1) * TILE + i);
        for (int trip = 0; trip < MAX_TRIPS; trip++) {
            for (int k = 0; k < 16; k++) {
                const int place = trip * TILE + i / 16 * 16 + k;
                const double left = at(a, place) - (trip ? at(a, place - TILE) : 0);
                total += (left + 1) * at(b, (trip * 16 + k) * 16 + i % 16);
            }
            total += at(a, trip * TILE + i);
            want(seen, trip * TILE + i, at(a, trip * TILE + i));
        }
        want(z, i, total);
    }
    LAUNCH(tile_uses_run(NULL, a->device, b->device, seen->device, z->device, MAX_TRIPS));
}

static void two_trips(void)
{
    const int rows = 27;
    for (int way = 0; way < 4; way++) {
        const int padding = way % 2;
        const Matrix a = matrix(FP32, rows, 64, BY_ROWS, padding), b = matrix(FP32, rows, 64, BY_ROWS, padding);
        Array *z = output(FP32, 32 * 32);
        for (int i = 0; i < z->count; i++) {
            double total = 0;
            for (int k = 0; k < 64 && i / 32 < rows; k++)
                total += entry(a, i / 32, k) * (k % 32 < rows ? entry(b, k % 32, k / 32 * 32 + i % 32) : 1);
            want(z, i, total);
        }
        LAUNCH((way < 2 ? two_trips_run : at_once_run)(NULL, a.array->device, b.array->device, z->device, rows,
                                                       a.row_stride));
    }
}

static void gate(int first, int trips, int padding)
{
    describe("from row %d, %d trips, padding %d", first, trips, padding);
    const int rows = 80;
    const Matrix a = matrix(FP16, rows, 96, BY_ROWS, padding);
    const Matrix right[] = {matrix(FP16, 32, 96, BY_ROWS, padding), matrix(FP16, 32, 96, BY_ROWS, padding)};
    Array *z = output(FP32, 2 * ROWS * 32);
    for (int i = 0; i < z->count; i++) {
        const int row = (first + i / 32 % ROWS) % rows;
        double total = 0;
        for (int trip = 0; trip < trips; trip++) {
            total = i < ROWS * 32 ? 0 - total : total;
            for (int k = 0; k < 32; k++)
                total += entry(a, row, trip * 32 + k) * entry(right[i / 32 / ROWS], k, trip * 32 + i % 32);
        }
        want(z, i, total);
    }
    LAUNCH(gated_run(NULL, a.array->device, right[0].array->device, right[1].array->device, z->device, first, rows,
                     trips, a.row_stride));
}

/* The rows end at the array's last, wrap after all but one, and lie wholly in the second period. */
static void gated(void)
{
    gate(16, 3, 0);
    gate(17, 3, 0);
    gate(88, 2, 0);
    gate(0, 3, 1);
    gate(0, 0, 0);
}

TESTS(scaled, small_uses, rewritten, decayed, tile_uses, two_trips, gated)
