/* dot_layout.h: how a dot's result is shared among the threads. */
#ifndef B2CU_LAYOUT_DOT_LAYOUT_H
#define B2CU_LAYOUT_DOT_LAYOUT_H

#include "layout/layout.h"

/* Logarithms of the extents. One mma multiplies 16 rows by 8 columns, over 32 bytes of K. */
enum { MMA_M_BITS = 4, WGMMA_M_BITS = 6, MMA_N_BITS = 3, MMA_K_BYTE_BITS = 5 };

typedef struct DotShape {
    int batch, m, n, k;
} DotShape;

DotShape dot_shape(const Op *dot);
bool dot_uses_tensor_cores(const Op *dot);
/* With `whole_rows`, a warp keeps whole rows where it can, so that they reduce and feed other dots in place. */
Layout dot_layout(const Op *dot, int num_thread_bits, bool whole_rows);

#endif
