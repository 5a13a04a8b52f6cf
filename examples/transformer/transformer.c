/* transformer.c: one decoder block, with every kernel from transformer.blk, checked against plain C.
 *
 *     x += attention(norm(x) @ qkv) @ out
 *     x += gelu(norm(x) @ up) @ down
 */
#include "../support.h"
#include "transformer_kernels.h"

enum { TOKENS = 100, WIDTH = rms_norm_WIDTH, HEAD = attention_HEAD, HIDDEN = 4 * WIDTH };

typedef struct Weights {
    float attention_gain[WIDTH], network_gain[WIDTH];
    uint16_t qkv[WIDTH * 3 * WIDTH], out[WIDTH * WIDTH], up[WIDTH * HIDDEN], down[HIDDEN * WIDTH]; /* fp16 */
} Weights;

typedef struct Scratch {
    uint16_t normal[TOKENS * WIDTH], qkv[TOKENS * 3 * WIDTH], mixed[TOKENS * WIDTH], hidden[TOKENS * HIDDEN];
} Scratch;

static struct __half *halves(uint16_t *bits)
{
    return (struct __half *)bits;
}

/* All pointers are the device's. Nothing here allocates or waits, so a CUDA graph can capture it. */
static void run_block(cudaStream_t stream, float *x, Weights *weights, Scratch *scratch)
{
    struct __half *normal = halves(scratch->normal), *qkv = halves(scratch->qkv);
    struct __half *mixed = halves(scratch->mixed), *hidden = halves(scratch->hidden);

    CHECK_CUDA(rms_norm_run(stream, x, weights->attention_gain, normal, TOKENS));
    CHECK_CUDA(linear_run(stream, normal, halves(weights->qkv), qkv, TOKENS, 3 * WIDTH, WIDTH));
    CHECK_CUDA(attention_run(stream, qkv, mixed, TOKENS, WIDTH));
    CHECK_CUDA(linear_add_run(stream, mixed, halves(weights->out), x, TOKENS, WIDTH, WIDTH));

    CHECK_CUDA(rms_norm_run(stream, x, weights->network_gain, normal, TOKENS));
    CHECK_CUDA(linear_gelu_run(stream, normal, halves(weights->up), hidden, TOKENS, HIDDEN, WIDTH));
    CHECK_CUDA(linear_add_run(stream, hidden, halves(weights->down), x, TOKENS, WIDTH, HIDDEN));
}

/* The reference keeps 11 bits wherever the kernels store fp16. */
static void round_to_halves(double *values, int count)
{
    for (int i = 0; i < count; i++) {
        int exponent = 0;
        const double fraction = frexp(values[i], &exponent);
        values[i] = ldexp(rint(ldexp(fraction, 11)), exponent - 11);
    }
}

static void reference_norm(const double *x, const float *gain, double *y)
{
    double mean_square = 0;
    for (int i = 0; i < WIDTH; i++)
        mean_square += x[i] * x[i] / WIDTH;
    for (int i = 0; i < WIDTH; i++)
        y[i] = x[i] / sqrt(mean_square + 1e-5) * gain[i];
    round_to_halves(y, WIDTH);
}

static void reference_add_product(const double *x, const uint16_t *w, double *y, int outputs, int inputs)
{
    for (int k = 0; k < inputs; k++)
        for (int i = 0; i < outputs; i++)
            y[i] += x[k] * half_to_float(w[k * outputs + i]);
}

static void reference_attention(double (*qkv)[3 * WIDTH], int token, double *y)
{
    for (int head = 0; head < WIDTH; head += HEAD) {
        double total = 0;
        for (int earlier = 0; earlier <= token; earlier++) {
            double score = 0;
            for (int i = head; i < head + HEAD; i++)
                score += qkv[token][i] * qkv[earlier][WIDTH + i];
            const double weight = exp(score / sqrt(HEAD));
            total += weight;
            for (int i = head; i < head + HEAD; i++)
                y[i] += weight * qkv[earlier][2 * WIDTH + i];
        }
        for (int i = head; i < head + HEAD; i++)
            y[i] /= total;
    }
    round_to_halves(y, WIDTH);
}

/* A token sees only those before it, so the reference can finish one at a time. */
static void reference_block(double *all, const Weights *weights)
{
    static double qkv[TOKENS][3 * WIDTH];
    for (int token = 0; token < TOKENS; token++) {
        double *x = all + token * WIDTH, normal[WIDTH], mixed[WIDTH] = {0}, hidden[HIDDEN] = {0};
        reference_norm(x, weights->attention_gain, normal);
        reference_add_product(normal, weights->qkv, qkv[token], 3 * WIDTH, WIDTH);
        round_to_halves(qkv[token], 3 * WIDTH);
        reference_attention(qkv, token, mixed);
        reference_add_product(mixed, weights->out, x, WIDTH, WIDTH);

        reference_norm(x, weights->network_gain, normal);
        reference_add_product(normal, weights->up, hidden, HIDDEN, WIDTH);
        for (int i = 0; i < HIDDEN; i++)
            hidden[i] *= 0.5 * (1 + erf(hidden[i] / sqrt(2)));
        round_to_halves(hidden, HIDDEN);
        reference_add_product(hidden, weights->down, x, WIDTH, HIDDEN);
    }
}

int main(void)
{
    static Weights weights;
    static float x[TOKENS * WIDTH];
    static double expected[TOKENS * WIDTH];
    require_device();
    fill_random(x, TOKENS * WIDTH);
    fill_random(weights.attention_gain, WIDTH);
    fill_random(weights.network_gain, WIDTH);
    /* Scaled so that each layer's output is about as large as its input. */
    fill_random_halves(weights.qkv, WIDTH * 3 * WIDTH, -1);
    fill_random_halves(weights.out, WIDTH * WIDTH, -2);
    fill_random_halves(weights.up, WIDTH * HIDDEN, -2);
    fill_random_halves(weights.down, HIDDEN * WIDTH, -3);
    for (int i = 0; i < TOKENS * WIDTH; i++)
        expected[i] = x[i];
    reference_block(expected, &weights);

    float *device_x = to_device(x, sizeof x);
    Weights *device_weights = to_device(&weights, sizeof weights);
    Scratch *scratch = device_array(sizeof *scratch);
    run_block(NULL, device_x, device_weights, scratch);
    /* A value that the two sides round to different neighbours in fp16 differs by up to 1e-3 of itself. */
    const bool is_right = device_matches("transformer", device_x, expected, TOKENS * WIDTH, 3e-3);

    CHECK_CUDA(cudaFree(device_x));
    CHECK_CUDA(cudaFree(device_weights));
    CHECK_CUDA(cudaFree(scratch));
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
