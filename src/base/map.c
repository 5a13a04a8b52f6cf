#include "base/map.h"

#include <stdint.h>
#include <string.h>

static int *find_slot(const Map *map, const char *key)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (const char *at = key; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 16777619U;
    for (;; hash++) {
        int *slot = &map->slots[hash & (uint32_t)(map->num_slots - 1)];
        if (!*slot || strcmp(map->entries.items[*slot - 1].key, key) == 0)
            return slot;
    }
}

void *map_get(const Map *map, const char *key)
{
    const int slot = map->num_slots ? *find_slot(map, key) : 0;
    return slot ? map->entries.items[slot - 1].value : NULL;
}

void map_put(Arena *arena, Map *map, const char *key, void *value)
{
    if (2 * map->entries.count >= map->num_slots) {
        map->num_slots = map->num_slots ? 2 * map->num_slots : 8;
        map->slots = NEW_ARRAY(arena, int, map->num_slots);
        for (int i = 0; i < map->entries.count; i++)
            *find_slot(map, map->entries.items[i].key) = i + 1;
    }
    int *slot = find_slot(map, key);
    if (!*slot) {
        PUSH(arena, map->entries, ((MapEntry){key, NULL}));
        *slot = map->entries.count;
    }
    map->entries.items[*slot - 1].value = value;
}

Map map_copy(Arena *arena, const Map *map)
{
    Map copy = *map;
    copy.entries.items = arena_copy(arena, map->entries.items, sizeof(MapEntry) * (size_t)map->entries.count);
    copy.entries.capacity = map->entries.count;
    copy.slots = arena_copy(arena, map->slots, sizeof(int) * (size_t)map->num_slots);
    return copy;
}
