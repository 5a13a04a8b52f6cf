/* boxes.h: recognises an access whose addresses form a box in a strided array, which TMA can copy.
 *
 * No mask is matched with an array's edge. The producer tests each tile as it runs: one that lies wholly inside its
 * mask, and that no `%` or `where` folds, is a box.
 */
#ifndef B2CU_PLAN_BOXES_H
#define B2CU_PLAN_BOXES_H

#include "plan/form.h"

/* NULL if it is never one. `tile` is where it lies in shared memory. */
const Box *find_box(const Form *form, const Op *access, const Arrangement *tile);
/* In elements, if the addresses are rows of a strided array wherever nothing folds them; else NULL. */
const HostExpression *find_row_stride(const Form *form, const Op *access);
/* For a fetch that has such rows: tests, good for any arguments, under which no `%` or `where` moves its addresses.
 * Returns false if there can be none. */
bool find_unwrapping_tests(const Form *form, const Op *fetch, BoxTests *tests);
/* For a fetch that has a mask: tests, good for any arguments, under which it is true throughout. None if there are
 * none. */
BoxTests find_mask_tests(const Form *form, const Op *fetch);

#endif
