// estimate.cuh: how long a launch takes. The translator includes this too, as C, so that both weigh by one model.
#pragma once

// helper: LaunchEstimate
// One combination of block sizes, for the arguments of one call. Times are in cycles of a multiprocessor.
typedef struct LaunchEstimate {
    double programs, trips;
    int busy_trip, busy_rest; // how long a program's bytes or multiplies occupy it: in each trip, and outside the loop
    int alone_trip, alone_rest; // how long a program takes, with its waits for memory
    int at_once, shared_bytes;  // the programs that share a multiprocessor; what a device must offer each
    int adding;                 // how long a cluster that shares the loop takes to add up its sums; 0 if none can
} LaunchEstimate;

// helper: estimated_cycles
// The busiest multiprocessor runs its programs in waves. Those of a wave hide each other's waits, until it never idles.
static inline double estimated_cycles(const LaunchEstimate *launch, int multiprocessors)
{
    const double programs = __builtin_ceil(launch->programs / multiprocessors);
    const double waves = __builtin_ceil(programs / launch->at_once);
    const double trips = launch->trips > 0 ? launch->trips : 0;
    const double busy = programs * (trips * launch->busy_trip + launch->busy_rest);
    const double waiting = waves * (trips * launch->alone_trip + launch->alone_rest);
    const double whole = busy > waiting ? busy : waiting;
    // A cluster lies within one part of the GPU, so clusters leave some multiprocessors idle.
    const double blocks = __builtin_fmin(__builtin_floor(multiprocessors / __builtin_fmax(launch->programs, 1)), 8);
    const double size = blocks > 2 ? blocks - 1 : blocks;
    if (!launch->adding || size < 2)
        return whole;
    // Its blocks have no tiles in common, so more of their bytes come from memory than from the cache.
    const double shared = 1.25 * __builtin_ceil(trips / size) * launch->alone_trip;
    return __builtin_fmin(whole, shared + launch->alone_rest + launch->adding);
}
