/* softmax.c: launches the kernel in softmax.blk with a grid of its own choosing, one program to a row. */
#include "../support.h"
#include "softmax_kernels.h"

enum { ROWS = 123, WIDTH = 781, COUNT = ROWS * WIDTH };

_Static_assert(WIDTH <= softmax_BLOCK, "a row must fit in one block");

static void reference(const float *x, double *y)
{
    double total = 0;
    for (int i = 0; i < WIDTH; i++)
        total += exp(x[i]);
    for (int i = 0; i < WIDTH; i++)
        y[i] = exp(x[i]) / total;
}

int main(void)
{
    static float x[COUNT];
    static double expected[COUNT];
    require_device();
    /* exp(100) overflows a float, so these values need the subtraction of the maximum. */
    for (int i = 0; i < COUNT; i++)
        x[i] = 100 + 5 * random_float();
    for (size_t start = 0; start < COUNT; start += WIDTH)
        reference(x + start, expected + start);

    float *device_x = to_device(x, sizeof x);
    float *device_y = device_array(sizeof x);
    const dim3 grid = {ROWS, 1, 1};
    CHECK_CUDA(softmax_launch(NULL, grid, device_x, device_y, WIDTH, WIDTH));
    const bool is_right = device_matches("softmax", device_y, expected, COUNT, 5e-8);

    CHECK_CUDA(cudaFree(device_x));
    CHECK_CUDA(cudaFree(device_y));
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
