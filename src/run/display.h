/* display.h: arrays, their elements and times as text. */
#ifndef B2CU_RUN_DISPLAY_H
#define B2CU_RUN_DISPLAY_H

#include "run/array.h"

/* As NumPy's print shows it since version 2.3, without a line end. bf16 and fp8 look as their fp32 values do. */
const char *array_text(Arena *arena, const Array *array);
/* With the fewest digits that single it out in its type. */
const char *array_element_text(Arena *arena, const Array *array, int64_t index);

/* "12.3 us", "4.567 ms" */
const char *duration_text(Arena *arena, double seconds);

#endif
