/* files.h: small services of the file system. */
#ifndef B2CU_RUN_FILES_H
#define B2CU_RUN_FILES_H

#include "base/text.h"

/* Returns the bytes and a NUL, for the caller to free; or NULL, with errno set. */
char *read_whole_file(const char *path, size_t *length);

/* The names in a folder, sorted, without "." and ".."; none if it cannot be read. */
StringList list_folder(Arena *arena, const char *folder);

/* The same place from any working folder. Links are kept, since a compiler may act on the name that it is run by. */
const char *absolute_path(Arena *arena, const char *path);

/* Each executable file that the name may stand for, in the order of PATH, as an absolute path. */
StringList find_programs(Arena *arena, const char *name);

#endif
