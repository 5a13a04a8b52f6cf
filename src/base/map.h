/* map.h: a table from strings to pointers that keeps insertion order, so that output is reproducible. */
#ifndef B2CU_BASE_MAP_H
#define B2CU_BASE_MAP_H

#include "base/arena.h"

typedef struct MapEntry {
    const char *key;
    void *value;
} MapEntry;

/* A zeroed Map is empty. Keys are not copied. To remove an entry, put NULL. */
typedef struct Map {
    VECTOR(MapEntry) entries;
    int *slots; /* 1 + an index into entries, or 0 */
    int num_slots;
} Map;

void *map_get(const Map *map, const char *key);
void map_put(Arena *arena, Map *map, const char *key, void *value);
Map map_copy(Arena *arena, const Map *map);

#endif
