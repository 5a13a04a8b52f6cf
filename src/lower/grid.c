#include "lower/grid.h"

#include "lower/region.h"
#include "lower/write.h"
#include "plan/split.h"

static Expression *member(Lowering *lowering, Variable *variable, int axis)
{
    return make_unary(lowering->arena, string_format(lowering->arena, ".%c", 'x' + axis), use(lowering, variable));
}

static Variable *fixed_parameter(Lowering *lowering, CBase type, const char *name)
{
    Variable *parameter = variable_create(lowering->arena, c_other(type), name, 0);
    parameter->is_from_source = parameter->is_pinned = true;
    return parameter;
}

void declare_grid(Lowering *lowering)
{
    ThreadKernel *out = lowering->out;
    out->grid = fixed_parameter(lowering, C_BASE_DIM3, "grid");
    PUSH(lowering->arena, out->parameters, out->grid);
    for (int axis = 0; axis < 3; axis++)
        lowering->num_programs[axis] = make_cast(lowering->arena, C_INT, member(lowering, out->grid, axis));
    if (lowering->form->roles && lowering->form->roles->split_loop)
        out->range = fixed_parameter(lowering, C_BASE_UINT3, "range");
}

static Expression *count_programs(Lowering *lowering)
{
    Variable *grid = lowering->out->grid;
    Expression *plane = make_binary(lowering->arena, member(lowering, grid, 0), "*", member(lowering, grid, 1));
    return make_binary(lowering->arena, plane, "*", member(lowering, grid, 2));
}

static void declare_ids(Lowering *lowering, Expression *rest, const char *name, Expression **ids)
{
    Arena *arena = lowering->arena;
    for (int axis = 0; axis < 3; axis++) {
        Expression *extent = member(lowering, lowering->out->grid, axis);
        Variable *id = declare(lowering, C_INT, string_format(arena, "%s_%c", name, 'x' + axis), 0,
                               axis < 2 ? make_binary(arena, rest, "%", extent) : rest);
        id->is_pinned = true;
        ids[axis] = use(lowering, id);
        rest = make_binary(arena, rest, "/", extent);
    }
}

void reverse_program_ids(Lowering *lowering)
{
    Arena *arena = lowering->arena;
    for (int axis = 0; axis < 3; axis++) {
        if (!has_bit(lowering->form->reversed_axes, axis))
            continue;
        Expression *last = make_binary(arena, lowering->num_programs[axis], "-", number(lowering, 1));
        Variable *id = declare(lowering, C_INT, string_format(arena, "reversed_%c", 'x' + axis), 0,
                               make_binary(arena, last, "-", lowering->program_ids[axis]));
        annotate(lowering->body->last, "later programs are longer, so they start first");
        id->is_pinned = true;
        lowering->program_ids[axis] = use(lowering, id);
    }
}

void open_program_loop(Lowering *lowering)
{
    Arena *arena = lowering->arena;
    Variable *range = lowering->out->range;
    Statement loop = {.kind = STATEMENT_LOOP, .start = make_literal(arena, "blockIdx.x"), .runs_programs = true};
    loop.start = range ? make_binary(arena, member(lowering, range, 0), "+", loop.start) : loop.start;
    loop.variable = variable_create(arena, C_UINT32, "program", 0);
    Expression *program = use(lowering, loop.variable);
    Expression *end = range ? member(lowering, range, 1) : count_programs(lowering);
    loop.value = make_binary(arena, program, "<", end);
    loop.step = lowering->form->roles->is_mirrored
                    ? make_binary(arena, program, "=", MAKE_CALL(arena, "next_from_other_end", program, end))
                    : make_binary(arena, program, "+=", make_literal(arena, "gridDim.x"));
    lowering->body = &write_statement(lowering, loop)->body;
    declare_ids(lowering, program, "program", lowering->program_ids);
    declare_ids(lowering, make_binary(arena, program, "^", number(lowering, 1)), "partner", lowering->partner_ids);
    reverse_program_ids(lowering);
}

Expression *first_shared_trip(Lowering *lowering, const Op *share, Expression *stop, Expression *step)
{
    Arena *arena = lowering->arena;
    Variable *range = lowering->out->range;
    Expression *rank = make_sum(arena, make_literal(arena, "blockIdx.y"), number(lowering, share->as.is_end));
    /* Where the plan found no room for the sums, the one block has all the trips. */
    Expression *part = range ? member(lowering, range, 2) : make_literal(arena, "WHOLE_LOOP");
    return MAKE_CALL(arena, "first_shared_trip", stop, step, rank, part);
}

void take_warp_program(Lowering *lowering)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    Expression *first = make_scaled(arena, make_literal(arena, "blockIdx.x"), lowering->form->threads / WARP_THREADS);
    Expression *warp = make_binary(arena, make_literal(arena, "threadIdx.x"), "/", number(lowering, WARP_THREADS));
    Variable *program =
        declare(lowering, C_UINT32, "program", 0,
                make_binary(arena, first, "+", CALL_HELPER(arena, HELPER_SHUFFLE, NULL, warp, number(lowering, 0))));
    program->is_pinned = true;
    annotate(outer->last, "the shuffle tells nvcc that the lanes of a warp agree");
    open_if(lowering, make_binary(arena, use(lowering, program), ">=", count_programs(lowering)));
    write_return(lowering);
    lowering->body = outer;
    declare_ids(lowering, use(lowering, program), "program", lowering->program_ids);
    lowering->out->barrier = make_helper_call(arena, HELPER_SYNC_WARP, NULL, NULL, 0);
}

void finish_shared_loop(Lowering *lowering, const Op *loop, Variable *scratch)
{
    Arena *arena = lowering->arena;
    Body *outer = lowering->body;
    annotate(open_if(lowering, make_binary(arena, make_literal(arena, "gridDim.y"), ">", number(lowering, 1))),
             "the blocks of a cluster have shared the trips, and the first of them goes on with the totals");
    for (int i = 0; i < loop->results.count; i++) {
        const Value *sums = loop->results.items[i];
        if (!is_shared_sum(sums) || !lowering->live->values[sums->id])
            continue;
        const char *suffix = string_format(arena, "<%d, %s>", 1 << lowering->layouts->num_thread_bits,
                                           type_is_float(sums->type) ? "float" : "uint32_t");
        write_call(lowering,
                   CALL_HELPER(arena, HELPER_ADD_ACROSS_CLUSTER, suffix,
                               use(lowering, lowered(lowering, sums)->storages->variable), use(lowering, scratch)));
    }
    open_if(lowering, make_binary(arena, make_literal(arena, "blockIdx.y"), ">", number(lowering, 0)));
    write_return(lowering);
    lowering->body = outer;
}
