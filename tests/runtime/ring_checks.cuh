// ring_checks.cuh: a whole matmul as the translator schedules it. A producer gathers A by cp.async and loads B by TMA,
// two consumers multiply, and the result leaves by TMA. Each fault is one that the CPU's models must expose.
#pragma once

#include "hopper_harness.cuh"

enum class Fault { none, early_release, untracked_copies, no_wait_for_stage, early_reuse_of_staging };

namespace ring
{
constexpr int BM = 128, BN = 256, BK = 64, STAGES = 3, TILES = 7, TRIPS = 5, M = TILES * BM, K = TRIPS * BK;
constexpr int A_BYTES = BM * 128, BOX_BYTES = 64 * 128, STAGE_BYTES = A_BYTES + BN / 64 * BOX_BYTES;
constexpr int STAGING = STAGES * STAGE_BYTES, BARRIERS = STAGING + 2 * BOX_BYTES, SHARED_BYTES = BARRIERS + 16 * STAGES;

static __host__ __device__ inline int gathered(int row)
{
    return row * 5 % M;
}

#if HAS_HOPPER
static __device__ __forceinline__ void produce(const __half *a, const CUtensorMap *b, uint64_t *full, uint64_t *empty,
                                               Fault fault)
{
    const int thread = threadIdx.x % 128;
    int tick = 0;
    for (int tile = blockIdx.x; tile < TILES; tile += gridDim.x)
        for (int trip = 0; trip < TRIPS; trip++, tick++) {
            const int stage = tick % STAGES;
            char *to = shared_memory + stage * STAGE_BYTES;
            mbarrier_wait(empty + stage, (tick / STAGES & 1) ^ 1);
            if (thread == 0) {
                mbarrier_expect_bytes(full + stage, STAGE_BYTES - A_BYTES);
                for (int box = 0; box < BN / 64; box++)
                    tma_load(to + A_BYTES + box * BOX_BYTES, b, 0, trip * BK * BN + 64 * box, full + stage);
            }
#pragma unroll 1
            for (int row = thread / 8; row < BM; row += 16)
                copy16_async(to + tile_offset(row, thread % 8 * 16, 128),
                             a + gathered(tile * BM + row) * K + trip * BK + thread % 8 * 8, 16);
            if (fault != Fault::untracked_copies)
                mbarrier_track_copies(full + stage);
            mbarrier_arrive(full + stage);
        }
}

// A warpgroup's 64 rows leave 32 columns at a time.
static __device__ __forceinline__ void store(const float *acc, const CUtensorMap *out, int first_row, Fault fault)
{
    const int group = threadIdx.x / 128, thread = threadIdx.x % 128, row = thread / 32 * 16 + thread % 32 / 4;
    char *staging = shared_memory + STAGING + group * BOX_BYTES;
#pragma unroll
    for (int part = 0; part < BN / 32; part++) {
#pragma unroll
        for (int i = 0; i < 16; i++)
            *(float *)(staging + tile_offset(row + i / 2 % 2 * 8, 4 * (i / 4 * 8 + thread % 4 * 2 + i % 2), 128)) =
                acc[16 * part + i];
        fence_async_proxy();
        named_barrier_sync(1 + group, 128);
        if (thread == 0) {
            tma_store(out, first_row + 64 * group, 32 * part, staging);
            tma_store_commit();
            fault == Fault::early_reuse_of_staging ? tma_store_wait<1>() : tma_store_wait<0>();
        }
        named_barrier_sync(1 + group, 128);
    }
    tma_store_wait<0>();
}

static __device__ __forceinline__ void consume(const CUtensorMap *out, uint64_t *full, uint64_t *empty, Fault fault)
{
    const bool releases = threadIdx.x % 32 == 0, is_early = fault == Fault::early_release;
    int tick = 0;
    for (int tile = blockIdx.x; tile < TILES; tile += gridDim.x) {
        float acc[BN / 2] = {};
        pin_registers(acc);
        for (int trip = 0; trip < TRIPS; trip++, tick++) {
            const int stage = tick % STAGES;
            const char *from = shared_memory + stage * STAGE_BYTES;
            if (fault != Fault::no_wait_for_stage)
                mbarrier_wait(full + stage, tick / STAGES & 1);
            fence_async_proxy();
            const uint64_t a = tile_descriptor(from + threadIdx.x / 128 * BOX_BYTES, 128, 0);
            const uint64_t b = tile_descriptor(from + A_BYTES, 128, BOX_BYTES);
            wgmma_fence();
#pragma unroll
            for (int k = 0; k < BK; k += 16)
                wgmma_f16_n256<false, true>(acc, a + (2 * k >> 4), b + (128 * k >> 4), true);
            wgmma_commit();
            if (fault == Fault::no_wait_for_stage)
                mbarrier_wait(full + stage, tick / STAGES & 1);
            wgmma_wait<1>();
            if (releases && (is_early || trip > 0))
                mbarrier_arrive(empty + (is_early ? tick : tick - 1) % STAGES);
        }
        wgmma_wait<0>();
        pin_registers(acc);
        if (releases && !is_early)
            mbarrier_arrive(empty + (tick - 1) % STAGES);
        store(acc, out, tile * BM, fault);
    }
}
#endif

template <Fault FAULT>
static __global__ void __launch_bounds__(HOPPER_THREADS(384), 1)
    kernel(const __half *a, const __grid_constant__ CUtensorMap b, const __grid_constant__ CUtensorMap out)
{
#if HAS_HOPPER
    uint64_t *full = (uint64_t *)(shared_memory + BARRIERS), *empty = full + STAGES;
    if (threadIdx.x == 0) {
        for (int stage = 0; stage < STAGES; stage++) {
            mbarrier_init(full + stage, 128);
            mbarrier_init(empty + stage, 8);
        }
        fence_async_proxy();
    }
    __syncthreads();
    if (threadIdx.x >= 256) {
        lower_register_limit<40>();
        produce(a, &b, full, empty, FAULT);
    } else {
        raise_register_limit<232>();
        consume(&out, full, empty, FAULT);
    }
#endif
}

template <Fault FAULT> static std::string check()
{
    Mirrored<__half> a(M * K), b(K * BN);
    Mirrored<float> out(M * BN);
    std::vector<int> b_values(K * BN);
    for (int i = 0; i < M * K; i++)
        a.host[i] = __half((float)small_value(0, i / K, i % K));
    for (int i = 0; i < K * BN; i++)
        b.host[i] = __half((float)(b_values[i] = small_value(1, i / BN, i % BN)));
    CUtensorMap b_map, out_map;
    if (!describe_rows(&b_map, b.upload(), 2, BN, BK, 64) || !describe_rows(&out_map, out.upload(), 4, BN, 64, 32))
        return "describe_rows refused";
    run_resident(kernel<FAULT>, 3, 384, SHARED_BYTES, a.upload(), b_map, out_map);
    out.download();
    Mismatches mismatches;
    for (int row = 0; row < M; row++) {
        int wanted[BN] = {};
        for (int k = 0; k < K; k++)
            for (int column = 0, left = small_value(0, gathered(row), k); column < BN; column++)
                wanted[column] += left * b_values[k * BN + column];
        for (int column = 0; column < BN; column++)
            mismatches.compare("C", row, column, out.host[row * BN + column], wanted[column]);
    }
    return mismatches.verdict();
}
} // namespace ring
