#include "plan/prefetch.h"

#include <stdlib.h>
#include <string.h>

#include "ir/view.h"
#include "plan/warps.h"

enum { SMALL_TRIPS_AHEAD = 4, MAX_MASK_DEPTH = 4 };

bool find_trip_step(const Form *form, const Op *loop, const Value *value, int64_t *step)
{
    return affine_trip_step(form->addresses, affine_of(form->addresses, value), loop, step);
}

/* Whether the mask of a later trip can be told from this trip's values. */
static bool is_foreseeable(const Form *form, const Op *loop, Value *mask, int depth)
{
    mask = without_views(mask);
    if (form->layouts->homes[mask->id] || depth > MAX_MASK_DEPTH)
        return false;
    if (!region_defines(loop->regions[0], mask))
        return true;
    if (is_made_by(mask, OP_AND))
        return is_foreseeable(form, loop, operand(mask->op, 0), depth + 1) &&
               is_foreseeable(form, loop, operand(mask->op, 1), depth + 1);
    Value *low = NULL, *high = NULL;
    int64_t step = 0;
    return is_integer_ordering(mask, &low, &high) && find_trip_step(form, loop, low, &step) &&
           find_trip_step(form, loop, high, &step);
}

/* A row that the threads take in order, with a line for each thread or fewer, and the next row right behind it. */
static bool streams_through_row(const Form *form, const Op *load, int64_t step)
{
    const Value *pointer = operand(load, ACCESS_POINTER);
    const Layout *layout = form->layouts->homes[result(load)->id];
    const int bits = value_bits(pointer);
    const int line_bits = LINE_BYTE_BITS - trailing_zeros((uint64_t)scalar_info[pointer->type.scalar].bytes);
    int8_t run[MAX_INDEX_BITS];
    if (!layout || contiguous_bits(&form->facts[pointer->id], pointer, run) != bits || step != 1 << bits)
        return false;
    for (int bit = 0; bit < bits; bit++)
        if (run[bit] != bit)
            return false;
    const bool has_lines = bits > line_bits && bits - line_bits <= layout->num_thread_bits;
    return has_lines && !surveyed(form->survey, pointer)->varies_with_data &&
           memcmp(run, layout->thread, (size_t)layout->num_thread_bits) == 0;
}

/* nvcc overlaps the loads of several trips by itself, but moves none past a store. */
static bool is_recurrence(const Op *loop)
{
    FOR_EACH_OP (op, loop->regions[0])
        if (op->kind == OP_STORE)
            return true;
    return false;
}

void plan_prefetch(const Form *form, const Op *load, AccessForm *access)
{
    const Op *loop = load->parent->parent;
    Value *pointer = operand(load, ACCESS_POINTER), *mask = operand(load, ACCESS_MASK);
    if (!form->techniques.is_tuned || load->as.cache != CACHE_DEFAULT || !loop || loop->kind != OP_FOR ||
        form->layouts->homes[pointer->id])
        return;
    int64_t step = 0;
    if (!find_trip_step(form, loop, pointer, &step) || !step || (mask && !is_foreseeable(form, loop, mask, 0)))
        return;
    access->trip_step = step;
    access->walks_short_rows =
        only_gathers(loop) && step > 0 && step < (1 << LINE_BYTE_BITS) / scalar_info[pointer->type.scalar].bytes;
    if (value_bits(pointer) > form->layouts->num_thread_bits + 1) {
        access->prefetch_trips = 1;
        if (form->kind == VARIANT_NARROW && streams_through_row(form, load, step))
            access->prefetch = PREFETCH_LINES;
        return;
    }
    /* A trip of a recurrence is much shorter than the wait for memory, so it asks several trips ahead. */
    const int64_t ahead = llabs(step) * SMALL_TRIPS_AHEAD;
    access->prefetch_trips = SMALL_TRIPS_AHEAD;
    if (is_recurrence(loop) && ahead <= INT32_MAX &&
        ahead * scalar_info[pointer->type.scalar].bytes >= 1 << LINE_BYTE_BITS)
        access->prefetch = PREFETCH_ELEMENTS;
}
