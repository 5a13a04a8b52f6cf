/* arena.h: memory that lives as long as one translation, and vectors that grow in it. */
#ifndef B2CU_BASE_ARENA_H
#define B2CU_BASE_ARENA_H

#include <stddef.h>

/* A zeroed Arena is empty and ready. */
typedef struct Arena {
    struct ArenaChunk *chunk;
    size_t total;
} Arena;

/* Returns zeroed memory. Never returns NULL: when memory runs out the process ends with status 1. */
void *arena_allocate(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
void arena_release(Arena *arena);

/* Returns `items`, or a larger copy of it, with room for one more than `count`. */
void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size);

#define NEW(arena, T) ((T *)arena_allocate((arena), sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_allocate((arena), sizeof(T) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* A zeroed vector is empty. */
#define VECTOR(T)                                                                                                      \
    struct {                                                                                                           \
        T *items;                                                                                                      \
        int count, capacity;                                                                                           \
    }

/* `item` must not itself push onto `vector`. */
#define PUSH(arena, vector, item)                                                                                      \
    ((vector).items = arena_grow((arena), (vector).items, (vector).count, &(vector).capacity, sizeof *(vector).items), \
     (vector).items[(vector).count] = (item), (void)(vector).count++)

#endif
