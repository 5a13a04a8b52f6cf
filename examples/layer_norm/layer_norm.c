/* layer_norm.c: runs both kernels of layer_norm.blk, the forward pass and then the backward pass, and checks them. */
#include "../support.h"
#include "layer_norm_kernels.h"

enum { ROWS = 75, WIDTH = 1000, COUNT = ROWS * WIDTH };
static const float epsilon = 1e-5F;

typedef struct Problem {
    float x[COUNT], dy[COUNT], weight[WIDTH], bias[WIDTH];
    double y[COUNT], dx[COUNT], dweight[WIDTH], dbias[WIDTH];
} Problem;

static void reference_row(Problem *problem, int start)
{
    const float *x = problem->x + start, *dy = problem->dy + start;
    double mean = 0, variance = 0, slope = 0, shift = 0, normal[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        mean += (double)x[i] / WIDTH;
    for (int i = 0; i < WIDTH; i++)
        variance += (x[i] - mean) * (x[i] - mean) / WIDTH;
    const double rstd = 1 / sqrt(variance + epsilon);
    for (int i = 0; i < WIDTH; i++) {
        normal[i] = (x[i] - mean) * rstd;
        slope += normal[i] * dy[i] * problem->weight[i] / WIDTH;
        shift += (double)dy[i] * problem->weight[i] / WIDTH;
    }
    for (int i = 0; i < WIDTH; i++) {
        problem->y[start + i] = normal[i] * problem->weight[i] + problem->bias[i];
        problem->dx[start + i] = ((double)dy[i] * problem->weight[i] - normal[i] * slope - shift) * rstd;
        problem->dweight[i] += dy[i] * normal[i];
        problem->dbias[i] += dy[i];
    }
}

static bool run_and_check(const Problem *problem)
{
    float *x = to_device(problem->x, sizeof problem->x), *dy = to_device(problem->dy, sizeof problem->dy);
    float *weight = to_device(problem->weight, sizeof problem->weight);
    float *bias = to_device(problem->bias, sizeof problem->bias);
    float *y = device_array(sizeof problem->x), *dx = device_array(sizeof problem->x);
    float *mean = device_array(ROWS * sizeof(float)), *rstd = device_array(ROWS * sizeof(float));
    float *dweight = device_array(sizeof problem->weight), *dbias = device_array(sizeof problem->bias);
    CHECK_CUDA(cudaMemset(dweight, 0, sizeof problem->weight));
    CHECK_CUDA(cudaMemset(dbias, 0, sizeof problem->bias));

    CHECK_CUDA(layer_norm_forward_run(NULL, x, weight, bias, y, mean, rstd, ROWS, WIDTH, epsilon));
    CHECK_CUDA(layer_norm_backward_run(NULL, x, dy, weight, mean, rstd, dx, dweight, dbias, ROWS, WIDTH));

    bool is_right = device_matches("y", y, problem->y, COUNT, 1e-5);
    is_right &= device_matches("dx", dx, problem->dx, COUNT, 1e-5);
    is_right &= device_matches("dweight", dweight, problem->dweight, WIDTH, 1e-5);
    is_right &= device_matches("dbias", dbias, problem->dbias, WIDTH, 1e-5);
    float *arrays[] = {x, dy, weight, bias, y, dx, mean, rstd, dweight, dbias};
    for (size_t i = 0; i < sizeof arrays / sizeof arrays[0]; i++)
        CHECK_CUDA(cudaFree(arrays[i]));
    return is_right;
}

int main(void)
{
    static Problem problem;
    require_device();
    fill_random(problem.x, COUNT);
    fill_random(problem.dy, COUNT);
    fill_random(problem.weight, WIDTH);
    fill_random(problem.bias, WIDTH);
    for (int start = 0; start < COUNT; start += WIDTH)
        reference_row(&problem, start);
    return run_and_check(&problem) ? EXIT_SUCCESS : EXIT_FAILURE;
}
