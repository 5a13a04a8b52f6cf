/* prefetch.c: asks the L2 cache for what a load will read some trips later. */
#include "lower/prefetch.h"

#include "lower/arithmetic.h"
#include "lower/control.h"
#include "lower/element.h"
#include "lower/point.h"
#include "lower/write.h"
#include "plan/prefetch.h"

/* In 64 bits, since the loop may end before the source gets that far. */
static Expression *later_value(Lowering *lowering, const Op *load, Value *value, const Point *point)
{
    int64_t step = 0;
    find_trip_step(lowering->form, load->parent->parent, value, &step);
    Expression *now = element(lowering, value, point);
    if (!step)
        return bare(now);
    Expression *wide = type_bytes(value->type) < 8 ? make_cast(lowering->arena, C_INT64, now) : now;
    return make_sum(lowering->arena, wide, number(lowering, step * access_form(lowering->form, load)->prefetch_trips));
}

static Expression *later_mask(Lowering *lowering, const Op *load, Value *mask, Point point)
{
    Arena *arena = lowering->arena;
    mask = look_through_views(mask, &point);
    Value *low = NULL, *high = NULL;
    if (!region_defines(load->parent, mask))
        return element(lowering, mask, &point);
    if (!is_integer_ordering(mask, &low, &high)) {
        Expression *left = later_mask(lowering, load, operand(mask->op, 0), point);
        return make_and(arena, left, later_mask(lowering, load, operand(mask->op, 1), point));
    }
    const bool is_strict = is_made_by(mask, OP_LESS) || is_made_by(mask, OP_GREATER);
    Expression *left = later_value(lowering, load, low, &point);
    return make_binary(arena, left, is_strict ? "<" : "<=", later_value(lowering, load, high, &point));
}

static Expression *is_later_trip_made(Lowering *lowering, const Op *load)
{
    Arena *arena = lowering->arena;
    const Op *loop = load->parent->parent;
    Expression *counter = make_cast(arena, C_INT64, scalar_value(lowering, loop->regions[0]->arguments.items[0]));
    Expression *step = bare(scalar_value(lowering, operand(loop, LOOP_STEP)));
    const int trips = access_form(lowering->form, load)->prefetch_trips;
    return in_range(lowering, loop, make_sum(arena, counter, make_scaled(arena, step, trips)));
}

void prefetch_next_block(Lowering *lowering, const Op *load)
{
    const AccessForm *access = access_form(lowering->form, load);
    if (access->prefetch == PREFETCH_NONE)
        return;
    Arena *arena = lowering->arena;
    Value *pointer = operand(load, ACCESS_POINTER), *mask = operand(load, ACCESS_MASK);
    Point point = thread_point(lowering, natural_layout(lowering->layouts, pointer));
    Expression *test = NULL;
    if (access->prefetch == PREFETCH_LINES) {
        /* Thread t asks for line t. */
        const int line_bits = LINE_BYTE_BITS - trailing_zeros((uint64_t)scalar_info[pointer->type.scalar].bytes);
        const int lines = value_bits(pointer) - line_bits;
        point = (Point){.is_lone = true};
        for (int bit = 0; bit < lines; bit++)
            point.bits[line_bits + bit] = (Bit){lowering->out->thread, (int8_t)bit, 0};
        test = first_thread_test(lowering, bit_range(lines, lowering->layouts->num_thread_bits - lines));
    }
    test = make_and(arena, test, is_later_trip_made(lowering, load));
    test = make_and(arena, test, mask ? later_mask(lowering, load, mask, point) : NULL);
    Expression *ahead = number(lowering, access->trip_step * access->prefetch_trips);
    Expression *address = make_sum(arena, element(lowering, pointer, &point), ahead);
    Body *outer = lowering->body;
    open_if(lowering, test);
    write_call(lowering, CALL_HELPER(arena, HELPER_PREFETCH_LINE, NULL, address));
    annotate(lowering->body->last, "of a later trip's block");
    lowering->body = outer;
}
