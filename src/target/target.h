/* target.h: every number that belongs to the hardware. The constants hold for all GPUs from sm_75 on, and a Target
 * has what differs among them. A name that ends in _BITS is a logarithm.
 */
#ifndef B2CU_TARGET_TARGET_H
#define B2CU_TARGET_TARGET_H

#include <stdbool.h>

#include "base/arena.h"

/* Threads. A warpgroup is four warps that Hopper's matrix unit and its register limits treat as one. */
enum {
    LANE_BITS = 5,
    WARP_THREADS = 1 << LANE_BITS,
    WARPGROUP_BITS = 7,
    WARPGROUP_THREADS = 1 << WARPGROUP_BITS,
    MAX_THREAD_BITS = 10,
};

/* Registers, which a thread gets in multiples of REGISTER_UNIT. */
enum { WORD_BYTES = 4, MAX_REGISTERS = 255, REGISTER_UNIT = 8, REGISTERS_OF_MULTIPROCESSOR = 64 * 1024 };

/* Global memory: the most that one instruction moves for a thread, the least that the bus moves, and a cache line. */
enum { VECTOR_BYTE_BITS = 4, VECTOR_BYTES = 1 << VECTOR_BYTE_BITS, SECTOR_BYTE_BITS = 5, LINE_BYTE_BITS = 7 };

/* Shared memory. */
enum {
    NUM_BANKS = 32,
    BANK_ROW_BITS = 7,                /* the bytes of one word from each bank */
    DEFAULT_SHARED_BYTES = 48 * 1024, /* what a block gets without asking */
    MAX_SHARED_BYTES = 227 * 1024,    /* the most that any GPU gives a block */
    RESERVED_SHARED_BYTES = 1024,     /* that the system takes beside each block's */
    TILE_ALIGNMENT = 1024,            /* after which the swizzle of TMA and wgmma repeats */
    MIN_ASYNC_BYTES = 4,              /* the narrowest cp.async */
};

/* ldmatrix and wgmma see a tile as matrices of 8 rows of one vector. */
enum { MATRIX_ROW_BITS = 3 };

/* What TMA copies is a box: rows of a strided array. */
enum { MIN_BOX_ROW_BITS = 3, MAX_BOX_ROW_BITS = 8 };

/* The widths that TMA and wgmma allow the rows of a swizzled tile. */
enum { MIN_SWIZZLED_ROW_BYTES = 32, MAX_SWIZZLED_ROW_BYTES = 128, DESCRIPTOR_UNIT_BYTES = 16 };

typedef enum MatrixKind { MATRIX_FMA, MATRIX_MMA, MATRIX_WGMMA, NUM_MATRIX_KINDS } MatrixKind;

/* What multiplies tiles. One instruction makes M x N sums, each over some bytes of K. */
typedef struct MatrixUnit {
    const char *name;
    MatrixKind kind;
    int m_bits, least_n_bits, most_n_bits, k_byte_bits;
    int thread_bits;          /* the threads that issue one instruction together */
    bool reads_shared_memory; /* by itself, while the threads go on */
} MatrixUnit;

extern const MatrixUnit matrix_units[NUM_MATRIX_KINDS];

typedef struct Target {
    const char *name;              /* as --arch spells it */
    const char *device;            /* a GPU that has it */
    int capability;                /* 89 for sm_89 */
    int shared_bytes;              /* the most that a block may have. A multiprocessor has RESERVED_SHARED_BYTES more */
    int most_threads, most_blocks; /* on a multiprocessor */
    const MatrixUnit *matrix;      /* the fastest that b2cu uses there */
    /* Set where b2cu writes kernels for this target alone, which are stubs on any other: their names' suffix. */
    const char *generation;
    bool has_roles;       /* a producer can fetch tiles by TMA, and leave its registers to the consumers */
    bool stores_matrices; /* with stmatrix */
} Target;

typedef VECTOR(const Target *) TargetList;

/* For code that must run on every GPU. It may use as much shared memory as the largest has. */
extern const Target portable_target;

/* The architectures, oldest first; NULL past the last. */
const Target *known_target(int index);
/* 90 for "sm_90a". */
int capability_of_name(const char *name);
/* For "sm_89" and the like. A suffix that b2cu has no use for is ignored. NULL for an architecture that it lacks. */
const Target *find_target(const char *name);

/* How many blocks a multiprocessor runs at once. `registers` are those of one thread. */
int count_resident_blocks(const Target *target, int threads, int registers, int shared_bytes);
/* The most of each that a block may take, if this many are to run at once. */
int registers_for_blocks(int threads, int blocks);
int shared_bytes_for_blocks(const Target *target, int blocks);

#endif
