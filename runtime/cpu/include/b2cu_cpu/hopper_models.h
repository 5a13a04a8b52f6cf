// hopper_models.h: a model of each helper in runtime/device's hopper.cuh, cluster.cuh, tma.cuh and wgmma.cuh.
#pragma once

#include "../cuda.h"
#include "kernel.h"

#define HAS_HOPPER 1
#define HOPPER_HELPER [[maybe_unused]] static inline
#define HOPPER_THREADS(threads) (threads)
#define HOPPER_REGISTER_BOUNDS(threads, registers)

#pragma GCC visibility push(hidden)

uint32_t shared_address(const void *shared, B2CU_CALLER);

int stages_that_fit(const char *ring, int stage_bytes, int wanted, B2CU_CALLER);

template <bool TRANSPOSES> void store_matrices(void *shared_row, const void *from, B2CU_CALLER);

void mbarrier_init(uint64_t *barrier, int arrivals, B2CU_CALLER);
void mbarrier_arrive(uint64_t *barrier, B2CU_CALLER);
void mbarrier_expect_bytes(uint64_t *barrier, int bytes, B2CU_CALLER);
void mbarrier_track_copies(uint64_t *barrier, B2CU_CALLER);
void mbarrier_wait(uint64_t *barrier, int parity, B2CU_CALLER);
void fence_async_proxy();
void named_barrier_sync(int id, int threads, B2CU_CALLER);
void named_barrier_arrive(int id, int threads, B2CU_CALLER);

inline bool elect_lane()
{
    __syncwarp();
    return threadIdx.x % 32 == 0;
}

bool is_paired();
void sync_cluster(B2CU_CALLER);
void load16_from_block(void *to, const void *shared, int rank, B2CU_CALLER);
void store16_to_block(void *shared, int rank, const void *from, B2CU_CALLER);
void mbarrier_arrive_at_block(uint64_t *barrier, int rank, B2CU_CALLER);

bool describe_rows(CUtensorMap *map, const void *base, int element_bytes, int64_t row_stride, int box_rows,
                   int box_columns);
void tma_load(void *shared_to, const CUtensorMap *map, int row, int column, uint64_t *barrier, B2CU_CALLER);
void tma_multicast(void *shared_to, const CUtensorMap *map, int row, int column, uint64_t *barrier, B2CU_CALLER);
void tma_store(const CUtensorMap *map, int row, int column, const void *shared_from, B2CU_CALLER);
void tma_store_commit();

uint64_t tile_descriptor(const void *shared, int row_bytes, int next_block_bytes, B2CU_CALLER);
void wgmma_fence(B2CU_CALLER);
void wgmma_commit(B2CU_CALLER);

namespace b2cu_cpu
{
enum class WgmmaType { f16, bf16, tf32, s8, e4m3_e4m3, e4m3_e5m2, e5m2_e4m3, e5m2_e5m2 };

// What all threads of a warpgroup must agree on.
struct WgmmaCall {
    WgmmaType type;
    int n;
    bool transpose_a, transpose_b, accumulate;
    uint64_t a, b; // a is 0 when A is in registers
};

void start_multiply(const WgmmaCall &call, void *sums, const uint32_t *a_registers, int line);
void wait_for_multiplies(int pending_groups, int line);
void wait_for_stores(int pending_groups);
void set_register_limit(int registers, bool raises, int line);
int count_resident_blocks(const void *kernel, int threads, int shared_bytes);
} // namespace b2cu_cpu

#pragma GCC visibility pop

template <typename Kernel> static int resident_blocks(Kernel kernel, int threads, int shared_bytes)
{
    return b2cu_cpu::count_resident_blocks((const void *)kernel, threads, shared_bytes);
}

template <typename Kernel> static cudaError_t allow_large_clusters(Kernel, unsigned)
{
    return cudaSuccess;
}

// Few, so that the size of a cluster varies with the number of programs.
template <typename Kernel> static unsigned resident_clusters(Kernel, dim3, unsigned size)
{
    return 11 / size;
}

static inline void prefetch_map(const CUtensorMap *)
{
}

template <int N> static void lower_register_limit(B2CU_CALLER)
{
    static_assert(N >= 24 && N <= 256 && N % 8 == 0, "a register limit is a multiple of 8 from 24 to 256");
    b2cu_cpu::set_register_limit(N, false, line);
}

template <int N> static void raise_register_limit(B2CU_CALLER)
{
    static_assert(N >= 24 && N <= 256 && N % 8 == 0, "a register limit is a multiple of 8 from 24 to 256");
    b2cu_cpu::set_register_limit(N, true, line);
}

template <int PENDING> static void tma_store_wait()
{
    static_assert(PENDING >= 0, "a count of groups");
    b2cu_cpu::wait_for_stores(PENDING);
}

template <int PENDING> static void wgmma_wait(B2CU_CALLER)
{
    static_assert(PENDING >= 0, "a count of groups");
    b2cu_cpu::wait_for_multiplies(PENDING, line);
}

template <typename T, int N> static void pin_registers(T (&array)[N])
{
    static_assert(sizeof(T) == 4, "a register has 32 bits");
    __asm__ volatile("" ::"r"(array) : "memory");
}

#define B2CU_WGMMA(type, Sum, TRANSPOSABLE, N)                                                                         \
    template <bool TRANSPOSE_A, bool TRANSPOSE_B>                                                                      \
    static void wgmma_##type##_n##N(Sum *acc, uint64_t a, uint64_t b, bool accumulate, B2CU_CALLER)                    \
    {                                                                                                                  \
        static_assert(TRANSPOSABLE || !(TRANSPOSE_A || TRANSPOSE_B), "only 16-bit tiles can be transposed");           \
        b2cu_cpu::start_multiply({b2cu_cpu::WgmmaType::type, N, TRANSPOSE_A, TRANSPOSE_B, accumulate, a, b}, acc,      \
                                 nullptr, line);                                                                       \
    }                                                                                                                  \
    template <bool TRANSPOSE_A, bool TRANSPOSE_B>                                                                      \
    static void wgmma_##type##_n##N(Sum *acc, const uint32_t *a, uint64_t b, bool accumulate, B2CU_CALLER)             \
    {                                                                                                                  \
        static_assert(!TRANSPOSE_A && (TRANSPOSABLE || !TRANSPOSE_B), "only 16-bit tiles can be transposed");          \
        b2cu_cpu::start_multiply({b2cu_cpu::WgmmaType::type, N, false, TRANSPOSE_B, accumulate, 0, b}, acc, a, line);  \
    }
#define B2CU_WGMMAS(...)                                                                                               \
    B2CU_WGMMA(__VA_ARGS__, 8)                                                                                         \
    B2CU_WGMMA(__VA_ARGS__, 16)                                                                                        \
    B2CU_WGMMA(__VA_ARGS__, 32)                                                                                        \
    B2CU_WGMMA(__VA_ARGS__, 64)                                                                                        \
    B2CU_WGMMA(__VA_ARGS__, 128)                                                                                       \
    B2CU_WGMMA(__VA_ARGS__, 256)
B2CU_WGMMAS(f16, float, true)
B2CU_WGMMAS(bf16, float, true)
B2CU_WGMMAS(tf32, float, false)
B2CU_WGMMAS(s8, int, false)
B2CU_WGMMAS(e4m3_e4m3, float, false)
B2CU_WGMMAS(e4m3_e5m2, float, false)
B2CU_WGMMAS(e5m2_e4m3, float, false)
B2CU_WGMMAS(e5m2_e5m2, float, false)
#undef B2CU_WGMMAS
#undef B2CU_WGMMA
