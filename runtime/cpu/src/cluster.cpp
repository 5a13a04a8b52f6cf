#include "cluster.h"

#include "hopper.h"

#include <algorithm>
#include <string.h>

namespace b2cu_cpu
{
int Cluster::join(Program &program)
{
    members.push_back({&program, {}, {}, {}, {}});
    return size() - 1;
}

int Cluster::size() const
{
    return static_cast<int>(members.size());
}

void Cluster::sync(int line)
{
    Program &program = current_program();
    program.enqueue(members[program.rank].waiters, "sync_cluster", line);
    program.switch_to_next();
}

Cluster::Member &Cluster::reach(int rank, int line)
{
    Program &program = current_program();
    if (rank < 0 || rank >= size())
        program.fail(cudaErrorIllegalAddress, line, "a cluster of %d has no block %d", size(), rank);
    Member &owner = members[rank];
    if (!owner.program || owner.published.empty())
        program.fail(cudaErrorLaunchFailure, line, "block %d of the cluster %s", rank,
                     owner.program ? "may not have started: no sync_cluster has passed" : "has ended");
    return owner;
}

Program &Cluster::partner(int rank, size_t mbarrier_offset, int line)
{
    Program &program = current_program();
    if (size() != 2 || rank == program.rank)
        program.fail(cudaErrorNotSupported, line, "this model reaches only the mbarriers of a pair's other block");
    const Member &owner = reach(rank, line);
    if (!owner.mbarriers.count(mbarrier_offset))
        program.fail(cudaErrorLaunchFailure, line, "block %d had no mbarrier at offset %zu at the last sync_cluster",
                     rank, mbarrier_offset);
    program.launch->progress++;
    return *owner.program;
}

Cluster::Visit &Cluster::visit(const void *own_address, int rank, bool writes, int line)
{
    Program &program = current_program();
    program.check_dynamic_shared(own_address, REMOTE_BYTES, line);
    Member &owner = reach(rank, line);
    Visit &known = owner.visits[program.shared_offset(own_address)];
    const auto is_other = [&](const Thread *thread) { return thread && thread != program.thread; };
    if (is_other(known.writer) || (writes && (known.has_several_readers || is_other(known.reader))))
        program.fail(cudaErrorLaunchFailure, line,
                     "race: another thread used these bytes of block %d at line %d, with no sync_cluster since", rank,
                     known.line);
    known.has_several_readers |= is_other(known.reader);
    (writes ? known.writer : known.reader) = program.thread;
    known.line = line;
    return known;
}

void Cluster::read(void *to, const void *own_address, int rank, int line)
{
    const Visit &known = visit(own_address, rank, false, line);
    const char *published = &members[rank].published[current_program().shared_offset(own_address)];
    memcpy(to, known.writer ? known.written : published, REMOTE_BYTES);
}

void Cluster::write(const void *own_address, int rank, const void *from, int line)
{
    memcpy(visit(own_address, rank, true, line).written, from, REMOTE_BYTES);
}

bool Cluster::is_at_barrier(const Member &member)
{
    return member.waiters.size() == member.program->live_threads();
}

void Cluster::release(Member &member)
{
    Program &program = *member.program;
    std::vector<char> &memory = program.parked_shared_memory;
    for (const auto &[offset, known] : member.visits) {
        if (memcmp(&memory[offset], &member.published[offset], REMOTE_BYTES) != 0)
            return program.report(cudaErrorLaunchFailure, known.writer ? known.writer : known.reader, known.line,
                                  "race: this block changed bytes that the cluster used, with no sync_cluster between");
        if (known.writer)
            memcpy(&memory[offset], known.written, REMOTE_BYTES);
        if (known.writer && program.races)
            program.races->note_landed(offset, REMOTE_BYTES);
    }
    member.visits.clear();
    member.published = memory;
    for (const auto &[offset, barrier] : program.hopper().mbarriers)
        member.mbarriers.insert(offset);
    if (program.races)
        program.races->synchronise_cluster();
    program.resume(member.waiters);
}

void Cluster::settle(Program &program)
{
    Member &own = members[program.rank];
    if (program.live_threads() == 0) {
        own.program = nullptr;
        if (!own.visits.empty())
            return program.report(cudaErrorLaunchFailure, nullptr, 0,
                                  "the block ended while the cluster may still be using its shared memory");
    }
    const auto can_go_on = [](const Member &member) { return member.program && member.program->can_go_on(); };
    if (std::any_of(members.begin(), members.end(), can_go_on))
        return;
    for (const Member &member : members)
        if (member.program && !is_at_barrier(member))
            return member.program->report_standstill();
    for (Member &member : members)
        if (member.program && program.launch->error == cudaSuccess)
            release(member);
}
} // namespace b2cu_cpu

bool is_paired()
{
    return b2cu_cpu::current_program().launch->cluster.x == 2;
}

void sync_cluster(int line)
{
    b2cu_cpu::current_program().cluster->sync(line);
}

void load16_from_block(void *to, const void *shared, int rank, int line)
{
    b2cu_cpu::current_program().cluster->read(to, shared, rank, line);
}

void store16_to_block(void *shared, int rank, const void *from, int line)
{
    b2cu_cpu::current_program().cluster->write(shared, rank, from, line);
}
