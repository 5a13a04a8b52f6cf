/* boxes.h: TMA moves a tile that passes its box's tests. Any other goes the way that it would without TMA. */
#ifndef B2CU_LOWER_HOPPER_BOXES_H
#define B2CU_LOWER_HOPPER_BOXES_H

#include "lower/lowering.h"

void lower_producer_fetch(Lowering *lowering, const Op *op);
void lower_in_common(Lowering *lowering, const Op *op);
/* As send_in_parts, for a store that has a box. */
const Tile *send_boxes(Lowering *lowering, const Op *store, Point *point);
/* Has TMA store that part, and leaves the body in which it could not. */
void try_box_store(Lowering *lowering, const Op *store, const Tile *tile, const Point *point);

#endif
