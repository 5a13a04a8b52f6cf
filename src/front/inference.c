/* inference.c: follows values back to the parameters that they come from. */
#include "front/inference.h"

#include <string.h>
#include <strings.h>

enum Use {
    USE_ANY = 1 << 0,
    USE_INTEGER = 1 << 1,
    USE_CONDITION = 1 << 2,
    USE_FLOAT = 1 << 3,
    USE_BASE = 1 << 4, /* of an address */
    USE_MASK = 1 << 5,
    IS_INDEX = 1 << 6,    /* this one runs forward */
    USE_CONTENT = 1 << 7, /* of a float, and of the pointer that it was loaded through */
};

/* Comparisons pass evidence from one parameter to the next; chains longer than this are not followed. */
enum { NUM_COMPARISON_ROUNDS = 3 };

typedef struct ParameterTrace {
    Arena *arena;
    const Kernel *kernel;
    uint8_t *marks;    /* by value id */
    ValueList reached; /* the parameters, from left to right */
} ParameterTrace;

static ParameterTrace new_trace(const Front *front)
{
    const Kernel *kernel = front->inference->kernel;
    return (ParameterTrace){front->arena, kernel, NEW_ARRAY(front->arena, uint8_t, kernel->num_values), {0}};
}

bool is_inferring(const Front *front)
{
    return front->inference && front->inference->is_active;
}

static void push_yielded(ParameterTrace *trace, const Region *region, int index, ValueList *pending)
{
    if (region && region->last && region->last->kind == OP_YIELD && operand(region->last, index))
        PUSH(trace->arena, *pending, operand(region->last, index));
}

/* Whether the use of an op's result says the same of this operand. */
static bool passes_use(const Op *op, int index, unsigned use)
{
    const Type type = operand(op, index)->type;
    if (use == USE_ANY)
        return true;
    if (use == USE_CONTENT && op->kind == OP_LOAD)
        return index == ACCESS_POINTER;
    if (use == USE_CONTENT) {
        const bool keeps_whole = op->kind != OP_DIVIDE && op->kind != OP_CALL && op->kind != OP_DOT;
        return type.is_pointer ? op->kind != OP_CAST : type_is_float(type) && keeps_whole;
    }
    if (use == USE_BASE)
        return op->kind == OP_ADD || op->kind == OP_VIEW || op->kind == OP_CAST ||
               (op->kind == OP_SUBTRACT && index == 0) || (op->kind == OP_SELECT && index > 0);
    if (!type_is_integer(type) || type.scalar == SCALAR_I1)
        return false;
    if (use == USE_MASK)
        return (op->kind >= OP_AND && op->kind <= OP_XOR) || op->kind == OP_VIEW;
    return (op->kind >= OP_ADD && op->kind <= OP_MAXIMUM) || op->kind == OP_SELECT || op->kind == OP_CAST ||
           op->kind == OP_VIEW || op->kind == OP_REDUCE || op->kind == OP_SCAN || op->kind == OP_LOAD;
}

/* Pushes in reverse, so that the leftmost comes off first. */
static void push_sources(ParameterTrace *trace, const Value *value, unsigned use, ValueList *pending)
{
    const Op *op = value->op ? value->op : value->region->parent;
    if (op && is_loop(op)) {
        const bool is_for = op->kind == OP_FOR;
        const int index = value->index - (is_for && !value->op);
        if (index < 0)
            return;
        push_yielded(trace, op->regions[!is_for], index, pending);
        PUSH(trace->arena, *pending, operand(op, index + (is_for ? LOOP_INITIAL : 0)));
    } else if (op && op->kind == OP_IF) {
        push_yielded(trace, op->regions[1], value->index, pending);
        push_yielded(trace, op->regions[0], value->index, pending);
    } else if (value->op) {
        for (int i = op->operands.count - 1; i >= 0; i--)
            if (operand(op, i) && passes_use(op, i, use))
                PUSH(trace->arena, *pending, operand(op, i));
    }
}

static void spread(ParameterTrace *trace, Value *start, unsigned use)
{
    if (!start || trace->marks[start->id] & use)
        return;
    ValueList pending = {0};
    PUSH(trace->arena, pending, start);
    while (pending.count) {
        Value *value = pending.items[--pending.count];
        if (trace->marks[value->id] & use)
            continue;
        trace->marks[value->id] |= use;
        if (value->region == trace->kernel->body)
            PUSH(trace->arena, trace->reached, value);
        push_sources(trace, value, use, &pending);
    }
}

static bool is_wide_integer(const Value *value)
{
    return value && type_is_integer(value->type) && value->type.scalar != SCALAR_I1;
}

static bool needs_integer(const Op *op, int index)
{
    return op->kind == OP_ADD_POINTER || op->kind == OP_DIVIDE || (op->kind >= OP_AND && op->kind <= OP_SHIFT_RIGHT) ||
           op->kind == OP_CALL || (op->kind == OP_FOR && index < LOOP_INITIAL) || (op->kind == OP_GATHER && index == 1);
}

static bool is_literal(Value *value)
{
    value = uniform_source(value);
    return value && is_made_by(value, OP_CONSTANT);
}

static void note_op(ParameterTrace *trace, const Op *op)
{
    const bool is_loop_test =
        op->kind == OP_YIELD && op->parent->parent->kind == OP_WHILE && op->parent == op->parent->parent->regions[0];
    for (int i = 0; i < op->operands.count; i++) {
        Value *value = operand(op, i);
        if (op_has_effect(op) || op->kind == OP_IF || is_loop_test || (op->kind == OP_FOR && i < LOOP_INITIAL))
            spread(trace, value, USE_ANY);
        if (is_wide_integer(value) && needs_integer(op, i))
            spread(trace, value, USE_INTEGER);
        if (value && is_made_by(value, OP_CAST) && type_is_float(value->type) &&
            is_wide_integer(operand(value->op, 0)) && !(op_has(op, COMPARISON) && is_literal(operand(op, !i))))
            spread(trace, operand(value->op, 0), USE_FLOAT);
    }
}

static bool is_index(const ParameterTrace *trace, const Value *value)
{
    return value && trace->marks[value->id] & (IS_INDEX | USE_INTEGER) && !is_literal((Value *)value);
}

static void note_comparison(ParameterTrace *trace, const Op *op)
{
    bool has_index =
        op->kind == OP_ARANGE || op->kind == OP_PROGRAM_ID || op->kind == OP_NUM_PROGRAMS || op_has(op, READS_MEMORY);
    for (int i = 0; i < op->operands.count; i++)
        has_index |= is_index(trace, operand(op, i));
    for (int i = 0; i < op->results.count; i++)
        if (has_index && is_wide_integer(op->results.items[i]))
            trace->marks[op->results.items[i]->id] |= IS_INDEX;
    if (op->kind == OP_FOR && op->regions[0])
        trace->marks[op->regions[0]->arguments.items[0]->id] |= IS_INDEX;
    for (int i = 0; op_has(op, COMPARISON) && i < 2; i++)
        if (is_wide_integer(operand(op, i)) && is_index(trace, operand(op, !i)))
            spread(trace, operand(op, i), USE_INTEGER);
}

void note_kernel_uses(Front *front)
{
    const Inference *inference = front->inference;
    ParameterTrace trace = new_trace(front);
    const ValueList parameters = trace.kernel->body->arguments;
    const OpList ops = region_ops(front->arena, trace.kernel->body);
    for (int i = 0; i < parameters.count; i++)
        if (is_wide_integer(parameters.items[i]) && (!inference->is_open[i] || inference->uses[i] & USE_INTEGER))
            trace.marks[parameters.items[i]->id] = IS_INDEX;
    for (int i = 0; i < ops.count; i++)
        note_op(&trace, ops.items[i]);
    for (int round = 0; round < NUM_COMPARISON_ROUNDS; round++)
        for (int i = 0; i < ops.count; i++)
            note_comparison(&trace, ops.items[i]);
    for (int i = 0; i < parameters.count; i++)
        inference->uses[i] |= trace.marks[parameters.items[i]->id];
}

void note_type_in_message(Front *front, Type type)
{
    if (front->inference)
        front->inference->described |= 1U << type.scalar;
}

void note_condition(Front *front, const Value *value)
{
    if (is_inferring(front) && value->region == front->inference->kernel->body)
        front->inference->uses[value->index] |= USE_CONDITION;
}

static void note_host(Inference *inference, const HostExpression *expression, unsigned use)
{
    if (expression->kind == HOST_ARGUMENT)
        inference->uses[expression->integer] |= use;
    for (int i = 0; i < COUNT_OF(expression->operands) && expression->operands[i]; i++)
        note_host(inference, expression->operands[i], use);
}

void note_host_integer(Front *front, const HostExpression *expression)
{
    note_host(front->inference, expression, USE_ANY | USE_INTEGER);
}

void note_host_use(Front *front, const HostExpression *expression)
{
    note_host(front->inference, expression, USE_ANY);
}

static void decide(Inference *inference, int index, Type type)
{
    inference->instance->parameters.items[index].type = type;
    inference->is_open[index] = false;
}

static _Noreturn void retry(Front *front)
{
    fail_as(front, FAILURE_RETRY, "a parameter's type has changed");
}

/* Of the parameters that are added up to an address, the base is the first that is no integer, or one that is named as
 * a pointer. */
static int choose_base(const Inference *inference, ValueList candidates)
{
    int base = -1;
    for (int i = 0; i < candidates.count; i++) {
        const int index = candidates.items[i]->index;
        const char *name = inference->instance->parameters.items[index].name;
        if (!inference->is_open[index] || inference->uses[index] & USE_INTEGER)
            continue;
        if (strlen(name) >= strlen("ptr") && strcasecmp(name + strlen(name) - strlen("ptr"), "ptr") == 0)
            return index;
        base = base < 0 ? index : base;
    }
    return base;
}

void reconsider(Front *front, Value *value, Type wanted)
{
    if (!is_inferring(front) || (type_is_integer(wanted) && wanted.scalar != SCALAR_I1))
        return;
    Inference *inference = front->inference;
    note_kernel_uses(front);
    ParameterTrace trace = new_trace(front);
    bool has_changed = false;
    if (wanted.is_pointer) {
        spread(&trace, value, USE_BASE);
        const int base = choose_base(inference, trace.reached);
        has_changed = base >= 0;
        if (has_changed)
            decide(inference, base, pointer_type(inference->dtype));
    } else if (type_is_integer(value->type)) {
        const bool is_mask = wanted.scalar == SCALAR_I1;
        spread(&trace, value, is_mask ? USE_MASK : USE_FLOAT);
        for (int i = 0; i < trace.reached.count; i++) {
            const int index = trace.reached.items[i]->index;
            if (inference->is_open[index] && (is_mask || !(inference->uses[index] & USE_INTEGER))) {
                decide(inference, index, scalar_type(is_mask ? SCALAR_I1 : SCALAR_FP32));
                has_changed = true;
            }
        }
    }
    if (has_changed)
        retry(front);
}

void reconsider_pair(Front *front, const Object *left, const Object *right)
{
    for (int side = 0; side < 2; side++) {
        const Object *one = side ? right : left, *other = side ? left : right;
        if (one->kind != OBJECT_TENSOR || !is_wide_integer(one->value))
            continue;
        if (other->kind == OBJECT_TENSOR)
            reconsider(front, one->value, other->value->type);
        else if (other->kind == OBJECT_REAL)
            reconsider(front, one->value, scalar_type(SCALAR_FP32));
    }
}

const char *float_array_advice(Front *front, const Object *object)
{
    if (object->kind != OBJECT_TENSOR || !type_is_float(object->value->type))
        return "";
    ParameterTrace trace = new_trace(front);
    spread(&trace, object->value, USE_CONTENT);
    Text advice = {.arena = front->arena};
    for (int i = 0; i < trace.reached.count; i++) {
        const Parameter *array = &front->inference->instance->parameters.items[trace.reached.items[i]->index];
        if (array->is_inferred && array->type.is_pointer)
            text_format(&advice,
                        "\n'%s' is taken as an array of %s; if it holds integers, give their type, as in -T '%s=*i64'",
                        array->name, scalar_info[array->type.scalar].name, array->name);
    }
    return text_string(&advice);
}

Type host_parameter_type(const Front *front, const Object *argument)
{
    return front->inference->instance->parameters.items[argument->host.expression->integer].type;
}

bool is_integer_parameter(const Front *front, int index)
{
    const Inference *inference = front->inference;
    if (inference->is_open[index])
        return inference->uses[index] & USE_INTEGER;
    return !type_is_float(inference->instance->parameters.items[index].type);
}

void reconsider_host_parameter(Front *front, const Object *argument)
{
    const int index = (int)argument->host.expression->integer;
    if (front->inference->is_open[index]) {
        decide(front->inference, index, pointer_type(front->inference->dtype));
        retry(front);
    }
}

bool assume_floats(Front *front)
{
    Inference *inference = front->inference;
    bool has_changed = false;
    if (!inference->is_active || !inference->kernel)
        return false;
    note_kernel_uses(front);
    for (int i = 0; i < inference->instance->parameters.count; i++) {
        if (inference->is_open[i] && (inference->uses[i] & (USE_INTEGER | USE_CONDITION | USE_FLOAT)) == USE_FLOAT) {
            decide(inference, i, scalar_type(SCALAR_FP32));
            has_changed = true;
        }
    }
    return has_changed;
}

bool settle_parameter(Front *front, int index)
{
    Inference *inference = front->inference;
    const unsigned uses = inference->uses[index];
    if (!inference->is_open[index])
        return true;
    if (uses & USE_INTEGER || !(uses & (USE_ANY | USE_CONDITION | USE_FLOAT)))
        decide(inference, index, scalar_type(SCALAR_I32));
    else if (uses & (USE_CONDITION | USE_FLOAT))
        decide(inference, index, scalar_type(uses & USE_CONDITION ? SCALAR_I1 : SCALAR_FP32));
    return uses & (USE_ANY | USE_INTEGER | USE_CONDITION | USE_FLOAT);
}
