/* attention.c: references for attention.blk. */
#include "attention_kernels.h"
#include "harness.h"

enum { HEADS = 2, LARGEST_DEPTH = 64 };
static const float scale = 0.5F;
static const int lengths[] = {1, 64, 101};

typedef struct Problem {
    Array *q, *k, *v, *z;
} Problem;

/* Returns the row's greatest score. */
static double want_row(const Problem *p, int depth, int row, int first_key, int last_key, double factor)
{
    double mixed[LARGEST_DEPTH] = {0}, total = 0, peak = -INFINITY;
    for (int key = first_key; key <= last_key; key++) {
        double score = 0;
        for (int d = 0; d < depth; d++)
            score += at(p->q, row * depth + d) * at(p->k, key * depth + d);
        const double weight = exp(score * factor);
        peak = fmax(peak, score * factor);
        total += weight;
        for (int d = 0; d < depth; d++)
            mixed[d] += weight * at(p->v, key * depth + d);
    }
    for (int d = 0; d < depth; d++)
        want(p->z, row * depth + d, mixed[d] / total);
    return peak;
}

static Problem problem(Element element, int length, int depth, bool is_causal)
{
    describe("length %d", length);
    const int count = HEADS * length * depth;
    Problem p;
    p.q = uniform(element, count, -1, 1);
    p.k = uniform(element, count, -1, 1);
    p.v = uniform(element, count, -1, 1);
    p.z = output(element, count);
    for (int row = 0; row < HEADS * length; row++) {
        const int first_key = row / length * length;
        want_row(&p, depth, row, first_key, is_causal ? row : first_key + length - 1, scale);
    }
    tolerate(p.z, element == FP16 ? 1e-3 : 8e-3);
    return p;
}

static void full(void)
{
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        const Problem p = problem(FP16, lengths[i], full_D, false);
        LAUNCH(full_run(NULL, p.q->device, p.k->device, p.v->device, p.z->device, lengths[i], scale));
    }
}

static void causal(void)
{
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        const Problem p = problem(BF16, lengths[i], causal_D, true);
        LAUNCH(causal_run(NULL, p.q->device, p.k->device, p.v->device, p.z->device, lengths[i], scale));
    }
}

static void tall(void)
{
    const int length = 101;
    const Problem p = problem(FP16, length, tall_D, false);
    LAUNCH(tall_run(NULL, p.q->device, p.k->device, p.v->device, p.z->device, length, scale));
}

enum { PROJECTED_LENGTH = 3 * LARGEST_DEPTH };

static Problem projected_problem(int depth, double factor, Array *peaks)
{
    describe("scale %g", factor);
    Problem p;
    p.q = uniform(FP16, PROJECTED_LENGTH * depth, -1, 1);
    p.k = uniform(FP16, PROJECTED_LENGTH * depth, -1, 1);
    p.v = uniform(FP16, PROJECTED_LENGTH * depth, -1, 1);
    p.z = output(FP16, PROJECTED_LENGTH * depth);
    for (int row = 0; row < PROJECTED_LENGTH; row++)
        want(peaks, row, want_row(&p, depth, row, 0, PROJECTED_LENGTH - 1, factor));
    tolerate(p.z, 1e-3);
    tolerate(peaks, 1e-5);
    return p;
}

static void projected(void)
{
    static const float scales[] = {0.5F, -0.5F, 0};
    for (int i = 0; i < COUNT_OF(scales); i++) {
        Array *peaks = output(FP32, PROJECTED_LENGTH);
        const Problem p = projected_problem(projected_D, scales[i], peaks);
        LAUNCH(projected_run(NULL, p.q->device, p.k->device, p.v->device, p.z->device, peaks->device, PROJECTED_LENGTH,
                             scales[i]));
    }
}

static void constant_scales(void)
{
    for (int sign = -1; sign <= 1; sign += 2) {
        Array *peaks = output(FP32, PROJECTED_LENGTH);
        const Problem p = projected_problem(positive_D, sign * 0.5, peaks);
        LAUNCH((sign > 0 ? positive_run : negative_run)(NULL, p.q->device, p.k->device, p.v->device, p.z->device,
                                                        peaks->device, PROJECTED_LENGTH));
    }
}

static double product_of_rows(const Array *left, int left_row, const Array *right, int right_row)
{
    double sum = 0;
    for (int d = 0; d < backward_D; d++)
        sum += at(left, left_row * backward_D + d) * at(right, right_row * backward_D + d);
    return sum;
}

static void backward(void)
{
    const int length = 2 * backward_BN, count = length * backward_D;
    Array *q = uniform(FP16, count, -0.5, 0.5), *k = uniform(FP16, count, -0.5, 0.5);
    Array *v = uniform(FP16, count, -0.5, 0.5), *dz = uniform(FP16, count, -0.5, 0.5);
    Array *dk = output(FP16, count), *dv = output(FP16, count);
    for (int key = 0; key < length; key++) {
        double key_sums[backward_D] = {0}, value_sums[backward_D] = {0};
        for (int row = 0; row < length; row++) {
            const double weight = exp(product_of_rows(k, key, q, row) - 4);
            const double slope = weight * product_of_rows(v, key, dz, row);
            for (int d = 0; d < backward_D; d++) {
                value_sums[d] += weight * at(dz, row * backward_D + d);
                key_sums[d] += slope * at(q, row * backward_D + d);
            }
        }
        for (int d = 0; d < backward_D; d++) {
            want(dk, key * backward_D + d, key_sums[d]);
            want(dv, key * backward_D + d, value_sums[d]);
        }
    }
    tolerate(dk, 1e-3);
    tolerate(dv, 1e-3);
    LAUNCH(backward_run(NULL, q->device, k->device, v->device, dz->device, dk->device, dv->device, length));
}

TESTS(full, causal, tall, projected, constant_scales, backward)
