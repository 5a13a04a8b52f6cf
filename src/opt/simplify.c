/* simplify.c: fold constants, share equal ops, and drop branches and carried values that never vary.
 *
 * Out: an elementwise or memory op takes a scalar rather than a block filled with it, and at least one operand of an
 *      elementwise block is a block. No view is of another block view. Dead ops remain.
 */
#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "ir/carried.h"
#include "ir/view.h"
#include "opt/passes.h"

typedef struct Simplifier {
    Kernel *kernel;
    ValueList replacements; /* by value id */
    ValueList twins;        /* by value id: the named arange that an unnamed one equals */
    Map known;              /* from an op's key to the op */
    bool again;
} Simplifier;

/* A table by value id grows as it is written. */
static Value *recorded(const ValueList *table, const Value *value)
{
    return table->items && value->id < table->count ? table->items[value->id] : NULL;
}

static void record(Arena *arena, ValueList *table, const Value *value, Value *entry)
{
    while (!table->items || table->count <= value->id)
        PUSH(arena, *table, NULL);
    table->items[value->id] = entry;
}

static Value *resolve(const Simplifier *simplifier, Value *value)
{
    while (value && recorded(&simplifier->replacements, value))
        value = recorded(&simplifier->replacements, value);
    return value;
}

/* A name goes to what the same statement computed for it. */
static void lend_name(const Value *from, Value *to)
{
    if (!to->name && to->op && to->op->kind != OP_CONSTANT && from->op &&
        to->op->statement.begin == from->op->statement.begin)
        to->name = from->name;
}

static void replace(Simplifier *simplifier, const Value *value, Value *by)
{
    record(simplifier->kernel->arena, &simplifier->replacements, value, by);
    lend_name(value, by);
}

static int key_number(const Simplifier *simplifier, const Value *value)
{
    const Value *twin = recorded(&simplifier->twins, value);
    return (twin ? twin : value)->id;
}

static const char *op_key(const Simplifier *simplifier, const Op *op)
{
    Arena *arena = simplifier->kernel->arena;
    Text key = {.arena = arena};
    text_format(&key, "%d %s", op->kind, type_text(arena, result(op)->type));
    for (int i = 0; i < op->operands.count; i++)
        text_format(&key, " %d", key_number(simplifier, operand(op, i)));
    if (op->kind == OP_CONSTANT)
        text_format(&key, " %" PRIx64 " %s", op->as.integer, result(op)->name ? result(op)->name : "");
    else if (op->kind == OP_CALL)
        text_format(&key, " %s", op->as.function);
    else if (op->kind == OP_PROGRAM_ID || op->kind == OP_NUM_PROGRAMS)
        text_format(&key, " %d", op->as.axis);
    else if (op->kind == OP_SHARE)
        text_format(&key, " %d", op->as.is_end);
    else if (op->kind == OP_VIEW)
        for (int bit = 0; bit < value_bits(operand(op, 0)); bit++)
            text_append_char(&key, (char)('c' + op->as.view.from[bit]));
    return text_string(&key);
}

static Value *find_equal(Simplifier *simplifier, Op *op)
{
    if (!op_has(op, PURE) || (op->operands.count && !op_has(op, ELEMENTWISE) && op->kind != OP_VIEW))
        return NULL;
    const char *key = op_key(simplifier, op);
    const Op *earlier = map_get(&simplifier->known, key);
    /* The author's names are worth a repeated line, which nvcc shares anyway. */
    const char *name = result(op)->name;
    if (!earlier || earlier == op || !region_contains(earlier->parent, op) ||
        (name && !string_equal(name, result(earlier)->name))) {
        map_put(simplifier->kernel->arena, &simplifier->known, key, op);
        return NULL;
    }
    if (op->kind != OP_ARANGE || string_equal(name, result(earlier)->name))
        return result(earlier);
    /* An arange of the same length may count something else, so it takes no name; but equal uses are still shared. */
    record(simplifier->kernel->arena, &simplifier->twins, result(op), result(earlier));
    return NULL;
}

/* Returns the op's result computed as a scalar, if no block is left among its operands. */
static Value *prefer_scalars(Builder *builder, Op *op)
{
    const bool is_access = op_has(op, READS_MEMORY | WRITES_MEMORY);
    if (!is_access && !op_has(op, ELEMENTWISE))
        return NULL;
    bool has_block = is_access;
    for (int i = is_access; i < op->operands.count; i++) {
        Value *scalar = operand(op, i) ? uniform_source(operand(op, i)) : NULL;
        if (scalar)
            op->operands.items[i] = scalar;
        has_block |= !scalar;
    }
    int64_t mask = 0;
    if (is_access && operand(op, ACCESS_MASK) && is_integer_constant(operand(op, ACCESS_MASK), &mask) && mask)
        op->operands.items[ACCESS_MASK] = NULL;
    if (has_block || !is_block(result(op)))
        return NULL;
    Op *scalar = build_op(builder, op->kind, op->operands.items, op->operands.count);
    scalar->as = op->as;
    Value *value = op_add_result(builder->kernel, scalar, element_type(result(op)->type));
    value->name = result(op)->name;
    return build_broadcast(builder, value, result(op)->type.shape);
}

static void drop_unchanged_carried(Simplifier *simplifier, Op *op)
{
    for (int i = carried_count(op) - 1; i >= 0; i--) {
        const Carried carried = carried_at(op, i);
        if (carried.num_sources < 2)
            continue;
        Value *first = *carried.sources[0];
        const Value *second = *carried.sources[1];
        if (second != first && second != carried.targets[0])
            continue;
        for (int target = 0; target < carried.num_targets; target++)
            replace(simplifier, carried.targets[target], first);
        carried_remove(op, i);
        simplifier->again = true;
    }
}

/* Moves one of the op's regions in front of it. */
static bool inline_region(Simplifier *simplifier, Op *op, Region *region)
{
    if (region->last->kind != OP_YIELD)
        return false;
    for (int i = 0; i < region->arguments.count; i++)
        replace(simplifier, region->arguments.items[i], operand(op, i ? LOOP_INITIAL + i - 1 : LOOP_START));
    for (int i = 0; i < op->results.count; i++)
        replace(simplifier, op->results.items[i], operand(region->last, i));
    FOR_EACH_OP (inner, region)
        if (inner->kind != OP_YIELD)
            region_insert(op->parent, op, inner);
    return true;
}

/* A branch on a constant, or a loop of at most one trip. */
static bool inline_constant_control(Simplifier *simplifier, Op *op)
{
    int64_t number = 0;
    if (op->kind == OP_IF && is_integer_constant(operand(op, 0), &number))
        return inline_region(simplifier, op, op->regions[!number]);
    if (op->kind != OP_FOR || !has_constant_trips(op, &number) || number > 1)
        return false;
    for (int i = 0; number == 0 && i < op->results.count; i++)
        replace(simplifier, op->results.items[i], operand(op, LOOP_INITIAL + i));
    return number == 0 || inline_region(simplifier, op, op->regions[0]);
}

static bool is_view_of(const Op *view, const Op *op)
{
    return view && view->kind == OP_VIEW && operand(view, 0) == result(op);
}

/* Returns whether the op can go. New ops are before it. */
static bool simplify_op(Simplifier *simplifier, Op *op)
{
    for (int i = 0; i < op->operands.count; i++)
        op->operands.items[i] = resolve(simplifier, operand(op, i));
    if (op->kind == OP_VIEW)
        lend_name(result(op), operand(op, 0));
    /* `rows = tl.arange(0, N)[:, None]` must have its name before it can be taken for another arange. */
    for (const Op *last = op; op->kind == OP_ARANGE && is_view_of(last->next, last); last = last->next)
        lend_name(result(last->next), result(op));
    Builder builder = builder_before(simplifier->kernel, op);
    Value *simpler = prefer_scalars(&builder, op);
    if (!simpler)
        simpler = fold_op(&builder, op);
    if (!simpler)
        simpler = find_equal(simplifier, op);
    if (simpler)
        replace(simplifier, result(op), simpler);
    return simpler || inline_constant_control(simplifier, op);
}

static void simplify_region(Simplifier *simplifier, Region *region)
{
    for (Op *op = region->first; op;) {
        const Op *previous = op->previous;
        if (simplify_op(simplifier, op)) {
            op_remove(op);
            op = previous ? previous->next : region->first;
            continue;
        }
        for (int i = 0; i < 2 && op->regions[i]; i++)
            simplify_region(simplifier, op->regions[i]);
        drop_unchanged_carried(simplifier, op);
        op = op->next;
    }
}

void pass_simplify(Kernel *kernel)
{
    Simplifier simplifier = {.kernel = kernel};
    do {
        simplifier.again = false;
        simplifier.known = (Map){0};
        simplify_region(&simplifier, kernel->body);
    } while (simplifier.again);
}
