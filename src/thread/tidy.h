/* tidy.h: the passes that turn lowered code, with a variable for every value, into what a person would write. */
#ifndef B2CU_THREAD_TIDY_H
#define B2CU_THREAD_TIDY_H

#include "base/map.h"
#include "thread/statement.h"

void remove_unused_variables(ThreadKernel *kernel);
void coalesce_variables(ThreadKernel *kernel);
void polish_statements(ThreadKernel *kernel);
void name_lanes(ThreadKernel *kernel);
/* `reserved` holds the names of helpers, as keys with non-NULL values. */
void name_variables(ThreadKernel *kernel, const Map *reserved);

/* The steps by which name_variables avoids numbering a name. */
void find_clashes(ThreadKernel *kernel);
void enclose_namesakes(ThreadKernel *kernel, bool loops_only);
void qualify_namesakes(ThreadKernel *kernel);
/* Of the names that it wants. */
const char *first_choice(Arena *arena, const Variable *variable);

/* An identifier like `wanted` that means nothing to C++, CUDA or their headers, and is not in `reserved`. */
const char *safe_name(Arena *arena, const char *wanted, const Map *reserved);
/* A C name like `wanted`, which is then taken too. */
const char *unique_name(Arena *arena, Map *taken, const char *wanted);

#endif
