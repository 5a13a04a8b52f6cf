// meter.cuh: the calls that src/stats/instrument.c puts into a kernel. It follows meter.h, and is for the CPU only.
#include <b2cu_cpu/inspection.h>
#include <cuda_runtime.h>

#include <type_traits>

extern "C" {
B2cuMeter b2cu_meter;
}

namespace b2cu_counting
{
// Lanes run one after another, so something must tell which of their accesses a warp would make together: those at one
// site of the code, on the same trip of each loop round it. A trip is named by a hash of the loops outside, plus a
// count. Outside all loops, the hash is of the CUDA block and the warp.
static inline uint64_t enter(uint64_t outer_trip, uint64_t number)
{
    uint64_t hash = outer_trip + (number + 1) * 0x9e3779b97f4a7c15;
    hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9;
    hash = (hash ^ hash >> 27) * 0x94d049bb133111eb;
    return hash ^ hash >> 31;
}

// A kernel's first variable. Numbers of tallies count from the function's first. Most methods return their last
// argument, so that they can stand in its place.
class Thread
{
  public:
    explicit Thread(int first_tally) : tallies(b2cu_meter.tallies + first_tally)
    {
        const bool is_first_block = (blockIdx.x | blockIdx.y | blockIdx.z) == 0;
        const B2cuThreadStart start = {tallies, number == 0 && is_first_block, number == 0,
                                       b2cu_cpu::launch_shared_bytes()};
        b2cu_meter.start_thread(b2cu_meter.context, &start);
    }

    Thread(const Thread &) = delete;

    ~Thread()
    {
        b2cu_meter.end_thread(b2cu_meter.context, blockDim.x);
    }

    uint64_t first_trip() const
    {
        return enter(enter(enter(enter(0, blockIdx.x), blockIdx.y), blockIdx.z), number / warpSize);
    }

    void add(int tally, int count) const
    {
        tallies[tally] += count;
    }

    template <typename T> T computed(int single_tally, int double_tally, int count, T result) const
    {
        if constexpr (!std::is_integral_v<T> && !std::is_pointer_v<T>)
            add(sizeof(T) == sizeof(double) ? double_tally : single_tally, count);
        return result;
    }

    template <typename T> T shuffled(int tally, T value) const
    {
        add(tally, number % warpSize == 0 ? (sizeof(T) + 3) / 4 : 0);
        return value;
    }

    template <typename T> T *bytes(int row, int site, uint64_t trip, int use, int count, T *address) const
    {
        if (count > 0)
            report(row, trip + (static_cast<uint64_t>(site) << 40), use, count, reinterpret_cast<intptr_t>(address));
        return address;
    }

    template <typename T> T *elements(int row, int site, uint64_t trip, int use, int count, T *address) const
    {
        return bytes(row, site, trip, use, count * sizeof(T), address);
    }

    const CUtensorMap *box(int row, int box_row, int box_column, const CUtensorMap *map, bool is_made = true) const
    {
        const b2cu_cpu::BoxPlace place = b2cu_cpu::locate_box(map, box_row, box_column);
        const B2cuBoxCopy copy = {tallies, tallies + row, place.address, place.stride, place.rows, place.row_bytes};
        if (is_made)
            b2cu_meter.copy_box(b2cu_meter.context, &copy);
        return map;
    }

  private:
    __attribute__((noinline)) void report(int row, uint64_t instruction, int use, int count, intptr_t address) const
    {
        const bool is_shared = b2cu_cpu::is_in_shared_memory(reinterpret_cast<const void *>(address));
        const B2cuLaneAccess access = {instruction,       tallies, tallies + row, address,
                                       number % warpSize, count,   B2cuUse(use),  is_shared};
        b2cu_meter.access(b2cu_meter.context, &access);
    }

    uint64_t *const tallies;
    const int number = threadIdx.x;
};

// The CPU runtime's own answer is a few blocks, and the grid and the stages of a launch depend on it.
template <typename Kernel> static int blocks_of_gpu(Kernel kernel, int threads, int shared_bytes)
{
    if (!resident_blocks(kernel, threads, shared_bytes))
        return 0;
    return b2cu_meter.resident_blocks(b2cu_meter.context, threads, shared_bytes);
}
} // namespace b2cu_counting

#define resident_blocks(...) ::b2cu_counting::blocks_of_gpu(__VA_ARGS__)
