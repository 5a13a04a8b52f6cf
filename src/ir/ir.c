#include "ir/ir.h"

const OpInfo op_info[NUM_OP_KINDS] = {
#define OP(name, spelling, flags) {spelling, flags},
#include "ir/ops.def"
#undef OP
};

Kernel *kernel_create(Arena *arena, Span span)
{
    Kernel *kernel = NEW(arena, Kernel);
    *kernel = (Kernel){.arena = arena, .body = NEW(arena, Region), .num_warps = 4, .num_stages = 3, .span = span};
    return kernel;
}

static Value *value_create(Kernel *kernel, Type type, int index)
{
    Value *value = NEW(kernel->arena, Value);
    *value = (Value){.type = type, .id = kernel->num_values++, .index = index};
    return value;
}

Region *region_create(Kernel *kernel, Op *parent, int index)
{
    Region *region = NEW(kernel->arena, Region);
    region->parent = parent;
    parent->regions[index] = region;
    return region;
}

Value *region_add_argument(Kernel *kernel, Region *region, Type type, const char *name)
{
    Value *argument = value_create(kernel, type, region->arguments.count);
    argument->region = region;
    argument->name = name;
    PUSH(kernel->arena, region->arguments, argument);
    return argument;
}

void region_insert(Region *region, Op *before, Op *op)
{
    op->parent = region;
    op->next = before;
    op->previous = before ? before->previous : region->last;
    *(op->previous ? &op->previous->next : &region->first) = op;
    *(before ? &before->previous : &region->last) = op;
}

bool region_contains(const Region *region, const Op *op)
{
    for (; op; op = op->parent->parent)
        if (op->parent == region)
            return true;
    return false;
}

bool region_defines(const Region *region, const Value *value)
{
    return value->region == region || region_contains(region, value->op ? value->op : value->region->parent);
}

static void collect_ops(Arena *arena, const Region *region, OpList *ops)
{
    FOR_EACH_OP (op, region) {
        PUSH(arena, *ops, op);
        for (int i = 0; i < 2 && op->regions[i]; i++)
            collect_ops(arena, op->regions[i], ops);
    }
}

OpList region_ops(Arena *arena, const Region *region)
{
    OpList ops = {0};
    collect_ops(arena, region, &ops);
    return ops;
}

Op *op_create(Kernel *kernel, OpKind kind)
{
    Op *op = NEW(kernel->arena, Op);
    op->kind = kind;
    op->id = kernel->num_ops++;
    return op;
}

void op_add_operand(Kernel *kernel, Op *op, Value *operand)
{
    PUSH(kernel->arena, op->operands, operand);
}

Value *op_add_result(Kernel *kernel, Op *op, Type type)
{
    Value *value = value_create(kernel, type, op->results.count);
    value->op = op;
    PUSH(kernel->arena, op->results, value);
    return value;
}

void op_remove(Op *op)
{
    *(op->previous ? &op->previous->next : &op->parent->first) = op->next;
    *(op->next ? &op->next->previous : &op->parent->last) = op->previous;
}

static void clone_region(Kernel *kernel, const Region *region, Region *copy, Value **mapping)
{
    for (int i = 0; i < region->arguments.count; i++) {
        const Value *argument = region->arguments.items[i];
        mapping[argument->id] = region_add_argument(kernel, copy, argument->type, argument->name);
    }
    FOR_EACH_OP (op, region)
        region_insert(copy, NULL, op_clone(kernel, op, mapping));
}

Op *op_clone(Kernel *kernel, const Op *op, Value **mapping)
{
    Op *copy = op_create(kernel, op->kind);
    copy->as = op->as;
    copy->span = op->span;
    copy->statement = op->statement;
    for (int i = 0; i < op->operands.count; i++) {
        Value *value = operand(op, i);
        op_add_operand(kernel, copy, value && mapping[value->id] ? mapping[value->id] : value);
    }
    for (int i = 0; i < 2 && op->regions[i]; i++)
        clone_region(kernel, op->regions[i], region_create(kernel, copy, i), mapping);
    for (int i = 0; i < op->results.count; i++) {
        const Value *value = op->results.items[i];
        mapping[value->id] = op_add_result(kernel, copy, value->type);
        mapping[value->id]->name = value->name;
        mapping[value->id]->run_bits = value->run_bits;
    }
    return copy;
}

Kernel *kernel_clone(const Kernel *kernel)
{
    Kernel *copy = kernel_create(kernel->arena, kernel->span);
    copy->num_warps = kernel->num_warps;
    copy->num_stages = kernel->num_stages;
    copy->options = kernel->options;
    copy->packing = kernel->packing;
    clone_region(copy, kernel->body, copy->body, NEW_ARRAY(kernel->arena, Value *, kernel->num_values));
    return copy;
}

bool is_integer_ordering(const Value *value, Value **low, Value **high)
{
    const bool is_less = is_made_by(value, OP_LESS) || is_made_by(value, OP_LESS_EQUAL);
    if (!is_less && !is_made_by(value, OP_GREATER) && !is_made_by(value, OP_GREATER_EQUAL))
        return false;
    *low = operand(value->op, !is_less);
    *high = operand(value->op, is_less);
    return type_is_integer((*low)->type);
}

bool is_widening(const Op *op)
{
    return op->kind == OP_CAST && type_is(operand(op, 0)->type, SCALAR_I32) && type_is(result(op)->type, SCALAR_I64);
}

bool op_has_effect(const Op *op)
{
    if (op->kind == OP_ASSEMBLY)
        return !op->as.assembly.is_pure;
    if (op->kind == OP_LOAD)
        return op->as.cache == CACHE_VOLATILE;
    return op_has(op, WRITES_MEMORY | HAS_EFFECT);
}

Value *uniform_source(Value *value)
{
    while (is_block(value) && is_made_by(value, OP_VIEW))
        value = operand(value->op, 0);
    return is_block(value) ? NULL : value;
}

bool is_integer_constant(Value *value, int64_t *number)
{
    value = uniform_source(value);
    if (!value || !is_made_by(value, OP_CONSTANT) || !type_is_integer(value->type))
        return false;
    *number = value->op->as.integer;
    return true;
}

bool is_real_constant(Value *value, double *number)
{
    value = uniform_source(value);
    if (!value || !is_made_by(value, OP_CONSTANT) || !type_is_float(value->type))
        return false;
    *number = value->op->as.real;
    return true;
}

bool has_constant_trips(const Op *loop, int64_t *trips)
{
    int64_t numbers[LOOP_INITIAL] = {0};
    for (int i = 0; i < LOOP_INITIAL; i++)
        if (!is_integer_constant(operand(loop, i), &numbers[i]) || numbers[i] != (int32_t)numbers[i])
            return false;
    const int64_t sign = numbers[LOOP_STEP] < 0 ? -1 : 1;
    const int64_t length = sign * (numbers[LOOP_STOP] - numbers[LOOP_START]), step = sign * numbers[LOOP_STEP];
    if (step <= 0)
        return false;
    *trips = length > 0 ? (length + step - 1) / step : 0;
    return true;
}

bool is_zero_constant(Value *value)
{
    const Value *source = uniform_source(value);
    return source && is_made_by(source, OP_CONSTANT) && source->op->as.integer == 0;
}

const Op *simple_combiner(const Op *fold)
{
    const Region *region = fold->regions[0];
    const Op *op = region->first;
    const bool commutes = op->kind == OP_ADD || op->kind == OP_MULTIPLY || op->kind == OP_MINIMUM ||
                          op->kind == OP_MAXIMUM || op->kind == OP_AND || op->kind == OP_OR || op->kind == OP_XOR;
    if (fold->operands.count != 1 || !commutes || op->next != region->last || operand(region->last, 0) != result(op))
        return NULL;
    return operand(op, 0)->region == region && operand(op, 1)->region == region && operand(op, 0) != operand(op, 1)
               ? op
               : NULL;
}
