// warp_checks.cuh: shuffles, ldmatrix and mma, against the PTX manual's formulas for single elements.
#pragma once

#include "harness.cuh"

template <typename T, typename Make> static __device__ void check_shuffles(Test *test, Make make)
{
    const int t = threadIdx.x, source = noise(t) % 64;
    for (int mask = 0; mask < 32; mask += 3) {
        const T got = shuffle_xor<T>(make(t), mask), wanted = make(t ^ mask);
        if constexpr (__is_class(T))
            EXPECT((float)got == (float)wanted);
        else
            EXPECT(got == wanted);
    }
    const T got = shuffle<T>(make(t), source), wanted = make(t / 32 * 32 + source % 32);
    for (size_t i = 0; i < sizeof(T); i++)
        EXPECT(((const char *)&got)[i] == ((const char *)&wanted)[i]);
}

static __global__ void shuffles(Test *test)
{
    check_shuffles<bool>(test, [](int t) { return noise(t) % 2 == 0; });
    check_shuffles<int8_t>(test, [](int t) { return (int8_t)-t; });
    check_shuffles<__nv_fp8_e4m3>(test, [](int t) { return __nv_fp8_e4m3((float)t); });
    check_shuffles<__half>(test, [](int t) { return __half(t); });
    check_shuffles<float>(test, [](int t) { return t * 0.25f; });
    check_shuffles<uint64_t>(test, [](int t) { return (uint64_t)noise(t) << 32 | t; });
    check_shuffles<unsigned char *>(test, [=](int t) { return test->memory + t; });

    int *mailbox = (int *)shared_memory;
    mailbox[threadIdx.x] = threadIdx.x;
    __syncwarp();
    EXPECT(mailbox[threadIdx.x ^ 31] == (int)(threadIdx.x ^ 31));
}

static __global__ void matrix_loads(Test *test)
{
    uint16_t(*rows)[8] = (uint16_t(*)[8])shared_memory;
    const int lane = threadIdx.x % 32;
    auto place = [](int row) { return (row * 5 + threadIdx.x / 32) % 64; }; // rows need not be neighbours
    for (int i = 0; i < 8; i++)
        rows[threadIdx.x][i] = (uint16_t)(threadIdx.x * 8 + i);
    __syncthreads();
    uint32_t plain[7], transposed[7];
    load_matrices_x4(plain, rows[place(lane)]);
    load_matrices_x2(plain + 4, rows[place(lane)]);
    load_matrices_x1(plain + 6, rows[place(lane)]);
    load_matrices_x4_transposed(transposed, rows[place(lane)]);
    load_matrices_x2_transposed(transposed + 4, rows[place(lane)]);
    load_matrices_x1_transposed(transposed + 6, rows[place(lane)]);
    for (int i = 0; i < 7; i++) {
        const int first_row = 8 * (i < 4 ? i : i < 6 ? i - 4 : 0);
        for (int half = 0; half < 2; half++) {
            const int along = lane % 4 * 2 + half;
            EXPECT((uint16_t)(plain[i] >> 16 * half) == rows[place(first_row + lane / 4)][along]);
            EXPECT((uint16_t)(transposed[i] >> 16 * half) == rows[place(first_row + along)][lane / 4]);
        }
    }
}

// Integers that every element type holds, so that all sums are exact.
static __device__ inline int small_integer(int matrix, int row, int column)
{
    return (int)(noise(matrix * 4096 + row * 64 + column + threadIdx.x / 32 * 16384) % 15) - 7;
}

template <typename A, typename B, typename Sum, typename Multiply>
static __device__ void check_mma(Test *test, Multiply multiply)
{
    constexpr int PER_WORD = 4 / sizeof(A), K = 8 * PER_WORD;
    const int group = threadIdx.x % 32 / 4, member = threadIdx.x % 4;
    A a[4 * PER_WORD];
    B b[2 * PER_WORD];
    for (int i = 0; i < 4 * PER_WORD; i++) {
        const int row = group + i / PER_WORD % 2 * 8,
                  k = member * PER_WORD + i % PER_WORD + (i >= 2 * PER_WORD) * K / 2;
        a[i] = A((float)small_integer(0, row, k));
    }
    for (int i = 0; i < 2 * PER_WORD; i++)
        b[i] = B((float)small_integer(1, member * PER_WORD + i % PER_WORD + (i >= PER_WORD) * K / 2, group));
    uint32_t a_words[4], b_words[2];
    memcpy(a_words, a, sizeof a);
    memcpy(b_words, b, sizeof b);
    Sum c[4];
    for (int i = 0; i < 4; i++)
        c[i] = (Sum)(threadIdx.x + i);
    multiply(c, a_words, b_words);
    for (int i = 0; i < 4; i++) {
        int sum = threadIdx.x + i;
        for (int k = 0; k < K; k++)
            sum += small_integer(0, group + i / 2 * 8, k) * small_integer(1, k, member * 2 + i % 2);
        EXPECT(c[i] == (Sum)sum);
    }
}

#define MULTIPLY(helper) [](auto *c, const uint32_t *a, const uint32_t *b) { helper(c, a, b); }

static __global__ void mma_layouts(Test *test)
{
    check_mma<__half, __half, float>(test, MULTIPLY(mma_f16));
    check_mma<__nv_bfloat16, __nv_bfloat16, float>(test, MULTIPLY(mma_bf16));
    check_mma<float, float, float>(test, MULTIPLY(mma_tf32));
    check_mma<int8_t, int8_t, int>(test, MULTIPLY(mma_s8));
    check_mma<__nv_fp8_e4m3, __nv_fp8_e4m3, float>(test, MULTIPLY(mma_e4m3_e4m3));
    check_mma<__nv_fp8_e4m3, __nv_fp8_e5m2, float>(test, MULTIPLY(mma_e4m3_e5m2));
    check_mma<__nv_fp8_e5m2, __nv_fp8_e4m3, float>(test, MULTIPLY(mma_e5m2_e4m3));
    check_mma<__nv_fp8_e5m2, __nv_fp8_e5m2, float>(test, MULTIPLY(mma_e5m2_e5m2));
}

// The sum when every word of A, and of B, is the same.
template <typename Sum, typename Multiply>
static __device__ Sum uniform_product(Multiply multiply, Sum start, uint32_t a_word, uint32_t b_word)
{
    const uint32_t a[4] = {a_word, a_word, a_word, a_word}, b[2] = {b_word, b_word};
    Sum c[4] = {start, start, start, start};
    multiply(c, a, b);
    return c[3];
}

static __global__ void mma_edges(Test *test)
{
    EXPECT(uniform_product(MULTIPLY(mma_tf32), 0.0f, 0x3f801fff, 0x3f803fff) == 8 + 1.0f / 128); // truncated
    EXPECT(uniform_product(MULTIPLY(mma_s8), INT32_MAX - 5, 0x80808080, 0x80808080) == INT32_MAX);
    EXPECT(uniform_product(MULTIPLY(mma_s8), INT32_MIN + 5, 0x80808080, 0x7f7f7f7f) == INT32_MIN);
    EXPECT(uniform_product(MULTIPLY(mma_f16), 0.0f, 0x00010001, 0x3c003c00) == 0x1p-20f); // subnormal
    EXPECT(uniform_product(MULTIPLY(mma_f16), 0.0f, 0x7c007c00, 0x3c003c00) == INFINITY);
    EXPECT(uniform_product(MULTIPLY(mma_e4m3_e4m3), 0.0f, 0x7e7e7e7e, 0x01010101) == 28);
    EXPECT(isnan(uniform_product(MULTIPLY(mma_e4m3_e5m2), 0.0f, 0x7f, 0x3c3c3c3c)));
}
