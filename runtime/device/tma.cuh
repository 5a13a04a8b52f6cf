// tma.cuh: the tensor memory accelerator, which copies a box of a 2-D array between global and shared memory.
//
// In shared memory a box is dense and swizzled: with rows of R bytes, the byte at address x lies at
// x ^ (x >> 3 & (R - 16)). A box starts at a multiple of 128 bytes there, and of 16 bytes in global memory.
#pragma once

// modelled helper: describe_rows
// Describes an array to TMA as 2^16 rows that start row_stride elements apart and are 2^31 long. They overlap, so any
// element's offset from the base can serve as a box's column. A box's rows have 16, 32, 64 or 128 bytes, and are
// swizzled to match. False if TMA cannot do that.
[[maybe_unused]] static bool describe_rows(CUtensorMap *map, const void *base, int element_bytes, int64_t row_stride,
                                           int box_rows, int box_columns)
{
    static const auto encode = (decltype(&cuTensorMapEncodeTiled))driver_function("cuTensorMapEncodeTiled");
    const int width = box_columns * element_bytes;
    if (!encode || !base || row_stride <= 0 || row_stride > INT32_MAX || element_bytes > 8 || (width & (width - 1)))
        return false;
    const CUtensorMapDataType type = element_bytes == 1   ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                                     : element_bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                     : element_bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                                                          : CU_TENSOR_MAP_DATA_TYPE_UINT64;
    const CUtensorMapSwizzle swizzle = width == 16   ? CU_TENSOR_MAP_SWIZZLE_NONE
                                       : width == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                       : width == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                                                     : CU_TENSOR_MAP_SWIZZLE_128B;
    const cuuint64_t size[] = {1ull << 31, 1 << 16}, row_bytes[] = {(cuuint64_t)row_stride * element_bytes};
    const cuuint32_t box[] = {(cuuint32_t)box_columns, (cuuint32_t)box_rows}, step[] = {1, 1};
    return encode(map, type, 2, (void *)base, size, row_bytes, box, step, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,
                  CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

// modelled helper: prefetch_map
// Starts bringing the map into TMA's cache, which the first copy would otherwise wait for.
HOPPER_HELPER void prefetch_map(const CUtensorMap *map)
{
    asm volatile("prefetch.tensormap [%0];" ::"l"(map) : "memory");
}

// modelled helper: tma_load
// Starts copying the box at (row, column) to shared memory. Its bytes count toward those that the barrier expects.
HOPPER_HELPER void tma_load(void *shared_to, const CUtensorMap *map, int row, int column, uint64_t *barrier)
{
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
        :
        : "r"(shared_address(shared_to)), "l"(map), "r"(column), "r"(row), "r"(shared_address(barrier))
        : "memory");
}

// modelled helper: tma_store
// Starts copying a box from shared memory to (row, column). The source must stay as it is until tma_store_wait.
HOPPER_HELPER void tma_store(const CUtensorMap *map, int row, int column, const void *shared_from)
{
    asm volatile("cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%0, {%1, %2}], [%3];"
                 :
                 : "l"(map), "r"(column), "r"(row), "r"(shared_address(shared_from))
                 : "memory");
}

// modelled helper: tma_store_commit
// Closes a group: the stores that this thread has started since its last commit.
HOPPER_HELPER void tma_store_commit() { asm volatile("cp.async.bulk.commit_group;" ::: "memory"); }

// modelled helper: tma_store_wait
// Waits until at most the newest PENDING of this thread's groups still read shared memory.
template <int PENDING> HOPPER_HELPER void tma_store_wait()
{
    asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(PENDING) : "memory");
}
