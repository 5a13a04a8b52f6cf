// tma.cpp: the model of tensor maps and of the copies that use them.
//
// A load reads global memory at once, and its destination is poison until its barrier's phase ends. A store reads
// shared memory both at once and at its wait, stores poison where the two differ, and lands when the program ends.
#include "bounds.h"
#include "cluster.h"
#include "hopper.h"

#include <string.h>

namespace b2cu_cpu
{
namespace
{
constexpr uint64_t MAP_MARK = 0x70616d726f736e74;
constexpr int CHUNK = 16, BOX_ALIGNMENT = 128, MAX_BOX_EXTENT = 256;
constexpr int64_t MAP_ROWS = 1 << 16, MAP_COLUMNS = 1LL << 31; // the rows overlap
static_assert(sizeof(TensorMap) <= sizeof(CUtensorMap));

bool is_power_of_two_in(int64_t value, int low, int high)
{
    return value >= low && value <= high && (value & (value - 1)) == 0;
}

TensorMap check_box(Program &program, const CUtensorMap *opaque, int column, const void *shared, int line)
{
    TensorMap map;
    memcpy(&map, opaque, sizeof map);
    if (map.mark != MAP_MARK)
        program.fail(cudaErrorLaunchFailure, line, "this tensor map was not made by describe_rows");
    if (static_cast<int64_t>(column) * map.element_bytes % CHUNK != 0)
        program.fail(cudaErrorMisalignedAddress, line, "a box at column %d is not aligned to 16 bytes", column);
    const size_t offset = shared_address(shared, line);
    if (offset % BOX_ALIGNMENT != 0)
        program.fail(cudaErrorMisalignedAddress, line, "a box at offset %zu is not aligned to 128 bytes", offset);
    for (int at = 0; at < map.box_rows * map.row_bytes; at += CHUNK)
        program.check_dynamic_shared(program.shared + swizzle(offset + at, map.row_bytes), CHUNK, line);
    return map;
}

// The place in global memory of the chunk that is `at` bytes into the box, or null if that is outside the tensor.
char *global_chunk(const TensorMap &map, int row, int column, size_t at)
{
    const int64_t y = row + static_cast<int64_t>(at / map.row_bytes);
    const int64_t x = static_cast<int64_t>(column) * map.element_bytes + static_cast<int64_t>(at % map.row_bytes);
    const bool is_inside = y >= 0 && y < MAP_ROWS && x >= 0 && x < MAP_COLUMNS * map.element_bytes;
    return is_inside ? map.base + (y * map.stride_bytes + x) : nullptr;
}
} // namespace

void land_box(Program &program, const Transfer &transfer)
{
    for (size_t at = 0; at < transfer.box.size(); at += CHUNK) {
        const size_t to = swizzle(transfer.to + at, transfer.row_bytes);
        memcpy(program.shared + to, &transfer.box[at], CHUNK);
        if (program.races)
            program.races->end_copy(Access::start_tma, to, CHUNK, transfer.barrier, transfer.line);
    }
}

void wait_for_stores(int pending_groups)
{
    Program &program = current_program();
    StoreQueue &queue = program.hopper().stores[program.thread->number];
    while (!queue.reading.empty() && queue.reading.front().group < queue.open_group - pending_groups) {
        BoxStore &store = queue.reading.front();
        for (size_t at = 0; at < store.box.size(); at += CHUNK) {
            const char *from = program.shared + swizzle(store.from + at, store.map.row_bytes);
            program.note_access(Access::tma_read, from, CHUNK, store.line);
            if (memcmp(&store.box[at], from, CHUNK) != 0)
                memset(&store.box[at], POISON, CHUNK);
        }
        program.hopper().written.push_back(std::move(store));
        queue.reading.pop_front();
    }
}

// The next block may get this one's shared memory as soon as it ends.
void finish_transfers(Program &program)
{
    Hopper &hopper = program.hopper();
    for (const Transfer &transfer : hopper.transfers)
        if (!transfer.copier || transfer.copies > transfer.copier->landed_copies)
            program.fail(cudaErrorLaunchFailure, transfer.line, "the program ended with this load in flight");
    for (const auto &[thread, queue] : hopper.stores)
        if (!queue.reading.empty())
            program.fail(cudaErrorLaunchFailure, queue.reading.front().line,
                         "the program ended before thread %d waited for this tma_store", thread);
    for (const BoxStore &store : hopper.written)
        for (size_t at = 0; at < store.box.size(); at += CHUNK)
            if (char *to = global_chunk(store.map, store.row, store.column, at))
                memcpy(writable(to, CHUNK, store.line), &store.box[at], CHUNK);
    hopper.written.clear();
}
} // namespace b2cu_cpu

using namespace b2cu_cpu;

bool describe_rows(CUtensorMap *map, const void *base, int element_bytes, int64_t row_stride, int box_rows,
                   int box_columns)
{
    const int64_t row_bytes = static_cast<int64_t>(box_columns) * element_bytes;
    if (!base || reinterpret_cast<uintptr_t>(base) % CHUNK != 0 || !is_power_of_two_in(element_bytes, 1, 8))
        return false;
    if (row_stride <= 0 || row_stride > INT32_MAX || row_stride * element_bytes % CHUNK != 0)
        return false;
    if (box_rows < 1 || box_rows > MAX_BOX_EXTENT || !is_power_of_two_in(row_bytes, CHUNK, 128))
        return false;
    char *bytes = static_cast<char *>(const_cast<void *>(base));
    const TensorMap described = {MAP_MARK,      bytes,    row_stride * element_bytes,
                                 element_bytes, box_rows, static_cast<int>(row_bytes)};
    *map = {};
    memcpy(map, &described, sizeof described);
    return true;
}

void tma_load(void *shared_to, const CUtensorMap *map, int row, int column, uint64_t *barrier, int line)
{
    Program &program = current_program();
    const TensorMap tensor = check_box(program, map, column, shared_to, line);
    Mbarrier &state = find_mbarrier(program, barrier, line);
    const size_t to = shared_address(shared_to, line);
    std::vector<char> box(tensor.box_rows * tensor.row_bytes);
    for (size_t at = 0; at < box.size(); at += CHUNK) {
        if (const char *from = global_chunk(tensor, row, column, at))
            memcpy(&box[at], readable(from, CHUNK, line), CHUNK);
        char *chunk = program.shared + swizzle(to + at, tensor.row_bytes);
        program.note_access(Access::start_tma, chunk, CHUNK, line);
        memset(chunk, POISON, CHUNK);
    }
    program.hopper().transfers.push_back({&state, line, to, tensor.row_bytes, std::move(box), nullptr, 0});
}

void tma_multicast(void *shared_to, const CUtensorMap *map, int row, int column, uint64_t *barrier, int line)
{
    Program &program = current_program();
    const size_t offset = shared_address(barrier, line);
    Program &partner = program.cluster->partner(program.rank ^ 1, offset, line);
    tma_load(shared_to, map, row, column, barrier, line);
    const Transfer &own = program.hopper().transfers.back();
    for (size_t at = 0; at < own.box.size(); at += CHUNK) {
        const size_t to = swizzle(own.to + at, own.row_bytes);
        if (program.races)
            partner.races->note_multicast(*program.races, to, CHUNK, line);
        memset(&partner.parked_shared_memory[to], POISON, CHUNK);
    }
    partner.hopper().transfers.push_back(own);
    partner.hopper().transfers.back().barrier = &partner.hopper().mbarriers[offset];
}

void tma_store(const CUtensorMap *map, int row, int column, const void *shared_from, int line)
{
    Program &program = current_program();
    const TensorMap tensor = check_box(program, map, column, shared_from, line);
    if (row < 0 || column < 0)
        program.fail(cudaErrorIllegalAddress, line, "a stored box cannot start at (%d, %d)", row, column);
    const size_t from = shared_address(shared_from, line);
    std::vector<char> box(tensor.box_rows * tensor.row_bytes);
    for (size_t at = 0; at < box.size(); at += CHUNK) {
        const char *chunk = program.shared + swizzle(from + at, tensor.row_bytes);
        program.note_access(Access::tma_read, chunk, CHUNK, line);
        memcpy(&box[at], chunk, CHUNK);
        // It lands when the program ends, but only now is its source line known.
        if (char *to = global_chunk(tensor, row, column, at))
            writable(to, CHUNK, line);
    }
    StoreQueue &queue = program.hopper().stores[program.thread->number];
    queue.reading.push_back({tensor, row, column, line, from, queue.open_group, std::move(box)});
}

void tma_store_commit()
{
    Program &program = current_program();
    program.hopper().stores[program.thread->number].open_group++;
}
