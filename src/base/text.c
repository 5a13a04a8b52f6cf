#include "base/text.h"

#include <stdio.h>
#include <string.h>

static char *reserve(Text *text, size_t extra)
{
    if (text->length + extra >= text->capacity) {
        text->capacity = 2 * text->length + extra + 16;
        char *larger = arena_allocate(text->arena, text->capacity);
        if (text->length)
            memcpy(larger, text->data, text->length);
        text->data = larger;
    }
    return text->data + text->length;
}

void text_append_bytes(Text *text, const char *bytes, size_t length)
{
    char *end = reserve(text, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_append(Text *text, const char *string)
{
    text_append_bytes(text, string, strlen(string));
}

void text_append_char(Text *text, char character)
{
    text_append_bytes(text, &character, 1);
}

void text_format_list(Text *text, const char *format, va_list arguments)
{
    char buffer[256]; /* most results fit, and are then formatted only once */
    va_list again;
    va_copy(again, arguments);
    const int length = vsnprintf(buffer, sizeof buffer, format, again);
    va_end(again);
    if (length <= 0)
        return;
    if ((size_t)length < sizeof buffer) {
        text_append_bytes(text, buffer, (size_t)length);
        return;
    }
    vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
    text->length += (size_t)length;
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(text, format, arguments);
    va_end(arguments);
}

const char *text_string(const Text *text)
{
    return text->length ? text->data : "";
}

char *string_copy(Arena *arena, const char *bytes, size_t length)
{
    char *copy = arena_allocate(arena, length + 1);
    return length ? memcpy(copy, bytes, length) : copy;
}

const char *string_format(Arena *arena, const char *format, ...)
{
    Text text = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&text, format, arguments);
    va_end(arguments);
    return text_string(&text);
}

bool string_equal(const char *left, const char *right)
{
    return left == right || (left && right && strcmp(left, right) == 0);
}

bool string_starts_with(const char *string, const char *prefix)
{
    while (*prefix && *prefix == *string) {
        prefix++;
        string++;
    }
    return !*prefix;
}

bool string_ends_with(const char *string, const char *suffix)
{
    const size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(string + length - suffix_length, suffix) == 0;
}
