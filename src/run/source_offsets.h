/* source_offsets.h: the offsets of an access, as its author wrote them. */
#ifndef B2CU_RUN_SOURCE_OFFSETS_H
#define B2CU_RUN_SOURCE_OFFSETS_H

#include "base/source.h"

/* Of a call such as `tl.load(x_ptr + start + i)`, gives "start + i" and sets *base to "x_ptr". NULL for other forms. */
const char *source_offsets(Arena *arena, Span call, const char **base);

#endif
