/* launcher.h: prints the host functions of an instance. */
#ifndef B2CU_EMIT_LAUNCHER_H
#define B2CU_EMIT_LAUNCHER_H

#include "emit/program.h"
#include "emit/writer.h"

/* The names that launchers use for themselves, ending with NULL. */
extern const char *const launcher_words[];

/* The C functions of an instance. */
typedef enum Entry { ENTRY_LAUNCH, ENTRY_RUN, ENTRY_RUN_CONFIG, ENTRY_TUNE, NUM_ENTRIES } Entry;

bool has_entry(const Instance *instance, Entry entry);
/* "launch" */
const char *entry_suffix(Entry entry);
/* "NAME_launch" */
const char *entry_name(Arena *arena, const Instance *instance, Entry entry);
/* "cudaError_t NAME_launch(...)" */
const char *entry_signature(Arena *arena, const Launcher *launcher, Entry entry);
void open_function(Writer *writer, const Launcher *launcher, Entry entry, bool is_external);
/* NAME_launch, and NAME_run if there is a grid. */
void write_launchers(Writer *writer, const Launcher *launcher, bool is_external);

/* In words: what a function assumes beyond what was promised. Empty if nothing. */
const char *assumptions_text(Arena *arena, const Launcher *launcher, const DeviceFunction *function);
/* The constants and the inferred types, as one sentence each. */
StringList instance_facts(Arena *arena, const Instance *instance);
/* Each parameter after a comma. */
const char *parameter_list(Arena *arena, const Launcher *launcher, bool with_types);
int family_shared_bytes(const Family *family);
/* What one program needs in the portable kernels. */
int launcher_threads(const Launcher *launcher);
int launcher_shared_bytes(const Launcher *launcher);

#endif
