#include "plan/narrow.h"

#include "ir/view.h"
#include "plan/accesses.h"
#include "plan/boxes.h"

enum { MIN_BATCH_BITS = 3, MAX_BATCH_BITS = 5, REGISTERS_FOR_FAST_BATCHES = 96 };

/* Such a producer would spill the pointers of its rows: nvcc keeps the steps between a batch's addresses from trip to
 * trip, and stmatrix and a second way to load a batch need registers too. */
static bool has_few_registers(const Form *form)
{
    const int registers = form->roles ? form->roles->producer_registers[false] : 0;
    return registers && registers < REGISTERS_FOR_FAST_BATCHES;
}

/* Of those bits: as many as make a batch, which are neighbours on one axis. */
static BitList longest_run(const Value *pointer, uint32_t bits)
{
    BitList longest = {0};
    for (int first = 0; first < value_bits(pointer); first++) {
        const uint32_t along = bits & axis_around(pointer->type.shape, first);
        BitList run = {0};
        while (has_bit(along, first + run.count) && run.count < MAX_BATCH_BITS)
            list_add(&run, first + run.count);
        longest = run.count > longest.count ? run : longest;
    }
    return longest;
}

/* Fewer instructions for each element: for its address, for its mask and for its way into the tile. */
static void speed_up_batch(const Form *form, const Op *op, NarrowFetch *narrow)
{
    narrow->has_steps = true;
    const Value *mask = operand(op, ACCESS_MASK);
    if (mask && surveyed(form->survey, mask)->varying & list_set(&narrow->batch))
        narrow->whole_tests = find_mask_tests(form, op);
    const Arrangement *tile = form->tiles[result(op)->id];
    const Layout turned = lanes_for_transposing(tile, *narrow->layout);
    if (stores_matrices(form))
        narrow->matrices = find_matrix_store(tile, &turned, &narrow->batch);
    if (narrow->matrices.elements.count)
        narrow->layout = keep_layout(fetching_layouts(form), turned);
}

/* Single elements are coalesced only if neighbouring lanes take neighbouring ones. A thread then has more rows, so this
 * is for rows that are evenly spaced. */
static void add_narrow_fetch(const Form *form, const Op *op, AccessForm *access, const BitList *order,
                             NarrowFetch narrow)
{
    const Layouts *layouts = fetching_layouts(form);
    const uint32_t affine = surveyed(form->survey, operand(op, ACCESS_POINTER))->affine;
    Layout layout = layout_blocked(order, 0, layouts->num_thread_bits);
    const BitList even = list_filter(&layout.registers, affine);
    const bool has_rows = find_row_stride(form, op) != NULL;
    /* With a long batch in each row, a thread can afford to work out where that starts. */
    narrow.is_unwrapped = even.count < minimum(layout.registers.count, MIN_BATCH_BITS);
    narrow.batch =
        longest_run(operand(op, ACCESS_POINTER), narrow.is_unwrapped ? list_set(&layout.registers) : list_set(&even));
    layout.registers = list_with_prefix(&layout.registers, &narrow.batch);
    narrow.layout = keep_layout(layouts, layout);
    if (!access->copies_elements && !has_few_registers(form))
        speed_up_batch(form, op, &narrow);
    if (!narrow.is_unwrapped || (has_rows && find_unwrapping_tests(form, op, &narrow.tests)))
        PUSH(form->survey->kernel->arena, access->narrow, narrow);
}

/* The parameter that the access's check hopes is 1, though the launcher has not seen to that; or -1. */
static int guessed_stride(const Form *form, const AccessForm *access)
{
    for (int i = 0; i < form->survey->kernel->body->arguments.count; i++)
        if (access->check->assumptions[i].is_one && !form->required[i].is_one)
            return i;
    return -1;
}

static void plan_ways(const Form *form, const Op *op, AccessForm *access)
{
    const Value *pointer = operand(op, ACCESS_POINTER);
    if (!access->check || !access->vector.count ||
        layout_copies(fetching_layouts(form)->of_ops[op->id], all_bits(pointer)) ||
        !needs_no_array(form, op, op->operands.count, all_bits(pointer)))
        return;
    access->copies_elements = type_bytes(result(op)->type) >= MIN_ASYNC_BYTES && fills_with_zero(op);
    const BitList by_address = memory_order(fetching_layouts(form), pointer), *order = &by_address;
    const int guessed = guessed_stride(form, access);
    if (guessed >= 0) {
        const HostExpression *rows = find_row_stride(form, op);
        const int other = rows && rows->kind == HOST_ARGUMENT ? (int)rows->integer : -1;
        BitList across = list_filter(order, ~axis_around(pointer->type.shape, order->bits[0]));
        /* The bits of a batch come last, so that a thread has whole vectors of the tile. */
        const BitList later = list_filter(order, ~bit_range(order->bits[0], MAX_BATCH_BITS));
        across = list_with_prefix(&later, &across);
        across = list_with_prefix(order, &across);
        add_narrow_fetch(form, op, access, &across, (NarrowFetch){.stride = guessed, .other_stride = other});
    }
    add_narrow_fetch(form, op, access, order, (NarrowFetch){.stride = -1});
}

void plan_narrow_fetches(const Form *form)
{
    for (int i = 0; form->target->generation && i < form->survey->ops.count; i++) {
        const Op *op = form->survey->ops.items[i];
        if (op->kind == OP_FETCH)
            plan_ways(form, op, form->accesses[op->id]);
    }
}
