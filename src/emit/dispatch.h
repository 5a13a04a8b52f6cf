/* dispatch.h: prints the part of a launcher that chooses one of a family's kernels and launches it. */
#ifndef B2CU_EMIT_DISPATCH_H
#define B2CU_EMIT_DISPATCH_H

#include "emit/program.h"
#include "emit/writer.h"

/* The code uses `stream`, `grid` and the parameters, and always returns. */
void write_family(Writer *writer, const Launcher *launcher, const Family *family);

/* What a device must give a block, with the rings at their smallest. */
int family_least_shared_bytes(const Family *family);

#endif
