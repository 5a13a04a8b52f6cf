#include "driver/translate.h"

#include <string.h>

#include "driver/compile.h"
#include "driver/dump.h"
#include "driver/free_runs.h"
#include "emit/helpers.h"
#include "emit/launcher.h"
#include "host/cases.h"
#include "host/function.h"
#include "ir/print.h"
#include "opt/passes.h"

/* One attempt at a request. It lives in the arena, since locals are indeterminate after a longjmp. */
typedef struct Job {
    const Request *request;
    Diagnostics diagnostics;
    Compiler compiler;
    Translation translation;
    Program *program;
    const Instance *current; /* whose default config is being compiled */
    bool is_in_function;     /* whose launchers only it calls */
} Job;

static void forbid_tf32(const Kernel *kernel)
{
    const OpList ops = region_ops(kernel->arena, kernel->body);
    for (int i = 0; i < ops.count; i++)
        if (ops.items[i]->kind == OP_DOT)
            ops.items[i]->as.dot.allow_tf32 = ops.items[i]->as.dot.allow_tf32x3 = false;
}

/* Returns true if it stopped after the pass that is to be dumped. */
static bool run_passes(Job *job, Kernel *kernel)
{
    if (job->request->forbids_tf32)
        forbid_tf32(kernel);
    if (job->request->watch)
        pass_watch(kernel, &job->translation.watched);
    return optimise_kernel(job->compiler.diagnostics, kernel, job->request->dump_after);
}

static Launcher compile_config(Job *job, const Instance *instance)
{
    for (int i = 0; i < instance->specialisations.count; i++) {
        Kernel *kernel = instance->specialisations.items[i].kernel;
        kernel->arena = job->compiler.arena;
        run_passes(job, kernel);
    }
    return compile_instance(&job->compiler, instance);
}

typedef Launcher Stage(Job *job, const Instance *instance);

/* Returns what the stage had to say, which holds an error if it gave no launcher. */
static DiagnosticList try_stage(Job *job, Stage *stage, const Instance *instance, Launcher *launcher)
{
    Diagnostics *const outer = job->compiler.diagnostics, *const own = NEW(job->compiler.arena, Diagnostics);
    jmp_buf escape;
    *own = (Diagnostics){.arena = job->compiler.arena, .escape = &escape};
    job->compiler.diagnostics = own;
    if (setjmp(escape) == 0)
        *launcher = stage(job, instance);
    job->compiler.diagnostics = outer;
    return own->list;
}

/* A config that a later stage refuses is left out, as is one that the front end refuses. */
static void add_config(Job *job, Launcher *launcher, const Instance *config)
{
    Launcher built = {0};
    const DiagnosticList said = try_stage(job, compile_config, config, &built);
    if (first_error(said)) {
        diag_warning(job->compiler.diagnostics, config->span, "config %d of '%s' is left out: %s", config->config,
                     launcher->instance->name, first_error(said)->message);
        return;
    }
    PUSH(job->compiler.arena, launcher->configs, built);
    diag_add_all(job->compiler.diagnostics, said);
}

/* The tuner calls these, so no parameter may hide them. */
static void reserve_tuner_names(Compiler *compiler, const Instance *instance)
{
    Arena *arena = compiler->arena;
    for (int i = 0; i < instance->configs.count; i++)
        map_put(arena, &compiler->reserved, entry_name(arena, instance->configs.items[i], ENTRY_RUN), compiler);
    if (instance->configs.count)
        map_put(arena, &compiler->reserved, entry_name(arena, instance, ENTRY_RUN_CONFIG), compiler);
}

static Launcher compile_launcher(Job *job, const Instance *instance)
{
    reserve_tuner_names(&job->compiler, instance);
    job->current = instance;
    const Launcher chosen = compile_config(job, instance);
    job->current = NULL;
    Launcher launcher = chosen;
    for (int i = 0; i < instance->configs.count; i++) {
        if (instance->configs.items[i] == instance)
            PUSH(job->compiler.arena, launcher.configs, chosen);
        else
            add_config(job, &launcher, instance->configs.items[i]);
    }
    return launcher;
}

/* Compiles and prints an instance without choices, or a case, and adds it to the program unless that fails. Returns
 * what there was to say. */
static DiagnosticList add_unit(Job *job, const Instance *instance, const Case *selected_by)
{
    Arena *const arena = job->program->arena;
    Arena scratch = {0};
    const bool keeps_all = !job->request->wants_only_text;
    Compiler lasting = job->compiler;
    job->compiler.arena = keeps_all ? arena : &scratch;
    job->compiler.reserved = map_copy(job->compiler.arena, &lasting.reserved);
    Launcher launcher = {0};
    Diagnostics said = {.arena = arena};
    diag_add_all(&said, try_stage(job, compile_launcher, instance, &launcher));
    if (launcher.instance) {
        launcher.selected_by = selected_by;
        if (selected_by || job->is_in_function)
            launcher.linkage = job->request->num_parts && selected_by ? LINKAGE_HIDDEN : LINKAGE_INTERNAL;
        emit_launcher(job->compiler.arena, job->program, &launcher);
        PUSH(arena, job->program->launchers, keeps_all ? launcher : launcher_outline(arena, &launcher));
    }
    for (int i = lasting.reserved.entries.count; i < job->compiler.reserved.entries.count; i++) {
        const char *name = job->compiler.reserved.entries.items[i].key;
        map_put(arena, &lasting.reserved, string_copy(arena, name, strlen(name)), job);
    }
    job->compiler = lasting;
    arena_release(&scratch);
    return said.list;
}

/* `description` is that of the case, or NULL. */
static void accept_diagnostics(Job *job, DiagnosticList said, const char *description)
{
    diag_add_all(&job->diagnostics, said);
    if (first_error(said) && description)
        diag_note(&job->diagnostics, "this is the case %s", description);
    if (first_error(said))
        diag_abort(&job->diagnostics);
}

static void add_cases(Job *job, const Instance *instance)
{
    Program *program = job->program;
    LauncherList cases = {0};
    for (int i = 0; i < instance->cases.count; i++) {
        const Case *next = &instance->cases.items[i];
        const DiagnosticList said = add_unit(job, next->instance, next);
        const bool is_last_hope = !cases.count && i + 1 == instance->cases.count;
        if (first_error(said) && next->is_optional && !next->instance->has_later_default && !is_last_hope) {
            diag_warning(&job->diagnostics, instance->span, "the case %s of '%s' is left out: %s", next->description,
                         instance->name, first_error(said)->message);
            diag_note(&job->diagnostics, "the launcher refuses its arguments");
            job->current = NULL;
            continue;
        }
        accept_diagnostics(job, said, next->description);
        PUSH(program->arena, cases, program->launchers.items[program->launchers.count - 1]);
    }
    Launcher launcher = join_launchers(program->arena, instance, cases, &job->compiler.reserved);
    launcher.linkage = job->is_in_function ? LINKAGE_INTERNAL : LINKAGE_EXTERNAL;
    emit_launcher(program->arena, program, &launcher);
    PUSH(program->arena, program->launchers, launcher);
}

static void add_instances(Job *job, InstanceList instances)
{
    for (int i = 0; i < instances.count; i++) {
        if (instances.items[i]->cases.count)
            add_cases(job, instances.items[i]);
        else
            accept_diagnostics(job, add_unit(job, instances.items[i], NULL), NULL);
    }
}

static void add_function(Job *job, HostFunction *function)
{
    Program *program = job->program;
    const int num_others = program->launchers.count;
    job->is_in_function = true;
    add_instances(job, function->instances);
    FunctionCode *code = NEW(program->arena, FunctionCode);
    code->function = function;
    for (int i = num_others; i < program->launchers.count; i++)
        PUSH(program->arena, code->launchers, program->launchers.items[i]);
    program->launchers.count = num_others;
    build_function(program->arena, code, &job->compiler.reserved);
    PUSH(program->arena, program->functions, code);
}

static void dump_instance(Job *job, Text *dump, const Instance *instance)
{
    bool is_dumped = instance->cases.count > 0;
    for (int i = 0; i < instance->cases.count; i++)
        dump_instance(job, dump, instance->cases.items[i].instance);
    for (int i = 0; i < instance->specialisations.count; i++) {
        is_dumped = run_passes(job, instance->specialisations.items[i].kernel);
        if (is_dumped)
            print_kernel(dump, instance->name, instance->specialisations.items[i].kernel);
    }
    if (!is_dumped)
        dump_late_pass(dump, &job->compiler, instance, job->request->dump_after);
}

/* An architecture that is newer than b2cu gets the portable code. */
static TargetList find_targets(Arena *arena, const StringList *names)
{
    TargetList targets = {0};
    for (int i = 0; i < names->count; i++) {
        const Target *target = find_target(names->items[i]);
        target = target ? target : &portable_target;
        bool is_new = true;
        for (int j = 0; j < targets.count; j++)
            is_new &= targets.items[j] != target;
        if (is_new)
            PUSH(arena, targets, target);
    }
    return targets;
}

static void run_stages(Arena *arena, Job *job)
{
    const Request *request = job->request;
    Translation *translation = &job->translation;
    if (request->list) {
        Text listing = {.arena = arena};
        front_list(arena, &job->diagnostics, &request->front, &translation->files_read, &listing);
        translation->output = text_string(&listing);
        return;
    }
    const bool is_plain = request->plain || request->watch;
    job->compiler =
        (Compiler){arena, &job->diagnostics, is_plain ? plain_techniques() : level_techniques(request->level),
                   find_targets(arena, &request->architectures), load_helpers(arena)};
    const FreeGoal goal = {job->compiler.targets, gpu_to_plan_for(&request->architectures),
                           .wants_one = request->plain || request->level};
    const FrontResult front = front_translate(arena, &job->diagnostics, with_free_chooser(arena, &request->front, goal),
                                              &translation->files_read);
    const InstanceList instances = front.instances;
    if (request->dump_after) {
        Text dump = {.arena = arena};
        for (int i = 0; i < instances.count; i++)
            dump_instance(job, &dump, instances.items[i]);
        for (int i = 0; i < front.functions.count; i++)
            for (int j = 0; j < front.functions.items[i]->instances.count; j++)
                dump_instance(job, &dump, front.functions.items[i]->instances.items[j]);
        translation->output = text_string(&dump);
        return;
    }
    Program *program = job->program = NEW(arena, Program);
    *program =
        (Program){.arena = arena, .source = request->front.source, .has_line_directives = request->line_directives};
    add_instances(job, instances);
    for (int i = 0; i < front.functions.count; i++)
        add_function(job, front.functions.items[i]);
    translation->program = program;
    if (request->num_parts)
        translation->parts = emit_parts(program, request->num_parts);
    translation->output = request->num_parts ? translation->parts.items[0].text : emit_source_file(program);
    translation->header = emit_header(program);
}

static const Job *run_job(Arena *arena, const Request *request)
{
    Job *job = NEW(arena, Job);
    jmp_buf escape;
    job->request = request;
    job->translation = (Translation){.output = "", .header = ""};
    job->diagnostics = (Diagnostics){.arena = arena, .escape = &escape};
    if (setjmp(escape) == 0)
        run_stages(arena, job);
    job->diagnostics.escape = NULL;
    job->translation.succeeded = !first_error(job->diagnostics.list);
    job->translation.diagnostics = job->diagnostics.list;
    return job;
}

/* The default config is the first that translates, and only the last stage knows whether one fits a GPU. So when that
 * refuses a default, all starts again from the next config. If none is left, the error is that of the first. */
Translation translate(Arena *arena, const Request *request)
{
    Request *next = arena_copy(arena, request, sizeof *request);
    next->front.machine.architectures = request->architectures;
    const Job *job = run_job(arena, next), *reported = job;
    while (job->current && job->current->has_later_default) {
        map_put(arena, &next->front.failed_configs, job->current->name, (Instance *)job->current);
        job = run_job(arena, next);
        if (job->translation.succeeded || (job->current && !string_equal(job->current->name, reported->current->name)))
            reported = job;
    }
    return reported->translation;
}
