#include "driver/compile.h"

#include <assert.h>

#include "base/bits.h"
#include "driver/orders.h"
#include "host/entries.h"
#include "host/launches.h"
#include "host/needs.h"
#include "lower/lower.h"
#include "thread/memory.h"
#include "thread/tidy.h"
#include "thread/validate.h"
#include "thread/waits.h"

static ThreadKernel *build_form(Diagnostics *diagnostics, const Form *form)
{
    ThreadKernel *code = lower_form(diagnostics, form);
    if (!code)
        return NULL;
    const Span span = form->survey->kernel->span;
    validate_thread_code(diagnostics, span, code, "lowering");
    place_shared_memory(code, form->may_declare_tiles);
    place_barriers(code, form->survey, &form->apart);
    remove_unused_variables(code);
    coalesce_variables(code);
    if (form->has_async_multiplies)
        place_waits(code);
    polish_statements(code);
    validate_thread_code(diagnostics, span, code, "the passes over thread code");
    return code;
}

/* Functions that share a launch have the same parameters. */
static void add_last_parameters(const FunctionList *functions)
{
    for (int i = 0; i < functions->count; i++) {
        ThreadKernel *code = functions->items[i].code;
        bool is_wanted = false;
        for (int j = 0; j < functions->count; j++)
            is_wanted |= share_launch(&functions->items[i], &functions->items[j]) &&
                         functions->items[j].code->in_place->num_reads;
        if (is_wanted)
            PUSH(code->arena, code->parameters, code->in_place);
        if (code->range)
            PUSH(code->arena, code->parameters, code->range);
        if (!code->in_place->num_reads)
            code->ordered = (RootPairs){0};
    }
}

static void name_function(Compiler *compiler, const Launcher *launcher, const Family *family, DeviceFunction *function)
{
    const Instance *instance = launcher->instance;
    const Form *form = function->form;
    Text name = {.arena = compiler->arena};
    text_format(&name, "%s%s", instance->name, string_ends_with(instance->name, "_kernel") ? "" : "_kernel");
    if (launcher->families.count > 1)
        text_format(&name, "_case_%d", (int)(family - launcher->families.items) + 1);
    text_append(&name, function->is_fallback ? "_unpipelined" : "");
    text_append(&name, form_packing(form).kind ? "_packed" : "");
    if (form->kind == VARIANT_ALIGNED || form->kind == VARIANT_WHOLE)
        text_append(&name, form->kind == VARIANT_ALIGNED ? "_aligned" : "_whole");
    const DeviceFunction *first = family->functions.items;
    const Assumption *usual = first[first->form->kind == VARIANT_NARROW && family->functions.count > 1].form->hoped;
    for (int i = 0; form->kind == VARIANT_REORDERED && i < instance->parameters.count; i++)
        if (form->hoped[i].is_one && !usual[i].is_one)
            text_format(&name, "_%s_1", instance->parameters.items[i].name);
    if (form->target->generation)
        text_format(&name, "_%s", form->target->generation);
    function->name = unique_name(compiler->arena, &compiler->reserved, text_string(&name));
    name_variables(function->code, &compiler->reserved);
}

static void name_launcher(Compiler *compiler, Launcher *launcher)
{
    Arena *arena = compiler->arena;
    assert(launcher->families.count > 0);
    for (int i = 0; i < launcher->families.count; i++) {
        Family *family = &launcher->families.items[i];
        for (int j = 0; j < family->functions.count; j++)
            name_function(compiler, launcher, family, &family->functions.items[j]);
        share_text_of_orders(&family->functions, &compiler->reserved);
    }
    Map taken = launcher_scope(arena, launcher->instance, &compiler->reserved);
    const ThreadKernel *code = launcher->families.items[0].functions.items[0].code;
    launcher->parameters = NEW_ARRAY(arena, Variable *, launcher->instance->parameters.count);
    for (int i = 0; i < launcher->instance->parameters.count; i++) {
        launcher->parameters[i] = variable_create(arena, code->parameters.items[i]->type, NULL, 0);
        launcher->parameters[i]->name = unique_name(arena, &taken, launcher->instance->parameters.items[i].name);
    }
}

static Planner start_planner(const Compiler *compiler, const Instance *instance)
{
    const int count = instance->parameters.count;
    Assumption *promised = NEW_ARRAY(compiler->arena, Assumption, count);
    bool *is_open = NEW_ARRAY(compiler->arena, bool, count);
    for (int i = 0; i < count; i++) {
        const Parameter *parameter = &instance->parameters.items[i];
        promised[i].alignment =
            parameter->is_promised_multiple_of_16 ? trailing_zeros(16) : parameter->required_alignment;
        is_open[i] = parameter->may_be_specialised;
    }
    return (Planner){compiler->arena,       compiler->diagnostics, build_form, compiler->targets, compiler->techniques,
                     instance->kernel_name, instance->span,        promised,   .is_open = is_open};
}

Family sketch_kernel(const Compiler *compiler, const Instance *instance, const Kernel *kernel)
{
    Planner planner = start_planner(compiler, instance);
    planner.written = survey_kernel(kernel).written;
    planner.is_sketch = true;
    return plan_family(&planner, kernel);
}

Launcher compile_instance(Compiler *compiler, const Instance *instance)
{
    Planner planner = start_planner(compiler, instance);
    for (int i = 0; i < instance->specialisations.count; i++)
        planner.written |= survey_kernel(instance->specialisations.items[i].kernel).written;
    Launcher launcher = {.instance = instance, .promised = planner.promised};
    for (int i = 0; i < instance->specialisations.count; i++) {
        const Family family = plan_family(&planner, instance->specialisations.items[i].kernel);
        add_last_parameters(&family.functions);
        PUSH(compiler->arena, launcher.families, family);
    }
    launcher.needs = launcher_needs(&launcher);
    name_launcher(compiler, &launcher);
    build_entries(compiler->arena, &launcher);
    return launcher;
}
