// races.cpp: vector clocks, and a record for each 16 bytes of shared memory of who last wrote and has since read them.
#include "bounds.h"
#include "program.h"
#include "source_line.h"

#include <algorithm>
#include <stdio.h>

namespace b2cu_cpu
{
namespace
{
constexpr size_t CHUNK_BYTES = 16;
constexpr uint16_t NO_ACTOR = UINT16_MAX;

size_t count_chunks(size_t bytes)
{
    return (bytes + CHUNK_BYTES - 1) / CHUNK_BYTES;
}

uint32_t time_of(const Times &times, size_t actor)
{
    return actor < times.size() ? times[actor] : 0;
}

void raise_time(Times &times, size_t actor, uint32_t time)
{
    times.resize(std::max(times.size(), actor + 1));
    times[actor] = std::max(times[actor], time);
}

void raise_times(Times &times, const Times &others)
{
    times.resize(std::max(times.size(), others.size()));
    for (size_t actor = 0; actor < others.size(); actor++)
        times[actor] = std::max(times[actor], others[actor]);
}

template <typename Records> void forget(Records &records, unsigned bytes)
{
    const auto end = std::remove_if(records.begin(), records.end(), [=](auto &old) { return !(old.bytes & ~bytes); });
    records.erase(end, records.end());
    for (auto &old : records)
        old.bytes &= ~bytes;
}

template <typename Record> void remember(std::vector<Record> &records, const Record &now)
{
    Record *last = records.empty() ? nullptr : &records.back();
    if (last && last->actor == now.actor && last->time == now.time && last->is_async == now.is_async)
        last->bytes |= now.bytes;
    else
        records.push_back(now);
}
} // namespace

RaceDetector::RaceDetector(Program &owner, int threads, size_t shared_bytes, size_t static_bytes)
    : program(owner), thread_count(threads), dynamic_bytes(count_chunks(shared_bytes) * CHUNK_BYTES),
      clocks(warp_actor(threads - 1) + 1, 1), known(threads, std::make_shared<Times>()), known_of_partner(known),
      chunks(count_chunks(dynamic_bytes + static_bytes))
{
}

int RaceDetector::warp_actor(int thread) const
{
    return thread_count + thread / warpSize;
}

int RaceDetector::mbarrier_actor(const void *mbarrier)
{
    const auto [entry, is_new] = mbarrier_actors.emplace(mbarrier, clocks.size());
    if (is_new)
        clocks.push_back(1);
    return entry->second;
}

void RaceDetector::fail(const Chunk &chunk, unsigned bytes, int line, const char *verb, const char *reason)
{
    const size_t offset = (&chunk - chunks.data()) * CHUNK_BYTES + __builtin_ctz(bytes);
    // A plain access has no line of its own.
    char place[48] = "";
    if (!line && program.thread->line)
        snprintf(place, sizeof place, " after line %d", program.thread->line);
    char what[48] = "a __shared__ variable";
    if (offset < dynamic_bytes)
        snprintf(what, sizeof what, "byte %zu of shared memory", offset);
    // fail() does not return, so no string may be alive at the call.
    char notes[2048] = "";
    if (checks_bounds())
        snprintf(notes, sizeof notes, "\n%s",
                 describe_source_line(reinterpret_cast<const void *>(program.launch->body)).c_str());
    Program &running = current_program();
    running.fail(cudaErrorLaunchFailure, line, "%s %s%s%s, %s%s", verb, what,
                 &running == &program ? "" : " in the other block", place, reason, notes);
}

void RaceDetector::check_order(Chunk &chunk, const Record &now, const Viewpoint &viewpoint, const char *verb,
                               const Record &earlier, const char *past_verb)
{
    const int actor = earlier.actor;
    if (!(earlier.bytes & now.bytes))
        return;
    // All lanes are inside an operation of their warp, so whatever they do next follows it.
    const bool is_ordered =
        actor == now.actor || actor == viewpoint.warp || earlier.time <= time_of(viewpoint.times, actor);
    if (is_ordered && (!now.is_async || earlier.is_async || earlier.time <= time_of(fenced, actor)))
        return;
    char who[32] = "a transfer", place[32] = "", reason[128];
    if (actor < thread_count)
        snprintf(who, sizeof who, "thread %d", actor);
    else if (actor <= warp_actor(thread_count - 1))
        snprintf(who, sizeof who, "warp %d", actor - thread_count);
    if (earlier.line)
        snprintf(place, sizeof place, " at line %d", earlier.line);
    snprintf(reason, sizeof reason, "which %s %s%s, with no %s between", who, past_verb, place,
             is_ordered ? "fence_async_proxy" : "barrier");
    fail(chunk, earlier.bytes & now.bytes, now.line, verb, reason);
}

template <typename Visit> void RaceDetector::visit_chunks(size_t offset, size_t bytes, Visit visit)
{
    for (const size_t end = offset + bytes; offset < end;) {
        const size_t first = offset % CHUNK_BYTES, count = std::min(end - offset, CHUNK_BYTES - first);
        Chunk &chunk = chunks[offset / CHUNK_BYTES];
        if (chunk.era != era)
            chunk.reads.clear();
        chunk.era = era;
        visit(chunk, static_cast<uint16_t>(((1U << count) - 1) << first));
        offset += count;
    }
}

void RaceDetector::note_chunk(Access access, Chunk &chunk, const Record &now, const Viewpoint &viewpoint)
{
    const bool writes = access == Access::write || access == Access::start_copy || access == Access::start_tma;
    const char *verb = writes ? "writes" : "reads";
    if (chunk.in_flight & now.bytes) {
        char reason[64];
        snprintf(reason, sizeof reason, "while the copy from line %d is in flight", chunk.copy_line);
        fail(chunk, chunk.in_flight & now.bytes, now.line, verb, reason);
    }
    if (!writes && (now.bytes & ~chunk.written))
        fail(chunk, now.bytes & ~chunk.written, now.line, verb, "which nothing has written");
    for (const Record &write : chunk.writes)
        check_order(chunk, now, viewpoint, verb, write, "wrote");
    if (!writes)
        return remember(chunk.reads, now);
    for (const Record &read : chunk.reads)
        check_order(chunk, now, viewpoint, verb, read, "read");
    forget(chunk.reads, now.bytes);
    forget(chunk.writes, now.bytes);
    chunk.written |= now.bytes;
    if (access == Access::write)
        return remember(chunk.writes, now);
    chunk.in_flight |= now.bytes;
    chunk.copy_line = now.line;
}

void RaceDetector::note(Access access, size_t offset, size_t bytes, int line)
{
    const int thread = program.thread->number;
    const bool is_collective = access == Access::warp_read || access == Access::wgmma_read;
    const bool is_async = access == Access::wgmma_read || access == Access::tma_read || access == Access::start_tma;
    const auto actor = static_cast<uint16_t>(is_collective ? warp_actor(thread) : thread);
    visit_chunks(offset, bytes, [&](Chunk &chunk, uint16_t part) {
        note_chunk(access, chunk, {clocks[actor], line, actor, part, is_async}, {*known[thread], warp_actor(thread)});
    });
}

void RaceDetector::note_multicast(const RaceDetector &sender, size_t offset, size_t bytes, int line)
{
    const Times &heard = *sender.known_of_partner[sender.program.thread->number];
    visit_chunks(offset, bytes, [&](Chunk &chunk, uint16_t part) {
        note_chunk(Access::start_tma, chunk, {0, line, NO_ACTOR, part, true},
                   {heard.empty() ? published : heard, NO_ACTOR});
    });
}

void RaceDetector::end_copy(Access started, size_t offset, size_t bytes, const void *mbarrier, int line)
{
    const auto actor = static_cast<uint16_t>(mbarrier ? mbarrier_actor(mbarrier) : program.thread->number);
    visit_chunks(offset, bytes, [&](Chunk &chunk, uint16_t part) {
        chunk.in_flight &= ~part;
        remember(chunk.writes, {clocks[actor], line, actor, part, started == Access::start_tma});
    });
}

void RaceDetector::note_landed(size_t offset, size_t bytes)
{
    visit_chunks(offset, bytes, [](Chunk &chunk, uint16_t part) { chunk.written |= part; });
}

void RaceDetector::fence_async_proxy()
{
    const int thread = program.thread->number;
    raise_times(fenced, *known[thread]);
    for (const int actor : {thread, warp_actor(thread)})
        raise_time(fenced, actor, clocks[actor]++);
}

void RaceDetector::arrive(Meeting &meeting, int thread)
{
    if (meeting.last_added != known[thread])
        raise_times(meeting.times, *(meeting.last_added = known[thread]));
    for (const int actor : {thread, warp_actor(thread)})
        raise_time(meeting.times, actor, clocks[actor]++);
}

void RaceDetector::arrive_at_partner(Meeting &meeting, int thread)
{
    Meeting own;
    arrive(own, thread);
    raise_times(meeting.partner_times, own.times);
}

void RaceDetector::conclude(Meeting &meeting, const void *mbarrier)
{
    if (mbarrier) {
        const int actor = mbarrier_actor(mbarrier);
        raise_time(meeting.times, actor, clocks[actor]++);
    }
    const Knowledge heard = meeting.partner_times.empty() ? nullptr : std::make_shared<Times>(meeting.partner_times);
    meeting = {{}, nullptr, std::make_shared<Times>(std::move(meeting.times)), nullptr, nullptr, {}, heard};
}

void RaceDetector::leave(Meeting &meeting, int thread)
{
    if (!meeting.outcome)
        return;
    if (meeting.before != known[thread]) {
        Times times = *meeting.outcome;
        raise_times(times, *known[thread]);
        meeting.before = known[thread];
        meeting.after = std::make_shared<Times>(std::move(times));
    }
    known[thread] = meeting.after;
    if (meeting.partner_outcome)
        known_of_partner[thread] = meeting.partner_outcome;
}

void RaceDetector::synchronise(int first, int end)
{
    Meeting meeting;
    for (int thread = first; thread < end; thread++)
        arrive(meeting, thread);
    conclude(meeting);
    std::fill(known.begin() + first, known.begin() + end, meeting.outcome);
    era += end - first == thread_count;
}

void RaceDetector::synchronise_cluster()
{
    synchronise(0, thread_count);
    published = *known[0];
    std::fill(known_of_partner.begin(), known_of_partner.end(), std::make_shared<Times>());
}

void RaceDetector::synchronise_lanes(int first, unsigned lanes)
{
    Meeting meeting;
    for (unsigned rest = lanes; rest; rest &= rest - 1)
        arrive(meeting, first + __builtin_ctz(rest));
    conclude(meeting);
    for (unsigned rest = lanes; rest; rest &= rest - 1)
        known[first + __builtin_ctz(rest)] = meeting.outcome;
    era += __builtin_popcount(lanes) == thread_count;
}
} // namespace b2cu_cpu
