/* matmul.c: multiplies fp16 matrices whose sizes are no multiples of the tile, and checks the product. */
#include "../support.h"
#include "matmul_kernels.h"

enum { M = 200, N = 264, K = 136 };

static double reference(const uint16_t *a, const uint16_t *b, int row, int column)
{
    double total = 0;
    for (int k = 0; k < K; k++)
        total += (double)half_to_float(a[row * K + k]) * half_to_float(b[k * N + column]);
    return total >= 0 ? total : 0.01 * total;
}

int main(void)
{
    static uint16_t a[M * K], b[K * N], c[M * N];
    static float product[M * N];
    static double expected[M * N];
    require_device();
    fill_random_halves(a, M * K, 0);
    fill_random_halves(b, K * N, 0);

    struct __half *device_a = to_device(a, sizeof a);
    struct __half *device_b = to_device(b, sizeof b);
    struct __half *device_c = device_array(sizeof c);
    CHECK_CUDA(matmul_run(NULL, device_a, device_b, device_c, M, N, K, K, 1, N, 1, N, 1));
    to_host(c, device_c, sizeof c);
    CHECK_CUDA(cudaFree(device_a));
    CHECK_CUDA(cudaFree(device_b));
    CHECK_CUDA(cudaFree(device_c));

    for (int i = 0; i < M * N; i++) {
        product[i] = half_to_float(c[i]);
        expected[i] = reference(a, b, i / N, i % N);
    }
    return matches("matmul", product, expected, M * N, 1e-3) ? EXIT_SUCCESS : EXIT_FAILURE;
}
