/* prefetch.c: a loop that streams through a row asks the L2 cache for the next trip's block.
 *
 * Single elements keep too few bytes in flight to fill the memory bus. Vectors keep enough, and gain nothing.
 */

#include <string.h>

#include "lower/lowering.h"
#include "opt/trip_step.h"

static bool is_dealt_in_order(const Lowering *lowering, const Value *pointer, const Layout *layout)
{
    int8_t run[MAX_INDEX_BITS];
    const int count = contiguous_bits(&lowering->facts[pointer->id], pointer, run);
    return count == value_bits(pointer) && count > layout->num_thread_bits && !lowering->layouts->homes[pointer->id] &&
           memcmp(run, layout->thread, (size_t)layout->num_thread_bits) == 0;
}

void prefetch_next_block(Lowering *lowering, const Op *load)
{
    Arena *arena = lowering->arena;
    Value *pointer = operand(load, ACCESS_POINTER);
    const int bits = value_bits(pointer);
    const int line_bits = LINE_BYTE_BITS - trailing_zeros((uint64_t)scalar_info[pointer->type.scalar].bytes);
    const Layout *layout = lowering->layouts->homes[result(load)->id];
    const Op *loop = load->parent->parent;
    if (!lowering->plan->is_narrow || load->as.cache != CACHE_DEFAULT || !layout || bits <= line_bits ||
        bits - line_bits > layout->num_thread_bits || !is_dealt_in_order(lowering, pointer, layout) ||
        trip_step(loop, pointer) != 1 << bits)
        return;

    /* Thread t's first element is the block's element t, and it asks for line t. */
    const Point point = thread_point(lowering, layout);
    Expression *thread = use(lowering, lowering->out->thread);
    Expression *block = make_binary(arena, element(lowering, pointer, &point), "-", thread);
    Expression *line = make_binary(arena, make_binary(arena, block, "+", number(lowering, 1 << bits)), "+",
                                   make_scaled(arena, thread, 1 << line_bits));
    Expression *counter = scalar_value(lowering, loop->regions[0]->arguments.items[0]);
    Expression *next = make_binary(arena, counter, "+", bare(scalar_value(lowering, operand(loop, LOOP_STEP))));
    Expression *goes_on = make_binary(arena, next, loop->as.loop.counts_down ? ">" : "<",
                                      bare(scalar_value(lowering, operand(loop, LOOP_STOP))));
    Expression *has_line =
        first_thread_test(lowering, bit_range(0, layout->num_thread_bits) & ~bit_range(0, bits - line_bits));
    Body *outer = lowering->body;
    open_if(lowering, make_and(arena, has_line, goes_on));
    write_statement(lowering, (Statement){.kind = STATEMENT_EVALUATE,
                                          .value = MAKE_CALL(arena, "prefetch_line", line),
                                          .comment = "of the next trip's block"});
    lowering->body = outer;
}
