#include "host/launches.h"

#include <assert.h>

#include "base/bits.h"
#include "estimate/trips.h"

/* A function, or an instance of its template, and when it is taken. */
typedef struct KernelChoice {
    Guards guards;
    Expression *kernel;
} KernelChoice;

/* Functions that one statement launches. Its choices are in rising order of speed, so the last that holds is taken. */
typedef struct SharedLaunch {
    const DeviceFunction *first;
    Guards guards;
    VECTOR(KernelChoice) choices;
    int shared_bytes, least_shared_bytes;
    bool takes_in_place;
} SharedLaunch;

typedef struct Dispatcher {
    Knowledge aligned;
    Expression *in_place, *programs;
} Dispatcher;

bool share_launch(const DeviceFunction *one, const DeviceFunction *other)
{
    return one == other || (one->form->survey == other->form->survey && !one->form->target->generation);
}

static void add_choice(Arena *arena, SharedLaunch *launch, const Assumption *assumptions, const char *name,
                       const char *instance)
{
    const KernelChoice choice = {{.assumptions = assumptions},
                                 make_literal(arena, string_format(arena, "%s%s", name, instance))};
    PUSH(arena, launch->choices, choice);
}

static SharedLaunch gather_launch(Arena *arena, const FunctionList *functions, const DeviceFunction *first)
{
    SharedLaunch launch = {first, {NULL, first->form->required, first->form, first->device_bytes}, .shared_bytes = 0};
    for (const DeviceFunction *function = first;
         function < functions->items + functions->count && share_launch(first, function); function++) {
        const Form *form = function->form;
        add_choice(arena, &launch, form->required, function->name, form->tuned ? "<false>" : "");
        if (form->tuned)
            add_choice(arena, &launch, form->tuned, function->name, "<true>");
        if (function->code->declares_tiles)
            continue;
        launch.shared_bytes = maximum(launch.shared_bytes, function->code->shared_bytes);
        launch.least_shared_bytes = maximum(launch.least_shared_bytes, function->code->least_shared_bytes);
    }
    const ThreadKernel *code = first->code;
    for (int i = 0; i < code->parameters.count; i++)
        launch.takes_in_place |= code->parameters.items[i] == code->in_place;
    return launch;
}

/* The alignment that all fast functions ask of the pointers is tested once. */
static Knowledge test_alignment(const HostWriter *writer, const FunctionList *functions)
{
    const Launcher *launcher = writer->launcher;
    const int count = launcher->instance->parameters.count;
    Assumption *common = arena_copy(writer->arena, launcher->promised, sizeof(Assumption) * (size_t)count);
    for (int i = 0, tested = 0; i < functions->count; i++) {
        const Form *form = functions->items[i].form;
        const Assumption *asked = form->tuned ? form->tuned : form->required;
        if (same_assumptions(asked, launcher->promised, count))
            continue;
        for (int j = 0; j < count; j++)
            if (launcher->instance->parameters.items[j].type.is_pointer)
                common[j].alignment = tested ? minimum(common[j].alignment, asked[j].alignment) : asked[j].alignment;
        tested++;
    }
    Expression *test = guards_test(writer, &(Guards){.assumptions = common}, NULL);
    return (Knowledge){common, test ? host_declare(writer, C_BOOL, "aligned", test) : NULL};
}

static Expression *test_in_place(const HostWriter *writer, const FunctionList *functions)
{
    RootPairs pairs = {0};
    for (int i = 0; i < functions->count; i++)
        for (int root = 0; root < MAX_ROOTS; root++)
            add_root_pairs(&pairs, UINT64_C(1) << root, functions->items[i].code->ordered.partners[root]);
    Expression *test = in_place_test(writer, functions->items[0].form->survey, &pairs);
    return test ? host_declare(writer, C_BOOL, "in_place", test) : NULL;
}

/* With `needs_name`, the choice is kept in a variable even if an expression could make it. */
static Expression *pick_kernel(const HostWriter *writer, const Dispatcher *dispatcher, const SharedLaunch *launch,
                               bool needs_name)
{
    const KernelChoice *choices = launch->choices.items;
    assert(launch->choices.count > 0);
    if (launch->choices.count == 1)
        return choices[0].kernel;
    Expression *test = guards_test(writer, &choices[1].guards, &dispatcher->aligned);
    if (launch->choices.count == 2 && test == dispatcher->aligned.premise && !needs_name)
        return make_select(writer->arena, test, choices[1].kernel, choices[0].kernel);
    Expression *kernel = host_declare(writer, c_other(C_BASE_AUTO), "kernel", choices[0].kernel);
    kernel->variable->is_reassigned = true;
    for (int i = 1; i < launch->choices.count; i++) {
        const HostWriter arm = host_if(writer, guards_test(writer, &choices[i].guards, &dispatcher->aligned));
        host_statement(&arm, (Statement){.kind = STATEMENT_ASSIGN, .target = kernel, .value = choices[i].kernel});
    }
    return kernel;
}

static Expression *declare_config(const HostWriter *writer, const char *grid, int threads, int shared_bytes)
{
    const char *fields =
        string_format(writer->arena, "{%s, dim3(%d), %d, stream, NULL, 0}", grid, threads, shared_bytes);
    Expression *config =
        host_declare(writer, c_other(C_BASE_LAUNCH_CONFIG), "config", make_literal(writer->arena, fields));
    config->variable->is_reassigned = true;
    return config;
}

static Expression *map_at(Arena *arena, int index)
{
    return make_index(arena, make_literal(arena, "maps"), make_integer(arena, index));
}

static void return_launch(const HostWriter *writer, const Dispatcher *dispatcher, const SharedLaunch *launch,
                          Expression *config, Expression *kernel)
{
    Arena *arena = writer->arena;
    const Form *form = launch->first->form;
    const char *function = form->starts_early ? "launch_early" : "launch_together";
    const bool is_ordinary = !form->starts_early && !form->survey->kernel->options.is_cooperative;
    VECTOR(Expression *) arguments = {0};
    PUSH(arena, arguments, is_ordinary ? make_unary(arena, "&", config) : config);
    const Roles *roles = form->roles;
    const Op *loop = !roles ? NULL : roles->split_loop ? roles->split_loop : roles->paired_loop;
    if (loop) {
        function = !roles->split_loop   ? "launch_in_pairs"
                   : roles->paired_loop ? "launch_split<true>"
                                        : "launch_split<false>";
        PUSH(arena, arguments, dispatcher->programs);
        PUSH(arena, arguments,
             host_code(arena, writer->launcher, average_trips(arena, (const HostExpression *[3]){0}, loop)));
        if (roles->split_loop)
            PUSH(arena, arguments, make_integer(arena, roles->split_cost));
    }
    PUSH(arena, arguments, kernel);
    for (int i = 0; i < writer->launcher->instance->parameters.count; i++)
        PUSH(arena, arguments, make_variable(arena, writer->launcher->parameters[i]));
    if (launch->first->code->grid)
        PUSH(arena, arguments, make_literal(arena, "grid"));
    for (int i = 0; i < launch->first->code->maps.count; i++)
        PUSH(arena, arguments, map_at(arena, i));
    if (launch->takes_in_place)
        PUSH(arena, arguments, dispatcher->in_place);
    host_return(writer, make_node(arena, EXPRESSION_CALL, is_ordinary ? "cudaLaunchKernelEx" : function,
                                  arguments.items, arguments.count));
}

/* Returns the test of whether the grid is large enough. */
static Expression *declare_packs(const HostWriter *writer, Packing packing)
{
    Arena *arena = writer->arena;
    Text each = {.arena = arena};
    text_format(&each, "dim3(%d", 1 << packing.bits[0]);
    for (int axis = 1; axis < 3 && (packing.bits[axis] || packing.bits[2]); axis++)
        text_format(&each, ", %d", 1 << packing.bits[axis]);
    text_append(&each, ")");
    Expression *grid = make_literal(arena, packing.kind == PACK_ALONG_AXES ? "grid" : "dim3(count_programs(grid))");
    Expression *packs = host_declare(writer, c_other(C_BASE_DIM3), "packs",
                                     MAKE_CALL(arena, "packed_grid", grid, make_literal(arena, text_string(&each))));
    return make_binary(arena, make_unary(arena, ".x", packs), ">", make_integer(arena, 0));
}

static void launch_portable(const HostWriter *outer, const Dispatcher *dispatcher, const SharedLaunch *launch)
{
    Arena *arena = outer->arena;
    const Packing packing = form_packing(launch->first->form);
    const HostWriter writer = host_if(outer, make_and(arena, packing.kind ? declare_packs(outer, packing) : NULL,
                                                      guards_test(outer, &launch->guards, &dispatcher->aligned)));
    const bool must_ask = launch->shared_bytes > DEFAULT_SHARED_BYTES;
    Expression *kernel = pick_kernel(&writer, dispatcher, launch, must_ask);
    Expression *config =
        declare_config(&writer, packing.kind ? "packs" : "grid", launch->first->form->threads, launch->shared_bytes);
    if (launch->shared_bytes)
        writer.body->last->comment = string_format(arena, "with %d bytes of shared memory", launch->shared_bytes);
    if (must_ask) {
        Expression *fit = MAKE_CALL(arena, "fit_shared_memory", make_unary(arena, "&", config), kernel,
                                    make_integer(arena, launch->least_shared_bytes));
        host_return_if(&writer, make_binary(arena, make_literal(arena, "const cudaError_t error"), "=", fit), "error");
    }
    return_launch(&writer, dispatcher, launch, config, kernel);
}

/* True if TMA can be told of every array that the kernel will ask it for. */
static Expression *describe_maps(const HostWriter *writer, const SharedLaunch *launch)
{
    Arena *arena = writer->arena;
    const ThreadKernel *code = launch->first->code;
    if (code->maps.count)
        host_declare(writer, c_other(C_BASE_MAP), "maps", make_integer(arena, 0))->variable->length = code->maps.count;
    Expression *all = NULL;
    for (int i = 0; i < code->maps.count; i++) {
        const TensorMap *map = &code->maps.items[i];
        Expression *described =
            MAKE_CALL(arena, "describe_rows", make_unary(arena, "&", map_at(arena, i)),
                      make_variable(arena, writer->launcher->parameters[map->base]),
                      make_integer(arena, map->element_bytes), host_code(arena, writer->launcher, map->row_stride),
                      make_integer(arena, map->box_rows), make_integer(arena, map->box_columns));
        Expression *is_used = guards_test(writer, &(Guards){.assumptions = map->assumptions},
                                          &(Knowledge){launch->first->form->required, NULL});
        all = make_and(arena, all,
                       is_used ? make_binary(arena, make_unary(arena, "!", is_used), "||", described) : described);
    }
    return all;
}

static Expression *declare_ring_config(const HostWriter *writer, const Dispatcher *dispatcher,
                                       const SharedLaunch *launch, Expression *blocks)
{
    Arena *arena = writer->arena;
    const Form *form = launch->first->form;
    const char *grid = form->roles->is_persistent ? "dim3(min(programs, blocks))" : "dim3(programs)";
    if (form->roles->is_mirrored)
        grid = "dim3(blocks_for_both_ends(programs, blocks))";
    Expression *config = declare_config(writer, grid, form->threads, launch->least_shared_bytes);
    if (launch->shared_bytes == launch->least_shared_bytes)
        return config;
    Expression *multiprocessors = make_binary(arena, blocks, "/", make_integer(arena, form->roles->blocks));
    const HostWriter arm = host_if(writer, make_binary(arena, dispatcher->programs, "<=", multiprocessors));
    writer->body->last->comment = "a block that has a multiprocessor to itself gets more stages";
    host_statement(&arm, (Statement){.kind = STATEMENT_ASSIGN,
                                     .target = make_unary(arena, ".dynamicSmemBytes", config),
                                     .value = make_integer(arena, launch->shared_bytes)});
    return config;
}

static Expression *declare_blocks(const HostWriter *writer, const SharedLaunch *launch, Expression *kernel)
{
    Arena *arena = writer->arena;
    const Form *form = launch->first->form;
    const int bytes = form->roles ? launch->least_shared_bytes : launch->shared_bytes;
    return host_declare(
        writer, c_other(C_BASE_UNSIGNED), "blocks",
        MAKE_CALL(arena, "resident_blocks", kernel, make_integer(arena, form->threads), make_integer(arena, bytes)));
}

static Expression *declare_programs(const HostWriter *writer)
{
    return host_declare(writer, c_other(C_BASE_UNSIGNED), "programs",
                        MAKE_CALL(writer->arena, "count_programs", make_literal(writer->arena, "grid")));
}

static void return_target_launch(const HostWriter *writer, const Dispatcher *dispatcher, const SharedLaunch *launch,
                                 Expression *kernel, Expression *blocks)
{
    const Form *form = launch->first->form;
    Expression *config = form->roles ? declare_ring_config(writer, dispatcher, launch, blocks)
                                     : declare_config(writer, "grid", form->threads, launch->shared_bytes);
    return_launch(writer, dispatcher, launch, config, kernel);
}

/* Falls through if the device has only the function's stub, or TMA cannot describe an array. */
static void launch_for_target(const HostWriter *outer, const Dispatcher *dispatcher, const SharedLaunch *launch)
{
    Arena *arena = outer->arena;
    Expression *zero = make_integer(arena, 0);
    Expression *test = guards_test(outer, &launch->guards, &dispatcher->aligned);
    const HostWriter writer =
        host_if(outer, make_and(arena, test, make_binary(arena, dispatcher->programs, ">", zero)));
    Expression *kernel = pick_kernel(&writer, dispatcher, launch, true);
    Expression *blocks = declare_blocks(&writer, launch, kernel);
    Expression *described = describe_maps(&writer, launch);
    const HostWriter arm = host_if(&writer, make_and(arena, make_binary(arena, blocks, ">", zero), described));
    return_target_launch(&arm, dispatcher, launch, kernel, blocks);
}

static void refuse_unless(const HostWriter *writer, Expression *condition, const char *status)
{
    if (condition)
        host_return_if(writer, make_unary(writer->arena, "!", condition), status);
}

/* A level has no other function to turn to. */
static void launch_level(const HostWriter *writer, const FunctionList *functions)
{
    SharedLaunch launch = gather_launch(writer->arena, functions, functions->items);
    refuse_unless(writer, guards_test(writer, &launch.guards, NULL), "cudaErrorInvalidValue");
    launch.guards = (Guards){0};
    Dispatcher dispatcher = {.in_place = test_in_place(writer, functions)};
    if (!launch.first->form->target->generation) {
        launch_portable(writer, &dispatcher, &launch);
        return;
    }
    Expression *kernel = pick_kernel(writer, &dispatcher, &launch, true);
    Expression *blocks = declare_blocks(writer, &launch, kernel);
    refuse_unless(writer, blocks, "cudaErrorNoKernelImageForDevice");
    if (launch.first->form->roles) {
        dispatcher.programs = declare_programs(writer);
        refuse_unless(writer, make_and(writer->arena, dispatcher.programs, describe_maps(writer, &launch)),
                      "cudaErrorInvalidValue");
    }
    return_target_launch(writer, &dispatcher, &launch, kernel, blocks);
}

static void launch_each_portable(const HostWriter *writer, const Dispatcher *dispatcher, const FunctionList *functions,
                                 bool are_packed)
{
    for (int i = 0; i < functions->count && !functions->items[i].form->target->generation; i++) {
        const DeviceFunction *function = &functions->items[i];
        if ((form_packing(function->form).kind != PACK_NONE) != are_packed ||
            (i > 0 && share_launch(function - 1, function)))
            continue;
        const SharedLaunch launch = gather_launch(writer->arena, functions, function);
        launch_portable(writer, dispatcher, &launch);
    }
}

void launch_family(const HostWriter *writer, const Family *family)
{
    Arena *arena = writer->arena;
    const FunctionList *functions = &family->functions;
    if (family->asked_level) {
        launch_level(writer, functions);
        return;
    }
    Dispatcher dispatcher = {.aligned = test_alignment(writer, functions)};
    dispatcher.in_place = test_in_place(writer, functions);
    /* A target's own functions follow the portable ones in the list, and its general one leads them. */
    for (int i = functions->count - 1; functions->items[i].form->target->generation; i--) {
        if (!dispatcher.programs) {
            host_statement(
                writer, (Statement){.kind = STATEMENT_COMMENT,
                                    .comment = "Hopper's kernels come first. On other GPUs, resident_blocks gives 0."});
            dispatcher.programs = declare_programs(writer);
        }
        const SharedLaunch launch = gather_launch(arena, functions, &functions->items[i]);
        launch_for_target(writer, &dispatcher, &launch);
    }
    launch_each_portable(writer, &dispatcher, functions, true);
    launch_each_portable(writer, &dispatcher, functions, false);
}
