/* shared.c: give each buffer its bytes. Buffers whose live ranges do not meet may share them. */
#include "base/bits.h"
#include "thread/memory.h"

/* Sharing costs a barrier, so small buffers keep their bytes to the end, until together they fill PRIVATE_BYTES. */
enum { SMALL_BYTES = 512, PRIVATE_BYTES = 2048 };

/* The loops around a statement, innermost first. */
typedef struct LoopNest {
    const Statement *loop;
    const struct LoopNest *outer;
} LoopNest;

static void find_live_ranges(const Body *body, const LoopNest *nest)
{
    FOR_EACH_STATEMENT (statement, body) {
        const LoopNest inner = {statement, nest};
        find_live_ranges(&statement->body, statement->kind == STATEMENT_LOOP ? &inner : nest);
        find_live_ranges(&statement->otherwise, nest);
        Buffer *buffer = statement->kind == STATEMENT_EFFECT ? statement->effect->buffer : NULL;
        if (!buffer)
            continue;
        if (!buffer->first)
            buffer->first = statement->position;
        buffer->last = maximum(buffer->last, statement->position);
        for (const LoopNest *around = nest; around && around->loop->position > buffer->first; around = around->outer)
            buffer->last = maximum(buffer->last, last_position(around->loop));
    }
}

static int lowest_free_offset(const ThreadKernel *kernel, int index)
{
    const Buffer *buffer = kernel->buffers.items[index];
    const int alignment = buffer->alignment;
    int offset = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (int i = 0; i < index; i++) {
            const Buffer *other = kernel->buffers.items[i];
            const int begin = (int)other->offset->integer, end = begin + other->bytes;
            const bool is_in_reach = buffer->is_elastic || begin < offset + buffer->bytes;
            if (other->first <= buffer->last && buffer->first <= other->last && is_in_reach && offset < end) {
                offset = (end + alignment - 1) / alignment * alignment;
                moved = true;
            }
        }
    }
    return offset;
}

/* The largest go first, which packs well. An elastic ring lies above all that it meets, so that it can shrink. */
static bool goes_first(const Buffer *buffer, const Buffer *other)
{
    return buffer->is_elastic != other->is_elastic ? other->is_elastic : buffer->bytes > other->bytes;
}

static bool fit_apart(const ThreadKernel *kernel)
{
    int bytes = 0;
    for (int i = 0; i < kernel->buffers.count && bytes <= DEFAULT_SHARED_BYTES; i++)
        bytes += maximum(kernel->buffers.items[i]->bytes, kernel->buffers.items[i]->alignment);
    return bytes <= DEFAULT_SHARED_BYTES;
}

void place_shared_memory(ThreadKernel *kernel, bool may_declare)
{
    kernel->declares_tiles = may_declare && fit_apart(kernel);
    const int end = number_statements(&kernel->body, 1);
    find_live_ranges(&kernel->body, NULL);
    Buffer **buffers = kernel->buffers.items;
    int private_bytes = 0;
    for (int i = 0; i < kernel->buffers.count; i++) {
        Buffer *buffer = buffers[i];
        buffer->is_declared = kernel->declares_tiles;
        if (buffer->is_declared || (buffer->bytes <= SMALL_BYTES && private_bytes < PRIVATE_BYTES)) {
            private_bytes += maximum(buffer->bytes, buffer->alignment);
            buffer->last = end;
        }

        int at = i;
        for (; at > 0 && goes_first(buffer, buffers[at - 1]); at--)
            buffers[at] = buffers[at - 1];
        buffers[at] = buffer;
    }
    for (int i = 0; i < kernel->buffers.count; i++) {
        const Buffer *buffer = buffers[i];
        const int offset = lowest_free_offset(kernel, i);
        buffer->offset->integer = offset;
        kernel->shared_bytes = maximum(kernel->shared_bytes, offset + buffer->bytes);
        kernel->least_shared_bytes =
            maximum(kernel->least_shared_bytes, offset + (buffer->is_elastic ? buffer->least_bytes : buffer->bytes));
    }
}
