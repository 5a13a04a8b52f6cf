#define _GNU_SOURCE /* for MAP_ANONYMOUS */
#include "run/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { SMALL_GAP_BYTES = 1 << 20 };

/* No 32-bit offset reaches across a full gap. Where address space is rationed, the kernel's stacks need it more. */
static size_t full_gap_bytes(void)
{
    struct rlimit limit;
    const bool is_rationed =
        SIZE_MAX <= UINT32_MAX || getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
    return is_rationed ? SMALL_GAP_BYTES : (size_t)(UINT64_C(8) << 32);
}

static unsigned char *reserve(const PlacedArray *placed)
{
    void *region = mmap(NULL, placed->image_bytes + 2 * placed->gap_bytes, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return region == MAP_FAILED ? NULL : (unsigned char *)region + placed->gap_bytes;
}

/* Each pair of bytes makes a NaN of the float types. Arrays differ in it, since a kernel that overruns one array often
 * copies that margin into another's. */
static unsigned char poison_at(const PlacedArray *placed, size_t at)
{
    return (unsigned char)(at % 2 ? 0xff : 0xfe - placed->number % 0x3e);
}

/* Skips the elements. */
static size_t next_in_margins(const PlacedArray *placed, size_t at)
{
    return at + 1 == MARGIN_BYTES ? MARGIN_BYTES + array_bytes(placed->array) : at + 1;
}

bool place_array(PlacedArray *placed, bool needs_gap)
{
    const size_t bytes = array_bytes(placed->array);
    placed->image_bytes = (bytes + MARGIN_BYTES - 1) / MARGIN_BYTES * MARGIN_BYTES + 2 * (size_t)MARGIN_BYTES;
    placed->gap_bytes = needs_gap ? full_gap_bytes() : 0;
    placed->image = reserve(placed);
    if (!placed->image && needs_gap) {
        placed->gap_bytes = SMALL_GAP_BYTES;
        placed->image = reserve(placed);
    }
    if (!placed->image || mprotect(placed->image, placed->image_bytes, PROT_READ | PROT_WRITE) != 0)
        return false;
    for (size_t at = 0; at < placed->image_bytes; at = next_in_margins(placed, at))
        placed->image[at] = poison_at(placed, at);
    memcpy(placed->image + MARGIN_BYTES, placed->array->data, bytes);
    placed->device_image = placed->image;
    return true;
}

bool are_margins_intact(const PlacedArray *placed)
{
    for (size_t at = 0; at < placed->image_bytes; at = next_in_margins(placed, at))
        if (placed->image[at] != poison_at(placed, at))
            return false;
    return true;
}

int locate_address(const PlacedArrayList *arrays, uintptr_t address)
{
    for (int i = 0; i < arrays->count; i++) {
        const PlacedArray *placed = &arrays->items[i];
        if (address - ((uintptr_t)placed->image - placed->gap_bytes) < placed->image_bytes + 2 * placed->gap_bytes)
            return i;
    }
    return -1;
}

int64_t byte_offset(const PlacedArray *placed, uintptr_t address)
{
    return (intptr_t)(address - ((uintptr_t)placed->image + MARGIN_BYTES));
}

int64_t element_offset(const PlacedArray *placed, uintptr_t address)
{
    const int64_t bytes = byte_offset(placed, address), size = scalar_info[placed->array->scalar].bytes;
    return bytes / size - (bytes % size < 0);
}
