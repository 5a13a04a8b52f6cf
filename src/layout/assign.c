#include "layout/assign.h"

#include "ir/carried.h"
#include "ir/view.h"
#include "layout/coalescing.h"
#include "layout/dot_layout.h"

enum {
    MAX_FLOATING_LOAD_BITS = 12,
    MAX_FLOATING_DEPTH = 256, /* bounds the recursion that computes a floating value */
};

typedef struct Assigner {
    Layouts *layouts;
    LayoutOptions options;
    bool changed;
    int *depths; /* by value id: the longest chain of floating values that ends here */
} Assigner;

static const Layout *row_major_layout(const Layouts *layouts, const Value *value)
{
    BitList order = {0};
    list_add_set(&order, all_bits(value));
    return keep_layout(layouts, dealt_layout(layouts, &order, layouts->widths[order.count][0]));
}

const Layout *natural_layout(const Layouts *layouts, const Value *value)
{
    if (layouts->homes[value->id] || layouts->hints[value->id])
        return layouts->homes[value->id] ? layouts->homes[value->id] : layouts->hints[value->id];
    return row_major_layout(layouts, value);
}

int fastest_bit(const Layouts *layouts, const Value *value)
{
    const Layout *layout = natural_layout(layouts, value);
    if (!layout->registers.count)
        return layout->thread[0];
    const int8_t first = layout->registers.bits[0];
    const uint32_t below = axis_around(value->type.shape, first) & bit_range(0, first);
    /* The rows of a tile of packed numbers may be a single vector. */
    const bool has_short_rows = !layouts->homes[value->id] && !(below & layout_thread_set(layout, 0, LANE_BITS)) &&
                                layout->registers.count > 1 && layout->registers.bits[1] == first + 1 &&
                                layouts->hints[value->id];
    return layout->thread[0] == first + 1 || has_short_rows ? first : layout->thread[0];
}

static int merit(const Layout *layout)
{
    return layout ? 1 + count_ones(layout_thread_set(layout, 0, MAX_THREAD_BITS)) + 16 * layout->is_from_dot : 0;
}

static const Layout *best_of_operands(const Layout **table, const Op *op)
{
    const Layout *best = NULL;
    for (int i = 0; i < op->operands.count; i++)
        if (operand(op, i) && merit(table[operand(op, i)->id]) > merit(best))
            best = table[operand(op, i)->id];
    return best;
}

/* For an op whose block operands have one shape. */
static const Layout *operands_layout(const Layouts *layouts, const Op *op, const Value *model)
{
    const Layout *best = best_of_operands(layouts->homes, op);
    if (!best)
        best = best_of_operands(layouts->hints, op);
    return best ? best : natural_layout(layouts, model);
}

static const Layout *access_layout(const Assigner *assigner, const Op *op)
{
    Layouts *layouts = assigner->layouts;
    const Value *pointer = operand(op, ACCESS_POINTER);
    if (value_bits(pointer) <= layouts->num_thread_bits && op->kind != OP_FETCH)
        return operands_layout(layouts, op, pointer);
    if (assigner->options.is_row_major)
        return row_major_layout(layouts, pointer);
    const Layout *home = best_of_operands(layouts->homes, op);
    if (assigner->options.stores_sums_in_place && op->kind == OP_STORE && home && home->is_from_dot)
        return home;
    return layout_near(layouts, op, home);
}

static bool runs_down_columns(const Layouts *layouts, const Value *matrix)
{
    const int bit = fastest_bit(layouts, matrix);
    return bit != COPIES && has_bit(axis_bits(matrix->type.shape, matrix->type.shape.rank - 2), bit);
}

static const Layout *product_layout(const Assigner *assigner, const Op *dot)
{
    const Layouts *layouts = assigner->layouts;
    const LayoutOptions *options = &assigner->options;
    if (options->is_row_major)
        return row_major_layout(layouts, result(dot));
    if (options->uses_tensor_cores && dot_suits_tensor_cores(dot))
        return keep_layout(layouts, tensor_core_layout(dot, layouts->num_thread_bits, options->needs_whole_rows));
    const bool follows_tiles = options->is_tuned;
    return keep_layout(layouts, register_tile_layout(dot, layouts->num_thread_bits,
                                                     follows_tiles && runs_down_columns(layouts, operand(dot, 0)),
                                                     follows_tiles && runs_down_columns(layouts, operand(dot, 1))));
}

static bool load_floats(const Layouts *layouts, const Op *op)
{
    const ValueSurvey *known = surveyed(layouts->survey, result(op));
    /* Where several elements share an address, as with packed weights, coalescing has little to give. */
    const uint32_t varying = known->varying & ~constant_bits(&layouts->facts[operand(op, ACCESS_POINTER)->id]);
    const int bits = count_ones(varying);
    if (op_has_effect(op) || best_of_operands(layouts->homes, op))
        return false;
    return bits <= layouts->num_thread_bits ||
           (bits <= MAX_FLOATING_LOAD_BITS && (known->is_spread || varying != all_bits(result(op))));
}

/* Any layout can read the source's tile, so a small result is gathered in the one that its user wants. */
static bool gather_floats(const Assigner *assigner, const Op *op)
{
    const Layouts *layouts = assigner->layouts;
    const int most =
        surveyed(layouts->survey, result(op))->is_spread ? MAX_FLOATING_LOAD_BITS : layouts->num_thread_bits;
    return assigner->options.is_tuned && !layouts->homes[operand(op, 1)->id] && value_bits(result(op)) <= most;
}

static void set_homes(const Layouts *layouts, const Op *op, const Layout *layout)
{
    for (int i = 0; i < op->results.count; i++)
        layouts->homes[op->results.items[i]->id] = is_block(op->results.items[i]) ? layout : NULL;
}

static void assign_view(const Layouts *layouts, const Op *op)
{
    const Value *source = operand(op, 0);
    const Layout *home = layouts->homes[source->id], *layout = home ? home : layouts->hints[source->id];
    const Layout *mapped =
        layout ? keep_layout(layouts, layout_mapped(layout, op->as.view.from, all_bits(result(op)))) : NULL;
    set_homes(layouts, op, home && !view_broadcasts(op) ? mapped : NULL);
    layouts->hints[result(op)->id] = is_block(result(op)) ? mapped : NULL;
}

static void assign_follower(Assigner *assigner, const Op *op)
{
    const Layouts *layouts = assigner->layouts;
    const Value *value = result(op);
    const Layout *home = op_has(op, ELEMENTWISE) ? best_of_operands(layouts->homes, op) : NULL;
    layouts->hints[value->id] = op->kind == OP_GATHER ? NULL : best_of_operands(layouts->hints, op);
    int depth = 0;
    for (int i = 0; i < op->operands.count; i++)
        if (operand(op, i))
            depth = maximum(depth, 1 + assigner->depths[without_views(operand(op, i))->id]);
    set_homes(layouts, op, NULL);
    set_homes(layouts, op, !home && depth > MAX_FLOATING_DEPTH ? natural_layout(layouts, value) : home);
    assigner->depths[value->id] = layouts->homes[value->id] || !is_block(value) ? 0 : depth;
}

static const Layout *own_layout(const Assigner *assigner, const Op *op)
{
    const Layouts *layouts = assigner->layouts;
    switch (op->kind) {
    case OP_LOAD:
    case OP_STORE:
    case OP_ATOMIC:
    case OP_FETCH:
        return access_layout(assigner, op);
    case OP_FETCHED:
        return layouts->of_ops[op->as.fetch->id];
    case OP_DOT:
        return product_layout(assigner, op);
    case OP_GATHER:
        return natural_layout(layouts, operand(op, 1));
    case OP_ASSEMBLY:
        return operands_layout(layouts, op, result(op));
    case OP_REDUCE:
    case OP_SCAN:
    case OP_HISTOGRAM:
    case OP_ASSERT:
    case OP_WATCH:
        return operands_layout(layouts, op, operand(op, 0));
    default:
        return NULL;
    }
}

static void assign_op(Assigner *assigner, const Op *op)
{
    const Layouts *layouts = assigner->layouts;
    if (op->kind == OP_VIEW) {
        assign_view(layouts, op);
    } else if (op_has(op, ELEMENTWISE) || (op->kind == OP_LOAD && load_floats(layouts, op)) ||
               (op->kind == OP_GATHER && gather_floats(assigner, op))) {
        assign_follower(assigner, op);
    } else if (op->kind == OP_FETCHED && has_op(layouts->survey, OP_DOT)) {
        /* Any layout can read it from its stage, so it floats to the one that its user wants. */
        const Layout *fetched = layouts->of_ops[op->id] = layouts->of_ops[op->as.fetch->id];
        layouts->hints[result(op)->id] = is_small_operand(layouts->survey, result(op)) ? NULL : fetched;
    } else {
        const Layout *layout = layouts->of_ops[op->id] = own_layout(assigner, op);
        if (op->kind == OP_REDUCE)
            layout = keep_layout(layouts, layout_without_axis(layout, operand(op, 0)->type.shape, op->as.fold.axis));
        if (layout)
            set_homes(layouts, op, op->kind == OP_HISTOGRAM ? natural_layout(layouts, result(op)) : layout);
    }
}

/* The layout in which some access wants these indices, if there is one within `budget` steps. */
static const Layout *wanted_layout(const Layouts *layouts, const Value *value, int *budget)
{
    const OpList *users = &surveyed(layouts->survey, value)->users;
    for (int i = 0; i < users->count && --*budget > 0; i++) {
        const Op *user = users->items[i];
        if (op_has(user, READS_MEMORY | WRITES_MEMORY) && operand(user, ACCESS_POINTER) == value)
            return coalesced_layout(layouts, user);
        const bool passes_on = (op_has(user, ELEMENTWISE) || user->kind == OP_VIEW) && is_block(result(user));
        const Layout *layout = passes_on ? wanted_layout(layouts, result(user), budget) : NULL;
        if (!layout)
            continue;
        return user->kind == OP_VIEW ? keep_layout(layouts, layout_before_view(user, layout)) : layout;
    }
    return NULL;
}

/* The bits of an axis along which something computed from the value is reduced in its own region; else none. */
static uint32_t reduced_bits(const Layouts *layouts, const Value *value, const Region *region, int *budget)
{
    const OpList *users = &surveyed(layouts->survey, value)->users;
    uint32_t bits = 0;
    for (int i = 0; i < users->count && !bits && --*budget > 0; i++) {
        const Op *user = users->items[i];
        if (user->parent == region && user->kind == OP_REDUCE)
            bits = axis_bits(value->type.shape, user->as.fold.axis);
        else if (user->parent == region && op_has(user, ELEMENTWISE))
            bits = reduced_bits(layouts, result(user), region, budget);
    }
    return bits;
}

/* Blocks of one shape that are carried together are most likely used together. */
static const Layout *sibling_layout(const Layouts *layouts, const Op *op, const Value *value)
{
    for (int index = 0; index < carried_count(op); index++) {
        const Value *sibling = carried_at(op, index).targets[0];
        if (layouts->homes[sibling->id] && shape_equal(sibling->type.shape, value->type.shape))
            return layouts->homes[sibling->id];
    }
    return NULL;
}

static const Layout *settled_layout(const Layouts *layouts, const Op *op, const Carried *carried, const Value *last)
{
    int budget = 64;
    for (int i = 0; i < carried->num_targets && !type_is_float(last->type); i++) {
        const Layout *wanted = wanted_layout(layouts, carried->targets[i], &budget);
        if (wanted)
            return wanted;
    }
    /* A recurrence's state is free to lie so that each trip's reduction stays within threads. */
    const Value *state = carried->targets[0];
    const uint32_t reduced = state->region ? reduced_bits(layouts, state, state->region, &budget) : 0;
    if (!reduced || reduced == all_bits(state)) {
        const Layout *sibling = layouts->hints[last->id] ? NULL : sibling_layout(layouts, op, last);
        return sibling ? sibling : natural_layout(layouts, last);
    }
    BitList order = {0};
    list_add_set(&order, all_bits(state) & ~reduced);
    list_add_set(&order, reduced);
    return keep_layout(layouts, layout_blocked(&order, 0, layouts->num_thread_bits));
}

static void move_carried(Assigner *assigner, const Carried *carried, const Layout *layout)
{
    for (int i = 0; i < carried->num_targets; i++)
        assigner->layouts->homes[carried->targets[i]->id] = layout;
    assigner->changed = true;
}

/* A variable takes the layout in which it is assigned. It moves again only to a dot's, so this comes to rest. */
static void follow_sources(Assigner *assigner, const Op *op, bool must_settle)
{
    const Layouts *layouts = assigner->layouts;
    for (int index = 0; index < carried_count(op); index++) {
        const Carried carried = carried_at(op, index);
        if (!is_block(carried.targets[0]))
            continue;
        const Layout *now = layouts->homes[carried.targets[0]->id];
        const Value *last = carried.num_sources ? *carried.sources[carried.num_sources - 1] : carried.targets[0];
        const Layout *offered = layouts->homes[last->id];
        const Layout *first = carried.num_sources ? layouts->homes[(*carried.sources[0])->id] : NULL;
        if ((op->kind == OP_IF || (must_settle && !now)) && merit(first) > merit(offered))
            offered = first;
        if (!offered && !now && must_settle)
            offered = assigner->options.is_row_major ? natural_layout(layouts, last)
                                                     : settled_layout(layouts, op, &carried, last);
        if (offered && (!now || (offered->is_from_dot && !now->is_from_dot)))
            move_carried(assigner, &carried, offered);
    }
}

static void assign_region(Assigner *assigner, const Region *region, bool must_settle)
{
    FOR_EACH_OP (op, region) {
        /* A pipeline's tiles are fetched before they are used. */
        for (int i = 1; i >= 0; i--)
            if (op->regions[i])
                assign_region(assigner, op->regions[i], must_settle);
        assign_op(assigner, op);
        follow_sources(assigner, op, must_settle);
    }
}

/* Whether some dot's result is reduced or multiplied again. */
static bool needs_whole_rows(const Survey *survey)
{
    bool *is_product = NEW_ARRAY(survey->kernel->arena, bool, survey->kernel->num_values);
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        const bool takes_product = operand(op, 0) && is_product[operand(op, 0)->id];
        if (takes_product && (op->kind == OP_DOT || op->kind == OP_REDUCE))
            return true;
        for (int j = 0; op_has(op, ELEMENTWISE) && j < op->operands.count; j++)
            is_product[result(op)->id] |= is_product[operand(op, j)->id];
        if (op->kind == OP_DOT)
            is_product[result(op)->id] = true;
    }
    return false;
}

Layouts *assign_layouts(const Survey *survey, const Facts *facts, LayoutOptions options)
{
    const Kernel *kernel = survey->kernel;
    Arena *arena = kernel->arena;
    Layouts *layouts = NEW(arena, Layouts);
    *layouts = (Layouts){.survey = survey, .facts = facts, .uses_vectors = options.uses_vectors};
    layouts->num_thread_bits = LANE_BITS + trailing_zeros((uint64_t)options.num_warps);
    find_widths(layouts);
    if (options.is_tuned)
        find_reduced_rows(layouts);
    layouts->homes = NEW_ARRAY(arena, const Layout *, kernel->num_values);
    layouts->hints = NEW_ARRAY(arena, const Layout *, kernel->num_values);
    layouts->of_ops = NEW_ARRAY(arena, const Layout *, kernel->num_ops);
    options.needs_whole_rows |= needs_whole_rows(survey);
    Assigner assigner = {layouts, options, false, NEW_ARRAY(arena, int, kernel->num_values)};
    for (int must_settle = 0; must_settle < 2; must_settle++) {
        do {
            assigner.changed = false;
            assign_region(&assigner, kernel->body, must_settle);
        } while (assigner.changed);
    }
    return layouts;
}
