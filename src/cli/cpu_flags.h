/* cpu_flags.h: the compiler flags that build a generated file against the CPU runtime. */
#ifndef B2CU_CLI_CPU_FLAGS_H
#define B2CU_CLI_CPU_FLAGS_H

#include "base/text.h"

/* Returns one line, quoted for a shell, or NULL if the runtime is not found. It is looked for relative to the
 * executable, so that an installed tree can be moved. `program` is argv[0]. */
const char *cpu_flags(Arena *arena, const char *program);

#endif
