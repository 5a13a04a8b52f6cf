#include "target/target.h"

#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/text.h"

enum { KIB = 1024 };

const MatrixUnit matrix_units[NUM_MATRIX_KINDS] = {
    [MATRIX_FMA] = {.name = "FMA", .kind = MATRIX_FMA},
    [MATRIX_MMA] = {"mma.sync", MATRIX_MMA, 4, 3, 3, 5, LANE_BITS, false},
    [MATRIX_WGMMA] = {"wgmma", MATRIX_WGMMA, 6, 3, 8, 5, WARPGROUP_BITS, true},
};

#define MMA (&matrix_units[MATRIX_MMA])

const Target portable_target = {"portable", "any GPU", 75, MAX_SHARED_BYTES, 2048, 32, MMA, NULL, false, false};

/* From the table of compute capabilities in CUDA's programming guide. */
static const Target TARGETS[] = {
    {"sm_75", "Tesla T4", 75, 64 * KIB, 1024, 16, MMA, NULL, false, false},
    {"sm_80", "NVIDIA A100", 80, 163 * KIB, 2048, 32, MMA, NULL, false, false},
    {"sm_86", "NVIDIA A10", 86, 99 * KIB, 1536, 16, MMA, NULL, false, false},
    {"sm_87", "Orin", 87, 163 * KIB, 1536, 16, MMA, NULL, false, false},
    {"sm_89", "NVIDIA L4", 89, 99 * KIB, 1536, 24, MMA, NULL, false, false},
    {"sm_90", "NVIDIA H100", 90, 227 * KIB, 2048, 32, MMA, NULL, false, false},
    {"sm_90a", "NVIDIA H100", 90, 227 * KIB, 2048, 32, &matrix_units[MATRIX_WGMMA], "hopper", true, true},
    {"sm_100", "NVIDIA B200", 100, 227 * KIB, 2048, 32, MMA, NULL, false, false},
    {"sm_103", "NVIDIA B300", 103, 227 * KIB, 2048, 32, MMA, NULL, false, false},
    {"sm_110", "NVIDIA Thor", 110, 227 * KIB, 1536, 24, MMA, NULL, false, false},
    {"sm_120", "NVIDIA GeForce RTX 5090", 120, 99 * KIB, 1536, 24, MMA, NULL, false, false},
    {"sm_121", "NVIDIA GB10", 121, 99 * KIB, 1536, 24, MMA, NULL, false, false},
};

const Target *known_target(int index)
{
    return index < COUNT_OF(TARGETS) ? &TARGETS[index] : NULL;
}

int capability_of_name(const char *name)
{
    return (int)strtol(name + strlen("sm_"), NULL, 10);
}

const Target *find_target(const char *name)
{
    const int capability = capability_of_name(name);
    const Target *found = NULL;
    for (int i = 0; i < COUNT_OF(TARGETS); i++)
        if (TARGETS[i].capability == capability && (!found || string_equal(TARGETS[i].name, name)))
            found = &TARGETS[i];
    return found;
}

int count_resident_blocks(const Target *target, int threads, int registers, int shared_bytes)
{
    const int allotted = (minimum(registers, MAX_REGISTERS) + REGISTER_UNIT - 1) / REGISTER_UNIT * REGISTER_UNIT;
    const int by_registers = REGISTERS_OF_MULTIPROCESSOR / (threads * maximum(allotted, REGISTER_UNIT));
    const int by_memory = (target->shared_bytes + RESERVED_SHARED_BYTES) / (shared_bytes + RESERVED_SHARED_BYTES);
    return minimum(minimum(by_registers, by_memory), minimum(target->most_threads / threads, target->most_blocks));
}

int registers_for_blocks(int threads, int blocks)
{
    return REGISTERS_OF_MULTIPROCESSOR / (threads * blocks) / REGISTER_UNIT * REGISTER_UNIT;
}

int shared_bytes_for_blocks(const Target *target, int blocks)
{
    return (target->shared_bytes + RESERVED_SHARED_BYTES) / blocks - RESERVED_SHARED_BYTES;
}
