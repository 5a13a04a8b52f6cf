// program.h: one CUDA block, whose threads are fibers that take turns on the launching OS thread.
#pragma once

#include "../include/cuda_runtime.h"
#include "fiber.h"
#include "races.h"
#include "static_shared.h"

#include <memory>
#include <vector>

#pragma GCC visibility push(hidden)

namespace b2cu_cpu
{
// The limits are an H100's.
constexpr int MAX_THREADS = 1024;
constexpr int DEFAULT_SHARED_BYTES = 48 * 1024;
constexpr int MAX_SHARED_BYTES = 227 * 1024;
constexpr int SHARED_ARRAY_BYTES = 256 * 1024; // with room for stray accesses to land in and be reported
constexpr int POISON = 0xff;                   // a NaN in every float type, and -1 in the integers

struct Launch {
    dim3 grid, block;
    size_t shared_bytes;
    void (*body)(void *);
    void *closure;
    bool checks_shared; // for races and for reads of what was never written
    uint64_t random;    // the state that shuffles the threads; zero keeps them in order
    uint64_t progress;  // counts the events that could end another thread's wait
    cudaError_t error;
    bool has_warned = false;
    bool starts_early = false;
    uint3 cluster = {1, 1, 1};
};

// A cp.async in flight.
struct PendingCopy {
    void *to;
    int bytes, line;
    int64_t group;
    char data[16];
    const void *mbarrier; // the first that tracks it, or null
};

// Finds a cycle in what a thread polls, by comparing with one earlier poll that is renewed ever more rarely.
struct Watch {
    const void *address;
    uint64_t value;
    unsigned age, lifetime, repeats, polls;
};

// What a lane brings to an operation of its warp.
struct Operands {
    void *result;
    const void *a, *b;
};

// An operation that a warp does as one. The last lane to arrive runs it for all 32.
struct WarpOperation {
    const char *name;
    void (*run)(const Operands *lanes);
};

// A lane's call of one of CUDA's own warp functions.
struct LaneCall {
    const struct LaneOperation *operation;
    unsigned mask;
    int argument;
    uint64_t value;
    unsigned members; // the lanes that took part
    uint64_t result;
};

struct LaneOperation {
    const char *name;
    uint64_t (*result)(const LaneCall &call, const uint64_t *values); // from those of the members, by lane; or null
    bool orders_memory = false;
};

struct Thread {
    Fiber fiber;
    uint3 index;
    int number;
    bool finished;
    bool is_early;        // it has yet to wait for earlier kernels
    const char *waits_in; // the barrier or warp operation, or null
    int line;
    LaneCall call;
    Watch watch;
    int64_t open_group;
    int64_t landed_copies; // how many came before those in flight
    std::vector<PendingCopy> copies;
};

using WaitQueue = std::vector<Thread *>;

struct Warp {
    int arrived;
    const WarpOperation *operation;
    int line;
    Operands lanes[warpSize];
    unsigned calling; // a bit for each lane that waits in a LaneCall
    unsigned gone;    // and for each that has returned or does not exist
};

class Cluster;
struct Hopper;

class Program
{
  public:
    Program();
    ~Program();

    // Readies the threads of the program with this id. False if there is no memory for their stacks.
    bool start(Launch &owner, uint3 program_id, std::shared_ptr<Cluster> neighbours);
    // Runs until all threads have finished (true), or the launch has failed, or the rest wait for another program.
    bool run();

    // For the models, which run on the current thread's fiber.
    // Returns how many threads voted yes.
    int sync_block(const char *name, bool vote, int line);
    void sync_warp(const WarpOperation &operation, const Operands &operands, int line);
    const LaneCall &sync_lanes(const LaneOperation &operation, unsigned mask, uint64_t value, int argument, int line);
    unsigned active_lanes(int line);
    void note_poll(const void *address, uint64_t value, int line);
    // Puts the current thread in the queue. It stops at its next switch_to_next, until the queue is woken.
    void enqueue(WaitQueue &queue, const char *name, int line);
    void wake(WaitQueue &queue);
    // Wakes the queue of a program that is parked, for its next run.
    void resume(WaitQueue &queue);
    // Wakes the queue, and lets its threads run before the current one goes on.
    void yield_to(WaitQueue &queue);
    void switch_to_next();
    // A number below the limit, which is 0 unless there is a seed.
    unsigned choose(unsigned limit);
    Hopper &hopper();
    size_t live_threads() const;
    // Whether a run would get anywhere, with no more help from other blocks of the cluster.
    bool can_go_on() const;
    void report_standstill();
    __attribute__((format(printf, 4, 5))) void fail(cudaError_t error, int line, const char *format, ...);
    // Only a launch's first warning is shown.
    __attribute__((format(printf, 3, 4))) void warn_once(int line, const char *format, ...);
    void check_alignment(const void *address, int bytes, int line);
    // Fails unless the access is aligned and, if in shared memory, within the launch's share. Says whether it is there.
    bool check_access(const void *address, int bytes, int line);
    void check_shared(const void *address, int bytes, int line);
    // Hopper's models name a place by its offset in shared_memory.
    void check_dynamic_shared(const void *address, int bytes, int line);
    void check_global(const void *address, int bytes, int line);
    void check_has_waited(int line);
    // Tells the race detector, if there is one and the address is in shared memory.
    void note_access(Access access, const void *address, size_t bytes, int line);

    // As the race detector counts: shared_memory comes first, and then the other variables.
    size_t shared_offset(const void *address) const;

    // Prints a message about a thread, and ends the launch with the error.
    void report(cudaError_t error, const Thread *about, int line, const char *message);
    void report_deadlock(const char *message);

    Launch *launch = nullptr;
    Thread *thread = nullptr; // the one that runs
    std::vector<Thread> threads;
    // Thread-local variables are slow to reach from a shared library, so their addresses are kept.
    char *shared = nullptr;
    std::unique_ptr<RaceDetector> races; // null unless the launch checks shared memory
    std::shared_ptr<Cluster> cluster;
    int rank = 0;
    std::vector<char> parked_shared_memory; // its contents while other programs run

  private:
    static void thread_main();
    void enter();
    void park();
    void await_transfers();
    void wake_block();
    void wake_warp(int warp, unsigned lanes = ~0U);
    void complete_call(Thread &waiter);
    void leave_warp();
    void release_converged();
    void print(const Thread *about, int line, const char *message) const;
    bool report_stuck_lanes();
    void report_stuck_threads();
    void check_shared_end();
    // Says whether the address is in shared memory, and fails if the launch has none there.
    bool check_bounds(const void *address, size_t bytes, int line);

    uint3 id = {};
    int count = 0, finished = 0, at_barrier = 0, barrier_line = 0;
    int votes = 0, last_votes = 0; // at the open barrier, and at the one before
    StaticShared statics = {};
    std::vector<Warp> warps;
    std::unique_ptr<Hopper> hopper_state; // null until the program uses a Hopper helper
    Thread *ready[MAX_THREADS] = {};      // a stack: what was woken last runs first
    int ready_count = 0;
    std::vector<Thread *> spinning;
    WaitQueue converging; // in __activemask
    std::vector<char> parked_statics;
    uint3 *thread_index = nullptr;
    Fiber host = {};
    Stacks stacks;
};

extern __thread Program *running_program;

[[noreturn]] void fail_outside_kernel();

inline Program &current_program()
{
    Program *program = running_program;
    if (!program)
        fail_outside_kernel();
    return *program;
}

inline bool Program::check_bounds(const void *address, size_t bytes, int line)
{
    const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(shared);
    if (offset < SHARED_ARRAY_BYTES && offset + bytes > launch->shared_bytes)
        fail(cudaErrorIllegalAddress, line, "access of %zu bytes at offset %zu is past the %zu bytes of shared memory",
             bytes, offset, launch->shared_bytes);
    return offset < SHARED_ARRAY_BYTES || statics.holds(address);
}

inline size_t Program::shared_offset(const void *address) const
{
    const size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(shared);
    return offset < SHARED_ARRAY_BYTES ? offset : races->static_offset() + statics.offset_of(address);
}

inline void Program::check_alignment(const void *address, int bytes, int line)
{
    if (reinterpret_cast<uintptr_t>(address) & (bytes - 1))
        fail(cudaErrorMisalignedAddress, line, "misaligned access of %d bytes at %p", bytes, address);
}

inline bool Program::check_access(const void *address, int bytes, int line)
{
    check_alignment(address, bytes, line);
    return check_bounds(address, bytes, line);
}

inline void Program::note_access(Access access, const void *address, size_t bytes, int line)
{
    if (races && check_bounds(address, bytes, line))
        races->note(access, shared_offset(address), bytes, line);
}

inline void Program::check_shared(const void *address, int bytes, int line)
{
    if (!check_access(address, bytes, line))
        fail(cudaErrorIllegalAddress, line, "%p is not in shared memory", address);
}

inline void Program::check_dynamic_shared(const void *address, int bytes, int line)
{
    check_shared(address, bytes, line);
    if (address < shared || address >= shared + SHARED_ARRAY_BYTES)
        fail(cudaErrorNotSupported, line, "%p is in a __shared__ variable, and this model needs shared_memory",
             address);
}

inline void Program::check_has_waited(int line)
{
    if (thread->is_early)
        fail(cudaErrorLaunchFailure, line, "a kernel that starts early must first call wait_for_earlier_kernels");
}

inline void Program::check_global(const void *address, int bytes, int line)
{
    if (check_access(address, bytes, line))
        fail(cudaErrorIllegalAddress, line, "%p is in shared memory, not in global memory", address);
    check_has_waited(line);
}

// Writes the oldest of the thread's cp.async copies, until `total` have landed since it started.
void land_copies(Program &program, Thread &thread, int64_t total);

// Keeps a failure for cudaGetLastError, and returns it.
cudaError_t record(cudaError_t error);

// Gives the caller of the C interface a result, unless it passed no place for one.
template <typename T> cudaError_t answer(T *to, T value)
{
    if (!to)
        return record(cudaErrorInvalidValue);
    *to = value;
    return cudaSuccess;
}
} // namespace b2cu_cpu

#pragma GCC visibility pop
