// launch.cuh: what launchers run on the host.
#pragma once

// modelled helper: driver_function
// NULL if the driver lacks it. Nothing links against the driver library.
static inline void *driver_function([[maybe_unused]] const char *name)
{
    void *found = NULL;
#if CUDART_VERSION >= 12050
    if (cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault, NULL))
        cudaGetLastError();
#elif CUDART_VERSION >= 12000
    if (cudaGetDriverEntryPoint(name, &found, cudaEnableDefault, NULL))
        cudaGetLastError();
#endif
    return found;
}

// modelled helper: allow_shared_memory
// Asking costs a tenth of a launch, so it is done once in each context. Another device or a reset means a new context.
template <typename Kernel> static cudaError_t allow_shared_memory(Kernel kernel, int bytes)
{
    static const auto get_context = (int (*)(void *, unsigned long long *))driver_function("cuCtxGetId");
    static thread_local struct {
        Kernel kernel;
        unsigned long long context;
    } known[16];
    static thread_local unsigned known_count;
    unsigned long long context = 0;
    const bool has_context = get_context && get_context(NULL, &context) == 0;
    for (const auto &old : known)
        if (has_context && old.kernel == kernel && old.context == context)
            return cudaSuccess;
    const cudaError_t error = cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    if (has_context && !error)
        known[known_count++ % 16] = {kernel, context};
    return error;
}

// helper: fit_shared_memory
// A kernel gets more than 48 KiB of shared memory only by asking. On a device with less than it wants, it gets what
// there is, if that is at least least_bytes, and its rings have fewer stages.
template <typename Kernel>
static cudaError_t fit_shared_memory(cudaLaunchConfig_t *config, Kernel kernel, int least_bytes)
{
    int device = 0, bytes = 0;
    if (const cudaError_t error = cudaGetDevice(&device))
        return error;
    if (const cudaError_t error = cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device))
        return error;
    if (bytes < least_bytes)
        return cudaErrorLaunchOutOfResources;
    if (config->dynamicSmemBytes > (size_t)bytes)
        config->dynamicSmemBytes = bytes;
    return allow_shared_memory(kernel, (int)config->dynamicSmemBytes);
}

// helper: floor_divide
// Python's a // b, which rounds down where C rounds toward zero.
static inline int64_t floor_divide(int64_t a, int64_t b)
{
    return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
}

// helper: floor_modulo
// Python's a % b, which has the sign of b.
static inline int64_t floor_modulo(int64_t a, int64_t b) { return a - floor_divide(a, b) * b; }

// helper: cdiv
// How many pieces of size b cover a.
static inline int64_t cdiv(int64_t a, int64_t b) { return b == 0 ? 0 : floor_divide(a - 1, b) + 1; }

// helper: next_power_of_2
// The least power of two that is not below n.
static inline int64_t next_power_of_2(int64_t n)
{
    int64_t power = n > 0;
    while (power < n && power < INT64_MAX / 2)
        power *= 2;
    return power;
}

// helper: grid_extent
// A negative count is an empty grid, and one that is too large stays too large for CUDA.
static inline unsigned grid_extent(int64_t count)
{
    return count < 0 ? 0 : count > UINT32_MAX ? UINT32_MAX : (unsigned)count;
}

// helper: count_programs
// How many programs the grid has; 0 if CUDA would refuse it, or they are too many for one axis.
static inline unsigned count_programs(dim3 grid)
{
    const uint64_t count = (uint64_t)grid.x * grid.y * grid.z;
    return grid.y <= 65535 && grid.z <= 65535 && count <= INT32_MAX ? (unsigned)count : 0;
}

// helper: B2CU_ALWAYS_RESHAPE
// For tests: where this is true, programs are packed or split whenever they can be, even if that is slower.
#ifndef B2CU_ALWAYS_RESHAPE
#define B2CU_ALWAYS_RESHAPE 0
#endif

// helper: packed_grid
// The grid of CUDA blocks that each run this many programs. It is empty if there are too few for that to save time, or
// to fill the GPU.
static inline dim3 packed_grid(dim3 grid, dim3 each)
{
    const dim3 blocks(cdiv(grid.x, each.x), cdiv(grid.y, each.y), cdiv(grid.z, each.z));
    const bool fits = count_programs(grid) > 0 && grid.x >= each.x && grid.y >= each.y && grid.z >= each.z;
    const bool pays = count_programs(grid) >= 4096 && count_programs(blocks) >= 256;
    return fits && (pays || B2CU_ALWAYS_RESHAPE) ? blocks : dim3(0);
}

// helper: TMA_REACH
// TMA's coordinates are 32-bit, so tiles that start further than this into an array are copied by cp.async.
#define TMA_REACH 0x7FF00000u

// helper: is_one_of
// Whether the first pointer is also one of the others.
template <typename... Others> static bool is_one_of(const void *pointer, const Others *...others)
{
    return (... || (pointer == others));
}

// helper: shared_memory_limit
// The most that a block can have on the current device; 0 if there is none.
static inline int shared_memory_limit()
{
    int device = 0, bytes = 0;
    if (cudaGetDevice(&device) || cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device))
        return 0;
    return bytes;
}

// modelled helper: launch_together
// A cooperative launch: all blocks run at once, or it fails.
template <typename Kernel, typename... Arguments>
static cudaError_t launch_together(cudaLaunchConfig_t config, Kernel kernel, const Arguments &...arguments)
{
    cudaLaunchAttribute together = {};
    together.id = cudaLaunchAttributeCooperative;
    together.val.cooperative = 1;
    config.attrs = &together;
    config.numAttrs = 1;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// modelled helper: can_start_early
// Whether the current device got code that waits for earlier kernels, as only that for sm_90 and later does, and has a
// driver that can capture such a launch.
template <typename Kernel> static bool can_start_early(Kernel kernel)
{
    static thread_local signed char answers[64]; // by device: 1 is yes, and -1 is no
    int device = 0, driver = 0;
    cudaFuncAttributes loaded;
    if (CUDART_VERSION < 12030 || cudaGetDevice(&device) || device >= 64)
        return false;
    if (!answers[device] && !cudaDriverGetVersion(&driver) && !cudaFuncGetAttributes(&loaded, kernel))
        answers[device] = driver >= 12030 && loaded.ptxVersion >= 90 ? 1 : -1;
    return answers[device] > 0;
}

// helper: launch_early
// Launches a kernel that calls wait_for_earlier_kernels. If the GPU can, it starts while the one before it is ending.
template <typename Kernel, typename... Arguments>
static cudaError_t launch_early(cudaLaunchConfig_t config, Kernel kernel, const Arguments &...arguments)
{
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    config.attrs = &early;
    config.numAttrs = can_start_early(kernel);
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// modelled helper: wait_for_earlier_kernels
// Returns when they have ended and their writes are visible. The next kernel may then start early in its turn, unless
// this one has many blocks: the GPU takes their permissions one by one, at over 1 ns each.
[[maybe_unused]] static __device__ __forceinline__ void wait_for_earlier_kernels()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
    if (gridDim.x * gridDim.y * gridDim.z <= 512)
        asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// modelled helper: wait_for_earlier_kernels_in_crowd
// Returns when they have ended and their writes are visible. The next kernel may start early only if this one's blocks
// each have a multiprocessor. Otherwise its blocks would start in the gaps, and end up unevenly spread.
[[maybe_unused]] static __device__ __forceinline__ void wait_for_earlier_kernels_in_crowd()
{
#if __CUDA_ARCH__ >= 900
    unsigned multiprocessors;
    asm("mov.u32 %0, %%nsmid;" : "=r"(multiprocessors));
    asm volatile("griddepcontrol.wait;" ::: "memory");
    if (gridDim.x * gridDim.y * gridDim.z <= multiprocessors)
        asm volatile("griddepcontrol.launch_dependents;");
#endif
}

// modelled helper: REGISTER_BOUNDS
// Triton's maxnreg. CUDA has had no way to say it before 12.4, and allows no launch bounds beside it.
#if CUDART_VERSION >= 12040
#define REGISTER_BOUNDS(threads, registers)                                                                            \
    __maxnreg__((registers) < 65536 / (threads) ? (registers) : 65536 / (threads))
#else
#define REGISTER_BOUNDS(threads, registers) __launch_bounds__(threads)
#endif
