#include "cli/cpu_flags.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NULL if nothing is there. */
static char *canonical_path(Arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    char *copy = resolved ? string_copy(arena, resolved, strlen(resolved)) : NULL;
    free(resolved);
    return copy;
}

static char *search_path(Arena *arena, const char *program)
{
    for (const char *folders = getenv("PATH"); folders && *folders;) {
        const int length = (int)strcspn(folders, ":");
        const char *candidate = length ? string_format(arena, "%.*s/%s", length, folders, program) : program;
        if (access(candidate, X_OK) == 0)
            return canonical_path(arena, candidate);
        folders += length + (folders[length] == ':');
    }
    return NULL;
}

static const char *executable_folder(Arena *arena, const char *program)
{
    char *path = canonical_path(arena, "/proc/self/exe");
    if (!path)
        path = strchr(program, '/') ? canonical_path(arena, program) : search_path(arena, program);
    char *slash = path ? strrchr(path, '/') : NULL;
    if (slash)
        *slash = '\0';
    return path;
}

static const char *shell_quote(Arena *arena, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@%~";
    bool needs_quotes = false;
    Text quoted = {.arena = arena};
    text_append_char(&quoted, '\'');
    for (const char *at = word; *at; at++) {
        needs_quotes |= (unsigned char)*at < 0x80 && !strchr(plain, *at);
        if (*at == '\'')
            text_append(&quoted, "'\\'");
        text_append_char(&quoted, *at);
    }
    text_append_char(&quoted, '\'');
    return needs_quotes ? text_string(&quoted) : word;
}

static const char *flags_for(Arena *arena, const char *include_folder, const char *library_folder)
{
    const char *include = canonical_path(arena, include_folder);
    const char *library = canonical_path(arena, string_format(arena, "%s/libb2cu_cpu.a", library_folder));
    if (!include || !library)
        return NULL;
    return string_format(arena, "-I%s -Wno-unknown-pragmas -fno-strict-aliasing %s -pthread\n",
                         shell_quote(arena, include), shell_quote(arena, library));
}

const char *cpu_flags(Arena *arena, const char *program)
{
    const char *folder = executable_folder(arena, program);
    if (!folder)
        return NULL;
    const char *in_build_tree = flags_for(arena, B2CU_SOURCE_INCLUDE, folder);
    if (in_build_tree)
        return in_build_tree;
    const char *installed = string_format(arena, "%s/%s", folder, B2CU_INSTALLED_RUNTIME);
    return flags_for(arena, string_format(arena, "%s/include", installed), installed);
}
