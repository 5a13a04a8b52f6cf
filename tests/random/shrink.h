/* shrink.h: cuts a failing program down for as long as it fails in the same way. */
#ifndef B2CU_TESTS_SHRINK_H
#define B2CU_TESTS_SHRINK_H

#include "trial.h"

/* Gives the trial its verdict. */
typedef void Judge(Arena *arena, const void *context, Trial *trial);

/* Changes the tree. Returns the trial of what is left, which has only the launch that failed. */
Trial shrink(Tree *tree, const Trial *failed, Judge *judge, const void *context);

#endif
