// tma_checks.cuh: tensor maps, and a box's way into shared memory and out again.
#pragma once

#include "hopper_harness.cuh"

constexpr int BOX_ROWS = 24, MAX_BOX_BYTES = BOX_ROWS * 128, STRIDE_BYTES = 208, ARRAY_BYTES = 40 * STRIDE_BYTES;

struct BoxTrip {
    int from_row, from_column, to_column, box_bytes, shared_offset;
    char *image;
};

static __global__ void __launch_bounds__(HOPPER_THREADS(32), 1)
    move_box(const __grid_constant__ CUtensorMap from, const __grid_constant__ CUtensorMap to, const BoxTrip trip)
{
#if HAS_HOPPER
    uint64_t *barrier = (uint64_t *)shared_memory;
    char *box = shared_memory + trip.shared_offset;
    if (threadIdx.x == 0) {
        mbarrier_init(barrier, 1);
        fence_async_proxy();
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        mbarrier_expect_bytes(barrier, trip.box_bytes);
        tma_load(box, &from, trip.from_row, trip.from_column, barrier);
        mbarrier_arrive(barrier);
    }
    mbarrier_wait(barrier, 0);
    for (int i = threadIdx.x; i < trip.box_bytes; i += 32)
        trip.image[i] = box[i];
    if (threadIdx.x == 0) {
        tma_store(&to, 0, trip.to_column, box);
        tma_store_commit();
        tma_store_wait<0>();
    }
#endif
}

// A box that is loaded from (row, byte) of its map. The arrays start `skipped` bytes after their maps' bases.
struct BoxCase {
    int element_bytes, row_bytes, row;
    int64_t byte, skipped;
    int shared_offset = 1024;

    // Outside a map, loads give zero.
    int wanted(const std::vector<char> &from, int box_row, int box_byte) const
    {
        const int64_t y = row + box_row, x = byte + box_byte;
        return y < 0 || y >= 1 << 16 || x >= (1LL << 31) * element_bytes ? 0 : from.at(y * STRIDE_BYTES + x - skipped);
    }

    // It is then stored so that it ends where the second array does.
    std::string operator()() const
    {
        Mirrored<char> from(ARRAY_BYTES), to(ARRAY_BYTES), image(MAX_BOX_BYTES);
        for (int i = 0; i < ARRAY_BYTES; i++)
            from.host[i] = (char)noise(i), to.host[i] = 1;
        CUtensorMap from_map, to_map;
        const int stride = STRIDE_BYTES / element_bytes, columns = row_bytes / element_bytes;
        const int to_byte = ARRAY_BYTES - (BOX_ROWS - 1) * STRIDE_BYTES - row_bytes;
        if (!describe_rows(&from_map, from.upload() - skipped, element_bytes, stride, BOX_ROWS, columns) ||
            !describe_rows(&to_map, to.upload(), element_bytes, stride, BOX_ROWS, columns))
            return "describe_rows refused";
        run_resident(move_box, 1, 32, 2048 + MAX_BOX_BYTES, from_map, to_map,
                     BoxTrip{row, (int)(byte / element_bytes), to_byte / element_bytes, BOX_ROWS * row_bytes,
                             shared_offset, image.device});
        to.download();
        image.download();
        Mismatches mismatches;
        for (int y = 0; y < BOX_ROWS; y++)
            for (int x = 0; x < row_bytes; x++) {
                const int at = tile_offset(shared_offset / row_bytes + y, x, row_bytes) - shared_offset;
                mismatches.compare("loaded byte", y, x, image.host[at], wanted(from.host, y, x));
            }
        for (int i = 0; i < ARRAY_BYTES; i++) {
            const int y = (i - to_byte) / STRIDE_BYTES, x = (i - to_byte) % STRIDE_BYTES;
            const bool is_stored = i >= to_byte && x < row_bytes;
            mismatches.compare("stored byte", y, x, to.host[i], is_stored ? wanted(from.host, y, x) : 1);
        }
        return mismatches.verdict();
    }
};

static inline std::string check_refusals()
{
    Mirrored<char> array(4096);
    std::string wrong;
    const auto expect_map = [&](bool wanted, int offset, int element_bytes, long long stride, int rows, int columns) {
        CUtensorMap map;
        if (describe_rows(&map, array.device + offset, element_bytes, stride, rows, columns) != wanted)
            wrong += format("%s offset %d, stride %lld, box %dx%d; ", wanted ? "refused" : "accepted", offset, stride,
                            rows, columns);
    };
    expect_map(true, 16, 2, 8, 256, 64);
    expect_map(true, 0, 4, 1 << 30, 1, 32);
    expect_map(false, 8, 2, 64, 64, 64);
    for (long long stride : {0LL, -64LL, 68LL, 1LL << 40})
        expect_map(false, 0, 2, stride, 64, 64);
    for (int rows : {0, 257})
        expect_map(false, 0, 2, 64, rows, 64);
    for (int columns : {0, 4, 24, 128})
        expect_map(false, 0, 2, 256, 64, columns);
    return cudaGetLastError() ? wrong + "left an error behind" : wrong;
}

static inline void add_tma_cases(std::vector<Case> &cases)
{
    cases.push_back({"describe_rows refusals", check_refusals});
    for (int row_bytes : {16, 32, 64, 128}) {
        const std::string stem = format("TMA, rows of %d bytes, ", row_bytes);
        const auto add = [&](const std::string &name, const BoxCase &box) { cases.push_back({stem + name, box}); };
        for (int size : {1, 2, 4, 8}) {
            const int64_t far = (1LL << 31) * size - ARRAY_BYTES;
            add(format("elements of %d, by row and column", size), {size, row_bytes, 3, 48, 0});
            add(format("elements of %d, by offset", size), {size, row_bytes, 0, 7 * STRIDE_BYTES + 48, 0});
            add(format("elements of %d, at an offset near 2^31", size), {size, row_bytes, 0, far + 16, far});
        }
        add("across the end of a row", {2, row_bytes, 0, 2 * STRIDE_BYTES - 16, 0});
        add("from row 65280", {2, row_bytes, 65280, 32, 65280 * STRIDE_BYTES});
        add("over the first row", {2, row_bytes, -5, 32, 0});
        add("over the last row", {2, row_bytes, 65530, 32, 65530 * STRIDE_BYTES});
        add("inside the swizzle's pattern", {2, row_bytes, 16, 0, 0, 1152});
    }
}
