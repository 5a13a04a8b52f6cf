/* lower.c: starts the kernel. */
#include "lower/lower.h"

#include "lower/grid.h"
#include "lower/hopper/ring.h"
#include "lower/region.h"
#include "lower/storage.h"
#include "lower/write.h"
#include "thread/assumptions.h"

static void declare_parameters(Lowering *lowering)
{
    const ValueList *parameters = &lowering->survey->kernel->body->arguments;
    for (int i = 0; i < parameters->count; i++) {
        const Value *parameter = parameters->items[i];
        Variable *variable = variable_create(lowering->arena, value_type(lowering, parameter), parameter->name, 0);
        variable->is_from_source = true;
        PUSH(lowering->arena, lowering->out->parameters, variable);
        lowered(lowering, parameter)->bound = use(lowering, variable);
    }
}

static void state_unit_strides(Lowering *lowering)
{
    const Form *form = lowering->form;
    Body *outer = lowering->body;
    for (int i = 0; i < lowering->out->parameters.count; i++) {
        if (!(form->tuned ? form->tuned : form->required)[i].is_one)
            continue;
        if (lowering->body == outer) {
            write_comment(lowering,
                          "The launcher has tested these. Saying so lets the compiler drop their multiplies.");
            open_if(lowering, form->tuned ? use(lowering, lowering->out->aligned) : NULL);
            lowering->body = write_group(lowering);
        }
        write_assignment(lowering, use(lowering, lowering->out->parameters.items[i]), number(lowering, 1));
    }
    lowering->body = outer;
}

static Expression *declare_check(Lowering *lowering, const Check *check)
{
    Arena *arena = lowering->arena;
    const ThreadKernel *out = lowering->out;
    if (!check->access)
        return use(lowering, out->aligned);
    Expression *test = assumptions_test(arena, out->parameters.items, out->parameters.count, check->assumptions,
                                        lowering->form->required);
    if (check->is_tuned)
        test = make_binary(arena, use(lowering, out->aligned), "||", test);
    const char *name = array_name(lowering, operand(check->access, ACCESS_POINTER), "_is_aligned");
    Variable *variable = declare(lowering, C_BOOL, name ? name : "is_aligned_array", 0, test);
    annotate(lowering->body->last, "an array that fails its test moves element by element");
    variable->is_pinned = true;
    return use(lowering, variable);
}

static void begin_kernel(Lowering *lowering)
{
    Arena *arena = lowering->arena;
    const Form *form = lowering->form;
    lowering->constants = write_group(lowering);
    lowering->sizes = write_group(lowering);
    for (int axis = 0; axis < 3; axis++) {
        lowering->program_ids[axis] =
            make_cast(arena, C_INT, make_literal(arena, string_format(arena, "blockIdx.%c", 'x' + axis)));
        lowering->num_programs[axis] =
            make_cast(arena, C_INT, make_literal(arena, string_format(arena, "gridDim.%c", 'x' + axis)));
    }
    const PackKind packing = form_packing(form).kind;
    if (!form->roles)
        declare_thread(lowering, packing != PACK_BY_WARPS);
    if (!form->roles && form->has_async_multiplies)
        declare_warpgroup(lowering);
    declare_parameters(lowering);
    state_unit_strides(lowering);
    lowering->out->checks = NEW_ARRAY(arena, Expression *, form->checks.count);
    for (int i = 0; i < form->checks.count; i++)
        lowering->out->checks[i] = declare_check(lowering, form->checks.items[i]);
    if (!form->roles && form->starts_early) {
        write_action(lowering, form->is_crowded ? HELPER_WAIT_IN_CROWD : HELPER_WAIT_FOR_EARLIER_KERNELS);
        annotate(lowering->body->last, "this one may have started while the last was ending");
    }
    if (packing)
        declare_grid(lowering);
    if (packing == PACK_BY_WARPS)
        take_warp_program(lowering);
    if (!form->roles)
        reverse_program_ids(lowering);
}

ThreadKernel *lower_form(Diagnostics *diagnostics, const Form *form)
{
    const Kernel *kernel = form->survey->kernel;
    Arena *arena = kernel->arena;
    ThreadKernel *out = NEW(arena, ThreadKernel);
    *out = (ThreadKernel){.arena = arena, .layouts = form->layouts, .num_threads = form->threads};
    out->aligned = form->tuned ? variable_create(arena, C_BOOL, "ALIGNED|IS_TUNED", 0) : NULL;
    out->in_place = variable_create(arena, C_BOOL, "in_place|shares_arrays", 0);
    Lowering lowering = {.arena = arena,
                         .diagnostics = diagnostics,
                         .form = form,
                         .survey = form->survey,
                         .layouts = form->layouts,
                         .facts = form->facts,
                         .out = out,
                         .values = NEW_ARRAY(arena, Lowered, kernel->num_values),
                         .body = &out->body};
    begin_kernel(&lowering);
    if (!form->roles)
        lower_region(&lowering, kernel->body);
    else if (!lower_roles(&lowering))
        return NULL;
    flatten_groups(&out->body);
    return out;
}
