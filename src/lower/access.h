/* access.h: loads, and what they share with stores and fetches. */
#ifndef B2CU_LOWER_ACCESS_H
#define B2CU_LOWER_ACCESS_H

#include "lower/vector_test.h"

/* Notes the access, and returns its effect for the caller to write. */
Effect begin_access(Lowering *lowering, const Op *op, const Layout *layout, int vector_bits);
/* What the access's vectors rely on; NULL if nothing. */
Expression *access_check(const Lowering *lowering, const Op *op);
BitList vector_of(const Lowering *lowering, const Op *op, const Layout *layout);
Expression *access_place(Lowering *lowering, const Op *op, const Point *point);
/* NULL if there is none. */
Expression *access_mask(Lowering *lowering, const Op *op, const Point *point);
/* For the elements that a vector's test leaves: whether there can be none, and else their mask. */
bool leaves_no_elements(const VectorTest *test);
Expression *single_mask(Lowering *lowering, const Op *op, const Point *point, const VectorTest *test);
Expression *masked_load(Lowering *lowering, const Op *op, const Point *point);
/* The same without a branch, so that many can be in flight. */
Expression *predicated_load(Lowering *lowering, const Op *op, const Point *point);
/* The same, with its place and its mask given. The mask may be NULL. */
Expression *predicated_load_of(Lowering *lowering, const Op *op, const Point *point, Expression *place,
                               Expression *mask);
/* Moves `count` elements between two places, with the op's cache hint. */
void write_move(Lowering *lowering, const Op *op, int count, Expression *to, Expression *from);
/* Opens the loop over a thread's vectors, and returns the counter within one, which has no loop yet. */
Variable *open_vectors(Lowering *lowering, Point *point, const BitList *registers, const BitList *vector);
Storage *load_into(Lowering *lowering, const Op *op, const Layout *wanted);
void lower_load(Lowering *lowering, const Op *op);

#endif
