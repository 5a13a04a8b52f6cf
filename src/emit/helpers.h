/* helpers.h: the helpers of runtime/device, cut into chunks so that a file holds only those that it uses. */
#ifndef B2CU_EMIT_HELPERS_H
#define B2CU_EMIT_HELPERS_H

#include "base/map.h"
#include "base/text.h"

/* From each helper's name to its chunk. */
Map load_helpers(Arena *arena);
/* Appends the #include lines and the helpers that `code` needs. */
void write_prelude(Text *text, const char *code);

#endif
