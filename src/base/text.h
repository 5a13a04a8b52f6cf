/* text.h: strings built in an arena. */
#ifndef B2CU_BASE_TEXT_H
#define B2CU_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "base/arena.h"

#ifdef __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

/* Start one as `Text text = {.arena = arena}`. */
typedef struct Text {
    Arena *arena;
    char *data;
    size_t length, capacity;
} Text;

typedef VECTOR(const char *) StringList;

void text_append_bytes(Text *text, const char *bytes, size_t length);
void text_append(Text *text, const char *string);
void text_append_char(Text *text, char character);
void text_format(Text *text, const char *format, ...) PRINTF_LIKE(2);
void text_format_list(Text *text, const char *format, va_list arguments);
/* The contents, NUL-terminated; valid until the next append. */
const char *text_string(const Text *text);

char *string_copy(Arena *arena, const char *bytes, size_t length);
const char *string_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2);
/* Either string may be NULL, which equals only NULL. */
bool string_equal(const char *left, const char *right);
bool string_starts_with(const char *string, const char *prefix);
bool string_ends_with(const char *string, const char *suffix);

#endif
