/* target.h: what libFuzzer calls, and replay.c in its place. */
#ifndef B2CU_TESTS_TARGET_H
#define B2CU_TESTS_TARGET_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/encoding.h"
#include "base/source.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* As if the bytes had been read from a file. */
static inline const Source *source_from_bytes(Arena *arena, const char *path, const uint8_t *data, size_t size)
{
    Text text = {.arena = arena};
    text_append_bytes(&text, (const char *)data, size);
    text = text_to_utf8(text);
    return source_create(arena, path, text_string(&text), text.length);
}

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "failed: %s\n", #condition), abort()))

#endif
