#include "opt/trip_step.h"

#include "ir/view.h"

enum { MAX_VISITS = 64 };

typedef struct Stream {
    const Op *loop;
    int visits;
    bool failed;
} Stream;

static int64_t constant_step(Stream *stream, Value *step)
{
    int64_t number = 0;
    stream->failed |= !is_integer_constant(step, &number) || number < 0 || number > INT32_MAX;
    return stream->failed ? 0 : number;
}

static int64_t step_of(Stream *stream, Value *value)
{
    const Region *body = stream->loop->regions[0];
    value = without_views(value);
    const Op *op = value->op;
    if (!region_defines(body, value) || (op && op_is_leaf(op)) || (stream->failed |= ++stream->visits > MAX_VISITS))
        return 0;
    /* Narrow integers wrap soon. */
    stream->failed |= type_bytes(value->type) < 4 || type_is_float(value->type);
    if (!op && value->index == 0)
        return constant_step(stream, operand(stream->loop, LOOP_STEP));
    const Op *update = op ? NULL : operand(body->last, value->index - 1)->op;
    if (update && (update->kind == OP_ADD || update->kind == OP_ADD_POINTER) && operand(update, 0) == value)
        return constant_step(stream, operand(update, 1));
    if (op && op->kind == OP_CAST && !value->type.is_pointer && !operand(op, 0)->type.is_pointer)
        return step_of(stream, operand(op, 0));
    if (!op || (op->kind != OP_ADD && op->kind != OP_ADD_POINTER && op->kind != OP_MULTIPLY)) {
        stream->failed = true;
        return 0;
    }
    const int64_t left = step_of(stream, operand(op, 0)), right = step_of(stream, operand(op, 1));
    int64_t step = left + right;
    if (op->kind == OP_MULTIPLY && step)
        step *= constant_step(stream, operand(op, left != 0));
    stream->failed |= step > INT32_MAX;
    return stream->failed ? 0 : step;
}

int64_t trip_step(const Op *loop, Value *value)
{
    Stream stream = {.loop = loop};
    const int64_t step = loop && loop->kind == OP_FOR ? step_of(&stream, value) : 0;
    return stream.failed ? 0 : step;
}
