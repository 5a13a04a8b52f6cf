#include "plan/box_store.h"

#include "ir/view.h"
#include "plan/boxes.h"

/* TMA's writes are in no order with the threads' own accesses. So it must be the only write, and the last access. */
static const Op *find_last_store(const Survey *survey)
{
    const Op *store = NULL;
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        if (store ? op_has(op, READS_MEMORY) || op_has_effect(op) : op->kind == OP_ATOMIC || op->kind == OP_ASSEMBLY)
            return NULL;
        store = op->kind == OP_STORE ? op : store;
    }
    return store && !store->parent->parent && store->as.cache == CACHE_DEFAULT ? store : NULL;
}

Refusal plan_box_store(const Form *form)
{
    const Survey *survey = form->survey;
    const Op *store = find_last_store(survey);
    const Refusal refusal = {survey->kernel->span, "its result is not one box, of which each warp holds whole rows"};
    if (!store || !access_form(form, store)->is_in_parts || !form->roles->is_persistent)
        return refusal;
    const Value *value = operand(store, ACCESS_VALUE);
    const Layout *home = form->layouts->homes[value->id], *layout = form->layouts->of_ops[store->id];
    const BitList order = memory_order(form->layouts, operand(store, ACCESS_POINTER));
    const uint32_t major = axis_around(value->type.shape, order.bits[0]);
    const BitList along = list_filter(&order, major), across = list_filter(&order, ~major);
    const BitList columns =
        list_slice(&along, 0, trailing_zeros((uint64_t)(MAX_SWIZZLED_ROW_BYTES / type_bytes(value->type))));
    const BitList rows = list_slice(&across, 0, STORED_ROW_BITS), swizzled = list_slice(&rows, 0, MIN_BOX_ROW_BITS);
    const uint32_t warps = layout_thread_set(home, LANE_BITS, MAX_THREAD_BITS),
                   box = list_set(&columns) | list_set(&rows);
    const uint32_t outside = all_bits(value) & ~box & ~warps;
    if (type_bytes(value->type) << columns.count < MAX_SWIZZLED_ROW_BYTES || rows.count < STORED_ROW_BITS ||
        (box & warps) || !outside || (outside & ~(list_set(&home->registers) & list_set(&layout->registers))))
        return refusal;

    /* A warp has room for two boxes. It fills one while TMA reads the other. */
    const BitList parts = list_filter(&order, outside);
    BitList places = list_with_prefix(&rows, &columns);
    list_add(&places, parts.bits[0]);
    list_add_set(&places, warps);
    Arrangement tile = arrange_tile(value, &places);
    swizzle_tile(&tile, &swizzled);
    tile.row_bytes = MAX_SWIZZLED_ROW_BYTES;

    AccessForm *access = form->accesses[store->id];
    access->box = find_box(form, store, &tile);
    access->box_tile = tile;
    access->box_parts = parts;
    return access->box ? (Refusal){0} : refusal;
}
