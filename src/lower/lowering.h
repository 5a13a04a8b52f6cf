/* lowering.h: the state that the files of this folder share. Each file has a header for its own functions.
 *
 * Lowering is driven by demand. An op that must happen asks for `element(value, point)`, a C expression for one
 * element. That is computed in place if it is simple; or read from a small array, which is declared where the source
 * defined the value the first time it is wanted in that layout; or brought from other threads through shared memory.
 */
#ifndef B2CU_LOWER_LOWERING_H
#define B2CU_LOWER_LOWERING_H

#include "base/map.h"
#include "ir/view.h"
#include "lower/lower.h"

/* One bit of an element's index: bit `bit` of `source`, or the constant `bit` if there is no source. */
typedef struct Bit {
    Variable *source;
    int8_t bit;
    int8_t rank; /* of a register bit: its place in the order in which the loops visit them */
} Bit;

/* An element's index, in terms of the thread and of loop counters. */
typedef struct Point {
    Bit bits[MAX_INDEX_BITS];
    bool is_lone;      /* only this element is wanted, so no array is worth filling */
    bool is_unwrapped; /* a box's tests have shown that no `%` or `where` moves it, so these are left out */
} Point;

/* A value in registers. Its array covers layout.registers; bits in `affine` are added to an element when it is read. */
typedef struct Storage {
    Variable *variable;
    Layout layout;
    uint32_t affine;
    struct Storage *next;
} Storage;

typedef struct Lowered {
    Body *site;        /* where the source defines it */
    Body *first_use;   /* of a load: just before its first user, if that is in its region */
    Expression *bound; /* stands for every element */
    Storage *storages;
    Tile *resident;             /* it was made in shared memory, so any layout reads it from there */
    Tile *operand;              /* its copy for dots */
    const Tile *table;          /* its copy for the gathers of a loop that is being lowered */
    const Tile *source;         /* of a gather: the tile that it reads */
    struct Reducer *unfinished; /* of a loop's result: the threads have yet to combine theirs */
    Expression *factor;         /* of a product that lower_scaling made: what stands for its scalar */
    int size;                   /* the ops in its expression, as written; 0 if it has a variable */
    int full_size;              /* and if nothing that floats had a variable */
    bool has_call;              /* its expression calls a math function, or divides floats */
} Lowered;

typedef struct Lowering {
    Arena *arena;
    Diagnostics *diagnostics;
    const Form *form;
    const Survey *survey;
    const Layouts *layouts;
    const Facts *facts;
    ThreadKernel *out;
    Lowered *values;         /* by id */
    Body *body;              /* where statements go */
    Body *constants, *sizes; /* the source's, and ours */
    Map named_constants;
    Span last_quoted;
    bool in_combiner;
    VECTOR(struct Reducer *) reducers; /* that are not finished */
    Expression *program_ids[3], *partner_ids[3], *num_programs[3];
    struct RunningProduct *product; /* the dot of the loop being lowered, if it runs across trips */
    struct Ring *ring;              /* NULL unless the kernel has roles */
    const Liveness *live;           /* what this role runs; NULL for everything */
} Lowering;

/* Our counters' names, with alternatives. */
#define ELEMENT_COUNTER "i|e|element"
#define VECTOR_COUNTER "v|w|vector"
#define GROUP_COUNTER "j|g|group"

static inline Lowered *lowered(const Lowering *lowering, const Value *value)
{
    return &lowering->values[value->id];
}

static inline uint32_t varying_bits(const Lowering *lowering, const Value *value)
{
    return surveyed(lowering->survey, value)->varying;
}

#endif
