/* depfile.h: a Makefile rule that names the files a translation read. */
#ifndef B2CU_CLI_DEPFILE_H
#define B2CU_CLI_DEPFILE_H

#include "base/text.h"

/* `input` may be "-", which is left out. Returns NULL if a path holds a line end, which Make cannot express. */
const char *depfile_text(Arena *arena, const char *target, const char *input, const StringList *imports);

#endif
