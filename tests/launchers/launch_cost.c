/* launch_cost.c: a benchmark of what a launcher costs the host, against a bare cudaLaunchKernelExC of the same kernel
 * with the same arguments, which a captured graph supplies. Tensor maps are timed apart.
 */
#include <time.h>

#include "product.h"

#ifdef B2CU_CPU_RUNTIME
int main(void)
{
    puts("Skipped: this benchmark needs a GPU.");
    return EXIT_NO_DEVICE;
}
#else
#include <cuda.h>

/* A batch is shorter than the driver's queue, so the host never waits for the GPU. */
enum { BATCH = 100, ROUNDS = 301, COUNT = 1000 };

typedef cudaError_t Launch(cudaStream_t stream, const void *data);

static cudaError_t launch_increment(cudaStream_t stream, const void *counters)
{
    return increment_run(stream, (int *)counters, COUNT, 1);
}

static cudaError_t launch_product(cudaStream_t stream, const void *product)
{
    return run_product(stream, product);
}

static cudaError_t launch_bare(cudaStream_t stream, const void *data)
{
    const struct cudaKernelNodeParams *node = data;
    const cudaLaunchConfig_t config = {node->gridDim, node->blockDim, node->sharedMemBytes, stream, NULL, 0};
    return cudaLaunchKernelExC(&config, node->func, node->kernelParams);
}

/* One map of the size that the Hopper form of the matmul needs two of. */
static cudaError_t encode_map(cudaStream_t stream, const void *array)
{
    static __typeof__(cuTensorMapEncodeTiled) *encode;
    (void)stream;
    if (!encode)
#if CUDART_VERSION >= 12050
        CHECK_CUDA(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, 0, NULL));
#else
        CHECK_CUDA(cudaGetDriverEntryPoint("cuTensorMapEncodeTiled", (void **)&encode, 0, NULL));
#endif
    const cuuint64_t size[] = {1U << 31, 1 << 16}, row_bytes[] = {DEPTH * sizeof(uint16_t)};
    const cuuint32_t box[] = {64, 128}, step[] = {1, 1};
    CUtensorMap map;
    const CUresult error = encode(&map, CU_TENSOR_MAP_DATA_TYPE_UINT16, 2, (void *)array, size, row_bytes, box, step,
                                  CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                                  CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return error ? cudaErrorInvalidValue : cudaSuccess;
}

static double nanoseconds_each(cudaStream_t stream, Launch *launch, const void *data)
{
    struct timespec start, end;
    CHECK_CUDA(cudaStreamSynchronize(stream));
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (int i = 0; i < BATCH; i++)
        CHECK_CUDA(launch(stream, data));
    clock_gettime(CLOCK_MONOTONIC, &end);
    return (1e9 * (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec)) / BATCH;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double median(double *times)
{
    qsort(times, ROUNDS, sizeof *times, compare);
    return times[ROUNDS / 2];
}

static void measure(const char *name, cudaStream_t stream, Launch *launch, const void *data)
{
    cudaGraph_t graph = NULL;
    cudaGraphNode_t node = NULL;
    size_t num_nodes = 1;
    struct cudaKernelNodeParams bare;
    CHECK_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CHECK_CUDA(launch(stream, data));
    CHECK_CUDA(cudaStreamEndCapture(stream, &graph));
    CHECK_CUDA(cudaGraphGetNodes(graph, &node, &num_nodes));
    CHECK_CUDA(cudaGraphKernelNodeGetParams(node, &bare));

    double launcher_times[ROUNDS], bare_times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        launcher_times[round] = nanoseconds_each(stream, launch, data);
        bare_times[round] = nanoseconds_each(stream, launch_bare, &bare);
    }
    const double ours = median(launcher_times), least = median(bare_times);
    printf("%-22s %7u %7u %9.0f %7.0f %6.2f\n", name, bare.blockDim.x, bare.sharedMemBytes, ours, least, ours / least);
    CHECK_CUDA(cudaGraphDestroy(graph));
}

static void measure_map(cudaStream_t stream, const void *array)
{
    double times[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        times[round] = nanoseconds_each(stream, encode_map, array);
    printf("%-38s %9.0f\n", "of which, each tensor map", median(times));
}

int main(void)
{
    require_device();
    cudaStream_t stream = NULL;
    CHECK_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    const Product aligned = new_product(DEPTH, 0), odd = new_product(DEPTH + 1, 0);
    printf("%-22s %7s %7s %9s %7s %6s\n", "nanoseconds a launch", "threads", "shared", "launcher", "bare", "ratio");
    measure("elementwise", stream, launch_increment, device_array(COUNT * sizeof(int)));
    measure("matmul, portable", stream, launch_product, &odd);
    measure("matmul, aligned", stream, launch_product, &aligned);
    int major = 0;
    CHECK_CUDA(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
    if (major == 9)
        measure_map(stream, aligned.a);
    CHECK_CUDA(cudaDeviceSynchronize());
    return EXIT_SUCCESS;
}
#endif
