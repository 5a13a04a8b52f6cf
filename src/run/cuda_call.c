#include "run/cuda_call.h"

#include <inttypes.h>
#include <string.h>

#include "base/embedded.h"
#include "front/format.h"
#include "run/call_names.h"
#include "run/cuda_launcher.h"
#include "run/module.h"
#include "syntax/parse.h"

#define ADAPTER_NAME "b2cu_edited"

typedef struct CudaRun {
    Diagnostics *diagnostics;
    CudaTokenList tokens;
    CudaLauncher launcher;
    KernelCall *call;
    Instance *instance;
} CudaRun;

const char *option_for_translating(const Request *request)
{
    const FrontRequest *front = &request->front;
    const InstanceOptions *options = &front->options;
    const struct {
        const char *spelling;
        bool is_given;
    } settings[] = {
        {"--plain", request->plain},
        {"--level", request->level != LEVEL_NONE},
        {"--arch", request->architectures.count > 0},
        {"--line-directives", request->line_directives},
        {"-I", front->include_directories.count > 0},
        {"--env", front->machine.environment.count > 0},
        {"--assume", front->machine.assumptions.count > 0},
        {"-T", options->types.count > 0},
        {"--signature", options->signature != NULL},
        {"--choose", options->choices.count > 0},
        {"--require", options->requirements.count > 0},
        {"--free", options->free.count > 0},
        {"--arg", options->arguments.count > 0},
        {"--num-warps", options->num_warps > 0},
        {"--num-stages", options->num_stages > 0},
        {"--config", options->has_config},
        {"--autotune", options->autotune},
        {"--tuning", options->tuning != NULL},
    };
    for (int i = 0; i < COUNT_OF(settings); i++)
        if (settings[i].is_given)
            return settings[i].spelling;
    return NULL;
}

/* A name that clashes with C has gained a `_`. It is given as in the source, or as it stands in the file. */
static const char *name_in_words(Arena *arena, const CudaLauncher *launcher, const char *name, const StringList *words)
{
    if (!string_ends_with(name, "_") || find_setting(words, name))
        return name;
    const char *bare = string_copy(arena, name, strlen(name) - 1);
    for (int i = 0; i < launcher->parameters.count; i++)
        if (string_equal(launcher->parameters.items[i].name, bare))
            return name;
    return bare;
}

static DeclaredKernel declare(Arena *arena, const CudaLauncher *launcher, const StringList *words)
{
    DeclaredKernel kernel = {.name = launcher->name, .span = launcher->span};
    for (int i = 0; i < launcher->parameters.count; i++) {
        const CudaParameter *parameter = &launcher->parameters.items[i];
        PUSH(arena, kernel.parameters,
             ((DeclaredParameter){.name = name_in_words(arena, launcher, parameter->name, words),
                                  .is_annotated = !parameter->is_untyped,
                                  .type = parameter->type}));
    }
    return kernel;
}

static Given *given_for(const CudaRun *run, const char *name)
{
    const Given *given = find_given(run->call, name);
    return given ? &run->call->givens.items[given - run->call->givens.items] : NULL;
}

static void make_into_number(const CudaRun *run, Given *given, uint64_t number)
{
    Arena *arena = run->diagnostics->arena;
    given->kind = GIVEN_NUMBER;
    given->array = NEW(arena, Array);
    *given->array = (Array){.scalar = SCALAR_U64, .count = 1};
    array_allocate(arena, given->array);
    array_set(given->array, 0, integer_number(false, number));
}

/* What the word for the b2cu_dtype says, or else --dtype; or NULL. */
static const char *chosen_dtype(const CudaLauncher *launcher, const Request *request, const StringList *words)
{
    for (int i = 0; i < launcher->parameters.count; i++)
        if (launcher->parameters.items[i].is_dtype && find_setting(words, launcher->parameters.items[i].name))
            return find_setting(words, launcher->parameters.items[i].name);
    return request->front.options.dtype;
}

/* The values of a b2cu_dtype are Scalars. Returns NULL unless one is given. */
static const Type *settle_dtype(const CudaRun *run)
{
    for (int i = 0; i < run->launcher.parameters.count; i++) {
        Given *given = given_for(run, run->call->kernel.parameters.items[i].name);
        if (!run->launcher.parameters.items[i].is_dtype || !given)
            continue;
        Type *type = NEW(run->diagnostics->arena, Type);
        if (!parse_type(given->text, type) || type->is_pointer) {
            diag_error(run->diagnostics, given->span, "'%s' needs an element type, such as fp16", given->name);
            diag_abort(run->diagnostics);
        }
        make_into_number(run, given, type->scalar);
        return type;
    }
    return NULL;
}

static Type settle_type(const CudaRun *run, const CudaParameter *parameter, Given *given, const Type *dtype)
{
    if (given && parameter->type.is_pointer && string_equal(given->text, "None")) {
        make_into_number(run, given, 0);
        return scalar_type(SCALAR_U64);
    }
    if (given && given->kind == GIVEN_CONSTANT) {
        diag_error(run->diagnostics, given->span, "'%s' needs %s", given->name,
                   parameter->type.is_pointer ? "an array, such as 'ones(4, 3)' or a .npy file" : "a number");
        diag_abort(run->diagnostics);
    }
    if (!parameter->is_untyped || !given)
        return parameter->type;
    return pointer_type(dtype ? dtype->scalar : given->array->scalar);
}

static void settle_parameters(const CudaRun *run)
{
    const Type *dtype = settle_dtype(run);
    for (int i = 0; i < run->launcher.parameters.count; i++) {
        const char *name = run->call->kernel.parameters.items[i].name;
        const Type type = settle_type(run, &run->launcher.parameters.items[i], given_for(run, name), dtype);
        PUSH(run->diagnostics->arena, run->instance->parameters, ((Parameter){.name = name, .type = type}));
    }
}

static bool is_parameter_name(const CudaRun *run, const char *name)
{
    for (int i = 0; i < run->instance->parameters.count; i++)
        if (string_equal(run->instance->parameters.items[i].name, name))
            return true;
    return false;
}

/* Those that have one value can stand in the grid and in --expect. */
static void settle_constants(const CudaRun *run)
{
    for (int i = 0; i < run->launcher.constants.count; i++) {
        const FixedParameter *constant = &run->launcher.constants.items[i];
        bool is_wanted = !is_parameter_name(run, constant->name);
        for (int j = 0; is_wanted && j < run->launcher.constants.count; j++) {
            const FixedParameter *other = &run->launcher.constants.items[j];
            if (string_equal(other->name, constant->name))
                is_wanted = j >= i && string_equal(other->text, constant->text);
        }
        if (is_wanted)
            PUSH(run->diagnostics->arena, run->instance->fixed, *constant);
    }
}

static bool are_same_constant(Diagnostics *diagnostics, const char *left, const char *right)
{
    const Array *first = number_in_text(diagnostics, left), *second = number_in_text(diagnostics, right);
    return first && second ? array_get(first, 0).real == array_get(second, 0).real : string_equal(left, right);
}

/* The words that ran the source also run its translation, so a constant may be given, if it is the file's. */
static void check_constant(const CudaRun *run, const Given *given)
{
    const char *fixed = NULL;
    for (int i = 0; i < run->launcher.constants.count; i++) {
        const FixedParameter *constant = &run->launcher.constants.items[i];
        if (!string_equal(constant->name, given->name))
            continue;
        if (are_same_constant(run->diagnostics, constant->text, given->text))
            return;
        fixed = constant->text;
    }
    if (!fixed)
        refuse_name(run->diagnostics, run->call, given);
    diag_error(run->diagnostics, given->span, "'%s' is fixed to %s in this file", given->name, fixed);
    diag_note(run->diagnostics, "leave it out, or translate the kernel again with -D %s", given->word);
    diag_abort(run->diagnostics);
}

static void warn_of_default_grid(const CudaRun *run)
{
    for (int i = 0; i < run->tokens.count; i++) {
        if (is_token(&run->tokens, i, "blockIdx") && run->tokens.items[i].span.begin > run->launcher.kernels_begin) {
            if (run->tokens.items[i].span.begin < run->launcher.span.begin)
                warn_of_one_program(run->diagnostics, run->tokens.items[i].span, "blockIdx");
            return;
        }
    }
}

/* The arguments of a dim3. */
static const char *grid_text(const CudaRun *run)
{
    Arena *arena = run->diagnostics->arena;
    const char *grid = run->call->request.front.options.grid;
    if (!grid) {
        warn_of_default_grid(run);
        return "1";
    }
    const Source *source = source_create(arena, "<command line>", grid, strlen(grid));
    SyntaxError problem = {0};
    SyntaxExpression *whole = parse_expression(arena, (Span){source, 0, source->length}, &problem);
    if (!whole)
        refuse_calculation((Calculation){run->diagnostics, problem.span}, problem.message, NULL);
    Formula formula = {{arena, run->diagnostics, SCALAR_FP32, 0},
                       call_names(run->diagnostics, run->call, run->instance)};
    const ExpressionList extents = whole->kind == SYNTAX_TUPLE ? whole->items : (ExpressionList){&whole, 1, 1};
    if (extents.count < 1 || extents.count > 3)
        refuse_calculation(calculation_at(&formula, whole), "a grid has one to three extents", NULL);
    Text text = {.arena = arena};
    for (int i = 0; i < extents.count; i++) {
        const int64_t extent = evaluate_integer(&formula, extents.items[i]);
        if (extent < 0 || extent > INT32_MAX)
            refuse_calculation(calculation_at(&formula, extents.items[i]),
                               string_format(arena, "a grid cannot have the extent %" PRId64, extent), NULL);
        text_format(&text, "%s%" PRId64, i ? ", " : "", extent);
    }
    return text_string(&text);
}

static const char *workspace_arguments(Arena *arena, const CudaLauncher *launcher)
{
    Text text = {.arena = arena};
    for (int size = 0; size < launcher->workspace_sizes.count; size++)
        for (int i = 0; i < launcher->parameters.count; i++)
            if (string_equal(launcher->parameters.items[i].name, launcher->workspace_sizes.items[size]))
                text_format(&text, "%sargument%d", text.length ? ", " : "", i);
    return text_string(&text);
}

static const char *adapter_text(const CudaRun *run)
{
    Arena *arena = run->diagnostics->arena;
    const CudaLauncher *launcher = &run->launcher;
    Text text = {.arena = arena}, passed = text;
    text_append(&text, OWN_LINES "static cudaError_t " ADAPTER_NAME "_launch(cudaStream_t stream, dim3");
    if (launcher->takes_grid)
        text_format(&passed, ", dim3(%s)", grid_text(run));
    else if (launcher->takes_workspace)
        text_append(&passed, ", workspace");
    for (int i = 0; i < launcher->parameters.count; i++) {
        text_format(&text, ", b2cu_host::Argument argument%d", i);
        text_format(&passed, ", argument%d", i);
    }
    text_append(&text, ")\n{\n");
    if (launcher->takes_workspace)
        text_append(&text, workspace_text(arena, launcher->name, workspace_arguments(arena, launcher)));
    /* A launch with <<<...>>> returns nothing. */
    text_format(&text,
                "    const cudaError_t error = ::%s_%s(stream%s);\n"
                "    return error ? error : cudaGetLastError();\n}\n",
                launcher->name, launcher->takes_grid ? "launch" : "run", text_string(&passed));
    return text_string(&text);
}

static void read_words(const CudaRun *run, const Request *request, const StringList *given_words)
{
    Arena *arena = run->diagnostics->arena;
    StringList words = {given_words->items, given_words->count, 0};
    Request plain = {.front = {.source = request->front.source, .options = {.grid = request->front.options.grid}}};
    for (int i = 0; i < request->front.options.defines.count; i++)
        PUSH(arena, words, request->front.options.defines.items[i]);
    plain.front.options.dtype = chosen_dtype(&run->launcher, request, &words);
    *run->call = (KernelCall){.kernel = declare(arena, &run->launcher, &words), .request = plain, .is_cuda = true};
    add_givens(run->diagnostics, run->call, &words);
}

Translation read_cuda_call(Diagnostics *diagnostics, const Request *request, const StringList *words, bool is_for_cpu,
                           KernelCall *call)
{
    Arena *arena = diagnostics->arena;
    const FrontRequest *front = &request->front;
    CudaRun run = {diagnostics, cuda_tokens(arena, front->source), .call = call, .instance = NEW(arena, Instance)};
    const char *wanted = front->kernel ? front->kernel : front->function;
    wanted = front->options.name ? front->options.name : wanted;
    run.launcher = find_cuda_launcher(diagnostics, front->source, &run.tokens, wanted, front->options.grid);
    if (front->options.grid && !run.launcher.takes_grid) {
        diag_error(diagnostics, run.launcher.span, "this launcher chooses its own grid");
        diag_note(diagnostics, "leave out --grid");
        diag_abort(diagnostics);
    }
    *run.instance = (Instance){.name = ADAPTER_NAME, .kernel_name = run.launcher.name, .span = run.launcher.span};
    read_words(&run, request, words);
    settle_parameters(&run);
    settle_constants(&run);
    for (int i = 0; i < call->givens.count; i++)
        if (call->givens.items[i].kind == GIVEN_CONSTANT)
            check_constant(&run, &call->givens.items[i]);
    bind_arguments(diagnostics, call, run.instance);

    Program *program = NEW(arena, Program);
    PUSH(arena, program->launchers, ((Launcher){.instance = run.instance}));
    Text text = {.arena = arena};
    text_append(&text, embedded_text("run/edited.cuh"));
    text_append(&text, cuda_text_to_build(arena, front->source, &run.tokens, is_for_cpu));
    text_append(&text, adapter_text(&run));
    return (Translation){.succeeded = true, .output = text_string(&text), .program = program};
}
