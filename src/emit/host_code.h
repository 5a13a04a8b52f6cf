/* host_code.h: what launchers compute from their arguments, as C. */
#ifndef B2CU_EMIT_HOST_CODE_H
#define B2CU_EMIT_HOST_CODE_H

#include "emit/program.h"
#include "emit/writer.h"

Expression *host_code(Arena *arena, const Launcher *launcher, const HostExpression *host);
/* Returns an error where Python would raise ZeroDivisionError, whatever else holds. */
void write_divisor_checks(Writer *writer, const Launcher *launcher, const HostExpression *host);
/* Tests what `assumptions` adds to `known`, which may be NULL. */
Expression *guard(Arena *arena, const Launcher *launcher, const Assumption *assumptions, const Assumption *known);

#endif
