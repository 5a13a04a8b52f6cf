/* support.h: what the examples share: error checks, copies to and from the device, test data and comparison.
 *
 * These are ordinary CUDA runtime calls. The CPU runtime provides them too, so an example is the same for both devices.
 */
#ifndef B2CU_EXAMPLES_SUPPORT_H
#define B2CU_EXAMPLES_SUPPORT_H

#include <cuda_runtime_api.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_NO_DEVICE = 77 };

#define CHECK_CUDA(call) check_cuda(call, #call)

static inline void check_cuda(cudaError_t status, const char *call)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
        exit(EXIT_FAILURE);
    }
}

static inline void require_device(void)
{
    int count = 0;
    if (cudaGetDeviceCount(&count) != cudaSuccess || count == 0) {
        puts("Skipped: there is no GPU.");
        exit(EXIT_NO_DEVICE);
    }
}

/* Its bytes start as 0xff, so a float that no kernel writes is NaN. */
static inline void *device_array(size_t size)
{
    void *device = NULL;
    CHECK_CUDA(cudaMalloc(&device, size));
    CHECK_CUDA(cudaMemset(device, 0xff, size));
    return device;
}

static inline void *to_device(const void *host, size_t size)
{
    void *device = device_array(size);
    CHECK_CUDA(cudaMemcpy(device, host, size, cudaMemcpyHostToDevice));
    return device;
}

/* Waits for earlier launches on the default stream. */
static inline void to_host(void *host, const void *device, size_t size)
{
    CHECK_CUDA(cudaMemcpy(host, device, size, cudaMemcpyDeviceToHost));
}

static inline uint32_t random_bits(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(state >> 32);
}

/* From -1 to 1. */
static inline float random_float(void)
{
    return (float)(random_bits() >> 8) / (1 << 23) - 1;
}

static inline void fill_random(float *values, int count)
{
    for (int i = 0; i < count; i++)
        values[i] = random_float();
}

/* C has no portable fp16 type, so the host handles the bits: a sign, five of exponent and ten of fraction. */
static inline float half_to_float(uint16_t bits)
{
    const int exponent = bits >> 10 & 31, fraction = bits & 1023;
    if (exponent == 31)
        return NAN;
    const float magnitude = exponent ? ldexpf((float)(1024 + fraction), exponent - 25) : ldexpf((float)fraction, -24);
    return bits >> 15 ? -magnitude : magnitude;
}

/* Either sign, with a magnitude from 1/16 to 1, times 2^exponent. */
static inline void fill_random_halves(uint16_t *halves, int count, int exponent)
{
    for (int i = 0; i < count; i++)
        halves[i] = (uint16_t)((random_bits() & 0x8fff) + ((11 + exponent) << 10));
}

/* Prints a verdict. Each value must lie within tolerance * (1 + |expected|) of the expected one. */
static inline bool matches(const char *name, const float *values, const double *expected, int count, double tolerance)
{
    double largest = 0;
    for (int i = 0; i < count; i++) {
        const double error = fabs(values[i] - expected[i]);
        if (!(error <= tolerance * (1 + fabs(expected[i])))) {
            printf("%s: WRONG: element %d is %g, expected %g\n", name, i, values[i], expected[i]);
            return false;
        }
        largest = error > largest ? error : largest;
    }
    printf("%s: all %d values are right (largest error %.2g)\n", name, count, largest);
    return true;
}

static inline bool device_matches(const char *name, const float *device, const double *expected, int count,
                                  double tolerance)
{
    const size_t size = (size_t)count * sizeof(float);
    float *values = malloc(size);
    if (!values)
        exit(EXIT_FAILURE);
    to_host(values, device, size);
    const bool is_right = matches(name, values, expected, count, tolerance);
    free(values);
    return is_right;
}

#endif
