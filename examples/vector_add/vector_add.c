/* vector_add.c: calls the kernel in vector_add.blk from C, and checks the sums. */
#include "../support.h"
#include "vector_add_kernels.h"

enum { COUNT = 100003 };

int main(void)
{
    static float x[COUNT], y[COUNT];
    static double expected[COUNT];
    require_device();
    fill_random(x, COUNT);
    fill_random(y, COUNT);
    for (int i = 0; i < COUNT; i++)
        expected[i] = x[i] + y[i];

    float *device_x = to_device(x, sizeof x);
    float *device_y = to_device(y, sizeof y);
    float *device_z = device_array(sizeof x);
    CHECK_CUDA(vector_add_run(NULL, device_x, device_y, device_z, COUNT));
    const bool is_right = device_matches("vector_add", device_z, expected, COUNT, 0);

    CHECK_CUDA(cudaFree(device_x));
    CHECK_CUDA(cudaFree(device_y));
    CHECK_CUDA(cudaFree(device_z));
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
