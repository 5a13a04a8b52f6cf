// async_copy.cuh: cp.async, which moves global memory to shared memory while the thread goes on computing.
// Before sm_80 the copies are ordinary ones, so there is nothing to wait for.
#pragma once

// modelled helper: copy16_async
// Starts copying 16 aligned bytes to shared memory, bypassing the registers. Only the first valid_bytes are read; the
// rest become zero. The data is there after async_commit and async_wait.
static __device__ __forceinline__ void copy16_async(void *shared_to, const void *global_from, int valid_bytes)
{
#if __CUDA_ARCH__ >= 800
    const uint32_t to = (uint32_t)__cvta_generic_to_shared(shared_to);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(global_from), "r"(valid_bytes)
                 : "memory");
#else
    if (valid_bytes == 16)
        *(uint4 *)shared_to = *(const uint4 *)global_from;
    else
        for (int i = 0; i < 16; i++)
            ((char *)shared_to)[i] = i < valid_bytes ? ((const char *)global_from)[i] : 0;
#endif
}

// modelled helper: copy8_async
// Starts copying 8 aligned bytes to shared memory, bypassing the registers. Only the first valid_bytes are read; the
// rest become zero. The data is there after async_commit and async_wait.
static __device__ __forceinline__ void copy8_async(void *shared_to, const void *global_from, int valid_bytes)
{
#if __CUDA_ARCH__ >= 800
    const uint32_t to = (uint32_t)__cvta_generic_to_shared(shared_to);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8, %2;" ::"r"(to), "l"(global_from), "r"(valid_bytes)
                 : "memory");
#else
    if (valid_bytes == 8)
        *(uint2 *)shared_to = *(const uint2 *)global_from;
    else
        for (int i = 0; i < 8; i++)
            ((char *)shared_to)[i] = i < valid_bytes ? ((const char *)global_from)[i] : 0;
#endif
}

// modelled helper: copy4_async
// Starts copying 4 aligned bytes to shared memory, bypassing the registers. Only the first valid_bytes are read; the
// rest become zero. The data is there after async_commit and async_wait.
static __device__ __forceinline__ void copy4_async(void *shared_to, const void *global_from, int valid_bytes)
{
#if __CUDA_ARCH__ >= 800
    const uint32_t to = (uint32_t)__cvta_generic_to_shared(shared_to);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(global_from), "r"(valid_bytes)
                 : "memory");
#else
    if (valid_bytes == 4)
        *(uint32_t *)shared_to = *(const uint32_t *)global_from;
    else
        for (int i = 0; i < 4; i++)
            ((char *)shared_to)[i] = i < valid_bytes ? ((const char *)global_from)[i] : 0;
#endif
}

// helper: copy16_async_if
// `if (condition) copy16_async(...)` without a branch, across which ptxas would move no other work.
static __device__ __forceinline__ void copy16_async_if(void *shared_to, const void *global_from, int valid_bytes,
                                                       bool condition)
{
#if __CUDA_ARCH__ >= 800
    const uint32_t to = (uint32_t)__cvta_generic_to_shared(shared_to);
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p cp.async.cg.shared.global [%0], [%1], 16, %2; }" ::"r"(to),
                 "l"(global_from), "r"(valid_bytes), "r"((int)condition)
                 : "memory");
#else
    if (condition)
        copy16_async(shared_to, global_from, valid_bytes);
#endif
}

// helper: copy8_async_if
// `if (condition) copy8_async(...)` without a branch, across which ptxas would move no other work.
static __device__ __forceinline__ void copy8_async_if(void *shared_to, const void *global_from, int valid_bytes,
                                                      bool condition)
{
#if __CUDA_ARCH__ >= 800
    const uint32_t to = (uint32_t)__cvta_generic_to_shared(shared_to);
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p cp.async.ca.shared.global [%0], [%1], 8, %2; }" ::"r"(to),
                 "l"(global_from), "r"(valid_bytes), "r"((int)condition)
                 : "memory");
#else
    if (condition)
        copy8_async(shared_to, global_from, valid_bytes);
#endif
}

// helper: copy4_async_if
// `if (condition) copy4_async(...)` without a branch, across which ptxas would move no other work.
static __device__ __forceinline__ void copy4_async_if(void *shared_to, const void *global_from, int valid_bytes,
                                                      bool condition)
{
#if __CUDA_ARCH__ >= 800
    const uint32_t to = (uint32_t)__cvta_generic_to_shared(shared_to);
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p cp.async.ca.shared.global [%0], [%1], 4, %2; }" ::"r"(to),
                 "l"(global_from), "r"(valid_bytes), "r"((int)condition)
                 : "memory");
#else
    if (condition)
        copy4_async(shared_to, global_from, valid_bytes);
#endif
}

// modelled helper: async_commit
// Closes a group: the copies that this thread has started since its last commit.
static __device__ __forceinline__ void async_commit()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}

// modelled helper: async_wait
// Waits until at most the newest PENDING of this thread's groups are in flight. Other threads need a barrier too.
template <int PENDING> static __device__ __forceinline__ void async_wait()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
#endif
}

// helper: async_wait_all_but
// The same for a number up to MOST that is known only at run time.
template <int MOST> static __device__ __forceinline__ void async_wait_all_but(int pending)
{
    async_wait<MOST>();
    if constexpr (MOST > 0)
        if (pending < MOST)
            async_wait_all_but<MOST - 1>(pending);
}

// modelled helper: stages_that_fit
// How many stages, up to `wanted`, fit between the ring's start and the end of the block's shared memory.
[[maybe_unused]] static __device__ __forceinline__ int stages_that_fit(const char *ring, int stage_bytes, int wanted)
{
    extern __shared__ __align__(1024) char shared_memory[];
    uint32_t bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return min(wanted, (int)((bytes - (uint32_t)(ring - shared_memory)) / stage_bytes));
}
