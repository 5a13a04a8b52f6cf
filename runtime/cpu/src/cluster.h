// cluster.h: blocks that start together, meet at a barrier, and reach each other's shared memory.
//
// Only one block runs at a time, so another's memory is read as it was at the last barrier, and written at the next.
// An arrival at its mbarrier, or a multicast, reaches it at once, while it stands still. Whatever would let a GPU show
// something else is a race, and ends the launch.
#pragma once

#include "program.h"

#include <map>
#include <set>

#pragma GCC visibility push(hidden)

namespace b2cu_cpu
{
constexpr int MAX_CLUSTER_BLOCKS = 16, REMOTE_BYTES = 16;

class Cluster
{
  public:
    // Returns the block's rank.
    int join(Program &program);
    int size() const;

    // For the current thread.
    void sync(int line);
    void read(void *to, const void *own_address, int rank, int line);
    void write(const void *own_address, int rank, const void *from, int line);

    // The other block of a pair, which must have set up an mbarrier at this offset before a sync_cluster.
    Program &partner(int rank, size_t mbarrier_offset, int line);

    // The block is parked, or has ended.
    void settle(Program &program);

  private:
    // What threads have done to 16 bytes since the last barrier.
    struct Visit {
        const Thread *reader, *writer;
        bool has_several_readers;
        int line;
        char written[REMOTE_BYTES];
    };
    struct Member {
        Program *program; // null once it has ended
        WaitQueue waiters;
        std::vector<char> published; // its shared memory at the last barrier
        std::set<size_t> mbarriers;  // their offsets then
        std::map<size_t, Visit> visits;
    };

    // Whether all of the block's threads that have not returned are at the barrier.
    static bool is_at_barrier(const Member &member);
    Member &reach(int rank, int line);
    Visit &visit(const void *own_address, int rank, bool writes, int line);
    void release(Member &member);

    std::vector<Member> members;
};
} // namespace b2cu_cpu

#pragma GCC visibility pop
