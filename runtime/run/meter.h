/* meter.h: how a counted kernel reports to b2cu. This text is compiled into both.
 *
 * All counts are entries of one array, the tallies. Each function has a range of them, which starts at `function`, and
 * each of its source statements has a part of that range, which starts at `row`.
 */
#ifndef B2CU_RUN_METER_INTERFACE_H
#define B2CU_RUN_METER_INTERFACE_H

#include <stdbool.h>
#include <stdint.h>

typedef enum B2cuUse { B2CU_READS, B2CU_WRITES, B2CU_UPDATES } B2cuUse;

/* One lane's part in an instruction of its warp. */
typedef struct B2cuLaneAccess {
    uint64_t instruction; /* the same for the lanes that make it together, and for no others */
    uint64_t *function, *row;
    int64_t address;
    int lane, bytes;
    B2cuUse use;
    bool is_shared;
} B2cuLaneAccess;

/* What one TMA instruction copies. */
typedef struct B2cuBoxCopy {
    uint64_t *function, *row;
    int64_t address, stride;
    int rows, row_bytes;
} B2cuBoxCopy;

typedef struct B2cuThreadStart {
    uint64_t *function;
    bool starts_launch, starts_block;
    int shared_bytes;
} B2cuThreadStart;

/* The module has one, which b2cu fills in before the launch. */
typedef struct B2cuMeter {
    uint64_t *tallies;
    void *context;
    void (*start_thread)(void *context, const B2cuThreadStart *start);
    void (*end_thread)(void *context, int threads_in_block);
    void (*access)(void *context, const B2cuLaneAccess *access);
    void (*copy_box)(void *context, const B2cuBoxCopy *copy);
    /* How many CUDA blocks of a function for Hopper the whole GPU runs at once. */
    int (*resident_blocks)(void *context, int threads, int shared_bytes);
} B2cuMeter;

#endif
