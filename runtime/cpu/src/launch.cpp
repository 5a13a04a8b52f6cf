// launch.cpp: checks a launch as CUDA does, and runs its grid on the calling thread.
//
// Programs run one after another in the order of their ids. Only when one spins does the next become resident beside
// it, and then all residents take turns. So a run depends on nothing but its inputs and B2CU_SEED.
#include "bounds.h"
#include "cluster.h"
#include "device.h"
#include "program.h"
#include "streams.h"

#include <algorithm>
#include <chrono>
#include <memory>
#include <mutex>
#include <new>
#include <stdio.h>
#include <string.h>

namespace b2cu_cpu
{
namespace
{
constexpr size_t MAX_RESIDENT_THREADS = 64 * 1024, MAX_RESIDENT_PROGRAMS = 1024;
constexpr int ROUNDS_PER_ADMISSION = 16; // while the residents do make progress

// A deadlock is this many turns and this much time without progress. The time is for what other host threads may do.
constexpr uint64_t DEADLOCK_TURNS = 20000;
constexpr std::chrono::seconds DEADLOCK_TIME(2);

struct SharedLimit {
    const void *kernel;
    long context;
    int bytes;
    SharedLimit *next;
};

// What outlives a launch. It has no destructors, since other threads may still launch while the process exits.
constexpr int MAX_IDLE_PROGRAMS = 4;
std::mutex registry_lock;
Program *idle_programs[MAX_IDLE_PROGRAMS];
int idle_count;
SharedLimit *shared_limits;

__attribute__((destructor)) void release_idle_programs()
{
    const std::lock_guard<std::mutex> guard(registry_lock);
    while (idle_count > 0)
        delete idle_programs[--idle_count];
}

struct ReturnToPool {
    void operator()(Program *program) const
    {
        const std::lock_guard<std::mutex> guard(registry_lock);
        if (idle_count < MAX_IDLE_PROGRAMS)
            idle_programs[idle_count++] = program;
        else
            delete program;
    }
};
using PooledProgram = std::unique_ptr<Program, ReturnToPool>;

PooledProgram take_program()
{
    const std::lock_guard<std::mutex> guard(registry_lock);
    return PooledProgram(idle_count > 0 ? idle_programs[--idle_count] : new Program);
}

SharedLimit *find_shared_limit(const void *kernel)
{
    SharedLimit *limit = shared_limits;
    const long context = current_device().context;
    while (limit && (limit->kernel != kernel || limit->context != context))
        limit = limit->next;
    return limit;
}

cudaError_t check_launch(const cudaLaunchConfig_t *config, const void *kernel)
{
    if (!kernel)
        return cudaErrorInvalidDeviceFunction;
    if (!config)
        return cudaErrorInvalidValue;
    const auto fits = [](dim3 extents, dim3 most) {
        return extents.x - 1 < most.x && extents.y - 1 < most.y && extents.z - 1 < most.z;
    };
    const dim3 block = config->blockDim;
    if (!fits(config->gridDim, dim3(INT32_MAX, 65535, 65535)) || !fits(block, dim3(1024, 1024, 64)) ||
        block.x * block.y * block.z > MAX_THREADS)
        return cudaErrorInvalidConfiguration;
    const std::lock_guard<std::mutex> guard(registry_lock);
    const SharedLimit *limit = find_shared_limit(kernel);
    const size_t allowed = limit ? limit->bytes : DEFAULT_SHARED_BYTES;
    return config->dynamicSmemBytes > allowed ? cudaErrorInvalidValue : cudaSuccess;
}

cudaError_t apply_attribute(const cudaLaunchAttribute &attribute, Launch &state)
{
    if (attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization) {
        state.starts_early = attribute.val.programmaticStreamSerializationAllowed;
        return cudaSuccess;
    }
    const uint3 cluster = attribute.val.clusterDim;
    if (attribute.id != cudaLaunchAttributeClusterDimension || cluster.z != 1)
        return attribute.id == cudaLaunchAttributeIgnore ? cudaSuccess : cudaErrorNotSupported;
    state.cluster = cluster;
    const bool fits = uint64_t{cluster.x} * cluster.y - 1 < MAX_CLUSTER_BLOCKS;
    return fits && state.grid.x % cluster.x == 0 && state.grid.y % cluster.y == 0 ? cudaSuccess
                                                                                  : cudaErrorInvalidConfiguration;
}

uint64_t random_state_from_environment()
{
    const char *seed = getenv("B2CU_SEED");
    return seed ? strtoull(seed, nullptr, 0) * 0x9e3779b97f4a7c15 : 0;
}

class Grid
{
  public:
    explicit Grid(Launch &owner) : launch(owner)
    {
    }

    void run()
    {
        for (uint64_t round = 1; launch.error == cudaSuccess && (has_unstarted() || !residents.empty()); round++) {
            if (can_admit() && (residents.empty() || idle_turns > 0 || round % ROUNDS_PER_ADMISSION == 0))
                admit();
            const uint64_t before = launch.progress;
            run_residents();
            if (launch.progress != before)
                idle_turns = 0;
            else if (launch.error == cudaSuccess)
                note_idle_round();
        }
    }

  private:
    bool has_unstarted() const
    {
        return next.z < launch.grid.z;
    }

    bool can_admit() const
    {
        const size_t threads = static_cast<size_t>(launch.block.x) * launch.block.y * launch.block.z;
        return has_unstarted() && residents.size() < min(MAX_RESIDENT_PROGRAMS, MAX_RESIDENT_THREADS / threads);
    }

    void admit()
    {
        const auto cluster = std::make_shared<Cluster>();
        const uint3 size = launch.cluster;
        for (unsigned rank = 0; rank < size.x * size.y; rank++) {
            residents.push_back(spare ? std::move(spare) : take_program());
            if (!residents.back()->start(launch, {next.x + rank % size.x, next.y + rank / size.x, next.z}, cluster))
                launch.error = cudaErrorMemoryAllocation;
        }
        if ((next.x += size.x) == launch.grid.x)
            next = next.y + size.y == launch.grid.y ? uint3{0, 0, next.z + 1} : uint3{0, next.y + size.y, next.z};
    }

    void run_residents()
    {
        for (PooledProgram &program : residents)
            if (launch.error == cudaSuccess && program->run())
                spare = std::move(program);
        residents.erase(std::remove(residents.begin(), residents.end(), nullptr), residents.end());
    }

    void note_idle_round()
    {
        if (idle_turns == 0)
            idle_since = std::chrono::steady_clock::now();
        idle_turns += residents.size();
        if (can_admit() || idle_turns < DEADLOCK_TURNS || std::chrono::steady_clock::now() - idle_since < DEADLOCK_TIME)
            return;
        char message[192];
        snprintf(message, sizeof message, "deadlock: every resident program (%zu) polls memory that none changes%s",
                 residents.size(), has_unstarted() ? ", and the rest of the grid has no room to start" : "");
        residents.front()->report_deadlock(message);
    }

    Launch &launch;
    uint3 next = {0, 0, 0};
    std::vector<PooledProgram> residents;
    PooledProgram spare;
    uint64_t idle_turns = 0;
    std::chrono::steady_clock::time_point idle_since;
};

// A piece of a kernel's parameters, aligned for any of them.
struct alignas(CUtensorMap) ParameterBytes {
    char bytes[alignof(CUtensorMap)];
};

cudaError_t run_grid(Launch state)
{
    state.random = random_state_from_environment();
    const BoundsWatch watch;
    try {
        Grid(state).run();
    } catch (const std::bad_alloc &) {
        state.error = cudaErrorMemoryAllocation;
    }
    fflush(stdout);
    return state.error;
}
} // namespace

cudaError_t launch(const cudaLaunchConfig_t *config, const void *kernel, void (*body)(void *), void *closure,
                   size_t closure_bytes, bool checks_shared)
{
    if (running_program)
        return record(cudaErrorNotSupported);
    if (const cudaError_t error = check_launch(config, kernel))
        return record(error);
    std::vector<ParameterBytes> parameters(closure_bytes / sizeof(ParameterBytes) + 1);
    memcpy(parameters.data(), closure, closure_bytes);
    Launch state = {config->gridDim, config->blockDim, config->dynamicSmemBytes, body, nullptr, checks_shared, 0, 0,
                    cudaSuccess};
    for (unsigned i = 0; i < config->numAttrs; i++)
        if (const cudaError_t error = config->attrs ? apply_attribute(config->attrs[i], state) : cudaErrorInvalidValue)
            return record(error);
    return submit(config->stream, [state, parameters]() mutable {
        state.closure = parameters.data();
        return run_grid(state);
    });
}
} // namespace b2cu_cpu

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value)
{
    using namespace b2cu_cpu;
    if (!kernel)
        return record(cudaErrorInvalidDeviceFunction);
    if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100)
        return cudaSuccess;
    const Device device = current_device();
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value < 0 || value > device.max_shared_bytes)
        return record(cudaErrorInvalidValue);
    const std::lock_guard<std::mutex> guard(registry_lock);
    if (SharedLimit *limit = find_shared_limit(kernel))
        limit->bytes = value;
    else if (SharedLimit *added = new (std::nothrow) SharedLimit{kernel, device.context, value, shared_limits})
        shared_limits = added;
    else
        return record(cudaErrorMemoryAllocation);
    return cudaSuccess;
}
