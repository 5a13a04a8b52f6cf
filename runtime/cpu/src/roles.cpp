// roles.cpp: models of what lets warps take separate roles: named barriers, register limits, and the resident count.
#include "device.h"
#include "hopper.h"

#include <string.h>

namespace b2cu_cpu
{
namespace
{
constexpr int REGISTERS = 64 * 1024, MAX_THREAD_REGISTERS = 256;
constexpr int RESIDENT_BLOCKS = 3; // few, so that each runs several programs

// A named barrier counts whole warps. One arrives when all its lanes that have not returned are there.
void arrive_if_gathered(Program &program, int warp)
{
    Gathering &gathering = program.hopper().gatherings[warp];
    size_t live = 0;
    for (int number = warp * warpSize; number < min((warp + 1) * warpSize, (int)program.threads.size()); number++)
        live += !program.threads[number].finished;
    if (gathering.lanes.empty() || gathering.lanes.size() < live)
        return;
    NamedBarrier &barrier = program.hopper().named_barriers[gathering.id];
    if (barrier.warps != 0 && barrier.threads != gathering.threads)
        program.fail(cudaErrorLaunchFailure, gathering.line, "barrier %d is for %d threads here and for %d elsewhere",
                     gathering.id, gathering.threads, barrier.threads);
    if (barrier.warps >> warp & 1)
        program.fail(cudaErrorLaunchFailure, gathering.line, "the warp came to barrier %d twice before it opened",
                     gathering.id);
    barrier.threads = gathering.threads;
    barrier.warps |= 1U << warp;
    for (size_t lane = 0; program.races && lane < gathering.lanes.size(); lane++)
        program.races->arrive(barrier.meeting, gathering.lanes[lane]->number);
    if (gathering.waits) {
        barrier.waiters.insert(barrier.waiters.end(), gathering.lanes.begin(), gathering.lanes.end());
        gathering.lanes.clear();
    } else {
        program.wake(gathering.lanes);
    }
    if (__builtin_popcount(barrier.warps) * warpSize == barrier.threads) {
        barrier.warps = 0;
        if (program.races) {
            program.races->conclude(barrier.meeting);
            for (const Thread *waiter : barrier.waiters)
                program.races->leave(barrier.meeting, waiter->number);
        }
        program.wake(barrier.waiters);
    }
}

void reach_named_barrier(int id, int threads, bool waits, int line)
{
    Program &program = current_program();
    if (id < 0 || id >= NAMED_BARRIERS || threads <= 0 || threads % warpSize != 0)
        return program.fail(cudaErrorLaunchFailure, line, "there is no barrier %d of %d threads", id, threads);
    const int warp = program.thread->number / warpSize;
    Gathering &gathering = program.hopper().gatherings[warp];
    if (gathering.lanes.empty())
        gathering = {id, threads, line, waits, {}};
    if (gathering.id != id || gathering.threads != threads || gathering.line != line || gathering.waits != waits)
        program.fail(cudaErrorLaunchFailure, line, "reached barrier %d while other lanes are at barrier %d at line %d",
                     id, gathering.id, gathering.line);
    program.enqueue(gathering.lanes, waits ? "named_barrier_sync" : "named_barrier_arrive", line);
    arrive_if_gathered(program, warp);
    program.switch_to_next();
}
} // namespace

void leave_barriers(Program &program)
{
    arrive_if_gathered(program, program.thread->number / warpSize);
}

// A block starts with the most that __launch_bounds__(threads, 1) allows, and never has more in all.
void set_register_limit(int registers, bool raises, int line)
{
    static constexpr WarpOperation operation = {"setmaxnreg", nullptr};
    Program &program = current_program();
    Hopper &hopper = program.hopper();
    const int threads = static_cast<int>(program.threads.size());
    if (threads % (WARPGROUP_WARPS * warpSize) != 0)
        program.fail(cudaErrorLaunchFailure, line, "setmaxnreg needs whole warpgroups, not %d threads", threads);
    program.sync_warp(operation, {}, line);
    int &limit = hopper.register_limits[program.thread->number];
    const int before = limit ? limit : min(REGISTERS / threads / 8 * 8, MAX_THREAD_REGISTERS);
    if (raises ? registers < limit : registers > before)
        program.fail(cudaErrorLaunchFailure, line, "cannot %s the register limit from %d to %d",
                     raises ? "raise" : "lower", before, registers);
    while (registers - before > hopper.spare_registers) {
        program.enqueue(hopper.short_of_registers, "raise_register_limit", line);
        program.switch_to_next();
    }
    hopper.spare_registers -= registers - before;
    limit = registers;
    if (registers < before)
        program.wake(hopper.short_of_registers);
}

int count_resident_blocks(const void *kernel, int threads, int shared_bytes)
{
    const char *refusal = getenv("B2CU_NO_HOPPER");
    if (current_device().capability != 90 || (refusal && *refusal && strcmp(refusal, "0") != 0))
        return 0;
    if (!kernel || threads < 1 || threads > MAX_THREADS || shared_bytes < 0 || shared_bytes > MAX_SHARED_BYTES)
        return 0;
    return cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, MAX_SHARED_BYTES)
               ? 0
               : RESIDENT_BLOCKS;
}
} // namespace b2cu_cpu

void named_barrier_sync(int id, int threads, int line)
{
    b2cu_cpu::reach_named_barrier(id, threads, true, line);
}

void named_barrier_arrive(int id, int threads, int line)
{
    b2cu_cpu::reach_named_barrier(id, threads, false, line);
}

int stages_that_fit(const char *ring, int stage_bytes, int wanted, int line)
{
    const size_t room = b2cu_cpu::current_program().launch->shared_bytes - shared_address(ring, line);
    return min(wanted, static_cast<int>(room / stage_bytes));
}
