// races.h: finds the accesses to shared memory that CUDA leaves unordered, whatever order the threads happened to take.
//
// Each actor has a clock, which ticks when it synchronises, and each thread knows a time on every clock: what that
// actor did until then comes before what the thread does now. The actors are the threads; the warps, for what they read
// as one; and the mbarriers, for the transfers that they wait for. A thread also knows times on the clocks of its
// pair's other block, but only from mbarriers at which it has waited itself.
#pragma once

#include <map>
#include <memory>
#include <stddef.h>
#include <stdint.h>
#include <vector>

#pragma GCC visibility push(hidden)

namespace b2cu_cpu
{
class Program;

using Times = std::vector<uint32_t>; // by actor; those past the end are 0
using Knowledge = std::shared_ptr<const Times>;

// What the threads that come to a barrier bring to it.
struct Meeting {
    Times times;
    Knowledge last_added;
    // What the last thread to leave knew before and after. The next one most often knows the same.
    Knowledge outcome, before, after;
    // What the threads of the pair's other block bring, on that block's clocks.
    Times partner_times;
    Knowledge partner_outcome;
};

enum class Access {
    read,
    write,
    warp_read,  // by ldmatrix
    wgmma_read, // by a warp, and like the next through the async proxy
    tma_read,   // by tma_store
    start_copy, // cp.async may write from now on
    start_tma,  // likewise tma_load, through the async proxy
};

class RaceDetector
{
  public:
    RaceDetector(Program &owner, int threads, size_t shared_bytes, size_t static_bytes);

    // Where the offsets of __shared__ variables start, after those of shared_memory.
    size_t static_offset() const
    {
        return dynamic_bytes;
    }

    // Ends the launch if the current thread's access is a race, or reads what was never written.
    void note(Access access, size_t offset, size_t bytes, int line);
    // The copy has landed: for the thread that started it, or if there is an mbarrier, for those who wait on that.
    void end_copy(Access started, size_t offset, size_t bytes, const void *mbarrier, int line);
    // Another block wrote these bytes before the barrier that has just ended.
    void note_landed(size_t offset, size_t bytes);
    // The current thread, of the pair's other block, starts a multicast into these bytes.
    void note_multicast(const RaceDetector &sender, size_t offset, size_t bytes, int line);
    void fence_async_proxy();

    void arrive(Meeting &meeting, int thread);
    void arrive_at_partner(Meeting &meeting, int thread);
    // Ends a phase. Those who leave from now on know what all knew that came.
    void conclude(Meeting &meeting, const void *mbarrier = nullptr);
    void leave(Meeting &meeting, int thread);
    // The threads first .. end - 1 pass a barrier together.
    void synchronise(int first, int end);
    // So do all threads of the cluster.
    void synchronise_cluster();
    // Likewise these lanes of the warp whose first thread is `first`.
    void synchronise_lanes(int first, unsigned lanes);

  private:
    struct Record {
        uint32_t time;
        int line;
        uint16_t actor, bytes; // a bit for each byte of the chunk
        bool is_async;         // through the async proxy
    };
    struct Chunk {
        std::vector<Record> writes, reads;
        uint16_t written, in_flight;
        int copy_line;
        uint32_t era; // reads of an earlier one came before a barrier of the whole block
    };

    // Who makes an access, and what they know.
    struct Viewpoint {
        const Times &times;
        int warp; // as an actor
    };

    template <typename Visit> void visit_chunks(size_t offset, size_t bytes, Visit visit);
    void note_chunk(Access access, Chunk &chunk, const Record &now, const Viewpoint &viewpoint);
    void check_order(Chunk &chunk, const Record &now, const Viewpoint &viewpoint, const char *verb,
                     const Record &earlier, const char *past_verb);
    void fail(const Chunk &chunk, unsigned bytes, int line, const char *verb, const char *reason);
    int warp_actor(int thread) const;
    int mbarrier_actor(const void *mbarrier);

    Program &program;
    int thread_count;
    size_t dynamic_bytes; // in whole chunks
    uint32_t era = 0;
    Times clocks, fenced; // an actor's accesses until its time in `fenced` have passed a fence_async_proxy
    Times published;      // at the last barrier of the cluster
    std::vector<Knowledge> known, known_of_partner;
    std::map<const void *, int> mbarrier_actors;
    std::vector<Chunk> chunks;
};
} // namespace b2cu_cpu

#pragma GCC visibility pop
