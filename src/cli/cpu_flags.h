/* cpu_flags.h: where the CPU runtime is, and the compiler flags that build a generated file against it. */
#ifndef B2CU_CLI_CPU_FLAGS_H
#define B2CU_CLI_CPU_FLAGS_H

#include "run/toolchain.h"

/* NULL if it is not found. It is looked for relative to the executable, so that an installed tree can be moved.
 * `program` is argv[0]. */
const CpuRuntime *find_cpu_runtime(Arena *arena, const char *program);

/* One line, quoted for a shell. */
const char *cpu_flags(Arena *arena, const CpuRuntime *runtime);

#endif
