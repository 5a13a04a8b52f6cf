#include "run/access.h"

#include <assert.h>
#include <string.h>

static SeenAccess *open_access(Gatherer *gatherer, const B2cuSighting *sighting)
{
    SeenAccess *access = NULL;
    for (int i = 0; i < gatherer->open.count; i++) {
        SeenAccess *other = &gatherer->open.items[i];
        if (other->num_seen == other->count)
            access = other;
        else if (memcmp(other->program, sighting->program, sizeof other->program) == 0)
            return other;
    }
    if (!access) {
        PUSH(gatherer->arena, gatherer->open, (SeenAccess){0});
        access = &gatherer->open.items[gatherer->open.count - 1];
    }
    memcpy(access->program, sighting->program, sizeof access->program);
    memcpy(access->grid, sighting->grid, sizeof access->grid);
    access->op = gatherer->sites->items[sighting->site];
    access->count = 1 << shape_bits(access_type(access->op).shape);
    access->num_seen = 0;
    if (access->capacity < access->count) {
        access->elements = NEW_ARRAY(gatherer->arena, SeenElement, access->count);
        access->capacity = access->count;
    }
    return access;
}

const SeenAccess *gather_sighting(Gatherer *gatherer, const B2cuSighting *sighting)
{
    SeenAccess *access = open_access(gatherer, sighting);
    assert(access->op == gatherer->sites->items[sighting->site] && sighting->index < access->count);
    access->elements[sighting->index] = (SeenElement){sighting->address, sighting->is_active};
    return ++access->num_seen == access->count ? access : NULL;
}
