/* help.h: the text of --help. The man page and the shell completions in packaging/ are made from it. */
#ifndef B2CU_CLI_HELP_H
#define B2CU_CLI_HELP_H

#include "base/text.h"

const char *help_text(Arena *arena);

/* "front, simplify, ..." */
const char *list_passes(Arena *arena);

#endif
