/* puzzles.c: checks each solution in puzzles.blk against plain loops. */
#include "../support.h"
#include "puzzles_kernels.h"

enum { CAPACITY = 9000, WIDTH = 100, HEIGHT = 90, LONG_ROW = 200 };

/* Every puzzle takes its inputs from the start of these arrays. */
typedef struct Inputs {
    float a[CAPACITY], b[CAPACITY], c[CAPACITY];
    int32_t weights[CAPACITY], shifts[CAPACITY];
} Inputs;

typedef struct Bench {
    const Inputs *host, *device;
    float *z; /* on the device */
    double *expected;
} Bench;

/* Each of these launches a kernel, fills in what is expected, and returns how many values that is. */
typedef int Puzzle(const Bench *bench);

static int expect_constant_add(const Bench *bench, int count)
{
    for (int i = 0; i < count; i++)
        bench->expected[i] = bench->host->a[i] + 10.0;
    return count;
}

static int constant_add(const Bench *bench)
{
    CHECK_CUDA(constant_add_run(NULL, bench->device->a, bench->z));
    return expect_constant_add(bench, constant_add_N);
}

static int constant_add_blocks(const Bench *bench)
{
    CHECK_CUDA(constant_add_blocks_run(NULL, bench->device->a, bench->z, LONG_ROW));
    return expect_constant_add(bench, LONG_ROW);
}

static int expect_outer_add(const Bench *bench, int width, int height)
{
    for (int i = 0; i < width * height; i++)
        bench->expected[i] = (double)bench->host->a[i % width] + bench->host->b[i / width];
    return width * height;
}

static int outer_add(const Bench *bench)
{
    CHECK_CUDA(outer_add_run(NULL, bench->device->a, bench->device->b, bench->z));
    return expect_outer_add(bench, outer_add_WIDTH, outer_add_HEIGHT);
}

static int outer_add_blocks(const Bench *bench)
{
    CHECK_CUDA(outer_add_blocks_run(NULL, bench->device->a, bench->device->b, bench->z, WIDTH, HEIGHT));
    return expect_outer_add(bench, WIDTH, HEIGHT);
}

static int outer_relu(const Bench *bench)
{
    CHECK_CUDA(outer_relu_run(NULL, bench->device->a, bench->device->b, bench->z, WIDTH, HEIGHT));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        bench->expected[i] = fmax((double)bench->host->a[i % WIDTH] * bench->host->b[i / WIDTH], 0);
    return WIDTH * HEIGHT;
}

static int relu_backward(const Bench *bench)
{
    const Inputs *host = bench->host, *device = bench->device;
    CHECK_CUDA(relu_backward_run(NULL, device->a, device->b, device->c, bench->z, WIDTH, HEIGHT));
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const double y = host->b[i / WIDTH];
        bench->expected[i] = host->a[i] * y > 0 ? y * host->c[i] : 0;
    }
    return WIDTH * HEIGHT;
}

static int long_sum(const Bench *bench)
{
    const int rows = 5;
    CHECK_CUDA(long_sum_run(NULL, bench->device->a, bench->z, rows, LONG_ROW));
    for (int i = 0; i < rows * LONG_ROW; i++)
        bench->expected[i / LONG_ROW] += bench->host->a[i];
    return rows;
}

static int long_softmax(const Bench *bench)
{
    enum { ROWS = 4 };
    double totals[ROWS] = {0};
    CHECK_CUDA(long_softmax_run(NULL, bench->device->a, bench->z, ROWS, LONG_ROW));
    for (int i = 0; i < ROWS * LONG_ROW; i++)
        totals[i / LONG_ROW] += exp(bench->host->a[i]);
    for (int i = 0; i < ROWS * LONG_ROW; i++)
        bench->expected[i] = exp(bench->host->a[i]) / totals[i / LONG_ROW];
    return ROWS * LONG_ROW;
}

static int scalar_attention(const Bench *bench)
{
    const Inputs *host = bench->host, *device = bench->device;
    CHECK_CUDA(scalar_attention_run(NULL, device->a, device->b, device->c, bench->z, LONG_ROW));
    for (int i = 0; i < LONG_ROW; i++) {
        double total = 0, mixed = 0;
        for (int j = 0; j < LONG_ROW; j++) {
            const double weight = exp((double)host->a[i] * host->b[j]);
            total += weight;
            mixed += weight * host->c[j];
        }
        bench->expected[i] = mixed / total;
    }
    return LONG_ROW;
}

static int convolution(const Bench *bench)
{
    const int images = 5, side = convolution_SIDE, taps = convolution_TAPS;
    CHECK_CUDA(convolution_run(NULL, bench->device->a, bench->device->b, bench->z, images));
    for (int i = 0; i < images * side * side; i++) {
        const int y = i / side % side, x = i % side;
        for (int dy = 0; dy < taps && y + dy < side; dy++)
            for (int dx = 0; dx < taps && x + dx < side; dx++)
                bench->expected[i] += (double)bench->host->b[dy * taps + dx] * bench->host->a[i + dy * side + dx];
    }
    return images * side * side;
}

static int batched_matmul(const Bench *bench)
{
    const int batches = 4, m = 30, n = 35, depth = 60;
    const Inputs *host = bench->host;
    CHECK_CUDA(batched_matmul_run(NULL, bench->device->a, bench->device->b, bench->z, batches, m, n, depth));
    for (int i = 0; i < batches * m * n; i++) {
        const int batch = i / (m * n), row = i / n % m, column = i % n;
        for (int k = 0; k < depth; k++) {
            const double x = host->a[(batch * m + row) * depth + k];
            bench->expected[i] += x * host->b[(batch * depth + k) * n + column];
        }
    }
    return batches * m * n;
}

static int nibble(const int32_t *words, int index)
{
    return (int)((uint32_t)words[index / 8] >> index % 8 * 4 & 15);
}

static int quantised_matmul(const Bench *bench)
{
    const int m = 32, n = 40, depth = 64;
    const Inputs *host = bench->host, *device = bench->device;
    CHECK_CUDA(
        quantised_matmul_run(NULL, device->a, device->shifts, device->weights, device->b, bench->z, m, n, depth));
    for (int i = 0; i < m * n; i++) {
        for (int k = 0; k < depth; k++) {
            const int index = i / n * depth + k, group = index / quantised_matmul_GROUP;
            const double weight = (double)host->a[group] * (nibble(host->weights, index) - nibble(host->shifts, group));
            bench->expected[i] += weight * host->b[k * n + i % n];
        }
    }
    return m * n;
}

static bool solve(int number, Puzzle *puzzle, const Inputs *host, const Inputs *device)
{
    static double expected[CAPACITY];
    for (int i = 0; i < CAPACITY; i++)
        expected[i] = 0;
    const Bench bench = {host, device, device_array(CAPACITY * sizeof(float)), expected};
    const int count = puzzle(&bench);
    printf("%2d. ", number);
    const bool is_right = device_matches("puzzle", bench.z, expected, count, 2e-5);
    CHECK_CUDA(cudaFree(bench.z));
    return is_right;
}

int main(void)
{
    static Puzzle *const puzzles[] = {constant_add,     constant_add_blocks, outer_add,      outer_add_blocks,
                                      outer_relu,       relu_backward,       long_sum,       long_softmax,
                                      scalar_attention, convolution,         batched_matmul, quantised_matmul};
    static Inputs host;
    require_device();
    fill_random(host.a, CAPACITY);
    fill_random(host.b, CAPACITY);
    fill_random(host.c, CAPACITY);
    for (int i = 0; i < CAPACITY; i++) {
        host.weights[i] = (int32_t)random_bits();
        host.shifts[i] = (int32_t)random_bits();
    }
    Inputs *device = to_device(&host, sizeof host);
    bool is_right = true;
    for (int i = 0; i < (int)(sizeof puzzles / sizeof puzzles[0]); i++)
        is_right &= solve(i + 1, puzzles[i], &host, device);
    CHECK_CUDA(cudaFree(device));
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
