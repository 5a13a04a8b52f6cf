#include "cli/depfile.h"

#include <string.h>

static bool append_path(Text *text, const char *path)
{
    int backslashes = 0;
    for (const char *at = path; *at; at++) {
        /* Backslashes are literal, but for those before a character that is itself escaped. */
        if (strchr(" \t#:", *at))
            for (int i = 0; i <= backslashes; i++)
                text_append_char(text, '\\');
        if (*at == '$')
            text_append_char(text, '$');
        text_append_char(text, *at);
        backslashes = *at == '\\' ? backslashes + 1 : 0;
    }
    return !strpbrk(path, "\r\n");
}

const char *depfile_text(Arena *arena, const char *target, const char *input, const StringList *imports)
{
    Text text = {.arena = arena};
    bool is_valid = append_path(&text, target);
    text_append(&text, ":");
    if (!string_equal(input, "-")) {
        text_append(&text, " ");
        is_valid &= append_path(&text, input);
    }
    for (int i = 0; i < imports->count; i++) {
        text_append(&text, " \\\n  ");
        is_valid &= append_path(&text, imports->items[i]);
    }
    text_append(&text, "\n");
    /* An empty rule for each import lets Make go on after that file is removed. */
    for (int i = 0; i < imports->count; i++) {
        append_path(&text, imports->items[i]);
        text_append(&text, ":\n");
    }
    return is_valid ? text_string(&text) : NULL;
}
