/* control.c: loops and branches. Each carried value is one variable, assigned at the end of a region; coalescing
 * later removes the copies.
 */
#include "lower/control.h"

#include "ir/carried.h"
#include "lower/ampere/copy_ring.h"
#include "lower/arithmetic.h"
#include "lower/element.h"
#include "lower/hopper/ring.h"
#include "lower/lookup.h"
#include "lower/point.h"
#include "lower/reduce.h"
#include "lower/region.h"
#include "lower/storage.h"
#include "lower/write.h"

static const Layout *carried_layout(const Lowering *lowering, const Value *target)
{
    return natural_layout(lowering->layouts, target);
}

static Variable *carried_variable(const Lowering *lowering, const Op *op, int index)
{
    return lowered(lowering, carried_at(op, index).targets[0])->storages->variable;
}

static bool is_live(const Lowering *lowering, const Op *op, int index)
{
    return !lowering->live || lowering->live->values[carried_at(op, index).targets[0]->id];
}

static void declare_carried(Lowering *lowering, const Op *op)
{
    for (int index = 0; index < carried_count(op); index++) {
        if (!is_live(lowering, op, index))
            continue;
        const Carried carried = carried_at(op, index);
        const Layout *layout = carried_layout(lowering, carried.targets[0]);
        const bool is_zero_array =
            op->kind != OP_IF && layout->registers.count && is_zero_constant(*carried.sources[0]);
        Variable *initial =
            op->kind == OP_IF || is_zero_array ? NULL : whole_array(lowering, *carried.sources[0], layout);
        Expression *zero = is_zero_array ? zero_of(lowering, carried.targets[0]) : NULL;
        const Storage *storage = declare_storage(lowering, carried.targets[0], layout, zero);
        if (initial)
            write_assignment(lowering, use(lowering, storage->variable), use(lowering, initial));
        for (int i = 1; i < carried.num_targets; i++)
            lowered(lowering, carried.targets[i])->storages = arena_copy(lowering->arena, storage, sizeof *storage);
    }
}

static void clear_carried(Lowering *lowering, const Op *op, int index)
{
    Body *outer = lowering->body;
    const Value *target = carried_at(op, index).targets[0];
    const Storage *storage = lowered(lowering, target)->storages;
    Point point = {0};
    iterate(lowering, &point, &storage->layout.registers, ELEMENT_COUNTER);
    write_assignment(lowering, storage_place(lowering, storage, &point), zero_of(lowering, target));
    lowering->body = outer;
}

/* Assigns the yielded values to carried values `first` on, all at once: one may be another's old value. */
static void assign_carried(Lowering *lowering, const Op *op, const Op *yield, int first)
{
    const int count = yield->operands.count;
    Variable **sources = NEW_ARRAY(lowering->arena, Variable *, count);
    for (int i = 0; i < count; i++) {
        if (!is_live(lowering, op, first + i) || is_zero_constant(operand(yield, i)))
            continue;
        sources[i] =
            whole_array(lowering, operand(yield, i), carried_layout(lowering, carried_at(op, first + i).targets[0]));
        for (int earlier = 0; earlier < i; earlier++) {
            Variable *old = sources[i];
            if (sources[earlier] && old == carried_variable(lowering, op, first + earlier)) {
                sources[i] = declare(lowering, old->type, string_format(lowering->arena, "old_%s", old->wanted),
                                     old->length, NULL);
                write_assignment(lowering, use(lowering, sources[i]), use(lowering, old));
            }
        }
    }
    for (int i = 0; i < count; i++)
        if (sources[i])
            write_assignment(lowering, use(lowering, carried_variable(lowering, op, first + i)),
                             use(lowering, sources[i]));
    for (int i = 0; i < count; i++)
        if (!sources[i] && is_live(lowering, op, first + i))
            clear_carried(lowering, op, first + i);
}

void lower_arm(Lowering *lowering, const Op *op, const Region *region, int first_carried)
{
    open_site(lowering, &region->arguments);
    lower_region(lowering, region);
    end_arm(lowering, op, region, first_carried);
}

void end_arm(Lowering *lowering, const Op *op, const Region *region, int first_carried)
{
    if (region->last->kind == OP_RETURN) {
        quote_statement(lowering, region->last);
        write_return(lowering);
    } else {
        if (op->kind != OP_IF)
            write_statement(
                lowering,
                (Statement){.kind = STATEMENT_COMMENT, .source = op->statement, .comment = "For the next trip:"});
        assign_carried(lowering, op, region->last, first_carried);
    }
}

Variable *bind_counter(Lowering *lowering, const Region *region, Variable *counter)
{
    const Value *argument = region->arguments.items[0];
    if (!counter)
        counter = variable_create(lowering->arena, value_type(lowering, argument), NULL, 0);
    counter->wanted = argument->name && !string_equal(argument->name, "_") ? argument->name : "step|round";
    counter->is_from_source = counter->wanted == argument->name;
    lowered(lowering, argument)->bound = use(lowering, counter);
    return counter;
}

Expression *in_range(Lowering *lowering, const Op *loop, Expression *count)
{
    Arena *arena = lowering->arena;
    Value *step = operand(loop, LOOP_STEP);
    Expression *stop = bare(scalar_value(lowering, operand(loop, LOOP_STOP)));
    int64_t constant = 0;
    if (is_integer_constant(step, &constant) && constant != 0)
        return make_binary(arena, count, constant < 0 ? ">" : "<", stop);
    if (is_positive(lowering, step))
        return make_binary(arena, count, "<", stop);
    return MAKE_CALL(arena, "is_in_range", count, stop, scalar_value(lowering, step));
}

Expression *next_count(Lowering *lowering, const Op *loop, Variable *counter)
{
    Arena *arena = lowering->arena;
    Expression *step = bare(scalar_value(lowering, operand(loop, LOOP_STEP)));
    if (step->kind == EXPRESSION_INTEGER && (step->integer == 1 || step->integer == -1))
        return make_unary(arena, step->integer > 0 ? "++" : "--", use(lowering, counter));
    if (step->kind == EXPRESSION_INTEGER && step->integer < 0)
        return make_binary(arena, use(lowering, counter), "-=", number(lowering, -step->integer));
    return make_binary(arena, use(lowering, counter), "+=", step);
}

void open_for(Lowering *lowering, const Op *op, const Region *region)
{
    Statement loop = {.kind = STATEMENT_LOOP, .region = region};
    loop.variable = bind_counter(lowering, region, NULL);
    loop.start = bare(scalar_value(lowering, operand(op, LOOP_START)));
    loop.value = in_range(lowering, op, use(lowering, loop.variable));
    loop.step = next_count(lowering, op, loop.variable);
    lowering->body = &write_statement(lowering, loop)->body;
}

static void lower_for(Lowering *lowering, const Op *op)
{
    Body *outer = lowering->body;
    const ValueList tables = write_tables(lowering, op);
    open_for(lowering, op, op->regions[0]);
    const LoopForm *plan = lowering->form->loops[op->id];
    outer->last->asks_to_unroll = plan->asks_to_unroll;
    outer->last->unroll_count = plan->unroll_count ? number(lowering, plan->unroll_count) : NULL;
    lower_arm(lowering, op, op->regions[0], 0);
    forget_tables(lowering, &tables);
}

/* A comparison of floats fails both ways for a NaN, so only one of integers is turned round. */
static Expression *negated(Lowering *lowering, const Value *test, Expression *condition)
{
    static const char *const OPPOSITES[] = {"<", ">=", ">", "<=", "==", "!="};
    const bool compares_integers =
        test->op && op_has(test->op, COMPARISON) && type_is_integer(operand(test->op, 0)->type);
    for (int i = 0; compares_integers && i < COUNT_OF(OPPOSITES); i++)
        if (is_binary(condition, OPPOSITES[i]))
            return make_binary(lowering->arena, condition->operands[0], OPPOSITES[i ^ 1], condition->operands[1]);
    return make_unary(lowering->arena, "!", condition);
}

static void lower_while(Lowering *lowering, const Op *op)
{
    Statement *loop = write_statement(lowering, (Statement){.kind = STATEMENT_LOOP, .region = op->regions[1]});
    lowering->body = &loop->body;
    open_site(lowering, &op->regions[0]->arguments);
    lower_region(lowering, op->regions[0]);
    Expression *condition = scalar_value(lowering, operand(op->regions[0]->last, 0));
    if (body_is_idle(&loop->body)) {
        loop->value = condition;
    } else {
        open_if(lowering, negated(lowering, operand(op->regions[0]->last, 0), condition));
        write_statement(lowering, (Statement){.kind = STATEMENT_BREAK});
        lowering->body = &loop->body;
    }
    lower_arm(lowering, op, op->regions[1], 0);
}

static void lower_if(Lowering *lowering, const Op *op)
{
    Statement *branch = open_if(lowering, scalar_value(lowering, operand(op, 0)));
    lower_arm(lowering, op, op->regions[0], 0);
    lowering->body = &branch->otherwise;
    lower_arm(lowering, op, op->regions[1], 0);
}

/* Whether the line just quoted filled a block that the loop carries, whose declaration then belongs to that line. */
static bool follows_fill(const Lowering *lowering, const Op *op)
{
    for (int i = 0; op->kind != OP_IF && i < carried_count(op); i++) {
        Value *initial = *carried_at(op, i).sources[0];
        if (is_made_by(initial, OP_VIEW) && uniform_source(initial) &&
            initial->op->statement.source == lowering->last_quoted.source &&
            initial->op->statement.begin == lowering->last_quoted.begin)
            return true;
    }
    return false;
}

void lower_control(Lowering *lowering, const Op *op)
{
    Body *outer = lowering->body;
    if (!follows_fill(lowering, op))
        quote_statement(lowering, op);
    declare_carried(lowering, op);
    quote_statement(lowering, op);
    if (op->kind == OP_FOR)
        lower_for(lowering, op);
    else if (op->kind == OP_WHILE)
        lower_while(lowering, op);
    else if (op->kind == OP_IF)
        lower_if(lowering, op);
    else if (lowering->form->roles)
        lower_role_loop(lowering, op);
    else
        lower_copy_ring(lowering, op);
    lowering->body = outer;
    finish_running_totals(lowering, op);
    open_site(lowering, &op->results);
}
