/* print.h: a tree as Triton source. */
#ifndef B2CU_TESTS_PRINT_H
#define B2CU_TESTS_PRINT_H

#include "tree.h"

/* What follows `def NAME`: the parameters that the tree uses, arrays first, and the body. */
const char *print_kernel_text(Arena *arena, const Tree *tree);
/* The combining functions that this source mentions. */
const char *print_combiners(Arena *arena, const char *source);

#endif
