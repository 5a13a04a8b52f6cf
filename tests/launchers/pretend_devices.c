/* pretend_devices.c: the launcher as nvcc builds it, on devices that exist only in this file.
 *
 * The CPU runtime has its own model of the helper that remembers devices, so it cannot test the real one. Here the
 * linker's --wrap puts these functions in place of CUDA's, and no kernel runs.
 */
#include <cuda_runtime_api.h>

#include "product.h"

#ifdef B2CU_CPU_RUNTIME
int main(void)
{
    puts("Skipped: this test needs CUDA's own headers.");
    return EXIT_NO_DEVICE;
}
#else
#include <cuda.h>

enum { MAX_KERNELS = 16, PORTABLE_THREADS = 128, MANY_ROWS = 1 << 20 };
/* The portable matmul's ring has three stages where they fit, and needs two. */
enum { STAGE_BYTES = 32 * 1024, LEAST_BYTES = 2 * STAGE_BYTES, WANTED_BYTES = 3 * STAGE_BYTES };

typedef struct Device {
    bool is_hopper;
    int multiprocessors, max_shared_bytes, driver, num_resets, num_requests;
    const void *kernels[MAX_KERNELS];
    int allowed_bytes[MAX_KERNELS];
} Device;

static Device devices[] = {
    {.is_hopper = true, .multiprocessors = 132, .max_shared_bytes = 227 * 1024, .driver = 12030},
    {.is_hopper = false, .multiprocessors = 108, .max_shared_bytes = 163 * 1024, .driver = 13000},
    {.is_hopper = true, .multiprocessors = 16, .max_shared_bytes = 227 * 1024, .driver = 12020},
    {.is_hopper = false, .multiprocessors = 40, .max_shared_bytes = LEAST_BYTES},
    {.is_hopper = false, .multiprocessors = 40, .max_shared_bytes = LEAST_BYTES - 1}};
static int current;
static cudaLaunchConfig_t launched;
static bool starts_early;

static int *allowed_bytes(const void *kernel)
{
    Device *device = &devices[current];
    int i = 0;
    while (device->kernels[i] && device->kernels[i] != kernel)
        i++;
    REQUIRE(i + 1 < MAX_KERNELS);
    device->kernels[i] = kernel;
    return &device->allowed_bytes[i];
}

static CUresult encode_map(void)
{
    return CUDA_SUCCESS;
}

static CUresult get_context_id(CUcontext context, unsigned long long *id)
{
    REQUIRE(context == NULL);
    *id = 100 * devices[current].num_resets + current;
    return CUDA_SUCCESS;
}

#define PRETEND(name) cudaError_t __wrap_##name

PRETEND(cudaGetLastError)(void)
{
    return cudaSuccess;
}

PRETEND(cudaGetDevice)(int *device)
{
    *device = current;
    return cudaSuccess;
}

PRETEND(cudaDeviceGetAttribute)(int *value, enum cudaDeviceAttr attribute, int device)
{
    REQUIRE(attribute == cudaDevAttrMultiProcessorCount || attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin);
    *value = attribute == cudaDevAttrMultiProcessorCount ? devices[device].multiprocessors
                                                         : devices[device].max_shared_bytes;
    return cudaSuccess;
}

PRETEND(cudaDriverGetVersion)(int *version)
{
    *version = devices[current].driver;
    return cudaSuccess;
}

PRETEND(cudaOccupancyMaxActiveClusters)(int *clusters, const void *kernel, const cudaLaunchConfig_t *config)
{
    *clusters = devices[current].multiprocessors / (int)config->attrs->val.clusterDim.y;
    return kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

/* Hopper kernels are stubs of one thread elsewhere. */
PRETEND(cudaFuncGetAttributes)(struct cudaFuncAttributes *attributes, const void *kernel)
{
    const bool is_hopper = devices[current].is_hopper;
    *attributes =
        (struct cudaFuncAttributes){.maxThreadsPerBlock = is_hopper ? 1024 : 1, .ptxVersion = is_hopper ? 90 : 75};
    return kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

PRETEND(cudaFuncSetAttribute)(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value > devices[current].max_shared_bytes)
        return cudaErrorInvalidValue;
    *allowed_bytes(kernel) = value;
    devices[current].num_requests++;
    return cudaSuccess;
}

PRETEND(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)(int *blocks, ...)
{
    *blocks = 1;
    return cudaSuccess;
}

PRETEND(cudaGetDriverEntryPointByVersion)(const char *name, CUresult (**function)(void), ...)
{
    const bool is_map = strcmp(name, "cuTensorMapEncodeTiled") == 0;
    REQUIRE(is_map || strcmp(name, "cuCtxGetId") == 0);
    *function = is_map ? encode_map : (CUresult(*)(void))(void (*)(void))get_context_id;
    return cudaSuccess;
}

PRETEND(cudaGetDriverEntryPoint)(const char *name, CUresult (**function)(void), ...)
{
    return __wrap_cudaGetDriverEntryPointByVersion(name, function);
}

PRETEND(cudaLaunchKernelExC)(const cudaLaunchConfig_t *config, const void *kernel, ...)
{
    if (config->dynamicSmemBytes > 48 * 1024 && config->dynamicSmemBytes > (size_t)*allowed_bytes(kernel))
        return cudaErrorInvalidValue;
    launched = *config;
    starts_early = config->numAttrs == 1 && config->attrs->id == cudaLaunchAttributeProgrammaticStreamSerialization &&
                   config->attrs->val.programmaticStreamSerializationAllowed;
    return cudaSuccess;
}

static void check_launch(const Device *device, int stride)
{
    _Alignas(16) static char array[16];
    void *any = array;
    const cudaError_t error = matmul_run(NULL, any, any, any, MANY_ROWS, COLUMNS, DEPTH, stride);
    REQUIRE(error == (device->max_shared_bytes < LEAST_BYTES ? cudaErrorLaunchOutOfResources : cudaSuccess));
    if (error)
        return;
    /* The Hopper form adds a producer, and has as many blocks as this device runs at once. It serves any stride. */
    const bool is_hopper = device->is_hopper;
    REQUIRE((launched.blockDim.x > PORTABLE_THREADS) == is_hopper);
    REQUIRE((int)launched.gridDim.x == (is_hopper ? device->multiprocessors : MANY_ROWS / 128));
    /* Code for an older GPU does not wait for the kernel before it, and an older driver could not capture that. */
    REQUIRE(starts_early == (is_hopper && device->driver >= 12030 && CUDART_VERSION >= 12030));
    if (!is_hopper)
        REQUIRE((int)launched.dynamicSmemBytes ==
                (device->max_shared_bytes < WANTED_BYTES ? device->max_shared_bytes : WANTED_BYTES));
}

static void check_launches(void)
{
    for (current = 0; current < (int)(sizeof devices / sizeof devices[0]); current++) {
        check_launch(&devices[current], DEPTH);
        check_launch(&devices[current], DEPTH + 1);
    }
}

int main(void)
{
    check_launches();
    check_launches();
    /* Each of the two portable variants asked once. */
    REQUIRE(devices[0].num_requests == 2 || CUDART_VERSION < 12050);
    REQUIRE(devices[1].num_requests == 2 || CUDART_VERSION < 12050);
    /* As after cudaDeviceReset. */
    devices[2].num_resets++;
    memset(devices[2].allowed_bytes, 0, sizeof devices[2].allowed_bytes);
    check_launches();
    return EXIT_SUCCESS;
}
#endif
