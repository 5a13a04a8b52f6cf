/* source.h: source text and places in it. */
#ifndef B2CU_BASE_SOURCE_H
#define B2CU_BASE_SOURCE_H

#include "base/arena.h"

typedef struct Source {
    const char *path; /* as shown in diagnostics */
    const char *text; /* UTF-8 with "\n" line ends, NUL-terminated */
    int length;
    VECTOR(int) line_starts;
} Source;

/* Bytes begin .. end - 1. A zeroed Span is nowhere. */
typedef struct Span {
    const Source *source;
    int begin, end;
} Span;

/* Copies the bytes, dropping a byte-order mark and turning every line end into "\n". */
Source *source_create(Arena *arena, const char *path, const char *bytes, size_t length);
/* Returns NULL, with errno set, if the file cannot be read. The path "-" is standard input. See text_to_utf8. */
Source *source_read(Arena *arena, const char *path);

/* Both count from 1; columns count characters. */
int span_line(Span span);
int span_column(Span span);
/* The whole line on which the span begins, without its line end. */
Span span_whole_line(Span span);
const char *span_text(Arena *arena, Span span);

#endif
