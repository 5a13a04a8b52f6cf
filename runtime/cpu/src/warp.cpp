// warp.cpp: models of what a warp does as one: shuffles, ldmatrix, stmatrix and mma, with PTX's fragment layouts.
#include "program.h"
#include "tensor_core.h"

namespace b2cu_cpu
{
namespace
{
struct ShuffleSlot {
    uint64_t sent, received;
    int source;
};

void run_shuffle(const Operands *lanes)
{
    for (int lane = 0; lane < warpSize; lane++) {
        auto *slot = static_cast<ShuffleSlot *>(lanes[lane].result);
        slot->received = static_cast<ShuffleSlot *>(lanes[slot->source].result)->sent;
    }
}

// Lane 8m + r points at row r of matrix m. Lane l receives elements 2(l % 4) and the next of row or column l / 4.
template <int COUNT, bool TRANSPOSED> void run_load_matrices(const Operands *lanes)
{
    Program &program = current_program();
    Thread *const running = program.thread, *const first_lane = running - running->number % warpSize;
    // On sm_75 the lanes that give no row must still give a valid address.
    for (int lane = 0; lane < warpSize; lane++) {
        program.thread = first_lane + lane; // so that a failure names the lane at fault
        program.check_shared(lanes[lane].a, 16, running->line);
        if (lane < 8 * COUNT)
            program.note_access(Access::warp_read, lanes[lane].a, 16, running->line);
    }
    program.thread = running;
    for (int matrix = 0; matrix < COUNT; matrix++) {
        uint16_t rows[8][8];
        for (int row = 0; row < 8; row++)
            memcpy(rows[row], lanes[8 * matrix + row].a, sizeof rows[row]);
        for (int lane = 0; lane < warpSize; lane++) {
            const int across = lane / 4, along = lane % 4 * 2;
            const uint32_t low = TRANSPOSED ? rows[along][across] : rows[across][along];
            const uint32_t high = TRANSPOSED ? rows[along + 1][across] : rows[across][along + 1];
            static_cast<uint32_t *>(lanes[lane].result)[matrix] = low | high << 16;
        }
    }
}

// The same layout. A row counts as written by the lane that points at it.
template <bool TRANSPOSES> void run_store_matrices(const Operands *lanes)
{
    Program &program = current_program();
    Thread *const running = program.thread, *const first_lane = running - running->number % warpSize;
    for (int lane = 0; lane < warpSize; lane++) {
        program.thread = first_lane + lane;
        program.check_shared(lanes[lane].result, 16, running->line);
        program.note_access(Access::write, lanes[lane].result, 16, running->line);
        for (int i = 0; i < 8; i++) {
            const int row = TRANSPOSES ? i : lane % 8, column = TRANSPOSES ? lane % 8 : i;
            const auto *from = static_cast<const uint16_t *>(lanes[row * 4 + column / 2].a);
            memcpy(static_cast<uint16_t *>(lanes[lane].result) + i, from + lane / 8 * 2 + column % 2, sizeof *from);
        }
    }
    program.thread = running;
}

// Along K, a row of A and a column of B are eight words each. With g = lane / 4 and q = lane % 4, a[i] is word
// q + 4(i / 2) of row g + 8(i % 2), b[i] is word q + 4i of column g, and c[i] is row g + 8(i / 2), column 2q + i % 2.
template <typename A, typename B, typename Sum> void run_mma(const Operands *lanes)
{
    uint32_t a_words[8 * 16], b_words[8 * 8]; // by word, then by row or column
    for (int lane = 0; lane < warpSize; lane++) {
        const auto *a = static_cast<const uint32_t *>(lanes[lane].a), *b = static_cast<const uint32_t *>(lanes[lane].b);
        for (int half = 0; half < 2; half++) {
            const int word = lane % 4 + 4 * half;
            a_words[word * 16 + lane / 4] = *a++;
            a_words[word * 16 + lane / 4 + 8] = *a++;
            b_words[word * 8 + lane / 4] = *b++;
        }
    }
    constexpr int K = 8 * A::PER_WORD;
    alignas(Vector) float a[K * 16], b[K * 8];
    for (int position = 0; position < A::PER_WORD; position++) {
        for (int i = 0; i < 8 * 16; i++)
            a[position * 8 * 16 + i] = A::value(a_words[i], position);
        for (int i = 0; i < 8 * 8; i++)
            b[position * 8 * 8 + i] = B::value(b_words[i], position);
    }
    for (int q = 0; q < 4; q++) {
        float products[2][16];
        multiply_columns<K>(products, a, b + 2 * q, 8, 1);
        for (int g = 0; g < 8; g++) {
#pragma GCC unroll 4
            for (int i = 0; i < 4; i++)
                accumulate(static_cast<Sum *>(lanes[4 * g + q].result)[i], products[i % 2][g + i / 2 * 8]);
        }
    }
}
} // namespace

uint64_t shuffle_bits(uint64_t bits, int lane, bool relative, int line)
{
    static constexpr WarpOperation operation = {"shuffle", run_shuffle};
    Program &program = current_program();
    ShuffleSlot slot = {bits, 0, (relative ? program.thread->number ^ lane : lane) & (warpSize - 1)};
    program.sync_warp(operation, {&slot, nullptr, nullptr}, line);
    return slot.received;
}
} // namespace b2cu_cpu

using namespace b2cu_cpu;

#define LOAD_MATRICES(name, count, transposed)                                                                         \
    void name(uint32_t *to, const void *shared_row, int line)                                                          \
    {                                                                                                                  \
        static constexpr WarpOperation operation = {#name, run_load_matrices<count, transposed>};                      \
        current_program().sync_warp(operation, {to, shared_row, nullptr}, line);                                       \
    }
LOAD_MATRICES(load_matrices_x1, 1, false)
LOAD_MATRICES(load_matrices_x2, 2, false)
LOAD_MATRICES(load_matrices_x4, 4, false)
LOAD_MATRICES(load_matrices_x1_transposed, 1, true)
LOAD_MATRICES(load_matrices_x2_transposed, 2, true)
LOAD_MATRICES(load_matrices_x4_transposed, 4, true)

template <bool TRANSPOSES> void store_matrices(void *shared_row, const void *from, int line)
{
    static constexpr WarpOperation operation = {"store_matrices", run_store_matrices<TRANSPOSES>};
    current_program().sync_warp(operation, {shared_row, from, nullptr}, line);
}
template void store_matrices<false>(void *, const void *, int);
template void store_matrices<true>(void *, const void *, int);

#define MMA(name, A, B, Sum)                                                                                           \
    void name(Sum c[], const uint32_t *a, const uint32_t *b, int line)                                                 \
    {                                                                                                                  \
        static constexpr WarpOperation operation = {#name, run_mma<A, B, Sum>};                                        \
        current_program().sync_warp(operation, {c, a, b}, line);                                                       \
    }
MMA(mma_f16, Fp16, Fp16, float)
MMA(mma_bf16, Bf16, Bf16, float)
MMA(mma_tf32, Tf32, Tf32, float)
MMA(mma_s8, S8, S8, int)
MMA(mma_e4m3_e4m3, E4m3, E4m3, float)
MMA(mma_e4m3_e5m2, E4m3, E5m2, float)
MMA(mma_e5m2_e4m3, E5m2, E4m3, float)
MMA(mma_e5m2_e5m2, E5m2, E5m2, float)
