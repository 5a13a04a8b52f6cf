// hopper.h: what a program has in flight through Hopper's asynchronous units, and the barriers that wait for it.
#pragma once

#include "program.h"

#include <deque>
#include <map>
#include <string>

#pragma GCC visibility push(hidden)

namespace b2cu_cpu
{
constexpr int MAX_WARPS = MAX_THREADS / warpSize, WARPGROUP_WARPS = 4, NAMED_BARRIERS = 16;

// Where a byte lies, in a tile with rows of 16, 32, 64 or 128 bytes.
inline size_t swizzle(size_t offset, int row_bytes)
{
    return offset ^ (offset >> 3 & (row_bytes - 16));
}

struct Mbarrier;

// What an mbarrier waits for: the box of a tma_load, or a thread's cp.async copies.
struct Transfer {
    Mbarrier *barrier;
    int line;
    size_t to;
    int row_bytes;
    std::vector<char> box;
    Thread *copier;
    int64_t copies; // how many it had started
};

struct Mbarrier {
    int arrivals, missing_arrivals, missing_bytes;
    int64_t phase, phases_seen;      // the second counts those whose end some wait has seen
    std::vector<Transfer> completed; // their data lands when the phase ends
    WaitQueue waiters;
    Meeting meeting;
};

struct NamedBarrier {
    int threads;
    uint32_t warps; // a bit for each that has arrived
    WaitQueue waiters;
    Meeting meeting;
};

// The lanes of a warp that have reached a named barrier, while the others have not.
struct Gathering {
    int id, threads, line;
    bool waits;
    WaitQueue lanes;
};

// What describe_rows keeps in a CUtensorMap.
struct TensorMap {
    uint64_t mark;
    char *base;
    int64_t stride_bytes;
    int element_bytes, box_rows, row_bytes;
};

struct BoxStore {
    TensorMap map;
    int row, column, line;
    size_t from;
    int64_t group;
    std::vector<char> box;
};

struct StoreQueue {
    int64_t open_group;
    std::deque<BoxStore> reading;
};

// Eight of M or N by all of K: 8 rows of 32 bytes, or if transposed 16 rows of 16.
struct OperandBlock {
    uint32_t words[64];
};

// One warp's share of a wgmma in flight.
struct Multiply {
    WgmmaCall call;
    int line;
    int64_t group;
    uint32_t *sum_registers[warpSize];
    const uint32_t *a_registers[warpSize];
    std::vector<OperandBlock> a, b; // as they were at the start
    std::vector<uint32_t> sums;     // by lane; held by the oldest multiply into these registers
};

struct MultiplyQueue {
    bool is_fenced;
    int64_t open_group, started;
    std::deque<Multiply> in_flight;
};

// The multiplies that some warps of a warpgroup have started and others have yet to.
struct Warpgroup {
    struct Entry {
        WgmmaCall call;
        int line, warps;
    };
    int64_t agreed;
    std::deque<Entry> open;
};

struct Hopper {
    std::map<size_t, Mbarrier> mbarriers; // by offset in shared memory
    std::deque<Transfer> transfers;
    NamedBarrier named_barriers[NAMED_BARRIERS];
    Gathering gatherings[MAX_WARPS];

    int register_limits[MAX_THREADS], spare_registers; // a limit of 0 is the one at launch
    WaitQueue short_of_registers;

    std::map<int, StoreQueue> stores; // by thread
    std::vector<BoxStore> written;    // their data lands when the program ends

    MultiplyQueue multiplies[MAX_WARPS];
    Warpgroup warpgroups[MAX_WARPS / WARPGROUP_WARPS];
};

// mbarrier.cpp
Mbarrier &find_mbarrier(Program &program, const uint64_t *address, int line);
void complete_transfer(Program &program);
std::string describe_deadlock(Program &program);

// roles.cpp: called when the current thread has returned.
void leave_barriers(Program &program);

// tma.cpp
void land_box(Program &program, const Transfer &transfer);

// tma.cpp and wgmma.cpp: called when the last thread has returned.
void finish_transfers(Program &program);
void finish_multiplies(Program &program);
} // namespace b2cu_cpu

#pragma GCC visibility pop
