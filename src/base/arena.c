#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer a gap follows each allocation, so that an overflow shows as it would with malloc. */
#if defined(__has_feature) && !defined(__SANITIZE_ADDRESS__)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(HAS_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum { GAP_BYTES = 0 };
#endif

enum { CHUNK_BYTES = 128 * 1024 };

struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t used, size;
    max_align_t data[];
};

void *arena_allocate(Arena *arena, size_t size)
{
    const size_t alignment = _Alignof(max_align_t);
    const size_t padded = (size + GAP_BYTES + alignment - 1) / alignment * alignment;
    struct ArenaChunk *chunk = arena->chunk;
    if (!chunk || chunk->size - chunk->used < padded) {
        const size_t room = padded > CHUNK_BYTES ? padded : CHUNK_BYTES;
        chunk = calloc(1, sizeof *chunk + room);
        if (!chunk) {
            fputs("b2cu: error: out of memory\n", stderr);
            exit(1);
        }
        chunk->previous = arena->chunk;
        chunk->size = room;
        arena->chunk = chunk;
        arena->total += room;
        ASAN_POISON_MEMORY_REGION(chunk->data, room);
    }
    void *memory = (char *)chunk->data + chunk->used;
    chunk->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

void arena_release(Arena *arena)
{
    while (arena->chunk) {
        struct ArenaChunk *previous = arena->chunk->previous;
        free(arena->chunk);
        arena->chunk = previous;
    }
    arena->total = 0;
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = count < 2 ? 2 : 2 * count;
    void *larger = arena_allocate(arena, item_size * (size_t)*capacity);
    return count ? memcpy(larger, items, item_size * (size_t)count) : larger;
}
