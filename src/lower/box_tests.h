/* box_tests.h: tests of a whole tile, made at its corners. */
#ifndef B2CU_LOWER_BOX_TESTS_H
#define B2CU_LOWER_BOX_TESTS_H

#include "lower/lowering.h"

/* True if all pass; NULL if there are none. */
Expression *box_tests(Lowering *lowering, const BoxTests *tests);

#endif
