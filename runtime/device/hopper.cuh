// hopper.cuh: what a kernel needs to give its warps separate roles on sm_90a, and to be chosen by its launcher.
#pragma once

#include "launch.cuh"

// modelled helper: HAS_HOPPER HOPPER_THREADS
// For other targets a Hopper kernel is an empty stub of one thread, which is how its launcher knows not to use it.
// So it is in relocatable code, where ptxas ignores the register limits and would spill.
#if defined(__CUDA_ARCH_FEAT_SM90_ALL) && !defined(__CUDACC_RDC__)
#define HAS_HOPPER 1
#define HOPPER_THREADS(threads) (threads)
#else
#define HAS_HOPPER 0
#define HOPPER_THREADS(threads) 1
#pragma nv_diag_suppress declared_but_not_referenced // what only the missing body would use
#endif

// modelled helper: HOPPER_HELPER
// Only sm_90a compiles the bodies that call such a function.
#define HOPPER_HELPER [[maybe_unused]] static __device__ __forceinline__

// modelled helper: HOPPER_REGISTER_BOUNDS
// The same for a kernel with a limit on its registers.
#if HAS_HOPPER
#define HOPPER_REGISTER_BOUNDS(threads, registers) REGISTER_BOUNDS(threads, registers)
#else
#define HOPPER_REGISTER_BOUNDS(threads, registers) __launch_bounds__(1)
#endif

// modelled helper: resident_blocks
// How many blocks of a Hopper kernel the current device runs at once: 0 if it loaded the stub or the kernel does not
// fit. Otherwise the kernel is now allowed all the shared memory that a block can have.
template <typename Kernel> static int resident_blocks(Kernel kernel, int threads, int shared_bytes)
{
    static thread_local struct {
        Kernel kernel;
        int device, threads, shared_bytes, blocks;
    } known[16];
    static thread_local unsigned known_count;
    const auto failed = [](cudaError_t error) { return error && (cudaGetLastError(), true); };
    const auto allow = [&] { return !failed(allow_shared_memory(kernel, 227 * 1024)); };
    int device = 0, multiprocessors = 0, each = 0;
    if (failed(cudaGetDevice(&device)))
        return 0;
    for (const auto &old : known)
        if (old.kernel == kernel && old.device == device && old.threads == threads && old.shared_bytes == shared_bytes)
            return old.blocks > 0 && allow() ? old.blocks : 0; // a reset keeps the count, but not the allowance
    cudaFuncAttributes loaded;
    if (failed(cudaFuncGetAttributes(&loaded, kernel)))
        return 0;
    if (loaded.maxThreadsPerBlock >= threads &&
        (!allow() || failed(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device)) ||
         failed(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, shared_bytes))))
        return 0;
    known[known_count++ % 16] = {kernel, device, threads, shared_bytes, multiprocessors * each};
    return multiprocessors * each;
}

// modelled helper: wait_for_earlier_writes
// wait_for_earlier_kernels for a producer, which leaves it to the consumers to let the next kernel start.
HOPPER_HELPER void wait_for_earlier_writes() { asm volatile("griddepcontrol.wait;" ::: "memory"); }

// modelled helper: elect_lane
// True in one lane of the warp. Unlike a test of the lane's number, it tells ptxas that no other lane follows.
HOPPER_HELPER bool elect_lane()
{
    uint32_t is_elected;
    asm volatile("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(is_elected));
    return is_elected;
}

// helper: shuffle_int
// Gives all lanes the value of one, so that nvcc knows that they agree.
HOPPER_HELPER int shuffle_int(int value, int lane) { return __shfl_sync(0xffffffff, value, lane); }

// helper: blocks_for_both_ends
// A block takes a long and a short program together. Unless those couples nearly fill their last wave, it is better
// that each program has a block, which the GPU starts when it has room.
static inline unsigned blocks_for_both_ends(unsigned programs, unsigned blocks)
{
    const int64_t couples = cdiv(programs, 2), places = cdiv(couples, blocks) * blocks;
    if (!B2CU_ALWAYS_RESHAPE && places > couples + couples / 16)
        return programs;
    return couples < blocks ? (unsigned)couples : blocks;
}

// helper: next_from_other_end
// A block runs a program from the grid's first half and then its mirror image, so that all blocks end together.
HOPPER_HELPER uint32_t next_from_other_end(uint32_t program, uint32_t programs)
{
    const uint32_t mirror = programs - 1 - program;
    if (gridDim.x == programs)
        return programs;
    return program < mirror ? mirror : 2 * (mirror + gridDim.x) < programs ? mirror + gridDim.x : programs;
}

// modelled helper: shared_address
// Instructions take an address in shared memory as a 32-bit offset.
HOPPER_HELPER uint32_t shared_address(const void *shared) { return (uint32_t)__cvta_generic_to_shared(shared); }

// modelled helper: store_matrices
// The warp stores four 8x8 matrices of 16-bit elements. Lane l has a pair from row l/4 of each, and lane 8*m + r gives
// the address for row r of matrix m, or for its column r if TRANSPOSES.
template <bool TRANSPOSES> HOPPER_HELPER void store_matrices(void *shared_row, const void *from)
{
    const uint32_t to = shared_address(shared_row), *pairs = (const uint32_t *)from;
    if constexpr (TRANSPOSES)
        asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(pairs[0]),
                     "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                     : "memory");
    else
        asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(to), "r"(pairs[0]),
                     "r"(pairs[1]), "r"(pairs[2]), "r"(pairs[3])
                     : "memory");
}

// modelled helper: mbarrier_init
// An mbarrier goes through phases. One is complete when it has had this many arrivals and all the bytes it expects.
HOPPER_HELPER void mbarrier_init(uint64_t *barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(arrivals) : "memory");
}

// modelled helper: mbarrier_arrive
// Counts one arrival, without waiting. Whoever waits for the phase sees what this thread wrote before.
HOPPER_HELPER void mbarrier_arrive(uint64_t *barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(barrier)) : "memory");
}

// helper: warp_arrive
// One lane arrives for its whole warp.
HOPPER_HELPER void warp_arrive(uint64_t *barrier)
{
    __syncwarp();
    if (threadIdx.x % 32 == 0)
        mbarrier_arrive(barrier);
}

// helper: next_stage
// Steps round the ring. The phase that its mbarriers are in changes with each lap.
HOPPER_HELPER void next_stage(int &stage, int &phase, int stages)
{
    phase ^= stage + 1 == stages;
    stage = stage + 1 == stages ? 0 : stage + 1;
}

// modelled helper: mbarrier_expect_bytes
// Makes the current phase wait for this many more bytes from tma_load. It is no arrival, and goes before one.
HOPPER_HELPER void mbarrier_expect_bytes(uint64_t *barrier, int bytes)
{
    asm volatile("mbarrier.expect_tx.relaxed.cta.shared::cta.b64 [%0], %1;" ::"r"(shared_address(barrier)), "r"(bytes)
                 : "memory");
}

// modelled helper: mbarrier_track_copies
// Makes the current phase wait for this thread's cp.async copies so far. It is no arrival, and goes before one.
HOPPER_HELPER void mbarrier_track_copies(uint64_t *barrier)
{
    asm volatile("cp.async.mbarrier.arrive.shared::cta.b64 [%0];" ::"r"(shared_address(barrier)) : "memory");
}

// modelled helper: mbarrier_wait
// Returns once the phase with this parity is complete. On a fresh barrier, parity 1 returns at once.
HOPPER_HELPER void mbarrier_wait(uint64_t *barrier, int parity)
{
    asm volatile("{ .reg .pred done; retry: mbarrier.try_wait.parity.shared.b64 done, [%0], %1; @!done bra retry; }"
                 :
                 : "r"(shared_address(barrier)), "r"(parity)
                 : "memory");
}

// modelled helper: fence_async_proxy
// TMA and wgmma reach shared memory by a path of their own. This orders the thread's ordinary accesses before theirs.
HOPPER_HELPER void fence_async_proxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// modelled helper: named_barrier_sync
// __syncthreads for some of the warps: waits until this many threads have come to barrier `id`, which is 1 to 15.
HOPPER_HELPER void named_barrier_sync(int id, int threads)
{
    asm volatile("barrier.sync %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

// modelled helper: named_barrier_arrive
// Counts the warp among the threads that barrier `id` waits for, and goes on.
HOPPER_HELPER void named_barrier_arrive(int id, int threads)
{
    asm volatile("barrier.arrive %0, %1;" ::"r"(id), "r"(threads) : "memory");
}

// helper: take_turn pass_turn begin_turns end_turns
// Two warpgroups take turns to start their multiplies, so that one does its other work while the tensor cores serve
// the other. Warpgroup w waits at barrier 2 + w, and warpgroup 0 goes first.
template <bool ENDS_OTHER_WORK = true> HOPPER_HELPER void take_turn(int warpgroup)
{
#ifdef __CUDA_ARCH__
    // A loop that hardly ever repeats. Without it, ptxas moves the warpgroup's other work past the barrier, into its
    // turn.
    if (ENDS_OTHER_WORK)
        asm volatile("{ .reg .pred p; .reg .u32 c; again: mov.u32 c, %clock; setp.eq.u32 p, c, 0; @p bra.uni again; }");
#endif
    named_barrier_sync(2 + warpgroup, 256);
}

HOPPER_HELPER void pass_turn(int warpgroup) { named_barrier_arrive(3 - warpgroup, 256); }

HOPPER_HELPER void begin_turns(int warpgroup)
{
    if (warpgroup == 1)
        pass_turn(warpgroup);
}

HOPPER_HELPER void end_turns(int warpgroup)
{
    if (warpgroup == 0)
        take_turn(warpgroup);
}

// modelled helper: lower_register_limit
// The warpgroup keeps N registers for each thread, and leaves the rest to the block's other warpgroups.
template <int N> HOPPER_HELPER void lower_register_limit()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(N));
}

// modelled helper: raise_register_limit
// The warpgroup waits until others have left it enough to have N registers for each thread.
template <int N> HOPPER_HELPER void raise_register_limit()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(N));
}

// helper: meet_other_role
// A barrier of the producer and the consumers. After it, TMA too sees the global memory that either has acquired.
HOPPER_HELPER void meet_other_role(int threads)
{
    named_barrier_sync(4, threads);
#ifdef __CUDA_ARCH__
    asm volatile("fence.proxy.async.global;" ::: "memory");
#endif
}
