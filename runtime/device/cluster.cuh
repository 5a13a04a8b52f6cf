// cluster.cuh: what the blocks of a cluster do together, and how a launcher decides that they should.
//
// A pair lies along the launch's x axis, runs two programs, and fetches their common tiles once. A cluster along y runs
// one program, and shares its loop.
#pragma once

#include "function.cuh"
#include "hopper.cuh"
#include "tma.cuh"

// modelled helper: is_paired
// Whether this launch has its blocks in pairs. The partner of block b is then b ^ 1.
HOPPER_HELPER bool is_paired()
{
    int blocks;
    asm("mov.u32 %0, %%cluster_nctaid.x;" : "=r"(blocks));
    return blocks == 2;
}

// modelled helper: sync_cluster
// __syncthreads for all threads of the cluster that have not returned.
HOPPER_HELPER void sync_cluster() { asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory"); }

// modelled helper: load16_from_block
// Reads what another block of the cluster has at this place in its own shared memory.
HOPPER_HELPER void load16_from_block(void *to, const void *shared, int rank)
{
    uint32_t *words = (uint32_t *)to;
    asm volatile("{ .reg .u32 a; mapa.shared::cluster.u32 a, %4, %5; ld.shared::cluster.v4.u32 {%0, %1, %2, %3}, [a]; }"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(shared_address(shared)), "r"(rank)
                 : "memory");
}

// modelled helper: store16_to_block
// Writes to this place in the shared memory of another block of the cluster.
HOPPER_HELPER void store16_to_block(void *shared, int rank, const void *from)
{
    const uint32_t *words = (const uint32_t *)from;
    asm volatile("{ .reg .u32 a; mapa.shared::cluster.u32 a, %4, %5; st.shared::cluster.v4.u32 [a], {%0, %1, %2, %3}; }"
                 :
                 : "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3]), "r"(shared_address(shared)), "r"(rank)
                 : "memory");
}

// helper: sync_pair
// __syncthreads, for both blocks if they are a pair.
HOPPER_HELPER void sync_pair(bool paired) { paired ? sync_cluster() : __syncthreads(); }

// modelled helper: mbarrier_arrive_at_block
// Counts one arrival at the mbarrier that another block of the cluster has at this place.
HOPPER_HELPER void mbarrier_arrive_at_block(uint64_t *barrier, int rank)
{
    asm volatile("{ .reg .u32 a; mapa.shared::cluster.u32 a, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [a]; }"
                 :
                 : "r"(shared_address(barrier)), "r"(rank)
                 : "memory");
}

// helper: warp_arrive_in_pair
// Either block of a pair may fill a stage for both, so their warps arrive at both blocks' mbarriers.
HOPPER_HELPER void warp_arrive_in_pair(uint64_t *barrier, bool paired)
{
    warp_arrive(barrier);
    if (paired && threadIdx.x % 32 == 0)
        mbarrier_arrive_at_block(barrier, ~blockIdx.x & 1);
}

// helper: wait_for_empty_ring
// A block must not end while its partner has yet to arrive at its mbarriers.
HOPPER_HELPER void wait_for_empty_ring(uint64_t *emptied, int stage, int phase, int stages)
{
    for (int i = 0; i < stages; i++, next_stage(stage, phase, stages))
        mbarrier_wait(&emptied[stage], phase ^ 1);
}

// modelled helper: tma_multicast
// tma_load into both blocks of a pair. The bytes count toward each one's own barrier.
HOPPER_HELPER void tma_multicast(void *shared_to, const CUtensorMap *map, int row, int column, uint64_t *barrier)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                 "[%0], [%1, {%2, %3}], [%4], %5;"
                 :
                 : "r"(shared_address(shared_to)), "l"(map), "r"(column), "r"(row), "r"(shared_address(barrier)),
                   "h"((uint16_t)3)
                 : "memory");
}

// helper: fetches_for_pair tma_load_for_pair
// If both blocks of a pair want a box, they take turns to fetch it for both.
HOPPER_HELPER bool fetches_for_pair(bool is_in_common, int turn)
{
    return !is_in_common || (turn + blockIdx.x) % 2 == 0;
}

HOPPER_HELPER void tma_load_for_pair(void *shared_to, const CUtensorMap *map, int row, int column, uint64_t *barrier,
                                     bool is_in_common, int turn)
{
    if (!is_in_common)
        tma_load(shared_to, map, row, column, barrier);
    else if (fetches_for_pair(is_in_common, turn))
        tma_multicast(shared_to, map, row, column, barrier);
}

// helper: WHOLE_LOOP
// A block's part of a shared loop is counted in fractions of this, which spares the kernel a division.
#define WHOLE_LOOP 65536u

// helper: first_shared_trip
// The blocks of a cluster share the trips of range(0, stop, step). This is where the share of one of them starts.
HOPPER_HELPER int first_shared_trip(int stop, int step, unsigned rank, unsigned part)
{
    const uint64_t trips = stop > 0 ? (stop - 1) / step + 1 : 0;
    return (int)(rank * part < WHOLE_LOOP ? trips * (rank * part) / WHOLE_LOOP : trips);
}

// helper: add_across_cluster
// Leaves the cluster's totals in the sums of its first block. Each block adds up a part, always in the order of the
// ranks, so the result repeats to the bit. THREADS call this, and `scratch` has room for all their sums.
template <int THREADS, typename Sum, typename T, int N>
HOPPER_HELPER void add_across_cluster(T (&sums)[N], char *scratch)
{
    struct alignas(16) Four {
        Sum of[4]; // unsigned for integers, which wrap
    } *const fours = (Four *)scratch;
    named_barrier_sync(1, THREADS); // all are done with what the scratch held
#pragma unroll
    for (int i = 0; i < N; i += 4)
        fours[i / 4 * THREADS + threadIdx.x] = {{(Sum)sums[i], (Sum)sums[i + 1], (Sum)sums[i + 2], (Sum)sums[i + 3]}};
    sync_cluster();
    for (int at = blockIdx.y * THREADS + threadIdx.x; at < N / 4 * THREADS; at += gridDim.y * THREADS) {
        Four total = {};
        for (unsigned first = 0; first < gridDim.y; first += 8) {
            Four parts[8] = {};
#pragma unroll
            for (int i = 0; i < 8; i++)
                if (first + i < gridDim.y)
                    load16_from_block(&parts[i], &fours[at], first + i);
#pragma unroll
            for (int i = 0; i < 32; i++)
                total.of[i % 4] += parts[i / 4].of[i % 4];
        }
        store16_to_block(&fours[at], 0, &total);
    }
    sync_cluster();
#pragma unroll
    for (int i = 0; i < N; i++)
        sums[i] = fours[i / 4 * THREADS + threadIdx.x].of[i % 4];
}

// modelled helper: allow_large_clusters
// A cluster may have more than 8 blocks only by asking, and then up to 16.
template <typename Kernel> static cudaError_t allow_large_clusters(Kernel kernel, unsigned size)
{
    return size > 8 ? cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1) : cudaSuccess;
}

// modelled helper: resident_clusters
// How many clusters of this size the current device runs at once, if each block has a multiprocessor to itself.
template <typename Kernel> static unsigned resident_clusters(Kernel kernel, dim3 threads, unsigned size)
{
    static thread_local int known[64][17]; // by device and size; one more than the count
    int device = 0, count = 0;
    if (cudaGetDevice(&device) || device >= 64)
        return 0;
    if (known[device][size])
        return known[device][size] - 1;
    cudaLaunchAttribute cluster = {};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {1, size, 1};
    const cudaLaunchConfig_t config = {dim3(1, size), threads, 227 * 1024, NULL, &cluster, 1};
    if (allow_large_clusters(kernel, size) || cudaOccupancyMaxActiveClusters(&count, kernel, &config))
        cudaGetLastError();
    known[device][size] = count + 1;
    return count;
}

// helper: launch_in_clusters
// launch_early, in clusters of this many blocks along x and y.
template <typename Kernel, typename... Arguments>
static cudaError_t launch_in_clusters(cudaLaunchConfig_t config, unsigned x, unsigned y, Kernel kernel,
                                      const Arguments &...arguments)
{
    cudaLaunchAttribute attributes[2] = {};
    attributes[0].id = cudaLaunchAttributeClusterDimension;
    attributes[0].val.clusterDim = {x, y, 1};
    attributes[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[1].val.programmaticStreamSerializationAllowed = 1;
    config.attrs = attributes;
    config.numAttrs = 1 + can_start_early(kernel);
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

// helper: launch_in_pairs
// Pairs the blocks if both of a pair get as many programs. A short launch would not repay a cluster's start.
template <typename Kernel, typename... Arguments>
static cudaError_t launch_in_pairs(cudaLaunchConfig_t config, unsigned programs, int64_t trips, Kernel kernel,
                                   const Arguments &...arguments)
{
    const bool pays = B2CU_ALWAYS_RESHAPE || (programs > config.gridDim.x && trips >= 16);
    if (programs % 2 || config.gridDim.x < 2 || !pays)
        return launch_early(config, kernel, arguments...);
    config.gridDim.x -= config.gridDim.x % 2;
    return launch_in_clusters(config, 2, 1, kernel, arguments...);
}

// helper: launch_split
// Launches the programs that fill whole waves, and then shares the loop of each that is left among a cluster, if that
// saves more trips than adding the sums costs. The kernel's last parameter gives the first program that it runs, the
// end of those, and each block's part of the loop.
template <bool MAY_PAIR, typename Kernel, typename... Arguments>
static cudaError_t launch_split(cudaLaunchConfig_t config, unsigned programs, int64_t trips, int cost_in_trips,
                                Kernel kernel, const Arguments &...arguments)
{
    const unsigned wave = B2CU_ALWAYS_RESHAPE || trips > cost_in_trips ? count_multiprocessors() : 0;
    // Blocks that share a multiprocessor already run faster in the last wave, when they have it to themselves.
    const unsigned rest = wave && config.gridDim.x <= wave ? programs % wave : 0;
    unsigned size = rest ? 16 : 1;
    while (size > 1 && resident_clusters(kernel, config.blockDim, size) < rest)
        size--;
    const int64_t trips_then = trips / size + (rest < programs ? 2 : 1) * cost_in_trips; // a second launch doubles it
    const bool splits = size > 1 && (B2CU_ALWAYS_RESHAPE || trips_then <= trips - trips / 8);
    const unsigned whole = splits ? programs - rest : programs;
    config.gridDim.x = config.gridDim.x < whole ? config.gridDim.x : whole;
    const uint3 unshared = {0, whole, WHOLE_LOOP}, shared = {whole, programs, (WHOLE_LOOP + size - 1) / size};
    cudaError_t error = cudaSuccess;
    if (whole)
        error = MAY_PAIR ? launch_in_pairs(config, whole, trips, kernel, arguments..., unshared)
                         : launch_early(config, kernel, arguments..., unshared);
    if (error || !splits || (error = allow_large_clusters(kernel, size)))
        return error;
    config.gridDim = dim3(rest, size);
    config.dynamicSmemBytes = 227 * 1024;
    return launch_in_clusters(config, 1, size, kernel, arguments..., shared);
}
