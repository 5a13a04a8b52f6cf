/* npy.c: any bytes give an array or a problem, and an array survives being written and read again. */
#include "run/npy.h"

#include <string.h>

#include "target.h"

static NpyResult read_text(Arena *arena, Text text)
{
    return npy_read(arena, (const unsigned char *)text.data, text.length);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena = {0};
    const NpyResult first = npy_read(&arena, data, size);
    if (!first.problem) {
        const Text written = npy_write(&arena, &first.array);
        const NpyResult second = read_text(&arena, written);
        REQUIRE(!second.problem);
        const Text rewritten = npy_write(&arena, &second.array);
        REQUIRE(rewritten.length == written.length && memcmp(rewritten.data, written.data, written.length) == 0);
    }
    arena_release(&arena);
    return 0;
}
