// hopper_strictness.cpp: on the CPU, each misuse of a Hopper helper must give an error or a wrong result.
#include "faults.h"
#include "ring_checks.cuh"

namespace
{
constexpr cudaError_t FAILURE = cudaErrorLaunchFailure, DEADLOCK = cudaErrorLaunchTimeout;
constexpr cudaError_t MISALIGNED = cudaErrorMisalignedAddress, ILLEGAL = cudaErrorIllegalAddress;
constexpr int SHARED_BYTES = 16384;

// Boxes of 8 rows of 128 bytes.
CUtensorMap map_of(Test *test)
{
    CUtensorMap map = {};
    EXPECT(describe_rows(&map, test->memory, 4, 32, 8, 32));
    return map;
}

uint64_t *fresh_barrier(int arrivals)
{
    uint64_t *barrier = (uint64_t *)(shared_memory + 2048);
    if (threadIdx.x == 0)
        mbarrier_init(barrier, arrivals);
    __syncthreads();
    return barrier;
}

void load_box(Test *test, int expected_bytes, int offset, int column, bool waits)
{
    const CUtensorMap map = map_of(test);
    uint64_t *barrier = fresh_barrier(1);
    mbarrier_expect_bytes(barrier, expected_bytes);
    tma_load(shared_memory + offset, &map, 0, column, barrier);
    mbarrier_arrive(barrier);
    if (waits)
        mbarrier_wait(barrier, 0);
}

void poison_until_the_phase_ends(Test *test)
{
    const CUtensorMap map = map_of(test);
    float *box = (float *)shared_memory, *copied = box + 256;
    uint64_t *barrier = fresh_barrier(1);
    *box = *copied = 1;
    mbarrier_wait(barrier, 1);
    mbarrier_expect_bytes(barrier, 1024);
    tma_load(box, &map, 0, 0, barrier);
    copy4_async(copied, test->memory, 4);
    mbarrier_track_copies(barrier);
    copy4_async(copied + 1, test->memory, 4);
    mbarrier_arrive(barrier);
    EXPECT(isnan(*box) && isnan(*copied));
    mbarrier_wait(barrier, 0);
    EXPECT(*box == 0 && *copied == 0 && isnan(copied[1]));
}

void store_never_waited_for(Test *test)
{
    const CUtensorMap map = map_of(test);
    tma_store(&map, 0, 0, shared_memory);
    tma_store_wait<0>(); // does not cover what is not committed
}

void overtaken_waiter(Test *)
{
    uint64_t *barrier = fresh_barrier(1);
    if (threadIdx.x < 2)
        mbarrier_wait(barrier, 0);
    if (threadIdx.x != 1)
        mbarrier_arrive(barrier);
}

void one_arrival_too_many(Test *)
{
    uint64_t *barrier = fresh_barrier(1);
    mbarrier_expect_bytes(barrier, 16);
    mbarrier_arrive(barrier);
    mbarrier_arrive(barrier);
}

void phase_never_waited_for(Test *)
{
    uint64_t *barrier = fresh_barrier(1);
    mbarrier_arrive(barrier);
    mbarrier_arrive(barrier);
}

bool fails_alone(cudaError_t error, const char *words, Kernel kernel)
{
    return fails(error, words, kernel, 1, 4096);
}

void check_transfers()
{
    CHECK(passes(poison_until_the_phase_ends, 2, 1, 4096));
    CHECK(fails_alone(DEADLOCK, "0 arrivals and 16 bytes", [](Test *test) { load_box(test, 1040, 0, 0, true); }));
    CHECK(fails_alone(DEADLOCK, "and -16 bytes", [](Test *test) { load_box(test, 1008, 0, 0, true); }));
    CHECK(fails_alone(MISALIGNED, "128 bytes", [](Test *test) { load_box(test, 1024, 64, 0, true); }));
    CHECK(fails_alone(MISALIGNED, "column 2", [](Test *test) { load_box(test, 1024, 0, 2, true); }));
    CHECK(fails_alone(ILLEGAL, "past the 4096", [](Test *test) { load_box(test, 1024, 3200, 0, true); }));
    CHECK(fails_alone(FAILURE, "overwritten", [](Test *test) { load_box(test, 1024, 2048, 0, true); }));
    CHECK(fails_alone(FAILURE, "load in flight", [](Test *test) { load_box(test, 1024, 0, 0, false); }));
    CHECK(fails_alone(FAILURE, "waited for this tma_store", store_never_waited_for));
    CHECK(fails_alone(FAILURE, "not initialised", [](Test *) { mbarrier_arrive((uint64_t *)shared_memory); }));
    CHECK(fails_alone(FAILURE, "more than", one_arrival_too_many));
    CHECK(fails_alone(FAILURE, "before any wait", phase_never_waited_for));
    CHECK(fails_alone(FAILURE, "mbarrier twice", [](Test *) { fresh_barrier(1), fresh_barrier(1); }));
    CHECK(fails(FAILURE, "another phase", overtaken_waiter, 3, 4096));
}

void greedy_roles(Test *)
{
    threadIdx.x < 128 ? lower_register_limit<48>() : raise_register_limit<232>();
}

void check_roles()
{
    CHECK(fails(DEADLOCK, "threads 0-63 in named_barrier_sync", [](Test *) { named_barrier_sync(1, 96); }));
    CHECK(fails(FAILURE, "elsewhere", [](Test *) { named_barrier_sync(1, threadIdx.x < 32 ? 64 : 96); }));
    CHECK(fails(FAILURE, "other lanes", [](Test *) { named_barrier_sync(1 + (int)threadIdx.x % 2, 64); }));
    CHECK(fails(FAILURE, "twice", [](Test *) { named_barrier_arrive(1, 64), named_barrier_arrive(1, 64); }));
    CHECK(fails(FAILURE, "no barrier 16", [](Test *) { named_barrier_sync(16, 64); }));
    CHECK(fails(DEADLOCK, "in raise_register_limit", greedy_roles, 384));
    CHECK(resident_blocks(greedy_roles, 384, 0) == 3);
    setenv("B2CU_NO_HOPPER", "1", 1);
    CHECK(resident_blocks(greedy_roles, 384, 0) == 0);
    unsetenv("B2CU_NO_HOPPER");
}

enum Misuse {
    NONE,
    NO_FENCE,
    STALE_FENCE,
    NO_COMMIT,
    WRITES_SUM,
    WRITES_A,
    OVERLAPS,
    MISALIGNS,
    OVERRUNS,
    WARPS_DIFFER,
    WARP_ABSENT
};

template <Misuse MISUSE> void multiply_zeros(Test *test)
{
    memset(shared_memory + threadIdx.x * 128, 0, 128);
    __syncthreads();
    if (MISUSE == WARP_ABSENT && threadIdx.x >= 96)
        return;
    float acc[8] = {1};
    uint32_t a[4] = {};
    const int offset = MISUSE == MISALIGNS ? 128 : MISUSE == OVERRUNS ? SHARED_BYTES - 1024 : 0;
    const uint64_t b =
        tile_descriptor(shared_memory + offset, 128, 0) + (MISUSE == WARPS_DIFFER ? threadIdx.x / 32 : 0);
    for (int round = 0; round < 2; round++) {
        if (MISUSE != NO_FENCE && (MISUSE != STALE_FENCE || round == 0))
            wgmma_fence();
        wgmma_f16_n16<false, false>(acc, a, b, true);
        if (MISUSE == OVERLAPS)
            wgmma_f16_n8<false, false>(acc + 4, a, b, true);
        if (MISUSE != NO_COMMIT)
            wgmma_commit();
        wgmma_wait<1>();
        EXPECT(isnan(acc[0]));
        if (MISUSE == WRITES_SUM)
            acc[3] = 0;
        a[1] += MISUSE == WRITES_A;
        wgmma_wait<0>();
    }
    if (MISUSE == NONE)
        EXPECT(acc[0] == 1);
}

void check_multiplies()
{
    const auto group_fails = [](cudaError_t error, const char *words, Kernel kernel) {
        return fails(error, words, kernel, 128, SHARED_BYTES);
    };
    CHECK(passes(multiply_zeros<NONE>, 2, 128, SHARED_BYTES));
    CHECK(group_fails(FAILURE, "needs a wgmma_fence", multiply_zeros<NO_FENCE>));
    CHECK(group_fails(FAILURE, "needs a wgmma_fence", multiply_zeros<STALE_FENCE>));
    CHECK(group_fails(FAILURE, "ended with this wgmma in flight", multiply_zeros<NO_COMMIT>));
    CHECK(group_fails(FAILURE, "accumulator was written", multiply_zeros<WRITES_SUM>));
    CHECK(group_fails(FAILURE, "A's registers were written", multiply_zeros<WRITES_A>));
    CHECK(group_fails(FAILURE, "overlaps", multiply_zeros<OVERLAPS>));
    CHECK(group_fails(MISALIGNED, "offset 128", multiply_zeros<MISALIGNS>));
    CHECK(group_fails(ILLEGAL, "reaches past", multiply_zeros<OVERRUNS>));
    CHECK(group_fails(FAILURE, "another warp", multiply_zeros<WARPS_DIFFER>));
    CHECK(group_fails(FAILURE, "only 3", multiply_zeros<WARP_ABSENT>));
}

template <Fault FAULT> bool gives_wrong_results()
{
    const std::string verdict = ring::check<FAULT>();
    puts(verdict.c_str());
    return verdict.find("differ") != std::string::npos;
}

void check_ring()
{
    CHECK(gives_wrong_results<Fault::early_release>());
    CHECK(gives_wrong_results<Fault::untracked_copies>());
    CHECK(gives_wrong_results<Fault::no_wait_for_stage>());
    CHECK(gives_wrong_results<Fault::early_reuse_of_staging>());
}
} // namespace

int main()
try {
    unsetenv("B2CU_SEED");
    unsetenv("B2CU_NO_HOPPER");
    check_transfers();
    check_roles();
    check_multiplies();
    check_ring();
    return failed > 0;
} catch (...) {
    puts("FAIL: a launch of the ring failed");
    return 1;
}
