/* launcher.h: prints the host functions of an instance. */
#ifndef B2CU_EMIT_LAUNCHER_H
#define B2CU_EMIT_LAUNCHER_H

#include "emit/program.h"
#include "emit/writer.h"

/* The names that launchers use for themselves, ending with NULL. */
extern const char *const launcher_words[];

void write_launchers(Writer *writer, const Launcher *launcher);
/* "cudaError_t NAME_launch(...)", or NAME_run. */
const char *launcher_signature(Arena *arena, const Launcher *launcher, bool has_grid_argument);
/* In words: what a function assumes beyond what was promised. Empty if nothing. */
const char *assumptions_text(Arena *arena, const Launcher *launcher, const DeviceFunction *function);
/* The constants and the inferred types, as one sentence each. */
StringList instance_facts(Arena *arena, const Instance *instance);
/* Each parameter after a comma. */
const char *parameter_list(Arena *arena, const Launcher *launcher, bool with_types);
int family_shared_bytes(const Family *family);

#endif
