/* entries.h: an instance's C functions: their names, and the small programs that are their bodies. */
#ifndef B2CU_HOST_ENTRIES_H
#define B2CU_HOST_ENTRIES_H

#include "base/map.h"
#include "host/program.h"

/* The names that its parameters must avoid: `reserved`, and those that launchers use for themselves. */
Map launcher_scope(Arena *arena, const Instance *instance, const Map *reserved);

bool has_entry(const Instance *instance, Entry entry);
/* "launch" */
const char *entry_suffix(Entry entry);
/* "NAME_launch" */
const char *entry_name(Arena *arena, const Instance *instance, Entry entry);
/* What it takes between the stream and the kernel's parameters: ", dim3 grid". */
const char *entry_parameter(Entry entry);
/* The same, passed on: ", grid". */
const char *entry_argument(Entry entry);
/* Fills in `launch` and `run`. The functions and the parameters must have their names. */
void build_entries(Arena *arena, Launcher *launcher);

#endif
