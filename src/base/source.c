#include "base/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/encoding.h"

enum { MAX_SOURCE_BYTES = 16 * 1024 * 1024 };

Source *source_create(Arena *arena, const char *path, const char *bytes, size_t length)
{
    Source *source = NEW(arena, Source);
    char *text = arena_allocate(arena, length + 1);
    /* Counted first, since a vector that doubles would take many times the file's size. */
    source->line_starts.capacity = 1;
    for (size_t at = 0; at < length; at++)
        source->line_starts.capacity += bytes[at] == '\n' || bytes[at] == '\r';
    source->line_starts.items = NEW_ARRAY(arena, int, source->line_starts.capacity);
    PUSH(arena, source->line_starts, 0);
    for (size_t at = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; at < length; at++) {
        char byte = bytes[at];
        if (byte == '\r') {
            byte = '\n';
            at += at + 1 < length && bytes[at + 1] == '\n';
        }
        text[source->length++] = byte;
        if (byte == '\n')
            PUSH(arena, source->line_starts, source->length);
    }
    source->path = path;
    source->text = text;
    return source;
}

Source *source_read(Arena *arena, const char *path)
{
    const bool is_standard_input = string_equal(path, "-");
    FILE *file = is_standard_input ? stdin : fopen(path, "rb");
    if (!file)
        return NULL;
    Text text = {.arena = arena};
    char buffer[16384];
    while (!feof(file) && !ferror(file) && text.length <= MAX_SOURCE_BYTES)
        text_append_bytes(&text, buffer, fread(buffer, 1, sizeof buffer, file));
    const int error = ferror(file) ? errno : text.length > MAX_SOURCE_BYTES ? EFBIG : 0;
    if (!is_standard_input)
        fclose(file);
    errno = error;
    if (error)
        return NULL;
    text = text_to_utf8(text);
    return source_create(arena, is_standard_input ? "<stdin>" : path, text_string(&text), text.length);
}

int span_line(Span span)
{
    int low = 0, high = span.source->line_starts.count;
    while (high - low > 1) {
        const int middle = (low + high) / 2;
        if (span.source->line_starts.items[middle] <= span.begin)
            low = middle;
        else
            high = middle;
    }
    return low + 1;
}

Span span_whole_line(Span span)
{
    const Source *source = span.source;
    const int line = span_line(span);
    const int end = line < source->line_starts.count ? source->line_starts.items[line] - 1 : source->length;
    return (Span){source, source->line_starts.items[line - 1], end};
}

int span_column(Span span)
{
    int column = 1;
    for (int at = span_whole_line(span).begin; at < span.begin; at++)
        column += (span.source->text[at] & 0xC0) != 0x80;
    return column;
}

const char *span_text(Arena *arena, Span span)
{
    return span.source ? string_copy(arena, span.source->text + span.begin, (size_t)(span.end - span.begin)) : "";
}
