/* widen.c: a branch on the program becomes masks: both arms run, and each access is made only for the programs that
 * took its arm and have not returned.
 */
#include "plan/widen.h"

#include "ir/builder.h"
#include "ir/view.h"
#include "opt/passes.h"
#include "plan/variance.h"

typedef struct Widener {
    Builder builder;
    ProgramVariance variance;
    Value **mapping; /* by the id of an old value */
    int bits;        /* of the new axis */
    Value *ids[3];
    Value *active; /* for each program, whether it comes to the op at hand; NULL if none does */
} Widener;

static Shape widened(const Widener *widener, Shape shape)
{
    Shape wide = {(uint8_t)(shape.rank + 1), {(uint8_t)widener->bits}};
    for (int axis = 0; axis < shape.rank; axis++)
        wide.bits[axis + 1] = shape.bits[axis];
    return wide;
}

/* A scalar of each program, repeated over that program's block of this shape. */
static Value *over_blocks(Widener *widener, Value *scalars, Shape shape)
{
    View view = {0};
    for (int bit = 0; bit < widener->bits; bit++)
        view.from[bit] = (int8_t)(shape_bits(shape) + bit);
    return shape.rank ? build_view(&widener->builder, scalars, widened(widener, shape), view) : scalars;
}

static Value *renewed(const Widener *widener, Value *old)
{
    return widener->mapping[old->id] ? widener->mapping[old->id] : old;
}

/* An old value, which is a scalar or has this shape, with all the elements of the widened shape. */
static Value *spread(Widener *widener, Value *old, Shape shape)
{
    Value *value = renewed(widener, old);
    if (!widener->variance.values[old->id])
        return build_broadcast(&widener->builder, value, widened(widener, shape));
    return is_block(old) ? value : over_blocks(widener, value, shape);
}

/* The same, where an op takes a scalar for a whole block. */
static Value *spread_operand(Widener *widener, Value *old, Shape shape)
{
    return is_block(old) || widener->variance.values[old->id] ? spread(widener, old, shape) : renewed(widener, old);
}

static Shape operand_shape(const Op *op, int index)
{
    if (op_has(op, ELEMENTWISE))
        return result(op)->type.shape;
    return operand(op, op_has(op, READS_MEMORY | WRITES_MEMORY) ? ACCESS_POINTER : index)->type.shape;
}

static void widen_op(Widener *widener, const Op *op)
{
    Builder *builder = &widener->builder;
    const bool is_access = op_has(op, READS_MEMORY | WRITES_MEMORY);
    Op *copy = op_clone(builder->kernel, op, widener->mapping);
    for (int i = 0; i < op->operands.count; i++) {
        const bool takes_scalar = op_has(op, ELEMENTWISE) || (is_access && i != ACCESS_POINTER);
        if (operand(op, i))
            copy->operands.items[i] =
                (takes_scalar ? spread_operand : spread)(widener, operand(op, i), operand_shape(op, i));
    }
    if (is_access) {
        Value **mask = &copy->operands.items[ACCESS_MASK];
        Value *active = over_blocks(widener, widener->active, operand_shape(op, ACCESS_POINTER));
        *mask = *mask ? build_binary(builder, OP_AND, active, *mask) : active;
    }
    for (int i = 0; i < op->results.count; i++)
        copy->results.items[i]->type.shape = widened(widener, op->results.items[i]->type.shape);
    for (int bit = 0; op->kind == OP_VIEW && bit < widener->bits; bit++)
        copy->as.view.from[value_bits(operand(op, 0)) + bit] = (int8_t)(value_bits(result(op)) + bit);
    if (op->kind == OP_REDUCE || op->kind == OP_SCAN)
        copy->as.fold.axis++;
    else if (op->kind == OP_GATHER)
        copy->as.axis++;
    region_insert(builder->region, NULL, copy);
}

static void widen_ops(Widener *widener, const Op *first);

static void mask_branch(Widener *widener, const Op *branch)
{
    Builder *builder = &widener->builder;
    Value *before = widener->active, *tested = spread(widener, operand(branch, 0), (Shape){0});
    Value *is_taken = op_add_result(builder->kernel, build_op(builder, OP_CONDITION, &tested, 1), tested->type);
    Value *tests[] = {is_taken, build_binary(builder, OP_XOR, is_taken, build_integer(builder, SCALAR_I1, true))};
    Value *after[2];
    bool do_all_go_on = true;
    for (int i = 0; i < 2; i++) {
        builder->statement = branch->statement;
        Value *entering = widener->active = build_binary(builder, OP_AND, before, tests[i]);
        widen_ops(widener, branch->regions[i]->first);
        after[i] = widener->active = branch->regions[i]->last->kind == OP_RETURN ? NULL : widener->active;
        do_all_go_on &= after[i] == entering;
    }
    builder->statement = branch->statement;
    widener->active = after[!after[0]];
    if (after[0] && after[1])
        widener->active = do_all_go_on ? before : build_binary(builder, OP_OR, after[0], after[1]);
    for (int i = 0; widener->active && i < branch->results.count; i++) {
        const Value *old = branch->results.items[i];
        Value *arms[2] = {0};
        for (int side = 0; side < 2; side++)
            arms[side] = after[side] ? spread(widener, operand(branch->regions[side]->last, i), old->type.shape) : NULL;
        Value *chosen = arms[!arms[0]];
        if (arms[0] && arms[1]) {
            chosen = build_select(builder, over_blocks(widener, is_taken, old->type.shape), arms[0], arms[1]);
            chosen->name = old->name;
        }
        widener->mapping[old->id] = chosen;
    }
}

static Type type_in_pack(const Widener *widener, const Value *old)
{
    return widener->variance.values[old->id] ? with_shape(old->type, widened(widener, old->type.shape)) : old->type;
}

/* An old value, as it flows into `target`. */
static Value *carried_to(Widener *widener, Value *old, const Value *target)
{
    return widener->variance.values[target->id] ? spread(widener, old, old->type.shape) : renewed(widener, old);
}

static void widen_region(Widener *widener, const Op *op, int index, Op *copy)
{
    Builder *builder = &widener->builder;
    const Region *region = op->regions[index];
    builder->region = region_create(builder->kernel, copy, index);
    for (int i = 0; i < region->arguments.count; i++) {
        const Value *old = region->arguments.items[i];
        widener->mapping[old->id] =
            region_add_argument(builder->kernel, builder->region, type_in_pack(widener, old), old->name);
    }
    widen_ops(widener, region->first);
    Op *end = op_clone(builder->kernel, region->last, widener->mapping);
    for (int i = 0; i < end->operands.count; i++)
        end->operands.items[i] = carried_to(widener, operand(region->last, i), op->results.items[i]);
    region_insert(builder->region, NULL, end);
    builder->region = copy->parent;
}

/* A loop or a branch in which all programs take one path. */
static void widen_control(Widener *widener, const Op *op)
{
    Builder *builder = &widener->builder;
    const int num_bounds = op->kind == OP_FOR ? LOOP_INITIAL : 1;
    Value **operands = NEW_ARRAY(builder->kernel->arena, Value *, op->operands.count);
    for (int i = 0; i < op->operands.count; i++)
        operands[i] = i < num_bounds ? renewed(widener, operand(op, i))
                                     : carried_to(widener, operand(op, i), op->results.items[i - num_bounds]);
    Op *copy = build_op(builder, op->kind, operands, op->operands.count);
    copy->as = op->as;
    for (int i = 0; i < 2 && op->regions[i]; i++)
        widen_region(widener, op, i, copy);
    for (int i = 0; i < op->results.count; i++) {
        const Value *old = op->results.items[i];
        widener->mapping[old->id] = op_add_result(builder->kernel, copy, type_in_pack(widener, old));
        widener->mapping[old->id]->name = old->name;
    }
}

/* Up to a region's terminator. */
static void widen_ops(Widener *widener, const Op *first)
{
    Builder *builder = &widener->builder;
    for (const Op *op = first; op && !op_has(op, TERMINATOR) && widener->active; op = op->next) {
        builder->span = op->span;
        builder->statement = op->statement;
        const bool varies = widener->variance.ops[op->id];
        if (op->kind == OP_PROGRAM_ID)
            widener->mapping[result(op)->id] = widener->ids[op->as.axis];
        else if (op->kind == OP_IF && varies)
            mask_branch(widener, op);
        else if (op->kind == OP_IF || op->kind == OP_FOR)
            widen_control(widener, op);
        else if (varies)
            widen_op(widener, op);
        else
            region_insert(builder->region, NULL, op_clone(builder->kernel, op, widener->mapping));
    }
}

static Value *named(Value *value, const char *name)
{
    value->name = name;
    return value;
}

/* The programs of this block along one axis, which take the new axis's bits from `first_bit` on. The last block starts
 * early rather than run past the grid, where the source's arithmetic might overflow. */
static Value *build_ids(Widener *widener, int axis, Value *extent, int first_bit, int bits)
{
    static const char *const FIRST_NAMES[] = {"first_program", "first_program_y", "first_program_z"};
    Builder *builder = &widener->builder;
    const Shape shape = widened(widener, (Shape){0});
    Value *block = build_grid_query(builder, OP_PROGRAM_ID, axis);
    if (!bits)
        return build_broadcast(builder, block, shape);
    Value *count = build_integer(builder, SCALAR_I32, 1 << bits);
    Value *own = build_binary(builder, OP_MULTIPLY, block, count);
    Value *latest = build_binary(builder, OP_MAXIMUM, build_binary(builder, OP_SUBTRACT, extent, count),
                                 build_integer(builder, SCALAR_I32, 0));
    Value *first = named(build_binary(builder, OP_MINIMUM, own, latest), FIRST_NAMES[axis]);
    Value *ids = build_binary(builder, OP_ADD, first, build_arange(builder, bits));
    Value *is_own = build_binary(builder, OP_GREATER_EQUAL, ids, own);
    View view = {0};
    for (int bit = 0; bit < bits; bit++)
        view.from[bit] = (int8_t)(first_bit + bit);
    if (bits < widener->bits) {
        ids = build_view(builder, ids, shape, view);
        is_own = build_view(builder, is_own, shape, view);
    }
    widener->active = widener->active ? build_binary(builder, OP_AND, widener->active, is_own) : is_own;
    return ids;
}

static void number_programs(Widener *widener, Packing packing)
{
    Builder *builder = &widener->builder;
    Value *extents[3];
    for (int axis = 0; axis < 3; axis++)
        extents[axis] = build_grid_query(builder, OP_NUM_PROGRAMS, axis);
    for (int axis = 0, bit = 0; packing.kind == PACK_ALONG_AXES && axis < 3; bit += packing.bits[axis++])
        widener->ids[axis] = build_ids(widener, axis, extents[axis], bit, packing.bits[axis]);
    if (packing.kind == PACK_ALONG_AXES)
        return;
    Value *count =
        build_binary(builder, OP_MULTIPLY, build_binary(builder, OP_MULTIPLY, extents[0], extents[1]), extents[2]);
    Value *rest = named(build_ids(widener, 0, count, 0, widener->bits), "program");
    for (int axis = 0; axis < 2; axis++) {
        widener->ids[axis] = build_binary(builder, OP_REMAINDER, rest, extents[axis]);
        rest = build_binary(builder, OP_DIVIDE, rest, extents[axis]);
    }
    widener->ids[2] = rest;
}

Kernel *widen_kernel(const Kernel *source, Packing packing)
{
    Kernel *kernel = kernel_clone(source);
    kernel->packing = packing;
    Widener widener = {{kernel, kernel->body, .span = kernel->span},
                       find_variance(kernel),
                       NEW_ARRAY(kernel->arena, Value *, kernel->num_values),
                       .bits = packed_bits(packing)};
    const OpList ops = region_ops(kernel->arena, kernel->body);
    const Op *first = kernel->body->first;
    kernel->body->first = kernel->body->last = NULL;
    number_programs(&widener, packing);
    for (int i = 0; i < ops.count; i++) {
        const Op *op = ops.items[i];
        if (op->kind == OP_PROGRAM_ID && result(op)->name)
            without_views(widener.ids[op->as.axis])->name = result(op)->name;
    }
    widen_ops(&widener, first);
    pass_simplify(kernel);
    pass_remove_dead(kernel);
    return kernel;
}
