// program.cpp: the order in which a block's threads run.
//
// It is chosen to expose missing barriers. A lane runs until it must wait, and a warp runs until all its lanes are at
// a block barrier, before any other warp starts. Fibers switch straight to each other, and back to the host only when
// none is ready.
#include "program.h"

#include "cluster.h"
#include "hopper.h"

#include <algorithm>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <utility>

#pragma GCC visibility push(hidden)
__thread uint3 threadIdx, blockIdx, blockDim, gridDim;
__shared__ __align__(1024) char shared_memory[b2cu_cpu::SHARED_ARRAY_BYTES];
#pragma GCC visibility pop

namespace b2cu_cpu
{
__thread Program *running_program;

namespace
{
constexpr size_t SHARED_MARGIN = 1024;    // bytes past the launch's shared memory that must keep their poison
constexpr unsigned SPIN_REPEATS = 8;      // a thread that polls one value this often is waiting
constexpr unsigned POLLS_PER_TURN = 4096; // and one that polls this often may be, in a way that the watch misses

unsigned next_random(uint64_t &state)
{
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return static_cast<unsigned>(state >> 32);
}

uint3 to_uint3(dim3 extents)
{
    return {extents.x, extents.y, extents.z};
}
} // namespace

void fail_outside_kernel()
{
    fputs("b2cu: device code was called outside a launch\n", stderr);
    abort();
}

Program::Program() = default;
Program::~Program() = default;

bool Program::start(Launch &owner, uint3 program_id, std::shared_ptr<Cluster> neighbours)
{
    launch = &owner;
    cluster = std::move(neighbours);
    rank = cluster->join(*this);
    id = program_id;
    const dim3 block = owner.block;
    count = static_cast<int>(block.x * block.y * block.z);
    if (!stacks.reserve(count))
        return false;
    threads.resize(count);
    warps.resize((count + warpSize - 1) / warpSize);
    for (Warp &warp : warps) {
        warp.arrived = 0;
        warp.calling = warp.gone = 0;
    }
    if (count % warpSize)
        warps.back().gone = ~0U << count % warpSize;
    uint3 index = {0, 0, 0};
    for (int number = 0; number < count; number++) {
        Thread &fresh = threads[number];
        fresh.index = index;
        fresh.number = number;
        fresh.finished = false;
        fresh.is_early = owner.starts_early;
        fresh.waits_in = nullptr;
        fresh.line = 0;
        fresh.watch = {};
        fresh.open_group = fresh.landed_copies = 0;
        fresh.copies.clear();
        stacks.prepare(fresh.fiber, number, thread_main);
        if (++index.x == block.x)
            index = index.y + 1 == block.y ? uint3{0, 0, index.z + 1} : uint3{0, index.y + 1, index.z};
    }
    finished = at_barrier = votes = ready_count = 0;
    statics = StaticShared::find();
    hopper_state.reset();
    races.reset();
    if (owner.checks_shared)
        races = std::make_unique<RaceDetector>(*this, count, owner.shared_bytes, statics.bytes());
    converging.clear();
    parked_statics.clear();
    spinning.clear();
    parked_shared_memory.clear();
    wake_block();
    return true;
}

void Program::thread_main()
{
    Program &program = *running_program;
    program.launch->body(program.launch->closure);
    // A launch that ended before the earlier one would break the stream's order. One thread of a block prevents that.
    if (program.thread->number == 0)
        program.check_has_waited(0);
    program.thread->finished = true;
    program.finished++;
    program.launch->progress++;
    program.leave_warp();
    if (program.hopper_state) {
        leave_barriers(program);
        if (program.finished == program.count) {
            finish_multiplies(program);
            finish_transfers(program);
        }
    }
    program.switch_to_next();
}

// Gives this program the OS thread's built-in variables and shared memory.
void Program::enter()
{
    statics.restore(parked_statics);
    running_program = this;
    blockIdx = id;
    blockDim = to_uint3(launch->block);
    gridDim = to_uint3(launch->grid);
    thread_index = &threadIdx;
    shared = shared_memory;
    if (parked_shared_memory.empty())
        memset(shared, POISON, launch->shared_bytes + SHARED_MARGIN);
    else
        memcpy(shared, parked_shared_memory.data(), parked_shared_memory.size());
}

bool Program::can_go_on() const
{
    return ready_count > 0 || !spinning.empty() || (hopper_state && !hopper_state->transfers.empty());
}

void Program::await_transfers()
{
    while (ready_count == 0 && hopper_state && !hopper_state->transfers.empty())
        complete_transfer(*this);
}

bool Program::run()
{
    if (!can_go_on())
        return false;
    enter();
    for (; !spinning.empty(); spinning.pop_back())
        ready[ready_count++] = spinning.back();
    await_transfers();
    if (ready_count > 0) {
        thread = ready[--ready_count];
        *thread_index = thread->index;
        switch_fiber(host, thread->fiber);
    }
    running_program = nullptr;
    if (launch->error != cudaSuccess)
        return false;
    if (finished == count)
        check_shared_end();
    else
        park();
    if (launch->error == cudaSuccess)
        cluster->settle(*this);
    return finished == count;
}

void Program::report_standstill()
{
    if (hopper_state)
        report(cudaErrorLaunchTimeout, nullptr, 0, describe_deadlock(*this).c_str());
    else
        report_stuck_threads();
}

void Program::park()
{
    parked_shared_memory.assign(shared, shared + launch->shared_bytes + SHARED_MARGIN);
    parked_statics = statics.save();
}

void Program::switch_to_next()
{
    Thread &from = *thread;
    if (ready_count == 0 && !converging.empty())
        release_converged();
    await_transfers();
    if (ready_count == 0)
        return switch_fiber(from.fiber, host);
    thread = ready[--ready_count];
    if (thread == &from)
        return;
    *thread_index = thread->index;
    switch_fiber(from.fiber, thread->fiber);
}

void Program::wake_warp(int warp, unsigned lanes)
{
    // With an odd step, this visits every lane once.
    const unsigned random = launch->random ? next_random(launch->random) : 0;
    const unsigned step = random | 1, first = random >> 8;
    Thread **top = ready + ready_count;
    for (unsigned turn = warpSize; turn-- > 0;) {
        const int number = warp * warpSize + static_cast<int>((first + turn * step) % warpSize);
        if (number < count && lanes >> number % warpSize & 1) {
            threads[number].waits_in = nullptr;
            *top++ = &threads[number];
        }
    }
    ready_count = static_cast<int>(top - ready);
}

void Program::wake_block()
{
    int order[MAX_THREADS / warpSize] = {};
    const int warp_count = static_cast<int>(warps.size());
    for (int warp = 0; warp < warp_count; warp++) {
        const int place = launch->random ? static_cast<int>(next_random(launch->random) % (warp + 1)) : warp;
        order[warp] = order[place];
        order[place] = warp;
    }
    for (int turn = warp_count - 1; turn >= 0; turn--)
        wake_warp(order[turn]);
}

unsigned Program::choose(unsigned limit)
{
    return launch->random ? next_random(launch->random) % limit : 0;
}

Hopper &Program::hopper()
{
    if (!hopper_state)
        hopper_state = std::make_unique<Hopper>();
    return *hopper_state;
}

void Program::enqueue(WaitQueue &queue, const char *name, int line)
{
    thread->waits_in = name;
    thread->line = line;
    queue.push_back(thread);
}

void Program::wake(WaitQueue &queue)
{
    const int flips = static_cast<int>(choose(MAX_THREADS)); // reorders warps and lanes, and keeps each warp together
    std::sort(queue.begin(), queue.end(),
              [flips](const Thread *a, const Thread *b) { return (a->number ^ flips) > (b->number ^ flips); });
    for (Thread *woken : queue) {
        woken->waits_in = nullptr;
        ready[ready_count++] = woken;
    }
    queue.clear();
}

void Program::resume(WaitQueue &queue)
{
    wake(queue);
    launch->progress++;
}

size_t Program::live_threads() const
{
    return count - finished;
}

void Program::yield_to(WaitQueue &queue)
{
    ready[ready_count++] = thread;
    wake(queue);
    switch_to_next();
}

int Program::sync_block(const char *name, bool vote, int line)
{
    if (at_barrier > 0 && line != barrier_line)
        fail(cudaErrorLaunchFailure, line, "reached %s while other threads wait in the one at line %d", name,
             barrier_line);
    barrier_line = thread->line = line;
    thread->waits_in = name;
    votes += vote;
    if (++at_barrier == count) {
        last_votes = votes;
        at_barrier = votes = 0;
        if (races)
            races->synchronise(0, count);
        wake_block();
    }
    switch_to_next();
    return last_votes;
}

void Program::sync_warp(const WarpOperation &operation, const Operands &operands, int line)
{
    const int index = thread->number / warpSize;
    Warp &warp = warps[index];
    if (warp.arrived > 0 && (warp.operation != &operation || warp.line != line))
        fail(cudaErrorLaunchFailure, line, "reached %s while other lanes wait in %s at line %d", operation.name,
             warp.operation->name, warp.line);
    warp.operation = &operation;
    warp.line = thread->line = line;
    warp.lanes[thread->number % warpSize] = operands;
    thread->waits_in = operation.name;
    const int lanes = min(warpSize, count - index * warpSize);
    if (++warp.arrived == lanes) {
        if (operation.run && lanes < warpSize)
            fail(cudaErrorLaunchFailure, line, "%s needs a full warp, and this one has %d lanes", operation.name,
                 lanes);
        if (operation.run)
            operation.run(warp.lanes);
        warp.arrived = 0;
        wake_warp(index);
    }
    switch_to_next();
}

void Program::note_poll(const void *address, uint64_t value, int line)
{
    Watch &watch = thread->watch;
    if (address == watch.address && value == watch.value) {
        watch.age = 0;
        watch.repeats++;
    } else if (++watch.age > watch.lifetime) {
        watch = {address, value, 0, 2 * watch.lifetime + 1, 0, watch.polls};
    }
    if (watch.repeats < SPIN_REPEATS && ++watch.polls < POLLS_PER_TURN)
        return;
    if (watch.repeats == 0)
        launch->progress++; // it sees something new each time, so this is no deadlock
    watch.repeats = watch.polls = 0;
    thread->line = line;
    spinning.push_back(thread);
    switch_to_next();
}

void Program::print(const Thread *about, int line, const char *message) const
{
    char place[64] = "";
    if (about)
        snprintf(place, sizeof place, line ? ", thread %d, line %d" : ", thread %d", about->number, line);
    fflush(stdout);
    fprintf(stderr, "b2cu: program (%u, %u, %u)%s: %s\n", id.x, id.y, id.z, place, message);
}

void Program::report(cudaError_t error, const Thread *about, int line, const char *message)
{
    print(about, line, message);
    launch->error = error;
}

void Program::warn_once(int line, const char *format, ...)
{
    if (std::exchange(launch->has_warned, true))
        return;
    char message[256] = "warning: ";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + strlen(message), sizeof message - strlen(message), format, arguments);
    va_end(arguments);
    print(thread, line, message);
}

// Never returns: the launch's fibers are abandoned.
void Program::fail(cudaError_t error, int line, const char *format, ...)
{
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report(error, thread, line, message);
    switch_fiber(thread->fiber, host);
}

void Program::report_deadlock(const char *message)
{
    const Thread *about = spinning.empty() ? thread : spinning.front();
    report(cudaErrorLaunchTimeout, about, about->line, message);
}

// Names a waiting thread and one that it waits for in vain. A stuck warp is the cause of a stuck barrier, so it comes
// first.
void Program::report_stuck_threads()
{
    if (report_stuck_lanes())
        return;
    int first = 0, end = count;
    for (size_t warp = 0; warp < warps.size() && end - first == count; warp++)
        if (warps[warp].arrived > 0)
            first = static_cast<int>(warp) * warpSize, end = min(first + warpSize, count);
    const Thread *waiter = &threads[first];
    while (waiter->finished)
        waiter++;
    const Thread *absent = &threads[first];
    while (absent < &threads[end - 1] && absent->waits_in == waiter->waits_in)
        absent++;
    char fate[96] = "has returned", message[256];
    if (!absent->finished)
        snprintf(fate, sizeof fate, "waits in %s at line %d", absent->waits_in, absent->line);
    snprintf(message, sizeof message, "not all threads reach this %s: thread %d %s", waiter->waits_in, absent->number,
             fate);
    report(cudaErrorLaunchFailure, waiter, waiter->line, message);
}

// Plain stores go unchecked, but those just past the end leave a trace.
void Program::check_shared_end()
{
    const char *margin = shared + launch->shared_bytes;
    if (margin[0] == static_cast<char>(POISON) && memcmp(margin, margin + 1, SHARED_MARGIN - 1) == 0)
        return;
    char message[96];
    snprintf(message, sizeof message, "wrote past the %zu bytes of shared memory", launch->shared_bytes);
    report(cudaErrorIllegalAddress, nullptr, 0, message);
}
} // namespace b2cu_cpu

void __syncthreads(int line)
{
    b2cu_cpu::current_program().sync_block("__syncthreads", false, line);
}

int __syncthreads_count(int predicate, int line)
{
    return b2cu_cpu::current_program().sync_block("__syncthreads_count", predicate, line);
}

int __syncthreads_and(int predicate, int line)
{
    return b2cu_cpu::current_program().sync_block("__syncthreads_and", !predicate, line) == 0;
}

int __syncthreads_or(int predicate, int line)
{
    return b2cu_cpu::current_program().sync_block("__syncthreads_or", predicate, line) > 0;
}

void wait_for_earlier_kernels()
{
    b2cu_cpu::current_program().thread->is_early = false;
}

void wait_for_earlier_writes()
{
    wait_for_earlier_kernels();
}

void wait_for_earlier_kernels_in_crowd()
{
    wait_for_earlier_kernels();
}

void assert_failed(const char *message)
{
    b2cu_cpu::current_program().fail(cudaErrorAssert, 0, "assertion failed: %s", message);
}
