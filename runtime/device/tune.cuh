// tune.cuh: what NAME_tune runs on the host.
#pragma once

// helper: time_runs
// The milliseconds that each of `count` runs in a row takes.
template <typename Run> static cudaError_t time_runs(cudaStream_t stream, int count, Run run, float *milliseconds)
{
    cudaEvent_t start = NULL, end = NULL;
    cudaError_t error = cudaEventCreate(&start);
    error = error ? error : cudaEventCreate(&end);
    error = error ? error : cudaEventRecord(start, stream);
    for (int i = 0; i < count && !error; i++)
        error = run();
    error = error ? error : cudaEventRecord(end, stream);
    error = error ? error : cudaEventSynchronize(end);
    error = error ? error : cudaEventElapsedTime(milliseconds, start, end);
    if (!error)
        *milliseconds /= (float)count;
    if (start)
        cudaEventDestroy(start);
    if (end)
        cudaEventDestroy(end);
    return error;
}

// helper: find_fastest_config
// Times run(config) for each config, in batches of about 5 ms. The configs take turns, so that a change in the clock
// speed meets them all, and the first round, which loads the kernels, does not count. One that cannot launch loses.
template <int COUNT, typename Run>
static cudaError_t find_fastest_config(cudaStream_t stream, const int (&configs)[COUNT], int *fastest, Run run)
{
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (const cudaError_t error = fastest ? cudaStreamIsCapturing(stream, &capture) : cudaErrorInvalidValue)
        return error;
    if (capture != cudaStreamCaptureStatusNone)
        return cudaErrorStreamCaptureUnsupported;
    float times[COUNT] = {}, best_time = 0;
    bool has_lost[COUNT] = {};
    cudaError_t refusal = cudaSuccess;
    int best = -1;
    for (int round = 0; round < 5; round++) {
        for (int i = 0; i < COUNT; i++) {
            if (has_lost[i])
                continue;
            const int count = round < 2 ? 1 : 1 + (int)(5 / (times[i] + 0.02f));
            const auto run_config = [&] { return run(configs[i]); };
            const cudaError_t error = time_runs(stream, count, run_config, &times[i]);
            has_lost[i] = error == cudaErrorLaunchOutOfResources || error == cudaErrorInvalidConfiguration ||
                          error == cudaErrorInvalidValue;
            if (has_lost[i]) {
                refusal = error;
                cudaGetLastError();
            } else if (error) {
                return error;
            } else if (round >= 2 && (best < 0 || times[i] < best_time)) {
                best = configs[i];
                best_time = times[i];
            }
        }
    }
    if (best < 0)
        return refusal;
    *fastest = best;
    return cudaSuccess;
}
