// mbarrier.cpp: the model of mbarriers, and of when the transfers that they wait for complete.
//
// Both choices of timing are the ones that expose faults. A transfer completes only when no thread can run, so a
// producer gets as far ahead as its barriers let it. An arrival that ends a phase lets the waiters run at once, so a
// stage that is released too early is overwritten before the thread that released it goes on.
#include "cluster.h"
#include "hopper.h"

#include <algorithm>

namespace b2cu_cpu
{
namespace
{
constexpr uint64_t MBARRIER_MARK = 0x7265697272616221; // stands in shared memory, so that overwriting it shows
constexpr int MAX_COUNT = (1 << 20) - 1;

// Moves on to the next phase if this one lacks nothing.
bool end_phase(Program &program, Mbarrier &barrier)
{
    if (barrier.missing_arrivals != 0 || barrier.missing_bytes != 0)
        return false;
    for (const Transfer &transfer : barrier.completed) {
        if (transfer.copier)
            land_copies(program, *transfer.copier, transfer.copies);
        else
            land_box(program, transfer);
    }
    barrier.completed.clear();
    if (program.races)
        program.races->conclude(barrier.meeting, &barrier);
    barrier.missing_arrivals = barrier.arrivals;
    barrier.phase++;
    return true;
}

// For the current thread, which may be in another block than the mbarrier.
void count_arrival(Mbarrier &barrier, int line)
{
    Program &program = current_program();
    if (barrier.phases_seen < barrier.phase)
        program.fail(cudaErrorLaunchFailure, line, "arrived at an mbarrier before any wait saw its last phase end");
    if (barrier.missing_arrivals-- == 0)
        program.fail(cudaErrorLaunchFailure, line, "more than the mbarrier's %d arrivals in one phase",
                     barrier.arrivals);
}

std::string describe_wait(Program &program, const Thread &thread)
{
    if (thread.finished)
        return "returned";
    std::string text = std::string("in ") + thread.waits_in + " at line " + std::to_string(thread.line);
    for (const auto &[offset, barrier] : program.hopper().mbarriers)
        if (std::count(barrier.waiters.begin(), barrier.waiters.end(), &thread))
            text += " (phase " + std::to_string(barrier.phase) + " at offset " + std::to_string(offset) + " lacks " +
                    std::to_string(barrier.missing_arrivals) + " arrivals and " +
                    std::to_string(barrier.missing_bytes) + " bytes)";
    return text;
}
} // namespace

Mbarrier &find_mbarrier(Program &program, const uint64_t *address, int line)
{
    program.check_dynamic_shared(address, sizeof *address, line);
    const size_t offset = reinterpret_cast<const char *>(address) - program.shared;
    if (*address != MBARRIER_MARK || program.hopper().mbarriers.count(offset) == 0)
        program.fail(cudaErrorLaunchFailure, line, "the mbarrier at offset %zu is not initialised, or was overwritten",
                     offset);
    // A use must be ordered after the initialisation.
    Mbarrier &state = program.hopper().mbarriers[offset];
    if (state.phase == 0)
        program.note_access(Access::read, address, sizeof *address, line);
    return state;
}

void complete_transfer(Program &program)
{
    std::deque<Transfer> &transfers = program.hopper().transfers;
    const auto chosen = transfers.begin() + program.choose(transfers.size());
    Mbarrier &barrier = *chosen->barrier;
    barrier.missing_arrivals -= chosen->copier != nullptr;
    barrier.missing_bytes -= static_cast<int>(chosen->box.size());
    barrier.completed.push_back(std::move(*chosen));
    transfers.erase(chosen);
    if (end_phase(program, barrier))
        program.wake(barrier.waiters);
}

std::string describe_deadlock(Program &program)
{
    std::string text = "deadlock:";
    const std::vector<Thread> &threads = program.threads;
    for (size_t first = 0, end = 1; first < threads.size(); first = end++) {
        const std::string wait = describe_wait(program, threads[first]);
        while (end < threads.size() && describe_wait(program, threads[end]) == wait)
            end++;
        text += first == 0 ? " " : "; ";
        text += end - first == 1 ? "thread " : "threads " + std::to_string(first) + "-";
        text += std::to_string(end - 1) + " " + wait;
    }
    return text;
}
} // namespace b2cu_cpu

using namespace b2cu_cpu;

uint32_t shared_address(const void *shared, int line)
{
    Program &program = current_program();
    program.check_dynamic_shared(shared, 1, line);
    return static_cast<uint32_t>(static_cast<const char *>(shared) - program.shared);
}

void mbarrier_init(uint64_t *barrier, int arrivals, int line)
{
    Program &program = current_program();
    program.check_dynamic_shared(barrier, sizeof *barrier, line);
    if (arrivals < 1 || arrivals > MAX_COUNT)
        program.fail(cudaErrorLaunchFailure, line, "an mbarrier cannot wait for %d arrivals", arrivals);
    // A second initialisation is undefined without mbarrier.inval, which no helper has.
    const Mbarrier fresh = {arrivals, arrivals, 0, 0, 0, {}, {}, {}};
    if (!program.hopper().mbarriers.emplace(shared_address(barrier, line), fresh).second)
        program.fail(cudaErrorLaunchFailure, line, "initialised an mbarrier twice");
    program.note_access(Access::write, barrier, sizeof *barrier, line);
    *barrier = MBARRIER_MARK;
}

void mbarrier_arrive(uint64_t *barrier, int line)
{
    Program &program = current_program();
    Mbarrier &state = find_mbarrier(program, barrier, line);
    count_arrival(state, line);
    if (program.races)
        program.races->arrive(state.meeting, program.thread->number);
    if (end_phase(program, state))
        program.yield_to(state.waiters);
}

void mbarrier_arrive_at_block(uint64_t *barrier, int rank, int line)
{
    Program &program = current_program();
    const size_t offset = shared_address(barrier, line);
    Program &partner = program.cluster->partner(rank, offset, line);
    Mbarrier &state = partner.hopper().mbarriers[offset];
    count_arrival(state, line);
    if (program.races)
        program.races->arrive_at_partner(state.meeting, program.thread->number);
    // Data can land only while its block runs, so an empty transfer ends such a phase then.
    if (!state.completed.empty() && state.missing_arrivals == 0 && state.missing_bytes == 0)
        partner.hopper().transfers.push_back({&state, line, 0, 0, {}, nullptr, 0});
    else if (end_phase(partner, state))
        partner.resume(state.waiters);
}

void mbarrier_expect_bytes(uint64_t *barrier, int bytes, int line)
{
    Program &program = current_program();
    Mbarrier &state = find_mbarrier(program, barrier, line);
    if (bytes < 0 || bytes > MAX_COUNT - state.missing_bytes)
        program.fail(cudaErrorLaunchFailure, line, "an mbarrier cannot expect %d more bytes", bytes);
    if (state.missing_arrivals == 0)
        program.fail(cudaErrorLaunchFailure, line, "expected bytes after the last arrival, when the phase may be over");
    state.missing_bytes += bytes;
}

// The instruction asks for one more arrival, and makes it when the copies are done.
void mbarrier_track_copies(uint64_t *barrier, int line)
{
    Program &program = current_program();
    Mbarrier &state = find_mbarrier(program, barrier, line);
    if (state.missing_arrivals++ == 0)
        program.fail(cudaErrorLaunchFailure, line, "tracked copies after the last arrival, when the phase may be over");
    Thread *thread = program.thread;
    for (PendingCopy &copy : thread->copies)
        copy.mbarrier = copy.mbarrier ? copy.mbarrier : &state;
    const int64_t started = thread->landed_copies + static_cast<int64_t>(thread->copies.size());
    program.hopper().transfers.push_back({&state, line, 0, 0, {}, thread, started});
}

void mbarrier_wait(uint64_t *barrier, int parity, int line)
{
    Program &program = current_program();
    Mbarrier &state = find_mbarrier(program, barrier, line);
    if (parity != 0 && parity != 1)
        program.fail(cudaErrorLaunchFailure, line, "a parity is 0 or 1, not %d", parity);
    const int64_t phase = state.phase;
    if (phase % 2 == parity) {
        program.enqueue(state.waiters, "mbarrier_wait", line);
        program.switch_to_next();
    }
    if (state.phase > phase + 1)
        program.fail(cudaErrorLaunchFailure, line, "the mbarrier ended another phase before this thread saw the first");
    state.phases_seen = state.phase;
    if (program.races)
        program.races->leave(state.meeting, program.thread->number);
}

// The models of TMA and wgmma use the same memory as ordinary accesses do.
void fence_async_proxy()
{
    if (RaceDetector *races = current_program().races.get())
        races->fence_async_proxy();
}
