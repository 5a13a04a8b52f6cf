/* build.h: compiles the modules that the cache lacks, several at a time. */
#ifndef B2CU_RUN_BUILD_H
#define B2CU_RUN_BUILD_H

#include "run/cache.h"
#include "run/toolchain.h"

typedef struct Build {
    const char *source; /* NULL: there is nothing to build */
    bool is_forced;     /* whatever the cache holds */
    const char *library;
    const char *problem; /* NULL, or why the library is not there; it may have several lines */
    bool was_cached;
} Build;

typedef void BuildProgress(int done, int total);

/* `progress` may be NULL. It hears only of what is compiled. */
void build_modules(Arena *arena, const Cache *cache, const Toolchain *toolchain, Build *builds, int count,
                   BuildProgress *progress);

#endif
