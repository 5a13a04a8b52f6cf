/* coalescing.h: the layouts in which accesses to global memory are fast. */
#ifndef B2CU_LAYOUT_COALESCING_H
#define B2CU_LAYOUT_COALESCING_H

#include "layout/assign.h"

/* Fills `layouts->widths`, which the rest needs. */
void find_widths(Layouts *layouts);
/* Neighbouring threads take neighbouring vectors. */
const Layout *coalesced_layout(const Layouts *layouts, const Op *op);
/* `home` if that is fast enough, else the cheapest to reach that is. `home` may be NULL. */
const Layout *layout_near(Layouts *layouts, const Op *op, const Layout *home);
/* Fills layouts->row_bits. */
void find_reduced_rows(Layouts *layouts);
/* As layout_blocked, but warps take the rows of a block whose rows are reduced. */
Layout dealt_layout(const Layouts *layouts, const BitList *order, int width);

#endif
