/* advance.c: a loop that moves a block of pointers or indices by scalars carries one scalar instead.
 *
 * `ptrs += step` becomes `ptrs_advance += step`, and the block is `first_ptrs + ptrs_advance` wherever it is used.
 * It then needs no layout of its own, and its facts stay known.
 */
#include "ir/carried.h"
#include "opt/passes.h"

static bool is_scalar_move(const Op *op)
{
    const bool is_sum = op->kind == OP_ADD || op->kind == OP_ADD_POINTER;
    return (is_sum || op->kind == OP_SUBTRACT) &&
           (!is_block(operand(op, 1)) || (op->kind == OP_ADD && !is_block(operand(op, 0))));
}

static Value *moved_block(const Op *move)
{
    return operand(move, !is_block(operand(move, 0)));
}

static Value *build_move(Builder *builder, Value *block, Value *advance)
{
    return build_binary(builder, block->type.is_pointer ? OP_ADD_POINTER : OP_ADD, block, advance);
}

/* Turns `old`, an argument or a result, into the scalar, and gives its uses the moved block instead. */
static Value *split_target(Builder *builder, Value **place, Value *first, Type type, const char *name)
{
    Value *old = *place, *advance = arena_copy(builder->kernel->arena, old, sizeof *old);
    advance->id = builder->kernel->num_values++;
    advance->type = type;
    advance->name = name;
    *place = advance;
    Op *move = build_move(builder, first, advance)->op;
    move->results.items[0] = old;
    *old = (Value){.type = old->type, .id = old->id, .op = move};
    return advance;
}

static void split_carried(Kernel *kernel, Op *loop, int index)
{
    const Carried carried = carried_at(loop, index);
    Value *first = *carried.sources[0], *argument = carried.targets[0];
    if (!is_block(argument) || type_is_float(argument->type))
        return;
    OpList moves = {0};
    for (Value *value = *carried.sources[1]; value != argument; value = moved_block(value->op)) {
        if (!value->op || !is_scalar_move(value->op))
            return;
        PUSH(kernel->arena, moves, value->op);
    }

    const Type type = argument->type.is_pointer ? scalar_type(SCALAR_I64) : element_type(argument->type);
    const char *name = string_format(kernel->arena, "%s_advance", argument->name ? argument->name : "block");
    Builder builder = builder_before(kernel, loop);
    *carried.sources[0] = build_integer(&builder, type.scalar, 0);
    Value *advance = NULL;
    for (int i = carried.num_targets - 1; i >= 0; i--) {
        const Value *target = carried.targets[i];
        builder.region = target->op ? loop->parent : target->region;
        builder.before = target->op ? loop->next : target->region->first;
        builder.statement = (Span){0};
        ValueList *list = target->op ? &loop->results : &target->region->arguments;
        advance = split_target(&builder, &list->items[target->index], first, type, name);
    }
    for (int i = moves.count - 1; i >= 0; i--) {
        Op *move = moves.items[i];
        builder = builder_before(kernel, move);
        Value *step = build_cast(&builder, operand(move, is_block(operand(move, 0))), type);
        advance = build_binary(&builder, move->kind == OP_SUBTRACT ? OP_SUBTRACT : OP_ADD, advance, step);
        advance->name = name;
    }
    *carried.sources[1] = advance;
}

void pass_advance(Kernel *kernel)
{
    /* Inner loops go first, so that their results look like moves to the outer ones. */
    const OpList ops = region_ops(kernel->arena, kernel->body);
    for (int i = ops.count - 1; i >= 0; i--)
        if (is_loop(ops.items[i]))
            for (int index = 0; index < carried_count(ops.items[i]); index++)
                split_carried(kernel, ops.items[i], index);
}
