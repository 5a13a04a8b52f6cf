/* dot_layout.h: how a dot's result is shared among the threads. */
#ifndef B2CU_LAYOUT_DOT_LAYOUT_H
#define B2CU_LAYOUT_DOT_LAYOUT_H

#include "layout/layout.h"

/* Logarithms of the extents. */
typedef struct DotShape {
    int batch, m, n, k;
} DotShape;

DotShape dot_shape(const Op *dot);
bool dot_suits_tensor_cores(const Op *dot);
/* With `whole_rows`, a warp keeps whole rows where it can, so that they reduce and feed other dots in place. */
Layout tensor_core_layout(const Op *dot, int num_thread_bits, bool whole_rows);
/* A thread's tile is near square, which gives the most multiplies for each read of shared memory. It has
 * neighbouring rows or columns where the operand's tile runs along them. The flags tell of tiles that run down columns.
 */
Layout register_tile_layout(const Op *dot, int num_thread_bits, bool left_runs_down, bool right_runs_down);

#endif
