/* compile.h: one instance, from optimised block IR to the thread code of all its variants. */
#ifndef B2CU_DRIVER_COMPILE_H
#define B2CU_DRIVER_COMPILE_H

#include "base/diagnostics.h"
#include "base/map.h"
#include "emit/program.h"

typedef struct Compiler {
    Arena *arena;
    Diagnostics *diagnostics;
    bool is_plain, has_hopper;
    Map reserved; /* the names at file scope */
} Compiler;

/* Returns a copy of the kernel with its loops pipelined, their rings taking at most `budget` bytes. */
Kernel *schedule_kernel(const Compiler *compiler, const Kernel *kernel, int budget);
Launcher compile_instance(Compiler *compiler, const Instance *instance);

#endif
