/* element.h: the C expression for one element of a value. */
#ifndef B2CU_LOWER_ELEMENT_H
#define B2CU_LOWER_ELEMENT_H

#include "lower/lowering.h"

/* Settles how an op's result will be written, and computes it now if that is where it belongs. */
void plan_value(Lowering *lowering, Value *value);
Expression *element(Lowering *lowering, Value *value, const Point *wanted);
Expression *scalar_value(Lowering *lowering, Value *value);
/* `pointer` is an element of the block of pointers `value`. This adds what the index bits in `bits`, in which that is
 * affine, are worth at the point. */
Expression *add_offsets(Lowering *lowering, Expression *pointer, Value *value, Point point, uint32_t bits);
/* A variable that holds all of the value, in the layout's order of registers. */
Variable *whole_array(Lowering *lowering, Value *value, const Layout *layout);
/* The first of the consecutive registers that `counter` visits; they are filled here if no array has them so. */
Expression *consecutive_elements(Lowering *lowering, Value *value, const Point *point, Variable *counter);

#endif
