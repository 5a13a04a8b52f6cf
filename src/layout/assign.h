/* assign.h: gives layouts to the values that need one.
 *
 * Large loads, dots, reductions and carried values have a home: the one layout in which they are computed. What is
 * computed from them follows. Everything else floats: indices, masks, small loads and gathers are computed afresh in
 * each layout that wants them, and never converted.
 */
#ifndef B2CU_LAYOUT_ASSIGN_H
#define B2CU_LAYOUT_ASSIGN_H

#include "layout/layout.h"
#include "opt/facts.h"

typedef struct LayoutOptions {
    int num_warps;
    bool is_row_major; /* thread t takes elements t, t + threads, and so on, of all that it loads, stores or multiplies
                        */
    bool uses_vectors, uses_tensor_cores;
    bool stores_sums_in_place; /* what a dot made goes to memory from its threads, even if that wastes sectors */
    /* A thread's sums by FMA lie so that it reads tiles by vectors, and few warps share a row that is reduced. */
    bool is_tuned;
    bool needs_whole_rows; /* each warp must have whole rows of a dot, as far as there are rows for all */
} LayoutOptions;

typedef struct Layouts {
    const Survey *survey;
    const Facts *facts;
    bool uses_vectors;
    int num_thread_bits;
    const Layout **homes;  /* by value id; NULL if it floats */
    const Layout **hints;  /* by value id: for one that floats, a layout that would need no conversion */
    const Layout **of_ops; /* by op id: for those that visit their elements in a layout of their own */
    /* Accesses of one size that run along one bit share a vector width, and so a layout. */
    int8_t widths[MAX_INDEX_BITS + 1][MAX_INDEX_BITS];
    /* For blocks of 2^n elements whose rows are all that is reduced: the bits that count those rows. Warps take them.
     */
    uint32_t row_bits[MAX_INDEX_BITS + 1];
    uint32_t transposed_sizes; /* bit n: a block of 2^n elements is loaded along one axis and stored along another */
} Layouts;

Layouts *assign_layouts(const Survey *survey, const Facts *facts, LayoutOptions options);

static inline const Layout *keep_layout(const Layouts *layouts, Layout layout)
{
    return arena_copy(layouts->survey->kernel->arena, &layout, sizeof layout);
}

/* The value's home, else its hint, else the usual layout for its size. */
const Layout *natural_layout(const Layouts *layouts, const Value *value);
/* A bit of the axis along which a thread has vectors in that layout, or else its neighbours lie; or COPIES. */
int fastest_bit(const Layouts *layouts, const Value *value);
/* An access's index bits, from the one that moves its address least. */
BitList memory_order(const Layouts *layouts, const Value *pointer);
/* The register bits of `layout` that the op moves as one vector, as far as `facts` show that it can. */
BitList access_vector(const Layouts *layouts, const Facts *facts, const Op *op, const Layout *layout);

#endif
