/* hoist.c: starts slow ops together, so that their waits overlap.
 *
 * ptxas does this within a basic block, but a masked load has branches, a reduction has a barrier, and wgmma keeps its
 * order. A batch is a run of independent ops of one kind. Each moves, with what it depends on, above the first op that
 * waits for the batch. Nothing crosses an effect, a loop or a branch.
 */
#include "plan/hoist.h"

#include "ir/view.h"

/* Whatever is started early holds registers. */
enum { MAX_BYTES_OF_THREAD = 256, MAX_REDUCTIONS = 4, MAX_DOTS = 2, MAX_MOVED = 64 };

typedef struct Hoister {
    Kernel *kernel;
    OpKind kind;
    int batch, load;
    Op *first_waiter;
    int *waits_for; /* by value id: the batch that it depends on */
    int *is_late;   /* by op id: the batch after whose first waiter it stands */
} Hoister;

static bool is_in_loop(const Op *op)
{
    return op->parent->parent && op->parent->parent->kind == OP_FOR;
}

/* The share of a batch that the op takes, out of MAX_BYTES_OF_THREAD; 0 if it is not one to start early. */
static int share_of(const Hoister *hoister, const Op *op)
{
    if (op->kind != hoister->kind)
        return 0;
    if (op->kind == OP_DOT)
        return MAX_BYTES_OF_THREAD / MAX_DOTS;
    if (op->kind == OP_REDUCE)
        return is_block(result(op)) ? 0 : MAX_BYTES_OF_THREAD / MAX_REDUCTIONS;
    const int elements = (1 << value_bits(result(op))) / (32 * hoister->kernel->num_warps);
    const int bytes = elements > 1 && operand(op, ACCESS_MASK) ? elements * type_bytes(result(op)->type) : 0;
    return is_in_loop(op) ? bytes * 3 / 4 : bytes;
}

static bool can_cross(const Hoister *hoister, const Op *op)
{
    if (op_has_effect(op) || (op->regions[0] && !op_has(op, PURE)))
        return false;
    /* Outside loops, other programs hide the wait, and more of them fit with fewer registers. */
    const bool is_barrier = op->kind == OP_DOT || (op->regions[0] && !is_in_loop(op));
    return hoister->kind != OP_LOAD || !is_barrier;
}

static bool waits(const Hoister *hoister, const Op *op)
{
    for (int i = 0; i < op->operands.count; i++)
        if (operand(op, i) && hoister->waits_for[operand(op, i)->id] == hoister->batch)
            return true;
    return false;
}

static bool is_late(const Hoister *hoister, const Value *value)
{
    return value && value->op && hoister->is_late[value->op->id] == hoister->batch;
}

static bool can_move(const Hoister *hoister, const Op *op, int *visits)
{
    /* A combiner may share a constant with the code around it. */
    for (const Op *inner = op->regions[0] ? op->regions[0]->first : NULL; inner; inner = inner->next)
        for (int i = 0; i < inner->operands.count; i++)
            if (inner->regions[0] || is_late(hoister, operand(inner, i)))
                return false;
    for (int i = 0; i < op->operands.count; i++)
        if (is_late(hoister, operand(op, i)) &&
            (++*visits > MAX_MOVED || !can_move(hoister, operand(op, i)->op, visits)))
            return false;
    return true;
}

static void move_up(const Hoister *hoister, Op *op)
{
    for (int i = 0; i < op->operands.count; i++)
        if (is_late(hoister, operand(op, i)))
            move_up(hoister, operand(op, i)->op);
    hoister->is_late[op->id] = 0;
    op_remove(op);
    region_insert(hoister->first_waiter->parent, hoister->first_waiter, op);
}

static void start_batch(Hoister *hoister)
{
    hoister->batch++;
    hoister->load = 0;
    hoister->first_waiter = NULL;
}

static void hoist_in_region(Hoister *hoister, Region *region)
{
    start_batch(hoister);
    FOR_EACH_OP (op, region) {
        if (!can_cross(hoister, op)) {
            for (int i = 0; i < 2 && op->regions[i]; i++)
                hoist_in_region(hoister, op->regions[i]);
            start_batch(hoister);
            continue;
        }
        const int share = share_of(hoister, op);
        const bool is_waiting = waits(hoister, op);
        int visits = 0;
        if (share && !is_waiting && hoister->load + share <= MAX_BYTES_OF_THREAD && can_move(hoister, op, &visits)) {
            if (hoister->first_waiter)
                move_up(hoister, op);
            hoister->load += share;
        } else if (share && !(is_waiting && op->kind == OP_DOT)) {
            start_batch(hoister);
            hoister->load = share;
        } else {
            if (is_waiting && !hoister->first_waiter && op->kind != OP_VIEW && !is_widened_load(op))
                hoister->first_waiter = op;
            hoister->is_late[op->id] = hoister->first_waiter ? hoister->batch : 0;
        }
        for (int i = 0; (share || is_waiting) && i < op->results.count; i++)
            hoister->waits_for[op->results.items[i]->id] = hoister->batch;
    }
}

/* Whether it is a scalar that every trip would compute alike. */
static bool is_invariant(const Value *value, const Op *loop, int *budget)
{
    if (!region_defines(loop->regions[0], value) && !(loop->regions[1] && region_defines(loop->regions[1], value)))
        return true;
    if (!value->op || !op_is_formula(value->op) || is_block(value) || --*budget < 0)
        return false;
    for (int i = 0; i < value->op->operands.count; i++)
        if (!is_invariant(operand(value->op, i), loop, budget))
            return false;
    return true;
}

static void move_before_loop(Op *op, Op *loop)
{
    for (int i = 0; i < op->operands.count; i++)
        if (operand(op, i)->op && operand(op, i)->op->parent == op->parent)
            move_before_loop(operand(op, i)->op, loop);
    op_remove(op);
    region_insert(loop->parent, loop, op);
}

/* nvcc leaves a division of integers in its loop, for fear of a fault. Ours have none. */
static void hoist_divisions(Kernel *kernel)
{
    const OpList ops = region_ops(kernel->arena, kernel->body);
    for (int i = 0; i < ops.count; i++) {
        Op *op = ops.items[i], *loop = op->parent->parent;
        const bool divides = (op->kind == OP_DIVIDE || op->kind == OP_REMAINDER) && type_is_integer(result(op)->type) &&
                             !is_made_by(operand(op, 1), OP_CONSTANT);
        int budget = MAX_MOVED;
        if (divides && loop && is_counted_loop(loop) && is_invariant(result(op), loop, &budget))
            move_before_loop(op, loop);
    }
}

void pass_hoist(Kernel *kernel)
{
    hoist_divisions(kernel);
    static const OpKind kinds[] = {OP_LOAD, OP_REDUCE, OP_DOT};
    Hoister hoister = {.kernel = kernel,
                       .waits_for = NEW_ARRAY(kernel->arena, int, kernel->num_values),
                       .is_late = NEW_ARRAY(kernel->arena, int, kernel->num_ops)};
    for (int i = 0; i < COUNT_OF(kinds); i++) {
        hoister.kind = kinds[i];
        hoist_in_region(&hoister, kernel->body);
    }
}
