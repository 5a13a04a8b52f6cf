/* blocks.c: the layouts in which each block of the source exists.
 *
 * Lowering records those that have variables. A block that is computed in place, as a mask is, exists in the layouts
 * of the ops that use it, and a backward walk finds those.
 */
#include <string.h>

#include "explain/findings.h"
#include "ir/carried.h"
#include "ir/view.h"
#include "layout/assign.h"

enum { MAX_TITLE_BYTES = 48, MAX_WANTED_LAYOUTS = 8 };

typedef struct Whereabouts {
    VECTOR(const HeldValue *) held;
    VECTOR(Layout) wanted; /* by the ops that use it */
    bool is_stored;
} Whereabouts;

typedef struct Finder {
    Findings *findings;
    const Layouts *layouts;
    Whereabouts *values; /* by id */
    Map blocks;          /* copies of one statement, as unrolling makes, are one finding */
} Finder;

static bool same_layout(const Layout *left, const Layout *right)
{
    return left->num_thread_bits == right->num_thread_bits && layout_same_threads(left, right);
}

static void want(const Finder *finder, const Value *value, const Layout *layout)
{
    if (!value || !is_block(value) || !layout)
        return;
    Whereabouts *known = &finder->values[value->id];
    for (int i = 0; i < known->wanted.count; i++)
        if (same_layout(&known->wanted.items[i], layout))
            return;
    if (known->wanted.count < MAX_WANTED_LAYOUTS)
        PUSH(finder->findings->arena, known->wanted, *layout);
}

static void want_operands(const Finder *finder, const Op *op, const Layout *layout)
{
    Layout before = *layout;
    if (op->kind == OP_VIEW) {
        int8_t map[MAX_INDEX_BITS];
        for (int bit = 0; bit < MAX_INDEX_BITS; bit++) {
            const uint32_t source = view_backward(op, 1U << bit);
            map[bit] = (int8_t)(source ? trailing_zeros(source) : COPIES);
        }
        before = layout_mapped(layout, map, 0);
    }
    /* A gather's source goes to shared memory from wherever it is. */
    for (int i = op->kind == OP_GATHER; i < op->operands.count; i++)
        want(finder, operand(op, i), &before);
}

static void pass_wants_back(const Finder *finder, const Op *op)
{
    const Layout *own = finder->layouts->of_ops[op->id];
    if (op->kind == OP_DOT) {
        want(finder, operand(op, op->operands.count - 1), own);
    } else if (op_has(op, ELEMENTWISE) || op->kind == OP_VIEW || op->kind == OP_GATHER) {
        const Layout *home = finder->layouts->homes[result(op)->id];
        const Whereabouts *known = &finder->values[result(op)->id];
        for (int i = 0; i < (home ? 1 : known->wanted.count); i++)
            want_operands(finder, op, home ? home : &known->wanted.items[i]);
    } else if (own && !op_has(op, READS_MEMORY | WRITES_MEMORY)) {
        want_operands(finder, op, own);
    }
    for (int index = 0; index < carried_count(op); index++) {
        const Carried carried = carried_at(op, index);
        for (int i = 0; i < carried.num_sources; i++)
            want(finder, *carried.sources[i], finder->layouts->homes[carried.targets[0]->id]);
    }
}

static void find_whereabouts(const Finder *finder)
{
    const ThreadKernel *code = finder->findings->code;
    for (int i = 0; i < code->held.count; i++) {
        const HeldValue *held = &code->held.items[i];
        /* Of a tile that TMA fetches, every thread computes the address of the corner alone. */
        const bool is_corner =
            code->maps.count && !held->layout.registers.count && !layout_thread_set(&held->layout, 0, MAX_THREAD_BITS);
        const Variable *variable = variable_now(held->variable);
        if (variable->name && !is_corner && !address_get(&finder->findings->off_path_variables, variable))
            PUSH(finder->findings->arena, finder->values[held->value->id].held, held);
    }
    for (int i = 0; i < code->accesses.count; i++) {
        const Access *access = &code->accesses.items[i];
        if (access->op)
            want_operands(finder, access->op, &access->layout);
        if (access->op && access->op->kind == OP_FETCH)
            want(finder, result(access->op), &access->layout);
        if (access->op && access->writes)
            finder->values[operand(access->op, ACCESS_VALUE)->id].is_stored = true;
    }
    const OpList *ops = &finder->layouts->survey->ops;
    for (int i = ops->count - 1; i >= 0; i--)
        pass_wants_back(finder, ops->items[i]);
}

static const char *block_name(const Finder *finder, const Value *value, const Op *op)
{
    Arena *arena = finder->findings->arena;
    const Whereabouts *known = &finder->values[value->id];
    const Span span = op->span;
    if (value->name)
        return value->name;

    const char *text = span.source && span.end - span.begin <= MAX_TITLE_BYTES ? span_text(arena, span) : "\n";
    if (!strpbrk(text, "\n`"))
        return text;
    return known->held.count ? variable_now(known->held.items[0]->variable)->name : "value";
}

static BlockFinding *block_of(Finder *finder, const Value *value)
{
    Arena *arena = finder->findings->arena;
    const Op *op = is_made_by(value, OP_FETCHED) ? value->op->as.fetch : value->op;
    const Span statement = op->statement;
    const char *name = block_name(finder, value, op);
    const char *key = string_format(arena, "%p %d %s %s", (const void *)statement.source, statement.begin, name,
                                    type_text(arena, value->type));
    BlockFinding *block = map_get(&finder->blocks, key);
    if (!block) {
        block = NEW(arena, BlockFinding);
        *block = (BlockFinding){name, value->name != NULL, value->type, statement, {0}};
        map_put(arena, &finder->blocks, key, block);
        PUSH(arena, finder->findings->blocks, block);
    }
    return block;
}

static void add_holding(Arena *arena, BlockFinding *block, Holding holding)
{
    for (int i = 0; i < block->holdings.count; i++)
        if (same_layout(&block->holdings.items[i].layout, &holding.layout))
            return;
    PUSH(arena, block->holdings, holding);
}

/* Index bits that the layout leaves out go to each thread. */
static Layout completed(Layout layout, const Value *value)
{
    const uint32_t missing =
        all_bits(value) & ~layout_thread_set(&layout, 0, MAX_THREAD_BITS) & ~list_set(&layout.registers);
    if (missing) {
        const uint32_t all = missing | list_set(&layout.registers);
        layout.registers.count = 0;
        list_add_set(&layout.registers, all);
    }
    return layout;
}

static const char *share_text(Arena *arena, const Layout *layout)
{
    return counted(arena, 1 << layout->registers.count, "element");
}

static const char *copies_text(Arena *arena, const Layout *layout)
{
    const int holders = 1 << count_ones(layout_copies(layout, ~0U));
    return holders > 1 ? string_format(arena, "; %d threads have a copy of each", holders) : "";
}

/* Whether every thread of `to` has its elements at hand in `from`, where only these index bits matter. */
static bool same_holders(const Layout *from, const Layout *to, uint32_t bits)
{
    for (int bit = 0; bit < from->num_thread_bits; bit++)
        if (from->thread[bit] != COPIES && has_bit(bits, from->thread[bit]) && from->thread[bit] != to->thread[bit])
            return false;
    return true;
}

static Holding kept_holding(const Finder *finder, const HeldValue *held)
{
    Arena *arena = finder->findings->arena;
    const Layout layout = completed(held->layout, held->value);
    const char *name = variable_now(held->variable)->name;
    const char *share = share_text(arena, &layout), *copies = copies_text(arena, &layout);
    const Layout *home = finder->layouts->homes[held->value->id];
    const uint32_t varying = surveyed(finder->layouts->survey, held->value)->varying;
    const bool has_moved = home && !same_holders(home, &held->layout, varying);
    if (layout.registers.count == held->layout.registers.count)
        return (Holding){layout, name,
                         string_format(arena, "%seach thread holds %s, in `%s`%s%s",
                                       has_moved ? "after a trip through shared memory, " : "", share, name,
                                       layout.is_from_dot ? ", laid out for a `tl.dot`" : "", copies)};
    const uint32_t left_out = list_set(&layout.registers) & ~list_set(&held->layout.registers);
    const bool steps = left_out & varying;
    return (Holding){layout, NULL,
                     string_format(arena, "each thread has %s but keeps only %d, in `%s`, since the others %s%s", share,
                                   1 << held->layout.registers.count, name, steps ? "differ by known steps" : "repeat",
                                   copies)};
}

static Holding passing_holding(const Finder *finder, const Value *value, const Layout *wanted)
{
    Arena *arena = finder->findings->arena;
    const Layout layout = completed(*wanted, value);
    const char *share = share_text(arena, &layout), *copies = copies_text(arena, &layout), *note = NULL;
    if (is_made_by(value, OP_FETCH))
        note = string_format(arena, "it goes straight to shared memory; %seach %sthread copies %s",
                             finder->findings->code->maps.count ? "where TMA cannot bring it, " : "",
                             finder->findings->code->barrier ? "producer " : "", share);
    else if (is_made_by(value, OP_DOT))
        note = string_format(arena, "each thread holds %s, which the multiply updates in place%s", share, copies);
    else if (is_made_by(value, OP_VIEW) && !is_block(operand(value->op, 0)))
        note = string_format(arena, "its elements are all equal; each thread has %s", share);
    else if (is_made_by(value, OP_VIEW))
        note = string_format(arena, "it only renumbers another block; each thread has %s%s", share, copies);
    else
        note = string_format(arena, "each thread computes %s where needed, and keeps none%s", share, copies);
    return (Holding){layout, NULL, note};
}

static void describe(Finder *finder, const Value *value)
{
    Arena *arena = finder->findings->arena;
    const Whereabouts *known = &finder->values[value->id];
    if (!is_block(value) || !(value->name || known->held.count || known->is_stored))
        return;
    BlockFinding *block = block_of(finder, value);
    const Layout *home = finder->layouts->homes[value->id];
    const bool is_resident = is_made_by(value, OP_FETCH) || is_made_by(without_views((Value *)value), OP_FETCHED);
    bool is_kept_at_home = false;
    for (int i = 0; i < known->held.count; i++)
        is_kept_at_home |= home && same_layout(home, &known->held.items[i]->layout);
    const bool is_formula = op_has(value->op, ELEMENTWISE) || is_made_by(value, OP_VIEW);
    if (home && !is_resident && !is_kept_at_home && (is_formula || !known->held.count))
        add_holding(arena, block, passing_holding(finder, value, home));
    for (int i = 0; i < known->held.count; i++)
        add_holding(arena, block, kept_holding(finder, known->held.items[i]));
    for (int i = 0; i < known->wanted.count && !known->held.count && (!home || is_resident); i++)
        add_holding(arena, block, passing_holding(finder, value, &known->wanted.items[i]));
}

void find_blocks(Findings *findings)
{
    const Layouts *layouts = findings->code->layouts;
    const Survey *survey = layouts->survey;
    Finder finder = {
        findings, layouts, NEW_ARRAY(findings->arena, Whereabouts, survey->kernel->num_values), {{0}, NULL, 0}};
    find_whereabouts(&finder);
    for (int i = 0; i < survey->ops.count; i++) {
        const Op *op = survey->ops.items[i];
        /* What a loop or a branch carries is described where it is assigned. */
        for (int j = 0; j < op->results.count && !carried_count(op); j++)
            describe(&finder, op->results.items[j]);
    }
}
