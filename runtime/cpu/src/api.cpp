// api.cpp: errors, memory, streams and events. All work is done at the call, so nothing ever waits.
#include "program.h"

#include <chrono>
#include <new>
#include <string.h>

using b2cu_cpu::record;

struct CUstream_st {
};

struct CUevent_st {
    bool timed, recorded;
    std::chrono::steady_clock::time_point time;
};

namespace
{
__thread cudaError_t last_error;

struct ErrorText {
    cudaError_t error;
    const char *name, *description;
};

constexpr ErrorText error_texts[] = {
    {cudaSuccess, "cudaSuccess", "no error"},
    {cudaErrorInvalidValue, "cudaErrorInvalidValue", "invalid argument"},
    {cudaErrorMemoryAllocation, "cudaErrorMemoryAllocation", "out of memory"},
    {cudaErrorInitializationError, "cudaErrorInitializationError", "the runtime could not start"},
    {cudaErrorInvalidConfiguration, "cudaErrorInvalidConfiguration", "the grid or the block has an invalid size"},
    {cudaErrorInvalidMemcpyDirection, "cudaErrorInvalidMemcpyDirection", "invalid direction of a copy"},
    {cudaErrorInsufficientDriver, "cudaErrorInsufficientDriver", "the driver is too old"},
    {cudaErrorInvalidDeviceFunction, "cudaErrorInvalidDeviceFunction", "not a kernel"},
    {cudaErrorNoDevice, "cudaErrorNoDevice", "there is no device"},
    {cudaErrorInvalidDevice, "cudaErrorInvalidDevice", "no device has that number"},
    {cudaErrorNoKernelImageForDevice, "cudaErrorNoKernelImageForDevice", "the kernel was not built for this device"},
    {cudaErrorInvalidResourceHandle, "cudaErrorInvalidResourceHandle", "invalid stream or event"},
    {cudaErrorNotReady, "cudaErrorNotReady", "the work has not finished"},
    {cudaErrorIllegalAddress, "cudaErrorIllegalAddress", "a kernel used an invalid address"},
    {cudaErrorLaunchOutOfResources, "cudaErrorLaunchOutOfResources", "the kernel does not fit the device"},
    {cudaErrorLaunchTimeout, "cudaErrorLaunchTimeout", "a kernel deadlocked"},
    {cudaErrorAssert, "cudaErrorAssert", "an assertion failed in a kernel"},
    {cudaErrorMisalignedAddress, "cudaErrorMisalignedAddress", "a kernel used a misaligned address"},
    {cudaErrorLaunchFailure, "cudaErrorLaunchFailure", "a kernel failed"},
    {cudaErrorNotSupported, "cudaErrorNotSupported", "not supported by the CPU runtime"},
    {cudaErrorStreamCaptureUnsupported, "cudaErrorStreamCaptureUnsupported", "not allowed while a graph is captured"},
    {cudaErrorUnknown, "cudaErrorUnknown", "unknown error"},
};

ErrorText describe(cudaError_t error)
{
    for (const ErrorText &text : error_texts)
        if (text.error == error)
            return text;
    return {error, "unrecognized error code", "unrecognized error code"};
}

template <typename T> cudaError_t answer(T *to, T value)
{
    if (!to)
        return record(cudaErrorInvalidValue);
    *to = value;
    return cudaSuccess;
}

template <typename T> cudaError_t create(T **handle, T contents)
{
    if (!handle)
        return record(cudaErrorInvalidValue);
    *handle = new (std::nothrow) T(contents);
    return record(*handle ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t check_event(cudaEvent_t event)
{
    return record(event ? cudaSuccess : cudaErrorInvalidResourceHandle);
}
} // namespace

cudaError_t b2cu_cpu::record(cudaError_t error)
{
    if (error != cudaSuccess)
        last_error = error;
    return error;
}

cudaError_t cudaGetLastError(void)
{
    const cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

const char *cudaGetErrorName(cudaError_t error)
{
    return describe(error).name;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return describe(error).description;
}

cudaError_t cudaDeviceSynchronize(void)
{
    return cudaSuccess;
}

// Aligned as in CUDA, and poisoned so that a program cannot come to rely on zeros.
cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
    if (!pointer || bytes == 0)
        return answer<void *>(pointer, nullptr);
    if (posix_memalign(pointer, 256, bytes) != 0)
        return record(cudaErrorMemoryAllocation);
    memset(*pointer, b2cu_cpu::POISON, bytes);
    return cudaSuccess;
}

cudaError_t cudaFree(void *pointer)
{
    free(pointer);
    return cudaSuccess;
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind)
{
    if (static_cast<unsigned>(kind) > cudaMemcpyDefault)
        return record(cudaErrorInvalidMemcpyDirection);
    if (bytes == 0)
        return cudaSuccess;
    if (!to || !from)
        return record(cudaErrorInvalidValue);
    memmove(to, from, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemset(void *to, int value, size_t bytes)
{
    if (bytes == 0)
        return cudaSuccess;
    if (!to)
        return record(cudaErrorInvalidValue);
    memset(to, value, bytes);
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t)
{
    return cudaMalloc(pointer, bytes);
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
    return cudaMalloc(pointer, bytes);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned)
{
    return cudaMalloc(pointer, bytes);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t)
{
    return cudaFree(pointer);
}

cudaError_t cudaFreeHost(void *pointer)
{
    return cudaFree(pointer);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind, cudaStream_t)
{
    return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, cudaStream_t)
{
    return cudaMemset(to, value, bytes);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return create(stream, CUstream_st{});
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned)
{
    return cudaStreamCreate(stream);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    if (reinterpret_cast<uintptr_t>(stream) <= 2) // the default streams
        return record(cudaErrorInvalidResourceHandle);
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t, cudaStreamCaptureStatus *status)
{
    return answer(status, cudaStreamCaptureStatusNone);
}

cudaError_t cudaStreamQuery(cudaStream_t)
{
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t)
{
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t event, unsigned)
{
    return check_event(event);
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return create(event, CUevent_st{!(flags & cudaEventDisableTiming), false, {}});
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return check_event(event);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return check_event(event);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    const cudaError_t error = check_event(event);
    delete event;
    return error;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t)
{
    if (event)
        *event = {event->timed, true, std::chrono::steady_clock::now()};
    return check_event(event);
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    if (!start || !end || !start->timed || !end->timed || !start->recorded || !end->recorded)
        return record(cudaErrorInvalidResourceHandle);
    return answer(milliseconds, std::chrono::duration<float, std::milli>(end->time - start->time).count());
}
